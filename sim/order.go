package sim

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/sim/internal/naming"
)

var (
	endings   = regexp.MustCompile(`(?i)(\.(gz|zst|zip|csv|tsv|txt))+$`)
	nameParts = regexp.MustCompile(`(?s)\d+|.`)
)

// compareFiles is the file order of docs/manifest.md. It is written apart from
// the loader's, so that the two can disagree.
func (f *feed) compareFiles(a, b string) int {
	return cmp.Or(f.compareDeclared(a, b), comparePaths(a, b))
}

// compareSnapshots is 0 for the parts of one snapshot.
func (f *feed) compareSnapshots(a, b string) int {
	if f.datedSnapshots() {
		return f.compareDeclared(a, b)
	}
	return f.compareFiles(a, b)
}

// datedSnapshots reports whether the files of one date are one snapshot.
func (f *feed) datedSnapshots() bool { return f.source.Snapshot && f.source.FileDate.Pattern != "" }

// compareDeclared goes by glob, and then by date. No date is parsed: each is looked up among those that were spelled.
func (f *feed) compareDeclared(a, b string) (order int) {
	if globs := f.namer.Globs; len(globs) > 1 {
		order = naming.GlobOf(globs, a) - naming.GlobOf(globs, b)
	}
	if date := f.namer.Date; date != nil && order == 0 {
		place := func(path string) int { return slices.Index(f.fileDates, date.Read(path)) }
		order = place(a) - place(b)
	}
	return order
}

func comparePaths(a, b string) int {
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
