package plan

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// isFolder reports whether a listed path is a subfolder that could not be entered.
func isFolder(name string) bool { return strings.HasSuffix(name, "/") }

// Listing is what the landing folder holds for one source.
type Listing struct {
	Files []ledger.File
	// Unready are the source's other files, which wait for a ready_file.
	Unready    []ledger.File
	NearMisses []NearMiss
	// MissingFolders are those of the globs' [Glob.NamedFolders] that do not exist.
	MissingFolders []string
}

// NearMiss is a file that the glob misses only by letter case, or by a further ending such as .gz.
type NearMiss struct {
	Path string
	// Ending is empty if letter case is the only difference.
	Ending string
}

// Select picks a source's files from those under its globs' bases. A file that
// one of the other sources matches is no near miss.
func Select(source *schema.Source, files []ledger.File, others ...*schema.Source) Listing {
	var found Listing
	picked, missed := make([]bool, len(files)), map[int]NearMiss{}
	watermarkFile := path.Clean(source.Watermark.File)
	for _, glob := range GlobsOf(source) {
		base, anyCase := glob.Base(), Glob(strings.ToLower(string(glob)))
		for i, file := range files {
			switch {
			case picked[i] || ignored(strings.TrimPrefix(file.Path, base)) || file.Path == watermarkFile || isMarker(source, file.Path):
			case isFolder(file.Path):
				picked[i] = glob.mayMatchBelow(strings.TrimSuffix(file.Path, "/"))
			case glob.Matches(file.Path):
				picked[i] = true
			default:
				if miss, near := nearMiss(anyCase, file.Path); near {
					missed[i] = miss
				}
			}
		}
	}
	found.Files = slices.Grow(found.Files, len(files))
	for i, file := range files {
		if picked[i] {
			found.Files = append(found.Files, file)
		} else if miss, near := missed[i]; near && !slices.ContainsFunc(others, func(other *schema.Source) bool { return GlobsOf(other).Matches(file.Path) }) {
			found.NearMisses = append(found.NearMisses, miss)
		}
	}
	if source.ReadyFile != "" {
		found.Files, found.Unready = splitByReadiness(source, found.Files, files)
	}
	return found
}

func isMarker(source *schema.Source, name string) bool {
	return source.ReadyFile != "" && !isFolder(name) && path.Base(name) == source.ReadyFile
}

// splitByReadiness finds the files whose folder lacks the ready_file. The other parts of their snapshots wait with them.
func splitByReadiness(source *schema.Source, picked, all []ledger.File) (ready, unready []ledger.File) {
	marked, waits := map[string]bool{}, map[string]bool{}
	for _, file := range all {
		if isMarker(source, file.Path) {
			marked[path.Dir(file.Path)] = true
		}
	}
	// Nobody can tell what a closed subfolder holds, so it is held as ever.
	unmarked := func(file ledger.File) bool { return !isFolder(file.Path) && !marked[path.Dir(file.Path)] }
	if !slices.ContainsFunc(picked, unmarked) {
		return picked, nil
	}
	order, _ := fileorder.New(source) // [Make] reports the error.
	for _, group := range groupFiles(source, order, picked) {
		if slices.ContainsFunc(group, unmarked) {
			for _, file := range group {
				waits[file.Path] = true
			}
		}
	}
	for _, file := range picked {
		if waits[file.Path] {
			unready = append(unready, file)
		} else {
			ready = append(ready, file)
		}
	}
	return ready, unready
}

// inParts reports whether a source's snapshots may have several files.
func inParts(source *schema.Source) bool { return source.Snapshot && source.FileDate.Pattern != "" }

// groupFiles returns the files that are applied or held together: the parts of
// each snapshot, in file order, or else each file alone.
func groupFiles(source *schema.Source, order *fileorder.Order, files []ledger.File) (groups [][]ledger.File) {
	if inParts(source) {
		files = slices.SortedFunc(slices.Values(files), func(a, b ledger.File) int { return order.Compare(a.Path, b.Path) })
	}
	groups = make([][]ledger.File, 0, len(files))
	for len(files) > 0 {
		count := 1
		for inParts(source) && count < len(files) && order.SameSnapshot(files[0].Path, files[count].Path) {
			count++
		}
		groups, files = append(groups, files[:count:count]), files[count:]
	}
	return groups
}

func nearMiss(lowerGlob Glob, name string) (NearMiss, bool) {
	lower := strings.ToLower(name)
	if lowerGlob.Matches(lower) {
		return NearMiss{Path: name}, true
	}
	ending := path.Ext(lower)
	return NearMiss{name, path.Ext(name)}, packedEnding.MatchString(ending) && lowerGlob.Matches(strings.TrimSuffix(lower, ending))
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

// paths returns those of all files, ready or not.
func (l Listing) paths() map[string]bool {
	present := make(map[string]bool, len(l.Files)+len(l.Unready))
	for _, files := range [][]ledger.File{l.Files, l.Unready} {
		for _, file := range files {
			present[file.Path] = true
		}
	}
	return present
}

// find looks for a file, ready or not.
func (l Listing) find(name string) (ledger.File, bool) {
	for _, files := range [][]ledger.File{l.Files, l.Unready} {
		if i := slices.IndexFunc(files, func(f ledger.File) bool { return f.Path == name }); i >= 0 {
			return files[i], true
		}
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
// So does any that scd2 is built from.
func decidesRows(source *schema.Source, v ledger.Version) bool {
	return (v.State == ledger.Applied && (v.Accepted > 0 || source.Snapshot)) || onTimeline(v)
}

// archived returns the versions that decide rows, and that the folder no longer holds.
func (l Listing) archived(source *schema.Source, files *ledger.Ledger) []ledger.Version {
	present := l.paths()
	return slices.DeleteFunc(files.InState(ledger.Applied), func(v ledger.Version) bool {
		return !decidesRows(source, v) || (present[v.Path] && v.ID == files.Entry(v.Path).Latest().ID)
	})
}

// Strays returns the paths that no source picks, or has another use for. Hidden files and drafts are left out.
func Strays(files []ledger.File, sources []*schema.Source) (strays []string) {
	used := map[string]bool{}
	for _, source := range sources {
		maps.Copy(used, Select(source, files).paths())
		used[path.Clean(source.Watermark.File)] = true
	}
	for _, file := range files {
		marks := func(source *schema.Source) bool { return isMarker(source, file.Path) }
		if !used[file.Path] && !ignored(file.Path) && !isFolder(file.Path) && !slices.ContainsFunc(sources, marks) {
			strays = append(strays, file.Path)
		}
	}
	return strays
}
