package cell

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"unicode/utf8"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// rules are the limits on a column's values.
type rules struct {
	// minInt and maxInt bound the values that fit an int64, for the short cuts.
	// They admit nothing if the column has text rules.
	minInt, maxInt     int64
	minFloat, maxFloat float64
	// hasTextRules covers the lengths and matches; matches covers enum and pattern.
	hasTextRules, matches bool

	// letters holds the valid values of one visible byte, if the column has an enum.
	letters byteSet

	// min and max each hold one row, or are nil.
	min, max             *Vector
	minLength, maxLength int
	pattern              *regexp.Regexp
	// A short enum is searched, and a long one hashed.
	enum    []string
	enumSet map[string]bool

	spelling []byte
}

const maxSearchedEnum = 8

func (r *rules) compile(column *schema.Column) (err error) {
	if err := r.compileTextRules(column); err != nil {
		return err
	}
	if r.min, err = parseBound(column, "min", column.Min); err != nil {
		return err
	}
	if r.max, err = parseBound(column, "max", column.Max); err != nil {
		return err
	}
	r.minInt, r.maxInt = math.MinInt64, math.MaxInt64
	r.minFloat, r.maxFloat = math.Inf(-1), math.Inf(1)
	if column.Type == schema.Decimal && column.Precision <= maxShortDigits {
		r.minInt, r.maxInt = 1-powersOfTen[column.Precision], powersOfTen[column.Precision]-1
	}
	narrow(r.min, &r.minInt, &r.minFloat)
	narrow(r.max, &r.maxInt, &r.maxFloat)
	if r.hasTextRules {
		r.minInt, r.maxInt = 1, 0
	}
	return nil
}

// narrow copies a bound to the field that the short cut of its type reads.
func narrow(bound *Vector, whole *int64, float *float64) {
	switch {
	case bound == nil:
	case bound.Type == schema.Float:
		*float = bound.Floats[0]
	case bound.Type == schema.Decimal:
		*whole = bound.Decimals[0].clamp()
	default:
		*whole = bound.Ints[0]
	}
}

func (r *rules) compileTextRules(column *schema.Column) (err error) {
	r.minLength, r.maxLength = column.MinLength, cmp.Or(column.MaxLength, math.MaxInt)
	r.matches = column.Pattern != "" || len(column.Enum) > 0
	r.hasTextRules = r.matches || column.MinLength > 0 || column.MaxLength > 0
	if column.Pattern != "" {
		if r.pattern, err = patterns.get(column.Pattern, compilePattern); err != nil {
			return fmt.Errorf("pattern %q: %w", column.Pattern, err)
		}
	}
	if r.enum, err = respell(column, "enum value", column.Enum); err != nil {
		return err
	}
	for _, value := range r.enum {
		if len(value) == 1 && value[0] > ' ' && r.minLength <= 1 && checkStorable([]byte(value)) == none && r.checkMatch([]byte(value)) == none {
			r.letters[value[0]] = true
		}
	}
	if len(r.enum) > maxSearchedEnum {
		r.enumSet = make(map[string]bool, len(r.enum))
		for _, value := range r.enum {
			r.enumSet[value] = true
		}
	}
	return nil
}

func compilePattern(pattern string) (*regexp.Regexp, error) {
	// Alone first, or "a)(b" would pass inside the brackets.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, err
	}
	return regexp.Compile(`\A(?:` + pattern + `)\z`)
}

func parseBound(column *schema.Column, setting, text string) (*Vector, error) {
	switch {
	case text == "":
		return nil, nil
	case column.Type == schema.String || column.Type == schema.Bool || column.Type == schema.UUID:
		return nil, fmt.Errorf("%s does not apply to type %s", setting, column.Type)
	}
	return parseSetting(column, setting, text)
}

// parseSetting reads canonical text into a vector of one row.
func parseSetting(column *schema.Column, setting, text string) (*Vector, error) {
	value := newVector(column)
	if fault := plainNotation(column).parse([]byte(text), &value); fault != none {
		problem, _ := fault.describe(column)
		return nil, fmt.Errorf("%s %s is %s", setting, words.Quote(text), problem)
	}
	return &value, nil
}

// respell returns values exactly as AppendCanonical writes them.
func respell(column *schema.Column, setting string, values []string) ([]string, error) {
	if column.Type == schema.String {
		return values, nil
	}
	spelled := make([]string, len(values))
	for i, text := range values {
		value, err := parseSetting(column, setting, text)
		if err != nil {
			return nil, err
		}
		spelled[i] = string(value.AppendCanonical(nil, 0))
	}
	return spelled, nil
}

func (r *rules) admits(n int64) bool { return r.minInt <= n && n <= r.maxInt }

// check applies the rules to the last value of v.
func (r *rules) check(v *Vector) fault {
	switch {
	case r.min != nil && compareLast(v, r.min) < 0:
		return belowMin
	case r.max != nil && compareLast(v, r.max) > 0:
		return aboveMax
	case !r.hasTextRules:
		return none
	}
	text := r.spell(v)
	switch length := utf8.RuneCount(text); {
	case length < r.minLength:
		return tooShort
	case length > r.maxLength:
		return tooLong
	}
	return r.checkMatch(text)
}

func (r *rules) checkMatch(text []byte) fault {
	switch {
	case r.enumSet != nil && !r.enumSet[string(text)],
		r.enumSet == nil && len(r.enum) > 0 && !containsText(r.enum, text):
		return notInEnum
	case r.pattern != nil && !r.pattern.Match(text):
		return notMatching
	}
	return none
}

// spell returns the last value of v as canonical text, which is never nil and
// is valid until the next call.
func (r *rules) spell(v *Vector) []byte {
	if r.spelling == nil {
		r.spelling = make([]byte, 0, 48)
	}
	r.spelling = v.AppendCanonical(r.spelling[:0], v.Len()-1)
	return r.spelling
}

func compareLast(v, bound *Vector) int {
	row := v.Len() - 1
	switch v.Type {
	case schema.Float:
		return cmp.Compare(v.Floats[row], bound.Floats[0])
	case schema.Decimal:
		return v.Decimals[row].compare(bound.Decimals[0])
	case schema.String, schema.Int, schema.Bool, schema.Date, schema.Timestamp, schema.UUID:
	}
	return cmp.Compare(v.Ints[row], bound.Ints[0])
}
