package store

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
)

// Records gathers rows of one of Tidemark's own tables for [Conn.Copy].
type Records struct {
	Table   *sqlgen.Table
	Vectors []cell.Vector
}

// NewRecords returns an empty set of rows.
func NewRecords(table *sqlgen.Table) *Records {
	r := &Records{Table: table, Vectors: make([]cell.Vector, len(table.Columns))}
	for i, column := range table.Columns {
		r.Vectors[i] = cell.Vector{Type: column.Type, Scale: column.Scale}
	}
	return r
}

// Add appends a row, given as a value for each column.
// An empty string and a zero time are NULL.
func (r *Records) Add(values ...any) {
	for i, value := range values {
		appendValue(&r.Vectors[i], value)
	}
}

// Len returns the number of rows.
func (r *Records) Len() int { return r.Vectors[0].Len() }

// Bytes returns roughly how much memory the rows take.
func (r *Records) Bytes() int {
	total := 0
	for i := range r.Vectors {
		total += len(r.Vectors[i].Text) + 8*r.Vectors[i].Len()
	}
	return total
}

// Truncate keeps the first n rows.
func (r *Records) Truncate(n int) {
	for i := range r.Vectors {
		r.Vectors[i].Truncate(n)
	}
}

func appendValue(v *cell.Vector, value any) {
	switch value := value.(type) {
	case string:
		if value == "" {
			v.AppendNull()
			return
		}
		// Messages may quote anything, and no database takes every byte.
		v.AppendBytes([]byte(strings.ReplaceAll(strings.ToValidUTF8(value, "\uFFFD"), "\x00", "\uFFFD")))
	case int64:
		v.AppendInt(value)
	case float64:
		v.Null, v.Floats = append(v.Null, false), append(v.Floats, value)
	case bool:
		v.AppendInt(Bit(value))
	case time.Time:
		appendValue(v, sql.Null[int64]{V: value.UnixMicro(), Valid: !value.IsZero()})
	case sql.Null[int64]:
		if !value.Valid {
			v.AppendNull()
			return
		}
		v.AppendInt(value.V)
	default:
		panic(fmt.Sprintf("store: no column holds a %T", value))
	}
}

// Bit returns a bool as a vector holds it.
func Bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Scan reads a row as [Records.Add] wrote it: NULL gives an empty string, 0 or a zero time.
func Scan(rows *sql.Rows, destinations ...any) error { return rows.Scan(Nullable(destinations...)...) }

// Nullable returns the destinations that [Scan] uses, to be kept for many rows.
func Nullable(destinations ...any) []any {
	for i, destination := range destinations {
		switch destination := destination.(type) {
		case *string:
			destinations[i] = orZero[string]{destination}
		case *int64:
			destinations[i] = orZero[int64]{destination}
		case *time.Time:
			destinations[i] = orZero[time.Time]{destination}
		}
	}
	return destinations
}

type orZero[T any] struct{ into *T }

func (z orZero[T]) Scan(value any) error {
	if t, ok := value.(time.Time); ok && t.Location() != time.UTC {
		value = t.UTC()
	}
	if same, ok := value.(T); ok || value == nil {
		*z.into = same
		return nil
	}
	var nullable sql.Null[T]
	err := nullable.Scan(value)
	*z.into = nullable.V
	return err
}
