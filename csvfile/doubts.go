package csvfile

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// doubts is what a stretch of a file shows that may have a second reading.
// Those of chunks add up to the same wherever the chunks end.
type doubts struct {
	dates []dateEvidence
	// splitQuotes is the line of the first accepted row that has them, or 0.
	splitQuotes int64
	// weakDelete is the line of the first delete whose sequence_by column, weakColumn, takes its default, or 0.
	weakDelete int64
	weakColumn string
	// lastLine is the line of the last row, or 0, and endsInTotal tells that it looks like a total.
	lastLine    int64
	endsInTotal bool
}

// add takes in the doubts of the next chunk.
func (d *doubts) add(later doubts) {
	for i := range later.dates {
		d.dates[i].add(later.dates[i])
	}
	d.splitQuotes = cmp.Or(d.splitQuotes, later.splitQuotes)
	d.weakDelete, d.weakColumn = cmp.Or(d.weakDelete, later.weakDelete), cmp.Or(d.weakColumn, later.weakColumn)
	if later.lastLine != 0 {
		d.lastLine, d.endsInTotal = later.lastLine, later.endsInTotal
	}
}

// weighDeletes looks in the run, whose rows start at first, for a delete that has no sequence_by value of its own.
func (w *worker) weighDeletes(first int, rejects []cell.Reject) {
	if len(w.defaultedSequence) == 0 || w.doubts.weakDelete != 0 {
		return
	}
	row := first
	for record := range w.run.Len() {
		if len(rejects) > 0 && rejects[0].Record == record {
			rejects = rejects[1:]
			continue
		}
		if row++; !w.chunk.Rows.Deleted[row-1] {
			continue
		}
		for _, column := range w.defaultedSequence {
			c, text := &w.Schema.Columns[column], w.run.Cell(record, column)
			if len(text) == 0 || c.Type != schema.String && (string(text) == `\N` || bytes.EqualFold(text, []byte("null"))) {
				w.doubts.weakDelete, w.doubts.weakColumn = w.chunk.Lines[first+record], c.Name
				return
			}
		}
	}
}

// finishDoubts notes what shows only once the chunk is decoded.
func (w *worker) finishDoubts() {
	for _, line := range w.splitQuoteLines {
		if _, accepted := slices.BinarySearch(w.chunk.Lines, line); accepted {
			w.doubts.splitQuotes = line
			break
		}
	}
	if w.doubts.lastLine == 0 || w.footer != nil {
		return
	}
	p := &w.parser
	p.MoveTo(w.lastOffset, w.doubts.lastLine)
	p.Next()
	if i := slices.IndexFunc(p.Cells, isFilled); i >= 0 {
		w.doubts.endsInTotal = records.IsTotalLabel(p.Cells[i])
	}
}

const totalAdvice = "the last row looks like a total, but is read as data; set csv.footer if it is not data"

// doubtNotices leaves values and lines out of the messages, so that those of many files can be summed.
func (t *tally) doubtNotices() (notices []Notice) {
	if line := t.doubts.splitQuotes; line != 0 {
		notices = append(notices, Notice{Kind: "stray_quote", Line: line, Message: "a quote inside a cell and one at the end of a later cell are read as text, " +
			"but may have been meant to enclose one value; put quotes round the whole cell, or declare csv.quote"})
	}
	for _, e := range t.doubts.dates {
		if name := t.Schema.Columns[e.column].Name; e.centuryLine != 0 {
			notices = append(notices, Notice{Kind: "century", Column: name, Line: e.centuryLine,
				Message: "column " + name + " has a two-digit year of 50 or more, which is read as 20yy; set csv.century_start to say which century is meant"})
		}
	}
	if name := t.doubts.weakColumn; name != "" {
		notices = append(notices, Notice{Kind: "delete_sequence", Column: name, Line: t.doubts.weakDelete, Message: "a delete has no " + name +
			", so it takes the column's default, and will usually lose to the row that it should delete; have the sender fill it in, or order by a sequence_by that deletes have too"})
	}
	if t.doubts.endsInTotal {
		notices = append(notices, Notice{Kind: "total_row", Line: t.doubts.lastLine, Message: totalAdvice})
	}
	return notices
}
