package cell

import (
	"time"

	"github.com/tidemark/tidemark/schema"
)

const (
	secondsPerDay   = 24 * 60 * 60
	microsPerSecond = 1_000_000
	// firstSecond and lastSecond span the years 1 to 9999.
	firstSecond = -62135596800
	lastSecond  = 253402300799
)

// moment is a date and time as written.
type moment struct {
	year, month, day             int
	hour, minute, second, micros int
	// offset counts seconds east of UTC.
	offset    int
	hasOffset bool
}

// parseTime returns the days of a date, or the microseconds of a timestamp.
func (n *notation) parseTime(text []byte) (int64, fault) {
	var value int64
	matched, isCount, outcome := false, false, none
	for _, format := range n.formats {
		m, ok := format.read(text, n)
		if !ok {
			continue
		}
		isCount = isCount || format.count != nil
		next, fault := n.resolve(&m)
		switch {
		case fault == noSuchTime:
		case matched && (next != value || fault != outcome):
			return 0, twoTimes
		default:
			value, outcome, matched = next, fault, true
		}
	}
	if matched {
		return value, outcome
	}
	if isCount {
		// A count that is out of range, such as 20260403 days, is not a date in another form.
		return 0, noSuchTime
	}
	m, fault := readMoment(text, n.dateOrder)
	if fault != none {
		return 0, fault
	}
	return n.resolve(&m)
}

func (n *notation) resolve(m *moment) (int64, fault) {
	days, ok := civilDays(uint32(m.year), uint32(m.month), uint32(m.day))
	if !ok || m.hour > 23 || m.minute > 59 || m.second > 59 {
		return 0, noSuchTime
	}
	clock := m.hour*3600 + m.minute*60 + m.second
	if n.kind == schema.Date {
		if clock != 0 || m.micros != 0 {
			return 0, tooFine
		}
		return days, none
	}
	seconds := days*secondsPerDay + int64(clock-m.offset)
	if !m.hasOffset && n.zone != nil {
		if seconds, ok = n.zone.toUTC(seconds); !ok {
			return 0, skippedTime
		}
	}
	if seconds < firstSecond || seconds > lastSecond {
		return 0, outOfRange
	}
	return seconds*microsPerSecond + int64(m.micros), none
}

var (
	monthLengths = [13]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	// daysAfterMarch counts from the 1st of March to the 1st of each month.
	daysAfterMarch = [13]uint16{0, 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}
)

func daysIn(year, month uint32) uint32 {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return uint32(monthLengths[month])
}

// civilDays returns the days since 1970 of a date, if there is such a date.
func civilDays(year, month, day uint32) (int64, bool) {
	if year-1 >= 9999 || month-1 >= 12 || day-1 >= daysIn(year, month) {
		return 0, false
	}
	if month <= 2 {
		year-- // counting from March puts the leap day last
	}
	century := year / 100
	return int64(year*1461/4-century+century/4+uint32(daysAfterMarch[month])+day) - 719469, true
}

// cutFraction reads the digits after a second's point, cut to microseconds.
func cutFraction(text []byte) (micros int, rest []byte) {
	i := 0
	for ; i < len(text) && isDigit(text[i]); i++ {
		if i < 6 {
			micros = micros*10 + int(text[i]-'0')
		}
	}
	return micros * int(powersOfTen[max(6-i, 0)]), text[i:]
}

func appendDate(dst []byte, days int64) []byte {
	return time.Unix(days*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
}

func appendTimestamp(dst []byte, micros int64) []byte {
	return time.UnixMicro(micros).UTC().AppendFormat(dst, time.RFC3339Nano)
}
