package manifest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

var typeNames = []string{"string", "int", "decimal", "float", "bool", "date", "timestamp", "uuid"}

// foreignTypes maps what SQL, Spark and pandas call a type to its name here.
var foreignTypes = map[string]string{
	"text": "string", "str": "string", "varchar": "string", "nvarchar": "string", "char": "string",
	"integer": "int", "bigint": "int", "long": "int", "int64": "int", "smallint": "int",
	"numeric": "decimal", "number": "decimal", "money": "decimal", "double": "float", "real": "float", "float64": "float",
	"boolean": "bool", "bit": "bool", "datetime": "timestamp", "datetime2": "timestamp", "timestamptz": "timestamp",
	"guid": "uuid", "uniqueidentifier": "uuid",
}

// typedSettings lists the settings that fit only some types.
var typedSettings = []struct {
	names []string
	types []string
}{
	{[]string{"precision", "scale"}, []string{"decimal"}},
	{[]string{"min", "max"}, []string{"int", "decimal", "float", "date", "timestamp"}},
	{[]string{"min_length", "max_length", "pattern"}, []string{"string"}},
	{[]string{"formats"}, []string{"date", "timestamp"}},
	{[]string{"unit"}, []string{"int", "decimal", "float"}},
	{[]string{"true_values", "false_values"}, []string{"bool"}},
}

func (r *sourceReader) columns() {
	n := r.nodes["columns"]
	r.incomplete = n == nil || len(n.items) == 0 || len(n.items) > maxColumns
	switch {
	case n == nil:
		return
	case len(n.items) == 0:
		r.fail(n.position, "columns must list at least one column", `write a line such as "- {name: id, type: int}" for each`)
		return
	case len(n.items) > maxColumns:
		r.fail(n.items[maxColumns].position, fmt.Sprintf("a source has at most %d columns", maxColumns), "leave some out, or split them between two sources")
		return
	}
	var opened []*settings
	owners := map[string]string{}
	for _, item := range n.items {
		s := r.open(item, columnSection)
		if s == nil {
			r.incomplete = true
			continue
		}
		column, values := s.column(r.source.CSV)
		if other, taken := owners[strings.ToLower(column.Name)]; column.Name == "" {
			r.incomplete = true
		} else if taken {
			r.fail(s.at("name"), "there is already a column "+words.Quote(other), "rename or remove one: databases ignore the case of names")
		}
		owners[strings.ToLower(column.Name)] = column.Name
		r.source.Columns, r.values, opened = append(r.source.Columns, column), append(r.values, values), append(opened, s)
	}
	for i, s := range opened {
		s.aliases(&r.source.Columns[i], owners)
		s.checkAgainstEarlier(r.source.Columns[i], r.source.Columns[:i])
	}
	if !slices.ContainsFunc(r.source.Columns, func(c schema.Column) bool { return c.InFile() }) && !r.incomplete {
		r.fail(n.position, "no column comes from a cell", "add a column that the files hold")
	}
}

// aliases reads a column's aliases. owners maps each header in use, in lower
// case, to its column.
func (s *settings) aliases(column *schema.Column, owners map[string]string) {
	for _, item := range s.list("aliases") {
		alias := strings.TrimSpace(item.text)
		switch owner, taken := owners[strings.ToLower(alias)]; {
		case alias == "":
			s.fail(item.position, "an alias is empty", "remove it")
		case taken && owner != column.Name:
			s.fail(item.position, "alias "+words.Quote(alias)+" already stands for column "+words.Quote(owner), "a header can fill only one column, so remove one of the two")
		default:
			owners[strings.ToLower(alias)] = column.Name
			column.Aliases = append(column.Aliases, alias)
		}
	}
}

// column returns a nil valueReader if the column's type has a mistake.
func (s *settings) column(form schema.CSV) (schema.Column, *valueReader) {
	s.require("name", `"name: amount"`)
	s.require("type", "one of "+strings.Join(typeNames, ", "))
	column := schema.Column{Name: s.columnName(), Required: s.flag("required", false)}
	column.Fake, _ = s.text("fake")
	typed := s.columnType(&column)
	s.origin(&column, typed)
	if !typed {
		return column, nil
	}
	s.unit(&column)
	s.boolWords(&column)
	values := s.valueReader(&column, form)
	if values != nil {
		s.rules(&column, values)
	}
	return column, values
}

func (s *settings) columnName() string {
	name, ok := s.text("name")
	if ok {
		s.checkSQLName(s.at("name"), "column", name)
	}
	if strings.HasPrefix(strings.ToLower(name), "_tm_") {
		s.fail(s.at("name"), "column "+words.Quote(name)+" starts with _tm_, as Tidemark's own columns do", "rename it, and keep the header in aliases")
	}
	return name
}

func (s *settings) columnType(column *schema.Column) bool {
	name, ok := s.text("type")
	i := slices.Index(typeNames, name)
	if i < 0 {
		if ok {
			s.fail(s.at("type"), "unknown type "+words.Quote(name), typeFix(name))
		}
		return false
	}
	column.Type = schema.Type(i)
	for _, group := range typedSettings {
		for _, setting := range group.names {
			if s.has(setting) && !slices.Contains(group.types, name) {
				s.fail(s.at(setting), setting+" does not apply to type "+name, "remove it; it is for "+strings.Join(group.types, ", "))
				delete(s.nodes, setting)
			}
		}
	}
	return column.Type != schema.Decimal || s.digits(column)
}

func typeFix(name string) string {
	base, _, sized := strings.Cut(strings.ToLower(name), "(")
	if known, ok := foreignTypes[base]; ok {
		base = known
	}
	if sized {
		return "the size goes in precision and scale, or in max_length; " + suggest.Fix(base, typeNames)
	}
	return suggest.Fix(base, typeNames)
}

// digits defaults to 18 and 2, which loses nothing: a value that does not fit
// is rejected, never rounded.
func (s *settings) digits(column *schema.Column) bool {
	const mostDigits = 38
	precisionOK, scaleOK := true, true
	column.Precision, column.Scale = 18, 2
	if s.has("precision") {
		// SQL would take a lone precision to mean a scale of 0, so neither is guessed.
		s.require("scale", `the digits after the point, such as "scale: 2"`)
		column.Precision, precisionOK = s.number("precision", 1, mostDigits)
		scaleOK = false
	}
	if s.has("scale") {
		column.Scale, scaleOK = s.number("scale", 0, mostDigits)
	}
	if precisionOK && scaleOK && column.Scale > column.Precision {
		s.fail(s.at("scale"), fmt.Sprintf("scale %d is above precision %d", column.Scale, column.Precision), "raise precision, which counts all the digits")
		return false
	}
	return precisionOK && scaleOK
}

func (s *settings) regexp(name string) *regexp.Regexp {
	text, ok := s.text(name)
	if !ok {
		return nil
	}
	re, err := regexp.Compile(text)
	if err != nil {
		s.fail(s.at(name), name+" is not a regular expression: "+strings.TrimPrefix(err.Error(), "error parsing regexp: "),
			"use RE2 syntax, which has no lookaround and no backreferences")
	}
	return re
}
