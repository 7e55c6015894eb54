// Package ledger is the record of a source's file versions, with their ranks
// in file order and the watermark's window. It does no I/O.
package ledger

import (
	"cmp"
	"maps"
	"slices"
)

// Entry is what the ledger knows of one path.
type Entry struct {
	// Read holds the applied or superseded versions, oldest first. Copies of
	// the ledger share the slice, so it is replaced and never changed.
	Read []Version
	// Unread is the present content if that is held, waiting, unready or skipped.
	Unread Version
}

// Latest returns the version that was read last, or the zero value.
func (e Entry) Latest() Version {
	if len(e.Read) == 0 {
		return Version{}
	}
	return e.Read[len(e.Read)-1]
}

// Due reports whether an earlier run decided to read the file. It is then
// judged by the mark of that run, however far the mark has moved since.
func (e Entry) Due() bool {
	return e.Unread.State == Held || e.Unread.State == Waiting || e.Unread.State == Unready
}

// Ledger is a source's file versions, by path.
type Ledger struct {
	entries map[string]Entry
	lastID  int64
}

// New returns a ledger of the versions, which must be in the order of their IDs.
func New(versions ...Version) *Ledger {
	l := &Ledger{entries: make(map[string]Entry, len(versions))}
	for _, v := range versions {
		e := l.entries[v.Path]
		if v.WasRead() {
			e.Read = append(e.Read, v)
		} else {
			e.Unread = v
		}
		l.entries[v.Path], l.lastID = e, v.ID
	}
	return l
}

// Clone returns a copy that can be changed on its own.
func (l *Ledger) Clone() *Ledger { return &Ledger{entries: maps.Clone(l.entries), lastID: l.lastID} }

// Entry returns what is known of a path.
func (l *Ledger) Entry(path string) Entry { return l.entries[path] }

// LastID returns the greatest ID that has been given out.
func (l *Ledger) LastID() int64 { return l.lastID }

// NewID gives out the next ID.
func (l *Ledger) NewID() int64 {
	l.lastID++
	return l.lastID
}

// Empty reports whether the ledger knows no path.
func (l *Ledger) Empty() bool { return len(l.entries) == 0 }

// FilesRead counts the paths that have been read.
func (l *Ledger) FilesRead() (count int64) {
	for _, e := range l.entries {
		if len(e.Read) > 0 {
			count++
		}
	}
	return count
}

// Add records a version that was read. It takes the place of the path's latest
// one if replace is set, and otherwise follows it.
func (l *Ledger) Add(v Version, replace bool) {
	kept := l.entries[v.Path].Read
	if replace && len(kept) > 0 {
		kept = kept[:len(kept)-1]
	}
	l.entries[v.Path] = Entry{Read: append(slices.Clone(kept), v)}
}

// Update replaces the read version that has v's path and ID.
func (l *Ledger) Update(v Version) {
	e := l.entries[v.Path]
	e.Read = slices.Clone(e.Read)
	e.Read[slices.IndexFunc(e.Read, func(old Version) bool { return old.ID == v.ID })] = v
	l.entries[v.Path] = e
}

// Remove forgets a read version.
func (l *Ledger) Remove(v Version) {
	e := l.entries[v.Path]
	e.Read = slices.DeleteFunc(slices.Clone(e.Read), func(old Version) bool { return old.ID == v.ID })
	l.entries[v.Path] = e
}

// RemovePath forgets every version of a path.
func (l *Ledger) RemovePath(path string) { delete(l.entries, path) }

// SetUnread records why a path's present content is not applied. While the
// state stays the same, so do the ID and the time at which it began.
// Otherwise a version without an ID gets the next.
func (l *Ledger) SetUnread(v Version) {
	e := l.entries[v.Path]
	if e.Unread.State == v.State {
		v.ID, v.RunID, v.At = e.Unread.ID, e.Unread.RunID, e.Unread.At
	} else if v.ID == 0 {
		v.ID = l.NewID()
	}
	e.Unread = v
	l.entries[v.Path] = e
}

// ClearUnread forgets that a path is held, waiting, unready or skipped.
func (l *Ledger) ClearUnread(path string) {
	if e := l.entries[path]; e.Unread.Exists() {
		l.entries[path] = Entry{Read: e.Read}
	}
}

// ClearFloors is for a mark that now follows something else, so that the old floors mean nothing.
func (l *Ledger) ClearFloors() {
	for path, e := range l.entries {
		e.Unread.Floor, e.Read = Floor{}, slices.Clone(e.Read)
		for i := range e.Read {
			e.Read[i].Floor = Floor{}
		}
		l.entries[path] = e
	}
}

// Where returns the versions that pass a test, in the order of their IDs.
func (l *Ledger) Where(test func(Version) bool) []Version {
	var found []Version
	for _, e := range l.entries {
		for _, v := range e.Read {
			if test(v) {
				found = append(found, v)
			}
		}
		if e.Unread.Exists() && test(e.Unread) {
			found = append(found, e.Unread)
		}
	}
	slices.SortFunc(found, func(a, b Version) int { return cmp.Compare(a.ID, b.ID) })
	return found
}

// InState returns the versions in a state, in the order of their IDs.
func (l *Ledger) InState(state State) []Version {
	return l.Where(func(v Version) bool { return v.State == state })
}

// Stores reports whether any version's rows are stored: it is applied, or is a past snapshot of scd2.
func (l *Ledger) Stores() bool {
	return l.Loaded() || len(l.Where(func(v Version) bool { return !v.Date.IsZero() })) > 0
}

// Loaded reports whether any version is applied.
func (l *Ledger) Loaded() bool {
	for _, e := range l.entries {
		if slices.ContainsFunc(e.Read, func(v Version) bool { return v.State == Applied }) {
			return true
		}
	}
	return false
}

// find returns this ledger's record of a version, or the zero value.
func (l *Ledger) find(v Version) Version {
	e := l.entries[v.Path]
	if i := slices.IndexFunc(e.Read, func(r Version) bool { return r.ID == v.ID }); i >= 0 {
		return e.Read[i]
	}
	if e.Unread.ID == v.ID {
		return e.Unread
	}
	return Version{}
}

// AppliedBeyond returns the versions that are applied here, and not in the other ledger.
func (l *Ledger) AppliedBeyond(other *Ledger) []Version {
	return l.Where(func(v Version) bool { return v.State == Applied && other.find(v).State != Applied })
}

// Diff is what turns one stored ledger into another. A version that changed is
// both deleted and inserted.
type Diff struct {
	Delete, Insert []Version
	// Gone are those of Delete whose IDs do not come back.
	Gone []Version
}

// DiffTo returns the changes that lead from this ledger to the next.
func (l *Ledger) DiffTo(next *Ledger) Diff {
	d := Diff{
		Delete: l.Where(func(v Version) bool { return !v.equal(next.find(v)) }),
		Insert: next.Where(func(v Version) bool { return !v.equal(l.find(v)) }),
	}
	inserted := IDs(d.Insert)
	d.Gone = slices.DeleteFunc(slices.Clone(d.Delete), func(v Version) bool {
		_, comesBack := slices.BinarySearch(inserted, v.ID)
		return comesBack
	})
	return d
}
