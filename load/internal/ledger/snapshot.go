package ledger

import (
	"slices"

	"github.com/tidemark/tidemark/internal/fileorder"
)

// Snapshot is the versions that together make up the whole table, in file
// order: those of one file_date, or else a single one. It is nil for no snapshot.
type Snapshot []Version

// SnapshotOf puts some parts in file order.
func SnapshotOf(order *fileorder.Order, parts ...Version) Snapshot {
	return slices.SortedStableFunc(slices.Values(parts), func(a, b Version) int { return order.Compare(a.Path, b.Path) })
}

// Exists reports whether there is a snapshot.
func (s Snapshot) Exists() bool { return len(s) > 0 }

// Path returns that of the last part, which stands for the snapshot in file order and in messages.
func (s Snapshot) Path() string {
	if len(s) == 0 {
		return ""
	}
	return s[len(s)-1].Path
}

// Rows counts the valid rows of all parts.
func (s Snapshot) Rows() (rows int64) {
	for _, v := range s {
		rows += v.Accepted
	}
	return rows
}

// SameContent reports whether two snapshots have the same bytes, part by part.
func (s Snapshot) SameContent(other Snapshot) bool {
	return slices.EqualFunc(s, other, func(a, b Version) bool { return a.Hash == b.Hash })
}

// AppliedSnapshot returns the snapshot that counts, in a source that has snapshots.
// Other versions are applied too only until a full reload has followed an edit of the manifest.
func (l *Ledger) AppliedSnapshot(order *fileorder.Order) Snapshot {
	applied := SnapshotOf(order, l.InState(Applied)...)
	last := applied.Path()
	return slices.DeleteFunc(applied, func(v Version) bool { return !order.SameSnapshot(v.Path, last) })
}

// PartsOf returns the versions that were read of the snapshot to which a path belongs.
func (l *Ledger) PartsOf(order *fileorder.Order, path string) Snapshot {
	return SnapshotOf(order, l.Where(func(v Version) bool { return v.WasRead() && order.SameSnapshot(v.Path, path) })...)
}
