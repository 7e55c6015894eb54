package csvfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/schema"
)

// counted makes column n the occurrence of the others named.
func counted(key ...string) func(*schema.Source) {
	return func(s *schema.Source) {
		tolerant()(s)
		s.Key, s.Columns[s.ColumnIndex("n")].From = append(key, "n"), schema.OriginOccurrence
	}
}

func TestOccurrence(t *testing.T) {
	var long strings.Builder
	var rows []string
	for i := range 3000 {
		fmt.Fprintf(&long, "%d\n", i%7)
		rows = append(rows, fmt.Sprintf("%d:%d|%d", i+2, i%7, i/7+1))
	}
	runCases(t, []fileCase{
		{name: "by key, not by the whole row", columns: "id:int,v,n:int", edit: counted("id"), file: "id,v\n1,a\n2,a\n1,b\n", rows: "2:1|a|1 / 3:2|a|1 / 4:1|b|2"},
		{name: "by value, not by spelling", columns: "x:float,n:int", edit: counted("x"), file: "x\n-2.40\n-2.4\n0\n-0.0\n", rows: "2:-2.4|1 / 3:-2.4|2 / 4:0|1 / 5:0|2"},
		{name: "values do not run together", columns: "a,b,n:int", edit: counted("a", "b"), file: "a,b\nxy,z\nx,yz\nX,yz\n", rows: "2:xy|z|1 / 3:x|yz|1 / 4:X|yz|1"},
		{name: "rejects do not count", columns: "id:int,v:int,n:int", edit: counted("id"), file: "id,v\n1,1\n1,x\n1,3\n", rows: "2:1|1|1 / 4:1|3|2", rejects: []string{":3: v"}},
		{name: "across chunks", columns: "id:int,n:int", edit: counted("id"), file: "id\n" + long.String(), rows: strings.Join(rows, " / ")},
		{name: "anew in each member", columns: "id:int,n:int", edit: counted("id"), file: zipped("a.csv", "id\n1\n1\n", "b.csv", "id\n1\n"), rows: "2:1|1 / 3:1|2 / 2:1|1"},
	})
}

func TestOccurrenceLimit(t *testing.T) {
	csvfile.LimitOccurrenceKeys(t, 2)
	runCases(t, []fileCase{
		{name: "at it", columns: "id:int,n:int", edit: counted("id"), file: "id\n1\n2\n1\n", rows: "2:1|1 / 3:2|1 / 4:1|2"},
		{name: "beyond", columns: "id:int,n:int", edit: counted("id"), file: "id\n1\n2\n1\n3\n4\n", held: ":5: *more than 2 different keys*from: occurrence"},
	})
}
