package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/records"
)

// mergeRenamed joins columns that no file has together, if one seems to have
// taken the other's place.
func (s *source) mergeRenamed() {
	for _, renamed := range []func(a, b *column) bool{abbreviates, s.replaces, s.shareWords} {
		for i := 0; i < len(s.columns); i++ {
			for j := len(s.columns) - 1; j > i; j-- {
				c, old := s.columns[i], s.columns[j]
				if c.Position+old.Position > 0 || len(c.positions)+len(old.positions) > len(s.files) || fileWithBoth(c, old) || !renamed(c, old) || !s.haveSimilarValues(c, old) {
					continue
				}
				if s.lastFile(old) > s.lastFile(c) {
					c, old = old, c
				}
				c.note("Is %q the same column as %q? No file has both. If not, give each its own.", old.headers[0], c.headers[0])
				c.headers = append(c.headers, old.headers...)
				maps.Copy(c.positions, old.positions)
				s.columns = slices.DeleteFunc(s.columns, func(other *column) bool { return other == old })
				j = len(s.columns)
			}
		}
	}
}

func (s *source) lastFile(c *column) int {
	for i, f := range slices.Backward(s.files) {
		if _, ok := c.positions[f]; ok {
			return i
		}
	}
	return -1
}

func fileWithBoth(a, b *column) bool {
	for f := range a.positions {
		if _, ok := b.positions[f]; ok {
			return true
		}
	}
	return false
}

// haveSimilarValues reports whether two columns could be one: numbers do not match words,
// nor one short list of codes another.
func (s *source) haveSimilarValues(a, b *column) bool {
	isCodeList := func(c *column) bool { return s.countCells(c, isFilled) > 20*len(s.values(c)) }
	if digits := s.holdsDigits(a); digits || s.holdsDigits(b) {
		return digits == s.holdsDigits(b)
	}
	return !isCodeList(a) && !isCodeList(b) || s.sharedValues(a, b) > 0
}

// shareWords reports whether two columns have too much text in common for chance.
func (s *source) shareWords(a, b *column) bool {
	return len(a.positions)+len(b.positions) == len(s.files) && !s.holdsDigits(a) && s.sharedValues(a, b) >= 20
}

func (s *source) sharedValues(a, b *column) int {
	theirs := s.values(b)
	return countFunc(s.values(a), func(text string) bool { _, found := slices.BinarySearch(theirs, text); return found })
}

// holdsDigits reports whether a column's first value is a number or a date rather than a
// word.
func (s *source) holdsDigits(c *column) bool {
	for text := range s.cells(c) {
		if text != "" {
			return valueForm.MatchString(text)
		}
	}
	return false
}

// abbreviates reports whether one header starts the other, as Lat does Latitude.
func abbreviates(a, b *column) bool {
	x, y := records.Fold(a.headers[0]), records.Fold(b.headers[0])
	return min(len(x), len(y)) >= 3 && (strings.HasPrefix(x, y) || strings.HasPrefix(y, x))
}

// replaces reports whether two files have the columns in the same place, or
// differ in nothing else. Headers such as dates are never renames.
func (s *source) replaces(a, b *column) bool {
	if valueForm.MatchString(a.headers[0]) {
		return false
	}
	for _, f := range layouts(a) {
		for _, g := range layouts(b) {
			differing := countFunc(s.columns, func(c *column) bool {
				_, inF := c.positions[f]
				_, inG := c.positions[g]
				return inF != inG
			})
			sameWidth, samePlace := len(f.header) == len(g.header), a.positions[f] == b.positions[g]
			if sameWidth && (differing == 2 || samePlace) || samePlace && differing == 3 {
				return true
			}
		}
	}
	return false
}

// layouts returns a file for each header that has the column.
func layouts(c *column) []*sample {
	var files []*sample
	for f := range c.positions {
		if !slices.ContainsFunc(files, func(other *sample) bool { return slices.Equal(f.header, other.header) }) {
			files = append(files, f)
		}
	}
	return files
}
