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
	for start := p.start; start < p.end; {
		start = p.dialect.skipPadding(p.text, start)
		quoted := start < p.end && p.text[start] == '"'
		if quoted {
			if start = p.dialect.closingQuote(p.text, start+1); start < 0 {
				return false
			}
		}
		end := p.cellEnd(start)
		if cell := Trim(p.text[start:end]); !quoted && len(cell) > 0 {
			if opened && cell[len(cell)-1] == '"' {
				return true
			}
			opened = opened || contains(cell, '"')
		}
		start = end + 1
	}
	return false
}

// EachLineHas reports whether the record has several lines that are not empty,
// and fits accepts the number of cells of each, with quotes taken as text.
func (p *Parser) EachLineHas(fits func(cells int) bool) bool {
	lines := 0
	for line := range bytes.FieldsFuncSeq(p.Raw(), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if !fits(1 + bytes.Count(line, []byte{p.dialect.Delimiter})) {
			return false
		}
		lines++
	}
	return lines > 1
}
