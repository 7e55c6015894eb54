package load

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"
)

// A name on disk need not be UTF-8, but a path in the ledger must. Each stray
// byte stands as a character of the private use area. A valid name may hold
// those characters too, so only the disk can tell which name a path stands for.
const strayBytes = 0xEF00

func standsForByte(r rune) bool { return r >= strayBytes+utf8.RuneSelf && r <= strayBytes+0xFF }

func escapeName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var escaped strings.Builder
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			r = strayBytes + rune(name[0])
		}
		escaped.WriteRune(r)
		name = name[size:]
	}
	return escaped.String()
}

func unescapeName(name string) string {
	var raw []byte
	for _, r := range name {
		if standsForByte(r) {
			raw = append(raw, byte(r-strayBytes))
		} else {
			raw = utf8.AppendRune(raw, r)
		}
	}
	return string(raw)
}

var errSharedName = unreadable("two entries have this name, as it is shown, and one of them is not valid UTF-8; rename one")

// onDisk returns the place of a path. If a listing found the path to be unique, no folder need be searched.
func (d dir) onDisk(path string, unique bool) (string, error) {
	place := string(d)
	for name := range strings.SplitSeq(path, "/") {
		if strings.ContainsFunc(name, standsForByte) {
			switch found := namesShownAs(place, name, unique); {
			case len(found) > 1:
				return "", errSharedName
			case len(found) == 1:
				name = found[0]
			}
		}
		place = filepath.Join(place, name)
	}
	return place, nil
}

func namesShownAs(folder, shown string, unique bool) []string {
	differs := func(name string) bool { return escapeName(name) != shown }
	if unique {
		for _, name := range slices.DeleteFunc([]string{shown, unescapeName(shown)}, differs) {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return []string{name}
			}
		}
	}
	entries, _ := os.ReadDir(folder) // The caller meets the error when it uses the path.
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return slices.DeleteFunc(names, differs)
}
