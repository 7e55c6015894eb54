package manifest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"
)

const (
	maxBytes   = 2 << 20
	maxMarks   = 400_000  // punctuation, which bounds the lexer's memory
	maxValues  = 500_000  // after aliases are expanded
	maxText    = 16 << 20 // bytes in those values
	maxDepth   = 32
	maxEntries = 2000 // in one mapping
	maxKey     = 256  // bytes in the name of a setting
	maxColumns = 1000
	maxGlobs   = 100
	maxErrors  = 100
)

func (r *reader) checkMarks(text string) bool {
	marks := 0
	for _, mark := range ",:-?[]{}#&*!|>'\"" {
		marks += strings.Count(text, string(mark))
	}
	if marks > maxMarks {
		r.fail(top, fmt.Sprintf("the manifest has more than %d punctuation marks", maxMarks), "share settings with anchors, or split it")
	}
	return marks <= maxMarks
}

// checkShape refuses what would cost the YAML parser quadratic time or memory:
// it recurses on each level and each key, copies the path of keys into every
// node, and moves all later tokens for each missing value.
func (r *reader) checkShape(tokens token.Tokens) bool {
	var s shape
	tokens = slices.DeleteFunc(slices.Clone(tokens), func(t *token.Token) bool { return t.Type == token.CommentType })
	for i := 1; i < len(tokens); i++ {
		before, t := tokens[max(i-2, 0)], tokens[i-1]
		s.enter(before, t)
		if s.lacksValue(before, t, tokens[i]) {
			s.blanks++
		}
		switch at := positionOf(t); {
		case t.Type == token.MappingValueType && len(before.Value) > maxKey:
			r.fail(positionOf(before), fmt.Sprintf("this name is longer than %d bytes", maxKey), "shorten it")
		case len(s.blocks)+len(s.flows)+s.prefixes > maxDepth:
			r.fail(at, fmt.Sprintf("settings are nested more than %d deep", maxDepth), "check the brackets and the indentation")
		case len(s.blocks) > 0 && s.blocks[len(s.blocks)-1].entries > maxEntries:
			r.fail(at, fmt.Sprintf("more than %d entries in one place", maxEntries), "split the manifest")
		case s.blanks > maxEntries:
			r.fail(at, fmt.Sprintf("more than %d entries have no value", maxEntries), "fill them in, or remove them")
		default:
			continue
		}
		return false
	}
	return true
}

// shape follows the nesting of tokens.
type shape struct {
	blocks []block
	// flows holds the open brackets and braces.
	flows []token.Type
	// prefixes counts the anchors and tags before one value.
	prefixes int
	blanks   int
}

type block struct{ column, entries int }

func (s *shape) enter(before, t *token.Token) {
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		s.flows = append(s.flows, t.Type)
	case token.SequenceEndType, token.MappingEndType:
		s.flows = s.flows[:max(len(s.flows)-1, 0)]
	case token.AnchorType, token.TagType:
		s.prefixes++
	case token.CollectEntryType:
		s.prefixes = 0
	case token.SequenceEntryType:
		s.enterBlock(t, 0)
	case token.MappingKeyType:
		s.enterBlock(t, 1)
	case token.MappingValueType:
		s.enterBlock(before, 1)
	}
}

func (s *shape) enterBlock(start *token.Token, entries int) {
	if s.prefixes = 0; len(s.flows) > 0 {
		return
	}
	column := start.Position.Column
	s.blocks = slices.DeleteFunc(s.blocks, func(b block) bool { return b.column > column })
	if len(s.blocks) == 0 || s.blocks[len(s.blocks)-1].column < column {
		s.blocks = append(s.blocks, block{column: column})
	}
	s.blocks[len(s.blocks)-1].entries += entries
}

// lacksValue reports whether an entry ends at t with no value.
func (s *shape) lacksValue(before, t, next *token.Token) bool {
	if len(s.flows) > 0 {
		ends := next.Type == token.CollectEntryType || next.Type == token.MappingEndType
		loneKey := s.flows[len(s.flows)-1] == token.MappingStartType && (before.Type == token.CollectEntryType || before.Type == token.MappingStartType)
		return ends && (t.Type == token.MappingValueType || loneKey)
	}
	if len(s.blocks) == 0 || next.Position.Line == t.Position.Line {
		return false
	}
	column := s.blocks[len(s.blocks)-1].column
	switch t.Type {
	case token.MappingValueType: // a list may stand directly under its key
		return next.Position.Column < column || next.Position.Column == column && next.Type != token.SequenceEntryType
	case token.SequenceEntryType, token.MappingKeyType:
		return next.Position.Column <= column
	}
	return false
}
