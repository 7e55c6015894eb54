// Package words formats counts, sizes and quoted text for messages.
package words

import (
	"fmt"
	"strconv"
)

// Count groups digits: 1,234,567.
func Count[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Plural counts a regular noun: 1 file, 2 files.
func Plural[N int | int64](n N, noun string) string { return Count(n) + " " + inflect(n, noun) }

// PluralUngrouped is [Plural] with no commas in the number: 2000 rows.
func PluralUngrouped[N int | int64](n N, noun string) string {
	return fmt.Sprintf("%d %s", n, inflect(n, noun))
}

func inflect[N int | int64](n N, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

// Bytes spells a size: 512 B, 1.5 MB.
func Bytes(n int64) string {
	if n < 1000 {
		return fmt.Sprintf("%d B", n)
	}
	size, units := float64(n)/1000, "kMGTPE"
	for size >= 999.95 {
		size, units = size/1000, units[1:]
	}
	return fmt.Sprintf("%.1f %cB", size, units[0])
}

// Days spells a span: day 9, or days 9 to 28.
func Days(first, last int) string {
	if first == last {
		return fmt.Sprintf("day %d", first)
	}
	return fmt.Sprintf("days %d to %d", first, last)
}
