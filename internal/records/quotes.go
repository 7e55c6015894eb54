package records

import "bytes"

// HasSplitQuotes reports whether the record has a quote inside an unquoted
// cell, and a later unquoted cell that ends in one, as `x"a,b"` has. Its writer
// may have meant the two as one quoted cell.
func (p *Parser) HasSplitQuotes() bool {
	for i := len(p.Cells) - 1; i > 0; i-- {
		if cell := p.Cells[i]; len(cell) > 0 && cell[len(cell)-1] == '"' {
			return p.findSplitQuotes()
		}
	}
	return false
}

// findSplitQuotes reads the record again, since Cells do not tell which were quoted.
func (p *Parser) findSplitQuotes() bool {
	opened := false
	for cell, quoted := range p.RawCells {
		if cell = Trim(cell); !quoted && len(cell) > 0 {
			if opened && cell[len(cell)-1] == '"' {
				return true
			}
			opened = opened || contains(cell, '"')
		}
	}
	return false
}

// RawCells yields the record's cells as they are written, and whether each is quoted.
func (p *Parser) RawCells(yield func(cell []byte, quoted bool) bool) {
	d, text := &p.dialect, p.Raw()
	for start := 0; start <= len(text); {
		end := d.skipPadding(text, start)
		quoted := end < len(text) && text[end] == d.Quote
		if quoted {
			if end = d.closingQuote(text, end+1); end < 0 {
				end = len(text)
			}
		}
		if end = d.cellEnd(text, end); !yield(text[start:end], quoted) {
			return
		}
		start = end + d.delimiterSize()
	}
}

// EachLineHas reports whether the record has several lines that are not empty,
// and fits accepts the number of cells of each, with quotes taken as text.
func (p *Parser) EachLineHas(fits func(cells int) bool) bool {
	lines := 0
	for line := range bytes.FieldsFuncSeq(p.Raw(), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if !fits(1 + bytes.Count(line, []byte(p.dialect.DelimiterText()))) {
			return false
		}
		lines++
	}
	return lines > 1
}
