package ledger

import (
	"fmt"
	"testing"
)

// same compares a value by how it prints.
func same(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func sample() *Ledger {
	return New(
		Version{ID: 1, Path: "d10", State: Applied, Rank: 2, Floor: Floor{V: 5, Valid: true}},
		Version{ID: 2, Path: "d8", State: Applied, Rank: 1},
		Version{ID: 3, Path: "d8", State: Held, RunID: "first"},
	)
}

func TestEditsShowInTheDiffAlone(t *testing.T) {
	next := Version{ID: 4, Path: "d8", State: Applied}
	for name, c := range map[string]struct {
		edit func(*Ledger)
		// The IDs that are deleted, inserted, gone and newly applied.
		want string
	}{
		"replace":       {func(l *Ledger) { l.Add(next, true) }, "[[2 3] [4] [2 3] [4]]"},
		"append":        {func(l *Ledger) { l.Add(next, false) }, "[[3] [4] [3] [4]]"},
		"update":        {func(l *Ledger) { l.Update(Version{ID: 2, Path: "d8", State: Superseded}) }, "[[2] [2] [] []]"},
		"remove":        {func(l *Ledger) { l.Remove(Version{ID: 2, Path: "d8"}) }, "[[2] [] [2] []]"},
		"remove a path": {func(l *Ledger) { l.RemovePath("d8") }, "[[2 3] [] [2 3] []]"},
		"hold":          {func(l *Ledger) { l.SetUnread(Version{Path: "new", State: Held}) }, "[[] [4] [] []]"},
		"hold again":    {func(l *Ledger) { l.SetUnread(Version{Path: "d8", State: Held, RunID: "second"}) }, "[[] [] [] []]"},
		"release":       {func(l *Ledger) { l.ClearUnread("d8") }, "[[3] [] [3] []]"},
		"clear floors":  {(*Ledger).ClearFloors, "[[1] [1] [] []]"},
	} {
		t.Run(name, func(t *testing.T) {
			before := sample()
			after := before.Clone()
			c.edit(after)
			d := before.DiffTo(after)
			same(t, [][]int64{IDs(d.Delete), IDs(d.Insert), IDs(d.Gone), IDs(after.AppliedBeyond(before))}, c.want)
			same(t, sample().DiffTo(before), "{[] [] []}")
		})
	}
}

func TestVersionsMayComeInAnyOrder(t *testing.T) {
	l := FromPages([][]Version{
		{{ID: 4, Path: "a", State: Applied}, {ID: 2, Path: "b", State: Applied}},
		{{ID: 3, Path: "a", State: Held}, {ID: 1, Path: "a", State: Applied}},
	})
	same(t, []any{l.LastID(), IDs(l.Entry("a").Read), IDs(l.Where(Version.Exists)), l.Current("a") == nil, l.Current("b").ID}, "[4 [1 4] [1 2 3 4] true 2]")
}

func TestCopiesAreComparedOnlyWhereTheyChanged(t *testing.T) {
	before := sample()
	after := before.Clone()
	after.Add(Version{ID: 4, Path: "new", State: Applied}, true)
	before.RemovePath("d10")
	same(t, IDs(after.whereUnlike(before, Version.Exists)), "[1 4]")
}

func TestQueries(t *testing.T) {
	l, none := sample(), New()
	same(t, []any{l.Empty(), l.Loaded(), l.FilesRead(), l.LastID(), l.AppliedSnapshot(nil).Path(), l.Entry("d8").Due()}, "[false true 2 3 d10 true]")
	same(t, []any{none.Empty(), none.Loaded(), none.AppliedSnapshot(nil).Exists(), none.Entry("d8").Latest().Exists()}, "[true false false false]")
	same(t, Hold{Line: 3, Reason: "why"}.At("a.csv"), "a.csv:3: why")
	same(t, []Hold{{Line: 3, Reason: "why"}, {Reason: "why"}}, "[line 3: why why]")
}

func TestRankMakesRoomAndSaysWhatMoved(t *testing.T) {
	l := sample()
	ranks, moved := l.Rank(nil, []string{"d8", "d9", "d10"})
	if ranks["d8"] >= ranks["d9"] || ranks["d9"] >= ranks["d10"] || len(moved) == 0 {
		t.Errorf("the ranks are %v, and %v moved", ranks, moved)
	}
	same(t, len(sample().DiffTo(l).Insert), fmt.Sprint(len(moved)))
}
