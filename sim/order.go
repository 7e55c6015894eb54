package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

var (
	endings   = regexp.MustCompile(`(?i)(\.(gz|csv|tsv|txt))+$`)
	nameParts = regexp.MustCompile(`(?s)\d+|.`)
)

// compareFiles is the file order of docs/guarantees.md. It is written apart
// from the loader's, so that the two can disagree.
func compareFiles(a, b string) int {
	parts := func(path string) []string { return nameParts.FindAllString(endings.ReplaceAllString(path, ""), -1) }
	return cmp.Or(slices.CompareFunc(parts(a), parts(b), compareParts), strings.Compare(a, b))
}

// compareParts orders two characters, or runs of digits.
func compareParts(a, b string) int {
	if strings.Trim(a+b, "0123456789") == "" {
		width := max(len(a), len(b))
		a, b = strings.Repeat("0", width-len(a))+a, strings.Repeat("0", width-len(b))+b
	}
	return strings.Compare(a, b)
}
