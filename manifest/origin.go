package manifest

import (
	"fmt"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// maxPosition is the most columns that a file's header may have.
const maxPosition = 16384

// origin reads the settings that say where a column's values come from.
func (s *settings) origin(column *schema.Column, typed bool) {
	column.Position, _ = s.number("position", 1, maxPosition)
	if re := s.regexp("from_file"); re != nil {
		if column.FromFile = re.String(); re.NumSubexp() == 0 {
			s.fail(s.at("from_file"), "from_file has no group", `put parentheses around the part that is the value, as in 'sales-(\d+)'`)
		}
		s.excludes("from_file", "position")
	}
	column.From = schema.Origin(s.choice("from", "file", "line", "occurrence") + 1)
	if column.From == schema.OriginCell {
		return
	}
	s.excludes("from", "from_file", "position", "aliases", "default", "unit")
	if column.From == schema.OriginOccurrence {
		// Only valid rows are counted, so no rule can judge the count.
		s.excludes("from: occurrence", "min", "max", "enum")
	}
	want := schema.Int
	if column.From == schema.OriginFile {
		want = schema.String
	}
	if typed && column.Type != want {
		s.fail(s.at("type"), fmt.Sprintf("from: %s does not fit type %s", column.From, column.Type), "write type: "+want.String())
	}
}

// excludes reports each of the other settings that is there.
func (s *settings) excludes(setting string, others ...string) {
	for _, other := range others {
		if s.has(other) {
			s.fail(s.at(other), other+" does not go with "+setting, "remove one of the two")
			delete(s.nodes, other)
		}
	}
}

// checkAgainstEarlier refuses an origin that only one column of a source can have.
func (s *settings) checkAgainstEarlier(column schema.Column, earlier []schema.Column) {
	for _, other := range earlier {
		switch {
		case column.Position != 0 && column.Position == other.Position:
			s.fail(s.at("position"), fmt.Sprintf("position %d already fills column %s", column.Position, words.Quote(other.Name)), "a cell can fill only one column, so change one of the two")
		case column.From == schema.OriginOccurrence && other.From == column.From:
			s.fail(s.at("from"), "column "+words.Quote(other.Name)+" already counts occurrences", "remove one of the two")
		default:
			continue
		}
		return
	}
}
