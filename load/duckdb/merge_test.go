//go:build cgo

package duckdb

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/manifest"
)

// RETURNING would lose some of so many updates.
func TestALargeMergeCountsEveryRow(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads 800,000 rows")
	}
	const rows = 400_000
	m := must(manifest.Parse("tidemark.yaml", []byte("version: 1\nsources: {s: {files: '*.csv', key: [id], snapshot: true, "+
		"columns: [{name: id, type: int}, {name: v, type: string}]}}")))
	landing := t.TempDir()
	loader := load.Loader{Store: New(filepath.Join(t.TempDir(), "s.duckdb")), From: load.Dir(landing), Sources: must(dynamic.Sources(m))}
	for day, want := range []store.Changes{{Inserted: rows}, {Inserted: 7, Updated: rows - 7, Deleted: 7}} {
		text := []byte("id,v\n")
		for id := range rows {
			text = fmt.Appendf(text, "%d,day %d of customer %d\n", id+7*day, day, id)
		}
		if err := os.WriteFile(filepath.Join(landing, fmt.Sprint(day, ".csv")), text, 0o666); err != nil {
			t.Fatal(err)
		}
		r := must(loader.Run(t.Context(), load.Options{}))[0]
		if got := (store.Changes{Inserted: r.Inserted, Updated: r.Updated, Deleted: r.Deleted}); got != want {
			t.Errorf("day %d: got %+v, want %+v", day, got, want)
		}
	}
}
