package store

import (
	"context"
	"database/sql"
	"fmt"
	"math/bits"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/schema"
)

// A batch is full at either limit. A value counts as its text and valueBytes more.
const (
	batchRows  = 1 << 15
	batchBytes = 4 << 20
	valueBytes = 8
)

// Batch gathers the rows that [Conn.Fetch] passes on in one call.
type Batch struct {
	Vectors     []cell.Vector
	each        func([]cell.Vector) error
	rows, bytes int
}

// NewBatch returns an empty batch, whose rows will go to each.
func NewBatch(table *sqlgen.Table, each func([]cell.Vector) error) *Batch {
	return &Batch{Vectors: NewRecords(table).Vectors, each: each}
}

// Count notes a row with so many bytes of text, and reports whether the batch is full with it.
func (b *Batch) Count(text int) (full bool) {
	b.rows++
	b.bytes += text + valueBytes*len(b.Vectors)
	return b.rows >= batchRows || b.bytes >= batchBytes
}

// Flush passes on the rows, if there are any, and empties the batch.
func (b *Batch) Flush(ctx context.Context) error {
	if err := ctx.Err(); err != nil || b.rows == 0 {
		return err
	}
	if err := b.each(b.Vectors); err != nil {
		return err
	}
	for i := range b.Vectors {
		b.Vectors[i].Truncate(0)
	}
	b.rows, b.bytes = 0, 0
	return ctx.Err()
}

// FetchByRows is [Conn.Fetch] for any database: it scans one row at a time through database/sql.
func FetchByRows(ctx context.Context, conn Conn, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
	batch := NewBatch(table, each)
	values, into := make([]any, len(table.Columns)), make([]any, len(table.Columns))
	for i := range values {
		into[i] = &values[i]
	}
	err := conn.Query(ctx, func(rows *sql.Rows) error {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		text := 0
		for i, value := range values {
			v := &batch.Vectors[i]
			before := len(v.Text)
			if !appendScanned(v, value) {
				return Unreadable(table, i)
			}
			text += len(v.Text) - before
		}
		if batch.Count(text) {
			return batch.Flush(ctx)
		}
		return nil
	}, sqlgen.DialectOf(conn.Dialect()).Fetch("fetch-version-readable", table, version))
	if err != nil {
		return err
	}
	return batch.Flush(ctx)
}

// Unreadable is the error for a stored value that no file can have given.
func Unreadable(table *sqlgen.Table, column int) error {
	c := table.Columns[column]
	return fmt.Errorf("the column %s of %s holds a value that is no %s: run load --full-reload", c.Name, table.Name, c.Type)
}

// appendScanned takes a value as the template "readable" selects it, and reports whether it suits the vector.
func appendScanned(v *cell.Vector, value any) (ok bool) {
	switch value := value.(type) {
	case nil:
		v.AppendNull()
		return true
	case string:
		return appendText(v, value)
	case []byte:
		return appendText(v, string(value))
	case int64:
		v.AppendInt(value)
		return v.Type == schema.Int
	case bool:
		v.AppendInt(Bit(value))
		return v.Type == schema.Bool
	case float64:
		v.Null, v.Floats = append(v.Null, false), append(v.Floats, value)
		return v.Type == schema.Float
	case time.Time:
		if v.Type == schema.Date {
			v.AppendInt(cell.DateOf(value).Time().Unix() / (24 * 60 * 60))
			return true
		}
		v.AppendInt(value.UnixMicro())
		return v.Type == schema.Timestamp
	}
	return false
}

func appendText(v *cell.Vector, text string) (ok bool) {
	switch v.Type { //nolint:exhaustive // No other type is selected as text.
	case schema.String:
		v.AppendBytes([]byte(text))
		return true
	case schema.UUID:
		var id cell.UUID
		err := id.UnmarshalText([]byte(text))
		v.Null, v.UUIDs = append(v.Null, false), append(v.UUIDs, id)
		return err == nil
	case schema.Decimal:
		unsigned, negative := strings.CutPrefix(text, "-")
		whole, fraction, _ := strings.Cut(unsigned, ".")
		var digits Digits
		for _, digit := range []byte(whole + fraction) {
			if digit-'0' > 9 {
				return false
			}
			digits = digits.Push(10, uint64(digit-'0'))
		}
		v.Null, v.Decimals = append(v.Null, false), append(v.Decimals, digits.Signed(negative))
		return len(fraction) == v.Scale
	}
	return false
}

// Digits is a decimal without its sign and point, as it is read from left to right.
type Digits struct{ hi, lo uint64 }

// Push adds a digit on the right.
func (d Digits) Push(base, digit uint64) Digits {
	high, lo := bits.Mul64(d.lo, base)
	lo, carry := bits.Add64(lo, digit, 0)
	return Digits{d.hi*base + high + carry, lo}
}

// Signed returns the number as a vector holds it.
func (d Digits) Signed(negative bool) cell.Int128 {
	if !negative {
		return cell.Int128{Hi: int64(d.hi), Lo: d.lo}
	}
	lo, borrow := bits.Sub64(0, d.lo, 0)
	return cell.Int128{Hi: int64(-d.hi - borrow), Lo: lo}
}
