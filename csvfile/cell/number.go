package cell

import (
	"bytes"
	"math"
	"regexp"
	"strconv"
	"unicode/utf8"
	"unsafe"
)

const (
	maxPrecision = 38
	// maxShortDigits is how many digits always fit an int64.
	maxShortDigits = 18
	// maxExponent is beyond what the digits of any record can make up for.
	maxExponent = 100_000_000
	// smallestFloat is the least normal float64; SQL Server stores none below it.
	smallestFloat = 0x1p-1022
)

var powersOfTen = [maxShortDigits + 1]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// number is digits × 10^exponent. The digits neither start nor end with a
// zero, and zero itself has none.
type number struct {
	negative bool
	digits   []byte
	exponent int
}

func (n *notation) scanNumber(text []byte) (num number, _ fault) {
	text, num.negative = n.cutAffixes(text)
	text, exponent, hasExponent := cutExponent(text)
	mark, fault := n.markOf(text, hasExponent)
	if fault != none {
		return num, fault
	}
	whole, fraction := text, text[:0]
	if at := bytes.IndexByte(text, mark); mark != 0 && at >= 0 {
		whole, fraction = text[:at], text[at+1:]
	}
	digits, ok := appendUngrouped(n.digits[:0], whole)
	grouped := len(digits) != len(whole)
	n.digits = append(digits, fraction...)
	if !ok || !allDigits(fraction) || len(n.digits) == 0 || grouped && hasExponent {
		return num, malformed
	}
	significant := bytes.TrimRight(n.digits, "0")
	if num.digits = bytes.TrimLeft(significant, "0"); len(num.digits) == 0 {
		return number{}, none
	}
	num.exponent = exponent - len(fraction) + len(n.digits) - len(significant)
	return num, none
}

// cutExponent leaves a malformed exponent in place, to be refused with the rest.
func cutExponent(text []byte) (rest []byte, exponent int, found bool) {
	at := max(bytes.IndexByte(text, 'e'), bytes.IndexByte(text, 'E'))
	if at < 0 {
		return text, 0, false
	}
	digits, negative := cutSign(text[at+1:])
	if len(digits) == 0 || !allDigits(digits) {
		return text, 0, false
	}
	for _, c := range digits {
		exponent = min(exponent*10+int(c-'0'), maxExponent)
	}
	if negative {
		exponent = -exponent
	}
	return text[:at], exponent, true
}

// markOf returns the decimal mark of an unsigned number, or 0 if it has none.
func (n *notation) markOf(text []byte, hasExponent bool) (byte, fault) {
	if n.decimalMark != 0 {
		return n.decimalMark, none
	}
	at := max(bytes.LastIndexByte(text, '.'), bytes.LastIndexByte(text, ','))
	if at < 0 || bytes.IndexByte(text, text[at]) != at {
		return 0, none
	}
	mark, before, after := text[at], text[:at], text[at+1:]
	mayGroup := !hasExponent && len(before) >= 1 && len(before) <= 3 && before[0] != '0' &&
		len(after) == 3 && allDigits(before) && allDigits(after)
	if mayGroup && (mark == ',' || n.pointMayGroup) {
		return 0, twoNumbers
	}
	return mark, none
}

// appendUngrouped appends the digits of a whole number. It accepts one kind of
// separator, and only between true groups of three.
func appendUngrouped(dst, text []byte) (_ []byte, ok bool) {
	first := 0
	for first < len(text) && isDigit(text[first]) {
		first++
	}
	dst = append(dst, text[:first]...)
	if first == len(text) {
		return dst, true
	}
	r, size := utf8.DecodeRune(text[first:])
	if first == 0 || first > 3 || text[0] == '0' || !isGroupSeparator(r) {
		return dst, false
	}
	separator := text[first : first+size]
	for text = text[first:]; len(text) > 0; text = text[3:] {
		if text, ok = bytes.CutPrefix(text, separator); !ok || len(text) < 3 || !allDigits(text[:3]) {
			return dst, false
		}
		dst = append(dst, text[:3]...)
	}
	return dst, true
}

func isGroupSeparator(r rune) bool {
	switch r {
	case '.', ',', ' ', '\u00a0', '\u2009', '\u202f', '\'', '’':
		return true
	}
	return false
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if !isDigit(c) {
			return false
		}
	}
	return true
}

// scaled returns num × 10^scale, if that is whole and has at most precision digits.
func (num number) scaled(precision, scale int) (value Int128, _ fault) {
	zeros := num.exponent + scale
	switch {
	case len(num.digits) == 0:
		return value, none
	case zeros < 0:
		return value, tooFine
	case len(num.digits)+zeros > precision:
		return value, outOfRange
	}
	for _, c := range num.digits {
		value = value.pushDigit(c - '0')
	}
	for range zeros {
		value = value.pushDigit(0)
	}
	if num.negative {
		value = value.negate()
	}
	return value, none
}

func (n *notation) parseDecimal(text []byte) (Int128, fault) {
	num, fault := n.scanNumber(text)
	if fault != none {
		return Int128{}, fault
	}
	return num.scaled(n.precision, n.scale)
}

// Excel saves a number of twelve or more digits as it shows it, cut to six: 1.23457E+15.
var excelShortened = regexp.MustCompile(`^-?[1-9]([.,][0-9]{1,5})?E\+1[1-8]$`)

func (n *notation) parseInt(text []byte) (int64, fault) {
	num, fault := n.scanNumber(text)
	if fault != none {
		return 0, fault
	}
	if n.isKey && num.exponent > 0 && bytes.IndexByte(text, 'E') > 0 && excelShortened.Match(text) {
		return 0, shortened
	}
	value, fault := num.scaled(maxPrecision, 0)
	if value != int128Of(value.clamp()) {
		return 0, outOfRange
	}
	return value.clamp(), fault
}

func (n *notation) parseFloat(text []byte) (float64, fault) {
	num, fault := n.scanNumber(text)
	if fault != none || len(num.digits) == 0 {
		return 0, fault
	}
	// As 0.DIGITS the exponent is small, however many digits there are.
	spelled := append(append(n.digits, '.'), num.digits...)
	spelled = strconv.AppendInt(append(spelled, 'e'), int64(num.exponent+len(num.digits)), 10)
	n.digits, spelled = spelled, spelled[len(n.digits):]
	// A conversion to string would allocate for a long number.
	f, err := strconv.ParseFloat(unsafe.String(&spelled[0], len(spelled)), 64)
	switch {
	case err != nil || f < smallestFloat:
		return 0, outOfRange
	case num.negative:
		return -f, none
	}
	return f, none
}

// appendFloat writes the shortest text that reads back as f, as JSON does.
func appendFloat(dst []byte, f float64) []byte {
	if size := math.Abs(f); size == 0 || 1e-6 <= size && size < 1e21 {
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	dst = strconv.AppendFloat(dst, f, 'e', -1, 64)
	if end := len(dst); end >= 3 && string(dst[end-3:end-1]) == "-0" {
		dst = append(dst[:end-2], dst[end-1])
	}
	return dst
}
