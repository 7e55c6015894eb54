package words

import (
	"strings"
	"testing"
)

func TestQuote(t *testing.T) {
	x79 := strings.Repeat("x", 79)
	for _, c := range []struct{ text, quoted, ifNeeded string }{
		{"", `""`, `""`},
		{"7.50", `"7.50"`, `7.50`},
		{"NULL", `"NULL"`, `"NULL"`},
		{"a=b\n", `"a=b\n"`, `"a=b\n"`},
		{x79 + "y", `"` + x79 + `y"`, x79 + "y"},
		{x79 + "yz", `"` + x79 + `y"…`, x79 + "y…"},
		{x79 + "é", `"` + x79 + `"…`, x79 + "…"},
	} {
		if got := Quote(c.text); got != c.quoted {
			t.Errorf("Quote(%q) = %s, want %s", c.text, got, c.quoted)
		}
		if got := QuoteIfNeeded(c.text); got != c.ifNeeded {
			t.Errorf("QuoteIfNeeded(%q) = %s, want %s", c.text, got, c.ifNeeded)
		}
	}
}
