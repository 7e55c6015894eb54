package load

import (
	"os"
	"slices"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/patch"
)

// This file stores the fingerprints of a file's rows, for the version that replaces it.

// pageBuffer is how many bytes of pages gather before they are written.
const pageBuffer = 4 << 20

// pages are those of the present file.
type pages struct {
	unwritten *store.Records
	count     int64
}

// gatherPages takes those that the patch has filled. Once any are written, the version has a segment to discard.
func (st *stager) gatherPages(v *ledger.Version) error {
	db, p := st.session.db, &st.pages
	for _, page := range st.patch.TakePages() {
		if p.unwritten == nil {
			p.unwritten = store.NewRecords(db.Tables.Fingerprints)
		}
		p.count++
		p.unwritten.Add(db.Tables.Name, v.ID, p.count, page.Added, page.Removed)
	}
	if p.unwritten == nil || p.unwritten.Bytes() < pageBuffer {
		return nil
	}
	v.Segments = []ledger.Segment{{ID: v.ID}}
	return db.Insert(p.unwritten)
}

// endPages writes the rest, and gives the version its segments. One that has no digest needs none.
func (st *stager) endPages(v *ledger.Version, old ledger.Version) error {
	db, p := st.session.db, st.patch
	if err := st.gatherPages(v); err != nil {
		return err
	}
	switch {
	case !db.Tables.Dialect.StoresFingerprints:
		return nil
	case v.Storage.Digest == (patch.Digest{}):
		written := ledger.SegmentIDs(*v)
		v.Segments = nil
		return db.DeleteFingerprints(written)
	case p.Kept == 0:
		v.Segments = []ledger.Segment{{ID: v.ID, Rows: p.Added, Shift: p.Offset}}
	case old.MayAddSegment():
		v.Segments = append(slices.Clone(old.Segments), ledger.Segment{ID: v.ID, Rows: p.Added})
	default:
		v.Segments = []ledger.Segment{{ID: v.ID, Rows: v.Accepted}}
	}
	if st.pages.unwritten == nil {
		return nil
	}
	return db.Insert(st.pages.unwritten)
}

// spillFiles are the temporary files of a comparison that is too large for memory.
type spillFiles []*os.File

func (s *spillFiles) create() (patch.SpillFile, error) {
	file, err := os.CreateTemp("", "tidemark-*.hashes")
	if err != nil {
		return nil, err
	}
	*s = append(*s, file)
	os.Remove(file.Name()) // Where an open file can be removed, even a killed run leaves none behind.
	return file, nil
}

func (s *spillFiles) remove() {
	for _, file := range *s {
		file.Close()
		os.Remove(file.Name())
	}
}
