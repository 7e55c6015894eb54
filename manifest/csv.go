package manifest

import (
	"math"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.
	"unicode"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

func (s *settings) csv() schema.CSV {
	s = s.open(s.nodes["csv"], csvSection)
	if s == nil {
		return schema.CSV{}
	}
	form := schema.CSV{
		Delimiter:       s.delimiter(),
		BackslashEscape: s.choice("escape", `"`, `\`) == 1,
		Encoding:        s.encoding(),
		Decimal:         []byte{0, '.', ','}[s.choice("decimal", ".", ",")+1],
		NoHeader:        !s.flag("header", true),
		DateOrder:       []string{"", "dmy", "mdy"}[s.choice("date_order", "dmy", "mdy")+1],
		Timezone:        s.timezone(),
	}
	form.SkipRows, _ = s.number("skip_rows", 0, math.MaxInt32)
	for _, item := range s.list("nulls") {
		if text := strings.TrimSpace(item.text); text != "" {
			form.Nulls = append(form.Nulls, text)
		}
	}
	return form
}

func (s *settings) delimiter() byte {
	text, ok := s.text("delimiter")
	switch {
	case !ok:
		return 0
	case text == "tab" || text == `\t`:
		return '\t'
	case len(text) > 1 || strings.ContainsAny(text, "\"\\\r\n\x00") || unicode.IsLetter(rune(text[0])) || unicode.IsDigit(rune(text[0])):
		s.fail(s.at("delimiter"), "delimiter cannot be "+words.Quote(text), `write tab, or one ASCII character in quotes, such as ";"`)
		return 0
	}
	return text[0]
}

// commonEncodings are spellings from Python, Java and editors that IANA lacks.
var commonEncodings = map[string]string{
	"utf8": "utf-8", "utf-8-sig": "utf-8", "utf-8-bom": "utf-8", "utf16": "utf-16", "utf-16-le": "utf-16le", "utf-16-be": "utf-16be",
	"ascii": "us-ascii", "latin-1": "iso-8859-1", "latin9": "iso-8859-15", "shift-jis": "shift_jis", "sjis": "shift_jis", "cp932": "shift_jis",
	"gb2312": "gbk", "cp949": "euc-kr", "macroman": "macintosh", "mac-roman": "macintosh",
}

func (s *settings) encoding() string {
	text, ok := s.text("encoding")
	if !ok {
		return ""
	}
	name := strings.ToLower(text)
	if common, ok := commonEncodings[name]; ok {
		name = common
	} else if page, ok := strings.CutPrefix(name, "cp125"); ok {
		name = "windows-125" + page
	}
	if encoding, err := ianaindex.IANA.Encoding(name); err == nil && encoding != nil {
		if name, err = ianaindex.MIME.Name(encoding); err == nil {
			return strings.ToLower(name)
		}
	}
	s.fail(s.at("encoding"), "unknown encoding "+words.Quote(text), "use an IANA name, such as utf-8, utf-16le, windows-1252, iso-8859-1 or shift_jis")
	return ""
}

func (s *settings) timezone() string {
	name, ok := s.text("timezone")
	if !ok {
		return ""
	}
	// A local zone would make a table depend on the machine that loads it.
	if _, err := time.LoadLocation(name); err != nil || strings.HasPrefix(strings.ToLower(name), "local") {
		s.fail(s.at("timezone"), "unknown time zone "+words.Quote(name), "use an IANA name, such as Europe/Lisbon, America/New_York or UTC")
		return ""
	}
	return name
}
