package grade

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var orders = &schema.Source{Name: "orders", Key: []string{"id"}, Columns: []schema.Column{
	{Name: "id", Type: schema.Int}, {Name: "name", Aliases: []string{"Client"}}, {Name: "amount", Type: schema.Decimal, Scale: 2},
	{Name: "paid", Type: schema.Bool}, {Name: "sold_at", Type: schema.Timestamp},
}}

var ordersRows = []sim.Row{{"1", `Zoë "Z", Ltd`, "1234.50", "true", "2025-07-03T14:05:00Z"}, {"2", "", "", "false", "2025-07-04T00:00:00Z"}}

const ordersCSV = "id,name,amount,paid,sold_at\n" + `1,"Zoë ""Z"", Ltd",1234.50,true,2025-07-03T14:05:00Z` + "\n2,,,false,2025-07-04T00:00:00Z\n"

func holdsOrders(table *Table) bool {
	return slices.EqualFunc(slices.SortedFunc(slices.Values(table.Rows()), slices.Compare), ordersRows, table.sameRow)
}

func zipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	must(w.Write([]byte(text)))
	must(0, w.Close())
	return b.String()
}

func TestExportsOfOneTableReadAlike(t *testing.T) {
	for name, text := range map[string]string{
		"tidemark":     ordersCSV,
		"gzip":         zipped(ordersCSV),
		"utf-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(ordersCSV)),
		"windows-1252": must(charmap.Windows1252.NewEncoder().String(ordersCSV)),
		"spark": `id,name,amount,paid,sold_at
1,"Zoë \"Z\", Ltd",1234.500000000000000000,true,2025-07-03T15:05:00.000+01:00
id,name,amount,paid,sold_at
2,"",,false,2025-07-04T00:00:00.000Z`,
		"pandas": `,sold_at,Client,ID,amount,paid,_loaded
0,2025-07-03 14:05:00+00:00,"Zoë ""Z"", Ltd",1.0,1234.5,True,x
1,2025-07-04 00:00:00+00:00,,2.0,nan,False,x`,
		"management studio": "\uFEFF" + `1,"Zoë ""Z"", Ltd",1234.5000,1,2025-07-03 14:05:00.0000000` + "\r\n2,NULL,NULL,0,2025-07-04 00:00:00.0000000\r\n",
		"sqlcmd -W": `Changed database context to 'shop'.
id|name|amount|paid|sold_at
--|----|------|----|-------
1|Zoë "Z", Ltd|1234.50|1|2025-07-03 14:05:00.0000000 +00:00
2|NULL|NULL|0|2025-07-04 00:00:00.0000000 +00:00

(2 rows affected)`,
		"sqlcmd padded": `id  ,name          ,amount  ,paid,sold_at
----,--------------,--------,----,-----------------------
   1,Zoë "Z", Ltd  , 1234.50,   1,2025-07-03 14:05:00.000
   2,NULL          ,    NULL,   0,2025-07-04 00:00:00.000

(2 rows affected)`,
		"sqlcmd -h -1": "1\tZoë \"Z\", Ltd   \t1234.50\t1\t2025-07-03 14:05:00\n2\tNULL           \tNULL\t0\t2025-07-04 00:00:00\n\n(2 rows affected)\n",
		"excel, american": `Orders in July,,
ID,Name,Amount,Paid,Sold At
1,"Zoë ""Z"", Ltd","1,234.50",TRUE,7/3/2025 2:05 PM
2,,,FALSE,7/4/2025 0:00
,,,,`,
		"excel, european": `sep=;
id;name;amount;paid;sold_at
1;"Zoë ""Z"", Ltd";1.234,5;TRUE;03.07.2025 14:05
2;;;FALSE;04.07.2025`,
	} {
		if table, err := ReadCSV(orders, strings.NewReader(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !holdsOrders(table) {
			t.Errorf("%s: read %q, unreadable %v", name, table.Rows(), table.unreadable)
		}
	}
}

func TestSparksFolderIsOneTable(t *testing.T) {
	dir, lines := t.TempDir(), strings.SplitAfter(ordersCSV, "\n")
	for name, text := range map[string]string{"part-0.csv": lines[0] + lines[1], "part-1.csv": lines[0] + lines[2], "part-2.csv": "", ".part-0.csv.crc": "x", "_SUCCESS": ""} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	if table := must(ReadFile(orders, dir)); !holdsOrders(table) {
		t.Errorf("read %q", table.Rows())
	}
}

func TestNoRowIsDropped(t *testing.T) {
	table := must(ReadCSV(orders, strings.NewReader("0,above,1,true,2025-07-01\n"+ordersCSV+"2,,,false,2025-07-04\n3,short\nx,a,1,true,2025-07-01\n4,\"open,1,true,2025-07-01\n")))
	var lines []int
	for _, r := range table.unreadable {
		lines = append(lines, r.line)
	}
	if table.count != 7 || len(table.rows["2"]) != 2 || !slices.Equal(lines, []int{6, 7}) {
		t.Errorf("read %q, with unreadable lines %v", table.Rows(), lines)
	}
}

func TestWhatCannotBeJudgedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"id,name,amount,sold_at\n":           "no column paid",
		"id,name,amount,amount,paid,sold_at": "the column amount twice",
		"a,b\n1,2\n":                         "no header that names the columns",
		zipped(ordersCSV)[:40]:               "gzip",
	} {
		if _, err := ReadCSV(orders, strings.NewReader(text)); !errors.Is(err, sim.ErrRefused) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want a refusal with %q", text, err, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	for _, c := range []struct {
		kind       schema.Type
		text, want string
	}{
		{schema.Int, "9007199254740993.0", "9007199254740993"},
		{schema.Int, "1.2E+3", "1200"},
		{schema.Int, "010", "10"},
		{schema.Int, "1.5", "1.5"},
		{schema.Int, "0x10", "0x10"},
		{schema.Decimal, "-.5", "-0.50"},
		{schema.Decimal, "-0.00", "0.00"},
		{schema.Decimal, "0E-18", "0.00"},
		{schema.Decimal, "1.005", "1.005"},
		{schema.Decimal, "1e999999999", "1e999999999"},
		{schema.Float, "21.300000000000001", "21.3"},
		{schema.Float, "1.0E-7", "1e-7"},
		{schema.UUID, "{6F9619FF-8B86-D011-B42D-00C04FC964FF}", "6f9619ff-8b86-d011-b42d-00c04fc964ff"},
		{schema.Date, "2025-07-01 00:00:00.000", "2025-07-01"},
		{schema.Date, "2025-07-01 08:00:00", "2025-07-01T08:00:00Z"},
		{schema.Timestamp, "2025-07-01 10:00:00.2500000", "2025-07-01T10:00:00.25Z"},
		{schema.Timestamp, "2025-07-01 10:00:00+02", "2025-07-01T08:00:00Z"},
		{schema.Timestamp, "2025/07/01 10:00:00 UTC", "2025-07-01T10:00:00Z"},
		{schema.String, "007", "007"},
		{schema.String, "None", "None"},
	} {
		column := &schema.Column{Type: c.kind}
		if c.kind == schema.Decimal {
			column.Scale = 2
		}
		if got, _ := (notation{}).canonical(column, c.text); got != c.want {
			t.Errorf("%s %q reads as %q, want %q", c.kind, c.text, got, c.want)
		}
	}
}

func FuzzReadCSV(f *testing.F) {
	f.Add(ordersCSV)
	f.Add("id name\n-- ----\n 1 \"a\\\"\r")
	f.Fuzz(func(t *testing.T, text string) {
		table, err := ReadCSV(orders, strings.NewReader(text))
		if err == nil && len(table.Rows()) != table.count {
			t.Errorf("%d rows counted, %d kept", table.count, len(table.Rows()))
		}
	})
}

func TestTextIsNullOnlyWhereTheExportSpellsNullSo(t *testing.T) {
	for _, c := range []struct {
		null, have, want string
		same             bool
	}{
		{"", "NA", "NA", true}, {"", "NULL", "NULL", true}, {"", "nan", "nan", true}, {"", "007", "007", true},
		{"", "", "NA", false}, {"", "", "NULL", false}, {"", "7", "007", false},
		{"", "NULL", "", false}, {"", `\N`, "", false}, {"", "nan", "", false},
		{"NULL", "NULL", "", true}, {"NULL", "NULL", "NULL", true}, {"NULL", "NA", "NA", true},
		{"NULL", "null", "", false}, {"NULL", "NULL", "null", false}, {"NULL", "NULL", "NA", false},
		{`\N`, `\N`, "", true}, {`\N`, "NULL", "", false},
	} {
		table := must(ReadCSV(orders, strings.NewReader("id,name,amount,paid,sold_at\n1,"+c.have+","+c.null+",true,2025-07-01\n")))
		if got := table.sameCell(table.Rows()[0][1], c.want); got != c.same {
			t.Errorf("with NULL written as %q: %q for %q passes: %v", c.null, c.have, c.want, got)
		}
	}
}
