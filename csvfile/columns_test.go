package csvfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func TestPositions(t *testing.T) {
	const columns = "id:int,v,w"
	third := func(s *schema.Source) { s.Columns[2].Position = 3 }
	second := func(s *schema.Source) { s.Columns[1].Position = 2 }
	runCases(t, []fileCase{
		{name: "a repeated header", columns: columns, edit: third, file: "id,v,v\n1,a,b\n", rows: "2:1|a|b", notices: []string{"column_renamed w"}},
		{name: "another header", columns: columns, edit: third, file: "id,v,x\n1,a,b\n", rows: "2:1|a|b", notices: []string{"position w"}},
		{name: "shifted", edit: second, file: "id,x,v,v\n1,a,b,c\n", held: "position 2*cell 3"},
		{name: "no header", edit: func(s *schema.Source) { s.CSV.NoHeader, s.IgnoreNewColumns, s.Columns[0].Position = true, true, 3 }, file: "a,b,1\n", rows: "1:1|a"},
	})
}

func TestMissingColumns(t *testing.T) {
	const columns = "id:int,v,w"
	headless, hold := tolerant(form(schema.CSV{NoHeader: true})), func(s *schema.Source) { s.HoldMissingColumns = true }
	dropped := []string{"column_dropped w"}
	runCases(t, []fileCase{
		{name: "held", edit: hold, file: "id,x\n1,a\n", held: `missing_columns is hold*aliases: ["x"]`},
		{name: "held with no header", columns: columns, edit: tolerant(headless, hold), file: "1,a\n", held: "w is missing*missing_columns is hold"},
		{name: "short rows", columns: columns, edit: headless, file: "1;a\n2;b,c\n", rows: "1:1|a|∅ / 2:2|b,c|∅", notices: dropped},
		{name: "two delimiters", columns: columns, edit: headless, file: "1;a,b\n", held: "set csv.delimiter"},
		{name: "a long delimiter", columns: columns, edit: headless, file: "1~|~a\n", held: "set csv.delimiter"},
		{name: "a required column", columns: columns, edit: tolerant(headless, func(s *schema.Source) { s.Columns[2].Required = true }), file: "1,a\n", rejects: []string{"2 of 3 cells"}},
	})
	source := describe(t, columns, headless)
	if got := scanAllWays(t, source, strings.Repeat("1;a\n", 6000)+"2;b;c\n"); got.err != nil || got.summary.Accepted != 1 || got.summary.Rejected != 6000 {
		t.Errorf("mixed: %+v, %v", got.summary, got.err)
	}
	huge := strings.Repeat("1,"+strings.Repeat("a", 1<<16)+"\n", 260) + "2,b,c\n"
	if _, err := source.Scan(t.Context(), testPath, strings.NewReader(huge), ignoreChunk); err == nil || !hasParts(err.Error(), ":261: the row has 3 cells") {
		t.Errorf("mixed beyond what is looked ahead: %v", err)
	}
}

func TestIgnoredValuesAreKeptNowhere(t *testing.T) {
	source := describe(t, "id:int,n:int", tolerant(func(s *schema.Source) { s.IgnoreNewColumns = true }))
	const head = "id,tax,n\n1,SECRET,1\n"
	for _, file := range []string{
		head, head + "2,SECRET,x\n", head + "SECRET,1\n", head + "2,a,SECRET,1\n", head + "2,,SECRET,\n", head + "2,\"SECRET\"x,1\n", head + "2,\"SECRET,1\n",
		head + "2,SECRET\x00,1\n", head + "n,SECRET,id\n", "1,SECRET,1\n", "1,SECRET,1\n" + head, "id,n\n1,1,SECRET\n",
	} {
		if got := scanAllWays(t, source, file); strings.Contains(fmt.Sprintf("%+v %v", got, got.err), "SECRET") || len(got.summary.Notices) > 0 {
			t.Errorf("%q: %+v, %v", file, got, got.err)
		}
	}
	if got := scanAllWays(t, source, head+"2,\"a,b\", x\n"); len(got.rejects) != 1 || got.rejects[0].Raw != "2,, x" {
		t.Errorf("%+v", got)
	}
}

func TestADeleteThatTakesItsSequenceFromADefault(t *testing.T) {
	got := scanAllWays(t, describe(t, "id:int,seq:int,op", func(s *schema.Source) {
		s.SequenceBy, s.Columns[1].Default, s.DeleteWhen = []string{"seq"}, new("0"), schema.DeleteWhen{Column: "op", Values: []string{"D"}}
	}), "id,seq,op\n1,,I\nx,,D\n2,0,D\n3,NULL,D\n4,,D\n")
	if n := got.summary.Notices; len(n) != 1 || n[0].Kind != "delete_sequence" || n[0].Line != 5 {
		t.Errorf("%+v", n)
	}
}
