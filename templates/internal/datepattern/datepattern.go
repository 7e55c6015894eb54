// Package datepattern splits date patterns such as M/d/yyyy H:mm, so that a
// target can respell them.
package datepattern

import "strings"

// Token is a field such as yyyy, or else literal text.
type Token struct {
	Field   string
	Literal string
}

// IsCount reports whether a format names a count of time, and is no pattern.
func IsCount(format string) bool {
	return format == "epoch_seconds" || format == "epoch_millis" || format == "excel_serial"
}

// Split returns a pattern's tokens. Text between single quotes is literal, and
// two single quotes are one.
func Split(pattern string) []Token {
	var tokens []Token
	quoted := false
	for rest := []rune(pattern); len(rest) > 0; {
		first, width := rest[0], 1
		switch {
		case first == '\'' && len(rest) > 1 && rest[1] == '\'':
			tokens, width = append(tokens, Token{Literal: "'"}), 2
		case first == '\'':
			quoted = !quoted
		case !quoted && first != 'T' && ('a' <= first && first <= 'z' || 'A' <= first && first <= 'Z'):
			for width < len(rest) && rest[width] == first {
				width++
			}
			tokens = append(tokens, Token{Field: strings.Repeat(string(first), width)})
		default:
			tokens = append(tokens, Token{Literal: string(first)})
		}
		rest = rest[width:]
	}
	return tokens
}
