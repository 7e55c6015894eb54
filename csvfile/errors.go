package csvfile

import (
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
)

// RowError is a rejected row. The rest of its file can be read.
type RowError struct {
	Path string
	// Line is where the record starts, from 1.
	Line int64
	// Column is the manifest's name, or empty if the whole row is at fault.
	Column string
	// Problem is the same for every row that fails in this way, and reads on
	// from "412 rows".
	Problem string
	// Reason gives the value, the problem and the setting that would accept it.
	Reason string
	// Raw is the record's text, as valid UTF-8 with no NUL. With new_columns:
	// ignore, unknown columns are left empty, and so is Raw if they cannot be told apart.
	Raw string
	// Key holds the key's cells as canonical text, or nil if they are unreadable.
	Key []string
}

func (e *RowError) Error() string {
	if e.Column == "" {
		return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Reason)
	}
	return fmt.Sprintf("%s:%d: %s: %s", e.Path, e.Line, e.Column, e.Reason)
}

// FileError says why no row of a file can be trusted. A loader holds the file.
type FileError struct {
	Path string
	// Member is the member of a zip that is at fault, if one is. Path then ends in it.
	Member string
	// Line is 0 if the whole file is at fault.
	Line int64
	// Reason gives the cause and the setting that resolves it.
	Reason string
}

func (e *FileError) Error() string {
	if e.Line == 0 {
		return e.Path + ": " + e.Reason
	}
	return fmt.Sprintf("%s:%d: %s", e.Path, e.Line, e.Reason)
}

// hold returns a [*FileError], to which Scan adds the path.
func hold(line int64, format string, args ...any) error {
	return &FileError{Line: line, Reason: fmt.Sprintf(format, args...)}
}

// quoteAll shows the first few of many names.
func quoteAll(names []string) string {
	const most = 12
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, words.Quote(name))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
