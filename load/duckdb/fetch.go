//go:build cgo

package duckdb

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"unsafe"

	bindings "github.com/duckdb/duckdb-go-bindings"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

func (c *conn) Fetch(ctx context.Context, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
	if err := c.flush(); err != nil {
		return err
	}
	query := sqlgen.DialectOf(schema.DuckDB).Fetch("fetch-version", table, version)
	err := c.withHandle(func(handle mapping.Connection) error {
		return fetchByChunks(ctx, handle, query, store.NewBatch(table, each))
	})
	if errors.Is(err, errNoHandle) {
		return store.FetchByRows(ctx, c, table, version, each)
	}
	return err
}

// fetchByChunks is the fast path: it reads DuckDB's data chunks through the C API, as the scan yields them.
func fetchByChunks(ctx context.Context, handle mapping.Connection, query string, batch *store.Batch) error {
	var statement mapping.PreparedStatement
	defer mapping.DestroyPrepare(&statement)
	if mapping.Prepare(handle, query, &statement) == mapping.StateError {
		return explain(errors.New(mapping.PrepareError(statement)))
	}
	var result mapping.Result
	defer mapping.DestroyResult(&result)
	//nolint:staticcheck // The calls that are not deprecated hold the whole result in memory.
	if bindings.ExecutePreparedStreaming(statement, &result) == mapping.StateError {
		return explain(errors.New(mapping.ResultError(&result)))
	}
	for chunk := mapping.FetchChunk(result); chunk.Ptr != nil; chunk = mapping.FetchChunk(result) {
		err := readChunk(ctx, chunk, batch)
		mapping.DestroyDataChunk(&chunk)
		if err != nil {
			return err
		}
	}
	// A scan that fails ends just as one that is complete.
	if message := mapping.ResultError(&result); message != "" {
		return explain(errors.New(message))
	}
	return batch.Flush(ctx)
}

// chunkColumn is one column of a chunk, in DuckDB's memory.
type chunkColumn struct {
	data unsafe.Pointer
	// valid has a bit for each row that is not NULL, or is nil if none is NULL.
	valid []uint64
}

func (c chunkColumn) null(row int) bool { return c.valid != nil && c.valid[row>>6]>>(row&63)&1 == 0 }

// pointerString is the layout of duckdb_string_t for a string of more than 12 bytes.
type pointerString struct {
	length uint32
	_      [4]byte
	text   *byte
}

// text returns the string in a row that is not NULL.
func (c chunkColumn) text(row int) []byte {
	entry := unsafe.Add(c.data, row*int(unsafe.Sizeof(inlineString{})))
	if short := (*inlineString)(entry); int(short.length) <= len(short.inline) {
		return short.inline[:short.length]
	}
	long := (*pointerString)(entry)
	return unsafe.Slice(long.text, long.length)
}

// readChunk moves a chunk's rows to the batch, which may fill up several times if they are long.
func readChunk(ctx context.Context, chunk mapping.DataChunk, batch *store.Batch) error {
	rows := int(mapping.DataChunkGetSize(chunk))
	columns := make([]chunkColumn, len(batch.Vectors))
	var texts []chunkColumn
	for i := range columns {
		vector := mapping.DataChunkGetVector(chunk, mapping.IdxT(i))
		columns[i].data = mapping.VectorGetData(vector)
		if mask := mapping.VectorGetValidity(vector); mask != nil {
			columns[i].valid = unsafe.Slice((*uint64)(mask), (rows+63)/64)
		}
		if batch.Vectors[i].Type == schema.String {
			texts = append(texts, columns[i])
		}
	}
	for start, end := 0, 0; start < rows; start = end {
		full := false
		for ; end < rows && !full; end++ {
			size := 0
			for _, column := range texts {
				if !column.null(end) {
					size += len(column.text(end))
				}
			}
			full = batch.Count(size)
		}
		for i, column := range columns {
			column.appendTo(&batch.Vectors[i], start, end)
		}
		if full {
			if err := batch.Flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendTo is the reverse of fillChunk, for one column.
func (c chunkColumn) appendTo(v *cell.Vector, start, end int) {
	v.Null = append(v.Null, make([]bool, end-start)...)
	var nulls []bool
	if c.valid != nil {
		nulls = v.Null[len(v.Null)-(end-start):]
		for i := range nulls {
			nulls[i] = c.null(start + i)
		}
	}
	switch v.Type {
	case schema.String:
		text, ends := v.Text, v.Ends
		for row := start; row < end; row++ {
			if !c.null(row) {
				text = append(text, c.text(row)...)
			}
			ends = append(ends, uint32(len(text)))
		}
		v.Text, v.Ends = text, ends
	case schema.Int, schema.Timestamp:
		v.Ints = zeroNulls(append(v.Ints, chunkValues[int64](c, start, end)...), nulls)
	case schema.Float:
		v.Floats = zeroNulls(append(v.Floats, chunkValues[float64](c, start, end)...), nulls)
	case schema.Bool:
		v.Ints = zeroNulls(appendSmallInts(v.Ints, chunkValues[uint8](c, start, end)), nulls)
	case schema.Date:
		v.Ints = zeroNulls(appendSmallInts(v.Ints, chunkValues[int32](c, start, end)), nulls)
	case schema.Decimal:
		v.Decimals = zeroNulls(append(v.Decimals, chunkValues[cell.Int128](c, start, end)...), nulls)
	case schema.UUID:
		v.UUIDs = zeroNulls(appendUUIDs(v.UUIDs, chunkValues[cell.Int128](c, start, end)), nulls)
	}
}

func chunkValues[T any](c chunkColumn, start, end int) []T {
	return unsafe.Slice((*T)(c.data), end)[start:]
}

// zeroNulls clears those of the last values that are NULL, since DuckDB leaves anything there.
func zeroNulls[T any](values []T, nulls []bool) []T {
	last := values[len(values)-len(nulls):]
	for i, null := range nulls {
		if null {
			clear(last[i : i+1])
		}
	}
	return values
}

func appendSmallInts[T uint8 | int32](to []int64, values []T) []int64 {
	for _, value := range values {
		to = append(to, int64(value))
	}
	return to
}

func appendUUIDs(to []cell.UUID, values []cell.Int128) []cell.UUID {
	for _, value := range values {
		var id cell.UUID
		binary.BigEndian.PutUint64(id[:8], uint64(value.Hi^math.MinInt64))
		binary.BigEndian.PutUint64(id[8:], value.Lo)
		to = append(to, id)
	}
	return to
}
