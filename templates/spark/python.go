package spark

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// arguments are those of a Python call.
type arguments []string

func (a *arguments) add(name, code string, wanted bool) {
	if wanted {
		*a = append(*a, name+"="+code)
	}
}

func (a *arguments) text(name, value string) { a.add(name, text(value), value != "") }

func (a *arguments) number(name string, value int64) {
	a.add(name, strconv.FormatInt(value, 10), value != 0)
}

func (a *arguments) list(name string, values []string) {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = text(value)
	}
	a.add(name, enclose("[", items, "]", 90), len(values) > 0)
}

func (a *arguments) regexp(name, pattern string) error {
	translated, err := translateRegexp(pattern)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	a.add(name, rawText(translated), pattern != "")
	return nil
}

// text returns a Python string literal on one line. For valid UTF-8, Python
// reads every escape that Go writes in the same way.
func text(value string) string { return strconv.Quote(value) }

// rawText spares a regular expression its doubled backslashes where it can.
func rawText(value string) string {
	if quoted := text(value); strings.ReplaceAll(quoted, `\\`, `\`) != `"`+value+`"` || !strings.Contains(value, `\`) || strings.HasSuffix(value, `\`) {
		return quoted
	}
	return `r"` + value + `"`
}

// enclose puts items on one line if that is no wider than width, and otherwise
// each on its own.
func enclose(open string, items []string, end string, width int) string {
	line := open + strings.Join(items, ", ") + end
	if len(items) == 0 || utf8.RuneCountInString(line) <= width && !strings.Contains(line, "\n") {
		return line
	}
	return open + strings.ReplaceAll("\n"+strings.Join(items, ",\n"), "\n", "\n    ") + ",\n" + end
}
