package records

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// magicBytes is how many of a file's first bytes tell how it is packed.
const magicBytes = 4

// Container is a file as a list of texts.
type Container struct {
	// Members holds a zip's CSV members, at least one, in the zip's own order.
	// Any other file is one member with no name, which can be opened only once.
	Members []Member
	// Nested names the archives inside a zip, which are not read.
	Nested []string

	zip *zipBytes
}

// Member is one text of a file.
type Member struct {
	// Name is valid UTF-8, with forward slashes, and unique in its zip. It is
	// only a label, and may hold "..".
	Name string

	open func() (io.Reader, error)
}

// Unpack finds the texts in a file. A zip that cannot be read, or that has no
// CSV member, gives an [*Error]; an error of file is returned as it is.
func Unpack(file io.Reader) (*Container, error) {
	magic, err := io.ReadAll(io.LimitReader(file, magicBytes))
	if err != nil {
		return nil, err
	}
	var whole io.Reader = bytes.NewReader(magic)
	if len(magic) == magicBytes {
		whole = io.MultiReader(whole, file)
	}
	if !isZip(magic) {
		return &Container{Members: []Member{{open: func() (io.Reader, error) { return whole, nil }}}}, nil
	}
	c := &Container{zip: inPlace(file)}
	if c.zip == nil {
		if c.zip, err = spool(whole); err != nil {
			return nil, err
		}
	}
	if err := c.listZip(); err != nil {
		c.Close()
		return nil, c.zip.blame(err)
	}
	return c, nil
}

// Close removes the copy of a zip, if one was made. It does not close the file.
func (c *Container) Close() {
	if c.zip != nil {
		c.zip.close()
	}
}

// Open starts reading the member, as [Open] does a file.
func (m Member) Open(encoding string) (*Reader, error) {
	content, err := m.open()
	if err != nil {
		return nil, err
	}
	return Open(content, encoding)
}

// refuseNested returns r's content, unless that is packed once more, which
// would multiply the limit on expansion.
func refuseNested(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, magicBytes)
	magic, err := buffered.Peek(magicBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if isPacked(magic) {
		return nil, errNested()
	}
	return buffered, nil
}
