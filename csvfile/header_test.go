package csvfile_test

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func TestFindingTheHeader(t *testing.T) {
	byPosition := form(schema.CSV{NoHeader: true})
	runCases(t, []fileCase{
		{name: "titles", file: "Sales, July;;\n;;\nid;\nid;v\n1;a\n", rows: "5:1|a"},
		{name: "row 100", file: strings.Repeat(strings.Repeat("note ", 200)+"\n", 99) + "id,v\n1,a\n", rows: "101:1|a"},
		{name: "row 101", file: strings.Repeat("note\n", 100) + "id,v\n1,a\n", held: "no header*skip_rows"},
		{name: "no header", file: "1,a\n2,b\n", held: ":1:*csv.header"},
		{name: "data above", file: "\n2026,Sales\nid,v\n1,a\n", held: ":2:*skip_rows: 2"},
		{name: "data under a shorter header above", file: "id,v\n1,a\nid,v,n\n2,b,3\n", columns: "id:int,v,n", held: ":2:*split the file"},
		{name: "skip_rows", edit: form(schema.CSV{SkipRows: 2}), file: "\n2026,Sales\nid,v\n1,a\n", rows: "4:1|a"},
		{name: "skip_rows past the header", edit: form(schema.CSV{SkipRows: 1}), file: "id,v\n1,a\n", held: "skip_rows"},
		{name: "by position", edit: byPosition, file: "\n1;a,b,c\n2;d\n", rows: "2:1|a,b,c / 3:2|d"},
		{name: "by position, with a header after all", columns: "id,v", edit: byPosition, file: "ID,V\n1,a\n", rows: "2:1|a", rejects: []string{":1:*header"}},
		{name: "by position, joined", columns: "id,v", edit: byPosition, file: "\uFEFF\"1\",a\n\uFEFF\"2\",b\n", rows: "1:1|a / 2:2|b"},
		{name: "by position, wrong count", edit: byPosition, file: "1,a,b\n", held: "more than 2 cells"},
	})
}

func TestRepeatedHeaders(t *testing.T) {
	runCases(t, []fileCase{
		{name: "same", file: "id,v\n1,a\nid,v\n2,b\n", rows: "2:1|a / 4:2|b", rejects: []string{":3:*repeats the header"}},
		{name: "all text, with a mark", columns: "id,v", file: "id,v\n1,a\n\uFEFF\"ID\",V\n", rows: "2:1|a", rejects: []string{":3:*repeats the header"}},
		{name: "one column", columns: "id", file: "id\nI.D.\nid\n", rows: "2:I.D.", rejects: []string{":3:"}},
		{name: "reordered", file: "id,v\n1,a\nv,id\n2,3\n", held: ":3:*another order"},
		{name: "reordered, all text", columns: "id,v", file: "id,v\n" + strings.Repeat("1,a\n", 500) + "V,ID\nb,2\n", held: ":502:*another order"},
		{name: "swapped with an unknown column", columns: "id", file: "id,x\n1,a\nx,id\nb,2\n", held: ":3:*another order"},
		{name: "a column replaced and one moved", columns: "id:int,v,n", file: "id,v,n\n1,a,b\nid,x,v\n2,c,d\n", held: ":3:"},
		{name: "with another delimiter", file: "id,v\n1,a\nid;v\n", rows: "2:1|a", rejects: []string{":3:"}},
		{name: "values that are names", columns: "id,a,b", file: "id,a,b\n1,b,a\nid,x,y\n", rows: "2:1|b|a / 3:id|x|y"},
	})
}

func TestMatchingColumns(t *testing.T) {
	alias := func(s *schema.Source) { s.Columns[1].Aliases = []string{"Client"} }
	renamed := []string{"column_renamed"}
	runCases(t, []fileCase{
		{name: "moved", file: "v,id\na,1\n", rows: "2:1|a", notices: []string{"column_moved"}},
		{name: "accents and a line break", columns: "id,preco_liquido", file: "id,\"PREÇO\nLi\u0301quido (€)\"\n1,a\n", rows: "3:1|a", notices: renamed},
		{name: "Greek", columns: "id,οδος", file: "id,ΟΔΌΣ\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "Turkish and German", columns: "id,il_strasse", file: "id,İl Straße\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "full width", columns: "id,no名前", file: "id,ＮＯ．名前\n1,a\n", rows: "2:1|a", notices: renamed},
		{name: "vowel signs tell words apart", columns: "id,काम", file: "id,कम\n1,a\n", rows: `2:1|∅|{"कम":"a"}`, notices: []string{"added", "dropped"}},
		{name: "only punctuation", columns: "#,%", file: "#,?\n1,a\n", rows: `2:1|∅|{"?":"a"}`, notices: []string{"added", "dropped"}},
		{name: "currencies", columns: "id,Fee (€),Fee ($)", file: "id,FEE €,FEE $\n1,a,b\n", rows: "2:1|a|b", notices: []string{"renamed", "renamed"}},
		{name: "exact wins", file: "id,V,v\n1,a,b\n", rows: `2:1|b|{"V":"a"}`, notices: []string{"column_added V"}},
		{name: "alias", edit: alias, file: "id,CLIENT\n1,a\n", rows: "2:1|a", notices: []string{`column_renamed v*"CLIENT"`}},
		{name: "name and alias", edit: alias, file: "id,v,Client\n", held: "column v equally"},
		{name: "two spellings", columns: "id,unit_cost", file: "id,Unit Cost,UnitCost\n", held: `"Unit Cost" and "UnitCost"*unit_cost`},
		{name: "one header for two", columns: "id,a_b,ab", file: "id,A B\n", held: "both a_b and ab*aliases"},
	})
}

func TestDrift(t *testing.T) {
	holdNew := func(s *schema.Source) { s.HoldNewColumns = true }
	fromFile := func(pattern string) func(*schema.Source) {
		return func(s *schema.Source) { s.Columns[0].FromFile = pattern }
	}
	runCases(t, []fileCase{
		{name: "renamed", file: "id,client\n1,a\n", rows: `2:1|∅|{"client":"a"}`, notices: []string{"column_added client", `column_dropped v*NULL*aliases: ["client"]`}},
		{name: "default", edit: func(s *schema.Source) { s.Columns[1].Default = new("x") }, file: "id\n1\n", rows: "2:1|x", notices: []string{`dropped*"x"`}},
		{name: "required", file: "key,v\n1,a\n", held: `:1: required column id*aliases: ["key"]`},
		{name: "delete_when", edit: func(s *schema.Source) { s.DeleteWhen = schema.DeleteWhen{Column: "v", Values: []string{"D"}} },
			file: "id\n1\n", held: "delete_when column v*default"},
		{name: "rescued", file: "id,v,x,x\n1,a,\"\"\"\\\n\x01é\",2\n2,b,,\n", rows: `2:1|a|{"x":"\"\\\n\u0001é","x (4)":"2"} / 4:2|b`, notices: []string{"added x", "added x (4)"}},
		{name: "unnamed and empty", edit: holdNew, file: ",id,v,,\n,1,a,,\n,2,b\n", rows: "2:1|a / 3:2|b"},
		{name: "unnamed with values", file: ",id,v\n0,1,a\n", rows: `2:1|a|{"column 1":"0"}`, notices: []string{"column_added*line 2"}},
		{name: "shifted into a trailing delimiter", file: "id,v,\n1,a,\n2,a,b,\n", rows: "2:1|a", rejects: []string{":3:"}},
		{name: "new_columns hold", edit: holdNew, file: "id,v,x\n", held: `"x"*new_columns`},
		{name: "new_columns hold, unnamed", edit: holdNew, file: "id,v,\n1,a,\n2,b,c\n", held: ":3:*new_columns"},
		{name: "from_file", columns: "day:date,v", edit: fromFile(`/(.*)\.csv`), file: "v\na\n", rows: "2:2026-07-01|a"},
		{name: "from_file takes no position", columns: "dir,v", edit: func(s *schema.Source) { s.Columns[0].FromFile, s.CSV.NoHeader = `^(\w+)`, true },
			file: "a\n", rows: "1:in|a"},
		{name: "from_file finds nothing", edit: fromFile(`(\d{8})`), file: "id,v\n1,a\n", held: "column id*from_file"},
	})
}

func TestAQuotedHeaderWithAnotherDelimiterNamesIt(t *testing.T) {
	runCases(t, []fileCase{{
		name: "comma for semicolon", file: `"id","v"` + "\n" + `"1","a"`, held: `:1: the header's delimiter is ",", not ";"`,
		edit: func(s *schema.Source) { s.CSV.Delimiter, s.Columns[1].Required = ';', true },
	}})
}
