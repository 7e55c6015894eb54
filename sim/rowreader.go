package sim

import (
	"encoding/csv"
	"io"
	"strings"
)

// rowReader reads CSV and keeps a CRLF inside quotes, which encoding/csv makes
// an LF. While a row is parsed, NUL stands for such a CR: no value holds a NUL.
type rowReader struct{ *csv.Reader }

func newRowReader(from io.Reader) rowReader { return rowReader{csv.NewReader(&crHider{from: from})} }

func (r rowReader) Read() ([]string, error) {
	cells, err := r.Reader.Read()
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "\x00", "\r")
	}
	return cells, err
}

type crHider struct {
	from   io.Reader
	quoted bool
}

func (h *crHider) Read(buffer []byte) (int, error) {
	n, err := h.from.Read(buffer)
	for i, c := range buffer[:n] {
		if c == '"' {
			h.quoted = !h.quoted
		} else if c == '\r' && h.quoted {
			buffer[i] = 0
		}
	}
	return n, err
}
