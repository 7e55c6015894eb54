package plan

import (
	"path"
	"regexp"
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

// isFolder reports whether a listed path is a subfolder that could not be entered.
func isFolder(name string) bool { return strings.HasSuffix(name, "/") }

// Listing is what the landing folder holds for one source.
type Listing struct {
	Files      []ledger.File
	NearMisses []NearMiss
	// MissingFolders are those of the glob's [Glob.NamedFolders] that do not exist.
	MissingFolders []string
}

// NearMiss is a file that the glob misses only by letter case, or by a further ending such as .gz.
type NearMiss struct {
	Path string
	// Ending is empty if letter case is the only difference.
	Ending string
}

// Select picks a source's files from those under its glob's base. A file that
// one of the other sources matches is no near miss.
func Select(source *schema.Source, files []ledger.File, others ...*schema.Source) Listing {
	var found Listing
	glob, watermarkFile := GlobOf(source), path.Clean(source.Watermark.File)
	base, anyCase := glob.Base(), Glob(strings.ToLower(string(glob)))
	for _, file := range files {
		switch {
		case ignored(strings.TrimPrefix(file.Path, base)) || file.Path == watermarkFile:
		case isFolder(file.Path):
			if glob.mayMatchBelow(strings.TrimSuffix(file.Path, "/")) {
				found.Files = append(found.Files, file)
			}
		case glob.Matches(file.Path):
			found.Files = append(found.Files, file)
		default:
			miss, near := nearMiss(anyCase, file.Path)
			if near && !slices.ContainsFunc(others, func(other *schema.Source) bool { return GlobOf(other).Matches(file.Path) }) {
				found.NearMisses = append(found.NearMisses, miss)
			}
		}
	}
	return found
}

func nearMiss(lowerGlob Glob, name string) (NearMiss, bool) {
	lower := strings.ToLower(name)
	if lowerGlob.Matches(lower) {
		return NearMiss{Path: name}, true
	}
	ending := path.Ext(lower)
	return NearMiss{name, path.Ext(name)}, (ending == ".gz" || ending == ".zip" || ending == ".zst") && lowerGlob.Matches(strings.TrimSuffix(lower, ending))
}

// unexplained returns the near misses, less the files that were loaded and then compressed in place.
func (l Listing) unexplained(files *ledger.Ledger) []NearMiss {
	return slices.DeleteFunc(slices.Clone(l.NearMisses), func(miss NearMiss) bool {
		return miss.Ending != "" && files.Entry(strings.TrimSuffix(miss.Path, miss.Ending)).Latest().Exists()
	})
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

// decidesRows reports whether the table would differ without a version. A snapshot with no rows does: it empties the table.
func decidesRows(source *schema.Source, v ledger.Version) bool {
	return v.State == ledger.Applied && (v.Accepted > 0 || source.Snapshot)
}

// archived returns the versions that decide rows, and that the folder no longer holds.
func (l Listing) archived(source *schema.Source, files *ledger.Ledger) []ledger.Version {
	present := l.paths()
	return slices.DeleteFunc(files.InState(ledger.Applied), func(v ledger.Version) bool {
		return !decidesRows(source, v) || (present[v.Path] && v.ID == files.Entry(v.Path).Latest().ID)
	})
}
