//go:build cgo

package duckdb

import (
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/duckdb/duckdb-go/v2/mapping"
	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/manifest"
)

// extremes has every type, and a decimal of each size that DuckDB stores.
// The values are in canonical form, so an export must give them back unchanged.
var extremes = []struct {
	settings string
	values   []string
}{
	{"type: string", []string{"x", "twelve bytes", "thirteen byte", "名前😀", strings.Repeat("long", 2000)}},
	{"type: int", []string{"-9223372036854775808", "9223372036854775807", "0"}},
	{"type: float", []string{"-1.7976931348623157e+308", "1.7976931348623157e+308", "2.2250738585072014e-308", "0.1"}},
	{"type: bool", []string{"true", "false"}},
	{"type: date", []string{"0001-01-01", "9999-12-31", "1969-12-31", "1970-01-01"}},
	{"type: timestamp", []string{"0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "1969-12-31T23:59:59.999999Z"}},
	{"type: uuid", []string{"00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-ffffffffffff", "80000000-0000-0001-0203-040506070809"}},
	{"type: decimal, precision: 4, scale: 2", []string{"-99.99", "99.99", "-0.01"}},
	{"type: decimal, precision: 9, scale: 0", []string{"-999999999", "999999999"}},
	{"type: decimal, precision: 18, scale: 4", []string{"-99999999999999.9999", "99999999999999.9999"}},
	{"type: decimal, precision: 38, scale: 10", []string{"-9999999999999999999999999999.9999999999", "9999999999999999999999999999.9999999999", "-0.0000000001"}},
}

// extremeRows cycles through each column's values and NULL, starting at shift.
func extremeRows(first, last, shift int) string {
	var text strings.Builder
	for id := first; id <= last; id++ {
		fmt.Fprintf(&text, "%d,U", id)
		for _, column := range extremes {
			text.WriteByte(',')
			if i := (id + shift) % (len(column.values) + 1); i < len(column.values) {
				text.WriteString(column.values[i])
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// withConn opens the file for the time of one call.
func withConn(t *testing.T, db load.Store, use func(*conn) error) error {
	c := must(db.Connect(t.Context(), store.Request{Commits: true})).(*conn)
	defer c.Close()
	return use(c)
}

func TestFallbackEqualsTheFastPath(t *testing.T) {
	defer func(rows int) { largeBatch = rows }(largeBatch)
	largeBatch = math.MaxInt
	fast := loadExtremes(t, nil)

	largeBatch = 1
	if diff := cmp.Diff(fast, loadExtremes(t, nil)); diff != "" {
		t.Errorf("the history differs (-appender +stream):\n%s", diff)
	}

	defer func(name string) { handleField = name }(handleField)
	handleField = "renamed"
	if diff := cmp.Diff(fast, loadExtremes(t, errNoHandle)); diff != "" {
		t.Errorf("the history differs (-fast path +fallback):\n%s", diff)
	}
}

// loadExtremes checks the table and the counts of several runs, and returns the history as DuckDB prints it.
func loadExtremes(t *testing.T, wantHandle error) (history []string) {
	header, columns := "id,op", "{name: id, type: int}, {name: op, type: string}"
	for i, column := range extremes {
		header += fmt.Sprintf(",c%d", i)
		columns += fmt.Sprintf(", {name: c%d, %s}", i, column.settings)
	}
	header += "\n"
	// The state schema has the file's name, which DuckDB finds ambiguous unless it is qualified.
	m := must(manifest.Parse("tidemark.yaml", []byte("version: 1\nstate_schema: sales\nsources: {s: {files: '*.csv', key: [id], "+
		"delete_when: {column: op, values: [D]}, columns: ["+columns+"]}}")))
	landing, db := t.TempDir(), New(filepath.Join(t.TempDir(), "sales.duckdb"))
	loader := load.Loader{Store: db, From: load.Dir(landing), Sources: must(dynamic.Sources(m)), Logger: slog.New(slog.DiscardHandler)}

	// With the driver in go.mod the handle must be there, or every load would quietly be slow.
	if err := withConn(t, db, func(c *conn) error {
		return c.withHandle(func(mapping.Connection) error { return nil })
	}); !errors.Is(err, wantHandle) {
		t.Fatalf("reaching the handle: got %v, want %v", err, wantHandle)
	}

	deliver := func(name, rows string) {
		if err := os.WriteFile(filepath.Join(landing, name), []byte(header+rows), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	run := func(options load.Options, want store.Changes, wantRows string) {
		t.Helper()
		r := must(loader.Run(t.Context(), options))[0]
		if got := (store.Changes{Inserted: r.Inserted, Updated: r.Updated, Deleted: r.Deleted}); got != want {
			t.Errorf("handle error %v: got %+v, want %+v", wantHandle, got, want)
		}
		var table strings.Builder
		if err := loader.Export(t.Context(), &table, "s", load.CSV); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(header+wantRows, table.String()); diff != "" {
			t.Fatalf("handle error %v (-want +table):\n%s", wantHandle, diff)
		}
	}
	deliver("1.csv", extremeRows(1, 2500, 0)) // A chunk holds 2,048 rows.
	run(load.Options{}, store.Changes{Inserted: 2500}, extremeRows(1, 2500, 0))

	// Every appender must cast a value if the table's column is wider than the manifest's.
	if err := withConn(t, db, func(c *conn) error {
		return c.Exec(t.Context(), "ALTER TABLE sales.sales.tidemark_history_s ALTER c7 TYPE DECIMAL(20, 5)")
	}); err != nil {
		t.Fatal(err)
	}
	// So few changes are counted by RETURNING.
	deliver("1b.csv", strings.ReplaceAll(extremeRows(1, 1, 0), ",U", ",D")+extremeRows(2, 3, 1)+extremeRows(2501, 2503, 0))
	run(load.Options{}, store.Changes{Inserted: 3, Updated: 2, Deleted: 1}, extremeRows(2, 3, 1)+extremeRows(4, 2503, 0))
	deliver("2.csv", strings.ReplaceAll(extremeRows(1, 3, 0), ",U", ",D")+extremeRows(4, 2510, 1))
	run(load.Options{}, store.Changes{Inserted: 7, Updated: 2500, Deleted: 2}, extremeRows(4, 2510, 1))
	run(load.Options{FullReload: true}, store.Changes{}, extremeRows(4, 2510, 1)) // This appends to temporary tables.

	if err := withConn(t, db, func(c *conn) error {
		return c.Query(t.Context(), func(rows *sql.Rows) error {
			history = append(history, "")
			return rows.Scan(&history[len(history)-1])
		}, "SELECT h::VARCHAR FROM sales.sales.tidemark_history_s AS h ORDER BY _tm_version, _tm_line")
	}); err != nil || len(history) < 5010 {
		t.Fatalf("the history has %d rows: %v", len(history), err)
	}

	// A row that the database refuses in the MERGE holds its file.
	if err := withConn(t, db, func(c *conn) error {
		return c.Exec(t.Context(), "UPDATE s SET c3 = true; ALTER TABLE s ALTER c3 SET NOT NULL")
	}); err != nil {
		t.Fatal(err)
	}
	deliver("3.csv", extremeRows(3000, 3005, 0))
	if results, err := loader.Run(t.Context(), load.Options{}); len(results) != 1 || results[0].FilesHeld != 1 {
		t.Errorf("handle error %v: got %+v, %v; want one file held", wantHandle, results, err)
	}
	return history
}
