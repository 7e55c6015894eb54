package records

import (
	"bytes"
	"slices"
)

// unquoter finds the content of cells from their marks.
type unquoter struct {
	text  []byte
	marks []uint32
	// The next cell starts at text[start], and its first mark is marks[mark].
	start, mark int
	// simple counts the marks before the next backslash that may escape something.
	simple           int
	delimiter, quote byte
}

// unquote is takeLines for the first size bytes of a run that has quotes. It
// makes g a gapped grid over a copy of them, in which escapes are undone.
func (p *Parser) unquote(g *Grid, width, size int) (regular bool) {
	u := unquoter{text: g.raw[:size+Slack], marks: g.starts[1:], delimiter: p.dialect.Delimiter, quote: p.dialect.Quote}
	u.findEscape(p.dialect.Backslash)
	g.copied = append(g.copied, u.text...)
	g.text, g.rows, g.stride, g.gaps, g.origins = g.copied, 0, 2*width, 1, append(g.origins, origin{})
	room := 2*len(u.marks) + g.stride + 1
	g.starts, g.spare = slices.Grow(g.spare[:0], room)[:room], g.starts
	// The last entry is known only once the records are counted.
	defer func() { g.starts[g.rows*g.stride] = g.origins[g.rows].offset }()

	for line := uint32(1); ; line++ {
		record := g.starts[g.rows*g.stride:][:g.stride]
		for rest := u.simpleCells(record); len(rest) > 0; rest = u.simpleCells(rest[2:]) {
			cell, end, lines, ok := p.unusualCell(u.start)
			for u.mark < len(u.marks) && int(u.marks[u.mark]) <= end {
				u.mark++
			}
			if !ok || u.mark >= len(u.marks) {
				return ok
			}
			if isLast := len(rest) == 2; isLast == (u.text[end] == u.delimiter) {
				return false
			}
			rest[0], rest[1] = uint32(u.start), uint32(u.start+copy(g.text[u.start:], cell)+1)
			if u.start, u.mark, line = end+1, u.mark+1, line+lines; u.mark > u.simple {
				u.findEscape(p.dialect.Backslash)
			}
		}
		if u.text[u.start-1] == '\r' && u.text[u.start] == '\n' {
			u.start, u.mark = u.start+1, u.mark+1
		}
		if (unusualEdge[g.text[record[0]]] != 0 || record[1] == record[0]+1) && g.isBlank(g.rows, width) {
			return false
		}
		g.rows, g.origins = g.rows+1, append(g.origins, origin{uint32(u.start), line})
	}
}

// simpleCells fills in the two entries of each cell that a record still lacks.
// It stops at a cell with an escape, a line break or the wrong end, and returns
// the entries left. It makes no call, so that all stays in registers.
func (u *unquoter) simpleCells(record []uint32) []uint32 {
	text, marks, start, mark := u.text, u.marks[:u.simple], uint32(u.start), uint(u.mark)
	for ; len(record) >= 2 && mark+2 < uint(len(marks)); record = record[2:] {
		// The content is text[from:after-1], and marks[last] ends the cell.
		from, after, last := start, marks[mark], mark
		if text[start] == u.quote {
			for last += 2; text[marks[last-1]-1] != u.quote; last++ {
				if text[marks[last-1]-1] != u.delimiter || last+1 == uint(len(marks)) {
					u.start, u.mark = int(start), int(mark)
					return record
				}
			}
			if from, after = start+1, marks[last-1]; marks[last] != after+1 {
				break
			}
		}
		next := marks[last]
		if end := text[next-1]; len(record) > 2 && end != u.delimiter || len(record) == 2 && !isLineEnd(end) {
			break
		}
		record[0], record[1], start, mark = from, after, next, last+1
	}
	u.start, u.mark = int(start), int(mark)
	return record
}

// findEscape brings simple up to date.
func (u *unquoter) findEscape(backslash bool) {
	u.simple = len(u.marks)
	if !backslash {
		return
	}
	if i := bytes.IndexByte(u.text[u.start:], '\\'); i >= 0 {
		before, _ := slices.BinarySearch(u.marks[u.mark:], uint32(u.start+i+1))
		u.simple = u.mark + before
	}
}

// unusualCell reads a cell of the run as Next does, and counts its line breaks.
// It reports false for one that keeps its record out of a run.
func (p *Parser) unusualCell(start int) (cell []byte, end int, lines uint32, ok bool) {
	line := p.nextLine
	p.Flaws, p.unescaped = 0, p.unescaped[:0]
	cell, end = p.cellAt(p.next + start)
	lines, p.nextLine = uint32(p.nextLine-line), line
	raw := p.text[p.next+start : end]
	strayQuote := contains(raw, p.dialect.Quote) && raw[0] != p.dialect.Quote
	// Between tabs quotes are often text, so a cell of several lines may be rows that have run together.
	joinsRows := lines > 0 && p.dialect.Delimiter == '\t'
	return cell, end - p.next, lines, p.Flaws == 0 && !contains(raw, 0) && !strayQuote && !joinsRows
}
