// Package ledger is the record of a source's file versions, with their ranks
// in file order and the watermark's window. It does no I/O.
package ledger

import (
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

// Ledger is a source's file versions, by path. Its copies share the entries
// that it began with, so copying and comparing cost only what has changed.
type Ledger struct {
	base *base
	// changed takes precedence over the base. An empty entry stands for a path that was removed.
	changed map[string]Entry
	lastID  int64
}

// Clone returns a copy that can be changed on its own.
func (l *Ledger) Clone() *Ledger {
	return &Ledger{base: l.base, changed: maps.Clone(l.changed), lastID: l.lastID}
}

// Entry returns what is known of a path.
func (l *Ledger) Entry(path string) Entry {
	if e, changed := l.changed[path]; changed {
		return e
	}
	return l.base.entry(path)
}

// Current returns the version that was read last, unless there is none or the
// path has other content since. It must not be changed.
func (l *Ledger) Current(path string) *Version {
	e := l.Entry(path)
	if len(e.Read) == 0 || e.Unread.Exists() {
		return nil
	}
	return &e.Read[len(e.Read)-1]
}

// LastID returns the greatest ID that has been given out.
func (l *Ledger) LastID() int64 { return l.lastID }

// NewID gives out the next ID.
func (l *Ledger) NewID() int64 {
	l.lastID++
	return l.lastID
}

// Empty reports whether the ledger has no version.
func (l *Ledger) Empty() bool {
	return !l.hasRead(func(*Version) bool { return true }) && len(l.Unread()) == 0
}

// FilesRead counts the paths that have been read.
func (l *Ledger) FilesRead() (count int64) {
	for range l.readings() {
		count++
	}
	return count
}

// Add records a version that was read. It takes the place of the path's latest
// one if replace is set, and otherwise follows it.
func (l *Ledger) Add(v Version, replace bool) {
	kept := l.Entry(v.Path).Read
	if replace && len(kept) > 0 {
		kept = kept[:len(kept)-1]
	}
	l.changed[v.Path] = Entry{Read: append(slices.Clone(kept), v)}
}

// Update replaces the read version that has v's path and ID.
func (l *Ledger) Update(v Version) {
	e := l.Entry(v.Path)
	e.Read = slices.Clone(e.Read)
	e.Read[slices.IndexFunc(e.Read, func(old Version) bool { return old.ID == v.ID })] = v
	l.changed[v.Path] = e
}

// Remove forgets a read version.
func (l *Ledger) Remove(v Version) {
	e := l.Entry(v.Path)
	e.Read = slices.DeleteFunc(slices.Clone(e.Read), func(old Version) bool { return old.ID == v.ID })
	l.changed[v.Path] = e
}

// RemovePath forgets every version of a path.
func (l *Ledger) RemovePath(path string) { l.changed[path] = Entry{} }

// SetUnread records why a path's present content is not applied. While the
// state stays the same, so do the ID and the time at which it began.
// Otherwise a version without an ID gets the next.
func (l *Ledger) SetUnread(v Version) {
	e := l.Entry(v.Path)
	if e.Unread.State == v.State {
		v.ID, v.RunID, v.At = e.Unread.ID, e.Unread.RunID, e.Unread.At
	} else if v.ID == 0 {
		v.ID = l.NewID()
	}
	e.Unread = v
	l.changed[v.Path] = e
}

// ClearUnread forgets that a path is held, waiting, unready or skipped.
func (l *Ledger) ClearUnread(path string) {
	if e := l.Entry(path); e.Unread.Exists() {
		l.changed[path] = Entry{Read: e.Read}
	}
}

// ClearFloors is for a mark that now follows something else, so that the old floors mean nothing.
func (l *Ledger) ClearFloors() {
	for _, v := range l.Where(func(v Version) bool { return v.Floor != Floor{} }) {
		if v.Floor = (Floor{}); v.WasRead() {
			l.Update(v)
		} else {
			l.SetUnread(v)
		}
	}
}

// find returns this ledger's record of a version, or the zero value.
func (l *Ledger) find(v Version) Version {
	e := l.Entry(v.Path)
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
	return l.whereUnlike(other, func(v Version) bool { return v.State == Applied && other.find(v).State != Applied })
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
		Delete: l.whereUnlike(next, func(v Version) bool { return !v.equal(next.find(v)) }),
		Insert: next.whereUnlike(l, func(v Version) bool { return !v.equal(l.find(v)) }),
	}
	inserted := IDs(d.Insert)
	slices.Sort(inserted)
	d.Gone = slices.DeleteFunc(slices.Clone(d.Delete), func(v Version) bool {
		_, comesBack := slices.BinarySearch(inserted, v.ID)
		return comesBack
	})
	return d
}
