package records

import (
	"slices"
	"strconv"
)

// Slack is how many bytes of a grid's text follow the start of any cell, so
// that a cell can be read or copied in whole words.
const Slack = 32

// Grid holds the cells of a few records of one width, to be read a column at a
// time. The zero value is empty.
type Grid struct {
	text []byte
	// starts holds where each cell starts, record by record, and one more. A
	// cell ends one byte before the next starts.
	starts       []uint32
	rows, stride int
	// gaps is 1 if starts also has an entry for the gap after each cell, where its quotes lie.
	gaps  int
	spare []uint32
	// places holds where in a record each column is, or is nil if they are in order.
	places []int
	// fromFile tells that cells come from a file untrimmed, and not from Append.
	fromFile bool
	copied   []byte
	// raw is a run of [Parser.Split] as the file has it. If the grid has gaps,
	// origins holds where each record starts in it, and one more.
	raw     []byte
	origins []origin
}

// origin counts from the start of a run.
type origin struct{ offset, line uint32 }

// Len returns the number of records.
func (g *Grid) Len() int { return g.rows }

// Reset empties the grid, and keeps its memory.
func (g *Grid) Reset() {
	*g = Grid{starts: g.starts[:0], spare: g.spare, copied: g.copied[:0], origins: g.origins[:0]}
}

// Append adds a copy of a record, which is as wide as those before it. Its
// cells are taken as they are, with no trimming.
func (g *Grid) Append(cells ...[]byte) {
	text, starts := g.copied, g.starts
	if g.rows == 0 {
		starts, g.stride = append(starts, 0), len(cells)
	}
	for _, cell := range cells {
		text = append(append(text, cell...), ',')
		starts = append(starts, uint32(len(text)))
	}
	text = slices.Grow(text, Slack)
	g.text, g.copied, g.starts = text[:len(text)+Slack], text, starts
	g.rows++
}

// Cell returns one cell of a record.
func (g *Grid) Cell(row, column int) []byte {
	i := row*g.stride + g.place(column)
	cell := g.text[g.starts[i] : g.starts[i+1]-1]
	if g.fromFile {
		return Trim(cell)
	}
	return cell
}

func (g *Grid) place(column int) int {
	if g.places != nil {
		column = g.places[column]
	}
	return column << (g.gaps & 1)
}

// Widen makes g a copy of a run of [Parser.Split] with more cells in front of
// each record: the constants, which must be valid text, and then its line.
func Widen(g, run *Grid, constants [][]byte, firstLine int64) {
	g.Reset()
	step := 1 + run.gaps
	front := step * (len(constants) + 1)
	g.rows, g.stride, g.gaps, g.fromFile = run.rows, front+run.stride, run.gaps, true
	text, starts := g.copied, slices.Grow(g.starts, g.rows*g.stride+1)[:g.rows*g.stride+1]
	var digits [20]byte
	line := strconv.AppendInt(digits[:0], firstLine, 10)
	for row := range run.rows {
		to, from := starts[row*g.stride:][:g.stride], run.starts[row*run.stride:][:run.stride+1]
		for i, cell := range constants {
			to[step*i] = uint32(len(text))
			text = append(append(text, cell...), ',')
			to[step*i+1] = uint32(len(text))
		}
		to[front-step] = uint32(len(text))
		text = append(append(text, line...), ',')
		to[front-step+1] = uint32(len(text))
		shift, own := uint32(len(text))-from[0], to[front:]
		for i := range own {
			own[i] = from[i] + shift
		}
		text = append(text, run.text[from[0]:from[run.stride]]...)
		next := RecordLine(run, row+1)
		if last := &line[len(line)-1]; *last < '9' && next == RecordLine(run, row)+1 {
			*last++
		} else {
			line = strconv.AppendInt(digits[:0], firstLine+next, 10)
		}
	}
	starts[len(starts)-1] = uint32(len(text))
	text = slices.Grow(text, Slack)
	g.text, g.copied, g.starts = text[:len(text)+Slack], text, starts
}

// Reorder makes each column of a grid the cells at its place, until the grid is reset.
func Reorder(g *Grid, places []int) { g.places = places }

// Column returns a column of a grid for loops that cannot afford [Grid.Cell].
// The cell of a row is text[starts[row*stride] : starts[row*stride+1]-1],
// which may need trimming unless [IsBare] says otherwise.
func Column(g *Grid, column int) (text []byte, starts []uint32, stride int) {
	return g.text, g.starts[min(g.place(column), len(g.starts)):], g.stride
}

// Unchecked returns the text of a grid's cells, unless it comes from a
// [Reader] and is known to be UTF-8 with no NUL.
func Unchecked(g *Grid) []byte {
	if g.fromFile {
		return nil
	}
	return g.copied
}

// IsBare reports whether a cell with these first and last bytes surely needs no trimming.
func IsBare(first, last byte) bool { return unusualEdge[first]|unusualEdge[last] == 0 }
