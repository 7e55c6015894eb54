package cell

import (
	"slices"

	"github.com/tidemark/tidemark/internal/records"
)

// Each typed method reads the commonest form of a valid value in a tight loop.
// Other common forms take a short cut, and the rest are left to Batch.read.

// extend lengthens a slice by n, and returns the new part, which may hold anything.
func extend[T any](values *[]T, n int) []T {
	old := len(*values)
	*values = slices.Grow(*values, n)[:old+n]
	return (*values)[old:]
}

// open makes room for the pending records in a column, with none NULL yet.
func open[T any](b *Batch, column int, values *[]T) []T {
	clear(extend(&b.Columns[column].Null, b.src.Len()))
	return extend(values, b.src.Len())
}

// dropDeleted makes NULL the values that deletes do not keep. Reading them
// first is cheaper than a branch in every loop.
func dropDeleted[T any](b *Batch, column int, values []T) {
	if r := &b.readers[column]; r.neededByDelete || r.isWatermark {
		return
	}
	var zero T
	null := b.Columns[column].Null[b.first:]
	for _, record := range b.deletes {
		values[record], null[record] = zero, true
	}
}

// Int appends an int column of the records given to [Batch.Begin].
func (b *Batch) Int(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Ints)
	if !r.commonInts(b.src, column, values) {
		for row, value := range values {
			if value == doubted {
				values[row] = b.otherInt(column, row)
			}
		}
	}
	dropDeleted(b, column, values)
}

func (b *Batch) otherInt(column, row int) int64 {
	r := &b.readers[column]
	if n, places, ok := r.shortNumber(b.src.Cell(row, column)); ok && places == 0 && r.admits(n) {
		return n
	}
	return b.read(column, row).Ints[0]
}

// Decimal appends a decimal column of the records given to [Batch.Begin].
func (b *Batch) Decimal(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Decimals)
	if !r.commonDecimals(b.src, column, values) {
		for row, value := range values {
			if int64(value.Lo) == doubted {
				values[row] = b.otherDecimal(column, row)
			}
		}
	}
	dropDeleted(b, column, values)
}

func (b *Batch) otherDecimal(column, row int) Int128 {
	r, text := &b.readers[column], b.src.Cell(row, column)
	n, places, ok := r.shortNumber(text)
	if pad := r.scale - places; ok && pad >= 0 && len(text)+pad <= maxShortDigits {
		if n *= powersOfTen[pad]; r.admits(n) {
			return int128Of(n)
		}
	}
	return b.read(column, row).Decimals[0]
}

// Float appends a float column of the records given to [Batch.Begin].
func (b *Batch) Float(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Floats)
	for row := range values {
		if n, places, ok := r.shortNumber(b.src.Cell(row, column)); ok && -1<<53 <= n && n <= 1<<53 && !r.hasTextRules {
			// Both operands are exact, so the quotient is correctly rounded.
			if f := float64(n) / float64(powersOfTen[places]); r.minFloat <= f && f <= r.maxFloat {
				values[row] = f
				continue
			}
		}
		values[row] = b.read(column, row).Floats[0]
	}
	dropDeleted(b, column, values)
}

// Bool appends a bool column of the records given to [Batch.Begin].
func (b *Batch) Bool(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Ints)
	for row := range values {
		n, fault := r.parseBool(b.src.Cell(row, column))
		if fault != none || !r.admits(n) {
			n = b.read(column, row).Ints[0]
		}
		values[row] = n
	}
	dropDeleted(b, column, values)
}

// Date appends a date column of the records given to [Batch.Begin].
func (b *Batch) Date(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Ints)
	for row := range values {
		if text := b.src.Cell(row, column); len(text) == len("2006-01-02") && r.months != nil {
			if days, ok := r.isoDate(text); ok && r.admits(days) {
				values[row] = days
				continue
			}
		}
		values[row] = b.read(column, row).Ints[0]
	}
	dropDeleted(b, column, values)
}

// Timestamp appends a timestamp column of the records given to [Batch.Begin].
func (b *Batch) Timestamp(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].Ints)
	if r.months == nil || !r.commonTimestamps(b.src, column, values) {
		for row, value := range values {
			if r.months == nil || value == doubted {
				values[row] = b.otherTimestamp(column, row)
			}
		}
	}
	dropDeleted(b, column, values)
}

func (b *Batch) otherTimestamp(column, row int) int64 {
	if r := &b.readers[column]; r.months != nil {
		if micros, ok := r.isoTimestamp(b.src.Cell(row, column)); ok && r.admits(micros) {
			return micros
		}
	}
	return b.read(column, row).Ints[0]
}

// UUID appends a uuid column of the records given to [Batch.Begin].
func (b *Batch) UUID(column int) {
	r, values := &b.readers[column], open(b, column, &b.Columns[column].UUIDs)
	for row := range values {
		id, fault := parseUUID(b.src.Cell(row, column))
		if fault != none || r.hasTextRules {
			id = b.read(column, row).UUIDs[0]
		}
		values[row] = id
	}
	dropDeleted(b, column, values)
}

// Text appends a string column of the records given to [Batch.Begin].
func (b *Batch) Text(column int) {
	r, v := &b.readers[column], &b.Columns[column]
	ends := open(b, column, &v.Ends)
	// A cell of at most so many bytes is valid, whatever its characters.
	longest := uint(min(r.maxLength, records.Slack))
	if !b.storable || r.minLength > 1 {
		longest = 0
	}
	deletes := b.deletes
	if r.neededByDelete {
		deletes = nil
	}
	for row := 0; row < len(ends); row++ {
		stop := len(ends)
		if len(deletes) > 0 {
			stop = deletes[0]
		}
		if r.matches {
			row, v.Text = r.commonLetters(b.src, column, row, ends[:stop], v.Text)
		} else {
			row, v.Text = commonText(b.src, column, row, ends[:stop], v.Text, longest)
		}
		switch {
		case row == len(ends):
			return
		case row == stop:
			v.Null[b.first+row], deletes = true, deletes[1:]
		default:
			v.Text = append(v.Text, b.otherText(column, row)...)
		}
		ends[row] = uint32(len(v.Text))
	}
}

func (b *Batch) otherText(column, row int) []byte {
	r := &b.readers[column]
	// A character takes one to four bytes.
	text := b.src.Cell(row, column)
	if b.storable && len(text) > 0 && len(text) <= r.maxLength && (len(text)+3)/4 >= r.minLength && (!r.matches || r.checkMatch(text) == none) {
		return text
	}
	return b.read(column, row).Bytes(0)
}
