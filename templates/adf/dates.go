package adf

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/templates/internal/datepattern"
)

// readTime respells a cell as year-month-day text, and converts that.
func (s *source) readTime(c column, cell string) (string, error) {
	convert := func(text string) string {
		if c.Type == schema.Date {
			return fmt.Sprintf("%s(%s)", s.state.own("date"), text)
		}
		return fmt.Sprintf("%s(%s, %s)", s.state.own("utc"), text, literal(cmp.Or(s.CSV.Timezone, "UTC")))
	}
	builtIn := convert(fmt.Sprintf("%s(%s, %s)", s.state.own("year_first"), cell, literal(s.CSV.DateOrder)))
	if len(c.Formats) == 0 {
		return builtIn, nil
	}
	var readings []string
	for _, format := range c.Formats {
		if datepattern.IsCount(format) {
			continue // package support refuses it
		}
		pattern, replacement, err := respelling(format)
		if err != nil {
			return "", err
		}
		respelled := fmt.Sprintf("%s(%s, %s, %s)", s.state.own("respell"), cell, literal(pattern), literal(replacement))
		readings = append(readings, "("+convert(respelled)+")")
	}
	return fmt.Sprintf(`(
                SELECT CASE WHEN COUNT(reading) = 0 THEN %s
                            WHEN MIN(reading) = MAX(reading) THEN MIN(reading) END
                FROM (VALUES %s) AS formats (reading))`,
		builtIn, strings.Join(readings, ",\n                             ")), nil
}

// fields gives each field of a date pattern its place in the respelled text,
// and the text that it matches.
var fields = map[string]struct{ place, matches string }{
	"yyyy": {"{y}", `\d{4}`}, "uuuu": {"{y}", `\d{4}`}, "yy": {"{y}", `\d\d`},
	"M": {"{M}", `\d\d?`}, "MM": {"{M}", `\d\d`}, "MMM": {"{M}", `[A-Za-z]{3}`}, "MMMM": {"{M}", `[A-Za-z]{3,9}`},
	"d": {"{d}", `\d\d?`}, "dd": {"{d}", `\d\d`},
	"H": {"{H}", `\d\d?`}, "HH": {"{H}", `\d\d`}, "h": {"{H}", `1[0-2]|0?[1-9]`}, "hh": {"{H}", `1[0-2]|0[1-9]`},
	"m": {"{m}", `\d\d?`}, "mm": {"{m}", `\d\d`},
	"s": {"{s}", `\d\d?`}, "ss": {"{s}", `\d\d`},
	"a": {"{a}", `[AaPp][Mm]`}, "tt": {"{a}", `[AaPp][Mm]`}, "XXX": {"{X}", `Z|[+-]\d\d:\d\d`},
}

var emptyPlace = regexp.MustCompile(`\{.\}`)

// respelling turns a date pattern into a regular expression, and a replacement
// that puts the year first.
func respelling(format string) (pattern, replacement string, err error) {
	replacement = "{y}-{M}-{d} {H}:{m}:{s}{S}{a}{X}"
	prefixes := map[string]string{"yy": "20", "a": " ", "tt": " "}
	groups := 0
	for _, token := range datepattern.Split(format) {
		if token.Field == "" {
			pattern += regexp.QuoteMeta(token.Literal)
			continue
		}
		field, known := fields[token.Field]
		if strings.Contains("SfF", token.Field[:1]) {
			field.place, field.matches, known = "{S}", `\d{1,9}`, true
			prefixes[token.Field] = "."
		}
		if !known || !strings.Contains(replacement, field.place) {
			return "", "", fmt.Errorf("format %q: this target cannot read %s; use y, M, d, H, h, m, s, S, a and XXX", format, token.Field)
		}
		groups++
		pattern += "(" + field.matches + ")"
		replacement = strings.Replace(replacement, field.place, fmt.Sprintf(`%s\%d`, prefixes[token.Field], groups), 1)
	}
	replacement = strings.NewReplacer("{d}", "1", "{H}", "00", "{m}", "00", "{s}", "00").Replace(replacement)
	return "^" + pattern + "$", emptyPlace.ReplaceAllString(replacement, ""), nil
}
