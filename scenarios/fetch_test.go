package scenarios

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

// appendSample adds a NULL, an extreme of the column's type, or a value in between.
func appendSample(v *cell.Vector, column schema.Column, random *rand.Rand) {
	between := func(low, high int64) int64 {
		return []int64{low, high, 0, -1, low + random.Int64N(high-low)}[random.IntN(5)]
	}
	if random.IntN(8) == 0 {
		v.AppendNull()
		return
	}
	switch column.Type {
	case schema.String:
		texts := []string{"", "NULL", "twelve bytes", "thirteen byte", "a\\\nb\r\n\"c\" ", "名前🙂", fmt.Sprint(random.Uint64())}
		v.AppendBytes([]byte(texts[random.IntN(len(texts))]))
	case schema.Int:
		v.AppendInt([]int64{math.MinInt64, math.MaxInt64, 0, int64(random.Uint64())}[random.IntN(4)])
	case schema.Bool:
		v.AppendInt(random.Int64N(2))
	case schema.Date:
		v.AppendInt(between(-719162, 2932896))
	case schema.Timestamp:
		v.AppendInt(between(-719162*86400e6, sqlgen.EndOfTime.UnixMicro()))
	case schema.Float:
		floats := []float64{-math.MaxFloat64, math.MaxFloat64, 2.2250738585072014e-308, 0, random.NormFloat64()}
		v.Null, v.Floats = append(v.Null, false), append(v.Floats, floats[random.IntN(len(floats))])
	case schema.UUID:
		var id cell.UUID
		for i, kind := 0, random.IntN(3); i < len(id); i++ {
			id[i] = []byte{0, 0xff, byte(random.Uint32())}[kind]
		}
		v.Null, v.UUIDs = append(v.Null, false), append(v.UUIDs, id)
	case schema.Decimal:
		digits := []string{
			strings.Repeat("9", column.Precision), "0", "1" + strings.Repeat("0", random.IntN(column.Precision)),
			fmt.Sprintf("%019d%019d", random.Int64(), random.Int64())[:1+random.IntN(column.Precision)],
		}[random.IntN(4)]
		n, _ := new(big.Int).SetString([]string{"", "-"}[random.IntN(2)]+digits, 10)
		low := new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64))
		v.Null, v.Decimals = append(v.Null, false), append(v.Decimals, cell.Int128{Lo: low.Uint64(), Hi: n.Rsh(n, 64).Int64()})
	}
}

// storedValue is all that a vector holds for a row, in a form that == compares bit for bit.
func storedValue(v *cell.Vector, row int) (value struct {
	null    bool
	bits    uint64
	decimal cell.Int128
	text    string
}) {
	value.null = v.Null[row]
	switch v.Type {
	case schema.String:
		value.text = v.StringAt(row)
	case schema.Float:
		value.bits = math.Float64bits(v.Floats[row])
	case schema.Decimal:
		value.decimal, value.bits = v.Decimals[row], uint64(v.Scale)
	case schema.UUID:
		value.text = string(v.UUIDs[row][:])
	case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
		value.bits = uint64(v.Ints[row])
	}
	return value
}

func TestFetchReturnsWhatWasCopied(t *testing.T) {
	source := &schema.Source{Name: "s", Table: schema.Table{Name: "s"}, Key: []string{"id"}, Columns: []schema.Column{{Name: "id", Type: schema.Int}}}
	for _, kind := range []schema.Type{schema.String, schema.Int, schema.Float, schema.Bool, schema.Date, schema.Timestamp, schema.UUID} {
		source.Columns = append(source.Columns, schema.Column{Name: "a " + kind.String(), Type: kind})
	}
	for i, size := range [][2]int{{4, 2}, {2, 2}, {9, 3}, {18, 4}, {19, 5}, {38, 0}, {38, 38}} {
		source.Columns = append(source.Columns, schema.Column{Name: fmt.Sprint("d", i), Type: schema.Decimal, Precision: size[0], Scale: size[1]})
	}
	// The first rows are so long that a few of them fill a batch.
	const rows, longRows, longText, version = 5000, 20, 1 << 19, 7

	eachDatabase(t, func(t *testing.T, db *database) {
		s := sqlgen.For(db.dialect, source, sqlgen.Naming{})
		wider := *source
		wider.Columns = append(slices.Clone(source.Columns), schema.Column{Name: "dropped"})
		wider.Columns[source.ColumnIndex("d0")].Precision = 20
		slices.Reverse(wider.Columns)
		db.exec(sqlgen.DDL(db.dialect, &wider)...)

		copied, random, line := store.NewRecords(s.History), rand.New(rand.NewPCG(1, 2)), len(source.Columns)
		for row := range int64(rows + 10) {
			copied.Vectors[0].AppendInt(row)
			for i := 1; i < line; i++ {
				appendSample(&copied.Vectors[i], source.Columns[i], random)
			}
			lineage, rescued := store.Records{Vectors: copied.Vectors[line:]}, ""
			if row < longRows {
				rescued = strings.Repeat("x", longText)
			}
			lineage.Add(int64(1), version+row/rows, row, row%3 == 0, rescued)
		}
		table := *s.History
		table.Columns = slices.Delete(slices.Clone(table.Columns), line, line+2)
		want := slices.Delete(slices.Clone(copied.Vectors), line, line+2)

		conn := db.connect()
		defer conn.Close()
		// inTransaction also shows that whatever use did has left the connection fit for a rollback.
		inTransaction := func(use func()) {
			t.Helper()
			ctx := t.Context()
			if err := errors.Join(conn.Exec(ctx, s.SQL("begin", nil)), conn.Exec(ctx, s.SQL("tune-transaction", nil)), conn.Copy(ctx, s.History, copied.Vectors)); err != nil {
				t.Fatal(err)
			}
			use()
			if err := conn.Exec(ctx, s.SQL("rollback", nil)); err != nil {
				t.Fatal(err)
			}
		}
		byRows := func(ctx context.Context, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
			return store.FetchByRows(ctx, conn, table, version, each)
		}
		for name, fetch := range map[string]func(context.Context, *sqlgen.Table, int64, func([]cell.Vector) error) error{"Fetch": conn.Fetch, "FetchByRows": byRows} {
			inTransaction(func() {
				seen, batches := map[int64]bool{}, 0
				err := fetch(t.Context(), &table, version, func(got []cell.Vector) error {
					batches++
					for row, id := range got[line].Ints {
						if seen[id] || id >= rows {
							return fmt.Errorf("line %d is repeated, or of another version", id)
						}
						seen[id] = true
						for i := range want {
							if a, b := storedValue(&got[i], row), storedValue(&want[i], int(id)); a != b {
								return fmt.Errorf("line %d, column %s: got %.99v, want %.99v", id, table.Columns[i].Name, a, b)
							}
						}
					}
					return nil
				})
				if err != nil || len(seen) != rows || batches < 3 {
					t.Errorf("%s: %d rows in %d batches: %v", name, len(seen), batches, err)
				}
				if err := fetch(t.Context(), &table, version-1, func([]cell.Vector) error { return errors.New("a batch") }); err != nil {
					t.Errorf("%s of a version without rows: %v", name, err)
				}

				// From the database, this error would mean a lost connection.
				batches = 0
				err = fetch(t.Context(), &table, version, func([]cell.Vector) error { batches++; return io.EOF })
				if !errors.Is(err, io.EOF) || errors.As(err, new(*store.Error)) || batches != 1 {
					t.Errorf("%s, stopped: %d batches, %#v", name, batches, err)
				}
			})
		}
		inTransaction(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			batches := 0
			if err := conn.Fetch(ctx, &table, version, func([]cell.Vector) error { batches++; cancel(); return nil }); !errors.Is(err, context.Canceled) || batches != 1 {
				t.Errorf("cancelled: %d batches, %v", batches, err)
			}
		})
		// A query that fails after some batches must not look complete.
		inTransaction(func() {
			if err := conn.Exec(t.Context(), fmt.Sprintf("UPDATE %s SET _tm_rescued = CASE WHEN _tm_line = %d THEN 'x' ELSE '1' END", &table, rows-1)); err != nil {
				t.Fatal(err)
			}
			failing := table
			failing.Columns = []sqlgen.Column{table.Columns[line]}
			failing.Columns[0].Quoted = "_tm_rescued"
			if err := conn.Fetch(t.Context(), &failing, version, func([]cell.Vector) error { return nil }); err == nil {
				t.Error("text was read as a number")
			}
		})
	})
}
