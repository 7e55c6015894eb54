package sim_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// everyFeed returns the sources of the recipes, and others that combine their settings.
func everyFeed(t *testing.T) *schema.Manifest {
	m := parse(t, readFile(t, "testdata", "feeds.yaml"))
	recipes, _ := filepath.Glob(filepath.Join("..", "examples", "recipes", "*", "tidemark.yaml"))
	if len(recipes) == 0 {
		t.Fatal("found no recipes")
	}
	for _, recipe := range recipes {
		m.Sources = append(m.Sources, parse(t, readFile(t, recipe)).Sources...)
	}
	return m
}

func TestALoaderHoldsTheTruthOfEveryRecipe(t *testing.T) {
	for seed := range *seeds {
		month := write(t, everyFeed(t), sim.Options{Seed: seed, Days: 10, MinRows: 12, MaxRows: 24, Faults: []string{"all"}})
		for _, source := range month.Sources {
			t.Run(fmt.Sprint(source.Name, " ", seed), func(t *testing.T) { replay(t, month, source, false) })
		}
	}
}

// A truth that is right proves little about a setting that no file uses.
func TestFilesUseTheSettings(t *testing.T) {
	month := write(t, everyFeed(t), sim.Options{Days: 8, MinRows: 20, MaxRows: 30, Faults: []string{"spelling,late_file,extreme_value"}})
	shown := map[string]string{}
	for day := 1; day <= month.Options.Days; day++ {
		for _, d := range month.Deliveries(day) {
			shown[d.Source] += fmt.Sprintf("%s waits=%v\n%s", d.Path, d.Waits, readFile(t, month.File(d)))
		}
	}
	for source, wants := range map[string][]string{
		"card":          {"($", "\nTotal,,"},
		"fees":          {"%,", "(7.25)", "7.25-"},
		"products":      {"date=2025-07-02/part-00002.csv", "_SUCCESS", "waits=true"},
		"accounts":      {"dms/LOAD", "dms/2"},
		"stock":         {"STOCK_31-12-2024.txt", "STOCK_02-07-2025.zip", "\nTRAILER~|~", "~|~J\n", "-25~|~"},
		"devices":       {",1751", ",t,", ",NO,", "owner,owner"},
		"ready_folders": {"first.csv", "data.zip", "data.zst", ",,id\n", ",4584"},
		"fixed_last":    {"fixes.csv", ",300102,", ",ja,", " EUR\n"},
	} {
		for _, want := range wants {
			if !strings.Contains(shown[source], want) {
				t.Errorf("no path or file of %s has %q", source, want)
			}
		}
	}
	rows := func(source string) (rows []sim.Row) {
		for _, history := range histories(t, month, source) {
			rows = append(rows, history.At(month.Options.Days))
		}
		return rows
	}
	if !slices.ContainsFunc(rows("card"), func(row sim.Row) bool { return row[3] == "3" }) {
		t.Error("no purchase occurs three times")
	}
	fees := rows("fees")
	if len(slices.CompactFunc(slices.Clone(fees), func(a, b sim.Row) bool { return slices.Equal(a[:4], b[:4]) })) == len(fees) {
		t.Error("no file of fees has equal rows")
	}
	if !slices.ContainsFunc(rows("users"), func(row sim.Row) bool { return row == nil }) {
		t.Error("no user is deleted")
	}
}

func TestSettingsThatCannotBeSimulated(t *testing.T) {
	for settings, want := range map[string]string{
		"watermark: {column: line}":                       "column line has from: line and also is the watermark",
		"csv: {quote: none, delimiter: '.'}":              "column price: with quote: none",
		`csv: {footer: '^END,(?P<price>\d+)$'}`:           "group price cannot show",
		`csv: {footer: '^END.*(?P<rows>\d+)(?P<id>\d+)'}`: "found no record",
		`csv: {footer: '\d'}`:                             "footer also matches",
		"csv: {delimiter: '→', encoding: latin1}":         "cannot spell",
		"file_date: {pattern: '_([a-z]+)'}":               "a date for file_date",
	} {
		m := parse(t, "version: 1\nsources:\n  a: {files: a/*.csv, key: [id], "+settings+
			", columns: [{name: id, type: int}, {name: price, type: decimal}, {name: line, type: int, from: line}]}")
		_, err := sim.Write(t.Context(), m, t.TempDir(), small)
		wantRefusal(t, err, want)
	}
}

// The folder stands for what users have stored, so it is never written again.
func TestFormat2Opens(t *testing.T) {
	month, err := sim.Open(filepath.Join("testdata", "format2"))
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range month.Sources {
		replay(t, month, source, false)
	}
}

func TestOnlyTheNewerSettingsNeedFormat2(t *testing.T) {
	for want, m := range map[string]*schema.Manifest{`"format": 1`: only(everySource(t), "feed"), `"format": 2`: only(everyFeed(t), "users")} {
		if month := write(t, m, sim.Options{Days: 1, MinRows: 5}); !strings.Contains(readFile(t, month.Dir, "sim.json"), want) {
			t.Errorf("the month of %s lacks %s", m.Sources[0].Name, want)
		}
	}
}
