package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

const clockForm = `(?:( \d{1,2}:\d\d)(:\d\d)?(\.\d+)?( ?[AaPp][Mm])?)?$`

var (
	// Both have the groups: day, separator, month, year, and four of the clock.
	numericDate = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)` + clockForm)
	namedDate   = regexp.MustCompile(`^(\d{1,2})([- ])([A-Za-z]{3})[- ](\d\d)` + clockForm)
	hasOffset   = regexp.MustCompile(`:\d\d(\.\d+)? ?([Zz]|UTC|GMT|[-+]\d\d(:?\d\d)?)$`)
)

func timeType(values []string) schema.Type {
	if slices.ContainsFunc(values, func(text string) bool {
		return strings.ContainsAny(text, ":") || strings.IndexByte(text, 'T') == len("20260701")
	}) {
		return schema.Timestamp
	}
	return schema.Date
}

// conflicting is the order of dates that prove both dmy and mdy.
const conflicting = "both"

// dateOrderOf returns the order that a number above 12 proves, or "".
func dateOrderOf(values []string) (order string) {
	for _, text := range values {
		// Most values fail at once, and much faster than in the expression.
		if len(text) < len("1/1/26") || !strings.ContainsAny(text[1:3], "-/.") {
			continue
		}
		if parts := numericDate.FindStringSubmatch(text); parts != nil && !isVersion(parts) {
			first, _ := strconv.Atoi(parts[1])
			second, _ := strconv.Atoi(parts[3])
			if first > 12 && first <= 31 && second <= 12 {
				order = combineOrders(order, "dmy")
			} else if second > 12 && second <= 31 && first <= 12 {
				order = combineOrders(order, "mdy")
			}
		}
	}
	return order
}

// isVersion reports whether a value is a version such as 1.13.20. A date with dots has
// leading zeros or a four-digit year.
func isVersion(parts []string) bool { return parts[2] == "." && len(parts[0]) < len("01.01.26") }

func isNumericDate(text string) bool {
	parts := numericDate.FindStringSubmatch(text)
	return parts != nil && !isVersion(parts)
}

func combineOrders(a, b string) string {
	if a != "" && b != "" && a != b {
		return conflicting
	}
	return cmp.Or(a, b)
}

// chooseDateOrder declares the order if the columns agree on one, and returns
// each column's: its own, or else the source's.
func (s *source) chooseDateOrder(values [][]string) []string {
	orders, shared := make([]string, len(values)), ""
	for i := range values {
		orders[i] = dateOrderOf(values[i])
		shared = combineOrders(shared, orders[i])
	}
	if shared != conflicting {
		s.csv.DateOrder = shared
	}
	for i, order := range orders {
		if orders[i] = cmp.Or(order, s.csv.DateOrder); order == conflicting {
			orders[i] = ""
		}
	}
	return orders
}

// formatsOf returns the patterns for values that the declared order does not read.
func formatsOf(values []string, order, declared string) []string {
	var formats []string
	for _, text := range values {
		if len(text) < len("1/1/26") || !strings.ContainsAny(text[1:3], "-/. ") {
			continue
		}
		format := ""
		if parts := namedDate.FindStringSubmatch(text); parts != nil {
			format = formatOf(parts, "d", "MMM")
		} else if parts = numericDate.FindStringSubmatch(text); parts != nil && !isVersion(parts) && (order != declared || len(parts[4]) == 2) {
			format = map[string]string{"dmy": formatOf(parts, "d", "M"), "mdy": formatOf(parts, "M", "d")}[order]
		}
		if format != "" && !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}
	return formats
}

func formatOf(parts []string, first, second string) string {
	format := first + parts[2] + second + parts[2] + strings.Repeat("y", len(parts[4]))
	clock := []string{" H:mm", ":ss", "." + strings.Repeat("S", max(0, len(parts[7])-1)), strings.TrimRight(parts[8], "AaPpMm") + "a"}
	if parts[8] != "" {
		clock[0] = " h:mm"
	}
	for i, pattern := range clock {
		if parts[5+i] != "" {
			format += pattern
		}
	}
	return format
}

// orderChoices spells out the two ways to read a column's dates.
func orderChoices(values []string) string {
	dayFirst, monthFirst := formatsOf(values, "dmy", "dmy"), formatsOf(values, "mdy", "mdy")
	if len(dayFirst) == 0 {
		return "csv: {date_order: dmy} or {date_order: mdy}"
	}
	return fmt.Sprintf("formats: %s or %s", list(dayFirst), list(monthFirst))
}

func (s *source) askTimezone(values [][]string) {
	for i, c := range s.columns {
		if c.Type == schema.Timestamp && !strings.HasPrefix(cmp.Or(c.Formats...), "epoch") && slices.ContainsFunc(values[i], func(text string) bool { return !isNullWord(text) && !hasOffset.MatchString(text) }) {
			s.note("csv", "Times in %s have no offset. Are they UTC? If not, set timezone, such as Europe/Lisbon.", c.Name)
			return
		}
	}
}
