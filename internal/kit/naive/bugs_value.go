package naive

import (
	"encoding/json"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/tidemark/tidemark/schema"
)

const second, millisecond = time.Second, time.Millisecond

// onType changes the values of one type, other than NULL.
func onType(kind schema.Type, change func(string) string) onValue {
	return func(c *schema.Column, value string) string {
		if c.Type != kind || value == "" {
			return value
		}
		return change(value)
	}
}

func onText(change func(string) string) onValue { return onType(schema.String, change) }

func nullAs(kind schema.Type, instead string) onValue {
	return func(c *schema.Column, value string) string {
		if c.Type == kind && value == "" {
			return instead
		}
		return value
	}
}

func replaceText(old, instead string) onValue {
	return onText(func(text string) string { return strings.ReplaceAll(text, old, instead) })
}

func keepRunes(fits func(rune) bool) onValue {
	return onText(func(text string) string {
		return strings.Map(func(r rune) rune {
			if fits(r) {
				return r
			}
			return '?'
		}, text)
	})
}

func inBasicPlane(r rune) bool { return r <= 0xFFFF }

func inWindows1252(r rune) bool {
	_, ok := charmap.Windows1252.EncodeRune(r)
	return ok
}

func pandasNulls(text string) string {
	if slices.Contains([]string{"NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None"}, text) {
		return ""
	}
	return text
}

var escaped = regexp.MustCompile(`\\(.?)`)

func unescape(text string) string { return escaped.ReplaceAllString(text, "$1") }

func cutComment(text string) string {
	before, _, _ := strings.Cut(text, "#")
	return strings.TrimSpace(before)
}

func asLatin1(text string) string {
	misread, _ := charmap.ISO8859_1.NewDecoder().String(text) // Every byte is a character.
	return misread
}

func cutToBytes(c *schema.Column, value string) string {
	if c.MaxLength > 0 && len(value) > c.MaxLength {
		return strings.ToValidUTF8(value[:c.MaxLength], "")
	}
	return value
}

func asNumber(text string) string {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	return text
}

// toFloat and the like take canonical text, which always parses.
func toFloat(value string) float64 {
	x, _ := strconv.ParseFloat(value, 64)
	return x
}

// spellFloat gives NULL for an overflow.
func spellFloat(x float64) string {
	text, _ := json.Marshal(x + 0)
	return string(text)
}

func zeroAsNull(c *schema.Column, value string) string {
	if isNumber(c) && toFloat(value) == 0 {
		return ""
	}
	return value
}

func dropSign(c *schema.Column, value string) string {
	if isNumber(c) {
		return strings.TrimPrefix(value, "-")
	}
	return value
}

func wrap32(value string) string {
	n, _ := strconv.ParseInt(value, 10, 64)
	return strconv.Itoa(int(int32(n))) //nolint:gosec // The overflow is the bug.
}

func intThroughFloat(value string) string { return strconv.FormatFloat(toFloat(value), 'f', 0, 64) }

func decimalThroughFloat(c *schema.Column, value string) string {
	if c.Type != schema.Decimal || value == "" {
		return value
	}
	shortest, _ := new(big.Rat).SetString(spellFloat(toFloat(value)))
	return shortest.FloatString(c.Scale)
}

func cutToCents(value string) string {
	whole, fraction, _ := strings.Cut(value, ".")
	if len(fraction) <= 2 {
		return value
	}
	return whole + "." + fraction[:2] + strings.Repeat("0", len(fraction)-2)
}

// asReal prints the shortest digits of a 32-bit float, as databases do, so 21.3 survives.
func asReal(value string) string {
	return spellFloat(toFloat(strconv.FormatFloat(float64(float32(toFloat(value))), 'g', -1, 32)))
}

func sixPlaces(value string) string {
	return spellFloat(toFloat(strconv.FormatFloat(toFloat(value), 'f', 6, 64)))
}

func alwaysTrue(string) string { return "true" }

func swapBytes(id string) string {
	return id[6:8] + id[4:6] + id[2:4] + id[:2] + "-" + id[11:13] + id[9:11] + "-" + id[16:18] + id[14:16] + id[18:]
}

func changeTime(value string, change func(time.Time) time.Time) string {
	t, _ := time.Parse(time.RFC3339, value)
	return change(t).Format(time.RFC3339Nano)
}

func cutTimes(unit time.Duration) onValue {
	return onType(schema.Timestamp, func(value string) string {
		return changeTime(value, func(t time.Time) time.Time { return t.Truncate(unit) })
	})
}

func twelveHours(value string) string {
	return changeTime(value, func(t time.Time) time.Time {
		return t.Add(time.Duration((t.Hour()+11)%12+1-t.Hour()) * time.Hour)
	})
}

func withinYears(from, to string) func(string) string {
	return func(value string) string {
		if year := value[:4]; year < from || year > to {
			return ""
		}
		return value
	}
}

func swapDayAndMonth(date string) string {
	if month, day := date[5:7], date[8:]; day <= "12" {
		return date[:5] + day + "-" + month
	}
	return date
}

func cutAt255(c *schema.Column, value string) string {
	if c.MaxLength == 0 && utf8.RuneCountInString(value) > 255 {
		return string([]rune(value)[:255])
	}
	return value
}
