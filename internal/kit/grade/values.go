package grade

import (
	"maps"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// notation is how a table writes its numbers and dates, detected from all its rows.
type notation struct {
	decimalComma bool
	dayFirst     bool
}

var (
	plainNumber   = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?$`)
	groupedNumber = regexp.MustCompile(`^[-+]?\d{1,3}(,\d{3})+(\.\d*)?$`)
	commaFraction = regexp.MustCompile(`,(\d{1,2}|\d{4,})([eE][-+]?\d+)?$|\.\d{3},\d+$|^-?0,`)
	localDate     = regexp.MustCompile(`^(\d{1,2})[/.-](\d{1,2})[/.-](\d{4})\b`)

	swapPointAndComma = strings.NewReplacer(",", ".", ".", ",")
	dropUUIDMarks     = strings.NewReplacer("-", "", "{", "", "}", "")
)

// isNullText reports whether text is how some tool writes NULL in any column.
func isNullText(text string) bool { return text == `\N` || strings.EqualFold(text, "null") }

// detectNullText returns how an export spells NULL, or "" if it leaves the cell empty. An
// export has one spelling, so any other text is only text. Columns of other types show it
// best, since there it can be nothing else.
func detectNullText(source *schema.Source, rows []record) string {
	inText, inOthers := map[string]int{}, map[string]int{}
	for _, row := range rows {
		for i, text := range row.cells {
			if source.Columns[i].Type == schema.String {
				if text == "" || isNullText(text) {
					inText[text]++
				}
			} else if text = strings.TrimSpace(text); text == "" || isNullText(text) {
				inOthers[text]++
			}
		}
	}
	count := inOthers
	if len(count) == 0 {
		if count = inText; count[""] > 0 {
			return ""
		}
	}
	commonest := ""
	for _, text := range slices.Sorted(maps.Keys(count)) {
		if count[text] > count[commonest] {
			commonest = text
		}
	}
	return commonest
}

// canonical respells a value as the truth would. If it is no value of the
// column's type, the text comes back unchanged.
func (n notation) canonical(column *schema.Column, text string) (value string, ok bool) {
	if column.Type == schema.String {
		return text, true
	}
	trimmed := strings.TrimSpace(text)
	switch trimmed {
	case "", "NaN", "nan", "NaT", "<NA>", "None":
		return "", true
	}
	if isNullText(trimmed) {
		return "", true
	}
	switch column.Type {
	case schema.Bool:
		value, ok = canonicalBool(trimmed)
	case schema.UUID:
		value, ok = canonicalUUID(trimmed)
	case schema.Date, schema.Timestamp:
		value, ok = n.canonicalTime(column.Type, trimmed)
	case schema.String, schema.Int, schema.Decimal, schema.Float:
		value, ok = n.canonicalNumber(column, trimmed)
	}
	if !ok {
		return text, false
	}
	return value, true
}

func canonicalBool(text string) (string, bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "1", "1.0":
		return "true", true
	case "false", "f", "no", "0", "0.0":
		return "false", true
	}
	return "", false
}

func canonicalUUID(text string) (string, bool) {
	hex := dropUUIDMarks.Replace(strings.ToLower(text))
	if len(hex) != 32 || strings.Trim(hex, "0123456789abcdef") != "" {
		return "", false
	}
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:], true
}

// canonicalNumber never rounds: 1.005 in a column of scale 2 stays 1.005.
func (n notation) canonicalNumber(column *schema.Column, text string) (string, bool) {
	if n.decimalComma {
		text = swapPointAndComma.Replace(text)
	}
	if column.Type != schema.Float && isCanonical(text, column.Scale) {
		return text, true
	}
	if strings.Contains(text, ",") && groupedNumber.MatchString(text) {
		text = strings.ReplaceAll(text, ",", "")
	}
	if !plainNumber.MatchString(text) {
		return "", false
	}
	if column.Type == schema.Float {
		f, err := strconv.ParseFloat(text, 64)
		return formatFloat(f), err == nil
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return "", false
	}
	digits, _ := exact.FloatPrec()
	return exact.FloatString(max(digits, column.Scale)), true
}

// isCanonical spares most numbers the exact arithmetic, which is slow.
func isCanonical(text string, scale int) bool {
	whole, fraction, pointed := strings.Cut(text, ".")
	digits := func(s string) bool { return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' }) }
	return whole != "" && whole[0] != '0' && digits(whole) && digits(fraction) && len(fraction) == scale && pointed == (scale > 0)
}

// formatFloat follows encoding/json, as the truth does.
func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case size == 0:
		return "0"
	case size < 1e-6 || size >= 1e21:
		return strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// Parsing accepts a fraction after any layout's seconds.
var timeLayouts = []string{
	"2006-1-2 15:04:05", "2006-1-2", "2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05Z07", "2006-1-2 15:04:05Z0700",
	"2006-1-2 15:04:05 Z07:00", "2006-1-2 15:04:05 Z0700", "2006-1-2 15:04", "2006-1-2 3:04:05 PM", "2006-1-2 3:04 PM",
}

// canonicalTime takes a time with no offset to be in UTC, as the table's are.
func (n notation) canonicalTime(kind schema.Type, text string) (string, bool) {
	t, ok := n.parseTime(text)
	if t = t.UTC(); kind == schema.Date && t.Equal(t.Truncate(24*time.Hour)) {
		return t.Format(time.DateOnly), ok
	}
	return t.Format(time.RFC3339Nano), ok
}

func (n notation) parseTime(text string) (time.Time, bool) {
	// Most values are in one of the truth's two forms, and a failed parse is slow.
	usual := time.RFC3339
	if len(text) == len(time.DateOnly) {
		usual = time.DateOnly
	}
	if t, err := time.Parse(usual, text); err == nil {
		return t, true
	}
	if parts := localDate.FindStringSubmatch(text); parts != nil {
		month, day := parts[1], parts[2]
		if n.dayFirst {
			month, day = day, month
		}
		text = parts[3] + "-" + month + "-" + day + text[len(parts[0]):]
	}
	text = strings.Replace(strings.TrimSuffix(strings.ReplaceAll(text, "/", "-"), " UTC"), "T", " ", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// detectNotation looks at every number and date of rows in manifest order.
func detectNotation(source *schema.Source, rows []record) (n notation, note string) {
	firsts, seconds := map[int]bool{}, map[int]bool{}
	// If no date decides the order, leading zeros do: Excel writes 01/07 where the day comes
	// first, and 7/1 where the month does.
	var likelyDayFirst, mustDayFirst, mustMonthFirst bool
	for _, row := range rows {
		for i, text := range row.cells {
			switch text = strings.TrimSpace(text); source.Columns[i].Type {
			case schema.Int, schema.Decimal, schema.Float:
				n.decimalComma = n.decimalComma || strings.Contains(text, ",") && commaFraction.MatchString(text)
			case schema.Date, schema.Timestamp:
				if parts := localDate.FindStringSubmatch(text); parts != nil {
					first, _ := strconv.Atoi(parts[1])
					second, _ := strconv.Atoi(parts[2])
					firsts[first], seconds[second] = true, true
					mustDayFirst, mustMonthFirst = mustDayFirst || first > 12, mustMonthFirst || second > 12
					likelyDayFirst = likelyDayFirst || text[0] == '0' || text[len(parts[1])] == '.'
				}
			case schema.String, schema.Bool, schema.UUID:
			}
		}
	}
	switch {
	case mustDayFirst || mustMonthFirst || len(firsts) == 0:
		n.dayFirst = mustDayFirst
		return n, ""
	case len(firsts) != len(seconds):
		n.dayFirst = len(firsts) > len(seconds) // a month of data has more days than months
	default:
		n.dayFirst = likelyDayFirst
	}
	order := "month"
	if n.dayFirst {
		order = "day"
	}
	return n, "no date shows whether day or month comes first; they were read " + order + " first"
}
