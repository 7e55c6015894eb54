package naive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// file is an entry of the landing folder, whose bytes are at onDisk.
type file struct {
	path, onDisk string
	size         int64
	modified     time.Time
}

type ledgerEntry struct {
	size     int64
	modified time.Time
	hash     [sha256.Size]byte
}

func (e ledgerEntry) matches(f file) bool { return e.size == f.size && e.modified.Equal(f.modified) }

// version is one content of a file.
type version struct {
	path string
	hash [sha256.Size]byte
	rows []row
	// number counts versions in order of arrival.
	number    int
	withdrawn bool
}

type row struct {
	key     string
	cells   sim.Row
	deleted bool
	from    *version
	line    int64
}

func list(landing, glob string) (files []file, err error) {
	err = doublestar.GlobWalk(os.DirFS(landing), glob, func(path string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err == nil {
			files = append(files, file{path, filepath.Join(landing, filepath.FromSlash(path)), info.Size(), info.ModTime()})
		}
		return err
	}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	return files, err
}

// newReader changes the source's description so that the reader makes the mistakes of the
// given habits.
func newReader(source *schema.Source, habits Habit) (csvfile.Source, error) {
	bent := *source
	if habits.has(LocalAsUTC) {
		bent.CSV.Timezone = ""
	}
	if habits.has(ByPosition) && !source.CSV.NoHeader {
		bent.CSV.NoHeader, bent.MaxRejected = true, new(1.0)
		bent.CSV.SkipRows++
	}
	return dynamic.New(&bent)
}

// read returns a file's valid rows. A file that cannot be read has none.
func (l *Loader) read(ctx context.Context, f file) (*version, error) {
	content, err := os.ReadFile(f.onDisk)
	if err != nil {
		return nil, err
	}
	v := &version{path: f.path, hash: sha256.Sum256(content)}
	_, err = l.reader.Scan(ctx, f.path, bytes.NewReader(content), func(chunk *csvfile.Chunk) error {
		for i, line := range chunk.Lines {
			cells := spell(chunk, i)
			v.rows = append(v.rows, row{l.keyOf(cells), cells, chunk.Rows.Deleted[i], v, line})
		}
		return nil
	})
	if errors.As(err, new(*csvfile.FileError)) {
		v.rows, err = nil, nil
	}
	return v, err
}

func spell(chunk *csvfile.Chunk, i int) sim.Row {
	cells := make(sim.Row, len(chunk.Rows.Columns))
	var buffer [64]byte
	for c := range cells {
		if column := &chunk.Rows.Columns[c]; !column.Null[i] {
			cells[c] = string(column.AppendCanonical(buffer[:0], i))
		}
	}
	return cells
}

func (l *Loader) keyOf(cells sim.Row) string {
	parts := make([]string, len(l.key))
	for i, column := range l.key {
		parts[i] = cells[column]
	}
	return strings.Join(parts, "\x00")
}
