package plan

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// guarded reports whether a source holds a file that would remove most of the rows that it stands for.
func guarded(source *schema.Source) bool {
	return source.Rewrites == schema.RewritesGuarded && !source.Appends()
}

// keyedBy reports whether the key has a column of some origin.
func keyedBy(source *schema.Source, origin schema.Origin) bool {
	return slices.ContainsFunc(source.Columns, func(c schema.Column) bool { return c.From == origin && slices.Contains(source.Key, c.Name) })
}

// byRows reports whether the guards go by the numbers of rows alone. They must
// if the same row gets another key on another line, or in the next snapshot's file.
func (b *Batch) byRows() bool {
	return keyedBy(b.source, schema.OriginLine) || (b.source.Snapshot && keyedBy(b.source, schema.OriginFile))
}

// snapshotStaged reports whether this batch has read the snapshot that counts, or a part of it.
func (b *Batch) snapshotStaged() bool { return slices.ContainsFunc(b.snapshot, b.Staged) }

// baseline returns the versions that the delivery is guarded against, if any.
func (in *Intake) baseline() (old ledger.Snapshot) {
	b, path := in.batch, in.delivery.Path()
	switch {
	case !guarded(b.source) || in.superseded || b.Sample.Len() > 0:
	case b.snapshotStaged():
		old = b.snapshot
	case b.forgettable.Exists() && b.plan.order.CompareSnapshots(path, b.forgettable.Path()) > 0:
		old = b.forgettable
	case b.mode.forgets() && b.snapshot.Exists():
		old = b.snapshot // It waits for its ready_file, and so is not forgotten.
	case b.mode.ForgetMissing || b.mode.Kind == Withdraw:
	case b.source.Snapshot:
		old = b.snapshot
	default:
		if latest := b.Ledger.Entry(path).Latest(); latest.State == ledger.Applied {
			old = ledger.Snapshot{latest}
		}
	}
	if old.Rows() == 0 || (b.before.Migration.Rebuild == migrate.LoseVersions && !b.snapshotStaged()) {
		return nil
	}
	return old
}

// Comparison asks how the keys of two sets of versions overlap.
type Comparison struct {
	Old, New []ledger.Version
	// CountNew asks for [Overlap.New], which most verdicts can do without.
	CountNew bool
}

// Overlap is the answer to a [Comparison].
type Overlap struct {
	// Dropped counts the old keys that the new versions lack.
	Old, New, Dropped int64
}

// Overlaps answers the comparisons of many rewritten files, by the first and
// the last version that has rows of a rank. A path's versions share their rank.
type Overlaps map[Pair]Overlap

// Of returns the answer to a comparison. There is none if the stored rows have yet to follow the path to a new rank.
func (o Overlaps) Of(c Comparison) (Overlap, bool) {
	versions := Pair{c.Old[0].ID, c.New[0].ID}
	if c.New[0].Accepted == 0 {
		versions.Later = versions.Earlier
	}
	keys, found := o[versions]
	return keys, found
}

// whole reports whether the delivery would be applied, but for the guards.
func (in *Intake) whole() bool { return in.fault == nil && len(in.readings) > 0 }

// Baseline returns what [Intake.Guard] needs to know, or false if nothing applied guards against the delivery.
func (in *Intake) Baseline() (Comparison, bool) {
	old := in.baseline()
	if !old.Exists() || !in.whole() {
		return Comparison{}, false
	}
	next := in.versions()
	return Comparison{Old: old, New: next, CountNew: in.batch.byRows()}, !old.SameContent(next)
}

// Guard judges the delivery against its baseline. It returns nil if the delivery may be applied.
func (in *Intake) Guard(keys Overlap) *ledger.Hold {
	b, unit := in.batch, "keys"
	if b.byRows() {
		keys.Dropped, unit = keys.Old-keys.New, "rows"
	}
	if 2*keys.Dropped <= keys.Old {
		return nil
	}
	reason := "this rewrite drops %d of the file's %d " + unit + "; set rewrites: replace if it corrects the earlier version, " +
		"or rewrites: append if each version holds new changes"
	if b.source.Snapshot {
		reason = "this snapshot would delete %d of the table's %d rows; set rewrites: replace if it is complete"
		if b.source.FileDate.Pattern != "" {
			reason += ", or deliver its other parts"
		} else if keys.Dropped == keys.Old {
			reason += ", or file_date if the files are parts of one snapshot"
		}
	}
	return &ledger.Hold{Cause: ledger.Guarded, Reason: fmt.Sprintf(reason, keys.Dropped, keys.Old)}
}

// Predecessors returns the snapshots that this one must be compared with when
// none is applied yet, nearest first. The first that can be read whole and has keys counts.
func (in *Intake) Predecessors() (earlier []Delivery) {
	b := in.batch
	if !b.source.Snapshot || !guarded(b.source) || b.snapshot.Exists() || b.forgettable.Exists() ||
		b.mode.ForgetMissing || !b.mode.loads() || b.Sample.Len() > 0 || !in.whole() {
		return nil
	}
	// The whole run's files count, so that the verdict does not depend on how they are grouped.
	for _, d := range b.plan.Deliveries {
		if !isFolder(d.Path()) && b.plan.undated(d.Path()) == nil && b.plan.order.CompareSnapshots(d.Path(), in.delivery.Path()) < 0 {
			earlier = append(earlier, d)
		}
	}
	slices.SortFunc(earlier, func(x, y Delivery) int { return b.plan.order.Compare(y.Path(), x.Path()) })
	return earlier
}

// Scratch returns the comparison with a predecessor. Its Old has a version for
// each part, under which to stage that; they join no ledger.
func (in *Intake) Scratch(predecessor Delivery) Comparison {
	c := Comparison{New: in.versions(), CountNew: true}
	for _, part := range predecessor.Parts {
		c.Old = append(c.Old, ledger.Version{ID: in.batch.Ledger.NewID(), Path: part.Path, State: ledger.Applied})
	}
	return c
}

// GuardFirst judges the first snapshot to be applied against its predecessor.
// Much may have changed between two old files, so it is milder than [Intake.Guard].
func (in *Intake) GuardFirst(predecessor Delivery, keys Overlap) *ledger.Hold {
	b, name := in.batch, predecessor.Path()
	b.judgedAgainst[in.delivery.Path()] = name
	if len(predecessor.Parts) > 1 {
		name = "that of " + name
	}
	var reason string
	switch {
	case keys.Old > 0 && keys.Dropped == keys.Old && !b.byRows():
		reason = fmt.Sprintf("this snapshot shares no key with %s, the one before it", name)
	case 2*keys.New < keys.Old:
		reason = fmt.Sprintf("this snapshot has %d rows, and %s, the one before it, has %d", keys.New, name, keys.Old)
	default:
		return nil
	}
	cure := "set file_date if the files are parts of one snapshot"
	if b.source.FileDate.Pattern != "" {
		cure = "deliver its other parts"
	}
	return &ledger.Hold{Cause: ledger.Guarded, Reason: reason + "; " + cure + ", or set rewrites: replace if it is complete"}
}

// Reconsider returns a held snapshot to stage again, because one before it has
// been applied since it was judged. The caller asks until there is none, so
// that the next run does not reach another verdict on the same files.
func (b *Batch) Reconsider() (Delivery, bool) {
	if !b.renewed || b.Sample.Len() > 0 {
		return Delivery{}, false
	}
	isGuarded := func(part Part) bool { return b.Ledger.Entry(part.Path).Unread.Hold.Cause == ledger.Guarded }
	for _, d := range b.plan.Deliveries {
		path, applied := d.Path(), b.snapshot.Path()
		if slices.ContainsFunc(d.Parts, isGuarded) && b.plan.order.CompareSnapshots(path, applied) > 0 && b.judgedAgainst[path] != applied &&
			!slices.ContainsFunc(b.group.Backlog, func(later Delivery) bool { return later.Path() == path }) {
			b.judgedAgainst[path], b.reconsidered[path] = applied, d
			b.rank(d)
			return d, true
		}
	}
	return Delivery{}, false
}
