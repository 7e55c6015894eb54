package infer

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"github.com/tidemark/tidemark/schema"
)

// This file recognises amounts, bools and times that are written in ways of their own.

var (
	// amountForm has the groups: a unit before, the digits, and a unit after.
	amountForm = regexp.MustCompile(`^[-+−(]?\pZ?([\pL\p{Sc}%]*)\pZ?[-+−(]?([.,]?\d(?:[\d.,'\pZ]*\d)?)[-)]?\pZ?([\pL\p{Sc}%]*)[-)]?$`)
	unitSign   = regexp.MustCompile(`^([A-Z]{0,2}\p{Sc}|%|kr|zł|Kč|Ft|lei|kg|km|kWh)$`)
)

func isUnit(text string) bool {
	_, err := currency.ParseISO(text)
	return unitSign.MatchString(text) || err == nil && text == strings.ToUpper(text)
}

// bareAmounts returns the values without their units and accounting signs, and the units.
// If most are no amounts, it returns them as they are.
func bareAmounts(values []string) (bare, units []string) {
	others := 0
	for _, text := range values {
		if strings.Trim(text, "0123456789.,") == "" {
			bare = append(bare, text)
			continue
		}
		parts := amountForm.FindStringSubmatch(text)
		switch {
		case parts != nil && parts[1]+parts[3] == "" && !strings.HasPrefix(text, "+"):
			text = parts[2]
		case parts != nil && isUnit(parts[1]+parts[3]):
			if text = parts[2]; !slices.Contains(units, parts[1]+parts[3]) {
				units = append(units, parts[1]+parts[3])
			}
		default:
			if others++; others > maxUnreadableValues {
				return values, nil
			}
		}
		bare = append(bare, text)
	}
	return bare, units
}

// boolWords lists pairs of true and false. The reader knows the first few.
var boolWords = [][2]string{
	{"true", "false"}, {"t", "f"}, {"yes", "no"}, {"y", "n"},
	{"sim", "não"}, {"sim", "nao"}, {"sí", "no"}, {"si", "no"}, {"sì", "no"}, {"oui", "non"}, {"ja", "nein"}, {"ja", "nee"}, {"ja", "nej"}, {"tak", "nie"},
	{"да", "нет"}, {"on", "off"}, {"wahr", "falsch"}, {"vrai", "faux"}, {"verdadero", "falso"}, {"verdadeiro", "falso"},
}

const builtInBools = 4

// boolType needs both words of a pair, since F alone may be a sex, and NO a country.
func boolType(values []string) (schema.Column, bool) {
	spelling := func(word string) int {
		return slices.IndexFunc(values, func(text string) bool { return strings.EqualFold(text, word) })
	}
	for i, pair := range boolWords {
		yes, no := spelling(pair[0]), spelling(pair[1])
		switch {
		case i == 0 && (yes >= 0 || no >= 0), i < builtInBools && yes >= 0 && no >= 0:
			return schema.Column{Type: schema.Bool}, true
		case yes >= 0 && no >= 0:
			return schema.Column{Type: schema.Bool, TrueValues: []string{values[yes]}, FalseValues: []string{values[no]}}, true
		case len(values) > maxUnreadableValues:
			return schema.Column{}, false
		}
	}
	return schema.Column{}, false
}

// countedTimes are the ways to write a time as one number, each with the span of recent decades.
var countedTimes = []struct {
	format      string
	least, most float64
}{{"epoch_seconds", 6e8, 4.1e9}, {"epoch_millis", 6e11, 4.1e12}, {"excel_serial", 25_000, 55_000}}

// countedTime reads numbers as times if the column's name says so, and all are plausible.
func (c *column) countedTime(values []string) (schema.Column, bool) {
	if c.isID() || !c.nameHasWord(dateWords) && !c.nameHasWord(timeWords) && !c.nameHasWord(changeWords) {
		return schema.Column{}, false
	}
	for _, form := range countedTimes {
		if !all(values, func(text string) bool {
			n, err := strconv.ParseFloat(text, 64)
			return err == nil && form.least <= n && n <= form.most
		}) {
			continue
		}
		found := schema.Column{Type: schema.Timestamp, Formats: []string{form.format}}
		if form.format != "excel_serial" {
			return found, true
		}
		if !slices.ContainsFunc(values, func(text string) bool { return strings.Contains(text, ".") }) {
			found.Type = schema.Date
		}
		// Such a number could be any figure for a day, so the name must say date.
		return found, c.nameHasWord([]string{"date", "datum", "fecha"})
	}
	return schema.Column{}, false
}
