package manifest

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

const (
	maxSourceName = 100
	maxSQLName    = 128 // SQL Server's limit, in UTF-16 units
)

var (
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
	windowsDrive  = regexp.MustCompile(`^[A-Za-z]:`)
)

func (r *reader) checkSourceName(at position, name string) {
	if problem, fix := sourceNameProblem(name); problem != "" {
		r.fail(at, problem, fix)
	}
}

// sourceNameProblem demands a name that every system takes as a file's name.
func sourceNameProblem(name string) (problem, fix string) {
	switch {
	case utf8.RuneCountInString(name) > maxSourceName || len(name) > 2*maxSourceName:
		return fmt.Sprintf("a source's name has at most %d characters and %d bytes", maxSourceName, 2*maxSourceName), "shorten it"
	case name == "" || name != strings.Trim(name, ". ") || strings.HasPrefix(name, "-") || windowsDevice.MatchString(name) ||
		strings.ContainsAny(name, `<>:"/\|?*`) || strings.ContainsFunc(name, unicode.IsControl):
		return "source " + words.Quote(name) + " cannot be a file's name on every system", "choose another, of letters, digits and _; table can still have this name"
	}
	return "", ""
}

func (s *settings) formerName() string {
	name, ok := s.text("renamed_from")
	if ok {
		if problem, _ := sourceNameProblem(name); problem != "" {
			s.fail(s.at("renamed_from"), "renamed_from "+words.Quote(name)+" cannot have been a source's name", "write the name that the source had under sources")
			return ""
		}
	}
	return name
}

// checkRenames demands that each former name's state has exactly one heir.
// places holds the position of each source's renamed_from.
func (r *reader) checkRenames(sources []*schema.Source, places []position) {
	current, heirs := map[string]bool{}, map[string]string{}
	for _, source := range sources {
		current[source.Name] = true
	}
	for i, source := range sources {
		old := source.RenamedFrom
		switch heir, claimed := heirs[old]; {
		case old == "":
		case old == source.Name:
			r.fail(places[i], "renamed_from "+words.Quote(old)+" is this source's own name", "write the name that it had before, or remove the setting")
		case current[old]:
			r.fail(places[i], "renamed_from "+words.Quote(old)+" is still a source of this manifest", "remove that source, or this setting")
		case claimed:
			r.fail(places[i], fmt.Sprintf("sources %s and %s are both renamed from %s", words.Quote(heir), words.Quote(source.Name), words.Quote(old)), "keep renamed_from on one of them")
		default:
			heirs[old] = source.Name
		}
	}
}

func (r *reader) checkSQLName(at position, what, name string) {
	switch {
	case strings.TrimSpace(name) == "":
		r.fail(at, what+" is empty", "give it a name")
	case strings.TrimSpace(name) != name:
		r.fail(at, what+" "+words.Quote(name)+" starts or ends with a space", "remove it: headers are trimmed, and SQL Server ignores it")
	case strings.ContainsRune(name, 0):
		r.fail(at, what+" "+words.Quote(name)+" has a NUL character", "remove it")
	case len(utf16.Encode([]rune(name))) > maxSQLName:
		r.fail(at, fmt.Sprintf("%s %s is longer than %d characters", what, words.Quote(name), maxSQLName), "shorten it")
	}
}

func (s *settings) table(source string) schema.Table {
	table := schema.Table{Name: source}
	if text, ok := s.text("table"); ok {
		parts := strings.Split(text, ".")
		if len(parts) > 2 || slices.Contains(parts, "") {
			s.fail(s.at("table"), "table cannot be "+words.Quote(text), "write table or schema.table; the database is named in --db")
			return schema.Table{Name: text}
		}
		for _, part := range parts {
			s.checkSQLName(s.at("table"), "table", part)
			if strings.HasPrefix(part, "[") && strings.HasSuffix(part, "]") {
				s.fail(s.at("table"), "table "+words.Quote(text)+" has brackets", "remove them: Tidemark quotes names itself")
			}
		}
		if table.Name = parts[len(parts)-1]; len(parts) == 2 {
			table.Schema = parts[0]
		}
	}
	if strings.HasPrefix(strings.ToLower(table.Name), "tidemark_") {
		s.fail(s.at("table"), "table "+words.Quote(table.Name)+" starts with tidemark_, as Tidemark's own tables do", "set table to another name")
	}
	return table
}

// underLanding reads a path or glob that must stay under the landing folder.
func (r *reader) underLanding(name string, n *node) string {
	if n == nil {
		return ""
	}
	text := n.text
	parts := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(`/\{,}`, c) })
	switch {
	case text == "" || n.kind == null:
		r.fail(n.position, name+" is empty", "give it a value, or remove it")
		return ""
	case strings.HasPrefix(text, "/") || windowsDrive.MatchString(text) || strings.Contains(text, "://") || slices.Contains(parts, ".."):
		r.fail(n.position, name+" "+words.Quote(text)+" leaves the landing folder", "write a path under the folder, and name the folder in --from")
	case backslashSeparator.MatchString(text):
		r.fail(n.position, name+" "+words.Quote(text)+" has a backslash", "separate folders with /, also on Windows")
	case strings.HasSuffix(text, "/") || path.Clean(text) == ".":
		r.fail(n.position, name+" "+words.Quote(text)+" names a folder", "add the name of a file")
	}
	return path.Clean(text)
}

// backslashSeparator matches any backslash but the escape of a bracket or brace.
var backslashSeparator = regexp.MustCompile(`\\([^\[\]{}]|$)`)
