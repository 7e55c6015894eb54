package csvfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/schema"
)

// tolerant lets any share of the rows be rejected, after other edits.
func tolerant(edits ...func(*schema.Source)) func(*schema.Source) {
	return func(s *schema.Source) {
		s.MaxRejected = new(1.0)
		for _, edit := range edits {
			edit(s)
		}
	}
}

func formats(patterns ...string) func(*schema.Source) {
	return func(s *schema.Source) { s.Columns[1].Formats = patterns }
}

func TestSurplusCellsThatHideADelimiter(t *testing.T) {
	const amounts, names, hidden = "id:int,amount:float,note", "id:int,name,note", "is also valid if a value contains"
	edit, rejected := tolerant(), []string{":3: *" + hidden}
	cases := []fileCase{
		{name: "thousands", columns: amounts, edit: edit, file: "id,amount,note\n1,5,\n2,1,234.50,\n", rows: "2:1|5|∅", rejects: rejected},
		{name: "millions", columns: amounts + ",more", edit: edit, file: "id,amount,note,more\r\n1,5,,\r\n2,1,234,567.50,,\r\n", rows: "2:1|5|∅|∅", rejects: rejected},
		{name: "two values", columns: "id:int,a,b,c,d", edit: edit, file: "id,a,b,c,d\n1,a,b,,\n2,a,a,b,b,,\n", rows: "2:1|a|b|∅|∅", rejects: rejected},
		{name: "header ends in a delimiter", columns: names, edit: edit, file: "id,name,note,\n1,a,,\n2,b,c,,\n", rows: "2:1|a|∅", rejects: rejected},
		{name: "every row ends in one", columns: names, edit: edit, file: "id,name,note\n1,a,b,\n2,b,c,,\n3,a,b,\n", rows: "2:1|a|b / 4:3|a|b", rejects: rejected},
		{name: "no header", columns: names, edit: tolerant(form(schema.CSV{NoHeader: true})), file: "1,a,\n\n2,b,c,\n", rows: "1:1|a|∅", rejects: rejected},
		{name: "no join is valid", columns: amounts, file: "id,amount,note\n1,5,\n2,4.5,d,\n", rows: "2:1|5|∅ / 3:2|4.5|d"},
		{name: "too few neighbours", columns: names, file: "id,name,note\n1,a,\n2,b,,,,\n", rows: "2:1|a|∅ / 3:2|b|∅"},
		{name: "a rule rules the join out", columns: names, edit: func(s *schema.Source) { s.Columns[1].MaxLength = 2 },
			file: "id,name,note\n1,a,\n2,b,c,\n", rows: "2:1|a|∅ / 3:2|b|c"},
		{name: "the join gives a delete", columns: "id:int,name,op,n:int", edit: tolerant(func(s *schema.Source) {
			s.DeleteWhen.Column, s.DeleteWhen.Values, s.Columns[3].Required = "op", []string{"D"}, true
		}), file: "id,name,op,n\n1,a,I,1\n2,b,c,D,\n", rows: "2:1|a|I|1", rejects: rejected},
	}
	for _, delimiter := range []string{",", ";", "\t", "|"} {
		cases = append(cases, fileCase{name: "text with " + delimiter, columns: names, edit: edit,
			file: strings.ReplaceAll("id,name,note\n1,a,\n2,Smith, John,\n", ",", delimiter), rows: "2:1|a|∅", rejects: rejected})
	}
	runCases(t, cases)
}

func TestOnlyTheFirstHundredRowsExcuseASurplus(t *testing.T) {
	source := describe(t, "id:int,name,note", tolerant())
	plain, surplus := "1,"+strings.Repeat("a", 400)+",\n", "2,b,c,\n"
	for _, c := range []struct {
		file     string
		rejected int64
	}{
		{"id,name,note\n" + strings.Repeat(plain, 49) + strings.Repeat(surplus, 200), 0},
		{"id,name,note\n" + strings.Repeat(plain, 50) + strings.Repeat(surplus, 200), 200},
		{"id,name,note,\n" + strings.Repeat(plain, 60) + strings.Repeat(surplus, 200), 200},
	} {
		if got := scanAllWays(t, source, c.file); got.err != nil || got.summary.Rejected != c.rejected {
			t.Errorf("%d rejected, want %d; %v", got.summary.Rejected, c.rejected, got.err)
		}
	}
}

func TestQuotesThatRunOverRowsBetweenTabs(t *testing.T) {
	const columns = "id:int,v,n:int"
	runCases(t, []fileCase{
		{name: "three rows", columns: columns, file: "id\tv\tn\n1\t\"Best\t5\n2\tnut\t7\n3\t12\"\t9\n", held: ":2:*csv.quote"},
		{name: "CRLF and an empty line", columns: columns, file: "id\tv\tn\r\n1\t\"Best\t5\r\n\r\n3\t12\"\t9\r\n", held: ":2:*csv.quote"},
		{name: "no header", columns: columns, edit: form(schema.CSV{NoHeader: true}), file: "1\t\"Best\t5\n3\t12\"\t9\n", held: ":1:*csv.quote"},
		{name: "never closed", columns: columns, file: "id\tv\tn\n1\t\"Best\t5\n", held: ":2:*csv.quote"},
		{name: "a real line break", columns: columns, file: "id\tv\tn\n1\t\"a\nb\"\t5\n", rows: "2:1|a\nb|5"},
		{name: "commas", columns: columns, file: "id,v,n\n1,\"a,5\n3,b\",9\n", rows: "2:1|a,5\n3,b|9"},
	})
}

func TestSeparatorsOfSeveralCharacters(t *testing.T) {
	var cases []fileCase
	for _, s := range []string{"~|~", "||", "|~|", "::", "¦", "^|^", "|^", "~,~", "#|#", "|*|", "~\t~", "@@", "§"} {
		for _, header := range []string{"id" + s + "v", `"id"` + s + `"v"`, "Title\r\nID " + s + " V" + s} {
			cases = append(cases, fileCase{name: header, file: header + "\n1" + s + "a\n", held: fmt.Sprintf("separated by %q; set csv.delimiter", s)})
		}
	}
	renamed := []string{"column_renamed", "column_renamed"}
	runCases(t, append(cases, []fileCase{
		{name: "no header", columns: "id,v", edit: form(schema.CSV{NoHeader: true}), file: "a~|~b\n", held: "csv.delimiter"},
		{name: "declared", edit: form(schema.CSV{Delimiter: '|'}), file: "id||v\n1||a\n", rows: "2:1|a"},
		{name: "a spacer", file: "id;;v\n1;;a\n", rows: "2:1|a"},
		{name: "padding", file: "id|v||\n1|a||\n", rows: "2:1|a"},
		{name: "stars", file: "*id*,*v*\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "labels", file: "id:,v:\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "brackets", file: "[id],[v]\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "a column called #", file: "id,#,v\n1,,a\n", rows: "2:1|a", notices: []string{"column_added #"}},
	}...))
}

func TestDatesInTheOtherOrder(t *testing.T) {
	const dates = "id:int,d:date"
	dmy, mdy := tolerant(form(schema.CSV{DateOrder: "dmy"})), tolerant(form(schema.CSV{DateOrder: "mdy"}))
	runCases(t, []fileCase{
		{name: "dates", columns: dates, edit: dmy, file: "id,d\n1,7/1/2026\n2,2026-01-25\n3,12/13/2026\n", held: `:4: d: "12/13/2026"*date_order (dmy)`},
		{name: "timestamps", columns: "id:int,d:timestamp", edit: mdy, file: "id,d\n1,\"Tue, 13.01.2026 10:00\"\n", held: ":2:*date_order (mdy)"},
		{name: "formats", columns: dates, edit: tolerant(formats("dd/MM/yy")), file: "id,d\n1,07/01/26\n2,12/13/26\n", held: ":3:*formats"},
		{name: "behind another fault", columns: dates, edit: dmy, file: "id,d\n1,7/1/2026\nx,12/13/2026\n", held: ":3:*date_order"},
		{name: "column by column", columns: dates + ",e:date", edit: dmy, file: "id,d,e\n1,25/1/2026,1/1/2026\n2,1/1/2026,1/25/2026\n", held: ":3: e:"},
		{name: "a later date shows the order", columns: dates, edit: dmy, file: "id,d\n1,12/13/2026\n2,25/1/2026\n", rows: "3:2|2026-01-25", rejects: []string{":2:"}},
		{name: "no date either way", columns: dates, edit: dmy, file: "id,d\n1,2/31/2026\n2,7/1/2026\n", rows: "3:2|2026-01-07", rejects: []string{":2:"}},
	})
}

func TestNoticesOfDoubtfulReadings(t *testing.T) {
	texts := describe(t, "id,a,b", tolerant())
	years := describe(t, "id:int,d:date", formats("MMddyy", "dd-MMM-yy", "dd-MMM-yyyy"))
	many := strings.Repeat("1,a,b\n", 300)
	for _, c := range []struct {
		source     csvfile.Source
		file, want string
	}{
		{texts, "id,a,b\n1,a,b\n2,x\"a,b\" \n3,x\"a,b\"\n", "stray_quote:3"},
		{texts, "id,a,b\n,x\"a,b\"\n", ""},
		{texts, "id,a,b\n1,5\" nail,b\n2,a,6\"\n3,5\" nail,\"say \"\"b\"\"\"\n4,\"a\"\"\",6\"\n", ""},
		{years, "id,d\n1,25-DEC-49\n2,25-DEC-2099\n3,012050\n4,25-DEC-99\n", "century:4"},
		{years, "id,d\n1,25-DEC-49\n2,25-DEC-1999\n", ""},
		{texts, "id,a,b\n1,a,b\nGrand Total,,3\n\n,,\n", "total_row:3"},
		{texts, "id,a,b\r\n1,a,b\r\n,\"TOTAL:\",3", "total_row:3"},
		{texts, "id,a,b\n1,a,b\nSub-total\n", "total_row:3"},
		{describe(t, "id:int,a,b", nil), "id,a,b\n" + many + "Sum,,3\n" + strings.Repeat("\n", 200), "total_row:302"},
		{texts, "id,a,b\nTotal,,3\n1,Total,b\n", ""},
		{texts, "id,a,b\nTotal Energies,a,b\n", ""},
	} {
		got := scanAllWays(t, c.source, c.file)
		var notices []string
		for _, n := range got.summary.Notices {
			notices = append(notices, fmt.Sprintf("%s:%d", n.Kind, n.Line))
		}
		if got.err != nil || strings.Join(notices, " ") != c.want {
			t.Errorf("%.80q: %v, %v; want %q", c.file, notices, got.err, c.want)
		}
	}
	runCases(t, []fileCase{{name: "a total over max_rejected", edit: func(s *schema.Source) { s.MaxRejected = new(0.0) },
		file: "id,v\n1,a\nTotal,1\n", held: "max_rejected*csv.footer"}})
}
