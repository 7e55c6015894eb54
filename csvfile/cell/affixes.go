package cell

import (
	"bytes"

	"github.com/tidemark/tidemark/internal/records"
)

const minusSign = "\u2212"

// cutAffixes takes a number's sign and unit off. Either may be the outer one,
// as in -$5 and $-5. A second sign or unit stays, and spoils the number.
func (n *notation) cutAffixes(text []byte) (rest []byte, negative bool) {
	if n.unit == "" {
		return cutAnySign(text)
	}
	if rest, found := cutUnit(text, n.unit); found {
		return cutAnySign(rest)
	}
	rest, negative = cutAnySign(text)
	if inner, found := cutUnit(records.Trim(rest), n.unit); found {
		return inner, negative
	}
	return rest, negative
}

func cutUnit(text []byte, unit string) (rest []byte, found bool) {
	if rest, found = bytes.CutPrefix(text, []byte(unit)); !found {
		rest, found = bytes.CutSuffix(text, []byte(unit))
	}
	return records.Trim(rest), found
}

// cutAnySign also knows how accounts write a negative number: (7.25) and 9.10-.
func cutAnySign(text []byte) (rest []byte, negative bool) {
	if rest, negative = cutSign(text); len(rest) < len(text) || len(text) < 2 {
		return rest, negative
	}
	switch last := len(text) - 1; {
	case text[0] == '(' && text[last] == ')':
		return records.Trim(text[1:last]), true
	case text[last] == '-':
		return text[:last], true
	}
	return bytes.CutSuffix(text, []byte(minusSign))
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return bytes.CutPrefix(text, []byte(minusSign))
}
