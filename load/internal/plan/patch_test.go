package plan

import (
	"fmt"
	"testing"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/patch"
	"github.com/tidemark/tidemark/load/internal/prune"
	"github.com/tidemark/tidemark/schema"
)

// afterLargeFile loads 1.csv as version 1 with a digest, and opens the delivery of the next file.
func afterLargeFile(t *testing.T, path string, mode Mode, spoil func(*ledger.Version), edits ...func(*schema.Source)) (*Batch, *Intake) {
	w := newWorld(t, edits...)
	w.put("1.csv", "a=x b=x c=x")
	w.load("a=x b=x c=x")
	old := w.ledger.Entry("1.csv").Latest()
	if old.Storage.Digest = patch.Whole().Digest(); spoil != nil {
		spoil(&old)
	}
	w.ledger.Update(old)
	w.put(path, "a=x b=x d=xy")
	p, err := w.plan(mode)
	if err != nil {
		t.Fatal(err)
	}
	b := p.NewBatch(p.Start, Group{Deliveries: p.Deliveries})
	return b, b.Open(p.Deliveries[0])
}

func TestWhichVersionAPatchBuildsOn(t *testing.T) {
	for name, c := range map[string]struct {
		path     string
		snapshot bool
		mode     Mode
		spoil    func(*ledger.Version)
		want     bool
	}{
		"a rewrite":           {path: "1.csv", want: true},
		"the next snapshot":   {path: "2.csv", snapshot: true, want: true},
		"an earlier snapshot": {path: "0.csv", snapshot: true},
		"another file":        {path: "2.csv"},
		"a full reload":       {path: "1.csv", mode: Mode{Kind: FullReload}},
		"no digest":           {path: "1.csv", spoil: func(v *ledger.Version) { v.Storage = ledger.Storage{} }},
		"other settings":      {path: "1.csv", spoil: func(v *ledger.Version) { v.Fingerprint = "other" }},
		"ties that differ": {path: "1.csv", spoil: func(v *ledger.Version) {
			v.Notices = append(v.Notices, tieNotice(&schema.Source{}, *v, Ties{Loser: 2, Winner: 3}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			_, in := afterLargeFile(t, c.path, c.mode, c.spoil, func(s *schema.Source) { s.Snapshot = c.snapshot })
			_, found := in.Base(in.Parts[0])
			equal(t, found, c.want)
		})
	}
}

func TestBooksOfAPatch(t *testing.T) {
	for name, c := range map[string]struct {
		path    string
		edits   []func(*schema.Source)
		removed int64
		// merged lists the added, withdrawn and kept numbers, and versions what the commit leaves.
		merged, versions string
	}{
		"a grown file": {"1.csv", nil, 0, "[2] [] [1]", "1.csv:1"},
		"a correction": {"1.csv", nil, 1, "[2] [-1] [1]", "1.csv:1"},
		"a snapshot":   {"2.csv", []func(*schema.Source){func(s *schema.Source) { s.Snapshot = true }}, 1, "[2] [-1] [1]", "1.csv:2 2.csv:1"},
	} {
		t.Run(name, func(t *testing.T) {
			b, in := afterLargeFile(t, c.path, Mode{}, func(v *ledger.Version) { v.Storage.Mapped = true }, c.edits...)
			old, _ := in.Base(in.Parts[0])
			next, _ := in.Begin(in.Parts[0], "")
			next.Hash, next.Accepted = "new", 3
			equal(t, next.RowRank(), old.Rank)
			equal(t, b.MayBeBase(next, 3) && !b.MayBeBase(next, 4), true)
			equal(t, b.PrunedBarsPatches(map[int64]prune.Summary{old.ID: {}}), c.path == "1.csv")

			p := &Patch{New: next, Old: old, Added: 1, Removed: c.removed}
			b.AddPatch(p)
			equal(t, b.DropPatch(next), p)
			equal(t, fmt.Sprint(b.RowsOf(old.ID, next.ID)), "[1 2]")
			b.AddPatch(p)
			equal(t, b.VersionOf(old.ID), next.ID)
			in.Read(in.Parts[0].File, Reading{Version: next})
			comparison, _ := in.Baseline()
			surety, _ := b.Surety(comparison)
			equal(t, fmt.Sprint(surety), fmt.Sprint(Surety{c.removed, []int64{1}}))

			in.Close(nil)
			m := b.Merge()
			equal(t, fmt.Sprint(m.Added, m.Withdrawn, m.Kept), c.merged)
			equal(t, fmt.Sprint(b.Outdated()), "[1] []")
			var versions string
			for _, v := range b.Commit(Effect{}).Ledger.Where(ledger.Version.WasRead) {
				versions += fmt.Sprintf(" %s:%d", v.Path, v.ID)
			}
			equal(t, versions[1:], c.versions)
		})
	}
}

func TestLossKnowsIfItsNumbersFollowItsEntries(t *testing.T) {
	equal(t, Loss{Entries: map[int64]int64{1: 5, 2: 6}}.InOrder(), true)
	equal(t, Loss{Entries: map[int64]int64{-1: 5, -2: 6}}.InOrder(), false)
}
