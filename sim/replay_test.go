package sim_test

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds to replay each kind of month with")

func parse(t testing.TB, yaml string) *schema.Manifest {
	t.Helper()
	m, err := manifest.Parse("tidemark.yaml", []byte(yaml))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// everySource returns the example's sources and the awkward ones.
func everySource(t testing.TB) *schema.Manifest {
	m := parse(t, readFile(t, "testdata", "awkward.yaml"))
	m.Sources = append(m.Sources, parse(t, readFile(t, "..", "tidemark.yaml")).Sources...)
	return m
}

func only(m *schema.Manifest, names ...string) *schema.Manifest {
	chosen := &schema.Manifest{}
	for _, name := range names {
		chosen.Sources = append(chosen.Sources, m.Source(name))
	}
	return chosen
}

// write simulates a month, and opens it as another process would.
func write(t *testing.T, m *schema.Manifest, options sim.Options) *sim.Month {
	t.Helper()
	dir := t.TempDir()
	if _, err := sim.Write(t.Context(), m, dir, options); err != nil {
		t.Fatal(err)
	}
	month, err := sim.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return month
}

func histories(t *testing.T, month *sim.Month, source string) (all []sim.History) {
	t.Helper()
	for history, err := range month.Histories(source) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, history)
	}
	return all
}

func TestALoaderHoldsTheTruthEveryDay(t *testing.T) {
	var outright []string
	for _, kind := range sim.Kinds() {
		outright = append(outright, "kind:"+string(kind))
	}
	all := []string{"all"}
	for name, options := range map[string]sim.Options{
		"small":         {MinRows: 5, MaxRows: 20, Faults: all},
		"short":         {Days: 8, MinRows: 5, MaxRows: 20, Faults: all},
		"tiny":          {Days: 10, MinRows: 1, MaxRows: 5, Faults: all},
		"clocks change": {Start: time.Date(2025, 10, 24, 0, 0, 0, 0, time.UTC), Days: 10, MinRows: 60, MaxRows: 150, Faults: all},
		"named":         {Days: 16, MinRows: 10, MaxRows: 40, Faults: outright},
	} {
		for options.Seed = range *seeds {
			t.Run(fmt.Sprint(name, " ", options.Seed), func(t *testing.T) {
				month := write(t, everySource(t), options)
				for _, source := range month.Sources {
					t.Run(source.Name, func(t *testing.T) { replay(t, month, source, name == "named") })
				}
			})
		}
	}
}

func replay(t *testing.T, month *sim.Month, source *schema.Source, mayLose bool) {
	all, l := histories(t, month, source.Name), newLoader(t, source)
	var differing []string
	for day := 1; day <= month.Options.Days; day++ {
		checkEvents(t, all, day, l.run(month, day))
		table := l.table()
		differing = nil
		for _, history := range all {
			key := keyText(history.Key)
			if !slices.Equal(table[key].cells, history.Loaded(day)) {
				t.Fatalf("day %d: the loader has %q, not %q; events: %+v", day, table[key].cells, history.Loaded(day), history.Events)
			}
			if !slices.Equal(history.At(day), history.Loaded(day)) {
				differing = append(differing, key)
			}
			delete(table, key)
		}
		if len(table) > 0 || len(differing) > 0 && !mayLose {
			t.Fatalf("day %d: the truth lacks %v, and the strategy loses %v", day, slices.Collect(maps.Keys(table)), differing)
		}
	}
	var logged []string
	for _, fault := range month.Faults {
		for _, key := range fault.Keys {
			if fault.Source == source.Name && fault.Lost {
				logged = append(logged, keyText(key))
			}
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(logged)), slices.Sorted(slices.Values(differing))) {
		t.Errorf("logged as lost: %v; differing: %v", logged, differing)
	}
	checkTruthFile(t, month, source)
}

// checkEvents finds each of a day's events at its line of the file.
func checkEvents(t *testing.T, all []sim.History, day int, read []version) {
	for _, history := range all {
		for _, event := range history.Events {
			if event.Day != day || event.Skipped {
				continue
			}
			i := slices.IndexFunc(read, func(v version) bool { return v.path == event.File })
			if i < 0 {
				continue // a correction that happened to change nothing
			}
			if !slices.ContainsFunc(read[i].rows, func(row loadedRow) bool {
				return row.line == event.Line && row.deleted == event.Delete && (row.deleted || slices.Equal(row.cells, event.Row))
			}) {
				t.Fatalf("%+v is not in its file: %+v", event, read[i].rows)
			}
		}
	}
}

func checkTruthFile(t *testing.T, month *sim.Month, source *schema.Source) {
	records := [][]string{nil}
	for _, c := range source.Columns {
		records[0] = append(records[0], c.Name)
	}
	for row, err := range month.Truth(source.Name, month.Options.Days) {
		if err != nil {
			t.Fatal(err)
		}
		if last := records[len(records)-1]; len(records) > 1 && compareRows(source, source.Key, last, row) >= 0 {
			t.Fatalf("%q comes before %q", last, row)
		}
		records = append(records, row)
	}
	var want bytes.Buffer
	if err := csv.NewWriter(&want).WriteAll(records); err != nil {
		t.Fatal(err)
	}
	if got := readFile(t, month.Dir, "truth", source.Name+".csv"); got != want.String() {
		t.Errorf("the truth file is\n%s\nwant\n%s", got, &want)
	}
}

func TestEveryPossibleKindOccurs(t *testing.T) {
	m := everySource(t)
	// A single name takes two days for each late, partial or resent file.
	crowded := []string{"one_name_appended", "one_name_window", "one_name_replaced", "one_name_by_time", "one_snapshot"}
	beyondLookback := map[string]sim.Kind{
		"no_window": sim.LateRow, "by_file_time_exactly": sim.OldMtime, "growing_id": sim.SilentRewrite, "growing_id_with_changes": sim.SilentRewrite,
	}
	for _, days := range []int{8, 30} {
		for seed := range *seeds {
			month := write(t, m, sim.Options{Seed: seed, Days: days, MinRows: 5, MaxRows: 20, Faults: []string{"all"}})
			for _, source := range m.Sources {
				for _, kind := range sim.Kinds() {
					occurs := slices.ContainsFunc(month.Faults, func(f sim.Fault) bool {
						return f.Source == source.Name && f.Kind == kind && (f.Rows > 0 || kind == sim.EmptyFile) && len(f.Keys) == f.Rows
					})
					omitted := slices.ContainsFunc(month.Omitted, func(o sim.Omission) bool { return o.Source == source.Name && o.Kind == kind })
					if occurs == omitted {
						t.Errorf("%d days, seed %d: %s of %s: occurs and omitted are both %v", days, seed, kind, source.Name, occurs)
					}
					excused := beyondLookback[source.Name] == kind ||
						days < 30 && (slices.Contains(crowded, source.Name) || source.Snapshot && kind == sim.SilentRewrite)
					if omitted && !excused && sim.WhyNot(source, kind) == "" {
						t.Errorf("%d days, seed %d: %s has no %s", days, seed, source.Name, kind)
					}
				}
			}
		}
	}
}
