package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/schema"
)

// Globs are a source's patterns for its files.
type Globs []Glob

// GlobsOf returns a source's patterns.
func GlobsOf(source *schema.Source) (globs Globs) {
	for _, glob := range source.Globs() {
		globs = append(globs, Glob(strings.TrimPrefix(glob, "./")))
	}
	return globs
}

// Matches reports whether a path is one of the source's.
func (gs Globs) Matches(name string) bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return g.Matches(name) })
}

// Enters reports whether a subfolder is worth listing.
func (gs Globs) Enters(folder string) bool {
	return slices.ContainsFunc(gs, func(g Glob) bool { return g.Enters(folder) })
}

// ByBase divides the globs into those that one listing serves.
func (gs Globs) ByBase() (divided []Globs) {
	for _, g := range gs {
		if i := slices.IndexFunc(divided, func(same Globs) bool { return same[0].Base() == g.Base() }); i >= 0 {
			divided[i] = append(divided[i], g)
		} else {
			divided = append(divided, Globs{g})
		}
	}
	return divided
}

// Glob is one pattern.
type Glob string

// Matches reports whether a path fits the pattern.
func (g Glob) Matches(name string) bool { return doublestar.MatchUnvalidated(string(g), name) }

// Base returns the subfolder that holds every match; it is empty for the landing folder itself.
func (g Glob) Base() string {
	if base, _ := doublestar.SplitPattern(string(g)); base != "." {
		return base
	}
	return ""
}

// NamedFolders returns the subfolders that the glob names outright: a and b for {a,b}/*.csv.
func (g Glob) NamedFolders() (folders []string) {
	const most = 64
	for queue := []Glob{g}; len(queue) > 0 && len(queue)+len(folders) <= most; queue = queue[1:] {
		if parts := innerChoice.FindStringSubmatch(string(queue[0])); parts != nil {
			for choice := range strings.SplitSeq(parts[2], ",") {
				queue = append(queue, Glob(parts[1]+choice+parts[3]))
			}
		} else if base := queue[0].Base(); base != "" && !slices.Contains(folders, base) {
			folders = append(folders, base)
		}
	}
	return folders
}

var innerChoice = regexp.MustCompile(`^(|.*[^\\])\{([^{}\\]*)\}(.*)$`)

// Enters reports whether a subfolder is worth listing.
func (g Glob) Enters(folder string) bool {
	anyDepth := strings.Contains(string(g), "**")
	return !strings.HasPrefix(path.Base(folder), ".") && (anyDepth || strings.Count(folder, "/") < strings.Count(string(g), "/"))
}

// mayMatchBelow reports whether a subfolder could hold a match.
func (g Glob) mayMatchBelow(folder string) bool {
	segments := strings.Split(string(g), "/")
	for i, name := range strings.Split(folder, "/") {
		// A segment that is no pattern by itself is part of a choice that spans folders.
		if strings.Contains(segments[i], "**") || !doublestar.ValidatePattern(segments[i]) {
			return true
		}
		if i == len(segments)-1 || !Glob(segments[i]).Matches(name) {
			return false
		}
	}
	return true
}
