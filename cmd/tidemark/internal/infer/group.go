package infer

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/internal/records"
)

// family is the shape of path and header that the files of one source share, apart from
// drift.
type family struct {
	// folder and name have a star for each number.
	folder, name string
	headerless   bool
	// columns holds the folded names, sorted, with commas between.
	columns string
	// kinds has, with no header, a letter for each column: v for values, w for words, and ? if it is empty.
	kinds string
}

var (
	numberRun = regexp.MustCompile(`([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\d+)([-_.: T]([[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|\d+))*`)
	monthName = regexp.MustCompile(`(^|\PL)(` + longMonth + `|` + shortMonth + `)(\PL)`)
	starRun   = regexp.MustCompile(`\*([-_. ]?\*)+`)
	// AWS DMS names a table's first load, and then its changes, which may lie in a folder for each day.
	fullLoad    = regexp.MustCompile(`^LOAD[0-9A-F]{8}$`)
	changeFile  = regexp.MustCompile(`^2\d{7}-\d{9}$`)
	dateFolders = regexp.MustCompile(`(^|/)2\d{3}(/?\d\d){1,3}$`)
	copyMark    = regexp.MustCompile(`(?i)( \(\d+\)|[-_ ]v\d+| - copy)+$`)
	globMeta    = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, ",", "?", `\`, "?", "*", "?", ":", "?")
)

func stem(file string) string { return csvExtension.ReplaceAllString(path.Base(file), "") }

func isFullLoad(file string) bool { return fullLoad.MatchString(stem(file)) }

func shapeOf(name string) string {
	name = numberRun.ReplaceAllString(globMeta.Replace(name), "*")
	if strings.Contains(name, "*") {
		name = strings.TrimSuffix(monthName.ReplaceAllString(name+"/", "$1*$3"), "/")
	}
	return starRun.ReplaceAllString(name, "*")
}

// folderShape is what a file's folder shares with the next delivery's.
func folderShape(file string) string {
	if changeFile.MatchString(stem(file)) {
		return shapeOf(cmp.Or(dateFolders.ReplaceAllString(path.Dir(file), ""), "."))
	}
	return shapeOf(path.Dir(file))
}

// nameShape is what a file's name shares with the next delivery's.
func nameShape(file string) string {
	if isFullLoad(file) {
		return "*"
	}
	return strings.ToLower(shapeOf(copyMark.ReplaceAllString(stem(file), "")))
}

func familyOf(s *sample) family {
	var columns []string
	for _, name := range s.header {
		columns = append(columns, records.Fold(name))
	}
	slices.Sort(columns)
	f := family{folder: folderShape(s.path), name: nameShape(s.path), headerless: s.headerless, columns: strings.Join(slices.Compact(columns), ",")}
	for i := 0; s.headerless && i < len(s.header); i++ {
		top := s.rows[:min(len(s.rows), topRows)]
		filled := countFunc(top, func(row record) bool { return row.cells[i] != "" && !isNull(row.cells[i]) })
		values := countFunc(top, func(row record) bool { return valueForm.MatchString(row.cells[i]) })
		f.kinds += []string{"?", "w", "v"}[oneIf(filled > 0)+oneIf(2*values > filled)]
	}
	return f
}

// areOneTable reports whether two members of a zip have like columns.
func areOneTable(a, b *sample) bool { return familyOf(a).resembles(familyOf(b)) }

// extends reports whether two files with no header differ only by columns at the end.
func (f family) extends(other family) bool {
	for i := range min(len(f.kinds), len(other.kinds)) {
		if a, b := f.kinds[i], other.kinds[i]; a != b && a != '?' && b != '?' {
			return false
		}
	}
	return f.name == other.name
}

// resembles reports whether two families are one source. The less alike their
// names, the more alike their headers must be.
func (f family) resembles(other family) bool {
	if f.folder != other.folder || f.headerless != other.headerless || f.headerless && f.columns != other.columns && !f.extends(other) {
		return false
	}
	ours, theirs := strings.Split(f.columns, ","), strings.Split(other.columns, ",")
	shared := countFunc(ours, func(name string) bool { _, found := slices.BinarySearch(theirs, name); return found })
	if f.name == other.name {
		return 2*shared >= min(len(ours), len(theirs))
	}
	a, b := splitWords(f.name), splitWords(other.name)
	related := f.folder != "." || f.name == "" || other.name == "" || len(a) > 0 && len(b) > 0 && (a[0] == b[0] || a[len(a)-1] == b[len(b)-1])
	return related && 4*shared >= 3*max(len(ours), len(theirs))
}

// familiesOf returns each file's family. Two unrelated names with one header
// may be two tables, but more, such as a file per country, are parts of one.
func familiesOf(samples []*sample) []family {
	const mostTwins = 2
	nameless := func(f family) family { f.name = ""; return f }
	families, names := make([]family, len(samples)), map[family]map[string]bool{}
	for i, s := range samples {
		families[i] = familyOf(s)
		header := nameless(families[i])
		if names[header] == nil {
			names[header] = map[string]bool{}
		}
		names[header][families[i].name] = true
	}
	for i, f := range families {
		if len(names[nameless(f)]) > mostTwins {
			families[i] = nameless(f)
		}
	}
	return families
}

// groupFiles keeps each source's files in the order given.
func groupFiles(samples []*sample) []*source {
	var families []family
	var groups []int // for each family, the first one of its source
	of := make([]int, len(samples))
	for i, f := range familiesOf(samples) {
		if of[i] = slices.Index(families, f); of[i] >= 0 {
			continue
		}
		of[i], families, groups = len(families), append(families, f), append(groups, len(groups))
		for j, other := range families {
			if groups[j] != groups[of[i]] && f.resembles(other) {
				join(groups, groups[j], groups[of[i]])
			}
		}
	}
	var sources []*source
	byGroup, names := map[int]*source{}, namer{}
	for i, s := range samples {
		if i > 0 && s.path == samples[i-1].path {
			of[i] = of[i-1] // No glob parts the members of a zip.
		}
		group := groups[of[i]]
		if byGroup[group] == nil {
			byGroup[group] = &source{comments: notes{}}
			sources = append(sources, byGroup[group])
		}
		byGroup[group].files = append(byGroup[group].files, s)
	}
	for _, s := range sources {
		s.globs = s.chooseGlobs(samples)
		s.name = names.unique(s.chooseName(sources))
		first := nameShape(s.files[0].path)
		if i := slices.IndexFunc(s.files, func(f *sample) bool { return nameShape(f.path) != first }); i >= 0 {
			s.note("files", "Do %s and %s fill one table? Their headers are alike.", s.files[0].path, s.files[i].path)
		}
	}
	return sources
}

func join(groups []int, a, b int) {
	for i, group := range groups {
		if group == max(a, b) {
			groups[i] = min(a, b)
		}
	}
}

// chooseGlobs ranks a first load below the changes that follow it, which its name would outrank.
func (s *source) chooseGlobs(samples []*sample) []string {
	isDMS := func(f *sample) bool { return isFullLoad(f.path) || changeFile.MatchString(stem(f.path)) }
	folder := folderShape(s.files[0].path)
	if !all(s.files, isDMS) {
		return []string{s.chooseGlob(samples)}
	}
	var extensions []string
	changes := folder
	for _, f := range s.files {
		if extensions = append(extensions, csvExtension.FindString(f.path)); shapeOf(path.Dir(f.path)) != folder {
			changes = path.Join(folder, "**")
		}
	}
	globs := []string{path.Join(folder, "LOAD*"+anyOf(extensions)), path.Join(changes, "2*"+anyOf(extensions))}
	matches := func(f *sample) bool {
		return doublestar.MatchUnvalidated(globs[0], f.path) || doublestar.MatchUnvalidated(globs[1], f.path)
	}
	switch loads := countFunc(s.files, func(f *sample) bool { return isFullLoad(f.path) }); {
	case countFunc(samples, matches) == len(s.files):
		s.note("files", "As AWS DMS names them: the first load, and then the changes, which outrank it.")
		return globs
	case loads == len(s.files):
		s.note("files", "Is this the first load of an AWS DMS feed? Its columns differ from the changes'. With IncludeOpForFullLoad or AddColumnName, both can be one source.")
	case loads == 0 && changes != folder && countFunc(samples, func(f *sample) bool { return doublestar.MatchUnvalidated(globs[1], f.path) }) == len(s.files):
		return globs[1:]
	}
	return []string{s.chooseGlob(samples)}
}

// chooseGlob returns the widest glob that takes in no other source's files.
func (s *source) chooseGlob(samples []*sample) string {
	var stems, shapes, extensions, paths []string
	for _, f := range s.files {
		stems, shapes = append(stems, stem(f.path)), append(shapes, shapeOf(stem(f.path)))
		extensions, paths = append(extensions, csvExtension.FindString(f.path)), append(paths, globMeta.Replace(f.path))
	}
	folder, prefix := shapeOf(path.Dir(s.files[0].path)), globMeta.Replace(commonPrefix(stems))
	if !strings.HasPrefix(shapes[0], prefix) {
		prefix, _, _ = strings.Cut(shapes[0], "*") // The prefix ran into the name of a month.
	}
	names := []string{prefix + "*", prefix + "[0-9]*", anyOf(shapes)}
	if folder != "." {
		names = append([]string{"*"}, names...)
	}
	for _, name := range names {
		glob := path.Join(folder, name+anyOf(extensions))
		matches := func(f *sample) bool { return doublestar.MatchUnvalidated(glob, f.path) }
		if countFunc(s.files, matches) == len(s.files) && countFunc(samples, matches) == len(s.files) {
			return glob
		}
	}
	s.note("files", "Only the headers tell these files from others, so they are listed. Can they arrive in a folder of their own?")
	return anyOf(paths)
}

func anyOf(choices []string) string {
	if choices = slices.Compact(slices.Sorted(slices.Values(choices))); len(choices) == 1 {
		return choices[0]
	}
	return "{" + strings.Join(choices, ",") + "}"
}

// commonPrefix stops at the first digit, since tomorrow's number will differ.
func commonPrefix(names []string) string {
	prefix := names[0]
	if digit := strings.IndexAny(prefix, "0123456789"); digit >= 0 {
		prefix = prefix[:digit]
	}
	for _, name := range names {
		for !strings.HasPrefix(name, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return strings.ToValidUTF8(prefix, "")
}

var unusableName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d|tidemark(_.*)?|\d.*)$`)

// chooseName names a source after a folder that it has to itself, or else
// after the words that its files' names share.
func (s *source) chooseName(sources []*source) string {
	folder := func(s *source) string { return folderShape(s.files[0].path) }
	shared := splitWords(shapeOf(stem(s.files[0].path)))
	for _, f := range s.files {
		own := splitWords(shapeOf(stem(f.path)))
		shared = slices.DeleteFunc(shared, func(word string) bool { return !slices.Contains(own, word) })
	}
	fromFiles := identifier(strings.Join(shared, " "))
	// Partition folders such as date=2026-07-01 name no source.
	fromFolder := identifier(strings.Join(slices.DeleteFunc(strings.Split(folder(s), "/"), func(part string) bool { return strings.Contains(part, "*") }), " "))
	name := cmp.Or(fromFiles, fromFolder, "data")
	if countFunc(sources, func(other *source) bool { return folder(other) == folder(s) }) == 1 {
		name = cmp.Or(fromFolder, name)
	}
	if fromFolder != "" && name == "load" {
		name = fromFolder + "_load"
	}
	if unusableName.MatchString(name) {
		return "data_" + name
	}
	return name
}
