// Package patch finds the rows in which a file differs from the stored version
// that it replaces, so that only those are written. It compares parsed values,
// and so cannot be misled by how a file is spelled or compressed.
//
// A row that both versions have stays in the history as it is, under the line
// that it was stored with. [Lines] tells where it stands in the file now.
package patch

import (
	"errors"
	"iter"

	"github.com/tidemark/tidemark/csvfile/cell"
)

// Rows is a batch of a version's rows.
type Rows struct {
	// Values has a vector for everything that is stored of a row, except its place.
	Values []cell.Vector
	Lines  []int64
}

var (
	// ErrNotAppended says that a file does not start with the old version's rows.
	ErrNotAppended = errors.New("the file does not start with the stored rows")
	// ErrUnfit says that a file is better stored whole.
	ErrUnfit = errors.New("the file cannot be stored as a patch")
)

// Patch follows the rows of a file, in order, and tells which of them must be written.
type Patch struct {
	// Kept counts the rows that the old version has too, and Added the others.
	Kept, Added int64
	// Interleaved is set if an added row comes before a kept one.
	Interleaved bool
	// Offset is what to add to the added rows' lines, so that they are stored after all old ones.
	Offset int64

	digester digester
	// prefix is the version that the file is taken to start with, and index the one that it is compared with.
	prefix Digest
	index  *Index
	hasher *hasher
	prints []fingerprint
	// pager, if set, gets the fingerprints of the added rows, and those of the kept ones too if recordsAll is.
	pager      *pager
	recordsAll bool

	lines Lines
	// lastStored is the greatest line that an old row is stored under.
	lastStored int64
	// lastAdded is set if the last row so far was added.
	lastAdded bool
}

// Whole is for a file that replaces nothing. It keeps no row, and only works out the digest.
func Whole() *Patch { return newPatch(newKey()) }

func newPatch(k key) *Patch { return &Patch{digester: newDigester(k), hasher: newHasher(k)} }

// Append is for a file that probably starts with all rows of the old version, on
// the same lines. It needs none of the stored rows, but may fail with [ErrNotAppended].
func Append(old Digest, lines Lines) *Patch {
	p := newPatch(old.key)
	p.prefix, p.lines, p.lastStored = old, lines.clone(), lines.lastStored()
	return p
}

// Against is for a file that may differ anywhere from the version in an index.
func Against(old *Index) *Patch {
	p := newPatch(old.hasher.key)
	p.index, p.lastStored = old, old.lastStored
	return p
}

// Sift takes the file's next rows, and appends to added whether each must be written.
func (p *Patch) Sift(rows Rows, added []bool) ([]bool, error) {
	if p.index != nil {
		p.digester.add(rows, 0, len(rows.Lines))
		return p.match(rows, added)
	}
	kept, err := p.skipPrefix(rows)
	if err != nil {
		return nil, err
	}
	p.digester.add(rows, kept, len(rows.Lines))
	if p.pager != nil && (p.recordsAll || kept < len(rows.Lines)) {
		p.prints = p.hasher.hash(rows, p.prints)
	}
	for i, line := range rows.Lines {
		if added = append(added, i >= kept); i >= kept {
			p.add(i, line)
		} else if p.recordsAll {
			p.pager.add(p.lines.Stored(line), &p.prints[i])
		}
	}
	return added, nil
}

// skipPrefix returns how many of the rows belong to the prefix. That they are
// the old ones is certain only once the last of them has passed.
func (p *Patch) skipPrefix(rows Rows) (int, error) {
	count := int(min(int64(len(rows.Lines)), p.prefix.rows-p.Kept))
	if count == 0 {
		return 0, nil
	}
	p.digester.add(rows, 0, count)
	if p.Kept += int64(count); !p.digester.mayBe(p.prefix) {
		return 0, ErrNotAppended
	}
	if last := rows.Lines[count-1]; p.Kept == p.prefix.rows && p.lines.Plain() {
		p.lastStored, p.lines = last, plainLines(last)
	}
	return count, nil
}

func (p *Patch) match(rows Rows, added []bool) ([]bool, error) {
	p.prints = p.hasher.hash(rows, p.prints)
	for i, line := range rows.Lines {
		old, found, err := p.index.take(p.prints[i])
		if err != nil {
			return nil, err
		}
		if added = append(added, !found); !found {
			p.add(i, line)
			continue
		}
		if p.recordsAll {
			p.pager.add(old.stored, &p.prints[i])
		}
		p.lines.add(line, old.stored, old.follows && !p.lastAdded)
		p.Kept, p.Interleaved, p.lastAdded = p.Kept+1, p.Added > 0, false
	}
	if !p.lines.fit() {
		return nil, ErrUnfit
	}
	return added, nil
}

func (p *Patch) add(row int, line int64) {
	if p.Added == 0 {
		p.Offset = max(0, p.lastStored+1-line)
	}
	p.lines.add(line, line+p.Offset, p.lastAdded)
	if p.Added, p.lastAdded = p.Added+1, true; p.pager != nil {
		p.pager.add(line+p.Offset, &p.prints[row])
	}
}

// Removed counts the old rows that the file lacks so far.
func (p *Patch) Removed() int64 {
	if p.index == nil {
		return 0
	}
	return p.index.rows - p.Kept
}

// costOfChange is about how many unchanged rows can be written again for what a patch spends more on a changed one.
const costOfChange = 4

// End follows the last row. If no row is kept, the file has been written whole, and there is nothing more to do.
func (p *Patch) End() error {
	switch {
	case p.Kept < p.prefix.rows:
		return ErrNotAppended
	case p.Kept > 0 && (!p.lines.fit() || p.Added+p.Removed() > costOfChange*p.Kept):
		return ErrUnfit
	}
	p.endPages()
	return nil
}

// RemovedLines yields the stored lines of the old rows that the file lacks.
func (p *Patch) RemovedLines() iter.Seq[int64] {
	if p.index == nil {
		return func(func(int64) bool) {}
	}
	return p.index.untaken()
}

// Lines tells where the rows are stored once the patch is applied.
func (p *Patch) Lines() Lines { return p.lines.simplified() }

// Digest stands for all of the file's rows.
func (p *Patch) Digest() Digest { return p.digester.digest() }
