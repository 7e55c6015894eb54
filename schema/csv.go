package schema

// CSV holds what a manifest declares about the form of a source's files.
type CSV struct {
	// Delimiter is an ASCII character, and LongDelimiter any other text. At
	// most one is set; with neither, the delimiter is found from the header.
	Delimiter     byte
	LongDelimiter string `json:",omitempty"`
	// Quote is a double quote, a single quote or "none". Empty is a double quote
	// too, but then a file whose quotes may be text is held or warned of.
	Quote string `json:",omitempty"`
	// BackslashEscape reads \" as a quote inside a quoted cell.
	BackslashEscape bool
	// Encoding is a lower-case IANA name such as utf-8; empty detects it.
	Encoding string
	// Decimal is '.' or ','; 0 accepts whatever has only one reading.
	Decimal byte
	// NoHeader matches columns by position.
	NoHeader bool
	SkipRows int
	// Footer is a regular expression for records that are not data. A group named
	// rows, or after a numeric column, is a control total.
	Footer string `json:",omitempty"`
	// CenturyStart is the first of the hundred years that yy spells; 0 is 2000.
	CenturyStart int `json:",omitempty"`
	// DateOrder is "dmy", "mdy" or empty.
	DateOrder string
	// Timezone is the IANA zone of times without an offset; empty is UTC.
	Timezone string
	// Nulls are spellings of NULL, besides the empty cell.
	Nulls []string
}

// DelimiterText returns the declared delimiter, whatever its length, or "".
func (c CSV) DelimiterText() string {
	if c.Delimiter != 0 {
		return string(rune(c.Delimiter))
	}
	return c.LongDelimiter
}
