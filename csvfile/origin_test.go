package csvfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

// keyless makes the last two columns the path and the line, and the key.
func keyless(s *schema.Source) {
	last := s.Columns[len(s.Columns)-2:]
	last[0].From, last[1].From = schema.OriginFile, schema.OriginLine
	s.Key, s.Columns[0].Required = []string{last[0].Name, last[1].Name}, false
}

func TestEveryRowGetsItsPathAndLine(t *testing.T) {
	source := describe(t, "n:int,v,file,line:int", keyless)
	for _, path := range []string{"a.csv", " padded.csv", strings.Repeat("long/", 20) + "é.csv", "\xe9.csv"} {
		cell := strings.ReplaceAll(path, "\xe9", `\xe9`)
		file, want := "v,n,more\r\n", []string{}
		for line := 2; line < 1200; line++ {
			switch line {
			case 500:
				file += "\r\n"
			case 600:
				file += "a,x,\r\n"
			case 700:
				file += "short\r\n"
			default:
				file += fmt.Sprintf("a,%d,m\r\n", -line)
				want = append(want, fmt.Sprintf(`%d:%d|a|%s|%[1]d|{"more":"m"}`, line, -line, cell))
			}
		}
		var got outcome
		if _, err := source.Scan(t.Context(), path, strings.NewReader(file), got.visit); err != nil || !slices.Equal(got.rows, want) {
			t.Fatalf("%q: %v; rows %.200q", path, err, got.rows)
		}
		if len(got.rejects) != 2 || !slices.Equal(got.rejects[0].Key, []string{cell, "600"}) || !slices.Equal(got.rejects[1].Key, []string{cell, "700"}) {
			t.Errorf("%q: rejects %+v", path, got.rejects)
		}
	}
}

func TestColumnsThatNoCellFillsAreNotInTheHeader(t *testing.T) {
	const columns = "n:int,file,line:int"
	runCases(t, []fileCase{
		{name: "by name", columns: columns, edit: keyless, file: "n,line\n5,x\n", rows: "2:5|" + testPath + `|2|{"line":"x"}`, notices: []string{"column_added line"}},
		{name: "by position", columns: columns, edit: tolerant(keyless, form(schema.CSV{NoHeader: true})), file: "\n5\n", rows: "2:5|" + testPath + "|2"},
	})
}

func TestARejectHasNoOccurrence(t *testing.T) {
	got := scanAllWays(t, describe(t, "id:int,n:int,nth:int", func(s *schema.Source) {
		s.Key, s.Columns[2].From = []string{"id", "nth"}, schema.OriginOccurrence
	}), "id,n\n1,5\n2,x\n")
	if !slices.Equal(got.rows, []string{"2:1|5|1"}) || len(got.rejects) != 1 || got.rejects[0].Key != nil {
		t.Errorf("%+v", got)
	}
}
