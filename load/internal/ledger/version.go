package ledger

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// File is an entry of the landing folder, as package load describes it.
type File struct {
	Path     string
	Size     int64
	Modified time.Time
	Stamp    string
}

// State says what became of a file version. It is stored as it is spelled here.
type State string

const (
	// Applied has its rows in the history.
	Applied State = "applied"
	// Superseded is part of a snapshot that was read, but a later one counts.
	Superseded State = "superseded"
	// Held was not applied; see [Hold].
	Held State = "held"
	// Waiting is in a backlog that has begun to commit. It keeps the mark of
	// that run, so that a crash does not push it out of the window.
	Waiting State = "waiting"
	// Unready waits for a ready_file. It keeps the mark of the run that first saw it.
	Unready State = "unready"
	// Skipped was older than the window of strategy file_time.
	Skipped State = "skipped"
)

// Version is one content of one path: a row of tidemark_files.
type Version struct {
	// ID is 0 for no version.
	ID    int64
	Path  string
	State State
	// Rank stands for the path's place in file order.
	Rank int64
	Size int64
	// Stamp is the folder's cheap sign of change, and Hash the content's SHA-256.
	// A superseded snapshot has no hash if it could not be read.
	Stamp, Hash string
	// Fingerprint stands for the settings that the file was read with.
	Fingerprint string
	// Floor is the least watermark value that the rows had to reach. For a held
	// or waiting file it is the mark itself, so that a lookback that is widened
	// in the meantime applies.
	Floor                       Floor
	Accepted, Rejected, Skipped int64
	// Notices are those of a version that was read.
	Notices []csvfile.Notice
	// Members names a zip's members that have rows or rejects, in file order.
	Members []string
	// Date is the time under which scd2 has stored a snapshot's rows, or zero.
	Date time.Time
	// Layouts has that of each text with rejects, so that an erasure can tell their cells apart.
	Layouts []records.Layout
	Storage Storage
	// Segments hold the fingerprints of an applied version's rows, oldest first, if those are stored.
	Segments []Segment
	// ReadAs is the ID that a renumbered version was read under.
	ReadAs int64
	// Hold is set for a held version.
	Hold  Hold
	RunID string
	At    time.Time
	// First is set if this content was read before; see [Version.Origin].
	First Origin
}

// Exists reports whether v is a version, and not the zero value.
func (v Version) Exists() bool { return v.ID != 0 }

// WasRead reports whether the file was read to its end and accepted.
func (v Version) WasRead() bool { return v.State == Applied || v.State == Superseded }

func (v Version) equal(w Version) bool {
	return v.ID == w.ID && v.Path == w.Path && v.State == w.State && v.Rank == w.Rank && v.Size == w.Size &&
		v.Stamp == w.Stamp && v.Hash == w.Hash && v.Fingerprint == w.Fingerprint && v.Floor == w.Floor &&
		v.Accepted == w.Accepted && v.Rejected == w.Rejected && v.Skipped == w.Skipped && slices.EqualFunc(v.Layouts, w.Layouts, records.Layout.Equal) &&
		slices.Equal(v.Notices, w.Notices) && slices.Equal(v.Members, w.Members) && v.Hold == w.Hold && v.RunID == w.RunID && v.At.Equal(w.At) &&
		v.First.ID == w.First.ID && v.Date.Equal(w.Date) && v.Storage == w.Storage && slices.Equal(v.Segments, w.Segments) && v.ReadAs == w.ReadAs
}

// ByPath compares two versions by their paths alone, as lists for people do.
func ByPath(a, b Version) int { return schema.ComparePaths(a.Path, b.Path) }

// IDs returns the versions' numbers.
func IDs(versions []Version) []int64 {
	ids := make([]int64, len(versions))
	for i, v := range versions {
		ids[i] = v.ID
	}
	return ids
}

// Cause is the kind of reason for which a file is held.
type Cause string

const (
	// Unreadable files could not be opened.
	Unreadable Cause = "unreadable"
	// Unsteady files keep changing, or are listed although opening them finds nothing.
	Unsteady Cause = "unsteady"
	// Malformed files have content that the manifest does not accept.
	Malformed Cause = "malformed"
	// Guarded files would remove most of the rows that they stand for.
	Guarded Cause = "guarded"
	// Violation means that the database would not take the file's rows.
	Violation Cause = "violation"
	// Pruned files replace a version that pruned rows had lost to, and those rows cannot be read again.
	Pruned Cause = "pruned"
	// Undated files have no date that file_date can read.
	Undated Cause = "undated"
	// Incomplete files are held only because another part of their snapshot cannot be applied.
	Incomplete Cause = "incomplete"
)

// Hold says why a file is not applied. It is stored as JSON.
type Hold struct {
	Cause Cause `json:"cause"`
	// Member is the member of a zip that is at fault, if one is.
	Member string `json:"member,omitempty"`
	// Line is 0 if the whole file is at fault.
	Line int64 `json:"line,omitempty"`
	// Reason is for people, and is never parsed.
	Reason string `json:"reason"`
	// Basis, if set, stands for all that the verdict depends on besides the
	// file. While neither changes, reading the file again would tell nothing new.
	Basis string `json:"basis,omitempty"`
	// Sample is a part of a large file that gives the same violation as the whole.
	Sample Rows `json:"sample,omitzero"`
}

// Rows is a range of a file's valid rows, counted from 1, with both ends included. The zero value is no range.
type Rows struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Len counts the rows.
func (r Rows) Len() int64 {
	if r == (Rows{}) {
		return 0
	}
	return r.Last - r.First + 1
}

// At puts the place before the reason, as in "a.csv:3: reason".
func (h Hold) At(path string) string {
	return (&csvfile.FileError{Path: csvfile.MemberPath(path, h.Member), Line: h.Line, Reason: h.Reason}).Error()
}

// String gives the reason with its member and line, if it has them.
func (h Hold) String() string {
	if h.Member != "" {
		return (&csvfile.FileError{Path: h.Member, Line: h.Line, Reason: h.Reason}).Error()
	}
	if h.Line == 0 {
		return h.Reason
	}
	return fmt.Sprintf("line %d: %s", h.Line, h.Reason)
}
