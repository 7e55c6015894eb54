package grade

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/sim"
)

// The columns of transactions.
const (
	updatedAt = iota + 2
	amount
	customer
	op
)

func simulate(t *testing.T, manifestPath string, options sim.Options) *sim.Month {
	return must(sim.Write(t.Context(), must(manifest.Load(manifestPath)), t.TempDir(), options))
}

// pipeline says which rows a table has for a key.
type pipeline func(sim.History) []sim.Row

func (p pipeline) table(month *sim.Month) *Table {
	table := NewTable(month.Source("transactions"))
	for history, err := range month.Histories("transactions") {
		for _, row := range p(must(history, err)) {
			if row != nil {
				table.Add(row)
			}
		}
	}
	return table
}

func asOf(day int) pipeline { return func(h sim.History) []sim.Row { return []sim.Row{h.At(day)} } }

// ignoring is right about all events but some.
func ignoring(ignored func(sim.History, sim.Event) bool) pipeline {
	return func(h sim.History) []sim.Row {
		all := h
		h.Events = slices.DeleteFunc(slices.Clone(h.Events), func(e sim.Event) bool { return ignored(all, e) })
		return asOf(30)(h)
	}
}

// altering is right but for one column.
func altering(column int, alter func(h sim.History, value string) string) pipeline {
	return func(h sim.History) []sim.Row {
		row := slices.Clone(h.At(30))
		if row != nil {
			row[column] = alter(h, row[column])
		}
		return []sim.Row{row}
	}
}

// The habits of package naive have their own test, in scenarios/controls.
func TestCauses(t *testing.T) {
	month := simulate(t, "../../../tidemark.yaml", sim.Options{Seed: 4, MinRows: 60, Faults: []string{"late_row,dialect,bad_row,correction"}})
	in := func(kind sim.Kind, e sim.Event) bool {
		return slices.ContainsFunc(month.Faults, func(f sim.Fault) bool { return f.Kind == kind && f.File == e.File })
	}
	plain := func(h sim.History) bool {
		return len(h.Events) == 1 && h.Events[0].Fault == "" && h.Events[0].Line == 9
	}
	for name, c := range map[string]struct {
		pipeline pipeline
		day      int
		want     Cause
	}{
		"an earlier day": {asOf(20), 0, Behind},
		"a later day":    {asOf(30), 20, Ahead},
		"nothing":        {asOf(0), 0, EmptyTable},
		"no deletes":     {ignoring(func(_ sim.History, e sim.Event) bool { return e.Delete }), 0, DeleteIgnored},
		"no updates": {func(h sim.History) []sim.Row {
			if i := slices.IndexFunc(h.Events, func(e sim.Event) bool { return e.Counts(30) }); i >= 0 && !h.Events[i].Delete {
				return []sim.Row{h.Events[i].Row}
			}
			return nil
		}, 0, UpdateIgnored},
		"no status U":    {ignoring(func(_ sim.History, e sim.Event) bool { return e.Row[op] == "U" }), 0, Filtered},
		"one dialect":    {ignoring(func(_ sim.History, e sim.Event) bool { return in(sim.Dialect, e) }), 0, Dialect},
		"all or nothing": {ignoring(func(_ sim.History, e sim.Event) bool { return in(sim.BadRow, e) }), 0, BadRowFatal},
		"a crash, and a retry from the mark": {ignoring(func(_ sim.History, e sim.Event) bool {
			return strings.HasSuffix(e.File, "07-29.csv") && e.Line != 61
		}), 0, LostBatch},
		"rows lost by chance": {ignoring(func(h sim.History, _ sim.Event) bool { return plain(h) }), 0, Unknown},
		"files read once": {func(h sim.History) []sim.Row {
			h.Events = slices.DeleteFunc(h.Events, func(e sim.Event) bool {
				return slices.ContainsFunc(month.Faults, func(f sim.Fault) bool { return f.Kind == sim.Correction && f.File == e.File && f.Day == e.Day })
			})
			for i := range h.Events {
				h.Events[i].Retracted = 0
			}
			return asOf(30)(h)
		}, 0, RewriteMissed},
		"values wrong by chance": {altering(customer, func(h sim.History, name string) string {
			return name + map[bool]string{true: "!"}[plain(h)]
		}), 0, Unknown},
		"no trimming": {altering(customer, func(h sim.History, name string) string {
			return name + map[bool]string{true: " "}[in(sim.Dialect, *h.Winner(30))]
		}), 0, Dialect},
		"no defaults":  {altering(op, func(_ sim.History, op string) string { return strings.TrimPrefix(op, "I") }), 0, NoDefault},
		"no seconds":   {altering(updatedAt, func(_ sim.History, at string) string { return at[:16] + ":00Z" }), 0, Precision},
		"float noise":  {altering(amount, func(_ sim.History, n string) string { return n + map[bool]string{true: "0000001"}[n != ""] }), 0, Precision},
		"no numbers":   {altering(amount, func(sim.History, string) string { return "#VALUE!" }), 0, Malformed},
		"loaded twice": {func(h sim.History) []sim.Row { return append(asOf(30)(h), h.At(30)) }, 0, RepeatedBatch},
		"versions appended": {func(h sim.History) []sim.Row {
			var rows []sim.Row
			for _, e := range h.Events {
				if h.At(30) != nil && !e.Delete && !slices.ContainsFunc(rows, func(row sim.Row) bool { return slices.Equal(row, e.Row) }) {
					rows = append(rows, e.Row)
				}
			}
			return rows
		}, 0, Appended},
	} {
		v := must(Judge(month, c.pipeline.table(month), Options{Day: c.day}))
		if v.Passed() || !slices.Equal(v.Causes(), []Cause{c.want}) {
			t.Errorf("%s: want only %s, got %q", name, c.want, v.Summary())
		}
	}

	table := asOf(30).table(month)
	bad := month.Faults[slices.IndexFunc(month.Faults, func(f sim.Fault) bool { return f.Kind == sim.BadRow && f.Source == "transactions" })]
	table.Add([]string{bad.Keys[0][0], "", "", "", "", ""})
	table.Add([]string{"-5", "", "", "", "", ""})
	table.Add([]string{"1", "too short"})
	v := must(Judge(month, table, Options{}))
	if v.Wrong() != 3 || v.TableRows != v.Rows+3 || !slices.Contains(v.Causes(), BadRowLoaded) || !slices.Contains(v.Causes(), Unknown) {
		t.Errorf("three strange rows: %q", v.Summary())
	}
}

func TestSummaryCountsEachCause(t *testing.T) {
	month := simulate(t, "../../../tidemark.yaml", sim.Options{Seed: 1, MinRows: 100, Faults: []string{"late_row,tie"}})
	rows, days := map[sim.Kind]int{}, map[sim.Kind][]int{}
	for _, f := range month.Faults {
		if f.Source == "transactions" && f.Rows < 100 { // not a file's tie
			rows[f.Kind], days[f.Kind] = rows[f.Kind]+f.Rows, append(days[f.Kind], f.Day)
		}
	}
	v := must(Judge(month, ignoring(func(_ sim.History, e sim.Event) bool { return e.Fault != "" }).table(month), Options{}))
	late, tied := days[sim.LateRow], days[sim.Tie]
	want := fmt.Sprintf("%d rows missing: %d arrived late (days %d to %d), %d tied with the watermark (days %d to %d)",
		rows[sim.LateRow]+rows[sim.Tie], rows[sim.LateRow], late[0], late[len(late)-1], rows[sim.Tie], tied[0], tied[len(tied)-1])
	if !slices.Equal(v.Summary(), []string{want}) {
		t.Errorf("got  %q\nwant %q", v.Summary(), want)
	}
}

func TestTheTruthOfEveryKindOfSourcePasses(t *testing.T) {
	month := simulate(t, "../../../sim/testdata/awkward.yaml", sim.Options{Days: 6, MinRows: 30, Faults: []string{"all"}})
	for _, source := range month.Sources {
		table := must(ReadFile(source, filepath.Join(month.Dir, "truth", source.Name+".csv")))
		if v := must(Judge(month, table, Options{})); !v.Passed() || v.Rows == 0 {
			t.Errorf("%s: %q %+v", source.Name, v.Summary(), v.Findings)
		}
	}
}

func TestExpectLostForgivesOnlyWhatTheStrategySkips(t *testing.T) {
	m := must(manifest.Parse("m.yaml", []byte(`{version: 1, sources: {transactions: {files: "*.csv", key: [id], strategy: watermark,
  watermark: {column: at}, columns: [{name: id, type: int}, {name: at, type: timestamp, required: true}]}}}`)))
	month := must(sim.Write(t.Context(), m, t.TempDir(), sim.Options{Days: 5, MinRows: 100, Faults: []string{"late_row"}}))
	loaded := pipeline(func(h sim.History) []sim.Row { return []sim.Row{h.Loaded(5)} }).table(month)
	if must(Judge(month, loaded, Options{})).Passed() || !must(Judge(month, loaded, Options{ExpectLost: true})).Passed() {
		t.Error("the strategy's table should pass with ExpectLost, and only then")
	}
}

func TestReplayNoticesASecondRunThatChangesTheTable(t *testing.T) {
	month := simulate(t, "../../../tidemark.yaml", sim.Options{Days: 4, MinRows: 20})
	v := must(Replay(t.Context(), month, t.TempDir(), func(_ context.Context, day, run int) (*Table, error) {
		if day == 2 && run == 1 {
			day = 0
		}
		return asOf(day).table(month), nil
	}, Options{Day: 3}))
	if !v.Equal || v.Passed() || v.Day != 3 || len(v.Unsteady) != 1 || v.Unsteady[0].Day != 2 {
		t.Errorf("got %+v", v)
	}
}
