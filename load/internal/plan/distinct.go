package plan

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// maxHashes bounds a [Distinct] to 16 MiB.
const maxHashes = 1 << 20

var hashSeed = maphash.MakeSeed()

// Distinct tries to prove, while a file is read, that no two of its rows have the same key and
// sequence_by. That spares the database a pass over them. It succeeds if the rows
// ascend, or if they are few enough to keep a hash of each and no hash repeats.
type Distinct struct {
	columns []int
	// last is the previous row, as spelled by appendComparable, and next is room for another.
	last, next []byte
	rows       int
	unordered  bool
	hashes     []uint64
}

// Reset begins a file of a source.
func (d *Distinct) Reset(source *schema.Source) {
	*d = Distinct{columns: d.columns[:0], last: d.last[:0], next: d.next, hashes: d.hashes[:0]}
	for _, names := range [][]string{source.Key, source.SequenceBy} {
		for _, name := range names {
			d.columns = append(d.columns, source.ColumnIndex(name))
		}
	}
}

// Add takes the file's next rows, in the manifest's columns.
func (d *Distinct) Add(vectors []cell.Vector) {
	for row := range vectors[0].Len() {
		if d.rows++; d.unordered && d.rows > maxHashes {
			return
		}
		next := d.next[:0]
		for _, column := range d.columns {
			next = appendComparable(next, &vectors[column], row)
		}
		d.unordered = d.unordered || bytes.Compare(next, d.last) <= 0
		if d.rows <= maxHashes {
			d.hashes = append(d.hashes, maphash.Bytes(hashSeed, next))
		}
		d.last, d.next = next, d.last
	}
}

// Proved reports whether the rows are certain to have no ties.
func (d *Distinct) Proved() bool {
	return !d.unordered || d.rows <= maxHashes && !repeats(d.hashes)
}

// appendComparable spells a value so that those which any database takes for equal are spelled alike.
// Unequal ones may be too, and may sort wrongly: that only leaves the question to the database.
func appendComparable(b []byte, v *cell.Vector, row int) []byte {
	const sign = 1 << 63
	order := binary.BigEndian
	switch v.Type {
	case schema.String:
		// SQL Server ignores spaces at the end.
		return append(append(b, bytes.TrimRight(v.Bytes(row), " ")...), 0)
	case schema.Float:
		// Minus zero equals zero.
		return order.AppendUint64(b, math.Float64bits(math.Abs(v.Floats[row])))
	case schema.Decimal:
		return order.AppendUint64(order.AppendUint64(b, uint64(v.Decimals[row].Hi)^sign), v.Decimals[row].Lo)
	case schema.UUID:
		return append(b, v.UUIDs[row][:]...)
	case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
	}
	return order.AppendUint64(b, uint64(v.Ints[row])^sign)
}

// repeats reports whether a hash occurs twice. A map would take several times the memory and the time.
func repeats(hashes []uint64) bool {
	// Each slot holds a position in hashes, counted from 1. At least half of them stay empty.
	slots := make([]uint32, 2<<bits.Len(uint(len(hashes)-1)))
	mask := uint64(len(slots) - 1)
	for i, hash := range hashes {
		at := hash & mask
		for ; slots[at] != 0; at = (at + 1) & mask {
			if hashes[slots[at]-1] == hash {
				return true
			}
		}
		slots[at] = uint32(i + 1)
	}
	return false
}
