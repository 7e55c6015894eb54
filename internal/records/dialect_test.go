package records

import (
	"slices"
	"strings"
	"testing"
)

// FuzzDialects holds that cells written in any dialect are read back, and cut where records end.
func FuzzDialects(f *testing.F) {
	for i := range 18 {
		f.Add("a/b'c/|d\"/~e\nf//g |/h/'i'/\"j\"/k", uint8(i))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		delimiter := []string{"~|~", "||", " | ", "¦", "\t\t", ";"}[choice%6]
		d := NewDialect(delimiter, []string{`"`, "'", "none"}[choice/6%3], false)
		quote := string(rune(d.QuoteByte()))
		want := strings.Split(strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), 100)], "\x00", ""), ""), "/")
		written := slices.Clone(want)
		for i, cell := range want {
			if d.Quote == NoQuote {
				want[i] = strings.Map(func(r rune) rune {
					if strings.ContainsRune(delimiter+"\r\n", r) {
						return -1
					}
					return r
				}, cell)
				written[i] = want[i]
			} else if strings.ContainsAny(cell, delimiter+quote+"\r\n") {
				written[i] = quote + strings.ReplaceAll(cell, quote, quote+quote) + quote
			}
		}
		record := strings.Join(written, delimiter) + "\n"
		file := []byte(record + record)
		var p Parser
		p.Reset(Block{file, 1}, d)
		for range 2 {
			if !p.Next() || p.Flaws != 0 || !slices.EqualFunc(p.Cells, want, func(got []byte, want string) bool { return string(got) == string(Trim([]byte(want))) }) {
				t.Fatalf("%q: got %q, want %q", record, p.Cells, want)
			}
		}
		for cut := range len(file) + 1 {
			if got := d.Whole(file[:cut]); got != cut-cut%len(record) {
				t.Fatalf("Whole(%q) = %d", file[:cut], got)
			}
		}
	})
}
