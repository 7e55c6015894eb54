package cell

import (
	"slices"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/schema"
)

// Decoder turns records of a source into typed values. Generated code and
// package load/dynamic both implement it. It is safe for concurrent use.
type Decoder interface {
	// Decode appends the valid records of src to dst, and returns what
	// [Batch.End] does. It allocates nothing for a valid record.
	Decode(src *Records, dst *Batch) []Reject
}

// Records holds the text of a few records, whose cells are in manifest order.
// An empty cell is NULL. The zero value is empty; Append(cells...) adds a
// record, and Reset removes them all.
type Records = records.Grid

// Reject is a record that is not valid.
type Reject struct {
	// Record counts from 0 in the [Records].
	Record int
	// Err is the fault in its first column that has one.
	Err *Error
}

// pending describes the records between Begin and End.
type pending struct {
	src *Records
	// first is the row that the first of them takes.
	first int
	// deletes lists those that delete_when matches.
	deletes []int
	// storable tells that all their text is UTF-8 with no NUL.
	storable bool
	// failures has an entry for each, or none while all are valid.
	failures []failure

	keep    []bool
	rejects []Reject
}

// Begin starts to append records. Call the method of each column's type, in
// manifest order, and then [Batch.End].
//
// Of a record that delete_when matches, only the key, sequence_by and
// delete_when cells are checked. Its watermark is kept if it can be read, and
// the other cells are NULL.
func (b *Batch) Begin(src *Records) {
	b.src, b.first, b.deletes, b.failures = src, b.Len(), b.deletes[:0], b.failures[:0]
	b.storable = checkStorable(records.Unchecked(src)) == none
	deleted := extend(&b.Deleted, src.Len())
	clear(deleted)
	if b.deleteColumn >= 0 {
		b.findDeletes(deleted)
	}
}

func (b *Batch) findDeletes(deleted []bool) {
	for row := b.markLetters(deleted, 0); row < len(deleted); row = b.markLetters(deleted, row+1) {
		deleted[row] = b.isDelete(b.src.Cell(row, b.deleteColumn))
	}
	deletes, n := slices.Grow(b.deletes, len(deleted))[:len(deleted)], 0
	for row, matches := range deleted {
		if deletes[n] = row; matches {
			n++
		}
	}
	b.deletes = deletes[:n]
}

// markLetters is findDeletes for strings of one byte, from row on. It returns
// the first row that has something else.
func (b *Batch) markLetters(deleted []bool, row int) int {
	if b.readers[b.deleteColumn].kind != schema.String {
		return row
	}
	text, starts, stride := records.Column(b.src, b.deleteColumn)
	for ; row < len(deleted); row++ {
		start, size := extent(starts, row*stride)
		if size != 1 || text[start] <= ' ' {
			break
		}
		deleted[row] = b.deleteLetters[text[start]]
	}
	return row
}

func (b *Batch) isDelete(text []byte) bool {
	if r := &b.readers[b.deleteColumn]; len(text) == 0 || r.kind != schema.String {
		var fault fault
		if text, fault = r.canonical(text); fault != none || text == nil {
			return false
		}
	}
	return b.anyValueDeletes || containsText(b.deleteValues, text)
}

// Column calls the method of the column's type.
func (b *Batch) Column(column int) {
	switch b.Columns[column].Type {
	case schema.String:
		b.Text(column)
	case schema.Int:
		b.Int(column)
	case schema.Decimal:
		b.Decimal(column)
	case schema.Float:
		b.Float(column)
	case schema.Bool:
		b.Bool(column)
	case schema.Date:
		b.Date(column)
	case schema.Timestamp:
		b.Timestamp(column)
	case schema.UUID:
		b.UUID(column)
	}
}

// End takes back the records that were not valid, and returns them in order.
// The slice is valid until the next call.
func (b *Batch) End() []Reject {
	if len(b.keyStrings) > 0 {
		for record := range b.src.Len() {
			b.checkKeyText(record)
		}
	}
	b.src, b.keep, b.rejects = nil, b.keep[:0], b.rejects[:0]
	if len(b.failures) == 0 {
		return nil
	}
	for record, failure := range b.failures {
		b.keep = append(b.keep, failure.fault == none)
		if failure.fault != none {
			b.rejects = append(b.rejects, Reject{record, b.explain(failure)})
		}
	}
	for i := range b.Columns {
		b.Columns[i].keepFrom(b.first, b.keep)
	}
	b.Deleted = kept(b.Deleted, b.first, b.keep)
	return b.rejects
}

// fail keeps a record's first failure.
func (b *Batch) fail(record int, f failure) {
	if len(b.failures) == 0 {
		clear(extend(&b.failures, b.src.Len()))
	}
	if b.failures[record].fault == none {
		b.failures[record] = f
	}
}

// read defines the outcome for a cell of any type; the short cuts leave it all
// that they doubt. It notes a NULL or a failure, and returns the value as the
// only row of a vector that is valid until the next call.
func (b *Batch) read(column, record int) *Vector {
	r, text := &b.readers[column], b.src.Cell(record, column)
	value, fault := &r.probe, none
	value.Truncate(0)
	switch {
	case b.Deleted[b.first+record] && !r.neededByDelete:
		if r.isWatermark && r.parse(text, value) == none {
			return value
		}
	case !isNull(r.kind, text):
		if fault = r.parse(text, value); fault == none {
			if fault = r.check(value); fault == none {
				return value
			}
		}
	case r.fallback != nil:
		return r.fallback
	case r.isSequence && b.Deleted[b.first+record]:
		fault = unorderedDelete
	case r.required:
		fault = missing
	}
	if fault != none {
		b.fail(record, failure{fault, column, text})
	}
	b.Columns[column].Null[b.first+record] = true
	return &r.null
}

func isNull(kind schema.Type, text []byte) bool {
	return len(text) == 0 || kind != schema.String && (string(text) == `\N` || equalFold(text, "null"))
}

// checkKeyText fails a record whose key would not fit in every target's index.
func (b *Batch) checkKeyText(record int) {
	row, size := b.first+record, 0
	for _, i := range b.keyStrings {
		size += len(b.Columns[i].Bytes(row))
	}
	if size <= b.keyTextLimit {
		return // UTF-16 never takes more units than UTF-8 takes bytes
	}
	units, longest := 0, failure{fault: keyTooLong}
	for _, i := range b.keyStrings {
		text := b.Columns[i].Bytes(row)
		units += utf16Len(text)
		if len(text) > len(longest.text) {
			longest.column, longest.text = i, text
		}
	}
	if units > b.keyTextLimit {
		b.fail(record, longest)
	}
}
