package plan

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// Glob is a source's pattern for its files.
type Glob string

// GlobOf returns a source's pattern.
func GlobOf(source *schema.Source) Glob { return Glob(strings.TrimPrefix(source.Files, "./")) }

// Matches reports whether a path is one of the source's.
func (g Glob) Matches(name string) bool { return doublestar.MatchUnvalidated(string(g), name) }

// Base returns the subfolder that holds every match; it is empty for the landing folder itself.
func (g Glob) Base() string {
	if base, _ := doublestar.SplitPattern(string(g)); base != "." {
		return base
	}
	return ""
}

// Enters reports whether a subfolder is worth listing.
func (g Glob) Enters(folder string) bool {
	anyDepth := strings.Contains(string(g), "**")
	return !strings.HasPrefix(path.Base(folder), ".") && (anyDepth || strings.Count(folder, "/") < strings.Count(string(g), "/"))
}

// Listing is what the landing folder holds for one source.
type Listing struct {
	Files []ledger.File
	// NearMisses would match the glob if case were ignored.
	NearMisses []string
}

// Select picks a source's files from those under its glob's base.
func Select(source *schema.Source, files []ledger.File) Listing {
	var found Listing
	glob, watermarkFile := GlobOf(source), path.Clean(source.Watermark.File)
	base, anyCase := glob.Base(), Glob(strings.ToLower(string(glob)))
	for _, file := range files {
		switch {
		case ignored(strings.TrimPrefix(file.Path, base)) || file.Path == watermarkFile:
		case glob.Matches(file.Path):
			found.Files = append(found.Files, file)
		case anyCase.Matches(strings.ToLower(file.Path)):
			found.NearMisses = append(found.NearMisses, file.Path)
		}
	}
	return found
}

// ignored reports whether a file is hidden, or is the draft of another.
func ignored(name string) bool {
	extension := path.Ext(name)
	return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") || strings.HasPrefix(path.Base(name), "~$") ||
		strings.EqualFold(extension, ".tmp") || strings.EqualFold(extension, ".part")
}

func (l Listing) paths() map[string]bool {
	present := make(map[string]bool, len(l.Files))
	for _, file := range l.Files {
		present[file.Path] = true
	}
	return present
}

func (l Listing) find(name string) (ledger.File, bool) {
	if i := slices.IndexFunc(l.Files, func(f ledger.File) bool { return f.Path == name }); i >= 0 {
		return l.Files[i], true
	}
	return ledger.File{}, false
}

func (l Listing) bytes() (total int64) {
	for _, file := range l.Files {
		total += file.Size
	}
	return total
}

// archived returns the applied versions with rows that the folder no longer holds.
func (l Listing) archived(files *ledger.Ledger) []ledger.Version {
	present := l.paths()
	return slices.DeleteFunc(files.InState(ledger.Applied), func(v ledger.Version) bool {
		return v.Accepted == 0 || (present[v.Path] && v.ID == files.Entry(v.Path).Latest().ID)
	})
}
