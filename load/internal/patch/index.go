package patch

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
)

// defaultWindow is the number of lines whose fingerprints are in memory at once: 24 MiB, and 16 more for looking them up.
const defaultWindow = 1 << 21

// Index holds the fingerprints of a stored version's rows, by their lines in its
// file. Those of a large one wait in a spill file, and pass through a window
// that follows the comparison. A row that has moved out of it counts as changed.
type Index struct {
	hasher *hasher
	lines  Lines
	// ordered lets rows match only in their old order.
	ordered bool
	// rows counts those added so far, of the expected ones.
	rows, expected       int64
	lastLine, lastStored int64
	// waiting has a bit for each line whose row has not been taken.
	waiting []uint64

	// window holds the fingerprints from line first on, and zero where there is no row.
	window      []fingerprint
	first, size int64
	spill       spill
	// table finds places in the window by fingerprint. It is built when first needed.
	table []uint32

	// cursor is the line of the row that was taken last, and streak counts those before it that came in order.
	cursor, streak int64
	// cursorRun is that row's run in the old map.
	cursorRun int

	// removed holds, as bitmaps of 64, the stored lines that the pages so far have removed.
	removed map[int64]uint64
	prints  []fingerprint
	decoded []byte
}

// NewIndex returns an empty index for a version with a digest and so many rows. Ordered must
// be set if any of them tie, since their order then decides the winner.
// NewSpill is called if the version is large.
func NewIndex(digest Digest, rows int64, lines Lines, ordered bool, newSpill func() (SpillFile, error)) *Index {
	return &Index{
		hasher: newHasher(digest.key), lines: lines, ordered: ordered, expected: rows, size: defaultWindow, spill: spill{open: newSpill},
		removed: map[int64]uint64{},
	}
}

// Emptied returns a new index for the same version.
func (x *Index) Emptied() *Index {
	return NewIndex(Digest{key: x.hasher.key}, x.expected, x.lines, x.ordered, x.spill.open)
}

// mostLinesPerRow keeps a file of mostly empty lines from taking much memory.
const mostLinesPerRow = 256

// Add takes stored rows, in any order.
func (x *Index) Add(rows Rows) error {
	x.prints = x.hasher.hash(rows, x.prints)
	for i, stored := range rows.Lines {
		if err := x.add(stored, x.prints[i]); err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) add(stored int64, hash fingerprint) error {
	line := x.lines.Line(stored)
	if line < 1 || line > mostLinesPerRow*x.expected || x.isWaiting(line) {
		return ErrUnfit
	}
	if x.window == nil {
		x.window = make([]fingerprint, 0, min(x.expected+x.expected/16, x.size))
	}
	if line > x.lastLine {
		x.lastLine, x.waiting, x.window = line, grown(x.waiting, line/64+1), grown(x.window, min(line+1, x.size))
	}
	x.waiting[line/64] |= 1 << (line % 64)
	if x.rows, x.lastStored = x.rows+1, max(x.lastStored, stored); line >= x.size {
		return x.spill.write(line-x.size, hash)
	}
	x.window[line] = hash
	return nil
}

// End follows the last stored row. A history that lacks some is mended by storing the file whole.
func (x *Index) End() error {
	if x.rows != x.expected {
		return ErrUnfit
	}
	return x.spill.flush()
}

// grown returns a slice of at least some length. What is beyond the old length must be zero.
func grown[T any](s []T, length int64) []T {
	if more := int(length) - len(s); more > 0 {
		return slices.Grow(s, more)[:length]
	}
	return s
}

func (x *Index) isWaiting(line int64) bool {
	return line/64 < int64(len(x.waiting)) && x.waiting[line/64]&(1<<(line%64)) != 0
}

// taken is an old row that a new one equals.
type taken struct {
	stored int64
	// follows is set if no row is stored between it and the one that was taken before.
	follows bool
}

// take finds an old row with a fingerprint, unless all such have been taken.
func (x *Index) take(hash fingerprint) (old taken, found bool, err error) {
	line, passed := x.findNear(hash)
	if line == 0 {
		if line, passed = x.lookUp(hash), 1; !x.isWaiting(line) || (x.ordered && line < x.cursor) {
			return old, false, nil
		}
		x.streak = 0
	}
	x.waiting[line/64] &^= 1 << (line % 64)
	old.stored = x.lines.Stored(line)
	old.follows = passed == 0 && x.lines.recent == x.cursorRun
	x.cursor, x.cursorRun, x.streak = line, x.lines.recent, x.streak+1
	return old, true, x.slide()
}

// findNear tries the few rows after the cursor, and says how many it passed over.
// That is quick, and picks the right one of several equal rows.
func (x *Index) findNear(hash fingerprint) (line int64, passed int) {
	const mostRows, mostLines = 4, 64
	end := min(x.cursor+1+mostLines, x.first+int64(len(x.window)))
	for line = max(x.cursor+1, x.first); line < end && passed < mostRows; line++ {
		switch old := &x.window[line-x.first]; {
		case *old == hash && x.isWaiting(line):
			return line, passed
		case *old != fingerprint{}:
			passed++
		}
	}
	return 0, 0
}

// lookUp returns the window's first line with a fingerprint, or 0.
func (x *Index) lookUp(hash fingerprint) int64 {
	if x.table == nil {
		x.table = make([]uint32, 1<<bits.Len(uint(len(x.window)*3/2)))
		for i, old := range x.window {
			if old == (fingerprint{}) {
				continue
			}
			if entry := x.entry(old); *entry == 0 {
				*entry = uint32(i + 1)
			}
		}
	}
	if entry := *x.entry(hash); entry != 0 {
		return x.first + int64(entry) - 1
	}
	return 0
}

// entry returns the table's entry for a fingerprint: one more than its place in the window, or else 0.
func (x *Index) entry(hash fingerprint) *uint32 {
	mask := uint64(len(x.table) - 1)
	for at := binary.LittleEndian.Uint64(hash[:]); ; at++ {
		if entry := &x.table[at&mask]; *entry == 0 || x.window[*entry-1] == hash {
			return entry
		}
	}
}

// slide moves the window on by half when the comparison nears its end. One row that has moved far does not count.
func (x *Index) slide() error {
	const leastStreak = 8
	if x.first+x.size > x.lastLine || x.streak < leastStreak || x.cursor < x.first+x.size*3/4 {
		return nil
	}
	half := x.size / 2
	copy(x.window, x.window[half:])
	err := x.spill.read(x.first, x.window[half:])
	x.first, x.table = x.first+half, nil
	return err
}

// untaken yields the stored lines of the rows that no new one equals.
func (x *Index) untaken() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for block, bitmap := range x.waiting {
			for ; bitmap != 0; bitmap &= bitmap - 1 {
				if !yield(x.lines.Stored(int64(64*block + bits.TrailingZeros64(bitmap)))) {
					return
				}
			}
		}
	}
}
