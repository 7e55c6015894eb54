package ledger

import "slices"

// base holds the entries that a ledger began with. It never changes.
type base struct {
	// read holds the read versions of each path, and places each path's index in it.
	read   [][]Version
	places map[string]int
	unread map[string]Version
}

func (b *base) entry(path string) (e Entry) {
	if i, found := b.places[path]; found {
		e.Read = b.read[i]
	}
	if len(b.unread) > 0 {
		e.Unread = b.unread[path]
	}
	return e
}

// New returns a ledger of the versions, which may be in any order. It keeps the slice.
func New(versions ...Version) *Ledger { return FromPages([][]Version{versions}) }

// FromPages is [New] for versions that are in several slices, as when their number was not known beforehand.
func FromPages(pages [][]Version) *Ledger {
	var count int
	for _, page := range pages {
		count += len(page)
	}
	b := &base{read: make([][]Version, 0, count), places: make(map[string]int, count), unread: map[string]Version{}}
	l := &Ledger{base: b, changed: map[string]Entry{}}
	var several []int
	for _, page := range pages {
		for i := range page {
			v := &page[i]
			l.lastID = max(l.lastID, v.ID)
			if !v.WasRead() {
				b.unread[v.Path] = *v
			} else if at, known := b.places[v.Path]; known {
				b.read[at], several = append(b.read[at], *v), append(several, at)
			} else {
				b.places[v.Path], b.read = len(b.read), append(b.read, page[i:i+1:i+1])
			}
		}
	}
	slices.Sort(several)
	for _, at := range slices.Compact(several) {
		byID(b.read[at])
	}
	return l
}
