package csvfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func footer(pattern string) func(*schema.Source) {
	return func(s *schema.Source) { s.CSV.Footer = pattern }
}

func TestFootersAreNotData(t *testing.T) {
	got := scanAllWays(t, describe(t, "id:int,v", footer(`^#|^0,`)), "# id,v\nid,v\n"+strings.Repeat(strings.Repeat("1,a\n", 150)+"0,valid\n", 3)+"#,,wide\nTotal,\n")
	if s := got.summary; got.err != nil || s.Accepted != 450 || s.Rejected != 1 || s.Skipped != 5 || len(s.Notices) != 0 {
		t.Errorf("%+v, %v", s, got.err)
	}
	runCases(t, []fileCase{
		{name: "an open quote swallows no rows", edit: footer("^#"), file: "id,v\n#,\"a\n1,a\n", held: ":2:*never closed"},
		{name: "the header matches", edit: footer(`^\D`), file: "id,v\n1,a\n", held: "narrow csv.footer"},
	})
}

func TestControlTotals(t *testing.T) {
	const both, head = `^T,(?P<rows>\d+),(?P<n>.*)`, "id,n,op\n"
	for _, c := range []struct{ kind, pattern, file, held string }{
		{"int", both, head + "1,5,\n2,7,\nT,0002,12\n", ""},
		{"int", both, head + "1,5,\nT,2,5\n", ":3: *rows as 2*has 1 data row"},
		{"int", both, head + "1,5,\nT,1,6\n", "n as 6*add up to 5"},
		{"int", both, head + "1,5,\n", "no footer gives"},
		{"int", both, head, "no footer gives"},
		{"int", both, "", "no footer gives"},
		{"int", both, "T,0,\n", ""},
		{"int", both, "T,1,5\n" + head + "1,5,\n", ""},
		{"int", both, head + "1,5,\nT,1,5\n2,7,\n", "more rows follow"},
		{"int", both, head + "1,5,\nT,1,5\n" + head + "2,7,\nT,1,7\nT,2,12\n", ""},
		{"int", both, head + "1,5,\nT,1,4\n2,7,\nT,2,12\n", ":3: *n as 4"},
		{"int", both, head + "x,5,\n2,7,D\n3,,\n4,1.5,\n5,y,\nT,5,13.5\n", ""},
		{"int", both, head + "1,5,\n2,7\nT,2,12\n", "up to 5, without 1 rejected row"},
		{"int", both, head + "1,-900,\n2,(825),\nT,2,\"(1,725)\"\n", ""},
		{"int", both, head + "1,9000000000000000000,\n2,9000000000000000001,\nT,2,18000000000000000001\n", ""},
		{"int", both, head + strings.Repeat("1,2,\n", 900) + "T,900,1800\n", ""},
		{"float", both, head + "1,0.1,\n2,0.2,\nT,2,0.30000000000000004\n", ""},
		{"float", both, head + "1,0.1,\n2,0.2,\nT,2,0.3000001\n", "add up to 0.3;"},
		{"int", `^T,(?P<rows>\d+)(,(?P<n>\d+))?`, head + "1,5,\nT,1\n", ""},
		{"int", `^T,(?P<rows>\d+)|^S,(?P<n>\d+)`, head + "1,5,\nT,1\n", "no footer gives the control total n"},
	} {
		got := scanAllWays(t, describe(t, "id:int,n:"+c.kind+",op", tolerant(footer(c.pattern), func(s *schema.Source) {
			s.DeleteWhen, s.Columns[1].Default = schema.DeleteWhen{Column: "op", Values: []string{"D"}}, new("3")
		})), c.file)
		if (got.err == nil) != (c.held == "") || got.err != nil && !hasParts(got.err.Error(), c.held) {
			t.Errorf("%.80q: held for %v, want %q", c.file, got.err, c.held)
		}
	}
}

// FuzzControlTotals holds that a whole file passes, and that one with a line left out does not.
func FuzzControlTotals(f *testing.F) {
	f.Add([]byte("some values, and enough of them for a run of plain records"), uint8(3))
	f.Add([]byte{0, 200}, uint8(2))
	f.Fuzz(func(t *testing.T, values []byte, lost uint8) {
		source := describe(t, "id:int,n:int", tolerant(footer(`^T,(?P<rows>\d+),(?P<n>-?\d+)$`)))
		lines, sum := []string{"id,n"}, 0
		for _, value := range values {
			sum += int(int8(value))
			lines = append(lines, fmt.Sprintf([]string{"1,%d", `2,"%d"`, "x,%d", "3, %d"}[value%4], int8(value)))
		}
		lines = append(lines, fmt.Sprintf("T,%d,%d", len(values), sum))
		if got := scanAllWays(t, source, strings.Join(lines, "\n")); got.err != nil || got.summary.Skipped != 1 {
			t.Fatalf("%q: %+v, %v", lines, got.summary, got.err)
		}
		if lines[1+int(lost)%(len(lines)-1)] = ""; scanAllWays(t, source, strings.Join(lines, "\n")).err == nil {
			t.Fatalf("%q is not held", lines)
		}
	})
}
