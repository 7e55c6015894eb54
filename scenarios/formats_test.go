package scenarios

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load"
	format1 "github.com/tidemark/tidemark/scenarios/testdata/format1/generated"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func fixture(t *testing.T, format int, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", fmt.Sprint("format", format), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// storedMonth opens the month of which each format's fixture has the first six days.
func storedMonth(t *testing.T, db load.Store) month {
	stored, err := sim.Open(filepath.Join("testdata", "format1", "month"))
	m := month{newFeed(t, db, ""), stored}
	m.must(err)
	_, m.feed.Sources = parseManifest(t, fixture(t, 1, "tidemark.yaml"))
	return m.deliver(1, 6)
}

// continueMonth finishes the stored month, on the stored database, with the stored generated code.
func continueMonth(t *testing.T, format int, db *database) {
	m := storedMonth(t, db)
	m.equalsTruth(6).verified()
	if status := m.status(); len(status.Runs) != 6 || status.Rejects == 0 || status.Watermark.String() == "" || len(status.Held) != format-1 {
		t.Errorf("the status is %+v", status)
	}
	if m.run("files_held=0 inserted=0 updated=0 deleted=0"); format == 1 {
		m.expect(m.status().Runs[0], "files_read=6 rows_merged=1") // The reader has changed since.
	}
	m.feed.Sources = format1.Sources
	m.idle()
	m.deliver(7, 10).run("files_held=0")
	if m.equalsTruth(10).lawful(); format >= 2 {
		continueHistory(t, db)
	}
}

func (db *database) restore(format int) {
	_, sources := parseManifest(db.t, fixture(db.t, format, "tidemark.yaml"))
	for _, source := range sources {
		ddl := fixture(db.t, format, fmt.Sprintf("generated/%s/%s_ddl.sql", source.Schema.Name, db.dialect))
		db.exec(strings.Split(ddl, "\nGO\n")...)
	}
	db.exec(fixture(db.t, format, "rows.sql"))
}

// storedSource opens a source of the format 2 fixture, whose last run was on day 6 or before.
func storedSource(t *testing.T, db load.Store, name string) *daily {
	d := newDaily(t, db, "")
	d.must(os.CopyFS(d.landing, os.DirFS("testdata/format2/landing")))
	_, d.Sources = parseManifest(t, fixture(t, 2, "tidemark.yaml"))
	only, err := d.Only(name)
	d.must(err)
	d.Loader, d.day = only, 6
	return d
}

// prints checks what an export writes, given as for put but without the header.
func (f *feed) prints(export func(context.Context, io.Writer, string, load.Format) error, want string) {
	f.t.Helper()
	var out strings.Builder
	f.must(export(f.t.Context(), &out, f.Sources[0].Schema.Name, load.CSV))
	if got := strings.Join(strings.Fields(strings.ReplaceAll(out.String(), "T00:00:00Z", ""))[1:], " "); got != want {
		f.t.Fatalf("the export is\n%s, want\n%s", got, want)
	}
}

// continueHistory goes on with each thing that format 2 added.
func continueHistory(t *testing.T, db *database) {
	d := storedSource(t, db, "people")
	const record = "people/1.csv:applied:1 people/2.csv:replaced:2-3 people/3.csv:withdrawn:2-4 people/2.csv:applied:3 people/4.zip:applied:3"
	d.verified().prints(d.ExportSCD2, "1,porto,10,I,10,30,false 1,faro,30,U,30,,true 2,evora,10,I,10,,true 4,lagos,10,I,10,40,false")
	d.withdrawn("people/2.csv:replaced:2-3", "2")
	d.next().put("people/5.csv", "id,v,n 1,late,20 3,secret,50 6,new,50").run("inserted=1 updated=0")
	d.files(record + " people/5.csv:applied:7")
	d.verified().prints(d.ExportSCD2,
		"1,porto,10,I,10,20,false 1,late,20,U,20,30,false 1,faro,30,U,30,,true 2,evora,10,I,10,,true 4,lagos,10,I,10,40,false 6,new,50,U,50,,true")
	db.answers("SELECT "+db.dayOf("loaded")+" FROM people ORDER BY id", "3 3 7")
	if e, err := d.Explain(t.Context(), "people", "4"); err != nil || e.Versions[0].File != "people/4.zip/a.csv" {
		t.Errorf("the lineage of a row from a zip is %+v, %v", e, err)
	}

	// The late snapshot falls between two that are archived.
	d = storedSource(t, db, "prices")
	d.next().put("prices/20260302.csv", "id,v 1,z 2,a 3,a").put("prices/20260306.csv", "id,v 1,a 2,c").run("updated=1")
	d.verified().prints(d.ExportSCD2, "1,a,2026-03-01,2026-03-02,false 1,z,2026-03-02,2026-03-03,false 1,a,2026-03-03,,true "+
		"2,a,2026-03-01,2026-03-03,false 2,b,2026-03-03,2026-03-06,false 2,c,2026-03-06,,true 3,a,2026-03-01,2026-03-05,false")

	// Keys 1 and 2 each have a pruned row, and only the file of the latter is at hand.
	d = storedSource(t, db, "stock")
	d.next().put("stock/3.csv", "id,v 2,c 3,c").run("files_held=1")
	d.next().put("stock/3.csv", "id,v 1,c 3,c").run("files_held=0 updated=1")
	d.verified().prints(d.Export, "1,c 2,b 3,c 4,a")

	// The stored digest shows that the next snapshot has only grown.
	var sent traffic
	d = storedSource(t, patching{watched{db, &sent}, 1}, "rates")
	d.verified().lineOf("5", "rates/2.csv:2").lineOf("1", "rates/2.csv:3")
	if d.next().put("rates/3.csv", "id,v 5,b 1,a 3,a 4,a 6,c").run("inserted=1 updated=0 deleted=0"); sent.copied != 1 || sent.fetched != 0 {
		t.Errorf("a snapshot that has grown by a row cost %+v", sent)
	}
	db.answers("SELECT count(DISTINCT _tm_rank) FROM tidemark_history_rates", "1")
	d.next().put("rates/4.csv", "id,v 1,a 3,z 4,a 5,b 6,c").run("inserted=0 updated=1 deleted=0")
	if sent.copied != 2 || (sent.fetched > 0 && db.dialect != schema.DuckDB) {
		t.Errorf("with a second snapshot, in which a row has changed, the cost is %+v", sent)
	}
	d.verified().lineOf("5", "rates/4.csv:5").prints(d.Export, "1,a 3,z 4,a 5,b 6,c")
}

func eachFormat(t *testing.T, test func(t *testing.T, format int)) {
	t.Parallel()
	for format := 1; format <= sqlgen.FormatVersion; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { test(t, format) })
	}
}

func TestStoredTablesAreContinued(t *testing.T) {
	eachFormat(t, func(t *testing.T, format int) {
		eachDatabase(t, func(t *testing.T, db *database) {
			db.restore(format)
			continueMonth(t, format, db)
		})
	})
}

func TestStoredDuckDBFileIsContinued(t *testing.T) {
	eachFormat(t, func(t *testing.T, format int) {
		db := newDatabase(t, schema.DuckDB)
		var content bytes.Buffer
		zipped, err := gzip.NewReader(strings.NewReader(fixture(t, format, "tidemark.duckdb.gz")))
		if err == nil {
			_, err = io.Copy(&content, zipped)
		}
		if err != nil || db.file.Close() != nil || os.WriteFile(db.url, content.Bytes(), 0o666) != nil {
			t.Fatalf("unpacking the database: %v", err)
		}
		continueMonth(t, format, db)
	})
}

func TestUpgradeByADBA(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		db.restore(1)
		m := storedMonth(t, db)
		m.NoDDL = true
		m.verified().refuses(load.Options{}, "upgrade to format 2", "tidemark schema").expect(m.status().Runs[0], "outcome=failed")
		script, err := m.PendingDDL(t.Context())
		m.must(err)
		db.exec(strings.Split(script, "\nGO\n")...)
		m.run("files_read=6").idle()
	})
}

// Any command that writes may be the first that meets format 1, and the others follow it.
func TestFormat1TakesWhatIsNew(t *testing.T) {
	t.Parallel()
	steps := []func(m month){
		func(m month) {
			_, err := m.Erase(m.t.Context(), "orders", load.Selection{Keys: [][]string{{"5"}}}, load.Options{})
			m.must(err)
		},
		func(m month) {
			pruned, err := m.Prune(m.t.Context(), 24*time.Hour, load.Options{})
			if m.must(err); pruned[0].RunsDropped < 5 || (pruned[0].RowsDropped == 0 && !m.feed.Sources[0].Schema.HasSCD2()) {
				m.t.Errorf("prune did %+v", pruned[0])
			}
		},
		func(m month) {
			_, m.feed.Sources = parseManifest(m.t, fixture(m.t, 1, "tidemark.yaml")+"    scd2: true\n    load_time_column: loaded\n")
			m.run("files_held=0 inserted=0 updated=0 deleted=0")
		},
	}
	for first, name := range []string{"erase", "prune", "scd2"} {
		t.Run(name, func(t *testing.T) {
			eachDatabase(t, func(t *testing.T, db *database) {
				db.restore(1)
				m := storedMonth(t, db)
				m.Now = func() time.Time { return time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC) }
				for _, step := range slices.Concat(steps[first:], steps[:first]) {
					step(m)
					db.answers("SELECT format_version FROM tidemark_control", "2")
				}
				m.deliver(7, 10).run("files_held=0").verified()
				db.answers("SELECT count(*) FROM orders_scd2 WHERE id = 5", "0")
				db.answers("SELECT count(*) FROM orders WHERE id = 5 OR loaded IS NULL", "0")

				// But for the erased key, the versions are those of a first load.
				fresh, _ := m.Scratch()
				_, err := fresh.Run(t.Context(), load.Options{})
				m.must(err)
				var all strings.Builder
				m.must(fresh.ExportSCD2(t.Context(), &all, "orders", load.CSV))
				rows := strings.Fields(strings.ReplaceAll(all.String(), "T00:00:00Z", ""))[1:]
				m.prints(m.ExportSCD2, strings.Join(slices.DeleteFunc(rows, func(row string) bool { return strings.HasPrefix(row, "5,") }), " "))
			})
		})
	}
}

// The first run has two transactions: the upgrade, and the rereading of the files.
func TestUpgradeIsKilledAtEveryStep(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		db.restore(1)
		m := storedMonth(t, db)
		before, layout := m.everything(), db.layout()
		if db.file != nil {
			m.must(db.file.Close())
		}
		// killUntil kills one run after another, each a statement later, until one has committed what a query counts.
		killUntil := func(count string) (kills int) {
			for kills == 0 || db.column(count) == "0" {
				if db.column("SELECT format_version FROM tidemark_control") == "1" && db.layout() != layout {
					t.Fatalf("kill %d left half an upgrade: %s", kills, db.layout())
				}
				kills++
				if out, err := child(db, m.landing, kills, childUpgrades+"=1"); err == nil || out != "" {
					t.Fatalf("the child was not killed at step %d: %v %s", kills, err, out)
				}
			}
			return kills
		}
		if kills := killUntil("SELECT count(*) FROM tidemark_control WHERE format_version = 2"); kills < 10 {
			t.Errorf("the upgrade was killed only %d times", kills)
		}
		if kills := killUntil("SELECT count(first_version) FROM tidemark_files"); kills < 10 {
			t.Errorf("the rereading was killed only %d times", kills)
		}
		if diff := cmp.Diff(before, m.everything()); diff != "" {
			t.Errorf("(-format 1 +upgraded):\n%s", diff)
		}
		m.equalsTruth(6).lawful()
	})
}

// layout lists the columns of Tidemark's tables.
func (db *database) layout() string {
	return db.column("SELECT concat(table_name, '.', column_name) FROM information_schema.columns WHERE table_name LIKE 'tidemark%' ORDER BY 1")
}

// everything returns what an upgrade must leave as it is: the rows, the record of files, and a key's lineage.
func (m month) everything() []any {
	files, err := m.Files(m.t.Context(), "orders")
	m.must(err)
	e, err := m.Explain(m.t.Context(), "orders", "5")
	m.must(err)
	lineage, err := json.Marshal(e.Versions)
	m.must(err)
	status := m.status()
	return []any{exported(m.t, m.Loader, "orders"), files, string(lineage), status.Rejects, status.Watermark.String()}
}

func errorOf[T any](_ T, err error) error { return err }

func TestNewerFormatIsRefused(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, idV).put("1.csv", "id,v 1,a").run("")
		db.exec("UPDATE tidemark_control SET format_version = 3")
		f.put("2.csv", "id,v 2,b").refuses(load.Options{}, "format 3", "upgrade Tidemark")
		for _, err := range []error{
			errorOf(f.Files(t.Context(), "s")), errorOf(f.Status(t.Context())), errorOf(f.PendingDDL(t.Context())),
			errorOf(f.Prune(t.Context(), 0, load.Options{})), errorOf(f.Erase(t.Context(), "s", load.Selection{Keys: [][]string{{"1"}}}, load.Options{})),
		} {
			f.isRefusal(err, "format 3", "upgrade Tidemark")
		}
		if got := db.column("SELECT count(*) FROM tidemark_runs") + db.column("SELECT v FROM s"); got != "1a" {
			t.Errorf("the refused run wrote something: %s", got)
		}
	})
}
