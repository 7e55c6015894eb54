package records

import (
	"bytes"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// Flaw is a set of faults in a record's syntax.
type Flaw uint8

// The flaws.
const (
	TextAfterQuote Flaw = 1 << iota
	UnclosedQuote
	// TooManyCells means that a cell beyond [MaxCells] is not empty.
	TooManyCells
)

// Parser splits a block into records. Its fields describe the current record,
// and are valid until the next call of Next.
type Parser struct {
	// Cells are unquoted and trimmed. One NUL, as bcp writes empty text, is an empty cell.
	Cells [][]byte
	// Line is where the record starts.
	Line  int64
	Flaws Flaw

	dialect    Dialect // whose Quote is never 0
	text       []byte
	start, end int // of the record, without its line end
	next       int
	nextLine   int64
	unescaped  []byte
	window     int // see Split
	// byWords tells that Next can find the delimiter, and sees a quote as an unusual edge.
	byWords bool
}

// Reset starts on a block, keeping the parser's memory.
func (p *Parser) Reset(block Block, dialect Dialect) {
	*p = Parser{Cells: p.Cells[:0], unescaped: p.unescaped[:0], dialect: dialect, text: block.Text, nextLine: block.Line}
	p.dialect.Quote = dialect.QuoteByte()
	p.byWords = dialect.LongDelimiter == "" && unusualEdge[p.dialect.Quote] != 0
}

// Raw returns the record as it is written, without its line end.
func (p *Parser) Raw() []byte { return p.text[p.start:p.end] }

// Offset returns where in the block the next record starts.
func (p *Parser) Offset() int { return p.next }

// NextLine returns the line at which the next record starts.
func (p *Parser) NextLine() int64 { return p.nextLine }

// MoveTo makes the record at an offset and line the next one.
func (p *Parser) MoveTo(offset int, line int64) { p.next, p.nextLine = offset, line }

// SpansLines reports whether the record has a line break inside quotes.
func (p *Parser) SpansLines() bool { return p.nextLine > p.Line+1 }

// Blank reports whether the record is well formed and all its cells are empty.
func (p *Parser) Blank() bool {
	for _, cell := range p.Cells {
		if len(cell) > 0 {
			return false
		}
	}
	return p.Flaws == 0
}

// Next moves to the next record, blank ones included, and reports whether
// there is one.
//
// It looks at eight bytes at a time for a delimiter or a control character,
// and hands the rest of the record to finish at the first cell that needs more.
func (p *Parser) Next() bool {
	text, start, delimiter := p.text, p.next, p.dialect.Delimiter
	if start >= len(text) {
		return false
	}
	p.start, p.Line, p.Flaws = start, p.nextLine, 0
	if !p.byWords {
		p.Cells = p.Cells[:0]
		p.finish(start)
		return true
	}
	delimiters := ones * uint64(delimiter)
	cells, n := p.Cells[:cap(p.Cells)], 0
words:
	for i := start; i+8 <= len(text); i += 8 {
		eight := word(text[i:])
		for marks := below(eight^delimiters, 1) | below(eight, '\r'+1); marks != 0; marks &= marks - 1 {
			end := i + bits.TrailingZeros64(marks)>>3
			c := text[end]
			if c != delimiter && !isLineEnd(c) {
				continue
			}
			cell := text[start:end]
			if len(cell) > 0 && unusualEdge[cell[0]]|unusualEdge[cell[len(cell)-1]] != 0 {
				var ok bool
				if cell, ok = p.dialect.tidy(cell); !ok {
					break words
				}
			}
			if n >= len(cells) {
				break words
			}
			cells[n] = cell
			n++
			start = end + 1
			if c != delimiter {
				p.Cells = p.Cells[:n]
				p.endAt(end)
				return true
			}
		}
	}
	p.Cells = p.Cells[:n]
	p.finish(start)
	return true
}

// tidy unquotes and trims the text between two delimiters, if it is surely a
// whole cell with nothing to unescape.
func (d *Dialect) tidy(cell []byte) ([]byte, bool) {
	if last := len(cell) - 1; last > 0 && cell[0] == d.Quote && cell[last] == d.Quote {
		cell = cell[1:last]
		return withoutNUL(Trim(cell)), !d.hasEscapes(cell)
	}
	cell = withoutNUL(Trim(cell))
	return cell, len(cell) == 0 || cell[0] != d.Quote
}

// withoutNUL empties a cell that is one NUL.
func withoutNUL(cell []byte) []byte {
	if len(cell) == 1 && cell[0] == 0 {
		return cell[:0]
	}
	return cell
}

// HasNUL reports whether the record has a NUL that is not a whole cell.
func (p *Parser) HasNUL() bool {
	return bytes.IndexByte(p.Raw(), 0) >= 0 && slices.ContainsFunc(p.Cells, func(cell []byte) bool { return contains(cell, 0) })
}

func (d *Dialect) hasEscapes(content []byte) bool {
	return contains(content, d.Quote) || d.Backslash && contains(content, '\\')
}

// finish reads the rest of a record, from the start of a cell.
func (p *Parser) finish(start int) {
	p.unescaped = p.unescaped[:0]
	for {
		cell, end := p.cellAt(start)
		cell = withoutNUL(cell)
		switch n := len(p.Cells); {
		case n < MaxCells:
			p.Cells = append(p.Cells, cell)
			p.Cells = p.Cells[: n+1 : min(cap(p.Cells), MaxCells)]
		case len(cell) > 0:
			p.Flaws |= TooManyCells
		}
		if end == len(p.text) || isLineEnd(p.text[end]) {
			p.endAt(end)
			return
		}
		start = end + p.dialect.delimiterSize()
	}
}

func (p *Parser) cellAt(start int) (cell []byte, end int) {
	open := p.dialect.skipPadding(p.text, start)
	if open == len(p.text) || p.text[open] != p.dialect.Quote {
		end = p.dialect.cellEnd(p.text, open)
		return Trim(p.text[open:end]), end
	}
	closed := p.dialect.closingQuote(p.text, open+1)
	if closed < 0 {
		p.Flaws |= UnclosedQuote
		return nil, len(p.text)
	}
	cell = p.text[open+1 : closed-1]
	p.nextLine += countLines(cell)
	if p.dialect.hasEscapes(cell) {
		from := len(p.unescaped)
		p.unescaped = p.dialect.unescape(p.unescaped, cell)
		cell = p.unescaped[from:]
	}
	end = p.dialect.cellEnd(p.text, closed)
	if len(Trim(p.text[closed:end])) > 0 {
		p.Flaws |= TextAfterQuote
	}
	return Trim(cell), end
}

func (p *Parser) endAt(end int) {
	p.end, p.next = end, min(end+1, len(p.text))
	p.nextLine++
	if p.next < len(p.text) && p.text[end] == '\r' && p.text[p.next] == '\n' {
		p.next++
	}
}

// unusualEdge is 1 for a byte that may be a quote or part of a space.
var unusualEdge = func() (table [256]uint8) {
	for c := range table {
		if c <= ' ' || c == '"' || c >= utf8.RuneSelf {
			table[c] = 1
		}
	}
	return table
}()

// Trim removes spaces of every script from both ends, invisible ones included.
func Trim(cell []byte) []byte {
	if len(cell) == 0 || unusualEdge[cell[0]]|unusualEdge[cell[len(cell)-1]] == 0 {
		return cell
	}
	return bytes.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
}
