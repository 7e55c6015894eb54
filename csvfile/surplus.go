package csvfile

import (
	"bytes"
	"slices"

	"github.com/tidemark/tidemark/internal/records"
)

const (
	// surveyedRows is how many rows at the top of a file show its usual width.
	surveyedRows = 100
	// mostJoins bounds the work on one row. A row that would need more joins
	// is doubted if it has enough neighbours to join, whatever they hold.
	mostJoins = 8
)

// surveyRows finds the usual width of the rows below the header, and consumes nothing.
func (l *layout) surveyRows(text *records.Reader) error {
	for size := firstHeadBytes; ; size *= 4 {
		head, all, err := text.Peek(size)
		if err != nil {
			return err
		}
		if !all {
			head.Text = head.Text[:l.dialect.Whole(head.Text)]
		}
		var rows int
		if l.usualWidth, rows = l.commonWidth(head); all || rows == surveyedRows || size >= lastHeadBytes {
			break
		}
	}
	l.surveyed = true
	if l.usualWidth != 0 && l.usualWidth < len(l.header) {
		l.places = nil // A row as wide as the header has a surplus, which runs of regular records would miss.
	}
	return nil
}

// commonWidth returns the number of cells that most of the first rows have,
// with nothing beyond the last named column, or 0.
func (l *layout) commonWidth(head records.Block) (width, rows int) {
	var p records.Parser
	counts := map[int]int{}
	for p.Reset(head, l.dialect); rows < surveyedRows && p.Next(); {
		if p.Blank() || l.footer.matches(&p) {
			continue
		}
		if rows++; len(p.Cells) >= l.width && !slices.ContainsFunc(p.Cells[l.width:], isFilled) {
			counts[len(p.Cells)]++
		}
	}
	for width, count := range counts {
		if 2*count > rows {
			return width, rows
		}
	}
	return 0, rows
}

// isRowWidth reports whether a row of the file is expected to have so many cells.
func (l *layout) isRowWidth(cells int) bool {
	return cells == l.width || cells == len(l.header) || cells == l.usualWidth
}

// hasSurplus reports whether a row of so many cells is wider than its file explains.
func (l *layout) hasSurplus(cells int) bool {
	return cells > l.width && cells != l.usualWidth && (cells != len(l.header) || l.usualWidth != 0 && l.usualWidth < cells) && l.surveyed
}

// hidesDelimiter reports whether the record's surplus cells are empty, and may
// come from delimiters inside its values, as in 2,1,234.50, under id,amount,note.
func (w *worker) hidesDelimiter() bool {
	cells := w.parser.Cells
	if !w.hasSurplus(len(cells)) || slices.ContainsFunc(cells[w.width:], isFilled) {
		return false
	}
	neighbours := 0
	for i := 1; i < w.width; i++ {
		if isFilled(cells[i-1]) && isFilled(cells[i]) {
			neighbours++
		}
	}
	most := 0
	for joins := 1; joins <= min(neighbours, len(cells)-w.width); joins++ {
		if w.isRowWidth(len(cells) - joins) {
			most = joins
		}
	}
	return most > mostJoins || most > 0 && (w.validOnceJoined(most, false) || w.Schema.DeleteWhen.Column != "" && w.validOnceJoined(most, true))
}

// validOnceJoined reports whether up to most joins of neighbours that are not
// empty give a valid row, or a valid delete, of an expected width. Columns are
// valid one by one, so it only tracks how many joins may lie before each.
func (w *worker) validOnceJoined(most int, asDelete bool) bool {
	cells := w.parser.Cells
	possible := [mostJoins + 1]bool{0: true}
	for position := range w.width {
		var next [mostJoins + 1]bool
		for before := 0; before <= most; before++ {
			for after := before; possible[before] && after <= most; after++ {
				parts := cells[position+before : position+after+1]
				if len(parts) > 1 && (!isFilled(parts[0]) || !isFilled(parts[len(parts)-1])) {
					break
				}
				next[after] = next[after] || w.validCell(w.columnAt[position], string(bytes.Join(parts, []byte(w.dialect.DelimiterText()))), asDelete)
			}
		}
		possible = next
	}
	for joins := 1; joins <= most; joins++ {
		if possible[joins] && w.isRowWidth(len(cells)-joins) {
			return true
		}
	}
	return false
}

func (w *worker) validCell(column int, text string, inDelete bool) bool {
	if column == absent {
		return true
	}
	c, when := &w.Schema.Columns[column], w.Schema.DeleteWhen
	if inDelete && c.Name != when.Column && !w.Schema.Identifies(c.Name) {
		return true
	}
	if slices.Contains(w.Schema.CSV.Nulls, text) {
		text = ""
	}
	value, err := w.chunk.Rows.Canonical(column, text)
	switch {
	case err != nil, inDelete && c.Name == when.Column && !when.Matches(value):
		return false
	case value == "":
		return c.Default != nil || !c.Required && !w.Schema.Identifies(c.Name)
	}
	return w.chunk.Rows.Check(column, value) == nil
}
