package cell

import (
	"strconv"

	"github.com/tidemark/tidemark/schema"
)

// Vector holds the values of one column. Only the slices of its type are
// used, and they have an entry for every row, zero where the row is NULL.
type Vector struct {
	Type schema.Type
	// Scale is a decimal's count of digits after the point.
	Scale int
	Null  []bool
	// Ints holds ints, bools (0 or 1), dates (days since 1970) and timestamps
	// (microseconds since 1970).
	Ints     []int64
	Floats   []float64
	Decimals []Int128
	UUIDs    []UUID
	// Text holds all strings end to end, and Ends where each one stops.
	Text []byte
	Ends []uint32
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Null) }

// Bytes returns the string in a row. It is valid until the vector changes.
func (v *Vector) Bytes(row int) []byte {
	if row == 0 {
		return v.Text[:v.Ends[0]]
	}
	return v.Text[v.Ends[row-1]:v.Ends[row]]
}

// AppendInt adds an int, bool, date or timestamp.
func (v *Vector) AppendInt(n int64) {
	v.Null = append(v.Null, false)
	v.Ints = append(v.Ints, n)
}

// AppendBytes adds a string.
func (v *Vector) AppendBytes(text []byte) {
	v.Text = append(v.Text, text...)
	v.endString()
}

func (v *Vector) endString() {
	v.Null = append(v.Null, false)
	v.Ends = append(v.Ends, uint32(len(v.Text)))
}

func (v *Vector) appendFloat(f float64) {
	v.Null = append(v.Null, false)
	v.Floats = append(v.Floats, f)
}

func (v *Vector) appendDecimal(n Int128) {
	v.Null = append(v.Null, false)
	v.Decimals = append(v.Decimals, n)
}

func (v *Vector) appendUUID(id UUID) {
	v.Null = append(v.Null, false)
	v.UUIDs = append(v.UUIDs, id)
}

// AppendNull adds a NULL.
func (v *Vector) AppendNull() {
	v.Null = append(v.Null, true)
	switch v.Type {
	case schema.String:
		v.Ends = append(v.Ends, uint32(len(v.Text)))
	case schema.Float:
		v.Floats = append(v.Floats, 0)
	case schema.Decimal:
		v.Decimals = append(v.Decimals, Int128{})
	case schema.UUID:
		v.UUIDs = append(v.UUIDs, UUID{})
	case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
		v.Ints = append(v.Ints, 0)
	}
}

// Truncate keeps the first n rows, and the memory of the rest for reuse.
func (v *Vector) Truncate(n int) {
	if n >= v.Len() {
		return
	}
	v.Null = v.Null[:n]
	switch v.Type {
	case schema.String:
		v.Ends, v.Text = v.Ends[:n], v.Text[:0]
		if n > 0 {
			v.Text = v.Text[:v.Ends[n-1]]
		}
	case schema.Float:
		v.Floats = v.Floats[:n]
	case schema.Decimal:
		v.Decimals = v.Decimals[:n]
	case schema.UUID:
		v.UUIDs = v.UUIDs[:n]
	case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
		v.Ints = v.Ints[:n]
	}
}

// Keep drops the rows for which keep is false. An empty vector stays empty.
func (v *Vector) Keep(keep []bool) { v.keepFrom(0, keep) }

// keepFrom is Keep for the rows from first on.
func (v *Vector) keepFrom(first int, keep []bool) {
	v.Null = kept(v.Null, first, keep)
	v.Ints = kept(v.Ints, first, keep)
	v.Floats = kept(v.Floats, first, keep)
	v.Decimals = kept(v.Decimals, first, keep)
	v.UUIDs = kept(v.UUIDs, first, keep)
	if len(v.Ends) == 0 {
		return
	}
	var start uint32
	if first > 0 {
		start = v.Ends[first-1]
	}
	text, ends := v.Text[:start], v.Ends[:first]
	for row, end := range v.Ends[first:] {
		if keep[row] {
			text = append(text, v.Text[start:end]...)
			ends = append(ends, uint32(len(text)))
		}
		start = end
	}
	v.Text, v.Ends = text, ends
}

func kept[T any](values []T, first int, keep []bool) []T {
	if len(values) == 0 {
		return values
	}
	out := values[:first]
	for row, value := range values[first:] {
		if keep[row] {
			out = append(out, value)
		}
	}
	return out
}

// AppendCanonical appends the value in a row, which is not NULL, to dst as canonical text.
func (v *Vector) AppendCanonical(dst []byte, row int) []byte {
	switch v.Type {
	case schema.Int:
		return strconv.AppendInt(dst, v.Ints[row], 10)
	case schema.Decimal:
		return v.Decimals[row].appendScaled(dst, v.Scale)
	case schema.Float:
		return appendFloat(dst, v.Floats[row])
	case schema.Bool:
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	case schema.Date:
		return appendDate(dst, v.Ints[row])
	case schema.Timestamp:
		return appendTimestamp(dst, v.Ints[row])
	case schema.UUID:
		return v.UUIDs[row].appendText(dst)
	case schema.String:
	}
	return append(dst, v.Bytes(row)...)
}
