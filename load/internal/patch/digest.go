package patch

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash"
	"math"

	"github.com/minio/highwayhash"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// key keeps hashes from being foreseen, so that no sender can craft rows that collide.
type key [highwayhash.Size]byte

func newKey() (k key) {
	rand.Read(k[:])
	return k
}

type sum [highwayhash.Size128]byte

// headRows is how soon most files that were not appended to give themselves away.
const headRows = 1000

// Digest stands for the values and lines of a version's rows. The zero value is no digest.
type Digest struct {
	key  key
	rows int64
	// head covers the first headRows rows, if there are so many, and whole all of them.
	head, whole sum
}

// Rows counts the rows that the digest stands for.
func (d Digest) Rows() int64 { return d.rows }

// storedDigest is a digest's binary form.
type storedDigest struct {
	Key         key
	Rows        int64
	Head, Whole sum
}

// MarshalText implements [encoding.TextMarshaler].
func (d Digest) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.LittleEndian, storedDigest{d.key, d.rows, d.head, d.whole})
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Digest) UnmarshalText(text []byte) error {
	var stored storedDigest
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err == nil {
		_, err = binary.Decode(data, binary.LittleEndian, &stored)
	}
	if err != nil || stored.Rows < 0 {
		return errors.New("it holds no digest of rows")
	}
	*d = Digest{stored.Key, stored.Rows, stored.Head, stored.Whole}
	return nil
}

// digester hashes column by column, which is far quicker than row by row. Each
// kind of byte has a stream of its own, so it does not matter where batches end.
type digester struct {
	sofar   Digest
	streams []hash.Hash
	// next is the stream to write next, and buffer what goes into it.
	next   int
	buffer []byte
}

func newDigester(k key) digester { return digester{sofar: Digest{key: k}} }

// add takes in the rows from one place in a batch up to another.
func (d *digester) add(rows Rows, from, to int) {
	if toHead := int(headRows - d.sofar.rows); toHead > 0 && toHead < to-from {
		d.add(rows, from, from+toHead)
		from += toHead
	}
	if from == to {
		return
	}
	d.next = 0
	d.write(appendInts(d.buffer, rows.Lines[from:to]))
	for i := range rows.Values {
		d.addColumn(&rows.Values[i], from, to)
	}
	if d.sofar.rows += int64(to - from); d.sofar.rows == headRows {
		d.sofar.head = d.sum()
	}
}

func (d *digester) addColumn(v *cell.Vector, from, to int) {
	data := d.buffer
	for _, null := range v.Null[from:to] {
		data = append(data, bit(null))
	}
	d.write(data)

	switch data = d.buffer; v.Type {
	case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
		data = appendInts(data, v.Ints[from:to])
	case schema.Float:
		for _, f := range v.Floats[from:to] {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(f))
		}
	case schema.Decimal:
		for _, n := range v.Decimals[from:to] {
			data = appendDecimal(data, n)
		}
	case schema.UUID:
		for _, id := range v.UUIDs[from:to] {
			data = append(data, id[:]...)
		}
	case schema.String:
		var first uint32
		if from > 0 {
			first = v.Ends[from-1]
		}
		start := first
		for _, end := range v.Ends[from:to] {
			data, start = binary.LittleEndian.AppendUint32(data, end-start), end
		}
		d.write(data)
		data = append(d.buffer, v.Text[first:start]...)
	}
	d.write(data)
}

// write gives data, which was appended to the buffer, to the next stream.
func (d *digester) write(data []byte) {
	if d.next == len(d.streams) {
		stream, _ := highwayhash.New128(d.sofar.key[:]) // The key has the right size.
		d.streams = append(d.streams, stream)
	}
	d.streams[d.next].Write(data)
	d.next, d.buffer = d.next+1, data[:0]
}

func (d *digester) sum() sum {
	var sums []byte
	for _, stream := range d.streams {
		sums = stream.Sum(sums)
	}
	return highwayhash.Sum128(sums, d.sofar.key[:])
}

func (d *digester) digest() Digest {
	digest := d.sofar
	digest.whole = d.sum()
	return digest
}

// mayBe reports whether the rows so far can be the start of those of a digest, or are all of them.
func (d *digester) mayBe(other Digest) bool {
	if d.sofar.rows == other.rows {
		return d.sum() == other.whole
	}
	return d.sofar.rows < headRows || d.sofar.head == other.head
}

func appendInts(data []byte, values []int64) []byte {
	for _, n := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return data
}

func appendDecimal(data []byte, n cell.Int128) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, n.Lo), uint64(n.Hi))
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
