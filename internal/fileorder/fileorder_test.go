package fileorder

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func orderOf(t *testing.T, source schema.Source) *Order {
	t.Helper()
	o, err := New(&source)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestCompare(t *testing.T) {
	dayFirst := schema.FileDate{Pattern: `_([^_]+)\.csv`, Format: "dd-MM-yyyy"}
	for name, c := range map[string]struct {
		source schema.Source
		sorted string
	}{
		"by path":         {schema.Source{Files: "*"}, "2.csv 10.zip 10a.csv LOAD1.csv"},
		"by glob":         {schema.Source{Files: "LOAD*", LaterFiles: []string{"*"}}, "LOAD2.csv LOAD10.csv 2026.csv A.csv"},
		"by date":         {schema.Source{Files: "*", FileDate: dayFirst}, "z_none.csv b_31-01-2026.csv a_01-02-2026.csv b_01-02-2026.csv"},
		"glob, then date": {schema.Source{Files: "z*", LaterFiles: []string{"a*"}, FileDate: dayFirst}, "z_01-03-2026.csv a_31-01-2026.csv a_01-02-2026.csv"},
		"snapshots":       {schema.Source{Files: "z*", LaterFiles: []string{"a*"}, FileDate: dayFirst, Snapshot: true}, "a_31-01-2026.csv z_01-03-2026.csv a_01-03-2026.csv"},
		"built-in forms":  {schema.Source{Files: "*", FileDate: schema.FileDate{Pattern: `_(.+)\.csv`}}, "c_20260131.csv b_1Feb2026.csv a_2026-02-02.csv"},
	} {
		want := strings.Fields(c.sorted)
		got := slices.Clone(want)
		slices.Reverse(got)
		if slices.SortFunc(got, orderOf(t, c.source).Compare); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSnapshotsAndDates(t *testing.T) {
	o := orderOf(t, schema.Source{Files: "*/*", FileDate: schema.FileDate{Pattern: `^([\d-]+)/`}})
	for pair, want := range map[[2]string]bool{
		{"2026-03-01/a", "2026-03-01/b"}: true, {"2026-03-01/a", "20260301/a"}: true,
		{"2026-03-01/a", "2026-03-02/a"}: false, {"x/a", "x/b"}: false, {"x/a", "x/a"}: true,
	} {
		if got := o.SameSnapshot(pair[0], pair[1]); got != want {
			t.Errorf("SameSnapshot(%q) = %v", pair, got)
		}
	}
	for path, says := range map[string]string{"x/a": "finds no date", "2026-02-30/a": `"2026-02-30"`, "01-02-2026/a": "format"} {
		if _, err := o.Date(path); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("Date(%q): %v, want %s", path, err, says)
		}
	}
}
