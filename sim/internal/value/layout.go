package value

import (
	"bytes"
	"strconv"
	"strings"
	"time"
)

// layout writes times by a pattern such as M/d/yyyy H:mm.
type layout struct {
	parts []part
	// step is the finest unit shown.
	step    int64
	letters string
}

// part is a run of one pattern letter, or else literal text.
type part struct {
	letter byte
	width  int
	text   string
}

// parseLayout returns nil for a pattern with a letter that it cannot write.
func parseLayout(pattern string) *layout {
	l := &layout{step: Day}
	for quoted := false; pattern != ""; {
		c, size := pattern[0], 1
		switch {
		case strings.HasPrefix(pattern, "''"):
			l.parts, size = append(l.parts, part{text: "'"}), 2
		case c == '\'':
			quoted = !quoted
		case quoted || c|0x20 < 'a' || c|0x20 > 'z' || c == 'T':
			l.parts = append(l.parts, part{text: pattern[:1]})
		case strings.IndexByte("yMdEHhmsSfatXxZ", c) >= 0:
			size = len(pattern) - len(strings.TrimLeft(pattern, pattern[:1]))
			l.add(part{letter: c, width: size})
		default:
			return nil
		}
		pattern = pattern[size:]
	}
	return l
}

func (l *layout) add(p part) {
	l.parts, l.letters = append(l.parts, p), l.letters+string(p.letter)
	switch p.letter {
	case 'H', 'h':
		l.step = min(l.step, 60*Minute)
	case 'm':
		l.step = min(l.step, Minute)
	case 's':
		l.step = min(l.step, Second)
	case 'S', 'f':
		l.step = min(l.step, power(6-min(p.width, 6)).Int64())
	}
}

func (l *layout) has(letters string) bool { return strings.ContainsAny(l.letters, letters) }

// rivals reports whether another layout might read this one's text differently.
func (l *layout) rivals(other *layout) bool {
	return other != nil && l.shape() == other.shape() && l.letters != other.letters
}

// shape is the pattern with each run of digits as one #.
func (l *layout) shape() string {
	var shape []byte
	for _, p := range l.parts {
		switch {
		case p.letter == 0:
			shape = append(shape, p.text...)
		case p.letter == 'M' && p.width > 2 || strings.IndexByte("EatXxZ", p.letter) >= 0:
			shape = append(shape, '@')
		case !bytes.HasSuffix(shape, []byte("#")):
			shape = append(shape, '#')
		}
	}
	return string(shape)
}

// shows reports whether the layout loses nothing of a wall-clock time.
func (l *layout) shows(wall time.Time) bool {
	for _, p := range l.parts {
		if p.letter == 'y' && p.width == 2 && wall.Year()/100 != 20 {
			return false
		}
	}
	return modulo(wall.UnixMicro(), l.step) == 0 && l.has("y") && wall.Year() >= 1 && wall.Year() <= 9999 &&
		(l.has("d") || wall.Day() == 1) && (l.has("M") || wall.Month() == 1) && (!l.has("h") || l.has("at"))
}

// append writes a wall-clock time. An offset, if the layout has one, is zero.
func (l *layout) append(dst []byte, wall time.Time) []byte {
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	for _, p := range l.parts {
		switch p.letter {
		case 0:
			dst = append(dst, p.text...)
		case 'y':
			if p.width == 2 {
				dst = appendPadded(dst, year%100, 2)
			} else {
				dst = appendPadded(dst, year, 4)
			}
		case 'M':
			if p.width > 2 {
				dst = appendName(dst, month.String(), p.width)
			} else {
				dst = appendPadded(dst, int(month), p.width)
			}
		case 'd', 'E':
			if p.letter == 'E' || p.width > 2 {
				dst = appendName(dst, wall.Weekday().String(), p.width)
			} else {
				dst = appendPadded(dst, day, p.width)
			}
		case 'H':
			dst = appendPadded(dst, hour, p.width)
		case 'h':
			dst = appendPadded(dst, (hour+11)%12+1, p.width)
		case 'm':
			dst = appendPadded(dst, minute, p.width)
		case 's':
			dst = appendPadded(dst, second, p.width)
		case 'S', 'f':
			dst = appendPadded(dst, wall.Nanosecond(), 9)[:len(dst)+min(p.width, 9)]
		case 'a', 't':
			dst = append(dst, "AP"[hour/12], 'M')
		case 'X':
			dst = append(dst, 'Z')
		default:
			dst = append(dst, zeroOffset(p)...)
		}
	}
	return dst
}

func zeroOffset(p part) string {
	if p.letter == 'x' && p.width == 3 {
		return "+00:00"
	}
	return "+0000"
}

func appendName(dst []byte, name string, width int) []byte {
	if width < 4 {
		name = name[:3]
	}
	return append(dst, name...)
}

func appendPadded(dst []byte, n, width int) []byte {
	if width == 2 {
		return append(dst, byte('0'+n/10), byte('0'+n%10))
	}
	var buffer [20]byte
	digits := strconv.AppendInt(buffer[:0], int64(n), 10)
	for range width - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}
