package records

import (
	"bytes"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxZstdWindow is the memory that a file may ask for. The zstd command has the same limit.
	maxZstdWindow = 128 << 20
	// maxZstdRatio is about half of what zstd achieves on one line repeated.
	maxZstdRatio = 5000
)

// isZstd also knows the skippable frame with which pzstd starts a file.
func isZstd(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")) ||
		len(head) > 0 && head[0]&0xf0 == 0x50 && bytes.HasPrefix(head[1:], []byte("\x2a\x4d\x18"))
}

// zstdFrames reads one frame after another. A frame need not declare its size,
// so the expansion is judged as it happens.
type zstdFrames struct {
	source   countedReader
	decoder  *zstd.Decoder
	unpacked uint64
	err      error
}

func newZstdFrames(source io.Reader) (z *zstdFrames, err error) {
	z = &zstdFrames{source: countedReader{Reader: source}}
	// With a concurrency of 1 the decoder starts no goroutine, and so needs no closing.
	z.decoder, err = zstd.NewReader(&z.source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow), zstd.WithDecoderMaxMemory(maxZstdWindow))
	return z, err
}

func (z *zstdFrames) Read(p []byte) (n int, err error) {
	if z.err != nil {
		return 0, z.err
	}
	n, err = z.decoder.Read(p)
	z.unpacked += uint64(n)
	switch {
	case err == nil:
		z.err = checkExpansion("zstd data", z.source.bytes, z.unpacked, maxZstdRatio)
	case errors.Is(err, io.EOF):
		z.err = io.EOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		z.err = refuse("the zstd data needs a window of more than the limit of %d MiB, or is damaged; compress it again without --long", maxZstdWindow>>20)
	case errors.Is(err, zstd.ErrUnknownDictionary):
		z.err = refuse("the zstd data needs a dictionary; compress it again without one")
	default:
		z.err = broken("zstd", err)
	}
	return n, z.err
}

type countedReader struct {
	io.Reader
	bytes uint64
}

func (c *countedReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += uint64(n)
	return n, err
}
