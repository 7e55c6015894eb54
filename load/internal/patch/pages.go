package patch

import (
	"encoding/base64"
	"encoding/binary"
)

// Page is some of a version's fingerprints as they are stored, which spares a comparison reading the rows back.
// Both fields are base64 of stored lines, each a varint of its distance from the one before.
type Page struct {
	// Added has each row's fingerprint after its line. Removed lists rows of earlier versions that are gone.
	Added, Removed string
}

// pageBytes keeps a page small enough for PostgreSQL to store it in place, and not try to compress it.
const pageBytes = 1350

// pager cuts entries into pages.
type pager struct {
	data  []byte
	last  int64
	pages []Page
}

func (p *pager) add(stored int64, hash *fingerprint) {
	if p.data, p.last = binary.AppendVarint(p.data, stored-p.last), stored; hash != nil {
		p.data = append(p.data, hash[:]...)
	}
	if len(p.data) >= pageBytes {
		p.endPage(hash == nil)
	}
}

func (p *pager) endPage(removed bool) {
	switch text := base64.StdEncoding.EncodeToString(p.data); {
	case text == "":
	case removed:
		p.pages = append(p.pages, Page{Removed: text})
	default:
		p.pages = append(p.pages, Page{Added: text})
	}
	p.data, p.last = p.data[:0], 0
}

// Record asks a patch for pages: of all rows, or of only those that it adds and removes.
func (p *Patch) Record(all bool) { p.pager, p.recordsAll = new(pager), all }

// TakePages returns the pages that are full. After [Patch.End] it returns the rest.
func (p *Patch) TakePages() (pages []Page) {
	if p.pager != nil {
		pages, p.pager.pages = p.pager.pages, nil
	}
	return pages
}

func (p *Patch) endPages() {
	if p.pager == nil {
		return
	}
	if p.pager.endPage(false); p.Kept > 0 && !p.recordsAll {
		for stored := range p.RemovedLines() {
			p.pager.add(stored, nil)
		}
		p.pager.endPage(true)
	}
}

// AddPage takes a stored page, whose lines are too great by shift. The pages of later versions must come first.
func (x *Index) AddPage(page Page, shift int64) error {
	err := x.eachEntry(page.Removed, 0, func(stored int64, _ []byte) error {
		x.removed[stored/64] |= 1 << (stored % 64)
		return nil
	})
	if err != nil {
		return err
	}
	return x.eachEntry(page.Added, len(fingerprint{}), func(stored int64, hash []byte) error {
		if stored -= shift; stored > 0 && x.removed[stored/64]&(1<<(stored%64)) != 0 {
			return nil
		}
		return x.add(stored, fingerprint(hash))
	})
}

func (x *Index) eachEntry(text string, hashBytes int, each func(stored int64, hash []byte) error) (err error) {
	if x.decoded, err = base64.StdEncoding.AppendDecode(x.decoded[:0], []byte(text)); err != nil {
		return ErrUnfit
	}
	var stored int64
	for data := x.decoded; len(data) > 0; {
		distance, size := binary.Varint(data)
		if stored += distance; size <= 0 || stored < 1 || len(data) < size+hashBytes {
			return ErrUnfit
		}
		if err := each(stored, data[size:size+hashBytes]); err != nil {
			return err
		}
		data = data[size+hashBytes:]
	}
	return nil
}
