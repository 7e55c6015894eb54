package footer

import (
	"iter"
	"math/big"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

// widestTotal is the most digits to which a total is padded with zeros.
const widestTotal = 24

// spellings yields the ways to write a column's sum that have one reading, the most usual first.
func spellings(sum *big.Rat, c *schema.Column, decimal byte) iter.Seq[string] {
	signs := []string{"#", "+#"}
	if sum.Sign() < 0 {
		signs = []string{"-#", "#-", "(#)"}
	}
	units := []string{"#"}
	if c.Unit != "" {
		units = append(units, c.Unit+"#", c.Unit+" #", "#"+c.Unit, "# "+c.Unit)
	}
	return func(yield func(string) bool) {
		for _, digits := range unsigned(new(big.Rat).Abs(sum), c.Scale, decimal) {
			for _, sign := range signs {
				for _, unit := range units {
					if !yield(wrap(sign, wrap(unit, digits))) || !yield(wrap(unit, wrap(sign, digits))) {
						return
					}
				}
			}
		}
	}
}

func wrap(frame, text string) string { return strings.Replace(frame, "#", text, 1) }

func unsigned(n *big.Rat, scale int, decimal byte) (texts []string) {
	places, _ := n.FloatPrec()
	if places = max(places, scale); places == 3 && decimal == 0 {
		places++ // Three digits after a mark could be thousands.
	}
	whole, fraction, _ := strings.Cut(n.FloatString(places), ".")
	for _, marks := range []string{".,", ",."} {
		if decimal != 0 && decimal != marks[0] {
			continue
		}
		tail := strings.TrimSuffix(marks[:1]+fraction, marks[:1])
		for width := len(whole); width <= max(widestTotal, len(whole)); width++ {
			texts = append(texts, strings.Repeat("0", width-len(whole))+whole+tail)
		}
		if decimal != 0 || fraction != "" {
			grouped := whole
			for i := len(whole) - 3; i > 0; i -= 3 {
				grouped = grouped[:i] + marks[1:] + grouped[i:]
			}
			texts = append(texts, grouped+tail)
		}
	}
	return texts
}
