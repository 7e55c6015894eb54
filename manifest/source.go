package manifest

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// sourceReader reads the settings of a source that refer to its columns.
type sourceReader struct {
	*settings
	source *schema.Source
	// values reads each column's values; nil after a mistake in its type.
	values []*valueReader
	// incomplete is set if some column's name is not known.
	incomplete bool
}

func (s *settings) source(name string) (*schema.Source, []reference) {
	s.require("files", `a glob such as "files: sales/*.csv"`)
	s.require("key", `the columns that identify a row, such as "key: [id]"`)
	s.require("columns", `a list such as "columns: [{name: id, type: int}]"`)
	source := &schema.Source{
		Name:           name,
		Files:          s.glob(),
		Table:          s.table(name),
		RenamedFrom:    s.formerName(),
		Rewrites:       schema.Rewrites(s.choice("rewrites", "replace", "append") + 1),
		DuplicateKeys:  schema.DuplicateKeys(s.choice("duplicate_keys", "last", "hold") + 1),
		Snapshot:       s.flag("snapshot", false),
		MaxRejected:    s.share("max_rejected"),
		HoldNewColumns: s.choice("new_columns", "rescue", "hold") == 1,
		ExpectEvery:    s.duration("expect_every"),
		CSV:            s.csv(),
	}
	r := &sourceReader{settings: s, source: source}
	r.columns()
	source.Key = r.identifying("key", s.filledList("key"))
	source.SequenceBy = r.identifying("sequence_by", s.list("sequence_by"))
	if len(source.Key)+len(source.SequenceBy) > maxIdentifying {
		s.fail(s.at("key"), "key and sequence_by have more than "+strconv.Itoa(maxIdentifying)+" columns, which no index can hold", "use fewer")
	}
	r.deleteWhen()
	r.strategy()
	return source, r.references()
}

// maxIdentifying leaves the history's index, of at most 32 columns on SQL
// Server and PostgreSQL, room for rank, version and line.
const maxIdentifying = 29

func (s *settings) glob() string {
	before := len(s.errs)
	glob := s.landingPath("files")
	if len(s.errs) == before && !doublestar.ValidatePattern(glob) {
		s.fail(s.at("files"), "files "+words.Quote(glob)+" is not a valid glob", `close each [ and {, or write \[ for a real bracket`)
	}
	return glob
}

var percentage = regexp.MustCompile(`^(\d{1,3}(?:\.\d{1,12})?) ?%$|^(0)$`)

func (s *settings) share(name string) *float64 {
	text, ok := s.text(name)
	if !ok {
		return nil
	}
	if match := percentage.FindStringSubmatch(text); match != nil {
		// Exact division, so that 7% is the same number as 7.0/100 rows.
		exact, _ := new(big.Rat).SetString(match[1] + match[2])
		if share, _ := exact.Quo(exact, big.NewRat(100, 1)).Float64(); share <= 1 {
			return &share
		}
	}
	s.fail(s.at(name), name+" cannot be "+words.Quote(text), "write a percentage from 0% to 100%, with its sign")
	return nil
}

// find returns the index of the column that a setting names, or -1.
func (r *sourceReader) find(setting string, n *node) int {
	if n == nil || r.full() {
		return -1
	}
	i := r.source.ColumnIndex(n.text)
	if i < 0 && !r.incomplete {
		var names []string
		for _, column := range r.source.Columns {
			names = append(names, column.Name)
		}
		fix := suggest.Fix(n.text, names)
		if first, _, ok := strings.Cut(n.text, ","); ok && slices.Contains(names, first) {
			fix = "put a list in brackets"
		}
		r.fail(n.position, setting+" names "+words.Quote(n.text)+", which is not a column", fix)
	}
	return i
}

func (r *sourceReader) identifying(setting string, items []*node) []string {
	var names []string
	for _, item := range items {
		i := r.find(setting, item)
		switch {
		case i < 0:
		case slices.Contains(names, item.text):
			r.fail(item.position, setting+" lists "+words.Quote(item.text)+" twice", "remove one")
		case slices.Contains(r.source.Key, item.text):
			// All rows of a key tie on it, so sequence_by is the same without it.
		default:
			r.source.Columns[i].Required = true
			names = append(names, item.text)
		}
	}
	return names
}

func (r *sourceReader) deleteWhen() {
	s := r.open(r.nodes["delete_when"], deleteSection)
	if s == nil {
		return
	}
	s.require("column", `"column: op"`)
	s.require("values", `"values: [D]"`)
	items := s.filledList("values")
	i := r.find("delete_when", s.scalar("column"))
	if i < 0 || r.values[i] == nil {
		return
	}
	column := &r.source.Columns[i]
	r.source.DeleteWhen.Column = column.Name
	for _, item := range items {
		value, ok := r.values[i].read("delete_when value", item)
		if ok && len(column.Enum) > 0 && !slices.Contains(column.Enum, value) {
			r.fail(item.position, "delete_when value "+words.Quote(item.text)+" is not in the enum of "+words.Quote(column.Name), "add it there, or "+suggest.Fix(value, column.Enum))
		}
		r.source.DeleteWhen.Values = append(r.source.DeleteWhen.Values, value)
	}
}
