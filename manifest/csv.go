package manifest

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zone files.
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

func (s *settings) csv() schema.CSV {
	s = s.open(s.nodes["csv"], csvSection)
	if s == nil {
		return schema.CSV{}
	}
	form := schema.CSV{
		Quote:           []string{"", `"`, "'", "none"}[s.choice("quote", `"`, "'", "none")+1],
		BackslashEscape: s.choice("escape", `"`, `\`) == 1,
		Encoding:        s.encoding(),
		Decimal:         []byte{0, '.', ','}[s.choice("decimal", ".", ",")+1],
		NoHeader:        !s.flag("header", true),
		DateOrder:       []string{"", "dmy", "mdy"}[s.choice("date_order", "dmy", "mdy")+1],
		Timezone:        s.timezone(),
	}
	if delimiter := s.delimiter(form.Quote); len(delimiter) == 1 {
		form.Delimiter = delimiter[0]
	} else {
		form.LongDelimiter = delimiter
	}
	if form.Quote == "none" && form.BackslashEscape {
		s.fail(s.at("escape"), "escape applies inside quoted cells, and quote: none has none", "remove one of the two")
	}
	if footer := s.regexp("footer"); footer != nil {
		if form.Footer = footer.String(); footer.MatchString("") && footer.MatchString("\x01") {
			s.fail(s.at("footer"), "footer matches every record", "write what only a footer has, such as '^Total,'")
		}
	}
	form.CenturyStart, _ = s.number("century_start", 1, 9900)
	form.SkipRows, _ = s.number("skip_rows", 0, math.MaxInt32)
	for _, item := range s.list("nulls") {
		if text := strings.TrimSpace(item.text); text != "" {
			form.Nulls = append(form.Nulls, text)
		}
	}
	return form
}

// maxDelimiter counts characters.
const maxDelimiter = 8

// word matches a name such as "comma", written in place of the character.
var word = regexp.MustCompile(`^[A-Za-z0-9]+$`)

func (s *settings) delimiter(quote string) string {
	text, ok := s.text("delimiter")
	switch {
	case !ok:
	case text == "tab" || text == `\t`:
		return "\t"
	case utf8.RuneCountInString(text) > maxDelimiter || strings.ContainsAny(text, "\"\\\r\n\x00") || word.MatchString(text):
		s.fail(s.at("delimiter"), "delimiter cannot be "+words.Quote(text), fmt.Sprintf(`write tab, or up to %d characters in quotes, such as ";" or "~|~"`, maxDelimiter))
	case quote == "'" && strings.Contains(text, quote):
		s.fail(s.at("delimiter"), "delimiter "+words.Quote(text)+" holds the quote", "change one of the two")
	default:
		return text
	}
	return ""
}

// checkFooter demands that each named group is a control total, since a misspelled one would check nothing.
func (r *sourceReader) checkFooter() {
	if r.source.CSV.Footer == "" || r.incomplete {
		return
	}
	totals := []string{"rows"}
	for _, c := range r.source.Columns {
		if c.InFile() && (c.Type == schema.Int || c.Type == schema.Decimal || c.Type == schema.Float) {
			totals = append(totals, c.Name)
		}
	}
	at := r.at("csv")
	for _, e := range r.nodes["csv"].entries {
		if e.key.text == "footer" {
			at = e.value.position
		}
	}
	for _, name := range regexp.MustCompile(r.source.CSV.Footer).SubexpNames() {
		if name != "" && !slices.Contains(totals, name) {
			r.fail(at, "the footer's group "+words.Quote(name)+" is neither rows nor a numeric column of the files", suggest.Fix(name, totals))
		}
	}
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
