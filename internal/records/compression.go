package records

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

const (
	gzipMagic = "\x1f\x8b"
	// maxGzipLayers allows a file that was compressed again on its way.
	maxGzipLayers = 3
	sniffBytes    = 2048
)

// unwrap undoes gzip or zstd, and refuses content that is known not to be CSV.
func unwrap(r *bufio.Reader) (*bufio.Reader, error) {
	for layer := 0; ; layer++ {
		head, err := sniff(r)
		if err != nil {
			return nil, err
		}
		var inner io.Reader
		switch {
		case layer == 0 && isZstd(head):
			if inner, err = newZstdFrames(r); err != nil {
				return nil, err
			}
			layer = maxGzipLayers // A further layer would multiply the limit on expansion.
		case layer < maxGzipLayers && isGzip(head):
			inner = &gzipMembers{source: r}
		case layer > 0 && isPacked(head):
			return nil, errNested()
		case isZip(head):
			return nil, &Error{Reason: cmp.Or(foreignFormat(head), "the file is a zip archive, not CSV; unpack it")}
		default:
			if reason := foreignFormat(head); reason != "" {
				return nil, &Error{Reason: reason}
			}
			return r, nil
		}
		r = bufio.NewReaderSize(inner, readBytes)
	}
}

func isGzip(head []byte) bool { return bytes.HasPrefix(head, []byte(gzipMagic)) }

func isPacked(head []byte) bool { return isGzip(head) || isZstd(head) || isZip(head) }

func errNested() error {
	return &Error{Reason: "the file is an archive inside an archive; unpack it, or compress the CSV only once"}
}

// freeExpansion is how much text any zip or zstd file may hold. Only beyond
// it does the ratio count, so that a small file may be as repetitive as it likes.
const freeExpansion = 256 << 20

// checkExpansion refuses a decompression bomb.
func checkExpansion(format string, packed, unpacked, ratio uint64) error {
	if unpacked <= freeExpansion || unpacked/ratio <= packed {
		return nil
	}
	return &Error{Reason: fmt.Sprintf("the %s expands to more than %d MiB and more than %d times its size, which is the limit; if it is genuine, deliver it unpacked",
		format, freeExpansion>>20, ratio)}
}

// broken describes a decompressor's failure.
func broken(format string, err error) error {
	if inner, ok := errors.AsType[*Error](err); ok {
		return inner
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return &Error{Reason: "the " + format + " data is cut off; wait for the upload to finish, or have the file sent again"}
	}
	return &Error{Reason: "the " + format + " data is damaged (" + err.Error() + "); have the file sent again"}
}

func sniff(r *bufio.Reader) ([]byte, error) {
	head, err := r.Peek(sniffBytes)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, err
}

// gzipMembers reads one member after another. Unlike the library, it allows
// the zeros with which block devices pad a file.
type gzipMembers struct {
	source   *bufio.Reader
	member   gzip.Reader
	inMember bool
	err      error
}

func (g *gzipMembers) Read(p []byte) (n int, err error) {
	for n == 0 && g.err == nil && len(p) > 0 {
		if !g.inMember {
			g.err = g.nextMember()
			continue
		}
		if n, err = g.member.Read(p); errors.Is(err, io.EOF) {
			g.inMember = false
		} else if err != nil {
			g.err = broken("gzip", err)
		}
	}
	return n, g.err
}

func (g *gzipMembers) nextMember() error {
	for c := byte(0); c == 0; {
		var err error
		if c, err = g.source.ReadByte(); err != nil {
			return err
		}
	}
	if err := errors.Join(g.source.UnreadByte(), g.member.Reset(g.source)); err != nil {
		return broken("gzip", err)
	}
	g.member.Multistream(false)
	g.inMember = true
	return nil
}
