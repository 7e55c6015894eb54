package infer

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// maxColumns leaves room, under a manifest's limit, for a date from the path.
const maxColumns = 999

// column is a drafted column, and where each file has it.
type column struct {
	schema.Column
	// headers holds its spellings, the latest first.
	headers   []string
	positions map[*sample]int
	// fromPath holds each file's value, for a from_file column.
	fromPath map[*sample]string
	notes    []string
}

func (c *column) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

func (c *column) isTime() bool { return c.Type == schema.Date || c.Type == schema.Timestamp }

// in returns a function that gives the column's cell in a row of the file.
func (c *column) in(f *sample) func(row []string) string {
	if position, ok := c.positions[f]; ok {
		return func(row []string) string { return row[position] }
	}
	constant := c.fromPath[f]
	return func([]string) string { return constant }
}

// cells yields the column's cell in every row of the source.
func (s *source) cells(c *column) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range s.files {
			cell := c.in(f)
			for _, row := range f.rows {
				if !yield(cell(row)) {
					return
				}
			}
		}
	}
}

func (s *source) countCells(c *column, counts func(string) bool) (n int) {
	for text := range s.cells(c) {
		if counts(text) {
			n++
		}
	}
	return n
}

// negligible reports whether so few rows are more likely mistakes than the rule.
func (s *source) negligible(rows int) bool {
	all := 0
	for _, f := range s.files {
		all += len(f.rows)
	}
	return 1000*rows <= all
}

// values returns the column's distinct values, sorted.
func (s *source) values(c *column) []string {
	seen := map[string]bool{}
	for text := range s.cells(c) {
		seen[text] = true
	}
	delete(seen, "")
	return slices.Sorted(maps.Keys(seen))
}

// alignColumns gives the source a column for each header, in the order of the
// latest file. Spellings that the reader takes as one are one.
func (s *source) alignColumns() {
	clashing := s.clashingNames()
	byIdentity := map[string]*column{}
	for _, f := range slices.Backward(s.files) {
		for position, header := range f.header {
			identity := records.Fold(header)
			if identity == "" || clashing[identity] {
				identity = strings.ToLower(header)
			}
			c := byIdentity[identity]
			if c == nil {
				c = &column{positions: map[*sample]int{}}
				byIdentity[identity], s.columns = c, append(s.columns, c)
			}
			if !slices.Contains(c.headers, header) {
				c.headers = append(c.headers, header)
			}
			if _, twice := c.positions[f]; twice && header != "" && len(c.notes) == 0 {
				c.note("%s has this header twice. Can it be renamed there?", f.path)
			} else if !twice {
				c.positions[f] = position
			}
		}
	}
	s.columns = slices.DeleteFunc(s.columns, func(c *column) bool { return c.headers[0] == "" })
	if len(s.columns) > maxColumns {
		s.note("columns", "Only the first %d of %d columns are here. Which are needed?", maxColumns, len(s.columns))
		s.columns = s.columns[:maxColumns]
	}
	s.mergeRenamed()
	s.nameColumns(clashing)
}

// clashingNames returns what two headers of one file both fold to.
func (s *source) clashingNames() map[string]bool {
	clashing := map[string]bool{}
	for _, f := range s.files {
		seen := map[string]bool{}
		for _, header := range f.header {
			folded := records.Fold(header)
			clashing[folded] = clashing[folded] || seen[folded]
			seen[folded] = true
		}
	}
	return clashing
}

// nameColumns names each column after its commonest header, and makes an alias
// of every header that the name alone would not find.
func (s *source) nameColumns(clashing map[string]bool) {
	// A column's name must not equal another column's header, or the reader would match the
	// wrong one.
	owners, names := map[string]*column{}, namer{}
	for _, c := range s.columns {
		for _, header := range c.headers {
			owners[strings.ToLower(header)] = c
		}
	}
	for i, c := range s.columns {
		base := cmp.Or(identifier(c.commonestHeader()), fmt.Sprintf("column_%d", i+1))
		for c.Name = names.unique(base); owners[c.Name] != nil && owners[c.Name] != c; {
			c.Name = names.unique(base)
		}
		found := []string{records.Fold(c.Name)}
		for _, header := range c.headers {
			if folded := records.Fold(header); header != c.Name && (folded == "" || clashing[folded] || !slices.Contains(found, folded)) {
				c.Aliases, found = append(c.Aliases, header), append(found, folded)
			}
		}
		if missing := len(s.files) - len(c.positions); missing > 0 {
			c.note("Missing from %d of %s.", missing, words.PluralUngrouped(len(s.files), "file"))
		}
	}
}

func (c *column) commonestHeader() string {
	files := map[string]int{}
	for f, position := range c.positions {
		files[f.header[position]]++
	}
	return slices.MaxFunc(c.headers, func(a, b string) int { return cmp.Compare(files[a], files[b]) })
}
