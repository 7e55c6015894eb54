// Package exactcsv reads the plain CSV of truth files and exports. Unlike
// encoding/csv, it keeps a CRLF inside quotes. The loader never uses it.
package exactcsv

import (
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// Reader hides a quoted CR from encoding/csv as a NUL, which no value holds.
type Reader struct{ *csv.Reader }

// NewReader returns a reader with the defaults of encoding/csv.
func NewReader(from io.Reader) Reader { return Reader{csv.NewReader(&crHider{from: from})} }

// Read returns the next row.
func (r Reader) Read() ([]string, error) {
	cells, err := r.Reader.Read()
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "\x00", "\r")
	}
	return cells, err
}

// ReadAll returns the remaining rows.
func (r Reader) ReadAll() (rows [][]string, err error) {
	for {
		row, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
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
