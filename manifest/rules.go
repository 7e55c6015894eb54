package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// valueReader reads a manifest's values for one column as a file's cells are read.
type valueReader struct {
	*reader
	typ   schema.Type
	batch *cell.Batch
}

// valueReader also reads the column's formats, since values may use them.
func (s *settings) valueReader(column *schema.Column, form schema.CSV) *valueReader {
	for _, item := range s.list("formats") {
		if s.checkFormat(item.position, column.Type, item.text) {
			column.Formats = append(column.Formats, item.text)
		}
	}
	return s.valueReaderOf(*column, form)
}

func (s *settings) checkFormat(at position, kind schema.Type, format string) bool {
	_, err := newBatch(schema.Column{Type: kind, Formats: []string{format}}, schema.CSV{})
	if err != nil {
		problem, fix, _ := strings.Cut(strings.TrimPrefix(err.Error(), "column : "), "; ")
		s.fail(at, problem, cmp.Or(fix, "write a pattern such as dd/MM/yyyy or M/d/yyyy H:mm"))
	}
	return err == nil
}

func (s *settings) valueReaderOf(column schema.Column, form schema.CSV) *valueReader {
	batch, err := newBatch(column, form)
	if err != nil {
		s.fail(s.position, err.Error(), "correct the column")
		return nil
	}
	return &valueReader{s.reader, column.Type, batch}
}

var valueExamples = []string{"abc", "42", "12.50", "0.5", "true", "2026-07-01", "2026-07-01T10:00:00Z", "123e4567-e89b-12d3-a456-426614174000"}

// read returns a value as canonical text, which is never empty.
func (v *valueReader) read(what string, n *node) (string, bool) {
	if n == nil || v.full() {
		return "", false
	}
	value, err := v.batch.Canonical(0, strings.TrimSpace(n.text))
	if err == nil && value != "" {
		return value, true
	}
	problem := cmp.Or(problemOf(err), "that is NULL")
	v.fail(n.position, fmt.Sprintf("%s cannot be %s: %s", what, words.Quote(n.text), problem), "write a value of type "+v.typ.String()+", such as "+valueExamples[v.typ])
	return "", false
}

func (s *settings) rules(column *schema.Column, values *valueReader) {
	column.Min, _ = values.read("min", s.scalar("min"))
	highest, _ := values.read("max", s.scalar("max"))
	if highest != "" && checker(*column)(highest) != "" {
		s.fail(s.at("min"), "min "+column.Min+" is above max "+highest, "swap them")
		return
	}
	column.Max = highest
	column.MinLength, _ = s.number("min_length", 0, math.MaxInt32)
	column.MaxLength, _ = s.number("max_length", 1, math.MaxInt32)
	if column.MaxLength > 0 && column.MinLength > column.MaxLength {
		s.fail(s.at("min_length"), fmt.Sprintf("min_length %d is above max_length %d", column.MinLength, column.MaxLength), "swap them")
		return
	}
	if pattern := s.regexp("pattern"); pattern != nil {
		column.Pattern = pattern.String()
	}
	column.Enum = s.enum(*column, values)
	column.Default = s.defaultValue(*column, values)
}

func (s *settings) enum(column schema.Column, values *valueReader) []string {
	items := s.filledList("enum")
	if len(items) == 0 {
		return nil
	}
	var enum []string
	listed, check := map[string]bool{}, checker(column)
	for _, item := range items {
		if value, ok := values.read("enum value", item); ok && !listed[value] {
			s.obeys("enum value", item, check(value))
			enum, listed[value] = append(enum, value), true
		}
	}
	return enum
}

func (s *settings) defaultValue(column schema.Column, values *valueReader) *string {
	n := s.scalar("default")
	if n == nil {
		return nil
	}
	value, ok := "", column.Type == schema.String && strings.TrimSpace(n.text) == ""
	if !ok {
		if value, ok = values.read("default", n); !ok {
			return nil
		}
	}
	s.obeys("default", n, checker(column)(value))
	return &value
}

func (s *settings) obeys(what string, n *node, problem string) {
	if problem != "" {
		s.fail(n.position, what+" "+words.Quote(n.text)+" breaks a rule: "+problem, "change the value or the rule")
	}
}

// checker returns a function that tells how a canonical value breaks the
// column's rules, or "" if it does not.
func checker(column schema.Column) func(value string) string {
	batch, err := newBatch(column, schema.CSV{})
	return func(value string) string {
		if err != nil {
			return problemOf(err)
		}
		return problemOf(batch.Check(0, value))
	}
}

func newBatch(column schema.Column, form schema.CSV) (*cell.Batch, error) {
	// A manifest writes 1.5 whatever its files do, so only the settings for dates apply.
	dates := schema.CSV{Timezone: form.Timezone, DateOrder: form.DateOrder, CenturyStart: form.CenturyStart}
	if column.Type == schema.Bool && len(column.TrueValues)+len(column.FalseValues) > 0 {
		// It may write true and false too, beside the files' own words.
		column.TrueValues = append(slices.Clip(column.TrueValues), "true")
		column.FalseValues = append(slices.Clip(column.FalseValues), "false")
	}
	return cell.NewBatch(&schema.Source{CSV: dates, Columns: []schema.Column{column}}, ',')
}

func problemOf(err error) string {
	if invalid, ok := errors.AsType[*cell.Error](err); ok {
		return invalid.Problem
	} else if err != nil {
		return err.Error()
	}
	return ""
}
