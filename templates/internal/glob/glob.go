// Package glob takes a source's file pattern apart for targets that match
// paths in another language.
package glob

import (
	"errors"
	"strings"
)

// Folder returns the start that the patterns share and that has no wildcard:
// empty, or a path that ends in a slash.
func Folder(patterns ...string) string {
	folder := patterns[0]
	if wild := strings.IndexAny(folder, `*?[{\`); wild >= 0 {
		folder = folder[:wild]
	}
	for _, pattern := range patterns {
		for !strings.HasPrefix(pattern, folder) {
			folder = folder[:len(folder)-1]
		}
	}
	return folder[:strings.LastIndexByte(folder, '/')+1]
}

// Plain returns patterns that together match the same paths, and in which only
// *, ? and ** are special.
func Plain(pattern string) ([]string, error) {
	return expand("", pattern)
}

const maxAlternatives = 1000

func expand(done, rest string) ([]string, error) {
	special := strings.IndexAny(rest, `[{\`)
	if special < 0 {
		return []string{done + rest}, nil
	}
	done += rest[:special]
	choices, rest, err := cutChoices(rest[special:])
	if err != nil {
		return nil, err
	}
	var patterns []string
	for _, choice := range choices {
		more, err := expand(done+choice.literal, choice.pattern+rest)
		if err != nil {
			return nil, err
		}
		if patterns = append(patterns, more...); len(patterns) > maxAlternatives {
			return nil, errors.New("it has over 1000 alternatives; use * or ?")
		}
	}
	return patterns, nil
}

type choice struct{ literal, pattern string }

// cutChoices reads the escape, {a,b} or [a-z] at the start of a pattern.
func cutChoices(pattern string) (choices []choice, rest string, err error) {
	switch pattern[0] {
	case '\\':
		if len(pattern) > 1 && pattern[1] != '*' && pattern[1] != '?' {
			return []choice{{literal: pattern[1:2]}}, pattern[2:], nil
		}
	case '[':
		class, rest, closed := strings.Cut(pattern[1:], "]")
		if closed && class != "" && !strings.ContainsAny(class, `!^\*?`) {
			return members([]rune(class)), rest, nil
		}
	case '{':
		depth, start := 0, 1
		for i := 0; i < len(pattern); i++ {
			switch c := pattern[i]; {
			case c == '\\':
				i++
			case c == '{':
				depth++
			case c == ',' && depth == 1:
				choices, start = append(choices, choice{pattern: pattern[start:i]}), i+1
			case c == '}' && depth == 1:
				return append(choices, choice{pattern: pattern[start:i]}), pattern[i+1:], nil
			case c == '}':
				depth--
			}
		}
	}
	return nil, "", errors.New("it has a negated class or a literal * or ?; use *, ?, **, [a-z] and {a,b}")
}

func members(class []rune) []choice {
	var choices []choice
	for i := 0; i < len(class); i++ {
		first, last := class[i], class[i]
		if i+2 < len(class) && class[i+1] == '-' {
			last, i = class[i+2], i+2
		}
		for r := first; r <= last; r++ {
			choices = append(choices, choice{literal: string(r)})
		}
	}
	return choices
}
