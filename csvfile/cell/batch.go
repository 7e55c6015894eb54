package cell

import (
	"fmt"
	"unicode/utf8"

	"github.com/tidemark/tidemark/schema"
)

// Batch holds valid rows of one file, column by column. It is for one
// goroutine at a time.
type Batch struct {
	// Columns are in manifest order.
	Columns []Vector
	// Deleted tells, for each row, whether delete_when matched it.
	Deleted []bool

	readers []reader
	// deleteColumn is -1 if the source has no delete_when.
	deleteColumn int
	deleteValues []string
	// anyValueDeletes stands in for deleteValues.
	anyValueDeletes bool
	// deleteLetters holds the values of one byte that delete.
	deleteLetters byteSet
	// keyStrings lists the string columns that share keyTextLimit.
	keyStrings   []int
	keyTextLimit int

	pending
}

// NewBatch returns an empty batch for a file with the given delimiter, which
// decides whether a point in a number may group thousands. It fails if a
// time zone, format, pattern, bound, enum or default cannot be read.
func NewBatch(source *schema.Source, delimiter byte) (*Batch, error) {
	zone, err := loadZone(source.CSV.Timezone)
	if err != nil {
		return nil, err
	}
	b := &Batch{
		Columns:      make([]Vector, len(source.Columns)),
		readers:      make([]reader, len(source.Columns)),
		deleteColumn: -1,
	}
	for i := range source.Columns {
		column := &source.Columns[i]
		if err := b.readers[i].compile(source, column, delimiter, zone); err != nil {
			return nil, fmt.Errorf("column %s: %w", column.Name, err)
		}
		b.Columns[i] = newVector(column)
		if column.Type == schema.String && source.Identifies(column.Name) {
			b.keyStrings = append(b.keyStrings, i)
		}
	}
	b.keyTextLimit = source.KeyTextLimit()
	if when := source.DeleteWhen; when.Column != "" {
		if b.deleteColumn = source.ColumnIndex(when.Column); b.deleteColumn < 0 {
			return nil, fmt.Errorf("delete_when names %q, which is not a column", when.Column)
		}
		if b.deleteValues, err = respell(&source.Columns[b.deleteColumn], "value", when.Values); err != nil {
			return nil, fmt.Errorf("delete_when: %w", err)
		}
		b.anyValueDeletes = when.NotNull
		for c := range utf8.RuneSelf {
			b.deleteLetters[c] = when.NotNull || containsText(b.deleteValues, []byte{byte(c)})
		}
	}
	return b, nil
}

func newVector(column *schema.Column) Vector {
	return Vector{Type: column.Type, Scale: column.Scale}
}

// Len returns the number of rows.
func (b *Batch) Len() int { return len(b.Deleted) }

// Truncate keeps the first n rows.
func (b *Batch) Truncate(n int) {
	for i := range b.Columns {
		b.Columns[i].Truncate(n)
	}
	b.Deleted = b.Deleted[:n]
}

// Canonical reads text as a cell of a column, without its rules, and returns
// it as canonical text. Empty text gives the column's default, or "".
func (b *Batch) Canonical(column int, text string) (string, error) {
	canonical, fault := b.readers[column].canonical([]byte(text))
	if fault != none {
		return "", b.explain(failure{fault, column, []byte(text)})
	}
	return string(canonical), nil
}

// Check returns an [*Error] unless canonical text, such as a default, is a
// value of the column's type that obeys its rules.
func (b *Batch) Check(column int, canonical string) error {
	r, text := &b.readers[column], []byte(canonical)
	value := newVector(r.column)
	fault := plainNotation(r.column).parse(text, &value)
	if fault == none {
		fault = r.check(&value)
	}
	if fault != none {
		return b.explain(failure{fault, column, text})
	}
	return nil
}

// TwoDigitYear returns the yy of a cell, if one of its column's formats reads
// it as a date whose year has two digits.
func (b *Batch) TwoDigitYear(column int, text []byte) (yy int, ok bool) {
	r := &b.readers[column]
	for _, format := range r.formats {
		if !format.shortYear {
			continue
		}
		if m, ok := format.read(text, &r.notation); ok {
			if _, fault := r.resolve(&m); fault == none {
				return m.year % 100, true
			}
		}
	}
	return 0, false
}

func containsText(values []string, text []byte) bool {
	for _, value := range values {
		if value == string(text) {
			return true
		}
	}
	return false
}
