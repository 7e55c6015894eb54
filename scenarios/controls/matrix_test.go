package controls

import (
	"context"
	"encoding/csv"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/kit/naive"
	"github.com/tidemark/tidemark/internal/kit/prove"
	"github.com/tidemark/tidemark/internal/kit/report"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

var (
	seeds     = flag.Uint64("seeds", 2, "try each bug on the months of this many seeds")
	allPairs  = flag.Bool("every-manifest", false, "play each bug's scenario, and Tidemark, on every manifest, not on one")
	manifests = flag.String("manifests", "testdata/*.yaml", "try the bugs on the sources of these manifests")
)

// rowsADay is small because a bug survives a small month more easily than a large one.
const rowsADay = 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func unlikeSources() (sources []*schema.Source) {
	for _, path := range must(filepath.Glob(*manifests)) {
		for _, source := range must(manifest.Load(path)).Sources {
			source.References = nil // Each is simulated alone.
			sources = append(sources, source)
		}
	}
	return sources
}

func bugsOf(source *schema.Source) []naive.Bug {
	return slices.DeleteFunc(naive.Bugs(), func(b naive.Bug) bool { return b.Lacks(source) != "" })
}

func simulate(t *testing.T, source *schema.Source, seed uint64, rows int) *sim.Month {
	options := sim.Options{Seed: seed, MinRows: rows, Faults: []string{"all"}}
	return must(sim.Write(t.Context(), &schema.Manifest{Sources: []*schema.Source{source}}, t.TempDir(), options))
}

// A bug that applied to no manifest would pass the other tests unseen.
func TestTheBugsApplyToTheManifests(t *testing.T) {
	var spared []string
	for _, source := range unlikeSources() {
		for _, bug := range naive.Bugs() {
			if lacks := bug.Lacks(source); lacks != "" {
				spared = append(spared, fmt.Sprintf("%s: %s needs %s", source.Name, bug.Name, lacks))
			}
		}
	}
	want := []string{
		"contracts: first_sequence_only needs two `sequence_by` columns",
		"contracts: sequence_as_text needs an integer in `sequence_by`",
		"contracts: one_delete_value needs two values in `delete_when`",
		"contracts: key_part_missing needs a key of several columns",
		"contracts: key_concatenated needs two key columns of varying length",
		"devices: key_concatenated needs two key columns of varying length",
	}
	if !slices.Equal(spared, want) {
		t.Errorf("these do not apply:\n%s", strings.Join(spared, "\n"))
	}
}

// Only the table after the last day counts, since that is all that "tidemark grade" may get.
func TestEveryMonthExposesEveryBug(t *testing.T) {
	t.Parallel()
	for _, source := range unlikeSources() {
		t.Run(source.Name, func(t *testing.T) {
			t.Parallel()
			survived := map[naive.Habit][]uint64{}
			for seed := uint64(1); seed <= *seeds; seed++ {
				trial := must(naive.NewTrial(simulate(t, source, seed, rowsADay), source.Name))
				right := must(trial.Grade(t.Context(), naive.None))
				if !right.Passed() {
					t.Fatalf("seed %d fails the right loader: %q", seed, right.Summary())
				}
				truth := must(trial.Play(t.Context(), naive.None)).Rows()
				slices.SortFunc(truth, slices.Compare)
				for _, bug := range bugsOf(source) {
					if !differs(source, must(trial.Play(t.Context(), bug.Name)).Rows(), truth) {
						survived[bug.Name] = append(survived[bug.Name], seed)
					}
				}
			}
			for _, bug := range bugsOf(source) {
				if on := survived[bug.Name]; on != nil {
					t.Errorf("%s survives seeds %v", bug.Name, on)
				}
			}
		})
	}
}

// differs asks the grader only about rows that are not spelled as in the sorted truth, and stops at the
// first that is wrong. That is much quicker than grading the table.
func differs(source *schema.Source, rows, truth []sim.Row) bool {
	if len(rows) != len(truth) {
		return true
	}
	slices.SortFunc(rows, slices.Compare)
	for i := range rows {
		if !slices.Equal(rows[i], truth[i]) {
			table := grade.NewTable(source)
			if table.Add(rows[i]); len(table.Diff(truth[i:i+1])) > 0 {
				return true
			}
		}
	}
	return false
}

func TestItsScenarioExposesEachBug(t *testing.T) {
	t.Parallel()
	sources := unlikeSources()
	for i, bug := range naive.Bugs() {
		applies := slices.DeleteFunc(slices.Clone(sources), func(s *schema.Source) bool { return bug.Lacks(s) != "" })
		for _, source := range inTurn(applies, i) {
			result := play(t, source, bug.Name, bug.Scenario, 1)
			for _, v := range result.Page.Verdicts {
				new(tally).check(t, bug.Scenario+" on "+source.Name, bug, v)
			}
			if result.Outcome != report.Failed {
				t.Errorf("%s survives %s on %s: %s", bug.Name, bug.Scenario, source.Name, result.Detail)
			}
		}
	}
}

// A scenario that failed every loader would expose nothing.
func TestTheRightLoaderPassesThoseScenarios(t *testing.T) {
	t.Parallel()
	var names []string
	for _, bug := range naive.Bugs() {
		names = append(names, bug.Scenario)
	}
	slices.Sort(names)
	for i, name := range slices.Compact(names) {
		for _, source := range inTurn(unlikeSources(), i) {
			if result := play(t, source, naive.None, name, 1); result.Outcome != report.Passed {
				t.Errorf("%s on %s: %s: %s", name, source.Name, result.Outcome, result.Detail)
			}
		}
	}
}

// inTurn returns the source whose turn it is, or all of them with -every-manifest.
func inTurn(sources []*schema.Source, turn int) []*schema.Source {
	if *allPairs || len(sources) == 0 {
		return sources
	}
	return sources[turn%len(sources):][:1]
}

// play puts the naive loader through a scenario. "tidemark prove" starts with seed 1.
func play(t *testing.T, source *schema.Source, habit naive.Habit, name string, seed uint64) prove.Result {
	all := prove.Scenarios()
	scenario := all[slices.IndexFunc(all, func(s prove.Scenario) bool { return s.Name == name })]
	prover := &prove.Prover{Sources: []*schema.Source{source}, Subject: subject(source, habit), VerdictOnly: true}
	return must(prover.Prove(t.Context(), scenario, seed, t.TempDir()))
}

func subject(source *schema.Source, habit naive.Habit) prove.Subject {
	return func(string, []*schema.Source) (*prove.Loader, error) {
		loader, err := naive.New(source, habit)
		run := func(ctx context.Context, landing string, now time.Time, crash bool) error {
			return loader.Load(ctx, landing, naive.Run{Start: now, End: now.Add(10 * time.Minute), Crash: crash})
		}
		return &prove.Loader{
			Load: func(ctx context.Context, landing string, now time.Time) ([]load.Result, error) {
				return nil, run(ctx, landing, now, false)
			},
			Crash: func(ctx context.Context, landing string, now time.Time, step int) (bool, error) {
				return step == 1, run(ctx, landing, now, step == 1)
			},
			Export: func(_ context.Context, w io.Writer, _ string) error {
				lines := [][]string{nil}
				for _, c := range source.Columns {
					lines[0] = append(lines[0], c.Name)
				}
				for _, row := range loader.Rows() {
					lines = append(lines, row)
				}
				return csv.NewWriter(w).WriteAll(lines)
			},
			Close: func(context.Context) error { return nil },
		}, err
	}
}
