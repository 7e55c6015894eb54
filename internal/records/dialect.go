package records

import (
	"bytes"
	"cmp"
)

const bom = "\uFEFF"

// tailBytes is how much of a text's end is searched first for its last whole record.
const tailBytes = 4 << 10

// NoQuote is the quote of a dialect that has none: no UTF-8 text holds this byte.
const NoQuote = 0xFF

// Dialect says how cells are written. A quote opens a cell only at its start,
// padding aside; anywhere else it is text.
type Dialect struct {
	// Delimiter is an ASCII character, or 0 if LongDelimiter holds other text.
	Delimiter byte
	// Backslash reads \" and \\ inside a quoted cell, besides a doubled quote.
	Backslash bool
	// Quote is an ASCII character or [NoQuote]; 0 is a double quote.
	Quote         byte
	LongDelimiter string
}

// NewDialect returns the dialect of a delimiter and a quote as a manifest spells them.
func NewDialect(delimiter, quote string, backslash bool) Dialect {
	d := Dialect{Backslash: backslash, LongDelimiter: delimiter}
	if len(delimiter) == 1 {
		d.Delimiter, d.LongDelimiter = delimiter[0], ""
	}
	switch quote {
	case "'":
		d.Quote = '\''
	case "none":
		d.Quote = NoQuote
	}
	return d
}

// DelimiterText returns the delimiter, whatever its length.
func (d *Dialect) DelimiterText() string {
	return cmp.Or(d.LongDelimiter, string(rune(d.Delimiter)))
}

// QuoteByte returns the quote, also if it is the default.
func (d *Dialect) QuoteByte() byte { return cmp.Or(d.Quote, '"') }

// hasLongDelimiter reports whether text starts with a delimiter of several bytes.
func (d *Dialect) hasLongDelimiter(text []byte) bool {
	n := len(d.LongDelimiter)
	return n > 0 && len(text) >= n && string(text[:n]) == d.LongDelimiter
}

// cellEnd returns the position of the next delimiter or line end, or the length of text.
func (d *Dialect) cellEnd(text []byte, i int) int {
	if d.LongDelimiter == "" {
		for delimiter := d.Delimiter; i < len(text) && text[i] != delimiter && !isLineEnd(text[i]); {
			i++
		}
		return i
	}
	for first := d.LongDelimiter[0]; i < len(text) && !isLineEnd(text[i]) && (text[i] != first || !d.hasLongDelimiter(text[i:])); {
		i++
	}
	return i
}

func (d *Dialect) delimiterSize() int { return max(1, len(d.LongDelimiter)) }

// Whole returns the length of the records that end within text, which starts
// at a record and may stop anywhere.
func (d *Dialect) Whole(text []byte) int {
	// A line feed may follow a last carriage return.
	text = bytes.TrimSuffix(text, []byte("\r"))
	// Where quotes are many, following them all would cost as much as parsing does.
	if from := d.outsideQuotes(text, max(0, len(text)-tailBytes)); from > 0 {
		if whole := d.wholeFrom(text, from); whole > 0 {
			return whole
		}
	}
	return d.wholeFrom(text, 0)
}

// outsideQuotes returns a position after from that is in no quoted cell,
// whatever came before, or 0. A lone quote that is not escaped and does not
// start a cell is followed by one: it either closes a cell or is text.
func (d *Dialect) outsideQuotes(text []byte, from int) int {
	for quote := d.QuoteByte(); d.LongDelimiter == ""; {
		i := bytes.IndexByte(text[from:], quote)
		if from += i + 1; i < 0 || from == len(text) {
			break
		}
		if before := text[:from-1]; !d.startsCell(before) && text[from-2] != quote && text[from-2] != '\\' && text[from] != quote {
			return from
		}
	}
	return 0
}

// wholeFrom is Whole for the line ends after from, which is in no quoted cell.
func (d *Dialect) wholeFrom(text []byte, from int) (whole int) {
	for from >= 0 {
		open := d.openingQuote(text, from)
		for i := open; i > from; i-- {
			if isLineEnd(text[i-1]) {
				whole = i
				break
			}
		}
		if open == len(text) {
			break
		}
		from = d.closingQuote(text, open+1)
	}
	return whole
}

// openingQuote returns the position of the next quote that opens a cell, or
// the length of text.
func (d *Dialect) openingQuote(text []byte, from int) int {
	for quote, short := d.QuoteByte(), d.LongDelimiter == ""; ; {
		// Where every cell is quoted, the next one opens right after a delimiter.
		if from+1 < len(text) && text[from] == d.Delimiter && text[from+1] == quote && short {
			return from + 1
		}
		i := bytes.IndexByte(text[from:], quote)
		if i < 0 {
			return len(text)
		}
		if before := text[:from+i]; short && d.startsCell(before) || !short && d.startsCellAfter(before, from) {
			return from + i
		}
		from += i + 1
	}
}

// startsCellAfter is startsCell for a long delimiter, which must be looked for
// forwards: ||| is || and then |. From is 0, or follows a quote.
func (d *Dialect) startsCellAfter(before []byte, from int) bool {
	starts := from == 0
	if i := bytes.LastIndexAny(before[from:], "\r\n"); i >= 0 {
		from, starts = from+i+1, true
	}
	for end := d.cellEnd(before, from); end < len(before); end = d.cellEnd(before, from) {
		from, starts = end+len(d.LongDelimiter), true
	}
	return starts && d.skipPadding(before, from) == len(before)
}

// startsCell reports whether only padding lies between a cell's start and the
// end of before.
func (d *Dialect) startsCell(before []byte) bool {
	for len(before) > 0 {
		switch last := before[len(before)-1]; {
		case last == d.Delimiter || isLineEnd(last):
			return true
		case d.pads(last):
			before = before[:len(before)-1]
		case bytes.HasSuffix(before, []byte(bom)):
			before = before[:len(before)-len(bom)]
		default:
			return false
		}
	}
	return true
}

// skipPadding is the forward twin of startsCell. Files joined end to end leave
// a byte order mark in front of a cell.
func (d *Dialect) skipPadding(text []byte, i int) int {
	for i < len(text) {
		switch {
		case d.pads(text[i]) && !d.hasLongDelimiter(text[i:]):
			i++
		case text[i] == bom[0] && bytes.HasPrefix(text[i:], []byte(bom)) && !d.hasLongDelimiter(text[i:]):
			i += len(bom)
		default:
			return i
		}
	}
	return i
}

func (d *Dialect) pads(c byte) bool { return (c == ' ' || c == '\t') && c != d.Delimiter }

// closingQuote returns the position after the quote that closes a cell whose
// content starts at from, or -1.
func (d *Dialect) closingQuote(text []byte, from int) int {
	for quote := d.QuoteByte(); ; {
		i := bytes.IndexByte(text[from:], quote)
		if i < 0 {
			return -1
		}
		escaped := d.Backslash && endsInEscape(text[from:from+i])
		from += i + 1
		switch {
		case escaped:
		case from < len(text) && text[from] == quote:
			from++
		default:
			return from
		}
	}
}

func endsInEscape(text []byte) bool {
	return (len(text)-len(bytes.TrimRight(text, `\`)))%2 == 1
}

// unescape appends the content of a quoted cell to dst. A backslash before
// anything but a quote or a backslash is text, as in C:\temp.
func (d *Dialect) unescape(dst, content []byte) []byte {
	for i, quote := 0, d.QuoteByte(); i < len(content); i++ {
		c := content[i]
		if c == quote || d.Backslash && c == '\\' && i+1 < len(content) && (content[i+1] == quote || content[i+1] == '\\') {
			i++
		}
		dst = append(dst, content[i])
	}
	return dst
}

func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

// countLines counts line ends: LF, CRLF and a lone CR.
func countLines(text []byte) int64 {
	n := bytes.Count(text, []byte("\n"))
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return int64(n)
		}
		if text = text[i+1:]; len(text) == 0 || text[0] != '\n' {
			n++
		}
	}
}

// DeclaredDelimiter returns the delimiter that a first line such as sep=;
// names, or 0. The line may be quoted, or padded to the width of the table.
func DeclaredDelimiter(text []byte) byte {
	text = bytes.TrimPrefix(text, []byte(`"`))
	const size = len("sep=;")
	if len(text) < size || !bytes.EqualFold(text[:size-1], []byte("sep=")) {
		return 0
	}
	delimiter := text[size-1]
	rest := bytes.TrimLeft(text[size:], `" `+Delimiters)
	if len(rest) > 0 && !isLineEnd(rest[0]) || isLineEnd(delimiter) || delimiter == '"' || delimiter >= 0x80 {
		return 0
	}
	return delimiter
}
