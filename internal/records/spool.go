package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// spooledInMemory is the size up to which a zip needs no temporary file.
const spooledInMemory = 4 << 20

// zipBytes gives access to any part of a zip, whose directory is at its end.
type zipBytes struct {
	at   io.ReaderAt
	size int64
	// temporary is the copy that at reads, if one is on disk.
	temporary *os.File
	// allowance is how many more bytes may be read, and err the first failure to read.
	allowance int64
	err       error
}

func newZipBytes(at io.ReaderAt, size int64) *zipBytes {
	return &zipBytes{at: at, size: size, allowance: math.MaxInt64}
}

// inPlace reads a zip where it lies, from the magic bytes that were just
// consumed. It returns nil if the file cannot seek.
func inPlace(file io.Reader) *zipBytes {
	seeker, ok := file.(interface {
		io.ReaderAt
		io.Seeker
	})
	if !ok {
		return nil
	}
	next, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	end, err := seeker.Seek(0, io.SeekEnd)
	if err != nil {
		return nil
	}
	start := next - magicBytes
	return newZipBytes(io.NewSectionReader(seeker, start, end-start), end-start)
}

// spool copies a zip. Each byte is read once, so a caller that hashes the
// stream has the hash of exactly what is parsed.
func spool(file io.Reader) (*zipBytes, error) {
	head, err := io.ReadAll(io.LimitReader(file, spooledInMemory))
	if err != nil {
		return nil, err
	}
	if len(head) < spooledInMemory {
		return newZipBytes(bytes.NewReader(head), int64(len(head))), nil
	}
	temporary, err := os.CreateTemp("", "tidemark-*.zip")
	if err != nil {
		return nil, spoolFailure(err)
	}
	// Where the system allows it, the name goes at once, so that even a killed run leaves nothing.
	_ = os.Remove(temporary.Name())
	z, rest := newZipBytes(temporary, 0), watchedReader{Reader: file}
	z.temporary = temporary
	if z.size, err = io.Copy(temporary, io.MultiReader(bytes.NewReader(head), &rest)); err != nil {
		z.close()
		return nil, cmp.Or(rest.err, spoolFailure(err))
	}
	return z, nil
}

// spoolFailure does not wrap its cause, or a missing temporary folder would pass for a missing zip.
func spoolFailure(cause error) error {
	return fmt.Errorf("the zip could not be copied to a temporary file (%s); make room there, or set TMPDIR (on Windows, TMP)", cause.Error())
}

var errAllowance = errors.New("too much was read")

func (z *zipBytes) ReadAt(p []byte, offset int64) (int, error) {
	if z.allowance -= int64(len(p)); z.allowance < 0 {
		return 0, errAllowance
	}
	if offset < 0 || offset >= z.size {
		return 0, io.EOF // The zip's own offsets are wrong, which is no failure to read.
	}
	n, err := z.at.ReadAt(p, offset)
	//nolint:errorlint // Only a bare EOF ends a file; a wrapped one is a broken connection.
	if err != nil && err != io.EOF {
		z.err = cmp.Or(z.err, err)
	}
	return n, err
}

// blame prefers a failure to read the file to whatever was made of it.
func (z *zipBytes) blame(err error) error { return cmp.Or(z.err, err) }

func (z *zipBytes) close() {
	if z.temporary != nil {
		_ = z.temporary.Close()
		_ = os.Remove(z.temporary.Name())
	}
}
