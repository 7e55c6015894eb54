package infer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

// This file proposes what changes no row, and suggests in comments what would.

// proposeWatermark prefers the time of the event, then of the change, then a numeric ID.
func (s *source) proposeWatermark() {
	s.watermark = cmp.Or(s.find(func(c *column) bool { return c.isTime() && c != s.sequenceBy && c.empties == 0 }), s.sequenceBy)
	if s.watermark == nil && len(s.key) == 1 && s.key[0].Type == schema.Int && s.key[0].isID() {
		s.watermark = s.key[0]
	}
	if s.watermark != nil {
		s.note("watermark", "For monitoring only: late rows load all the same.")
	}
}

var (
	deleteWords    = strings.Fields("d delete deleted")
	operationWords = append(strings.Fields("i u c r insert update upsert create"), deleteWords...)
	operationNames = strings.Fields("op operation action change cdc")
)

// operations returns a column's values, if it says what a change feed does with each row.
func (s *source) operations(c *column) []string {
	if c.Type != schema.String || c.longest > len("deleted") {
		return nil
	}
	values := s.values(c)
	has := func(words ...string) bool {
		return slices.ContainsFunc(values, func(text string) bool { return slices.Contains(words, strings.ToLower(text)) })
	}
	// C and D alone are more often credit and debit.
	if all(values, func(text string) bool { return slices.Contains(operationWords, strings.ToLower(text)) }) &&
		(c.nameHasWord(operationNames) || has("i", "insert", "u", "update", "upsert") && (len(values) > 1 || s.csv.NoHeader)) {
		return values
	}
	return nil
}

// marksDeletes reports whether a column is like deleted_at or is_deleted.
func (s *source) marksDeletes(c *column) bool {
	return c.nameHasWord(deletedWords) && (s.isFlag(c) || c.empties > 0 && c.Default == nil && (c.isTime() || c.nameHasWord(timeWords)))
}

func (s *source) isFlag(c *column) bool {
	return c.Type == schema.Bool || c.Type == schema.Int && all(s.values(c), func(text string) bool { return text == "0" || text == "1" })
}

// suggestDeleteColumn does not act on what it finds, since a wrong guess would delete rows.
func (s *source) suggestDeleteColumn() {
	suggest := func(c *column, condition string) {
		if s.key == nil {
			s.note("delete_when", "Does %s mark deleted rows? If so, add a key and:", c.Name)
		} else {
			s.note("delete_when", "Does %s mark deleted rows? If so, add:", c.Name)
		}
		s.note("delete_when", "delete_when: {column: %s, %s}", scalar(c.Name), condition)
	}
	for _, c := range s.columns {
		deletes := slices.DeleteFunc(s.operations(c), func(text string) bool { return !slices.Contains(deleteWords, strings.ToLower(text)) })
		switch {
		case len(deletes) > 0:
			suggest(c, "values: "+list(deletes))
		case !s.marksDeletes(c):
			continue
		case c.Type == schema.Bool:
			suggest(c, "values: [true]")
		case s.isFlag(c):
			suggest(c, "values: [1]")
		default:
			suggest(c, "not_null: true")
		}
		return
	}
}

// suggestReferences points out columns that have the name and the values of another source's key.
// A reference makes sources load together, which is the user's to decide.
func (s *source) suggestReferences(sources []*source) {
	var found []string
	for _, parent := range sources {
		if parent == s || len(parent.key) != 1 {
			continue
		}
		key := parent.key[0]
		for _, c := range s.columns {
			named := c.isID() && (c.idStem() != "" && isNamedAfter(parent.name, c.idStem()) || c.Name == key.Name && key.idStem() != "")
			if named && c.Type == key.Type && !slices.Equal(s.key, []*column{c}) && parent.hasMostOf(key, s.values(c)) {
				found = append(found, "{source: "+scalar(parent.name)+", columns: "+nameList(c)+"}")
			}
		}
	}
	if len(found) > 0 {
		s.note("references", "Do these columns hold other sources' keys? To load them together and count orphans, add:")
		s.note("references", "references: [%s]", strings.Join(found, ", "))
	}
}

// hasMostOf gives the benefit of the doubt to files that are too large for their samples.
func (s *source) hasMostOf(c *column, values []string) bool {
	own := s.values(c)
	shared := countFunc(values, func(text string) bool { _, found := slices.BinarySearch(own, text); return found })
	return shared > 0 && (2*shared > len(values) || !all(s.files, func(f *sample) bool { return f.complete }))
}
