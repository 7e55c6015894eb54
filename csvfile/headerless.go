package csvfile

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// impliedHeader returns the header that a file without one is read by. Columns
// with a position take it, and the others fill the free places in order.
func impliedHeader(columns []schema.Column) (header []string) {
	for _, column := range columns {
		if column.Position != 0 {
			header = append(header, make([]string, max(0, column.Position-len(header)))...)
			header[column.Position-1] = column.Name
		}
	}
	for _, column := range columns {
		if !column.InFile() || column.Position != 0 {
			continue
		}
		if free := slices.Index(header, ""); free >= 0 {
			header[free] = column.Name
		} else {
			header = append(header, column.Name)
		}
	}
	return header
}

// byPosition lays out a file with no header. Best is its first row of the full width, if it has one near the top.
func (h *headerSearch) byPosition(best *headRow, text *records.Reader) (*layout, error) {
	header := &headRow{dialect: best.dialect, cells: h.implied}
	if best.score > 0 {
		return h.newLayout(header)
	}
	first, err := h.firstShortRow()
	if err != nil {
		return nil, err
	}
	header.dialect = first.dialect
	width := len(first.cells)
	if width >= len(h.implied) || slices.ContainsFunc(h.Schema.Columns, func(c schema.Column) bool {
		return isNeeded(h.Schema, c) && slices.Contains(h.implied[width:], c.Name)
	}) {
		return h.newLayout(header)
	}
	if h.head, h.all, err = text.Peek(lastHeadBytes); err != nil {
		return nil, err
	}
	// With one cell to a row, nothing shows that the delimiter is the right one.
	unsure := width == 1 && len(h.declaredDelimiters()) == 0
	for c := h.cursor(header.dialect); c.next(); {
		if len(c.Cells) != width || unsure && bytes.ContainsAny(c.Raw(), records.Delimiters+delimiterSigns+"\x01\x1f") {
			return h.newLayout(header)
		}
	}
	header.cells = h.implied[:width]
	l, err := h.newLayout(header)
	if err == nil {
		l.short = true
	}
	return l, err
}

// firstShortRow returns the first row, by the delimiter that splits all the first rows most.
func (h *headerSearch) firstShortRow() (first *headRow, err error) {
	var best [2]int
	for _, dialect := range h.dialects() {
		var row *headRow
		fewest, most := records.MaxCells, 0
		for c, rows := h.cursor(dialect), 0; rows < headerRows && c.next(); rows++ {
			if fewest, most = min(fewest, len(c.Cells)), max(most, len(c.Cells)); row == nil {
				row = c.row(0)
			}
		}
		switch order := cmp.Or(cmp.Compare(fewest, best[0]), cmp.Compare(most, best[1])); {
		case row == nil:
		case order > 0:
			first, best, err = row, [2]int{fewest, most}, h.checkSeparator(row)
		case order == 0 && fewest > 1:
			err = hold(row.line, "the rows split as well at %q as at %q; set csv.delimiter", first.dialect.DelimiterText(), dialect.DelimiterText())
		}
	}
	return first, err
}
