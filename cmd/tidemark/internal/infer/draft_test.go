package infer

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/manifest"
)

type files map[string]string

func (f files) folder() fstest.MapFS {
	folder := fstest.MapFS{}
	for name, text := range f {
		folder[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return folder
}

// expect drafts a manifest that reads every row, and has each wanted part; one
// that starts with ! must be absent.
func expect(t *testing.T, f files, parts ...string) {
	t.Helper()
	text, err := draft(f.folder())
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range append(parts, "!Held:", "!First reject:", "Tried on") {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(string(text), part) == absent {
			t.Errorf("%q should be absent: %v, in\n%s", part, absent, text)
		}
	}
}

func TestTypes(t *testing.T) {
	for values, want := range map[string][]string{
		"1|-20|NULL|3.0":                       {"v, type: int}"},
		"007|12":                               {"v, type: string}", "007 stays"},
		"+351912345678|+351912345679":          {"v, type: string}"},
		"12345678901234567890|1":               {"v, type: string}"},
		"1.5|20.125":                           {"v, type: decimal, precision: 18, scale: 3}"},
		"5.00|7.00":                            {"v, type: decimal, precision: 18, scale: 2}"},
		"1.234,50|2,5|1.500":                   {"v, type: decimal, precision: 18, scale: 2}", `decimal: ","`},
		"1,234.50|1,234":                       {"v, type: decimal", `decimal: "."`},
		"1,234|5":                              {"v, type: string}", "decimals or thousands?"},
		"0.123456789|1":                        {"v, type: float}"},
		"1.5e-30|2":                            {"v, type: float}"},
		"1234567890123456.123456|1":            {"precision: 38, scale: 6}"},
		"TRUE|false":                           {"v, type: bool}"},
		"0|1":                                  {"v, type: int}"},
		"1|N/A|2":                              {"v, type: int}", "nulls: [N/A]"},
		"PT|NA":                                {"v, type: string}", "!nulls"},
		"1|2|3|4|5|six":                        {"v, type: string}", `type int? It would reject 1 row, for values such as "six"`},
		"123e4567-e89b-12d3-a456-426614174000": {"v, type: uuid}"},
		"20260701|20260702":                    {"v, type: int}"},
		"2026-07-01|3 Jul 2026":                {"v, type: date}"},
		"2026-07-01 00:00:00":                  {"v, type: timestamp}", "Are they UTC?"},
		"2026-07-01T10:00:00+01:00":            {"v, type: timestamp}", "!UTC?"},
		"03/04/2026|25/04/2026":                {"v, type: date}", "date_order: dmy"},
		"03/04/2026|05/04/2026":                {"v, type: string}", "day first or month first?", "date_order"},
		"25/04/2026|04/25/2026":                {"v, type: string}", "day first or month first?"},
		"1/22/20 5:00 PM|2026-07-01T10:00:00":  {`v, type: timestamp, formats: ["M/d/yy h:mm a"]}`},
		"03-Apr-26":                            {"v, type: date, formats: [d-MMM-yy]}"},
		"1.13.20|1.2.10":                       {"v, type: string}", "!date_order", "!day first"},
		"|":                                    {"v, type: string}", "What is its type?"},
	} {
		t.Run(values, func(t *testing.T) {
			file := "id,v\n"
			for i, value := range strings.Split(values, "|") {
				file += fmt.Sprintf("%d,%q\n", i, value)
			}
			expect(t, files{"a.csv": file}, want...)
		})
	}
}

func TestDialects(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		want []string
	}{
		"spreadsheet": {"Relat\xf3rio;;\r\nM\xeas:;Julho;\r\n;;\r\nC\xf3digo;Pre\xe7o (\x80);Dia\r\n1;1,5;25/04/2026\r\n2;2,25;26/04/2026\r\n",
			[]string{"2 rows accepted", "key: [codigo]", "{name: preco, type: decimal", "Windows-1252", "';'", "!skip_rows"}},
		"title that passes as data": {"Report,,\nid,a,b\nx,y,z\n", []string{"skip_rows: 1", "1 row accepted"}},
		"no header":                 {"1|Ana|2026-07-01\n2|Rui|2026-07-02\n", []string{`{delimiter: "|", header: false}`, "2 rows accepted", "column_3, type: date"}},
		"years for names":           {"country,2025,2026\nPT,1,2\n", []string{`name: "2025"`, "!header: false"}},
		"sep line":                  {"sep=;\nid;v\n1;a\n", []string{"1 row accepted", "name: v"}},
		"backslashes":               {"id,v\n1,\"a \\\"b\\\" c\"\n", []string{`escape: '\'`}},
		"an index column":           {",id,v\n0,5,a\n1,6,b\n", []string{"key: [id]", "2 rows accepted"}},
		"awkward names":             {"#,Amount,Amount %,null,\"a\nb: {c}\"\n1,2,3,4,5\n", []string{`aliases: ["#"]`, `amount_2, type: int, aliases: ["Amount %"]`, `name: "null"`}},
		"two date orders":           {"id,a,b\n1,25/04/2026,04/25/2026\n", []string{"formats: [d/M/yyyy]", "formats: [M/d/yyyy]", "!date_order"}},
		"NA as text and as nothing": {"id,n,land\n1,NA,NA\n2,5,PT\n", []string{`"n", type: string`, "list it in nulls"}},
	} {
		t.Run(name, func(t *testing.T) { expect(t, files{"a.csv": c.file}, c.want...) })
	}
}

func TestKeys(t *testing.T) {
	t.Run("change feed", func(t *testing.T) {
		expect(t, files{
			"tx/2026-07-01.csv": "tx_id,day,updated_at,customer,op\n1,2026-07-01,2026-07-01 10:00,Ana,I\n1,2026-07-01,2026-07-01 11:00,Ana,U\n",
			"tx/2026-07-02.csv": "tx_id,day,updated_at,Client,op\n1,2026-07-02,2026-07-02 10:00,Ana,D\n2,2026-07-02,2026-07-02 10:00,Rui,I\n",
		}, "  tx:", "files: tx/*.csv", "key: [tx_id]", "sequence_by: [updated_at]", "watermark: {column: day}",
			"aliases: [customer]", "# delete_when: {column: op, values: [D]}", "!from_file")
	})
	t.Run("order lines", func(t *testing.T) {
		expect(t, files{"a.csv": "order_id,line,product,qty\n1,1,a,5\n1,2,b,6\n2,1,c,7\n"}, "key: [order_id, line]")
	})
	t.Run("order lines that change", func(t *testing.T) {
		expect(t, files{"a.csv": "order_id,line,updated\n1,1,2026-07-01\n1,2,2026-07-02\n2,1,2026-07-02\n"}, "key: [order_id, line]", "sequence_by: [updated]")
	})
	t.Run("daily reports", func(t *testing.T) {
		expect(t, files{
			"01-12-2026.csv": "Region/State,Country,Cases,Latitude\nNorte,PT,1,41.5\nSul,PT,2,37.1\n,ES,3,40.4\n,FR,3,48.8\n",
			"01-13-2026.csv": "Town,Region_State,Country,Lat,Cases\nPorto,Norte,PT,41.1,4\nBraga,Norte,PT,41.5,4\n,,ES,40.4,5\n,,FR,48.8,5\n",
		}, "key: [file_date, town, region_state, country]", "formats: [MM-dd-yyyy]", `town, type: string, default: ""`, "aliases: [Latitude]")
	})
	t.Run("the date is in the rows", func(t *testing.T) {
		expect(t, files{"s_20260701.csv": "day,store,sold\n2026-07-01,a,1\n2026-07-01,b,1\n", "s_20260702.csv": "day,store,sold\n2026-07-02,a,2\n2026-07-02,b,2\n"},
			"key: [day, store]", "!from_file")
	})
	t.Run("a name's date may swap", func(t *testing.T) {
		expect(t, files{"01-02-2026.csv": "store,sold\na,1\n", "01-03-2026.csv": "store,sold\na,2\n"}, "file_date, type: string", "[dd-MM-yyyy] or [MM-dd-yyyy]")
	})
}

func TestEachFileGoesToOneSource(t *testing.T) {
	const people, orders = "id,name\n1,Ana\n", "order_no,total,day\n1,2,2026-07-01\n"
	f := files{
		"customers.csv": people, "products.csv": people, "sales_1.csv": orders, "sales_2 (1).CSV": orders, "sales_returns_1.csv": "rma,why\n1,late\n",
		"data1.csv": "k,text\n1,a\n", "data2.csv": "ref,size\n1,2\n", "[eu] a,b/2026/07/x.tsv": orders, "[eu] a,b/2026/08/x.tsv": orders, "con/x.csv": people,
		".hidden.csv": "x", "book.xlsx": "PK", "fake.csv": "%PDF-1.7", "empty.csv": "", "README.txt": "About these files\nThey come daily\n",
	}
	expect(t, f, "Left out: book.xlsx", "fake.csv: the file is a PDF", "Left out: README.txt", "!hidden", "files: customers*.csv", `"sales_[0-9]*{.CSV,.csv}"`, `"\\[eu\\] a?b/*/*/*.tsv"`)
	text, _ := draft(f.folder())
	parsed, err := manifest.Parse("draft", text)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, source := range parsed.Sources {
		matches, _ := doublestar.Glob(f.folder(), source.Files)
		got = append(got, fmt.Sprint(source.Name, ":", len(matches)))
	}
	if want := "[eu_a_b:2 data_con:1 customers:1 data:1 data_2:1 products:1 sales:2 sales_returns:1]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %v\n%s", got, want, text)
	}
}

func TestRareMistakesDoNotSpoilTheDraft(t *testing.T) {
	f := files{"t/1.csv": "tx_id,updated_at,customer,paid,op\nnot known,soon,x,maybe,I\n", "t/2.csv": "Client,tx_id,updated_at,paid,system\n"}
	for i := range 1000 {
		f["t/1.csv"] += fmt.Sprintf("%d,2026-07-01 10:00:00.%d,name%d,true,I\n", i%900, i, i)
		f["t/2.csv"] += fmt.Sprintf("name%d,%d,2026-07-02 10:00,false,web\n", i, i)
	}
	text, err := draft(f.folder())
	for _, part := range []string{"tx_id, type: int", "paid, type: bool", `such as "not known"`, "2000 rows accepted, 1 rejected",
		"key: [tx_id]", "sequence_by: [updated_at]", "aliases: [customer]", "name: op,", "name: system,"} {
		if !strings.Contains(string(text), part) {
			t.Errorf("no %q in\n%s%v", part, text, err)
		}
	}
}

func TestManyNamesWithOneHeaderAreOneSource(t *testing.T) {
	expect(t, files{"france.csv": "id,v\n1,a\n", "spain.csv": "id,v\n2,a\n", "italy.csv": "id,v\n3,a\n"},
		"Tried on 3 files", `files: "*.csv"`, "fill one table?")
}

func TestDraftNeedsAFolderOfFiles(t *testing.T) {
	dir := t.TempDir()
	if _, err := Draft(dir); err == nil || !strings.Contains(err.Error(), "no CSV file") {
		t.Errorf("empty folder: %v", err)
	}
	file := filepath.Join(dir, "a.csv")
	if err := os.WriteFile(file, []byte("id\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Draft(file); err == nil || !strings.Contains(err.Error(), "name the folder") {
		t.Errorf("a file: %v", err)
	}
	if text, err := Draft(dir); err != nil || !strings.Contains(string(text), "key: [id]") {
		t.Errorf("%s, %v", text, err)
	}
}

func TestAwkwardFilesGiveAValidDraft(t *testing.T) {
	headers := []string{"id", "ID", "I.D.", "", "#", "%", "column_2", "column 2", "_tm_x", "file_date", "File Date", "updated", "op", "lat", "Latitude",
		"a\x01b", "a\u0085b", "İ", "i", "ß", "SS", "名前", "🙂", "~", "- x", "'", `\`, "x\ny", "true", "2026", strings.Repeat("long name ", 30)}
	values := []string{"", "1", "2", "007", "1.5", "1,5", "1.500", "NA", "NULL", "true", "D", "25/04/26", "2026-07-01", "2026-07-01 10:00", "1e400", "\u2028", strings.Repeat("9", 40) + ".5"}
	names := []string{"a", "a 2026-07-01", "a 2026-07-02", "x/01-02-2026", "x/{b}", "C:d", "-", "tidemark_x", "nul", "a?", "a'\"#", "é\n", "!", " a", "x/..a"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 300 {
		f := files{"plain.csv": "k\n1\n"}
		for range 1 + random.IntN(3) {
			var text strings.Builder
			w, row := csv.NewWriter(&text), make([]string, 1+random.IntN(5))
			for _, from := range [][]string{headers, values, values}[:1+random.IntN(3)] {
				for i := range row {
					row[i] = pick(from)
				}
				if err := w.Write(row); err != nil {
					t.Fatal(err)
				}
			}
			w.Flush()
			f[pick(names)+".csv"] = text.String()
		}
		if _, err := draft(f.folder()); err != nil {
			t.Errorf("%q: %v", f, err)
		}
	}
}

// FuzzDraft demands a valid manifest of any two files, or else that neither is a table.
func FuzzDraft(f *testing.F) {
	f.Add("a 2026-07-01", "id,v\n1,a\n", "ID;W;\n2;1,5;\n")
	f.Add("x/[y]{z}*", "a,A,a,\n1,2,3,4\n", "1,25/04/26\n")
	f.Add("é: #", "t\n\"\x01\",%\n1e5,NULL\n", "updated,op\n2026-07-01,D\n")
	f.Fuzz(func(t *testing.T, name, first, second string) {
		if name = "f" + name; !filepath.IsLocal(name) || filepath.ToSlash(filepath.Clean(name)) != name || strings.ToValidUTF8(name, "") != name {
			return
		}
		if _, err := draft(files{name + "1.csv": first, name + "2.csv": second}.folder()); err != nil && !strings.Contains(err.Error(), "no CSV file") {
			t.Fatal(err)
		}
	})
}
