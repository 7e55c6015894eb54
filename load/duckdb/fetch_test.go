//go:build cgo

package duckdb

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

func TestFetchFallsBackWithoutTheHandle(t *testing.T) {
	defer func(name string) { handleField = name }(handleField)
	handleField = "renamed"
	s := sqlgen.For(schema.DuckDB, &schema.Source{Name: "s", Columns: []schema.Column{{Name: "id", Type: schema.Int}}}, sqlgen.Naming{})
	rows := store.NewRecords(s.History)
	rows.Add(int64(42), int64(1), int64(7), int64(2), false, "")

	var ids []int64
	err := withConn(t, New(filepath.Join(t.TempDir(), "s.duckdb")), func(c *conn) error {
		ctx := t.Context()
		return errors.Join(c.Exec(ctx, s.Create(s.History)), c.Copy(ctx, s.History, rows.Vectors),
			c.Fetch(ctx, s.History, 7, func(vectors []cell.Vector) error {
				ids = append(ids, vectors[0].Ints...)
				return nil
			}))
	})
	if err != nil || !slices.Equal(ids, []int64{42}) {
		t.Errorf("got %v, %v", ids, err)
	}
}
