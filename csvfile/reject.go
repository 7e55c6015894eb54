package csvfile

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// quoteFault returns the error that holds a file whose quotes leave it unclear
// where the current record ends, or nil.
func (s Source) quoteFault(p *records.Parser, dialect records.Dialect) error {
	switch {
	case p.Flaws&records.UnclosedQuote != 0:
		return hold(p.Line, "a quote in %s is never closed; if the file is complete, %s", s.quoteRecord(p), quoteFix(p, dialect))
	case hasQuoteFault(p):
		return hold(p.Line, "a quote in %s is closed on a later line, with text after it, so rows may have run together; %s",
			s.quoteRecord(p), quoteFix(p, dialect))
	}
	return nil
}

func quoteFix(p *records.Parser, dialect records.Dialect) string {
	quote := dialect.QuoteByte()
	switch escaped := bytes.Contains(p.Raw(), []byte{'\\', quote}); {
	case escaped && dialect.Backslash:
		return "double a backslash that ends a quoted cell, or remove csv.escape"
	case escaped:
		return `set csv.escape: '\' to read \` + string(quote) + " as a quote"
	case dialect.Delimiter == '\t':
		return "put quotes round the whole cell, and double those inside it, or set csv.quote: none if quotes are text"
	}
	return "put quotes round the whole cell, and double those inside it"
}

func hasQuoteFault(p *records.Parser) bool {
	return p.Flaws&records.UnclosedQuote != 0 || p.Flaws&records.TextAfterQuote != 0 && p.SpansLines()
}

// joinsTabbedRows reports whether a quoted cell spans lines that look like rows of a file whose quotes are text.
func (w *worker) joinsTabbedRows() bool {
	return w.dialect.Delimiter == '\t' && w.Schema.CSV.Quote == "" && w.surveyed && w.parser.SpansLines() && w.parser.EachLineHas(w.isRowWidth)
}

// rejectMalformed rejects the record, or holds the file, if its shape is wrong.
func (w *worker) rejectMalformed() bool {
	p := &w.parser
	if w.joinsTabbedRows() {
		w.err = hold(p.Line, "a quote in %s runs over lines that each have the header's number of cells, so rows may have run together; "+
			`set csv.quote: none if quotes are text, or csv.quote: '"' if this is one row`, w.quoteRecord(p))
		return true
	}
	if w.err = w.quoteFault(p, w.dialect); w.err != nil {
		return true
	}
	if w.short && len(p.Cells) != len(w.header) {
		w.err = hold(p.Line, "the row has %d cells, but the rows above it all have %d, and were read without the last columns; split the file there, or give all rows the same cells",
			len(p.Cells), len(w.header))
		return true
	}
	var problem, reason string
	switch {
	case p.HasNUL():
		problem, reason = "with a NUL byte", "has a NUL byte, which no text holds; remove it, or set csv.encoding if this is UTF-16"
	case p.Flaws&records.TextAfterQuote != 0:
		problem, reason = "with text after a closing quote", "has text after a closing quote; "+quoteFix(p, w.dialect)
	case len(p.Cells) < w.width:
		problem = "with too few cells"
		reason = fmt.Sprintf("has %d of %d cells; add the missing ones, quote a cell that has a line break, or check csv.delimiter", len(p.Cells), w.width)
	case p.Flaws&records.TooManyCells != 0 || len(p.Cells) > len(w.header) && slices.ContainsFunc(p.Cells[w.width:], isFilled):
		problem = "with too many cells"
		reason = fmt.Sprintf("has more than %d cells; put quotes round a cell that contains %s", w.width, w.quoteDelimiter())
	case w.hidesDelimiter():
		problem = "with surplus empty cells that may hide a delimiter"
		reason = fmt.Sprintf("has %d cells for %d columns, and is also valid if a value contains %s; put quotes round that value, or remove the empty cells at the end",
			len(p.Cells), w.width, w.quoteDelimiter())
	default:
		return false
	}
	if w.dialect.Quote == records.NoQuote && len(p.Cells) > w.width && !p.HasNUL() {
		reason += "; quotes are text while csv.quote is none"
	}
	if !w.rejectHeader(true) {
		w.sumMalformed()
		w.reject(RowError{Problem: problem, Reason: w.quoteRow(p) + " " + reason, Key: w.key(false)})
	}
	return true
}

// quoteDelimiter shows the delimiter in a message.
func (l *layout) quoteDelimiter() string {
	if l.dialect.LongDelimiter != "" {
		return strconv.Quote(l.dialect.LongDelimiter)
	}
	return strconv.QuoteRune(rune(l.dialect.Delimiter))
}

func isFilled(text []byte) bool { return len(text) > 0 }

// rejectInvalid rejects the record for the decoder's error.
func (w *worker) rejectInvalid(invalid *cell.Error) {
	if w.rejectHeader(true) {
		return
	}
	row := RowError{Column: invalid.Column, Problem: invalid.Problem, Reason: invalid.Reason(), Key: w.key(true)}
	if w.mayMixIgnored() {
		row.Reason, row.Key = "the cell is "+invalid.Problem, w.key(false)
	}
	w.reject(row)
}

func (w *worker) reject(row RowError) {
	row.Path, row.Line = w.path, w.parser.Line
	if w.mayMixIgnored() {
		row.Reason += notKept
	} else {
		row.Raw = strings.ReplaceAll(w.keptText(), "\x00", "\uFFFD")
	}
	w.chunk.Rejects = append(w.chunk.Rejects, row)
}

// key returns the canonical key of a rejected row, or nil. Unless its cells are
// known to be in place, only a key of path and line can be read.
func (w *worker) key(inPlace bool) []string {
	cells := w.cells
	if w.numberRecord(); inPlace {
		cells = w.arrange()
	}
	var key []string
	for _, name := range w.Schema.Key {
		column := w.Schema.ColumnIndex(name)
		// Only valid rows have an occurrence.
		if c := &w.Schema.Columns[column]; c.From == schema.OriginOccurrence || c.InFile() && !inPlace {
			return nil
		}
		text, err := w.chunk.Rows.Canonical(column, string(cells[column]))
		if err != nil || text == "" && w.Schema.Columns[column].Default == nil {
			return nil
		}
		key = append(key, text)
	}
	return key
}
