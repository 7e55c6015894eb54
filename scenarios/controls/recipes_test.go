package controls

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/kit/naive"
	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func recipeSources() (sources []*schema.Source) {
	for _, path := range must(filepath.Glob("../../examples/recipes/*/tidemark.yaml")) {
		sources = append(sources, must(manifest.Load(path)).Sources...)
	}
	return sources
}

// The right loader passes on each recipe, and a wrong one is not blamed for another's mistake.
func TestNoBugGetsAWrongCauseOnARecipe(t *testing.T) {
	t.Parallel()
	sources := recipeSources()
	for turn, source := range sources {
		t.Run(source.Name, func(t *testing.T) {
			t.Parallel()
			var n tally
			for seed := *firstSeed; seed < *firstSeed+*causeSeeds; seed++ {
				options := sim.Options{Seed: seed, Days: 14, MinRows: 30, Faults: []string{"all"}}
				month := must(sim.Write(t.Context(), &schema.Manifest{Sources: []*schema.Source{source}}, t.TempDir(), options))
				trial := must(naive.NewTrial(month, source.Name))
				if v := must(trial.Grade(t.Context(), naive.None)); !v.Passed() {
					t.Fatalf("the right loader: %q", v.Summary())
				}
				for i, bug := range bugsOf(source) {
					// A snapshot has no earlier versions, so there plain_insert is the same as repeated_keys.
					if (*allPairs || i%len(sources) == turn) && (!source.Snapshot || bug.Name != "plain_insert") {
						n.check(t, fmt.Sprint("seed ", seed), bug, must(trial.Grade(t.Context(), bug.Name)))
					}
				}
			}
			t.Logf("%+v", n)
		})
	}
}

// Each loader overlooks one setting of a recipe. It must be caught on some day, and never get a wrong cause.
func TestAnOverlookedSettingIsCaught(t *testing.T) {
	t.Parallel()
	sources := recipeSources()
	for _, c := range []struct {
		name, source string
		cause        grade.Cause
		// The loader has another manifest, or changes each row of its table; nil drops it.
		settings func(*schema.Source)
		row      func(sim.Row) sim.Row
	}{
		{"dates in names", "stock", grade.FileOrder, func(s *schema.Source) { s.FileDate = schema.FileDate{} }, nil},
		{"the list of globs", "accounts", grade.FileOrder, func(s *schema.Source) { s.Files, s.LaterFiles = "dms/*.csv", nil }, nil},
		{"parts", "products", grade.PartLost, func(s *schema.Source) { s.FileDate = schema.FileDate{} }, nil},
		{"the marker", "products", grade.NotReady, func(s *schema.Source) { s.ReadyFile = "" }, nil},
		{"deleted_at", "users", grade.DeleteIgnored, func(s *schema.Source) { s.DeleteWhen = schema.DeleteWhen{} }, nil},
		{"zips", "stock", grade.ArchiveLost, func(s *schema.Source) { s.Files = "stock/*.txt" }, nil},
		{"the century", "stock", grade.Unknown, func(s *schema.Source) { s.CSV.CenturyStart = 0 }, nil},
		{"equal purchases", "card", grade.KeysMerged, nil, func(row sim.Row) sim.Row { return map[bool]sim.Row{true: row}[row[3] == "1"] }},
		{"the header's line", "fees", grade.Unknown, nil, func(row sim.Row) sim.Row { return append(row[:4], strconv.Itoa(must(strconv.Atoi(row[4]))-1)) }},
		{"the folder", "fees", grade.Unknown, nil, func(row sim.Row) sim.Row { return append(row[:3], path.Base(row[3]), row[4]) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			source := sources[slices.IndexFunc(sources, func(s *schema.Source) bool { return s.Name == c.source })]
			told := *source
			if c.settings != nil {
				c.settings(&told)
			}
			var n tally
			for seed := *firstSeed; seed < *firstSeed+*causeSeeds; seed++ {
				options := sim.Options{Seed: seed, Days: 8, MinRows: 30, Faults: []string{"all"}}
				month := must(sim.Write(t.Context(), &schema.Manifest{Sources: []*schema.Source{source}}, t.TempDir(), options))
				loader, landing := must(naive.New(&told, naive.None)), t.TempDir()
				for day := 1; day <= options.Days; day++ {
					must(0, month.Deliver(day, landing))
					must(0, loader.Load(t.Context(), landing, naive.Run{Start: month.RunStart(day), End: month.RunEnd(day)}))
					table := grade.NewTable(source)
					for _, row := range loader.Rows() {
						if c.row != nil {
							row = c.row(slices.Clone(row))
						}
						if row != nil {
							table.Add(row)
						}
					}
					v := must(grade.Judge(month, table, grade.Options{Day: day, Ran: true}))
					n.check(t, fmt.Sprint("seed ", seed, ", day ", day), naive.Bug{Name: naive.Habit(c.name), Cause: c.cause}, v)
				}
			}
			if n.own+n.unknown == 0 || c.cause != grade.Unknown && n.own == 0 {
				t.Errorf("the verdicts were %+v", n)
			}
		})
	}
}
