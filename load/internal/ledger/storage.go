package ledger

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/load/internal/patch"
)

// Storage says how an applied version's rows lie in the history. It is stored as
// JSON, and is the zero value for a small file.
type Storage struct {
	// Digest is set if the next version may be stored as a patch of this one.
	// Merged then counts the rows that lose a tie.
	Digest patch.Digest `json:"digest,omitzero"`
	Merged int64        `json:"merged,omitempty"`
	// Mapped is set if rows are stored under other lines than their own; tidemark_lines says which.
	Mapped bool `json:"mapped,omitempty"`
	// RankLag is by how much the rows' rank falls short of the version's. A snapshot
	// takes over the ranks of the one before, or each of its rows would have to be written.
	RankLag int64 `json:"rank_lag,omitempty"`
}

// Segment is the pages of fingerprints that were stored when one version was read. A patch
// adds a segment to those of the old version, so that it writes only what has changed.
type Segment struct {
	// ID is the one that the version had then.
	ID int64 `json:"id"`
	// Rows counts the fingerprints, and Shift is by how much their lines are too great.
	Rows  int64 `json:"rows"`
	Shift int64 `json:"shift,omitempty"`
}

// SegmentIDs returns those of some versions' segments.
func SegmentIDs(versions ...Version) (ids []int64) {
	for _, v := range versions {
		for _, s := range v.Segments {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// MayAddSegment reports whether a patch may build on the version's fingerprints. Otherwise it
// stores them all anew, since there are none, or so many that are outdated that reading them would be slow.
func (v Version) MayAddSegment() bool {
	const mostSegments = 32
	var rows int64
	for _, s := range v.Segments {
		rows += s.Rows
	}
	return len(v.Segments) > 0 && len(v.Segments) < mostSegments && rows <= 2*v.Accepted
}

// MayStart reports whether a file may start with the version's stored rows, and the digest can tell.
// It cannot once some of its rows have been erased, since the file may give them again.
func (v Version) MayStart(file File) bool {
	return file.Size >= v.Size && v.Storage.Digest.Rows() == v.Accepted
}

// RowRank returns the rank that the version's rows have in the history.
func (v Version) RowRank() int64 { return v.Rank - v.Storage.RankLag }

// Renumber gives a read version another ID. It keeps its origin, and its place in every list.
func (l *Ledger) Renumber(v Version, id int64) {
	e := l.Entry(v.Path)
	e.Read = slices.Clone(e.Read)
	renumbered := &e.Read[slices.IndexFunc(e.Read, func(read Version) bool { return read.ID == v.ID })]
	renumbered.First, renumbered.ReadAs, renumbered.ID = renumbered.Origin(), renumbered.readID(), id
	l.changed[v.Path] = e
}

// ByReading compares two versions by when they were read, which their IDs tell unless they were renumbered.
func ByReading(a, b Version) int { return cmp.Compare(a.readID(), b.readID()) }

func (v *Version) readID() int64 { return cmp.Or(v.ReadAs, v.ID) }
