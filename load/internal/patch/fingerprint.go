package patch

import (
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/minio/highwayhash"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// fingerprint is a keyed hash of a row's values. With 96 bits, the chance that any of a
// billion rows is taken for another in the window of an [Index] is below 1 in 10^13.
type fingerprint [12]byte

// hasher works out fingerprints on all cores.
type hasher struct {
	key key
	// buffers has one for each core.
	buffers [][]byte
}

func newHasher(k key) *hasher {
	return &hasher{key: k, buffers: make([][]byte, runtime.GOMAXPROCS(0))}
}

var padding [highwayhash.Size]byte

// leastShare is the number of rows that is worth a goroutine.
const leastShare = 1024

// hash returns the rows' fingerprints, in the memory of into.
func (h *hasher) hash(rows Rows, into []fingerprint) []fingerprint {
	count := len(rows.Lines)
	prints := slices.Grow(into[:0], count)[:count]
	share := max(leastShare, (count+len(h.buffers)-1)/len(h.buffers))
	work := func(core int) {
		buffer := h.buffers[core]
		for row := core * share; row < min(count, (core+1)*share); row++ {
			// Whole blocks are hashed more quickly, and a row's spelling tells where it ends.
			buffer = appendRow(buffer[:0], rows.Values, row)
			buffer = append(buffer, padding[:-len(buffer)&(len(padding)-1)]...)
			sum := highwayhash.Sum128(buffer, h.key[:])
			prints[row] = fingerprint(sum[:])
		}
		h.buffers[core] = buffer
	}
	var running sync.WaitGroup
	for core := 1; core*share < count; core++ {
		running.Go(func() { work(core) })
	}
	work(0)
	running.Wait()
	return prints
}

// appendRow spells a row so that no other row of the same columns is spelled alike.
func appendRow(data []byte, values []cell.Vector, row int) []byte {
	for i := range values {
		v := &values[i]
		if data = append(data, bit(v.Null[row])); v.Null[row] {
			continue
		}
		switch v.Type {
		case schema.Int, schema.Bool, schema.Date, schema.Timestamp:
			data = binary.LittleEndian.AppendUint64(data, uint64(v.Ints[row]))
		case schema.Float:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v.Floats[row]))
		case schema.Decimal:
			data = appendDecimal(data, v.Decimals[row])
		case schema.UUID:
			data = append(data, v.UUIDs[row][:]...)
		case schema.String:
			text := v.Bytes(row)
			data = append(binary.AppendUvarint(data, uint64(len(text))), text...)
		}
	}
	return data
}
