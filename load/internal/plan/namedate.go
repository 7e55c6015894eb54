package plan

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// nameDate is the date that a path seems to spell. It only serves warnings:
// file order never depends on it.
type nameDate struct {
	// readings holds the date as yyyyMMdd, with the day, the month and the year
	// first. Most forms give the same for all three. One that is impossible is 0, and
	// so is the day in a name that has only a month.
	readings [3]int
	// clock holds the digits that follow, such as a time of day.
	clock string
}

func (d nameDate) exists() bool { return d.readings != [3]int{} }

// dateIn finds a path's first full date, or failing that its first month,
// or failing that something whose year has two digits or none.
func dateIn(path string) nameDate {
	var room [16]token // It spares most paths an allocation.
	tokens := tokenize(room[:0], path)
	var month, short nameDate
	for i := range tokens {
		// The padding spares each form a test of the length.
		var t [3]token
		copy(t[:], tokens[i:])
		if d, used := fullDate(t); d.exists() {
			for _, rest := range tokens[i+used:] {
				d.clock += rest.digits
			}
			return d
		}
		month, short = cmp.Or(month, yearAndMonth(t)), cmp.Or(short, shortDate(t))
	}
	return cmp.Or(month, short)
}

// token is a run of digits, the name of a month, or with neither field another word.
type token struct {
	digits string
	month  int
}

func tokenize(tokens []token, path string) []token {
	class := func(c byte) int {
		switch {
		case '0' <= c && c <= '9':
			return 1
		case 'a' <= c|0x20 && c|0x20 <= 'z':
			return 2
		}
		return 0
	}
	for start, end := 0, 0; start < len(path); start = end {
		for same := class(path[start]); end < len(path) && class(path[end]) == same; {
			end++
		}
		switch text := path[start:end]; {
		case class(text[0]) == 1:
			tokens = append(tokens, token{digits: text})
		case class(text[0]) == 2 && !slices.Contains(fillers, strings.ToLower(text)):
			tokens = append(tokens, token{month: monthNamed(text)})
		}
	}
	return tokens
}

// fillers may stand inside a date, as in year=2026/month=1 or 1st Jan.
var fillers = []string{"year", "month", "day", "st", "nd", "rd", "th"}

func monthNamed(word string) int {
	for month := time.January; month <= time.December && len(word) >= 3; month++ {
		if name := month.String(); len(word) <= len(name) && strings.EqualFold(word, name[:len(word)]) {
			return int(month)
		}
	}
	return 0
}

// number returns the value of a run of that many digits, or 0.
func (t token) number(fewest, most int) int {
	if len(t.digits) < fewest || len(t.digits) > most {
		return 0
	}
	n, _ := strconv.Atoi(t.digits)
	return n
}

func (t token) year() int {
	if year := t.number(4, 4); year >= 1900 && year < 2100 {
		return year
	}
	return 0
}

func (t token) part(from, to int) token { return token{digits: t.digits[from:to]} }

func date(year, month, day int) int {
	if year == 0 || month < 1 || month > 12 || day < 1 || day > 31 {
		return 0
	}
	return year*10000 + month*100 + day
}

func certain(date int) nameDate { return nameDate{readings: [3]int{date, date, date}} }

// fullDate reads a date from the first tokens, and says how many it took.
func fullDate(t [3]token) (nameDate, int) {
	if n := len(t[0].digits); n >= 8 {
		d, _ := fullDate([3]token{t[0].part(0, 4), t[0].part(4, 6), t[0].part(6, 8)})
		if !d.exists() {
			d, _ = fullDate([3]token{t[0].part(0, 2), t[0].part(2, 4), t[0].part(4, 8)})
		}
		d.clock = t[0].digits[8:]
		return d, 1
	}
	first, second, year := t[0].number(1, 2), t[1].number(1, 2), t[2].year()
	switch {
	case t[0].year() != 0:
		return certain(date(t[0].year(), cmp.Or(t[1].month, second), t[2].number(1, 2))), 3
	case t[0].month != 0:
		return certain(date(year, t[0].month, second)), 3
	case t[1].month != 0 && len(t[2].digits) == 2:
		return certain(date(2000+t[2].number(2, 2), t[1].month, first)), 3
	case t[1].month != 0:
		return certain(date(year, t[1].month, first)), 3
	}
	return nameDate{readings: [3]int{date(year, second, first), date(year, first, second)}}, 3
}

func yearAndMonth(t [3]token) nameDate {
	if len(t[0].digits) == 6 {
		t[0], t[1] = t[0].part(0, 4), t[0].part(4, 6)
	}
	monthOf := func(t token) int { return cmp.Or(t.month, t.number(2, 2)) }
	return certain(max(cmp.Or(date(t[0].year(), monthOf(t[1]), 1), date(t[1].year(), monthOf(t[0]), 1))-1, 0))
}

func shortDate(t [3]token) nameDate {
	if len(t[0].digits) == 6 {
		t = [3]token{t[0].part(0, 2), t[0].part(2, 4), t[0].part(4, 6)}
	}
	a, b, c := t[0].number(2, 2), t[1].number(2, 2), t[2].number(2, 2)
	switch {
	case t[0].month != 0:
		return certain(date(2000+b, t[0].month, 1) - 1)
	case len(t[0].digits) == 2 && len(t[2].digits) == 2:
		return nameDate{readings: [3]int{date(2000+c, b, a), date(2000+c, a, b), date(2000+a, b, c)}}
	}
	return nameDate{}
}

// calendar compares the dates in a source's names.
type calendar struct {
	// ruledOut marks a reading that some name makes impossible, or that spreads
	// the names over more years than another reading does.
	ruledOut [3]bool
}

// newCalendar also returns the date of each path.
func newCalendar(paths []string) (c calendar, dates []nameDate) {
	dates = make([]nameDate, len(paths))
	least, most := [3]int{math.MaxInt, math.MaxInt, math.MaxInt}, [3]int{}
	for at, path := range paths {
		if dates[at] = dateIn(path); dates[at].exists() {
			for i, date := range dates[at].readings {
				least[i], most[i] = min(least[i], date/10000), max(most[i], date/10000)
			}
		}
	}
	var spans [3]int
	for i := range spans {
		if spans[i] = most[i] - least[i]; least[i] == 0 {
			spans[i] = math.MaxInt
		}
	}
	// If the names are of mixed forms, each reading fails for some, and none is ruled out.
	for i, span := range spans {
		c.ruledOut[i] = span > slices.Min(spans[:])
	}
	return c, dates
}

// compare returns the greatest order of two names' dates, over the readings
// that are left. It is 0 if either name has no date.
func (c calendar) compare(a, b nameDate) int {
	greatest, compared := -1, false
	for i, out := range c.ruledOut {
		x, y := a.readings[i], b.readings[i]
		if x%100 == 0 || y%100 == 0 {
			x, y = x/100, y/100
		}
		if !out && x != 0 && y != 0 {
			greatest, compared = max(greatest, cmp.Compare(x, y)), true
		}
	}
	if !compared {
		return 0
	}
	return greatest
}

// mayBeAfter reports whether a's date is after b's in some reading.
func (c calendar) mayBeAfter(a, b string) bool {
	return c.compare(dateIn(a), dateIn(b)) > 0
}

// surelyBefore reports whether a's date, or on the same date its time, is before b's in every reading.
func (c calendar) surelyBefore(a, b string) bool {
	x, y := dateIn(a), dateIn(b)
	if x.readings == y.readings {
		return len(x.clock) == len(y.clock) && x.clock < y.clock
	}
	return c.compare(x, y) < 0
}
