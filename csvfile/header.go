package csvfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/origin"
	"github.com/tidemark/tidemark/internal/records"
)

const (
	// headerRows is how many rows, empty and skipped ones aside, may be the header.
	headerRows = 100
	// The search starts on a little text, and takes more while it needs to.
	firstHeadBytes, lastHeadBytes = 16 << 10, records.MaxRecordBytes
)

// headRow is a row near the top of a file, as one delimiter splits it.
type headRow struct {
	dialect records.Dialect
	cells   []string
	line    int64
	// number counts the file's rows from 1, as skip_rows does.
	number int
	// start and end are offsets in the head.
	start, end int
	// score is the count of columns named; by position, 1 if the row has as many cells.
	score int
	fault error
}

// headCursor walks the rows that may be the header.
type headCursor struct {
	records.Parser
	Source
	footer        *footer
	dialect       records.Dialect
	skip          int
	number, start int
}

func (c *headCursor) next() bool {
	for c.start = c.Offset(); c.Next(); c.start = c.Offset() {
		if c.number++; c.number > c.skip && !c.Blank() && !c.footer.matches(&c.Parser) {
			return true
		}
	}
	return false
}

func (c *headCursor) row(score int) *headRow {
	row := &headRow{dialect: c.dialect, line: c.Line, number: c.number, start: c.start, end: c.Offset(), score: score}
	for _, text := range c.Cells {
		row.cells = append(row.cells, string(bytes.ReplaceAll(text, []byte{0}, []byte("\uFFFD"))))
	}
	if row.fault = c.quoteFault(&c.Parser, c.dialect); c.Flaws&records.TooManyCells != 0 {
		row.fault = hold(c.Line, "the row has more than the limit of %d columns; check csv.delimiter and the file's line ends", records.MaxCells)
	}
	return row
}

// headerSearch looks for the header, and with it the delimiter, at the top of a file.
type headerSearch struct {
	Source
	names  *origin.Names
	footer *footer
	// implied is the header of a file that has none.
	implied []string
	path    string
	head    records.Block
	// all tells that head is the whole file.
	all bool
}

// readHeader consumes everything above a file's first data row. The layout is
// nil if the file has no rows at all, and there is no footer to look for.
func (s Source) readHeader(path string, text *records.Reader) (*layout, error) {
	h := headerSearch{Source: s, names: origin.NewNames(s.Schema), path: path}
	if s.Schema.CSV.NoHeader {
		h.implied = impliedHeader(s.Schema.Columns)
	}
	var err error
	if h.footer, err = footerOf(s.Schema); err != nil {
		return nil, err
	}
	for size := firstHeadBytes; ; size *= 4 {
		if h.head, h.all, err = text.Peek(size); err != nil {
			return nil, err
		}
		best, first, sure := h.search(h.dialects())
		if !sure && size < lastHeadBytes {
			continue
		}
		switch {
		case h.all && (first == nil || h.isEmpty(first)):
			return h.emptyLayout(text), nil
		case first == nil:
			return nil, hold(0, "no row ends within the file's first %d MiB, which is the limit for a record and for what stands above the header; "+
				"check the file's quotes and line ends, and csv.skip_rows", lastHeadBytes>>20)
		}
		if err := h.checkSeparator(best); err != nil {
			return nil, err
		}
		var l *layout
		end := best.end
		if s.Schema.CSV.NoHeader {
			end = first.start
			l, err = h.byPosition(best, text)
		} else {
			l, err = h.byName(best)
		}
		if err != nil {
			return nil, err
		}
		l.above = h.footersAbove(l.dialect, end)
		text.Skip(end)
		return l, nil
	}
}

// isEmpty reports whether only delimiters and footers follow the start of a row.
func (h *headerSearch) isEmpty(first *headRow) bool {
	for line := range bytes.FieldsFuncSeq(h.head.Text[first.start:], func(r rune) bool { return r == '\n' || r == '\r' }) {
		if len(bytes.Trim(line, records.Delimiters+" ")) > 0 && (h.footer == nil || !h.footer.matchesText(line) || bytes.ContainsAny(line, `"'`)) {
			return false
		}
	}
	return true
}

// emptyLayout consumes a file with no rows, whose footers must still be counted and checked.
func (h *headerSearch) emptyLayout(text *records.Reader) *layout {
	if h.footer == nil {
		return nil
	}
	l := &layout{Source: h.Source, path: h.path, dialect: h.dialects()[0], footer: h.footer, empty: true}
	l.above = h.footersAbove(l.dialect, len(h.head.Text))
	text.Skip(len(h.head.Text))
	return l
}

// declaredDelimiters returns the one that the manifest names, and the one of a sep= line.
func (h *headerSearch) declaredDelimiters() []string {
	form := h.Schema.CSV
	return slices.Compact(slices.DeleteFunc([]string{form.DelimiterText(), string(rune(records.DeclaredDelimiter(h.head.Text)))},
		func(delimiter string) bool { return delimiter == "" || delimiter == "\x00" || delimiter == form.Quote }))
}

// dialects returns those that the file may have.
func (h *headerSearch) dialects() (dialects []records.Dialect) {
	delimiters := h.declaredDelimiters()
	if len(delimiters) == 0 {
		delimiters = strings.Split(records.Delimiters, "")
	}
	for _, delimiter := range delimiters {
		dialects = append(dialects, h.dialect(delimiter))
	}
	return dialects
}

func (h *headerSearch) dialect(delimiter string) records.Dialect {
	return records.NewDialect(delimiter, h.Schema.CSV.Quote, h.Schema.CSV.BackslashEscape)
}

func (h *headerSearch) cursor(dialect records.Dialect) *headCursor {
	c := &headCursor{Source: h.Source, footer: h.footer, dialect: dialect, skip: h.Schema.CSV.SkipRows}
	if records.DeclaredDelimiter(h.head.Text) != 0 {
		c.skip = max(c.skip, 1)
	}
	block := h.head
	if !h.all {
		block.Text = block.Text[:c.dialect.Whole(block.Text)]
	}
	c.Reset(block, c.dialect)
	return c
}

// search returns the best row and the first one, as the best row's delimiter
// splits it. It is not sure if more of the file could change the answer.
func (h *headerSearch) search(dialects []records.Dialect) (best, first *headRow, sure bool) {
	cursors, firsts := make([]*headCursor, len(dialects)), make([]*headRow, len(dialects))
	for i, dialect := range dialects {
		cursors[i] = h.cursor(dialect)
	}
	sure = true
	for range headerRows {
		for i, c := range cursors {
			if !c.next() {
				sure = sure && h.all
				continue
			}
			score := h.score(c)
			if firsts[i] == nil {
				firsts[i] = &headRow{start: c.start}
			}
			if best == nil || score > best.score || h.splitsBetter(c, score, best) {
				best, first = c.row(score), firsts[i]
			}
		}
		if best != nil && best.score >= h.perfectScore() {
			return best, first, true
		}
	}
	return best, first, sure
}

// splitsBetter settles a tie between "id;" as one name and as id with an empty cell.
func (h *headerSearch) splitsBetter(c *headCursor, score int, best *headRow) bool {
	return !h.Schema.CSV.NoHeader && score == best.score && c.Line == best.line &&
		len(best.cells) == 1 && len(c.Cells) > 1 && c.Flaws == 0 && !h.names.Exact(best.cells[0])
}

func (h *headerSearch) score(c *headCursor) int {
	if !h.Schema.CSV.NoHeader {
		return h.names.Count(c.Cells)
	}
	if want := len(h.implied); c.Flaws == 0 && len(c.Cells) >= want && !slices.ContainsFunc(c.Cells[want:], isFilled) {
		return 1
	}
	return 0
}

func (h *headerSearch) perfectScore() int {
	if h.Schema.CSV.NoHeader {
		return 1
	}
	return len(h.names.Wanted)
}

func (h *headerSearch) byName(header *headRow) (*layout, error) {
	if header.fault != nil {
		return nil, header.fault
	}
	if header.score == 0 && len(h.names.Wanted) > 0 {
		return nil, h.noHeader(header)
	}
	l, err := h.newLayout(header)
	if err != nil {
		if len(header.cells) == 1 && len(h.names.Wanted) > 1 {
			// A quoted first name is read whatever the delimiter is.
			if other := h.otherDelimiter(header); other != nil {
				return nil, other
			}
		}
		return nil, err
	}
	return l, h.checkTitles(l, header)
}

// otherDelimiter holds a file whose header would be found with another delimiter.
func (h *headerSearch) otherDelimiter(first *headRow) error {
	for delimiter := range strings.SplitSeq(records.Delimiters+":~^\x01\x1f ", "") {
		if best, _, _ := h.search([]records.Dialect{h.dialect(delimiter)}); best != nil && best.score >= min(2, len(h.names.Wanted)) {
			return hold(best.line, "the header's delimiter is %q, not %q; set csv.delimiter: %[1]q (left unset, it is found among , ; tab and |)",
				delimiter, first.dialect.DelimiterText())
		}
	}
	return nil
}

// noHeader holds a file in which no row names a column, with the likeliest cause.
func (h *headerSearch) noHeader(first *headRow) error {
	for c, rows := h.cursor(first.dialect), 0; rows < headerRows && c.next(); rows++ {
		if err := h.checkSeparator(c.row(0)); err != nil {
			return err
		}
	}
	if err := h.otherDelimiter(first); err != nil {
		return err
	}
	if h.footer != nil {
		plain := *h
		plain.footer = nil
		if best, _, _ := plain.search(h.dialects()); best != nil && best.score > 0 {
			return hold(best.line, "no header: the only row that names a column matches csv.footer; if it is the header, narrow csv.footer")
		}
	}
	shown := "; this row has " + quoteAll(first.cells)
	if h.Schema.IgnoreNewColumns || h.hidesData() {
		shown = ""
	}
	return hold(first.line, "no header: none of the first %d rows names any of %s%s; "+
		"add aliases for other names, or check csv.header (false reads by position), csv.skip_rows, csv.delimiter and csv.encoding",
		headerRows, quoteAll(h.names.Wanted), shown)
}

// checkTitles holds a file in which a row above the header is data: by that
// header, or by an earlier one that names fewer columns.
func (h *headerSearch) checkTitles(l *layout, header *headRow) error {
	layouts := []*layout{l}
	for c := h.cursor(l.dialect); c.next() && c.start < header.start; {
		for _, l := range layouts {
			if l.accepts(records.Block{Text: c.Raw(), Line: c.Line}) {
				row := "the row"
				if !h.hidesData() {
					row = h.quoteRow(&c.Parser)
				}
				return hold(c.Line, "%s would be valid data, but stands above the header on line %d; "+
					"set csv.skip_rows: %d if it is a title, and otherwise split the file or move the header up",
					row, header.line, header.number-1)
			}
		}
		if score := h.names.Count(c.Cells); score > 0 && len(c.Cells) > 1 {
			if earlier, err := h.newLayout(c.row(score)); err == nil {
				layouts = append(layouts[:1], earlier)
			}
		}
	}
	return nil
}
