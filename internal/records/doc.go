// Package records turns a file's bytes into records, knowing nothing of what
// they mean.
//
// A [Container] finds the texts in a file, which are several if it is a zip. A
// [Reader] undoes compression, decodes a text to UTF-8 and cuts it into blocks of
// whole records, in one cheap pass. A [Parser] splits a block into cells, so
// blocks can be parsed side by side. It hands over runs of regular records
// as a [Grid], and reads any other record on its own.
package records

import "fmt"

// Limits on what is read. They keep memory flat whatever a file holds.
const (
	// MaxRecordBytes bounds one record, as UTF-8, with its line end.
	MaxRecordBytes = 16 << 20
	// MaxCells bounds the cells kept of one record. It is Excel's limit.
	MaxCells = 16384
)

// Delimiters are tried, in this order, when none is declared.
const Delimiters = ",;\t|"

// Error says why a file's content cannot be read.
type Error struct {
	// Line is 0 if the whole file is at fault.
	Line   int64
	Reason string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Reason
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Reason)
}
