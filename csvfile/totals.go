package csvfile

import (
	"fmt"
	"math/big"
	"slices"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// floatTolerance is the share of the magnitudes by which a float total may be off, since its sender rounded as it added.
var floatTolerance = big.NewRat(1, 1e13)

// figure is a control total as one footer gives it.
type figure struct {
	// total is its place in the footer's totals.
	total int
	line  int64
	text  string
	// above is the amount of the rows above it.
	above amount
}

// control checks one control total of a file. A figure may cover the rows since
// the figure before it, all rows above it, or the whole file.
type control struct {
	name   string
	column schema.Column
	// readers has one for each decimal mark that a figure may use. If either reading agrees, that is no accident.
	readers []*adder
	whole   amount
	// last is the latest figure. Open holds those that only the whole file can bear out; two that differ are enough.
	last *figure
	open []figure
}

// controls checks all of a file's control totals.
type controls struct {
	skipped int64
	totals  []control
}

func (l *layout) newControls() (c controls, err error) {
	for total := range l.above.amounts {
		next := control{name: l.footer.totals[total], column: schema.Column{Type: schema.Int}}
		if column := l.totalColumn(total); column != absent {
			next.column = l.Schema.Columns[column]
		} else if next.name != rowsTotal {
			return c, fmt.Errorf("csv.footer has a group %s, which is not a column", next.name)
		}
		for _, mark := range []byte(".,") {
			reader, err := newAdder(next.column, mark, l.dialect.Delimiter)
			if err != nil {
				return c, err
			}
			next.readers = append(next.readers, reader)
		}
		c.totals = append(c.totals, next)
	}
	c.add(l.above)
	return c, nil
}

// add takes in the next stretch of the file.
func (c *controls) add(log footerLog) {
	c.skipped += log.skipped
	for _, f := range log.figures {
		t := &c.totals[f.total]
		f.above = t.whole.plus(f.above)
		section := f.above
		if t.last != nil {
			section.sum = new(big.Rat).Sub(f.above.sum, t.last.above.sum)
		}
		if t.last = &f; t.agrees(f, section) || t.agrees(f, f.above) {
			continue
		}
		if len(t.open) == 0 || len(t.open) == 1 && !t.agrees(f, t.valueOf(t.open[0], t.readers[0])) {
			t.open = append(t.open, f)
		}
	}
	for i, more := range log.amounts {
		c.totals[i].whole = c.totals[i].whole.plus(more)
	}
}

func (t *control) valueOf(f figure, reader *adder) amount {
	var record cell.Records
	record.Append([]byte(f.text))
	return reader.add(&record, 0)
}

func (t *control) agrees(f figure, rows amount) bool {
	return slices.ContainsFunc(t.readers, func(reader *adder) bool {
		stated, allowed := t.valueOf(f, reader), new(big.Rat)
		if t.column.Type == schema.Float {
			allowed.Mul(orZero(rows.size), floatTolerance)
		}
		gap := new(big.Rat).Sub(stated.sum, orZero(rows.sum))
		return stated.unread == 0 && gap.Abs(gap).Cmp(allowed) <= 0
	})
}

// verdict holds a file that its footers do not show to be complete.
func (c *controls) verdict(f *footer) error {
	none := !slices.ContainsFunc(c.totals, func(t control) bool { return t.last != nil })
	for _, t := range c.totals {
		if t.last == nil {
			if none || slices.Contains(f.needed, t.name) {
				return hold(0, "no footer gives the control total %s, and %s; the file may be cut off, so have it sent again, or correct csv.footer", t.name, t.found())
			}
			continue
		}
		if len(t.open) == 0 && t.last.above.sum.Cmp(t.whole.sum) != 0 {
			return hold(t.last.line, "the last footer gives %s as %s, but more rows follow it, and %s; the file may be cut off, so have it sent again, or correct csv.footer",
				t.name, words.QuoteIfNeeded(t.last.text), t.found())
		}
		for _, stated := range t.open {
			if !t.agrees(stated, t.whole) {
				return hold(stated.line, "the footer gives %s as %s, but %s; have the file sent again, or correct csv.footer", t.name, words.QuoteIfNeeded(stated.text), t.found())
			}
		}
	}
	return nil
}

// found says what the rows of the whole file come to.
func (t *control) found() string {
	sum := orZero(t.whole.sum)
	if t.name == rowsTotal {
		return "the file has " + words.PluralUngrouped(sum.Num().Int64(), "data row")
	}
	places, _ := sum.FloatPrec()
	text := "the rows add up to " + sum.FloatString(max(places, t.column.Scale))
	if t.whole.unread > 0 {
		text += ", without " + words.PluralUngrouped(t.whole.unread, "rejected row") + " in which it cannot be read"
	}
	return text
}
