package plan

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/patch"
	"github.com/tidemark/tidemark/load/internal/prune"
	"github.com/tidemark/tidemark/schema"
)

// This file keeps the books of versions that are stored as a patch of the one that they replace.
//
// Until the commit, such a version's rows are in two places: those that it adds
// under its own ID, and those that it keeps under the old version's. The old
// version's other rows are set aside under the negative of that ID. The MERGE
// sees only what is added and set aside. At the commit the two versions swap IDs.

// LeastPatchRows is the size from which a patch saves more than its statements cost.
const LeastPatchRows = 5000

// Patch describes how a staged version is stored.
type Patch struct {
	// New is the version, as it was read, and Old the one that it replaces.
	New, Old ledger.Version
	// Added and Removed count rows. Offset is what the added ones' lines grow by at the commit.
	Added, Removed, Offset int64
	// Lines is the new map of lines, or empty.
	Lines string
	// OldStays is set by [Batch.Patches] if the old version stays in the ledger, as a superseded snapshot does.
	OldStays bool
}

// predecessor returns the applied version whose place a part takes, or the zero value.
// The parts of a new snapshot take those of the old one's in order.
func (in *Intake) predecessor(path string) ledger.Version {
	b := in.batch
	old := b.Ledger.Entry(path).Latest()
	if b.source.Snapshot && b.snapshot.Exists() && !b.plan.order.SameSnapshot(path, b.snapshot.Path()) {
		old = ledger.Version{}
		i, _ := slices.BinarySearchFunc(in.delivery.Parts, path, func(part Part, path string) int { return b.plan.order.Compare(part.Path, path) })
		if i < len(b.snapshot) {
			old = b.Ledger.Entry(b.snapshot[i].Path).Latest()
		}
	}
	if in.superseded || b.source.Appends() || old.State != ledger.Applied || !b.Stored(old) {
		return ledger.Version{}
	}
	return old
}

// Base returns the version that a part may be stored as a patch of. The caller then asks [Batch.PrunedBarsPatches].
func (in *Intake) Base(part Part) (ledger.Version, bool) {
	b, old := in.batch, in.predecessor(part.Path)
	// That warning is about rows that a patch would not look at again.
	doubtful := TieNoticeAt(old) >= 0
	moved := slices.ContainsFunc(b.Moved, func(v ledger.Version) bool { return v.ID == old.ID })
	return old, old.Storage.Digest != (patch.Digest{}) && old.Fingerprint == b.plan.settings.Fingerprint &&
		b.routine() && !part.Reread && !doubtful && !moved && b.patchOf[old.ID] == nil
}

// routine reports whether the batch has nothing to do but follow the files, so that a row which stays needs no work.
func (b *Batch) routine() bool {
	m := b.before.Migration
	return b.mode.Kind == Incremental && b.Sample.Len() == 0 && len(b.plan.in.Rivals) == 0 && !b.Reordered() &&
		m.Rebuild == migrate.NoRebuild && !m.Refill && !m.RefillSCD2 && !m.NewChanges && len(m.Carry.Added) == 0
}

// PrunedBarsPatches reports whether a file of this batch has lost rows to prune, or has
// rows that stand for such. Those are handed over only between whole versions.
func (b *Batch) PrunedBarsPatches(pruned map[int64]prune.Summary) bool {
	return len(pruned) > 0 && slices.ContainsFunc(b.group.Deliveries, func(d Delivery) bool {
		_, found := pruned[b.before.Ledger.Entry(d.Path()).Latest().ID]
		return found
	})
}

// MayBeBase reports whether a version that was read is worth a digest.
func (b *Batch) MayBeBase(v ledger.Version, leastRows int64) bool {
	return v.State == ledger.Applied && v.Accepted >= leastRows && len(v.Members) <= 1 && !b.source.Appends()
}

// AddPatch notes that the rows which a patch removes have been set aside.
func (b *Batch) AddPatch(p *Patch) { b.patches[p.New.ID], b.patchOf[p.Old.ID] = p, p }

// DropPatch forgets the patch of a version that is not accepted, and returns it or nil. The caller puts its removed rows back.
func (b *Batch) DropPatch(v ledger.Version) *Patch {
	p := b.patches[v.ID]
	if p != nil {
		delete(b.patches, v.ID)
		delete(b.patchOf, p.Old.ID)
	}
	return p
}

// RowsOf returns the numbers under which the history has some versions' rows for now.
func (b *Batch) RowsOf(versions ...int64) (ids []int64) {
	for _, id := range versions {
		ids = append(ids, id)
		if p := b.patches[id]; p != nil {
			ids = append(ids, p.Old.ID)
		} else if p := b.patchOf[id]; p != nil && p.Removed > 0 {
			ids = append(ids, -id)
		}
	}
	return ids
}

// VersionOf is the reverse of [Batch.RowsOf], for rows that stay.
func (b *Batch) VersionOf(id int64) int64 {
	if p := b.patchOf[id]; p != nil {
		return p.New.ID
	}
	return id
}

// Patches returns those to commit, once the reading has ended. One that a later snapshot has displaced is not among them.
func (b *Batch) Patches() (applied []*Patch) {
	for _, id := range slices.Sorted(maps.Keys(b.patches)) {
		if p := b.patches[id]; !slices.Contains(b.displaced, id) {
			p.OldStays, applied = b.Ledger.Entry(p.Old.Path).Latest().ID == p.Old.ID, append(applied, p)
		}
	}
	return applied
}

// keptRows returns the numbers under which the history has the rows that patches keep.
func (b *Batch) keptRows() (ids []int64) {
	for _, p := range b.Patches() {
		ids = append(ids, p.Old.ID)
	}
	return ids
}

// leavingRows returns those under which it has the rows that leave with some versions.
func (b *Batch) leavingRows(versions ...int64) []int64 {
	return slices.DeleteFunc(b.RowsOf(versions...), func(id int64) bool {
		p := b.patchOf[id]
		return p != nil && !slices.Contains(b.displaced, p.New.ID)
	})
}

// Surety lets a guard pass without comparing all keys: it must pass if so many
// different keys are among the rows that patches keep, since no more can be dropped.
type Surety struct {
	Keys int64
	Kept []int64
}

// Surety returns false if the comparison has no patch.
func (b *Batch) Surety(c Comparison) (s Surety, found bool) {
	for _, old := range c.Old {
		if p := b.patchOf[old.ID]; p != nil && slices.Contains(ledger.IDs(c.New), p.New.ID) {
			s.Keys, s.Kept = s.Keys+p.Removed, append(s.Kept, old.ID)
		} else if !slices.Contains(ledger.IDs(c.New), old.ID) {
			s.Keys += old.Accepted
		}
	}
	return s, len(s.Kept) > 0
}

// changedRows returns the numbers of the rows in whose keys alone a patched snapshot differs
// from what the timeline has at its time. It returns nil if all keys must be compared.
func (b *Batch) changedRows(old, parts ledger.Snapshot) (ids []int64) {
	fromPath := slices.ContainsFunc(b.source.Columns, func(c schema.Column) bool { return c.From == schema.OriginFile || c.FromFile != "" })
	if !keepsPast(b.source) || fromPath || !slices.ContainsFunc(parts, func(v ledger.Version) bool { return b.patches[v.ID] != nil }) {
		return nil
	}
	at, since := b.dateOf(parts), old[0].Date
	if next := b.timeline.after(since); since.After(at) || (!next.IsZero() && !next.After(at)) {
		return nil
	}
	for _, v := range old {
		if !onTimeline(v) || !v.Date.Equal(since) || b.Staged(v) {
			return nil
		}
		if !slices.Contains(ledger.IDs(parts), v.ID) {
			ids = append(ids, b.leavingRows(v.ID)...)
		}
	}
	return append(ids, ledger.IDs(slices.DeleteFunc(slices.Clone(parts), b.Stored))...)
}

// alignRanks gives the applied versions' rows their true ranks, unless those that they have will do:
// in a snapshot, only their order among its parts counts.
func (b *Batch) alignRanks() {
	if !b.source.Snapshot && !b.before.Control.Settings.Snapshot {
		return
	}
	applied := ledger.SnapshotOf(b.plan.order, b.Ledger.InState(ledger.Applied)...)
	inOrder := b.source.Snapshot
	for i := 1; i < len(applied); i++ {
		inOrder = inOrder && applied[i-1].RowRank() < applied[i].RowRank()
	}
	for _, v := range applied {
		if !inOrder && v.Storage.RankLag != 0 {
			v.Storage.RankLag = 0
			b.Ledger.Update(v)
			b.Moved = append(b.Moved, v)
		}
	}
}

// Outdated returns the maps of lines and the segments of fingerprints that must go, before the maps of [Batch.Patches] are stored.
func (b *Batch) Outdated() (mapped, segments []int64) {
	ended := slices.Concat(b.before.Ledger.AppliedBeyond(b.Ledger), b.converted)
	for _, v := range ended {
		if v.Storage.Mapped {
			mapped = append(mapped, v.ID)
		}
	}
	inherited := map[int64]bool{}
	for _, p := range b.Patches() {
		for _, id := range ledger.SegmentIDs(p.New) {
			inherited[id] = true
		}
	}
	segments = slices.Concat(ledger.SegmentIDs(ended...), b.displaced)
	return mapped, slices.DeleteFunc(segments, func(id int64) bool { return inherited[id] })
}

// swapIDs gives each patched version the ID that its rows are stored under, and the old one the ID that this frees.
func (b *Batch) swapIDs() {
	if b.source.Snapshot {
		for _, v := range b.Ledger.Where(func(v ledger.Version) bool { return v.State == ledger.Superseded && v.Storage != (ledger.Storage{}) }) {
			v.Storage, v.Segments = ledger.Storage{}, nil
			b.Ledger.Update(v)
		}
	}
	for _, p := range b.Patches() {
		if p.OldStays {
			b.Ledger.Renumber(p.Old, p.New.ID)
		}
		b.Ledger.Renumber(p.New, p.Old.ID)
	}
}
