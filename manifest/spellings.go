package manifest

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// This file reads the settings that say how the files spell a column's values.

func (s *settings) unit(column *schema.Column) {
	text, ok := s.text("unit")
	if !ok {
		return
	}
	// A unit that could be read as part of the number would change its value.
	unit := strings.TrimSpace(text)
	if unit == "" || strings.ContainsAny(unit[:1], "0123456789.,") || strings.ContainsAny(unit, "+-\u2212()") || strings.EqualFold(unit, "e") {
		s.fail(s.at("unit"), "unit cannot be "+words.Quote(text), `write a sign or code that is no part of a number, such as "$", EUR or "%"`)
		return
	}
	column.Unit = unit
}

func (s *settings) boolWords(column *schema.Column) {
	column.TrueValues = s.spellings("true_values", "false", nil)
	column.FalseValues = s.spellings("false_values", "true", column.TrueValues)
}

// spellings reads the words for one bool. They may not be the other's name, or its words.
func (s *settings) spellings(setting, other string, taken []string) (found []string) {
	for _, item := range s.filledList(setting) {
		word := strings.TrimSpace(item.text)
		same := func(text string) bool { return strings.EqualFold(text, word) }
		switch {
		case word == "" || same("null") || word == `\N`:
			s.fail(item.position, setting+" lists "+words.Quote(item.text)+", which is NULL", "remove it, and give the column a default for such cells")
		case same(other) || slices.ContainsFunc(taken, same):
			s.fail(item.position, setting+" lists "+words.Quote(word)+", which already means "+other, "remove it; letter case does not count")
		default:
			found = append(found, word)
		}
	}
	return found
}
