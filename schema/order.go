package schema

import (
	"cmp"
	"strings"
)

// ComparePaths orders two files of one glob and date; rows of the later one win ties.
//
// Paths are compared without their trailing .gz, .zst, .zip, .csv, .tsv and
// .txt, byte by byte, with runs of digits compared as numbers. So d9 comes before
// d10, and "sales" before "sales (1)". Ties go by the bytes of the whole path.
func ComparePaths(a, b string) int {
	if order := compareNaturally(stem(a), stem(b)); order != 0 {
		return order
	}
	return strings.Compare(a, b)
}

func stem(path string) string {
	for {
		dot := strings.LastIndexByte(path, '.')
		if dot < 0 {
			return path
		}
		switch strings.ToLower(path[dot:]) {
		case ".gz", ".zst", ".zip", ".csv", ".tsv", ".txt":
			path = path[:dot]
		default:
			return path
		}
	}
}

func compareNaturally(a, b string) int {
	for a != "" && b != "" {
		if !isDigit(a[0]) || !isDigit(b[0]) {
			if a[0] != b[0] {
				return cmp.Compare(a[0], b[0])
			}
			a, b = a[1:], b[1:]
			continue
		}
		var x, y string
		x, a = cutNumber(a)
		y, b = cutNumber(b)
		if order := cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y)); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(a), len(b))
}

// cutNumber splits off the leading digits, without their leading zeros.
func cutNumber(s string) (digits, rest string) {
	end := 0
	for end < len(s) && isDigit(s[end]) {
		end++
	}
	return strings.TrimLeft(s[:end], "0"), s[end:]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
