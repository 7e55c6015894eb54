// Package sqlgen renders a source's SQL for one database from package templates.
package sqlgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/tidemark/tidemark/templates"
)

func parseOnce(dialect *Dialect) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		all := template.New("").Option("missingkey=error")
		functions := template.FuncMap{
			"of":        of,
			"list":      list,
			"join":      join,
			"numbers":   numbers,
			"quote":     dialect.quote,
			"literal":   dialect.literal,
			"add":       func(a, b int) int { return a + b },
			"named":     named,
			"time":      dialect.time,
			"endOfTime": func() time.Time { return EndOfTime },
			// include is the action template as a function, so that its text can be used again.
			"include": func(name string, data any) (string, error) {
				var text strings.Builder
				err := all.ExecuteTemplate(&text, name, data)
				return text.String(), err
			},
		}
		// The dialect's definitions come last, and replace the shared ones.
		return template.Must(all.Funcs(functions).
			ParseFS(templates.SQL(), "shared/*.tmpl", string(dialect.Target)+"/*.tmpl"))
	})
}

// ParseTemplates does now what the first statement would otherwise wait for.
func (d *Dialect) ParseTemplates() { d.templates() }

// Args are what a statement needs besides its source; templates see them as .Args.
type Args map[string]any

// SQL renders the named statement. It is empty if the database needs none.
func (s *Source) SQL(name string, args Args) string {
	data := struct {
		*Source
		Args Args
	}{s, args}
	var text strings.Builder
	if err := s.Dialect.templates().ExecuteTemplate(&text, name, data); err != nil {
		panic(err) // The templates are embedded, and no manifest can break them.
	}
	return strings.TrimSpace(text.String())
}

// EndOfTime stands for no end, where a join needs a value.
var EndOfTime = time.Date(9999, 12, 31, 23, 59, 59, 999999000, time.UTC)

// named makes the data for a template that takes several values, from names and values in turn.
func named(pairs ...any) Args {
	args := Args{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return args
}

// of qualifies the columns with a table's alias, which may be empty.
func of(alias string, columns []Column) []Column {
	if alias == "" {
		return columns
	}
	qualified := slices.Clone(columns)
	for i := range qualified {
		qualified[i].Quoted = alias + "." + qualified[i].Quoted
	}
	return qualified
}

func list(alias string, columns []Column) string {
	return join(", ", "%[1]s", of(alias, columns))
}

// join applies a format to each column. In it %[1]s is the quoted name, and
// %[2]s the clause that makes a comparison exact.
func join(separator, format string, columns []Column) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = fmt.Sprintf(format, column.Quoted, column.Exactly)
	}
	return strings.Join(parts, separator)
}

func numbers(values []int64) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = strconv.FormatInt(value, 10)
	}
	return strings.Join(parts, ", ")
}
