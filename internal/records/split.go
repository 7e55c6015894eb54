package records

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode/utf8"
)

const (
	// markBytes is the step in which text is searched for marks.
	markBytes = 64
	// The window that Split searches grows while records are regular, to what the
	// fastest cache holds. It starts small, so that little is wasted if they are not.
	leastWindow, mostWindow = 1 << 10, 16 << 10
)

// Split moves past a run of regular records, and makes them the content of g.
// A regular record has width cells, is not blank, and has no flaw, NUL or quote
// inside an unquoted cell. The run may be empty, and may stop sooner than it
// must; more reports whether another is worth trying at once.
func (p *Parser) Split(g *Grid, width int) (more bool) {
	g.Reset()
	text, delimiter, quote := p.text[p.next:], p.dialect.Delimiter, p.dialect.Quote
	p.window = max(p.window, leastWindow)
	size := min(p.window, len(text)-Slack) &^ (markBytes - 1)
	if size <= 0 || delimiter == 0 || delimiter == quote || delimiter >= utf8.RuneSelf || isLineEnd(delimiter) {
		return false
	}
	quoteMark := quote
	if quote == NoQuote {
		quoteMark = delimiter
	}
	starts := slices.Grow(g.starts, 1+size)[:1+size]
	starts[0] = 0
	g.text, g.raw, g.fromFile = text, text, true
	g.starts = starts[:1+findMarks(starts[1:], text[:size], delimiter, quoteMark)]

	regular := g.takeLines(width)
	// Each line has the right number of marks, but are they all delimiters?
	if bytes.Count(text[:RecordOffset(g, g.rows)], []byte{delimiter}) != g.rows*(width-1) {
		g.rows, regular = 0, false
	}
	if (!regular || g.rows == 0) && bytes.IndexByte(text[:size], quote) >= 0 {
		regular = p.unquote(g, width, size)
	}
	p.next += RecordOffset(g, g.rows)
	p.nextLine += RecordLine(g, g.rows)
	if p.window = min(2*p.window, mostWindow); !regular {
		p.window = leastWindow
	}
	return regular && g.rows > 0
}

// takeLines counts as records the lines that end at every width-th mark, and
// reports whether it ran out of marks before it met another kind.
func (g *Grid) takeLines(width int) bool {
	text, starts := g.text, g.starts
	g.stride = width
	crlf := width < len(starts) && text[starts[width]-1] == '\r'
	if crlf {
		g.stride++
	}
	row, start := 0, uint32(0)
	for i, stride := g.stride, g.stride; i < len(starts); i += stride {
		next := starts[i]
		if text[next-1] != '\n' || crlf && text[next-2] != '\r' {
			g.rows = row
			return false
		}
		// A line is not blank if its first cell starts with something visible.
		if (unusualEdge[text[start]] != 0 || starts[i-stride+1] == start+1) && g.isBlank(row, width) {
			g.rows = row
			return false
		}
		row, start = row+1, next
	}
	g.rows = row
	return true
}

func (g *Grid) isBlank(row, width int) bool {
	for column := range width {
		if len(g.Cell(row, column)) > 0 {
			return false
		}
	}
	return true
}

// RecordOffset returns how far into a run of [Parser.Split] a record starts.
func RecordOffset(g *Grid, row int) int {
	if len(g.origins) > 0 {
		return int(g.origins[row].offset)
	}
	return int(g.starts[row*g.stride])
}

// RecordLine returns how many lines into a run of [Parser.Split] a record starts.
func RecordLine(g *Grid, row int) int64 {
	if len(g.origins) > 0 {
		return int64(g.origins[row].line)
	}
	return int64(row)
}

// RecordLines stores the line of each record of a run of [Parser.Split] that starts at first.
func RecordLines(lines []int64, g *Grid, first int64) {
	for row := range lines {
		lines[row] = first + RecordLine(g, row)
	}
}

// RunText returns the text of some records of a run of [Parser.Split], without the last line end.
func RunText(g *Grid, first, last int) []byte {
	return bytes.TrimRight(g.raw[RecordOffset(g, first):RecordOffset(g, last+1)], "\r\n")
}

// Unsplit takes back the records of the last run of [Parser.Split], from a row on.
func (p *Parser) Unsplit(g *Grid, row int) {
	p.next -= RecordOffset(g, g.rows) - RecordOffset(g, row)
	p.nextLine -= RecordLine(g, g.rows) - RecordLine(g, row)
	g.rows, p.window = row, leastWindow
}

// findMarksPortable stores the position after each mark of text in after, and
// counts them. A mark is the delimiter, the quote or a byte up to '\r'. The
// length of text is a multiple of markBytes, and after is at least as long.
func findMarksPortable(after []uint32, text []byte, delimiter, quote byte) int {
	n, delimiters, quotes := 0, ones*uint64(delimiter), ones*uint64(quote)
	for at := 0; at < len(text); at += markBytes {
		block := (*[markBytes]byte)(text[at:])
		var marks uint64
		for i := 0; i <= markBytes-8; i += 8 {
			// Adding to seven bits carries into the eighth, and no further.
			eight := word(block[i:])
			low := eight &^ highs
			others := ((low ^ delimiters) + 0x7F*ones) & ((low ^ quotes) + 0x7F*ones) & (low + (0x7F-'\r')*ones)
			const gather = 0x0002040810204081 // moves the high bit of every byte to the top byte
			marks = marks>>8 | (highs&^(others|eight)*gather)&(0xFF<<56)
		}
		for ; marks != 0; marks &= marks - 1 {
			after[n] = uint32(at + bits.TrailingZeros64(marks) + 1)
			n++
		}
	}
	return n
}
