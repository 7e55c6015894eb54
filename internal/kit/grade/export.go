package grade

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/schema"
)

// maxRowsBeforeHeader is how many records may come before an export's header.
const maxRowsBeforeHeader = 20

// ReadCSV reads a table as Tidemark, Spark, SQL Server, pandas or Excel export it.
func ReadCSV(source *schema.Source, r io.Reader) (*Table, error) {
	t := NewTable(source)
	rows, err := t.readExport("", r)
	if err != nil {
		return nil, err
	}
	t.fill(rows)
	return t, nil
}

// ReadFile is [ReadCSV] for a file, or for the folder of parts that Spark writes.
func ReadFile(source *schema.Source, path string) (*Table, error) {
	parts, err := partsOf(path)
	if err != nil {
		return nil, err
	}
	t := NewTable(source)
	var all []record
	for _, part := range parts {
		file, err := os.Open(part)
		if err != nil {
			return nil, err
		}
		rows, err := t.readExport(filepath.Base(part), file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, fmt.Errorf("%s: %w", part, err)
		}
		all = append(all, rows...)
	}
	t.fill(all)
	return t, nil
}

func partsOf(path string) ([]string, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refusal.Errorf("there is no file at %s", path)
	} else if err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	var parts []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "part-") {
			parts = append(parts, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && len(parts) == 0 {
		err = refusal.Errorf("%s is a folder with no part-* files; name a CSV file, or a folder that Spark wrote", path)
	}
	return parts, err
}

// readExport returns a file's rows in manifest order, and rejects the misshapen.
func (t *Table) readExport(name string, r io.Reader) ([]record, error) {
	t.exported = true
	text, err := decode(r)
	if err != nil {
		return nil, err
	}
	rows := splitFixed(text)
	if rows == nil {
		rows = slices.DeleteFunc(splitAll(text, findDelimiter(t.source, text)), isClientMessage)
	}
	if len(rows) == 0 {
		return nil, nil
	}
	at, h, err := t.findLayout(rows)
	if err != nil {
		return nil, err
	}
	width := len(t.source.Columns)
	if at >= 0 {
		width = len(rows[at].cells)
	}
	var kept []record
	for i, row := range rows {
		switch row.file = name; {
		case at >= 0 && slices.Equal(row.cells, rows[at].cells): // also where parts were joined
		case i < at && len(row.cells) < width, strings.Join(row.cells, "") == "": // a title, or Excel's empty row
		case i == at+1 && ruler.MatchString(strings.Join(row.cells, " ")):
		case len(row.cells) != width:
			t.reject(row, fmt.Sprintf("%d cells for %d columns, starting with %s", len(row.cells), width, cellText(row.cells[0])))
		default:
			row.cells = pick(row.cells, h.positions)
			kept = append(kept, row)
		}
	}
	return kept, nil
}

// decode undoes gzip and any encoding that the loader reads.
func decode(r io.Reader) (string, error) {
	reader, err := records.Open(r, "")
	if err != nil {
		return "", refuseContent(err)
	}
	defer reader.Close()
	var text strings.Builder
	for {
		block, all, err := reader.Peek(1 << 20)
		if err != nil {
			return "", refuseContent(err)
		}
		if text.Write(block.Text); all {
			return text.String(), nil
		}
		reader.Skip(len(block.Text))
	}
}

func refuseContent(err error) error {
	if errors.As(err, new(*records.Error)) {
		return refusal.Errorf("%w", err)
	}
	return err
}

// findDelimiter picks the one that gives the best header or, where there is
// none, the most rows of the right width.
func findDelimiter(source *schema.Source, text string) byte {
	best, bestScore := byte(','), 0
	for _, delimiter := range []byte(records.Delimiters) {
		rows, _ := dialect{delimiter: delimiter}.split(text, maxRowsBeforeHeader)
		_, h := findHeader(source, rows)
		score := h.found() * (maxRowsBeforeHeader + 1)
		for _, row := range rows {
			if len(row.cells) == len(source.Columns) {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// findHeader returns the row that names the most columns, or -1 if none names a third of them.
func findHeader(source *schema.Source, rows []record) (at int, best columnMap) {
	at = -1
	for i, row := range rows[:min(len(rows), maxRowsBeforeHeader)] {
		if h := matchColumns(source, row.cells); h.found() > best.found() && h.found()*3 >= len(source.Columns) {
			at, best = i, h
		}
	}
	return at, best
}

// findLayout is findHeader, falling back on the manifest's order.
func (t *Table) findLayout(rows []record) (at int, h columnMap, err error) {
	if at, h = findHeader(t.source, rows); at >= 0 {
		return at, h, h.check(t.source)
	}
	if !slices.ContainsFunc(rows, func(row record) bool { return len(row.cells) == len(t.source.Columns) }) {
		return at, h, refusal.Errorf("it has no header that names the columns of %s, and no row with one cell for each; export %s",
			t.source.Name, columnList(t.source))
	}
	for i := range t.source.Columns {
		h.positions = append(h.positions, i)
	}
	t.note("there is no header, so the columns were taken to be " + columnList(t.source))
	return at, h, nil
}
