package records

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// someDialect returns one of 24 dialects, and text rewritten from commas and double quotes to it.
func someDialect(text string, choice uint8) (Dialect, []byte) {
	d := NewDialect([]string{",", "\t", " ", "||"}[choice%4], []string{"", "'", "none"}[choice/4%3], choice/12%2 == 1)
	pairs := []string{",", d.DelimiterText()}
	if d.Quote == '\'' {
		pairs = append(pairs, `"`, "'", "'", `"`)
	}
	return d, []byte(strings.NewReplacer(pairs...).Replace(text))
}

// checkSplit holds that runs are what Next reads one by one, and that Whole
// cuts where it would if it followed every quote.
func checkSplit(t *testing.T, text string, delimiters, choice uint8) {
	dialect, written := someDialect(strings.ToValidUTF8(text, ""), choice)
	width, block := 1+int(delimiters%4), Block{written, 1}
	var fast, slow Parser
	var g Grid
	fast.Reset(block, dialect)
	slow.Reset(block, dialect)
	for more := true; more; {
		start, line := fast.Offset(), fast.NextLine()
		more = fast.Split(&g, width)
		if g.Len() > 0 && (start+g.Len())%5 == 0 {
			fast.Unsplit(&g, g.Len()/2)
			more = false
		}
		for row := range g.Len() {
			if start+RecordOffset(&g, row) != slow.Offset() || !slow.Next() || slow.Blank() || slow.Flaws != 0 || len(slow.Cells) != width ||
				bytes.Contains(slow.Raw(), []byte{0}) || dialect.Quote == 0 && slow.HasSplitQuotes() || dialect.Delimiter == '\t' && slow.SpansLines() {
				t.Fatalf("%+v: line %d is not regular: %q", dialect, slow.Line, slow.Raw())
			}
			if raw, at := RunText(&g, row, row), line+RecordLine(&g, row); !bytes.Equal(raw, slow.Raw()) || at != slow.Line {
				t.Fatalf("%+v: line %d is %q; want line %d, %q", dialect, at, raw, slow.Line, slow.Raw())
			}
			for column, want := range slow.Cells {
				if got := g.Cell(row, column); !bytes.Equal(got, want) {
					t.Fatalf("%+v: in %q: got %q, want %q", dialect, slow.Raw(), got, want)
				}
			}
		}
		if fast.Offset() != slow.Offset() || fast.NextLine() != slow.NextLine() {
			t.Fatalf("%+v: at byte %d, line %d; want %d, %d", dialect, fast.Offset(), fast.NextLine(), slow.Offset(), slow.NextLine())
		}
		more = more || fast.Next() && slow.Next()
	}

	written = bytes.TrimSuffix(written, []byte("\r"))
	want := dialect.wholeFrom(written, 0)
	for from := 0; from < len(written); from += 1 + len(written)/16 {
		if got := dialect.wholeFrom(written, dialect.outsideQuotes(written, from)); got != 0 && got != want {
			t.Fatalf("%+v: from byte %d of %q: cut at %d, want %d", dialect, from, written, got, want)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for i, odd := range append([]string{
		"a,b\r\n", "a\r\n", "a\nb\n", "a\rb,c\n", "\n", " , \n", ",\n", "\u00a0,\u200b\n", ",b\n", "a,b,c\nd\n", "a\tb\n", "a\x00b\n", "a\"b\n", "\uFEFFa, b \n",
	}, seeds...) {
		for _, line := range []string{"a,b\n", "a,b\r\n", "a\n", "\"a\",\"b\"\r\n"} {
			f.Add(strings.Repeat(line, 20)+odd+strings.Repeat(line, 40), uint8(strings.Count(line, ",")), uint8(i))
		}
	}
	f.Fuzz(checkSplit)
}

func TestSplitReadsWhatNextDoes(t *testing.T) {
	pieces := []string{`"`, `""`, "'", ",", ",,", "\n", "\r\n", "\r", " ", "\t", `\`, `\"`, `\\`, "\x00", "\x01", bom, "\u00a0", "é", strings.Repeat("long", 9)}
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		delimiters, rarity, quoted := random.IntN(4), 2<<random.IntN(8), random.IntN(5)
		lineEnd := []string{"\n", "\r\n"}[random.IntN(2)]
		var text strings.Builder
		for cell := range (1 + delimiters) * random.IntN(150) {
			quote := `"`[:min(1, quoted/(1+random.IntN(4)))]
			for _, part := range []string{quote, "abc"[:random.IntN(4)], "", quote, []string{lineEnd, ","}[min(1, (cell+1)%(1+delimiters))]} {
				for text.WriteString(part); random.IntN(rarity) == 0; {
					text.WriteString(pieces[random.IntN(len(pieces))])
				}
			}
		}
		checkSplit(t, text.String(), uint8(delimiters), uint8(random.IntN(24)))
	}
}

func TestSplitTakesAllButTheLastFewRegularRecords(t *testing.T) {
	for _, line := range []string{"1,Inês,x\n", "1, ,\r\n", `"1","Inês",""` + "\r\n", `1,"a, b",` + "\n", "1,\"a\"\"b\",\"c\nd\"\n", `1,"a\"b",c\d` + "\n"} {
		for _, choice := range []uint8{12, 16} {
			var p Parser
			var g Grid
			dialect, text := someDialect(strings.Repeat(line, 10_000), choice)
			p.Reset(Block{text, 1}, dialect)
			for more := true; more; {
				more = p.Split(&g, 3)
			}
			if left := len(text) - p.Offset(); left > Slack+markBytes+len(line) {
				t.Errorf("%q in %+v: %d bytes are left", line, dialect, left)
			}
		}
	}
}

func TestSearchesAgreeWithByteLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text, delimiter := bytes.Repeat([]byte("a"), markBytes*random.IntN(5)), byte(1+random.IntN(127))
		quote := `"'`[random.IntN(2)]
		for range random.IntN(1+2*len(text)) >> random.IntN(8) {
			pieces := []string{string([]byte{byte(random.Uint32())}), string(delimiter), "\n", `"`, "'", "é", "€", "😀"}
			copy(text[random.IntN(len(text)):], pieces[random.IntN(len(pieces))])
		}
		var want []uint32
		for i, c := range text {
			if c == delimiter || c == quote || c <= '\r' {
				want = append(want, uint32(i+1))
			}
		}
		for _, find := range []func([]uint32, []byte, byte, byte) int{findMarks, findMarksPortable} {
			after := make([]uint32, len(text)+1)
			if got := after[:find(after[:len(text)], text, delimiter, quote)]; !slices.Equal(got, want) || after[len(text)] != 0 {
				t.Fatalf("%q with %q: got %v, want %v", text, delimiter, after, want)
			}
		}
		text = text[random.IntN(1+len(text)):]
		ascii := slices.IndexFunc(append(slices.Clone(text), 0xFF), func(c byte) bool { return c >= utf8.RuneSelf })
		if asciiPrefix(text) != ascii || asciiPrefixPortable(text) != ascii || validUTF8(text) != utf8.Valid(text) {
			t.Fatalf("%q: %d and %d bytes of ASCII, want %d; valid: %v", text, asciiPrefix(text), asciiPrefixPortable(text), ascii, validUTF8(text))
		}
	}
}
