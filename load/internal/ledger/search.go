package ledger

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// readings yields the read versions of each path that has any, in no order.
func (l *Ledger) readings() iter.Seq[[]Version] {
	return func(yield func([]Version) bool) {
		for _, read := range l.base.read {
			if _, changed := l.changed[read[0].Path]; !changed && !yield(read) {
				return
			}
		}
		for _, e := range l.changed {
			if len(e.Read) > 0 && !yield(e.Read) {
				return
			}
		}
	}
}

// Read yields the versions that were read, in no order. They must not be
// changed. It spares the copies of [Ledger.Where], which count in a large ledger.
func (l *Ledger) Read() iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		for read := range l.readings() {
			for i := range read {
				if !yield(&read[i]) {
					return
				}
			}
		}
	}
}

// Unread returns the versions that are held, waiting, unready or skipped, in the order of their IDs.
func (l *Ledger) Unread() (found []Version) {
	for path, v := range l.base.unread {
		if _, changed := l.changed[path]; !changed {
			found = append(found, v)
		}
	}
	for _, e := range l.changed {
		if e.Unread.Exists() {
			found = append(found, e.Unread)
		}
	}
	return byID(found)
}

func byID(versions []Version) []Version {
	slices.SortFunc(versions, func(a, b Version) int { return cmp.Compare(a.ID, b.ID) })
	return versions
}

// copyInOrder sorts before it copies, since a version is large.
func copyInOrder(found []*Version) (versions []Version) {
	slices.SortFunc(found, func(a, b *Version) int { return cmp.Compare(a.readID(), b.readID()) })
	versions = slices.Grow(versions, len(found))
	for _, v := range found {
		versions = append(versions, *v)
	}
	return versions
}

// Where returns the versions that pass a test, in the order in which they were read.
func (l *Ledger) Where(test func(Version) bool) []Version {
	var found []*Version
	for v := range l.Read() {
		if test(*v) {
			found = append(found, v)
		}
	}
	for _, v := range l.Unread() {
		if test(v) {
			found = append(found, new(v))
		}
	}
	return copyInOrder(found)
}

// WhereChanged is [Ledger.Where] for a test that only versions pass which have been added or updated since [New].
func (l *Ledger) WhereChanged(test func(Version) bool) []Version {
	return l.among(maps.Keys(l.changed), test)
}

func (l *Ledger) among(paths iter.Seq[string], test func(Version) bool) []Version {
	var found []*Version
	for path := range paths {
		e := l.Entry(path)
		for i, v := range e.Read {
			if test(v) {
				found = append(found, &e.Read[i])
			}
		}
		if e.Unread.Exists() && test(e.Unread) {
			found = append(found, new(e.Unread))
		}
	}
	return copyInOrder(found)
}

// whereUnlike is [Ledger.Where] for a test that no version passes which the other ledger has just the same.
func (l *Ledger) whereUnlike(other *Ledger, test func(Version) bool) []Version {
	if l.base != other.base {
		return l.Where(test)
	}
	return l.among(func(yield func(string) bool) {
		for path := range l.changed {
			if !yield(path) {
				return
			}
		}
		for path := range other.changed {
			if _, both := l.changed[path]; !both && !yield(path) {
				return
			}
		}
	}, test)
}

// InState returns the versions in a state, in the order of [Ledger.Where].
func (l *Ledger) InState(state State) []Version {
	if (Version{State: state}).WasRead() {
		return l.Where(func(v Version) bool { return v.State == state })
	}
	return slices.DeleteFunc(l.Unread(), func(v Version) bool { return v.State != state })
}

// Stores reports whether any version's rows are stored: it is applied, or is a past snapshot of scd2.
func (l *Ledger) Stores() bool {
	return l.hasRead(func(v *Version) bool { return v.State == Applied || !v.Date.IsZero() })
}

// Loaded reports whether any version is applied.
func (l *Ledger) Loaded() bool { return l.hasRead(func(v *Version) bool { return v.State == Applied }) }

func (l *Ledger) hasRead(test func(*Version) bool) bool {
	for v := range l.Read() {
		if test(v) {
			return true
		}
	}
	return false
}
