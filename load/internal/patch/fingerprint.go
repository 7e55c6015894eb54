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

// fingerprint is a keyed hash of a row's values. With 128 bits, the chance that
// any two of a billion rows share one is below 1 in 10^20.
type fingerprint [highwayhash.Size128]byte

// hasher works out fingerprints on all cores. Its key lasts for one comparison, and is never stored.
type hasher struct {
	key key
	// buffers has one for each core.
	buffers [][]byte
}

func newHasher() *hasher {
	return &hasher{key: newKey(), buffers: make([][]byte, runtime.GOMAXPROCS(0))}
}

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
			buffer = appendRow(buffer[:0], rows.Values, row)
			prints[row] = highwayhash.Sum128(buffer, h.key[:])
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
