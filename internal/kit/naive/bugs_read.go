package naive

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/schema"
)

func noZone(s *schema.Source)         { s.CSV.Timezone = "" }
func alwaysComma(s *schema.Source)    { s.CSV.Delimiter = ',' }
func oneNullWord(s *schema.Source)    { s.CSV.Nulls = s.CSV.Nulls[:1] }
func oneDeleteValue(s *schema.Source) { s.DeleteWhen.Values = s.DeleteWhen.Values[:1] }

func byPosition(s *schema.Source) {
	s.CSV.NoHeader = true
	s.CSV.SkipRows++
}

// onColumns changes the description of each column of plain data.
func onColumns(change func(*schema.Column)) onSettings {
	return func(s *schema.Source) {
		for i := range s.Columns {
			if isPayload(s, &s.Columns[i]) {
				change(&s.Columns[i])
			}
		}
	}
}

func noDefault(c *schema.Column)   { c.Default = nil }
func noRequired(c *schema.Column)  { c.Required = false }
func noMin(c *schema.Column)       { c.Min = "" }
func noMax(c *schema.Column)       { c.Max = "" }
func noMaxLength(c *schema.Column) { c.MaxLength = 0 }
func noPattern(c *schema.Column)   { c.Pattern = "" }
func noEnum(c *schema.Column)      { c.Enum = nil }
func oneFormat(c *schema.Column)   { c.Formats = c.Formats[:min(1, len(c.Formats))] }

// hiddenQuote stands in for a quote while the file is parsed, so that it is only text.
const hiddenQuote = "\x01"

func hideQuotes(content []byte) []byte {
	return bytes.ReplaceAll(withoutUTF16(content), []byte(`"`), []byte(hiddenQuote))
}

func showQuotes(text string) string { return strings.ReplaceAll(text, hiddenQuote, `"`) }

// dropOpenLines loses the lines that are not whole rows when each is parsed alone.
func dropOpenLines(content []byte) (kept []byte) {
	for line := range bytes.Lines(withoutUTF16(content)) {
		if bytes.Count(line, []byte(`"`))%2 == 0 {
			kept = append(kept, line...)
		}
	}
	return kept
}

// asPlainUTF8 turns a byte order mark, and whatever is not UTF-8, into stray characters.
func asPlainUTF8(content []byte) []byte {
	return bytes.ToValidUTF8(bytes.Replace(content, []byte("\uFEFF"), []byte("ï»¿"), 1), []byte("\uFFFD"))
}

var (
	numeric       = regexp.MustCompile(`^[-+(]?[\d.,' \x{a0}\x{202f}]+([eE][-+]?\d+)?[-)]?$`)
	offset        = regexp.MustCompile(`(:\d\d(?:\.\d+)?) ?(?:Z|[-+]\d\d(?::?\d\d)?)$`)
	offsetMinutes = regexp.MustCompile(`(:\d\d(?:\.\d+)? ?[-+]\d\d:?)\d\d$`)
)

func coerceNumber(c *schema.Column, text string) string {
	if isNumber(c) && !numeric.MatchString(text) {
		return ""
	}
	return text
}

func dropDecimalMarks(c *schema.Column, text string) string {
	if c.Type == schema.Decimal {
		return strings.NewReplacer(",", "", ".", "").Replace(text)
	}
	return text
}

func onlyTrue(c *schema.Column, text string) string {
	if c.Type == schema.Bool && text != "" && text != "true" {
		return "false"
	}
	return text
}

func dropOffset(c *schema.Column, text string) string {
	if c.Type == schema.Timestamp {
		return offset.ReplaceAllString(text, "$1")
	}
	return text
}

func dropOffsetMinutes(c *schema.Column, text string) string {
	if c.Type == schema.Timestamp {
		return offsetMinutes.ReplaceAllString(text, "${1}00")
	}
	return text
}

// dropFiles loses every file of which the reader gives a notice of some kind.
func dropFiles(kind string) onFile {
	return func(_ *Loader, v *version) []row {
		if slices.ContainsFunc(v.summary.Notices, func(n csvfile.Notice) bool { return n.Kind == kind }) {
			return nil
		}
		return v.rows
	}
}

func dropIfRejects(_ *Loader, v *version) []row {
	if v.summary.Rejected > 0 {
		return nil
	}
	return v.rows
}

func dropFirstRow(_ *Loader, v *version) []row { return v.rows[min(1, len(v.rows)):] }
func dropLastRow(_ *Loader, v *version) []row  { return v.rows[:max(0, len(v.rows)-1)] }

func dropRows(unwanted func(*Loader, row) bool) onFile {
	return func(l *Loader, v *version) []row {
		return slices.DeleteFunc(v.rows, func(r row) bool { return unwanted(l, r) })
	}
}

func hasNull(_ *Loader, r row) bool { return !r.deleted && slices.Contains(r.cells, "") }

func hasLastStatus(l *Loader, r row) bool {
	for i, c := range l.source.Columns {
		if len(c.Enum) > 1 && isPayload(l.source, &c) {
			return r.cells[i] == c.Enum[len(c.Enum)-1]
		}
	}
	return false
}

func atBound(l *Loader, r row) bool {
	for i := range l.source.Columns {
		if c, cell := &l.source.Columns[i], r.cells[i]; cell != "" && (cell == c.Min || cell == c.Max) {
			return true
		}
	}
	return false
}

func hasApostrophe(_ *Loader, r row) bool {
	return slices.ContainsFunc(r.cells, func(value string) bool { return strings.Contains(value, "'") })
}

var grouped = regexp.MustCompile(`\d[., ']\d{3}[., ']\d`)

func nullIfGrouped(c *schema.Column, text string) string {
	if isNumber(c) && grouped.MatchString(text) {
		return ""
	}
	return text
}

// hoursEast returns a zone's offset in a month of 2025.
func hoursEast(zone string, month time.Month) int {
	location, err := time.LoadLocation(zone)
	if err != nil {
		return 0 // The reader reports it.
	}
	_, seconds := time.Date(2025, month, 1, 0, 0, 0, 0, location).Zone()
	return seconds / 3600
}

// summerOffset is right in July, where a month starts by default. Etc/GMT counts hours to the west.
func summerOffset(s *schema.Source) {
	s.CSV.Timezone = fmt.Sprintf("Etc/GMT%+d", -hoursEast(s.CSV.Timezone, time.July))
}
