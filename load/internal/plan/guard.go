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

// Baseline returns the version whose keys a new one must be compared with, or
// the zero value if the new one is not guarded.
func (b *Batch) Baseline(next ledger.Version) ledger.Version {
	if !guarded(b.source) || next.State != ledger.Applied || b.Sample.Len() > 0 {
		return ledger.Version{}
	}
	var old ledger.Version
	switch {
	case b.Staged(b.snapshot):
		old = b.snapshot
	case b.forgettable.Exists() && ledger.ByPath(next, b.forgettable) > 0:
		old = b.forgettable
	case b.mode.ForgetMissing || b.mode.Kind == Withdraw || b.before.Migration.Rebuild == migrate.LoseVersions:
	case b.source.Snapshot:
		old = b.snapshot
	default:
		old = b.Ledger.Entry(next.Path).Latest()
	}
	if old.State != ledger.Applied || old.Accepted == 0 || old.Hash == next.Hash {
		return ledger.Version{}
	}
	return old
}

// Predecessors returns the files that a snapshot must be compared with when
// none is applied yet, nearest first. The first that can be read and has keys counts.
func (b *Batch) Predecessors(next ledger.Version) (files []ledger.File) {
	if !b.source.Snapshot || !guarded(b.source) || b.snapshot.Exists() || b.forgettable.Exists() ||
		b.mode.ForgetMissing || !b.mode.loads() || b.Sample.Len() > 0 {
		return nil
	}
	// The whole run's files count, so that the verdict does not depend on how they are grouped.
	for _, d := range b.plan.Deliveries {
		if !isFolder(d.File.Path) && schema.ComparePaths(d.File.Path, next.Path) < 0 {
			files = append(files, d.File)
		}
	}
	return files
}

// Scratch returns a version under which to stage a predecessor for the comparison. It joins no ledger.
func (b *Batch) Scratch(file ledger.File) ledger.Version {
	return ledger.Version{ID: b.Ledger.NewID(), Path: file.Path, State: ledger.Applied}
}

// Overlap compares the keys of an old version with those of a new one.
type Overlap struct {
	// Dropped counts the old keys that the new version lacks.
	Old, New, Dropped int64
}

// Guard judges a new version against its baseline. It returns nil if the version may be applied.
func (b *Batch) Guard(keys Overlap) *ledger.Hold {
	if 2*keys.Dropped <= keys.Old {
		return nil
	}
	reason := "this rewrite drops %d of the file's %d keys; set rewrites: replace if it corrects the earlier version, " +
		"or rewrites: append if each version holds new changes"
	if b.source.Snapshot {
		reason = "this snapshot would delete %d of the table's %d rows; set rewrites: replace if it is complete"
		if keys.Dropped == keys.Old {
			reason += ", or file_date if the files are parts of one snapshot"
		}
	}
	return &ledger.Hold{Cause: ledger.Guarded, Reason: fmt.Sprintf(reason, keys.Dropped, keys.Old)}
}

// GuardFirst judges the first snapshot to be applied against its predecessor.
// Much may have changed between two old files, so it is milder than [Batch.Guard].
func (b *Batch) GuardFirst(path, predecessor string, keys Overlap) *ledger.Hold {
	b.judgedAgainst[path] = predecessor
	var reason string
	switch {
	case keys.Old > 0 && keys.Dropped == keys.Old:
		reason = fmt.Sprintf("this snapshot shares no key with %s, the one before it", predecessor)
	case 2*keys.New < keys.Old:
		reason = fmt.Sprintf("this snapshot has %d rows, and %s, the one before it, has %d", keys.New, predecessor, keys.Old)
	default:
		return nil
	}
	return &ledger.Hold{Cause: ledger.Guarded, Reason: reason +
		"; set file_date if the files are parts of one snapshot, or rewrites: replace if it is complete"}
}

// Reconsider returns a held snapshot to stage again, because one before it has
// been applied since it was judged. The caller asks until there is none, so
// that the next run does not reach another verdict on the same files.
func (b *Batch) Reconsider() (Delivery, bool) {
	replaced, staged := b.accepted[b.snapshot.ID]
	if !staged || (replaced.State == ledger.Applied && replaced.Hash == b.snapshot.Hash) || b.Sample.Len() > 0 {
		return Delivery{}, false
	}
	for _, d := range b.plan.Deliveries {
		held := b.Ledger.Entry(d.File.Path).Unread
		if held.Hold.Cause == ledger.Guarded && ledger.ByPath(held, b.snapshot) > 0 && b.judgedAgainst[held.Path] != b.snapshot.Path &&
			!slices.ContainsFunc(b.group.Backlog, func(later Delivery) bool { return later.File.Path == held.Path }) {
			b.judgedAgainst[held.Path], b.reconsidered[held.Path] = b.snapshot.Path, d
			ranks, moved := b.Ledger.Rank([]string{held.Path})
			b.ranks, b.Moved = ranks, append(b.Moved, moved...)
			return d, true
		}
	}
	return Delivery{}, false
}
