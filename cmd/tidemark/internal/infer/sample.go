package infer

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/internal/words"
)

const (
	// sampleBytes of text are shared between the files; each gets minSampleBytes.
	sampleBytes, minSampleBytes = 24 << 20, 8 << 10
	// topRows is how far down a header may be.
	topRows = 100
)

// sample is the start of a file: all of it, unless it is large.
type sample struct {
	path     string
	dialect  records.Dialect
	legacy   bool // read as Windows-1252
	complete bool
	// titleRows counts the rows above the header, as skip_rows does.
	titleRows  int
	headerless bool
	header     []string
	rows       [][]string
}

func readSample(folder fs.FS, path string, size int) (*sample, error) {
	if !utf8.ValidString(path) {
		return nil, errors.New("its name is not UTF-8")
	}
	file, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := records.Open(file, "")
	if err != nil {
		return nil, err
	}
	defer text.Close()
	for ; ; size *= 4 {
		head, all, err := text.Peek(size)
		if err != nil {
			return nil, err
		}
		s := &sample{path: path, dialect: guessDialect(head, all), legacy: text.Warning() != "", complete: all}
		if s.split(head); len(s.rows) > 1 || all || size > records.MaxRecordBytes {
			return s, s.check()
		}
	}
}

func (s *sample) check() error {
	switch {
	case !slices.ContainsFunc(s.header, isFilled):
		return errors.New("it has no rows")
	case len(s.header) == 1 && (len(s.rows) == 0 || strings.Contains(s.header[0], " ")) && !strings.Contains(strings.ToLower(s.path), ".csv"):
		return errors.New("it looks like prose, not a table")
	}
	return nil
}

// eachRow yields the parser at each row of head that is not empty, and the
// count of rows above it.
func eachRow(head records.Block, all bool, dialect records.Dialect, yield func(p *records.Parser, above int) bool) {
	if !all {
		head.Text = head.Text[:dialect.Whole(head.Text)]
	}
	var p records.Parser
	p.Reset(head, dialect)
	for above := 0; p.Next(); above++ {
		if !p.Blank() && (above > 0 || records.DeclaredDelimiter(head.Text) == 0) && !yield(&p, above) {
			return
		}
	}
}

// guessDialect takes the delimiter that gives the most rows one width, and
// backslash escapes if they leave fewer rows broken.
func guessDialect(head records.Block, all bool) records.Dialect {
	best := records.Dialect{Delimiter: records.DeclaredDelimiter(head.Text)}
	if best.Delimiter == 0 {
		best.Delimiter = guessDelimiter(head, all)
	}
	if !bytes.Contains(head.Text, []byte(`\"`)) {
		return best
	}
	broken := func(dialect records.Dialect) (n int) {
		eachRow(head, all, dialect, func(p *records.Parser, _ int) bool {
			if p.Flaws != 0 {
				n++
			}
			return true
		})
		return n
	}
	best.Backslash = broken(records.Dialect{Delimiter: best.Delimiter, Backslash: true}) < broken(best)
	return best
}

func guessDelimiter(head records.Block, all bool) byte {
	best, bestScore := records.Delimiters[0], []int{0, 0}
	for _, delimiter := range []byte(records.Delimiters) {
		var widths []int
		eachRow(head, all, records.Dialect{Delimiter: delimiter}, func(p *records.Parser, _ int) bool {
			widths = append(widths, len(p.Cells))
			return len(widths) < topRows
		})
		width, rows := commonestWidth(widths)
		if score := []int{rows, width}; width > 1 && slices.Compare(score, bestScore) > 0 {
			best, bestScore = delimiter, score
		}
	}
	return best
}

// commonestWidth counts rows of one cell, such as titles, at a third.
func commonestWidth(widths []int) (width, rows int) {
	counts, best := map[int]int{}, 0
	for _, w := range widths {
		counts[w]++
		weight := counts[w]
		if w > 1 {
			weight *= 3
		}
		if weight > best || weight == best && w > width {
			width, rows, best = w, counts[w], weight
		}
	}
	return width, rows
}

// split finds the header, and keeps the well-formed rows below it.
func (s *sample) split(head records.Block) {
	var above, widths []int
	eachRow(head, s.complete, s.dialect, func(p *records.Parser, rowsAbove int) bool {
		if p.Flaws == 0 && bytes.IndexByte(p.Raw(), 0) < 0 {
			if s.rows = append(s.rows, toStrings(p.Cells)); len(s.rows) <= topRows {
				above, widths = append(above, rowsAbove), append(widths, len(p.Cells))
			}
		}
		return true
	})
	if len(s.rows) == 0 {
		return
	}
	width, _ := commonestWidth(widths)
	first := firstFullRow(s.rows[:len(widths)], width)
	s.titleRows, s.header, s.rows = above[first], s.rows[first], s.rows[first:]
	if s.headerless = looksLikeData(s.header); s.headerless {
		s.header = make([]string, len(s.header))
		for i := range s.header {
			s.header[i] = fmt.Sprintf("column_%d", i+1)
		}
	}
	for len(s.header) > 1 && s.header[len(s.header)-1] == "" {
		s.header = s.header[:len(s.header)-1]
	}
	s.rows = slices.DeleteFunc(s.rows, func(row []string) bool {
		return len(row) < len(s.header) || slices.ContainsFunc(row[min(max(width, len(s.header)), len(row)):], isFilled) ||
			slices.Equal(row[:len(s.header)], s.header)
	})
}

// toStrings copies a row in one allocation.
func toStrings(cells [][]byte) []string {
	joined, row := string(bytes.Join(cells, nil)), make([]string, len(cells))
	for i, cell := range cells {
		row[i], joined = joined[:len(cell)], joined[len(cell):]
	}
	return row
}

// firstFullRow passes over titles, which fill few of the table's cells.
func firstFullRow(rows [][]string, width int) int {
	most := 0
	for _, row := range rows {
		most = max(most, min(width, countFunc(row, isFilled)))
	}
	// A header has no gaps, but for an index column; so a row such as
	// "Region:,North," gives way to a full row of words just below it.
	full := func(row []string) bool { return countFunc(row, isFilled) >= most }
	first := slices.IndexFunc(rows, func(row []string) bool {
		return 2*countFunc(row, isFilled) > most || len(row) == width && row[0] == "" && most == 2
	})
	if next := slices.IndexFunc(rows, full); next > first && rows[first][0] != "" && !slices.ContainsFunc(rows[next], valueForm.MatchString) {
		return next
	}
	return max(first, 0)
}

var (
	valueForm = regexp.MustCompile(`^[-+]?\d[\d.,:/TZ +-]*$|^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	// periodForm matches the years and dates that head the columns of a wide table.
	periodForm = regexp.MustCompile(`^(19|20)\d\d$|^\d+[-/]\d+([-/]\d+)?$`)
)

// looksLikeData reports whether a first row has numbers or dates for names.
func looksLikeData(row []string) bool {
	values, periods := countFunc(row, valueForm.MatchString), countFunc(row, periodForm.MatchString)
	wideTable := values == periods && periods > 1 && !valueForm.MatchString(row[0])
	return 4*values >= len(row) && !wideTable || valueForm.MatchString(row[0])
}

func isFilled(text string) bool { return text != "" }

func countFunc[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

func (s *source) chooseDialect() {
	first := s.files[0]
	s.csv.NoHeader = first.headerless
	s.csv.BackslashEscape = slices.ContainsFunc(s.files, func(f *sample) bool { return f.dialect.Backslash })
	// A delimiter that the header reveals stays undeclared, so that it may change.
	switch delimiter := first.dialect.Delimiter; {
	case slices.ContainsFunc(s.files, func(f *sample) bool { return f.dialect.Delimiter != delimiter }):
		s.note("csv", "The files differ in their delimiter, which is found from each one's header.")
	case first.headerless:
		s.csv.Delimiter = delimiter
	case delimiter != ',':
		s.note("csv", "The delimiter is %q. It is found from each header, so it needs no setting.", delimiter)
	}
	if first.headerless {
		s.note("csv", "Is it right that the files have no header? If so, give the columns better names.")
	}
	if legacy := countFunc(s.files, func(f *sample) bool { return f.legacy }); legacy > 0 {
		s.note("csv", "Not UTF-8, so read as Windows-1252: %s. Do accents look right? If not, set encoding.", words.PluralUngrouped(legacy, "file"))
	}
}
