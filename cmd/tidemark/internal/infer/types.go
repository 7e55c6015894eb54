package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// maxUnreadableValues bounds the distinct values that a type may fail to read and still be considered.
const maxUnreadableValues = 50

var (
	// nullWords stand for no value among numbers or dates.
	nullWords = []string{"NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "None", "-", "--", "?", "."}

	// codeForm matches digits that a number would not keep: 007, +351…, and too many.
	codeForm = regexp.MustCompile(`^-?0\d|^\+\d{7,}$|^\d{19,}$|^\d+[eE]\d+$`)
	// A fraction of exactly three digits may be a group of thousands.
	pointFraction = regexp.MustCompile(`^[-+]?([\d, ]*\.(\d\d?|\d{4,})|(0|\d{4,}|[\d,]+,\d{3})\.\d{3}|\d+(,\d{3}){2,})$`)
	commaFraction = regexp.MustCompile(`^[-+]?([\d. ]*,(\d\d?|\d{4,})|(0|\d{4,}|[\d.]+\.\d{3}),\d{3}|\d+(\.\d{3}){2,})$`)
	twoReadings   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}[.,]\d{3}$`)
)

func isNull(text string) bool { return text == `\N` || strings.EqualFold(text, "null") }

func isCode(text string) bool {
	plain := len(text) < 19 && text[0] != '0' && !strings.ContainsAny(text, "+-eE")
	return !plain && codeForm.MatchString(text)
}

func isNullWord(text string) bool { return slices.Contains(nullWords, text) }

// chooseTypes gives each column the narrowest type that reads its values.
func (s *source) chooseTypes() {
	values := make([][]string, len(s.columns))
	for i, c := range s.columns {
		values[i] = slices.DeleteFunc(s.values(c), isNull)
	}
	s.chooseDecimalMark(values)
	orders := s.chooseDateOrder(values)
	for i, c := range s.columns {
		s.chooseType(c, slices.DeleteFunc(slices.Clone(values[i]), isNullWord), orders[i])
	}
	s.chooseNulls(values)
	s.askTimezone(values)
}

// chooseNulls declares the words for no value that typed columns have. The
// setting covers every column, so a word that is also text cannot be one.
func (s *source) chooseNulls(values [][]string) {
	for _, word := range nullWords {
		var typed, text []*column
		for i, c := range s.columns {
			if _, found := slices.BinarySearch(values[i], word); found && c.Type == schema.String {
				text = append(text, c)
			} else if found {
				typed = append(typed, c)
			}
		}
		if len(text) == 0 && len(typed) > 0 {
			s.csv.Nulls = append(s.csv.Nulls, word)
			continue
		}
		for _, c := range typed {
			c.note("Does %q mean no value, in %s too? If so, list it in nulls and use type: %s.", word, text[0].Name, c.Type)
			c.Column = schema.Column{Name: c.Name, Aliases: c.Aliases}
		}
	}
}

func (s *source) chooseDecimalMark(values [][]string) {
	var points, commas, doubtful bool
	for _, column := range values {
		if 2*countFunc(column, func(text string) bool { return strings.Trim(text, "0123456789.,+- ") == "" }) < len(column) {
			continue
		}
		for _, text := range column {
			if !strings.ContainsAny(text, ".,") {
				continue
			}
			// Only these can prove a decimal comma, or have two readings.
			if strings.Contains(text, ",") || len(text)-strings.LastIndexByte(text, '.') == len(".000") {
				commas, doubtful = commas || commaFraction.MatchString(text), doubtful || twoReadings.MatchString(text)
			}
			points = points || pointFraction.MatchString(text)
		}
	}
	switch {
	case commas && !points:
		s.csv.Decimal = ','
	case points && !commas && (doubtful || s.delimiter() != ','):
		s.csv.Decimal = '.'
	}
}

// delimiter is a comma only if every file has it, since any other one gives
// 1.500 two readings.
func (s *source) delimiter() byte {
	for _, f := range s.files {
		if f.dialect.Delimiter != ',' {
			return f.dialect.Delimiter
		}
	}
	return ','
}

// probe reads values as a loader would.
type probe struct{ *cell.Batch }

func (s *source) probe(c schema.Column) probe {
	// Should the column not compile, the probe reads nothing.
	batch, _ := cell.NewBatch(&schema.Source{CSV: s.csv, Columns: []schema.Column{c}}, s.delimiter())
	return probe{batch}
}

// read returns a value's canonical text, or "".
func (p probe) read(text string) string {
	if p.Batch == nil {
		return ""
	}
	canonical, _ := p.Canonical(0, text)
	return canonical
}

// failures returns the values that cannot be read, giving up after most.
func (p probe) failures(values []string, most int) (failed []string) {
	for _, text := range values {
		if p.read(text) == "" {
			if failed = append(failed, text); len(failed) > most {
				break
			}
		}
	}
	return failed
}

func (s *source) chooseType(c *column, values []string, dateOrder string) {
	if len(values) == 0 {
		c.note("No file has a value here. What is its type?")
		return
	}
	var nearMiss string
	for _, candidate := range s.candidates(c, values, dateOrder) {
		failed := s.probe(candidate).failures(values, maxUnreadableValues)
		if len(failed) > maxUnreadableValues || len(failed) == len(values) {
			continue
		}
		rows := s.countCells(c, func(text string) bool { return slices.Contains(failed, text) })
		if s.negligible(rows) {
			c.Type, c.Precision, c.Scale, c.Formats = candidate.Type, candidate.Precision, candidate.Scale, candidate.Formats
			if rows > 0 {
				c.note("This type rejects %s, for values such as %.40q. Are they mistakes? If not, use nulls or type: string.", words.PluralUngrouped(rows, "row"), failed[0])
			}
			return
		}
		if 4*len(failed) <= len(values) && nearMiss == "" {
			nearMiss = fmt.Sprintf("Is this of type %s? It would reject %s, for values such as %.40q.", candidate.Type, words.PluralUngrouped(rows, "row"), failed[0])
		}
	}
	switch i := slices.IndexFunc(values, twoReadings.MatchString); {
	case i >= 0 && s.csv.Decimal == 0 && !slices.ContainsFunc(values, func(text string) bool { return !valueForm.MatchString(text) }):
		c.note(`Does %s have decimals or thousands? Set csv: {decimal: "."} or {decimal: ","}, and a numeric type.`, values[i])
	case dateOrder == "" && !slices.ContainsFunc(values, func(text string) bool { return !isNumericDate(text) }):
		c.note("Is %s day first or month first? Set type: %s, with %s.", values[0], timeType(values), orderChoices(values))
	case nearMiss != "":
		c.note("%s", nearMiss)
	}
}

// candidates lists the types that a column may have, the narrowest first.
func (s *source) candidates(c *column, values []string, dateOrder string) []schema.Column {
	if slices.ContainsFunc(values, func(text string) bool { return strings.EqualFold(text, "true") || strings.EqualFold(text, "false") }) {
		return []schema.Column{{Type: schema.Bool}}
	}
	moment := schema.Column{Type: timeType(values), Formats: formatsOf(values, dateOrder, s.csv.DateOrder)}
	var candidates []schema.Column
	// Digits alone are a date only if the name says so.
	digitsOnly := 2*countFunc(values, func(text string) bool { return strings.Trim(text, "0123456789") == "" }) > len(values)
	if !digitsOnly || c.nameHasWord(dateWords) {
		candidates = append(candidates, moment, schema.Column{Type: schema.UUID})
	}
	if i := slices.IndexFunc(values, isCode); i >= 0 || c.nameHasWord(labelWords) {
		if i >= 0 && digitsOnly && !c.nameHasWord(dateWords) {
			c.note("A string, so that %.40s stays as it is written.", values[i])
		}
		return candidates
	}
	return append(candidates, s.numberType(c, values))
}

// numberType measures the digits on each side of the decimal mark.
func (s *source) numberType(c *column, values []string) schema.Column {
	const (
		exactScale   = 4  // more decimals than money has are a measurement
		floatDigits  = 17 // the most that a printed float64 has
		usual, limit = 18, 38
	)
	exact := s.probe(schema.Column{Type: schema.Decimal, Precision: limit, Scale: usual})
	float := s.probe(schema.Column{Type: schema.Float})
	var whole, scale, digits, unread int
	padded := false
	for _, text := range values {
		canonical := exact.read(text)
		if canonical == "" || strings.ContainsAny(text, "eE") {
			if float.read(text) != "" {
				return schema.Column{Type: schema.Float}
			}
			if unread++; unread > maxUnreadableValues {
				break
			}
			continue
		}
		before, after, _ := strings.Cut(strings.TrimPrefix(canonical, "-"), ".")
		after = strings.TrimRight(after, "0")
		whole, scale, digits = max(whole, len(before)), max(scale, len(after)), max(digits, len(strings.TrimLeft(before+after, "0")))
		// Pandas writes 5.0 for a whole number; 5.00 is money.
		padded = padded || strings.HasSuffix(text, ".00") || strings.HasSuffix(text, ",00")
	}
	switch {
	case scale == 0 && !padded && whole <= usual:
		return schema.Column{Type: schema.Int}
	case (scale > exactScale || c.nameHasWord(placeWords)) && digits <= floatDigits:
		return schema.Column{Type: schema.Float}
	}
	decimal := schema.Column{Type: schema.Decimal, Precision: usual, Scale: max(scale, 2)}
	if whole+decimal.Scale > usual-2 {
		decimal.Precision = limit
	}
	return decimal
}
