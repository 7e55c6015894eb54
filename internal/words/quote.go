package words

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxQuoted is how many bytes of a user's text a message shows.
const maxQuoted = 80

// Quote shows a user's text in a message: in quotes, with control characters
// escaped, and cut short if it is long.
func Quote(text string) string {
	start, ellipsis := shorten(text)
	return strconv.Quote(start) + ellipsis
}

// QuoteIfNeeded is [Quote] for a value in a list such as id=7 name="a b". It
// leaves out the quotes where the value cannot be misread.
func QuoteIfNeeded(text string) string {
	start, ellipsis := shorten(text)
	if start == "" || start == "NULL" || strings.ContainsAny(start, " \t\r\n\"=,;") {
		return Quote(text)
	}
	return start + ellipsis
}

// shorten cuts a long text between two characters.
func shorten(text string) (start, ellipsis string) {
	if len(text) <= maxQuoted {
		return text, ""
	}
	end := maxQuoted
	for end > maxQuoted-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], "…"
}
