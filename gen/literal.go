package gen

import (
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/dave/jennifer/jen"

	"github.com/tidemark/tidemark/schema"
)

// sourceLiteral writes a source as Go. It walks the structs, so that a setting
// added to package schema cannot be left out.
func sourceLiteral(source *schema.Source) *jen.Statement {
	return jen.Op("&").Qual(schemaPath, "Source").Add(onePerLine("{", "}", nonZeroFields(reflect.ValueOf(*source))...))
}

// nonZeroFields writes the fields of a struct literal.
func nonZeroFields(v reflect.Value) (fields []jen.Code) {
	for field, value := range v.Fields() {
		// A column's type is always written, although schema.String is the zero value.
		if !value.IsZero() || field.Type == reflect.TypeFor[schema.Type]() {
			fields = append(fields, jen.Id(field.Name).Op(":").Add(literal(value)))
		}
	}
	return fields
}

func literal(v reflect.Value) *jen.Statement {
	switch value := v.Interface().(type) {
	case string:
		return stringLiteral(value)
	case byte:
		return jen.LitRune(rune(value))
	case int64:
		return jen.Id(strconv.FormatInt(value, 10))
	case time.Duration:
		return duration(value)
	case schema.Type:
		return jen.Qual(schemaPath, goTypes[value].constant)
	case schema.Strategy:
		return jen.Qual(schemaPath, "Strategy"+fieldName(value.String()))
	case schema.Origin:
		return jen.Qual(schemaPath, "Origin"+fieldName(value.String()))
	case schema.Rewrites:
		return jen.Qual(schemaPath, [...]string{"RewritesGuarded", "RewritesReplace", "RewritesAppend"}[value])
	case schema.DuplicateKeys:
		return jen.Qual(schemaPath, [...]string{"DuplicateKeysWarn", "DuplicateKeysLast", "DuplicateKeysHold"}[value])
	case []string:
		return jen.Index().String().Values(stringLiterals(value)...)
	case []schema.Column, []schema.Reference:
		var items []jen.Code
		for i := range v.Len() {
			items = append(items, jen.Values(nonZeroFields(v.Index(i))...))
		}
		return jen.Index().Qual(schemaPath, v.Type().Elem().Name()).Add(onePerLine("{", "}", items...))
	}
	switch v.Kind() {
	case reflect.Pointer:
		return jen.New(literal(v.Elem()))
	case reflect.Struct:
		return jen.Qual(schemaPath, v.Type().Name()).Values(nonZeroFields(v)...)
	}
	return jen.Lit(v.Interface())
}

func duration(d time.Duration) *jen.Statement {
	const day = 24 * time.Hour
	if d > day && d%day == 0 {
		return jen.Lit(int(d/day)).Op("*").Lit(24).Op("*").Qual("time", "Hour")
	}
	unit, name := time.Nanosecond, "Nanosecond"
	switch {
	case d%time.Hour == 0:
		unit, name = time.Hour, "Hour"
	case d%time.Minute == 0:
		unit, name = time.Minute, "Minute"
	case d%time.Second == 0:
		unit, name = time.Second, "Second"
	}
	return jen.Id(strconv.FormatInt(int64(d/unit), 10)).Op("*").Qual("time", name)
}

// stringLiteral writes a Go string. It uses backquotes if that avoids escapes and
// every character is printable.
func stringLiteral(s string) *jen.Statement {
	needsEscape := func(r rune) bool { return r == '`' || r == '\uFFFD' || r != '\n' && r != '\t' && !strconv.IsPrint(r) }
	if strings.ContainsAny(s, "\\\"\n") && !strings.ContainsFunc(s, needsEscape) {
		return jen.Id("`" + s + "`")
	}
	return jen.Lit(s)
}

func stringLiterals(values []string) []jen.Code {
	literals := make([]jen.Code, len(values))
	for i, value := range values {
		literals[i] = stringLiteral(value)
	}
	return literals
}
