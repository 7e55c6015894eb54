package csvfile

import (
	"context"
	"errors"
	"io"
	"iter"
	"log/slog"

	"github.com/tidemark/tidemark/csvfile/cell"
)

var errStopped = errors.New("the loop over the rows has ended")

// Rows returns an iterator over a file's rows in line order, each built by
// rowAt; those of a zip come member by member. Generated code wraps it as Read.
// It consumes r, so it runs once.
//
// A [*RowError] stands for one rejected row, and the rows after it follow. Any
// other error is the last; a [*FileError] also voids the rows before it. When
// the file ends, its notices are logged as warnings through [slog.Default].
func Rows[Row any](source Source, path string, r io.Reader, rowAt func(columns []cell.Vector, row int) Row) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		summary, err := source.Scan(context.Background(), path, r, func(chunk *Chunk) error {
			return yieldChunk(chunk, rowAt, yield)
		})
		switch {
		case err == nil:
			for _, notice := range summary.Notices {
				if notice.Kind == "column_renamed" {
					continue // The manifest accepts the spelling, so nobody need act.
				}
				place := []any{"source", source.Schema.Name, "file", MemberPath(path, notice.Member)}
				if notice.Line != 0 {
					place = append(place, "line", notice.Line)
				}
				slog.Warn(notice.Message, place...)
			}
		case !errors.Is(err, errStopped):
			var none Row
			yield(none, err)
		}
	}
}

func yieldChunk[Row any](chunk *Chunk, rowAt func([]cell.Vector, int) Row, yield func(Row, error) bool) error {
	rejects := chunk.Rejects
	for next := 0; next < chunk.Rows.Len() || len(rejects) > 0; {
		var row Row
		var err error
		if len(rejects) > 0 && (next == chunk.Rows.Len() || rejects[0].Line < chunk.Lines[next]) {
			err, rejects = new(rejects[0]), rejects[1:] // a copy, since the chunk is reused
		} else {
			row = rowAt(chunk.Rows.Columns, next)
			next++
		}
		if !yield(row, err) {
			return errStopped
		}
	}
	return nil
}
