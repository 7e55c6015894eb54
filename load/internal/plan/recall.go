package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/prune"
	"github.com/tidemark/tidemark/schema"
)

// This file keeps the law on a history that has been pruned.

// shortfall is why a rewrite cannot be applied: it needs pruned rows whose file cannot be read again.
type shortfall string

func (s shortfall) Error() string { return string(s) }

// IsShortfall reports whether a transaction failed because one of its files
// needs pruned rows. The schedule finds and holds that file, as after a violation.
func IsShortfall(err error) bool {
	_, is := errors.AsType[shortfall](err)
	return is
}

// MayNeedPruned reports whether a batch that has ended its reading has to ask
// what was pruned. One that only adds files to a source without scd2 has not.
func (b *Batch) MayNeedPruned() bool {
	// The trial of a full reload leaves files out that the reload itself will read.
	if b.plan.idle || b.Sample.Len() > 0 || (b.group.Trial && b.mode.Kind == FullReload) {
		return false
	}
	leaves := len(b.before.Ledger.AppliedBeyond(b.Ledger)) > 0
	return leaves || b.source.HasSCD2() || b.Reordered() || b.mode.Kind == FullReload || b.before.Migration.Rebuild != migrate.NoRebuild
}

// Reordered reports whether this batch follows an edit of the file order, or of the files' dates.
func (b *Batch) Reordered() bool { return len(b.before.moved) > 0 || b.redated() }

func (b *Batch) redated() bool { return b.before.Control.Settings.FileDate != b.plan.settings.FileDate }

// Recall decides which pruned rows a batch must read back into the history.
type Recall struct {
	// Change is what the batch does to the history's versions.
	Change prune.Change

	batch  *Batch
	pruned map[int64]prune.Summary
	// before has the versions that were applied, and after those that are.
	before, after map[int64]ledger.Version
}

// Recall takes the summaries of what was pruned.
func (b *Batch) Recall(pruned map[int64]prune.Summary) *Recall {
	r := &Recall{batch: b, pruned: maps.Clone(pruned), before: appliedByID(b.before.Ledger), after: appliedByID(b.Ledger)}
	r.Change = prune.Change{Applied: map[int64]bool{}, Sequenced: len(sequenceOf(b)) > 0, Compare: func(x, y int64) int {
		return cmp.Or(b.plan.order.Compare(r.version(x).Path, r.version(y).Path), cmp.Compare(x, y))
	}}
	for id := range r.after {
		r.Change.Applied[id] = true
	}
	return r
}

// sequenceOf leaves out the key's columns, which order nothing within a key.
func sequenceOf(b *Batch) []string {
	return slices.DeleteFunc(slices.Clone(b.source.SequenceBy), func(name string) bool { return slices.Contains(b.source.Key, name) })
}

func appliedByID(files *ledger.Ledger) map[int64]ledger.Version {
	versions := map[int64]ledger.Version{}
	for _, v := range files.InState(ledger.Applied) {
		versions[v.ID] = v
	}
	return versions
}

func (r *Recall) version(id int64) ledger.Version {
	if v, found := r.after[id]; found {
		return v
	}
	return r.before[id]
}

// Versions returns those that have rows in the history until the merge.
func (r *Recall) Versions() []ledger.Version {
	return slices.AppendSeq(slices.Collect(maps.Values(r.before)), maps.Values(r.after))
}

// stays reports whether a version was applied, and still is.
func (r *Recall) stays(id int64) bool { return r.before[id].Exists() && r.after[id].Exists() }

func (r *Recall) where(test func(id int64, s prune.Summary) bool) []int64 {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.pruned)), func(id int64) bool { return !test(id, r.pruned[id]) })
}

// lacking returns the versions that stay, and lack rows.
func (r *Recall) lacking() []int64 {
	return r.where(func(id int64, s prune.Summary) bool { return s.Rows > 0 && r.stays(id) })
}

// Obsolete returns the records to delete, if that is all there is to do. Otherwise the book has to be read.
func (r *Recall) Obsolete() (versions []int64, only bool) {
	if len(r.lacking()) == 0 {
		return slices.Sorted(maps.Keys(r.pruned)), true
	}
	versions = r.where(func(id int64, _ prune.Summary) bool { return !r.stays(id) })
	losesCovers := slices.ContainsFunc(versions, func(id int64) bool { return r.pruned[id].HasCovers })
	return versions, !losesCovers && !r.batch.Reordered() && len(r.ForSCD2()) == 0
}

// CheckShape refuses to keep versions that lack rows through an edit that may
// give those rows another key or place, since the book knows only the old ones.
func (r *Recall) CheckShape() error {
	b := r.batch
	migration := b.before.Migration
	reshaped := migration.Carry.Reordered || (migration.Rebuild != migrate.NoRebuild && !b.mode.KeepMissing) ||
		(b.source.Snapshot && !b.before.Control.Settings.Snapshot)
	// The values that come from a path are worked out again, and nothing tells whether from_file is the same.
	fromPath := b.mode.KeepMissing && slices.ContainsFunc(b.source.Columns, func(c schema.Column) bool { return c.FromFile != "" && b.source.Identifies(c.Name) })
	lacking := slices.DeleteFunc(r.lacking(), func(id int64) bool { return !reshaped && (!fromPath || !r.readOtherwise(r.before[id])) })
	return r.refuseEdit("the manifest's edit may let rows win", lacking)
}

// ForOrder follows an edit of the file order in the book, and returns the versions that it needs whole.
func (r *Recall) ForOrder(book *prune.Book) []int64 {
	b := r.batch
	if !b.source.HasSCD2() || (b.redated() && b.source.TimeColumn() == "") {
		book.Untime()
		for id, s := range r.pruned {
			s.Untimed = s.Rows > 0
			r.pruned[id] = s
		}
	}
	if !b.Reordered() {
		return nil
	}
	return book.Reorder(r.Change, func(x, y int64) int {
		return cmp.Or(cmp.Compare(r.before[x].Rank, r.before[y].Rank), cmp.Compare(x, y))
	})
}

// ForSCD2 returns the versions that lack rows which the scd2 table may need.
// Those whose files are left out of this transaction may yet be replaced.
func (r *Recall) ForSCD2() []int64 {
	later := map[string]bool{}
	for _, d := range r.batch.group.Backlog {
		later[d.Path()] = true
	}
	return r.where(func(id int64, s prune.Summary) bool {
		return s.Untimed && r.stays(id) && r.batch.source.HasSCD2() && !later[r.after[id].Path]
	})
}

// startsSCD2 reports whether a run turns scd2 on for a history that may have been pruned. It commits
// all at once, since only its last file may show that rows are missing, and the run is then refused.
func startsSCD2(in Input) bool {
	was := in.Stored.Control.Settings
	return in.Source.HasSCD2() && !in.Source.Snapshot && was.Exist() && was.SCD2.Table == ""
}

// File returns a version, and the file that would give its rows again if its hash is still the same.
func (r *Recall) File(id int64) (v ledger.Version, file ledger.File, found bool) {
	p := r.batch.plan
	if v = r.after[id]; !p.listed[v.Path] || p.unready[v.Path] || r.readOtherwise(v) {
		return v, file, false
	}
	file, _ = p.in.Listing.find(v.Path)
	return v, file, file.Size == v.Size
}

// readOtherwise reports whether the manifest has changed how a version's file is read.
func (r *Recall) readOtherwise(v ledger.Version) bool {
	return v.Fingerprint != r.batch.plan.in.Stored.Migration.Settings.Fingerprint
}

// Restored notes that a version has all its rows again. They are fewer than
// before if some of the pruned ones were of keys that have since been erased.
func (r *Recall) Restored(id, rows int64) {
	v := r.after[id]
	v.Accepted, v.Skipped = rows, v.Skipped+v.Accepted-rows
	r.batch.Ledger.Update(v)
	if r.pruned[id].Untimed && r.batch.source.HasSCD2() {
		r.batch.recalled = append(r.batch.recalled, id)
	}
	r.pruned[id] = prune.Summary{}
}

// RefuseOrder takes those versions of [Recall.ForOrder] that could not be read. It returns nil if there are none.
func (r *Recall) RefuseOrder(missing []int64) error {
	return r.refuseEdit("the new file order may let rows win", missing)
}

// RefuseSCD2 does the same for [Recall.ForSCD2].
func (r *Recall) RefuseSCD2(missing []int64) error {
	return r.refuseEdit("the scd2 table needs rows", missing)
}

func (r *Recall) refuseEdit(need string, missing []int64) error {
	if len(missing) == 0 {
		return nil
	}
	return refusal.Errorf("%s that were pruned from %s: undo the edit, or %s", need, r.describe(missing), r.cure(missing))
}

// Shortfall is for the versions that a handover needs, and that could not be read.
func (r *Recall) Shortfall(h *prune.Handover, missing []int64) error {
	b, cause := r.batch, r.before[h.Needed[r.first(missing).ID]].Path
	what := fmt.Sprintf("rows that were pruned from %s may win again: %s", r.describe(missing), r.cure(missing))
	switch b.mode.Kind { //nolint:exhaustive // Only a rewrite can be held.
	case Incremental:
		return shortfall("this rewrite drops or weakens rows of " + cause + ", so " + what)
	case Withdraw:
		return refusal.Errorf("without %s, %s", cause, what)
	}
	return refusal.Errorf("%s no longer gives the same rows, so %s", cause, what)
}

// first returns the version that a message names for several.
func (r *Recall) first(versions []int64) ledger.Version {
	return r.after[slices.MinFunc(versions, func(x, y int64) int { return ledger.ByReading(r.after[x], r.after[y]) })]
}

func (r *Recall) describe(versions []int64) string {
	first := r.first(versions).Path
	if len(versions) > 1 {
		return first + " and " + words.PluralUngrouped(len(versions)-1, "more file")
	}
	return first
}

func (r *Recall) cure(versions []int64) string {
	v, p := r.first(versions), r.batch.plan
	switch {
	case p.in.Mode.Kind == Repair || (p.listed[v.Path] && !p.in.Mode.loads() && r.readOtherwise(v)):
		return "run load first"
	case v.ID != r.batch.Ledger.Entry(v.Path).Latest().ID:
		return fmt.Sprintf("since that version of %s has been appended to and cannot be read again, take its rows out with tidemark withdraw", v.Path)
	case p.unready[v.Path]:
		return fmt.Sprintf("wait until %s has its %s", v.Path, r.batch.source.ReadyFile)
	}
	return fmt.Sprintf("put %s back in the landing folder as it was loaded, or take its rows out with tidemark withdraw", v.Path)
}
