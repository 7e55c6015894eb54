package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tidemark/tidemark/internal/records"
)

var (
	wordForm  = regexp.MustCompile(`[\pL\pN\pM]+`)
	camelHump = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
)

// splitWords splits a name at punctuation and at capitals, and folds each word.
func splitWords(name string) []string {
	found := wordForm.FindAllString(camelHump.ReplaceAllString(name, "$1 $2"), -1)
	for i, word := range found {
		found[i] = norm.NFC.String(records.Fold(word))
	}
	return slices.DeleteFunc(found, func(word string) bool { return word == "" })
}

// identifier returns a name in snake case, short enough for every database.
func identifier(name string) string {
	const mostBytes = 56
	name = strings.Join(splitWords(name), "_")
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), mostBytes)], ""), "_")
}

// namer hands out each name once.
type namer map[string]bool

func (n namer) unique(name string) string {
	free := name
	for i := 2; n[free]; i++ {
		free = fmt.Sprintf("%s_%d", name, i)
	}
	n[free] = true
	return free
}

// Words that hint at a column's role.
var (
	idWords     = strings.Fields("id uuid guid key code sku no nr num number ref codigo numero isbn")
	partWords   = strings.Fields("line year month week quarter hour seq position index")
	changeWords = strings.Fields("update updated modified changed edited alterado atualizado actualizado modificado modifie geandert")
	dateWords   = strings.Fields("date day dt data dia fecha datum jour")
	placeWords  = strings.Fields("lat lon lng long latitude longitude")
	labelWords  = strings.Fields("zip zipcode postcode postal phone tel telephone mobile fax fips iban ean upc gtin barcode")
)

// nameHasWord reports whether one of the words is in a column's name.
func (c *column) nameHasWord(hints []string) bool {
	return slices.ContainsFunc(strings.Split(c.Name, "_"), func(word string) bool { return slices.Contains(hints, word) })
}
