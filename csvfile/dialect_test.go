package csvfile_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/tidemark/tidemark/schema"
)

func TestDialects(t *testing.T) {
	backslash := form(schema.CSV{BackslashEscape: true})
	megabyte := strings.Repeat("0123456,\r\n", 110_000) + "x"
	runCases(t, []fileCase{
		{name: "mixed line ends", file: "id,v\r1,a\r\n2,b\n\r\n3,c", rows: "2:1|a / 3:2|b / 5:3|c"},
		{name: "semicolons", file: "id;v\n1;a,b\n", rows: "2:1|a,b"},
		{name: "tabs", file: "id\tv\n1\t\"a\tb\"\n2\t\n", rows: "2:1|a\tb / 3:2|∅"},
		{name: "pipes", file: "id|v\n1|a;b\n", rows: "2:1|a;b"},
		{name: "sep line", file: "sep=^\r\nid^v\r\n1^a\r\n", rows: "3:1|a"},
		{name: "padded sep line", file: "\uFEFF\"SEP=;\";\nid;v\n1;a\n", rows: "3:1|a"},
		{name: "declared delimiter", edit: form(schema.CSV{Delimiter: ' '}), file: "id v\n1 \"a b\"\n", rows: "2:1|a b"},
		{name: "wrong declared delimiter", edit: form(schema.CSV{Delimiter: ';'}), file: "id,v\n1,a\n", held: `csv.delimiter: ","`},
		{name: "unusual delimiter", file: "id~v\n1~a\n", held: `csv.delimiter: "~"`},
		{name: "one column and a trailing delimiter", columns: "id", file: "id;\na;\n", rows: "2:a"},
		{name: "no bytes"},
		{name: "only empty rows", file: "\r\n;;;\r\n \r\n"},
		{name: "only a header", file: "id,v"},
		{name: "empty rows", file: "id,v\n\n,\n \"\" , ,,\n1,a\n\x1a", rows: "5:1|a"},
		{name: "padding", file: "id , v\n\u00a01\u3000, \t\" a, b \" \n2,\u200b\n", rows: "2:1|a, b / 3:2|∅"},
		{name: "text stays text", file: "id,v\n1,007\n2,NA\n3,NULL\n4,5\" nail\n5,\"x\"\"y\"\n", rows: `2:1|007 / 3:2|NA / 4:3|NULL / 5:4|5" nail / 6:5|x"y`},
		{name: "line breaks in a cell", file: "id,v\n1,\"a\r\nb\rc\nd\"\n2,e\n", rows: "2:1|a\r\nb\rc\nd / 6:2|e"},
		{name: "a cell of a megabyte", file: "id,v\n1,\"" + megabyte + "\"\n2,b\n", rows: "2:1|" + megabyte + " / 110003:2|b"},
		{name: "nulls", edit: form(schema.CSV{Nulls: []string{"n/a"}}), file: "id,v\n1, n/a\n2,N/A\n", rows: "2:1|∅ / 3:2|N/A"},
		{name: "backslash escapes", edit: backslash, file: "id,v\n" + `1,"a\",\"b"` + "\n" + `2,"C:\temp\\"` + "\n" + `3,a\\b` + "\n" + `4,"x""y"`,
			rows: `2:1|a","b / 3:2|C:\temp\ / 4:3|a\\b / 5:4|x"y`},
		{name: "a backslash is text by default", file: "id,v\n" + `1,"C:\"` + "\n" + `2,"a \"b\" c"`, rows: `2:1|C:\`, rejects: []string{":3:*csv.escape"}},
	})
}

func TestMalformedRows(t *testing.T) {
	runCases(t, []fileCase{
		{name: "ragged", file: "id,v\n1,\"a\nb\"\n\n2\n3,a,b\n4,d,,\n", rows: "2:1|a\nb / 7:4|d", rejects: []string{":5:*1 of 2 cells", ":6:*more than 2 cells"}},
		{name: "text after a quote", file: "id,v\n1,a\n2,\"big\" box\n", rows: "2:1|a", rejects: []string{":3:*closing quote"}},
		{name: "text after a quote on a later line", file: "id,v\n1,\"a\n2,\"b\n3,c\n", held: ":2:*run together"},
		{name: "unclosed quote", file: "id,v\n1,a\n2,\"b\n3,c\n", held: ":3:*never closed"},
		{name: "NUL", file: "id,v\n\x001,a\n2,b\n", rows: "3:2|b", rejects: []string{":2:*NUL"}},
		{name: "invalid cell", file: "id,v\nx,a\n2,b\n", rows: "3:2|b", rejects: []string{`:2: id: "x"`}},
		{name: "mostly rejects", file: "id,v\n1,a\n2\nx,a\ny,a\n", held: "3 of 4 rows*max_rejected (50%)*id: 2 rows*first at in/2026-07-01.csv:4*type: string"},
		{name: "a snapshot allows none", edit: func(s *schema.Source) { s.Snapshot = true }, file: "id,v\n1,a\n2,b\nx,c\n", held: "max_rejected (0%)"},
		{name: "too long", file: "id,v\n1,a\n2,\"" + strings.Repeat("many lines\n", 1_600_000), held: ":3:*16 MiB*quote"},
		{name: "too long at the top", file: strings.Repeat("x", 17<<20), held: "16 MiB"},
		{name: "too many columns", file: "id,v" + strings.Repeat(",x", 20_000) + "\n", held: "16384 columns"},
		{name: "too many cells", file: "id,v\n1,a" + strings.Repeat(",", 20_000) + "\n2,b" + strings.Repeat(",", 20_000) + "x\n",
			rows: "2:1|a", rejects: []string{":3:*more than 2 cells"}},
	})
}

func TestEncodings(t *testing.T) {
	const greek, want = "id,v\r\n1,Ω 🙂\r\n", "2:1|Ω 🙂"
	declare := func(name string) func(*schema.Source) { return form(schema.CSV{Encoding: name}) }
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	far, long := strings.Repeat("\n", 200_000), strings.Repeat("語x", 70_000)
	runCases(t, []fileCase{
		{name: "UTF-16 little", file: encoded(little, "\uFEFF"+greek), rows: want},
		{name: "UTF-16 big", file: encoded(big, "\uFEFF"+greek), rows: want},
		{name: "UTF-16 little, no mark", file: encoded(little, greek), held: "csv.encoding: utf-16le"},
		{name: "UTF-16 big, no mark", file: encoded(big, greek), held: "csv.encoding: utf-16be"},
		{name: "UTF-16 declared", edit: declare("utf-16"), file: encoded(big, greek), rows: want},
		{name: "UTF-16 cut off", file: encoded(little, "\uFEFF"+greek)[:23], held: ":2:*UTF-16"},
		{name: "UTF-32", file: encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), greek), held: "UTF-32"},
		{name: "UTF-32 little, no mark", file: encoded(utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), greek), held: "UTF-32"},
		{name: "UTF-32 big, no mark", file: encoded(utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), greek), held: "UTF-32"},
		{name: "Windows-1252, seen late", file: "id,v" + far + "1,5 \x80 caf\xe9", rows: "200001:1|5 € café", notices: []string{"encoding*Windows-1252"}},
		{name: "undefined in Windows-1252", file: "id,v\n1,\xe9a\n2,\x81\n", held: ":3:*0x81*csv.encoding"},
		{name: "UTF-8, then not", file: "id,v\n1,é" + far + "2,\xe9\n", held: ":200002:*mixes"},
		{name: "not UTF-8, then UTF-8", file: "id,v\n1,\xe9" + far + "2,é\n", held: ":200002:*mixes"},
		{name: "a mark, then not UTF-8", file: "\uFEFFid,v\n1,\xe9\n", held: ":2:*0xE9"},
		{name: "a mark outranks the manifest", edit: declare("windows-1252"), file: "\uFEFF" + greek, rows: want},
		{name: "UTF-8 against the manifest", edit: declare("windows-1252"), file: "id,v\n1,é\n", rows: "2:1|Ã©", notices: []string{"looks like UTF-8"}},
		{name: "a euro sign is not Latin-1", edit: declare("iso-8859-1"), file: "id,v\n1,\x80\n", held: "0x80*csv.encoding"},
		{name: "Cyrillic", edit: declare("koi8-r"), file: encoded(charmap.KOI8R, "id,v\n1,Мир\n"), rows: "2:1|Мир"},
		{name: "Shift JIS across reads", edit: declare("shift_jis"), file: encoded(japanese.ShiftJIS, "id,v\n1,"+long), rows: "2:1|" + long},
		{name: "bad Shift JIS", edit: declare("shift_jis"), file: "id,v\n1,\x81\n", held: ":2:*shift_jis"},
		{name: "UTF-8 across reads", file: "id,v\n1," + long, rows: "2:1|" + long},
		{name: "UTF-16 across reads", file: encoded(little, "\uFEFFid,v\n1,x"+strings.Repeat("🙂x", 40_000)), rows: "2:1|x" + strings.Repeat("🙂x", 40_000)},
	})
}

func TestContainers(t *testing.T) {
	whole := gzipped("id,v\n1,a\n")
	runCases(t, []fileCase{
		{name: "gzip members and padding", file: gzipped("id,v\n1,") + gzipped("") + gzipped("a\n2,b\n") + "\x00\x00", rows: "2:1|a / 3:2|b"},
		{name: "gzip twice", file: gzipped(whole), rows: "2:1|a"},
		{name: "cut in the trailer", file: whole[:len(whole)-3], held: "gzip*cut off"},
		{name: "cut in the header", file: whole[:2], held: "gzip*cut off"},
		{name: "cut in a later member", file: gzipped("id,v\n"+strings.Repeat("1,a\n", 50_000)) + whole[:15], held: "gzip*cut off"},
		{name: "wrong checksum", file: whole[:len(whole)-8] + "12345678", held: "gzip*damaged"},
		{name: "text after gzip", file: whole + "2,b\n3,c\n4,d\n", held: "gzip*damaged"},
		{name: "workbook", file: "PK\x03\x04....xl/workbook.xml", held: "Excel workbook"},
		{name: "old workbook", file: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", held: "Excel workbook"},
		{name: "zip", file: "PK\x03\x04....sales.csv", held: "zip archive"},
		{name: "PDF", file: "%PDF-1.7\n", held: "PDF"},
		{name: "HTML", file: gzipped("\n<!DOCTYPE html>\n<pre>\nid,v\n"), held: "HTML"},
		{name: "Parquet", file: "PAR1\x15\x04", held: "Parquet"},
		{name: "JSON", file: `[{"a": 1, "b": 2}]`, held: "JSON"},
		{name: "JSON with the columns' names", file: "{\"id\": 1, \"v\": 2}\n", held: "JSON"},
		{name: "a header in angle brackets", file: "<ID>,v\n1,a\n", rows: "2:1|a", notices: []string{"column_renamed"}},
	})
}

func TestDeclaredDelimitersAndQuotes(t *testing.T) {
	long := func(delimiter string) func(*schema.Source) { return form(schema.CSV{LongDelimiter: delimiter}) }
	none, single, double := form(schema.CSV{Quote: "none"}), form(schema.CSV{Quote: "'"}), form(schema.CSV{Quote: `"`})
	runCases(t, []fileCase{
		{name: "several characters", edit: long("~|~"), file: "id~|~v\n1~|~a|b~\n2~|~\"c~|~\nd\"\n~|~\n3~|~e~|~f\n",
			rows: "2:1|a|b~ / 3:2|c~|~\nd", rejects: []string{`:6:*contains "~|~"`}},
		{name: "the first match delimits", edit: long("||"), file: "id||v\n1|||\"a\n2||b\n", rows: "2:1||\"a / 3:2|b"},
		{name: "with spaces", columns: "id:int,v,w", edit: long(" | "), file: "id | v | w\n1 |  | \"b\"\n", rows: "2:1|∅|b"},
		{name: "not ASCII", edit: long("¦"), file: "id¦v\n1¦§\n", rows: "2:1|§"},
		{name: "not ASCII, in Windows-1252", edit: form(schema.CSV{LongDelimiter: "þ", Encoding: "windows-1252"}), file: "id\xfev\n1\xfe\xe9\n", rows: "2:1|é"},
		{name: "another delimiter", edit: long("~|~"), file: "id;v\n1;a\n", held: `set csv.delimiter: ";"`},
		{name: "no quote", edit: none, file: "id\tv\n1\t\"a\n2\tb\"\n3\t\"c\"\n", rows: `2:1|"a / 3:2|b" / 4:3|"c"`},
		{name: "no quote hides a delimiter", edit: none, file: "id,v\n1,a\n2,\"b,c\"\n", rows: "2:1|a", rejects: []string{"csv.quote is none"}},
		{name: "single", edit: single, file: "'id','v'\n1,'a,''b''\nc'\n2,\"d\n3,it's\n", rows: "2:1|a,'b'\nc / 4:2|\"d / 5:3|it's"},
		{name: "single, escaped", edit: form(schema.CSV{Quote: "'", BackslashEscape: true}), file: "id,v\n1,'a\\'b'\n", rows: "2:1|a'b"},
		{name: "single, never closed", edit: single, file: "id,v\n1,'a\\''b\n2,c\n3,d'e\n", held: `:2:*to read \' as a quote`},
		{name: "declared, over tabbed lines", edit: double, file: "id\tv\n1\t\"a\n2\tb\"\n", rows: "2:1|a\n2\tb"},
		{name: "declared, stray", columns: "id:int,a,b", edit: double, file: "id,a,b\n1,x\"a,b\"\n", rows: `2:1|x"a|b"`},
	})
}

func TestACellThatIsOneNUL(t *testing.T) {
	headless := form(schema.CSV{NoHeader: true})
	runCases(t, []fileCase{
		{name: "is empty", file: "id,v\n1,\x00\n2,\"\x00\"\n3,\x00\x00\n4,a\x00\n", rows: "2:1|∅ / 3:2|∅", rejects: []string{":4:*NUL", ":5:*NUL"}},
		{name: "is not UTF-16", edit: headless, file: "1,\x00\n2,\x00\n", rows: "1:1|∅ / 2:2|∅"},
		{name: "nor are several", columns: "id:int,a,b", edit: headless, file: "12\t\x00\t\x00", rows: "1:12|∅|∅"},
		{name: "is not UTF-32", columns: "v,id:int", edit: func(s *schema.Source) { s.CSV.NoHeader, s.Key, s.Columns[0].Required = true, []string{"id"}, false },
			file: "\xff\xfe\x00\x00,\x001\x00", rows: "1:∅|1"},
	})
}
