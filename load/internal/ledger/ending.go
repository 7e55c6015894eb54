package ledger

import "time"

// Origin is the first reading of a version's content. A file that is read again,
// as after a manifest edit, gets a new ID but keeps its origin. So does one that is renumbered.
type Origin struct {
	ID    int64
	RunID string
	At    time.Time
}

// Origin returns the first reading of v's content, which may be v itself.
func (v Version) Origin() Origin {
	if v.First.ID != 0 {
		return v.First
	}
	return Origin{v.ID, v.RunID, v.At}
}

// These states are those of an [Ending], beside [Superseded].
const (
	// Replaced gave way to other content under its path.
	Replaced State = "replaced"
	// Withdrawn was taken out by hand, or forgotten by a full reload.
	Withdrawn State = "withdrawn"
)

// Ending records that a content no longer counts: a row of tidemark_past_files.
// Runs only add to that table, so its size does not slow them.
type Ending struct {
	// Entry is drawn from the IDs of versions, and so is above that of the version which ends.
	Entry  int64
	Origin Origin
	Path   string
	State  State
	Size   int64
	Hash   string

	Accepted, Rejected, Skipped int64
	// RunID and At are those of the run that ended it. They are empty if a
	// superseded snapshot has merely left the ledger.
	RunID string
	At    time.Time
	// Successor is the path of the snapshot that superseded it.
	Successor string
}

// EndingOf describes a version that ends in a state.
func EndingOf(v Version, state State) Ending {
	return Ending{
		Origin: v.Origin(), Path: v.Path, State: state, Size: v.Size, Hash: v.Hash,
		Accepted: v.Accepted, Rejected: v.Rejected, Skipped: v.Skipped,
	}
}

// SkipIDs makes sure that no ID up to last is given out again.
func (l *Ledger) SkipIDs(last int64) { l.lastID = max(l.lastID, last) }

// Changes returns the versions that were read and that differ in ID or state
// from those of the next ledger: as they were, and as they are.
func (l *Ledger) Changes(next *Ledger) (was, now []Version) {
	changed := func(other *Ledger) func(Version) bool {
		return func(v Version) bool { return v.WasRead() && other.find(v).State != v.State }
	}
	return l.whereUnlike(next, changed(next)), next.whereUnlike(l, changed(l))
}
