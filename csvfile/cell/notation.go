package cell

import "github.com/tidemark/tidemark/schema"

// notation is how a file spells the values of one column.
type notation struct {
	kind             schema.Type
	precision, scale int

	// decimalMark is the declared one, or 0.
	decimalMark byte
	// pointMayGroup gives 1.500 two readings when no mark is declared.
	pointMayGroup bool
	fixed         fixedPoint
	// isKey refuses an int that a spreadsheet has shortened: it would merge rows.
	isKey bool
	unit  string
	// digits is scratch space for a number's significant digits.
	digits []byte

	// trueWords and falseWords each replace the built-in spellings, unless empty.
	trueWords, falseWords []string

	formats   []*format
	dateOrder string
	// centuryStart is the first year that yy spells.
	centuryStart int
	// zone is nil for UTC.
	zone *zone
	// months holds those met lately, by a hash of their text. It is nil unless
	// ISO dates may take the short cut.
	months *months
}

// plainNotation reads canonical text, whatever the source's files look like.
func plainNotation(column *schema.Column) *notation {
	return &notation{kind: column.Type, precision: column.Precision, scale: column.Scale, decimalMark: '.'}
}

// parse appends the value that text spells to v, unless there is a fault.
func (n *notation) parse(text []byte, v *Vector) (fault fault) {
	var whole int64
	switch n.kind {
	case schema.String:
		if fault = checkStorable(text); fault == none {
			v.AppendBytes(text)
		}
		return fault
	case schema.Decimal:
		return appendParsed(text, n.parseDecimal, v.appendDecimal)
	case schema.Float:
		return appendParsed(text, n.parseFloat, v.appendFloat)
	case schema.UUID:
		return appendParsed(text, parseUUID, v.appendUUID)
	case schema.Int:
		whole, fault = n.parseInt(text)
	case schema.Bool:
		whole, fault = n.parseBool(text)
	case schema.Date, schema.Timestamp:
		whole, fault = n.parseTime(text)
	}
	if fault == none {
		v.AppendInt(whole)
	}
	return fault
}

func appendParsed[T any](text []byte, parse func([]byte) (T, fault), add func(T)) fault {
	value, fault := parse(text)
	if fault == none {
		add(value)
	}
	return fault
}
