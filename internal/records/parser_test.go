package records

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
)

var seeds = []string{
	"a,b\n1,2\n", "a,\"b,c\",\"d\"\"e\",padding to reach the fast path\r\n\"\",\"\"\"\",\"x\ny\"\n\n,\nlast",
	"\"a\",\"b\",\"c\",\"d\"\n\" \",é ,\u00a0\n", "a\"b, \"c\n\" d,\"e\\\",f\"\r\uFEFF\"g\n\"\r", "\",\",\",\",\"\"\",\"\"\"\n,-,-,-,-\n",
}

// FuzzParser holds the parser equal to encoding/csv on what that accepts.
func FuzzParser(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(strings.ReplaceAll(text, "\r\n", ""), "\r") || len(text) > MaxCells || strings.Contains(text, "\x00") {
			return // To encoding/csv a lone CR is no line end, and a NUL is text.
		}
		var p Parser
		p.Reset(Block{[]byte(text), 1}, Dialect{Delimiter: ','})
		reference := csv.NewReader(strings.NewReader(text))
		reference.FieldsPerRecord = -1
		for {
			want, err := reference.Read()
			if err != nil && !errors.Is(err, io.EOF) {
				return
			}
			more := p.Next()
			for more && len(p.Raw()) == 0 {
				more = p.Next()
			}
			if more != (err == nil) {
				t.Fatalf("more records: %v, but encoding/csv says %v", more, err)
			}
			if !more {
				return
			}
			line, _ := reference.FieldPos(0)
			if p.Flaws != 0 || p.Line != int64(line) || !slices.EqualFunc(p.Cells, want, func(got []byte, want string) bool {
				return strings.ReplaceAll(string(got), "\r\n", "\n") == string(Trim([]byte(want)))
			}) {
				t.Fatalf("line %d: %q with flaws %b; want line %d: %q", p.Line, p.Cells, p.Flaws, line, want)
			}
		}
	})
}

// FuzzWhole holds that the cheap pass cuts exactly where the parser ends a record.
func FuzzWhole(f *testing.F) {
	for i, seed := range seeds {
		f.Add([]byte(seed), uint8(i), i%2 == 1)
	}
	f.Fuzz(func(t *testing.T, text []byte, delimiter uint8, backslash bool) {
		text = text[:min(len(text), 200)]
		dialect := Dialect{Delimiter: ",,,,\t "[delimiter%6], Backslash: backslash}
		var p Parser
		p.Reset(Block{append(slices.Clone(text), 'x'), 1}, dialect)
		for start := 0; p.Next(); start = p.Offset() {
			for cut := start; cut < p.Offset(); cut++ {
				if got := dialect.Whole(text[:cut]); got != start && (cut > start || text[cut-1] != '\r') {
					t.Fatalf("Whole(%q) = %d, want %d", text[:cut], got, start)
				}
			}
			if want := 1 + countLines(text[:start]); p.Line != want {
				t.Fatalf("line %d, want %d", p.Line, want)
			}
		}
	})
}

func BenchmarkParser(b *testing.B) {
	text := bytes.Repeat([]byte("1000001,2026-07-01T10:00:00Z,1234.50,Ana Nogueira Silva,I\n"), 20_000)
	b.SetBytes(int64(len(text)))
	var p Parser
	for b.Loop() {
		p.Reset(Block{text, 1}, Dialect{Delimiter: ','})
		for p.Next() {
			if len(p.Cells) != 5 {
				b.Fatalf("%q", p.Cells)
			}
		}
	}
}
