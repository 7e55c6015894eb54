package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/chaos"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// newChain returns a feed in which g references c and c references p, children
// first, with foreign keys on the tables. Its first files are loaded.
func newChain(t *testing.T, db *database, settings string) *feed {
	text := "version: 1\nsources:\n"
	for _, s := range [][2]string{{"g", "references: [{source: c, columns: [n]}],"}, {"c", "references: [{source: p, columns: [n]}],"}, {"p", ""}} {
		text += fmt.Sprintf("  %s: {files: '%[1]s*.csv', key: [id], rewrites: replace, %s %s, "+
			"columns: [{name: id, type: int}, {name: n, type: int}, {name: op, type: int}]}\n", s[0], s[1], settings)
	}
	db.exec("CREATE TABLE p (id bigint PRIMARY KEY, n bigint, op bigint)",
		"CREATE TABLE c (id bigint PRIMARY KEY, n bigint, op bigint, CONSTRAINT c_has_p FOREIGN KEY (n) REFERENCES p (id))",
		"CREATE TABLE g (id bigint PRIMARY KEY, n bigint, op bigint, CONSTRAINT g_has_c FOREIGN KEY (n) REFERENCES c (id))")
	f := newFeed(t, db, "")
	_, f.Sources = parseManifest(t, text)
	return f.rows("p1", "1,0, 2,0,").rows("c1", "1,1, 2,2,").rows("g1", "1,1, 2,2,").loads("+2 ~0 -0 | +2 ~0 -0 | +2 ~0 -0")
}

const deletesByOp = "delete_when: {column: op, values: ['1']}"

func (f *feed) rows(name, lines string) *feed { return f.put(name+".csv", "id,n,op "+lines) }

// changes spells each result's inserts, updates, deletes and held files.
func changes(results []load.Result) string {
	var all []string
	for _, r := range results {
		text := fmt.Sprintf("+%d ~%d -%d", r.Inserted, r.Updated, r.Deleted)
		for _, held := range r.Held {
			text += " " + held.File
		}
		all = append(all, text)
	}
	return strings.Join(all, " | ")
}

func (f *feed) loadsWith(options load.Options, want string) *feed {
	f.t.Helper()
	f.log.Reset()
	results, err := f.Run(f.t.Context(), options)
	if f.must(err); changes(results) != want {
		f.t.Fatalf("with %+v got %s, want %s\n%s", options, changes(results), want, &f.log)
	}
	return f
}

// loads checks a dry run too.
func (f *feed) loads(want string) *feed {
	f.t.Helper()
	return f.loadsWith(load.Options{DryRun: true}, want).loadsWith(load.Options{}, want)
}

func eachServer(t *testing.T, test func(t *testing.T, db *database)) {
	t.Parallel()
	for _, dialect := range []schema.Target{schema.Postgres, schema.SQLServer} {
		t.Run(string(dialect), func(t *testing.T) {
			t.Parallel()
			test(t, newDatabase(t, dialect))
		})
	}
}

func TestRelatedSnapshotsPassForeignKeys(t *testing.T) {
	eachServer(t, func(t *testing.T, db *database) {
		f := newChain(t, db, "snapshot: true")
		f.rows("p2", "2,7, 3,0,").rows("c2", "2,3, 3,3,").rows("g2", "1,3, 2,2,")
		alone, err := f.Only("p")
		f.must(err)
		results, err := alone.Run(t.Context(), load.Options{})
		if f.must(err); changes(results) != "+0 ~0 -0 p2.csv" {
			t.Fatal(changes(results))
		}
		f.loads("+0 ~1 -0 | +1 ~1 -1 | +1 ~1 -1").lawful()

		f.rows("p3", "2,7, 3,0, 4,0,").rows("c3", "2,3, 3,9,").loads("+0 ~0 -0 | +0 ~0 -0 c3.csv | +1 ~0 -0").warned("c_has_p")
		f.rows("p4", "3,0, 9,0,").loads("+0 ~0 -0 | +0 ~1 -0 | +1 ~0 -2").lawful()

		f.remove("c3.csv").rows("c2", "2,4, 3,3,")
		if _, err = f.Withdraw(t.Context(), "c", "c3.csv", load.Options{}); err == nil || !strings.Contains(err.Error(), "c_has_p") {
			t.Fatalf("got %v", err)
		}
		f.remove("p4.csv").loadsWith(load.Options{FullReload: true, ForgetMissing: true}, "+0 ~0 -0 | +0 ~2 -0 | +2 ~0 -1").lawful()
	})
}

func TestRelatedChangeFeedsPassForeignKeys(t *testing.T) {
	eachServer(t, func(t *testing.T, db *database) {
		f := newChain(t, db, deletesByOp)
		f.CommitBytes = 1
		f.rows("p2", "1,,1 3,0,").rows("c2", "3,3,").rows("c3", "1,3,").rows("p3", "2,,1").rows("c4", "2,,1").rows("g2", "2,3,")
		f.loads("+0 ~1 -0 | +1 ~1 -1 | +1 ~0 -2").lawful()
		// A correction gives the parent another key.
		f.rows("p2", "1,,1 4,0,").rows("c2", "3,4,").rows("c3", "1,4,").loads("+0 ~0 -0 | +0 ~2 -0 | +1 ~0 -1").lawful()

		f.rows("p4", "4,,1").rows("p5", "5,0,").rows("c5", "5,5,").loads("+0 ~0 -0 | +1 ~0 -0 | +1 ~0 -0 p4.csv").warned("c_has_p")
		f.rows("c6", "1,5, 3,,").loads("+0 ~0 -0 | +0 ~2 -0 | +0 ~0 -1").lawful()

		// A source that is refused does not stop its relatives.
		db.exec("ALTER TABLE g ADD other bigint", "UPDATE g SET other = 0", db.pick("", "ALTER TABLE g ALTER other SET NOT NULL", "ALTER TABLE g ALTER COLUMN other bigint NOT NULL"))
		results, err := f.rows("p6", "5,,1 6,0,").rows("c7", "1,6, 5,6,").Run(t.Context(), load.Options{})
		if f.isRefusal(err, "g: "); changes(results) != "+0 ~0 -0 | +0 ~2 -0 | +1 ~0 -1" {
			t.Fatal(changes(results))
		}
	})
}

// DuckDB lets a parent go only once its children's leaving is committed.
func TestRelatedSourcesOnDuckDB(t *testing.T) {
	t.Parallel()
	f := newChain(t, newDatabase(t, schema.DuckDB), deletesByOp)
	f.rows("p2", "1,7, 3,0,").rows("c2", "1,1,0 3,3,").rows("g2", "3,3,").loads("+1 ~0 -0 | +1 ~1 -0 | +1 ~1 -0")
	f.rows("p3", "1,8,").loads("+0 ~0 -0 | +0 ~0 -0 | +0 ~1 -0")
	f.rows("p4", "2,,1").rows("c3", "2,,1").rows("g3", "2,,1").loadsWith(load.Options{}, "+0 ~0 -1 | +0 ~0 -1 | +0 ~0 -1").lawful()
	f.rows("p5", "3,,1 4,0,").rows("c4", "3,,1 4,4,").rows("g4", "3,,1").loadsWith(load.Options{}, "+0 ~0 -1 | +0 ~0 -0 c4.csv | +0 ~0 -0 p5.csv")
}

// Each round replaces the parent and moves its child, and fails a few steps later than the last.
func TestRelatedSourcesSurviveFailuresAndOverlaps(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	f := newChain(t, db, "snapshot: true")
	deliver := func(key int) { f.rows("p1", fmt.Sprintf("2,0, %d,0,", key)).rows("c1", fmt.Sprintf("1,%d, 2,2,", key)) }
	const counts = "+0 ~0 -0 | +0 ~1 -0 | +1 ~0 -1"
	for step, failed := 1, true; failed; step += 3 {
		deliver(100 + step)
		failing := &chaos.Store{Database: db, FailAt: step, Recovers: step%2 == 0}
		f.Store = failing
		results, err := f.Run(t.Context(), load.Options{})
		if f.Store, failed = db, failing.Failed(); errors.Is(err, chaos.ErrCrash) {
			f.run("files_held=0")
		} else if f.must(err); changes(results) != counts {
			t.Fatalf("step %d: %s", step, changes(results))
		}
		if got, want := db.column("SELECT max(id) FROM p UNION ALL SELECT max(n) FROM c"), fmt.Sprint(100+step, 100+step); got != want {
			t.Fatalf("step %d: got %s", step, got)
		}
	}

	deliver(3)
	f.log.Reset()
	var runs sync.WaitGroup
	for i := range 4 {
		other := *f.Loader
		if other.Sources = slices.Clone(f.Sources); i%2 == 0 {
			slices.Reverse(other.Sources)
		}
		runs.Go(func() {
			if _, err := other.Run(t.Context(), load.Options{}); err != nil {
				t.Error(err)
			}
		})
	}
	if runs.Wait(); strings.Contains(f.log.String(), "deadlock") {
		t.Error(&f.log)
	}
	f.lawful()
}

func TestStatusCountsOrphans(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, "")
		_, f.Sources = parseManifest(t, `version: 1
sources:
  c: {files: c.csv, key: [id], references: [{source: p, columns: [x, y]}], columns: [{name: id, type: int}, {name: x, type: string}, {name: y, type: int}]}
  p: {files: p.csv, key: [a, b], columns: [{name: a, type: string}, {name: b, type: int}]}`)
		f.put("p.csv", "a,b k,1").put("c.csv", "id,x,y 1,k,1 2,K,1 3,k,2 4,,9 5,z, 6,K,1")
		child, err := f.Only("c")
		f.must(err)
		for _, c := range []struct {
			loader *load.Loader
			want   string
		}{{child, "[{p [x y] 4}]"}, {f.Loader, "[{p [x y] 3}]"}} {
			_, err := c.loader.Run(t.Context(), load.Options{})
			f.must(err)
			statuses, err := child.Status(t.Context())
			if f.must(err); fmt.Sprint(statuses[0].References) != c.want {
				t.Errorf("got %v, want %s", statuses[0].References, c.want)
			}
		}
	})
}
