package scenarios

import (
	"context"
	"testing"

	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// loads runs a load on both sides, and compares all that it leaves.
func (w *twins) loads() {
	w.t.Helper()
	if !w.load(load.Options{}) {
		w.fail("the load failed")
	}
	w.look(everyKey)
}

// A patched version takes the number of the old one, so nothing that a user sees may go by those numbers.
func TestPatchesLeaveFilesInTheirOrder(t *testing.T) {
	t.Parallel()
	for name, play := range map[string]func(*twins){
		"status lists the newest drift first": func(w *twins) {
			w.edit(idV)
			w.put("1.csv", "id,v,x 1,a,x").put("2.csv", "id,v,x 2,a,x")
			w.loads()
			w.put("1.csv", "id,v,x 1,a,x 3,a,x")
			w.loads()
		},
		"a warning names the same one of two files that outrank a new one": func(w *twins) {
			w.edit(idV)
			w.put("b.csv", "id,v 1,b").put("c.csv", "id,v 2,c")
			w.loads()
			w.put("b.csv", "id,v 1,b 3,b")
			w.loads()
			w.put("a.csv", "id,v 1,a 2,a")
			w.loads()
		},
		"a key that two parts had is withdrawn with the same one": func(w *twins) {
			w.edit("snapshot: true, " + byDay + idV)
			w.put("2026-03-01a.csv", "id,v 1,a 2,a 9,a").put("2026-03-01b.csv", "id,v 3,a 4,a 9,a")
			w.loads()
			w.put("2026-03-02a.csv", "id,v 1,a 2,a 5,a").put("2026-03-02b.csv", "id,v 3,a 4,a")
			w.loads()
		},
		"a refusal names the same one of two files whose pruned rows are gone": func(w *twins) {
			w.edit(idV)
			w.put("1.csv", "id,v 1,a").put("2.csv", "id,v 2,a").put("3.csv", "id,v 1,b 2,b")
			w.loads()
			w.put("1.csv", "id,v 1,a 3,a")
			w.loads()
			w.command("prune", func(ctx context.Context, l *load.Loader) (any, error) { return l.Prune(ctx, 0, load.Options{}) })
			w.remove("1.csv").remove("2.csv").remove("3.csv")
			w.command("withdraw", func(ctx context.Context, l *load.Loader) (any, error) {
				return l.Withdraw(ctx, "s", "3.csv", load.Options{})
			})
			w.edit("sequence_by: [v], " + idV)
			w.load(load.Options{FullReload: true, KeepMissing: true})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newTwins(t, newDatabase(t, schema.Postgres), newDatabase(t, schema.Postgres))
			if play(w); w.sides[1].patches == 0 {
				t.Error("no file was stored as a patch")
			}
		})
	}
}

// The digest of a version still stands for its erased rows, so it must not vouch for them.
func TestAGrownFileBringsBackAKeyThatIsNoLongerErased(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, patching{db, 1}, idV).put("1.csv", "id,v 1,a 2,b").run("inserted=2")
		f.erase(load.Selection{Keys: [][]string{{"2"}}}, "deleted=1")
		db.exec("DELETE FROM tidemark_erased")
		f.put("1.csv", "id,v 1,a 2,b 3,c").run("inserted=2").table("1,a 2,b 3,c")
	})
}
