package patch

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"sort"
)

const (
	// mostRuns bounds the memory of a map. A file in more pieces is stored whole, which needs none.
	mostRuns = 1 << 21
	// mostStored stays below the stored lines of a zip's second member.
	mostStored = 1e11
)

// Lines maps the lines that a version's rows are stored under to their lines
// in the file. The zero value stores each under its own.
type Lines struct {
	// runs are in file order. No two overlap, in the file or as stored.
	runs []run
	// byStored lists the runs' places in the order in which they are stored, once that has been needed.
	byStored []int32
	// recent is the run that was last looked up, which usually serves the next row too.
	recent int
	// overflow is set if a line was too great.
	overflow bool
}

// run is a stretch of the file whose lines are all stored at the same distance. Not every line need have a row.
type run struct {
	stored       int64
	line, length uint32
}

func (r run) hasStored(stored int64) bool {
	return r.stored <= stored && stored < r.stored+int64(r.length)
}
func (r run) shift() int64 { return r.stored - int64(r.line) }
func (r run) end() int64   { return int64(r.line) + int64(r.length) }

// plainLines stores the lines up to last under their own numbers.
func plainLines(last int64) (l Lines) {
	l.add(1, 1, false)
	l.add(last, last, true)
	return l
}

// Plain reports whether every row is stored under its own line.
func (l *Lines) Plain() bool { return len(l.runs) == 0 }

// add records the next row. It may join the run of the row before only if no other row is stored between the two.
func (l *Lines) add(line, stored int64, mayJoin bool) {
	switch last := len(l.runs) - 1; {
	case line >= math.MaxUint32 || stored >= mostStored:
		l.overflow = true
	case mayJoin && last >= 0 && l.runs[last].shift() == stored-line:
		l.runs[last].length = uint32(line) - l.runs[last].line + 1
	default:
		l.runs = append(l.runs, run{stored, uint32(line), 1})
	}
}

func (l *Lines) fit() bool { return !l.overflow && len(l.runs) <= mostRuns }

func (l *Lines) clone() Lines { return Lines{runs: slices.Clone(l.runs)} }

func (l *Lines) simplified() Lines {
	if !slices.ContainsFunc(l.runs, func(r run) bool { return r.shift() != 0 }) {
		return Lines{}
	}
	return Lines{runs: l.runs}
}

func (l *Lines) lastStored() (last int64) {
	for _, r := range l.runs {
		last = max(last, r.stored+int64(r.length)-1)
	}
	return last
}

// Line returns the line in the file of a stored row, or 0 if the map knows no such row.
func (l *Lines) Line(stored int64) int64 {
	if l.Plain() {
		return stored
	}
	if !l.runs[l.recent].hasStored(stored) {
		if l.byStored == nil {
			l.sortByStored()
		}
		after := sort.Search(len(l.runs), func(i int) bool { return l.runs[l.byStored[i]].stored > stored })
		if l.recent = int(l.byStored[max(0, after-1)]); !l.runs[l.recent].hasStored(stored) {
			return 0
		}
	}
	return stored - l.runs[l.recent].shift()
}

func (l *Lines) sortByStored() {
	l.byStored = make([]int32, len(l.runs))
	for i := range l.byStored {
		l.byStored[i] = int32(i)
	}
	slices.SortFunc(l.byStored, func(a, b int32) int { return cmp.Compare(l.runs[a].stored, l.runs[b].stored) })
}

// Stored returns the line under which the row on a line of the file is stored.
func (l *Lines) Stored(line int64) int64 {
	if l.Plain() {
		return line
	}
	if r := l.runs[l.recent]; line < int64(r.line) || line >= r.end() {
		l.recent = max(0, sort.Search(len(l.runs), func(i int) bool { return int64(l.runs[i].line) > line })-1)
	}
	return line + l.runs[l.recent].shift()
}

// Moved yields the stored line and the line in the file of each row for which the two differ.
func (l *Lines) Moved() iter.Seq2[int64, int64] {
	return func(yield func(stored, line int64) bool) {
		for _, r := range l.runs {
			for line := int64(r.line); r.shift() != 0 && line < r.end(); line++ {
				if !yield(line+r.shift(), line) {
					return
				}
			}
		}
	}
}

// Encode spells the map in base64, with three varints for a run: the lines since the run before, its length, and its shift.
func (l *Lines) Encode() string {
	var data []byte
	var end int64
	for _, r := range l.runs {
		data = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(data, int64(r.line)-end), int64(r.length)), r.shift())
		end = r.end()
	}
	return base64.StdEncoding.EncodeToString(data)
}

var errDamaged = errors.New("it holds no map of lines")

// DecodeLines is the reverse of [Lines.Encode].
func DecodeLines(text string) (l Lines, _ error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return l, errDamaged
	}
	var end int64
	for len(data) > 0 {
		var numbers [3]int64
		for i := range numbers {
			var size int
			if numbers[i], size = binary.Varint(data); size <= 0 {
				return Lines{}, errDamaged
			}
			data = data[size:]
		}
		gap, length, shift := numbers[0], numbers[1], numbers[2]
		if gap < 0 || length < 1 || max(gap, length, end+gap+length) > math.MaxUint32 {
			return Lines{}, errDamaged
		}
		l.runs, end = append(l.runs, run{end + gap + shift, uint32(end + gap), uint32(length)}), end+gap+length
	}
	return l, nil
}
