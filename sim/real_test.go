package sim_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func related(t testing.TB) *schema.Manifest { return parse(t, readFile(t, "testdata", "related.yaml")) }

func plain(days, rows int) sim.Options {
	return sim.Options{Days: days, MinRows: rows, Faults: []string{"none"}}
}

func TestChildrenNameParentsThatExist(t *testing.T) {
	for name, options := range map[string]sim.Options{
		"plain": plain(10, 30),
		"all":   {MinRows: 10, MaxRows: 25, Faults: []string{"all"}},
		"tiny":  {Days: 8, MinRows: 3, MaxRows: 8, Faults: []string{"all"}},
		"named": {Days: 12, MinRows: 10, MaxRows: 20, Faults: []string{"all,late_row,late_file,correction"}},
	} {
		for options.Seed = range *seeds {
			t.Run(fmt.Sprint(name, " ", options.Seed), func(t *testing.T) {
				month := write(t, related(t), options)
				for _, source := range month.Sources {
					early := 0
					for _, reference := range source.References {
						early += checkReference(t, month, source, reference)
					}
					logged := slices.ContainsFunc(month.Faults, func(f sim.Fault) bool { return f.Source == source.Name && f.Kind == sim.EarlyChild })
					if logged != (early > 0) || name == "all" && !logged && sim.WhyNot(source, sim.EarlyChild) == "" {
						t.Errorf("%s has %d early children; logged: %v", source.Name, early, logged)
					}
					replay(t, month, source, name == "named")
				}
			})
		}
	}
}

// checkReference demands that each row's parent is there from its delivery on,
// and returns the number of early children, whose parents come a day later.
func checkReference(t *testing.T, month *sim.Month, child *schema.Source, reference schema.Reference) (early int) {
	t.Helper()
	parents := map[string]sim.History{}
	for _, history := range histories(t, month, reference.Source) {
		parents[keyText(history.Key)] = history
	}
	for _, history := range histories(t, month, child.Name) {
		first := slices.MinFunc(history.Events, func(a, b sim.Event) int { return cmp.Compare(a.Day, b.Day) })
		key := pick(child, reference.Columns, first.Row)
		if slices.ContainsFunc(history.Events, func(e sim.Event) bool { return !slices.Equal(pick(child, reference.Columns, e.Row), key) }) {
			t.Fatalf("a row of %s changes its parent: %+v", child.Name, history.Events)
		}
		if strings.Join(key, "") == "" {
			continue
		}
		parent, from := parents[keyText(key)], first.Day
		if parent.At(from) == nil && slices.ContainsFunc(month.Faults, func(f sim.Fault) bool {
			return f.Kind == sim.EarlyChild && f.Source == child.Name && f.Day == from &&
				slices.ContainsFunc(f.Keys, func(key []string) bool { return slices.Equal(key, history.Key) })
		}) {
			from, early = from+1, early+1
		}
		for day := min(from, month.Options.Days); day <= month.Options.Days; day++ {
			if parent.At(day) == nil || parent.Loaded(day) == nil {
				t.Fatalf("on day %d, %s lacks the parent of %s's %+v: %+v", day, reference.Source, child.Name, first, parent.Events)
			}
		}
	}
	return early
}

// tally counts the values of a column in the final truth.
func tally(t *testing.T, month *sim.Month, source string, column int) (counts map[string]int, rows int) {
	t.Helper()
	counts = map[string]int{}
	for row, err := range month.Truth(source, month.Options.Days) {
		if err != nil {
			t.Fatal(err)
		}
		counts[row[column]]++
		rows++
	}
	return counts, rows
}

func TestParentsAreChosenWithSkew(t *testing.T) {
	month := write(t, only(related(t), "accounts", "orders", "lines"), plain(5, 400))
	buyers, rows := tally(t, month, "orders", 2)
	counts := slices.Sorted(maps.Values(buyers))
	if most := counts[len(counts)-1]; len(counts) < rows/10 || most < rows/30 || most > rows/3 || counts[len(counts)/2] > 5 {
		t.Errorf("%d orders have %d buyers, the best with %d", rows, len(counts), most)
	}
	if payers, _ := tally(t, month, "orders", 4); payers[""] == 0 || payers[""] > rows/10 || buyers[""] > 0 {
		t.Errorf("%d of %d orders have no payer, and %d no buyer", payers[""], rows, buyers[""])
	}
	if lines, rows := tally(t, month, "lines", 1); len(lines) > 6 || rows < 1200 {
		t.Errorf("%d lines are numbered %v", rows, lines)
	}
}

func TestAChildCanBeSimulatedAlone(t *testing.T) {
	month := write(t, only(related(t), "lines"), small)
	replay(t, month, month.Sources[0], false)
	if !slices.Contains(month.Omitted, sim.Omission{Source: "lines", Kind: sim.EarlyChild, Reason: "no source that it references is simulated"}) {
		t.Errorf("omitted: %v", month.Omitted)
	}
}

func TestReferencesThatCannotBeSimulated(t *testing.T) {
	for want, change := range map[string]func(parent, child *schema.Source){
		"column buyer also is in sequence_by":       func(_, c *schema.Source) { c.SequenceBy = []string{"buyer"} },
		"column buyer also is the watermark":        func(_, c *schema.Source) { c.Watermark.Column = "buyer" },
		"column buyer also is in another reference": func(_, c *schema.Source) { c.References[1].Columns[1] = "buyer" },
		"give them the rules of that key":           func(_, c *schema.Source) { c.Columns[1].Enum = []string{"nowhere"} },
		"one column for each":                       func(p, _ *schema.Source) { p.Key = p.Key[:1] },
		"round in a circle":                         func(p, _ *schema.Source) { p.References = []schema.Reference{{Source: "orders"}} },
	} {
		m := only(related(t), "accounts", "orders")
		change(m.Sources[0], m.Sources[1])
		_, err := sim.Write(t.Context(), m, t.TempDir(), plain(2, 5))
		wantRefusal(t, err, want)
	}
}

func TestPartsOfAKeyVaryAsTheirNamesSuggest(t *testing.T) {
	type part struct {
		name, kind  string
		least, most int    // distinct values
		has         string // one of them
	}
	for _, key := range [][]part{
		{{"order_id", "int", 400, 1000, ""}, {"line_no", "int", 5, 5, "1"}},
		{{"order_id", "uuid", 400, 1000, ""}, {"line_no", "int", 5, 5, "5"}},
		{{"device", "uuid", 20, 30, ""}, {"read_at", "timestamp", 1400, 2100, ""}},
		{{"country", "string", 250, 400, "Portugal"}, {"sold_on", "date", 7, 7, "2025-07-03"}},
		{{"tenant", "uuid", 20, 20, ""}, {"id", "int", 400, 600, ""}},
		{{"id", "int", 400, 600, ""}, {"session", "uuid", 30, 30, ""}},
		{{"year", "int", 11, 11, "2024"}, {"month", "int", 12, 12, "12"}, {"account", "int", 100, 200, ""}},
	} {
		var names, columns []string
		for _, p := range key {
			names, columns = append(names, p.name), append(columns, fmt.Sprintf("{name: %s, type: %s}", p.name, p.kind))
		}
		month := write(t, parse(t, fmt.Sprintf("version: 1\nsources: {s: {files: '*.csv', key: [%s], columns: [%s]}}",
			strings.Join(names, ", "), strings.Join(columns, ", "))), plain(7, 300))
		for i, p := range key {
			values, rows := tally(t, month, "s", i)
			if rows < 1500 || len(values) < p.least || len(values) > p.most || p.has != "" && values[p.has] == 0 {
				t.Errorf("%s of %v takes %d values in %d rows, %q in %d", p.name, names, len(values), rows, p.has, values[p.has])
			}
		}
	}
}

func TestAnUpdateChangesAFewColumns(t *testing.T) {
	const width = 10
	yaml := "version: 1\nsources: {s: {files: '*.csv', key: [c0], columns: [{name: c0, type: int}"
	for i := 1; i <= width; i++ {
		yaml += fmt.Sprintf(", {name: c%d, type: %s}", i, []string{"int", "string"}[i%2])
	}
	updates, changes, byColumn := 0, 0, map[int]int{}
	for _, history := range histories(t, write(t, parse(t, yaml+"]}}"), plain(6, 300)), "s") {
		for n, event := range history.Events[1:] {
			updates++
			for i, cell := range event.Row {
				if cell != history.Events[n].Row[i] {
					changes++
					byColumn[i]++
				}
			}
		}
	}
	if updates < 100 || changes < updates || changes > 3*updates || len(byColumn) != width {
		t.Errorf("%d updates change %d cells: %v", updates, changes, byColumn)
	}
}

func TestVolumesFollowTheWeek(t *testing.T) {
	month := write(t, only(related(t), "invoices"), sim.Options{Days: 14, MinRows: 20, MaxRows: 120, Faults: []string{"none"}})
	for day := 1; day <= 14; day++ {
		weekday, rows := month.Date(day).Weekday(), month.Deliveries(day)[0].Rows
		if weekend := weekday == time.Saturday || weekday == time.Sunday; rows < 20 || rows > 120 || weekend != (rows < 60) {
			t.Errorf("a %s has %d rows", weekday, rows)
		}
	}
}
