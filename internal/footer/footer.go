// Package footer writes the records that end a simulated file: text that
// matches a source's csv.footer, with the right control totals. The reader has
// its own code to check them, so that the two can disagree.
package footer

import (
	"fmt"
	"math/big"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

const countGroup = "rows"

// Writer writes the footers of one source.
type Writer struct {
	// Summed lists the columns that have a control total.
	Summed []int

	source  *schema.Source
	pattern *regexp.Regexp
	tree    *syntax.Regexp
	// totals holds the names of the groups.
	totals []string
}

// New returns the writer of a source's footers, or nil if it has none.
func New(source *schema.Source) (*Writer, error) {
	if source.CSV.Footer == "" {
		return nil, nil
	}
	pattern, err := regexp.Compile(source.CSV.Footer)
	if err != nil {
		return nil, fmt.Errorf("footer: %w", err)
	}
	w := &Writer{source: source, pattern: pattern}
	w.tree, _ = syntax.Parse(source.CSV.Footer, syntax.Perl) // It compiled.
	for _, name := range pattern.SubexpNames() {
		if name == "" || slices.Contains(w.totals, name) {
			continue
		}
		w.totals = append(w.totals, name)
		if i := source.ColumnIndex(name); name != countGroup && i >= 0 {
			w.Summed = append(w.Summed, i)
		}
	}
	return w, nil
}

// Matches reports whether a record would be taken for a footer.
func (w *Writer) Matches(record []byte) bool { return w.pattern.Match(record) }

// HasTotals reports whether a file without its footer is held.
func (w *Writer) HasTotals() bool { return len(w.totals) > 0 }

// Signed reports whether the footer can show a negative sum of a column.
func (w *Writer) Signed(column int) bool {
	var t Totals
	t.Add(column, "-1")
	_, err := w.Records(&t)
	return err == nil
}

// Totals counts and sums the data rows of a file.
type Totals struct {
	Rows int
	sums map[int]*big.Rat
}

// Add adds a cell, as canonical text, to its column's sum. NULL adds nothing.
func (t *Totals) Add(column int, text string) {
	n, ok := new(big.Rat).SetString(text)
	if !ok {
		return
	}
	if t.sums == nil {
		t.sums = map[int]*big.Rat{}
	}
	t.sums[column] = n.Add(n, t.sum(column))
}

func (t *Totals) sum(column int) *big.Rat {
	if sum := t.sums[column]; sum != nil {
		return sum
	}
	return new(big.Rat)
}

// Records returns a file's footer. That is one record, unless the expression
// has its totals in different alternatives.
func (w *Writer) Records(t *Totals) ([]string, error) {
	var records, shown []string
	for _, total := range append(slices.Clone(w.totals), "") {
		if slices.Contains(shown, total) || total == "" && records != nil {
			continue
		}
		d, err := w.record(total, t)
		if err != nil {
			return nil, err
		}
		records = append(records, d.text.String())
		for group := range d.groups {
			shown = append(shown, w.pattern.SubexpNames()[group])
		}
	}
	return records, nil
}

// record tries a draft without the optional parts of the expression, and then one with them.
func (w *Writer) record(total string, t *Totals) (*draft, error) {
	for _, full := range []bool{false, true} {
		d := &draft{Writer: w, of: t, total: total, full: full, groups: map[int]string{}}
		if err := d.write(w.tree); err != nil {
			return nil, err
		}
		if d.readsBack() {
			return d, nil
		}
	}
	return nil, fmt.Errorf("found no record from which footer '%s' reads the right totals; make it say what stands between them", w.pattern)
}

// draft is a record in the making.
type draft struct {
	*Writer
	of *Totals
	// total names a group that the record must have.
	total  string
	full   bool
	text   strings.Builder
	groups map[int]string
}

func (d *draft) readsBack() bool {
	text := d.text.String()
	found := d.pattern.FindStringSubmatch(text)
	if found == nil || strings.TrimSpace(text) == "" || strings.ContainsAny(text, "\r\n") {
		return false
	}
	for i, name := range d.pattern.SubexpNames() {
		if name != "" && found[i] != d.groups[i] {
			return false
		}
	}
	return true
}

func (d *draft) write(re *syntax.Regexp) error {
	parts := re.Sub
	switch re.Op {
	case syntax.OpLiteral:
		d.text.WriteString(string(re.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		d.text.WriteByte('x')
	case syntax.OpCharClass:
		d.text.WriteRune(plainest(re.Rune))
	case syntax.OpCapture:
		if re.Name != "" {
			return d.writeTotal(re)
		}
	case syntax.OpAlternate:
		parts = parts[max(slices.IndexFunc(parts, d.hasTotal), 0):][:1]
	case syntax.OpQuest, syntax.OpStar, syntax.OpRepeat:
		if re.Min > 0 {
			parts = slices.Repeat(parts, re.Min)
		} else if !d.full && !d.hasTotal(re) {
			parts = nil
		}
	}
	for _, part := range parts {
		if err := d.write(part); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) hasTotal(re *syntax.Regexp) bool {
	return d.total != "" && re.Name == d.total || slices.ContainsFunc(re.Sub, d.hasTotal)
}

// plainest picks a character from the ranges of a class.
func plainest(ranges []rune) rune {
	for _, r := range "x0X -" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= r && r <= pair[1] {
				return r
			}
		}
	}
	return append(slices.Clone(ranges), 'x')[0]
}

func (d *draft) writeTotal(group *syntax.Regexp) error {
	column, sum := &schema.Column{Type: schema.Int}, big.NewRat(int64(d.of.Rows), 1)
	if i := d.source.ColumnIndex(group.Name); slices.Contains(d.Summed, i) {
		column, sum = &d.source.Columns[i], d.of.sum(i)
	}
	fits := regexp.MustCompile(`^(?:` + group.Sub[0].String() + `)$`)
	for text := range spellings(sum, column, d.source.CSV.Decimal) {
		if fits.MatchString(text) {
			d.groups[group.Cap] = text
			d.text.WriteString(text)
			return nil
		}
	}
	return fmt.Errorf("the footer's group %s cannot show the total %s; widen the group", group.Name, sum.FloatString(column.Scale))
}
