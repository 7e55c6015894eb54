//go:build cgo

package duckdb

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/schema"
)

// A stream that fails must neither hang nor spoil the next, however many threads read it.
func TestStreamAfterAFailedOne(t *testing.T) {
	m := must(manifest.Parse("tidemark.yaml", []byte("version: 1\nsources: {s: {files: '*.csv', key: [id], columns: [{name: id, type: int}]}}")))
	tables := sqlgen.For(schema.DuckDB, m.Sources[0], sqlgen.Naming{})
	const batches, batchRows = 60, 5000 // This fills two row groups.

	// copyAll sends the numbers from 1 in one vector that it uses again, with a NULL in place of one of them.
	copyAll := func(c *conn, null int64) error {
		ids := []cell.Vector{{Type: schema.Int}}
		for id := int64(1); id <= batches*batchRows; id++ {
			if id == null {
				ids[0].AppendNull()
			} else {
				ids[0].AppendInt(id)
			}
			if id%batchRows > 0 {
				continue
			}
			if err := c.Copy(t.Context(), tables.Target, ids); err != nil {
				return err
			}
			if _, streams := c.appender.(*streamAppender); !streams {
				t.Fatalf("the rows go through a %T", c.appender)
			}
			ids[0].Truncate(0)
		}
		return c.flush()
	}

	for _, threads := range []string{"1", "2", "16"} {
		// The calling program has the file open too, so the second connection finds the table function there.
		path := filepath.Join(t.TempDir(), "s.duckdb") + "?threads=" + threads
		own := must(sql.Open("duckdb", path))
		defer own.Close()
		must(own.ExecContext(t.Context(), "CREATE TABLE s (id BIGINT NOT NULL)"))
		for _, null := range []int64{7000, batches * batchRows} {
			if err := withConn(t, New(path), func(c *conn) error {
				if err := c.Exec(t.Context(), "BEGIN"); err != nil {
					return err
				}
				if err := copyAll(c, null); err == nil || !strings.Contains(err.Error(), "NOT NULL") {
					t.Errorf("%s threads, a NULL in row %d: got %v", threads, null, err)
				}
				if err := c.Exec(t.Context(), "ROLLBACK; BEGIN"); err != nil {
					return err
				}
				if err := copyAll(c, 0); err != nil {
					return err
				}
				var rows, distinct int
				var ordered bool
				err := c.Query(t.Context(), store.Into(&rows, &distinct, &ordered),
					"SELECT count(*), count(DISTINCT id), current_setting('preserve_insertion_order') FROM s")
				if rows != batches*batchRows || distinct != rows || !ordered {
					t.Errorf("%s threads: %d rows, %d distinct; preserve_insertion_order is %v", threads, rows, distinct, ordered)
				}
				return err
			}); err != nil {
				t.Errorf("%s threads: %v", threads, err)
			}
		}
	}
}
