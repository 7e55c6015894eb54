package controls

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/kit/naive"
	"github.com/tidemark/tidemark/schema"
)

var (
	causeSeeds = flag.Uint64("cause-seeds", 1, "check the causes named for each bug on this many seeds")
	firstSeed  = flag.Uint64("first-seed", 1, "start the checks of causes at this seed")
)

// alsoTrue lists, beside a bug's own cause, those that say truly what it does to some rows, and
// whose cure would mend them.
var alsoTrue = map[naive.Habit]grade.Cause{
	"text_as_number":    grade.KeysMerged,    // The keys 007 and 7 do become one.
	"int_as_float":      grade.KeysMerged,    // So do whole numbers above 2^53.
	"separate_commit":   grade.Behind,        // If the batch lost is the last, the table is exactly that of the day before.
	"float32":           grade.Overflow,      // A REAL has a smaller range as well as fewer digits.
	"only_true_is_true": grade.Spelling,      // It misreads just the other spellings of true.
	"offset_dropped":    grade.Spelling,      // It misreads just the times that are spelled with an offset.
	"plain_insert":      grade.RepeatedBatch, // It inserts the whole of a resent file again.
	"size_and_time":     grade.RewriteMissed, // A silent rewrite is a rewrite, and it is missed.
}

// tally counts the verdicts that name a bug's own cause, none, or a wrong one.
type tally struct{ own, unknown, wrong int }

func (n *tally) check(t *testing.T, where string, bug naive.Bug, v *grade.Verdict) {
	t.Helper()
	if v.Equal {
		return
	}
	named := slices.DeleteFunc(v.Causes(), func(c grade.Cause) bool { return c == grade.Unknown })
	// These only say what is plain to see: that the table is empty, or has a row that broke a rule.
	named = slices.DeleteFunc(named, func(c grade.Cause) bool {
		return c != bug.Cause && (c == grade.EmptyTable || c == grade.NeverLoaded || c == grade.BadRowLoaded)
	})
	switch {
	case slices.ContainsFunc(named, func(c grade.Cause) bool { return c != bug.Cause && c != alsoTrue[bug.Name] }):
		n.wrong++
		t.Errorf("%s, %s: want %s or unknown, got %v: %q", bug.Name, where, bug.Cause, v.Causes(), v.Summary())
	case len(named) > 0:
		n.own++
	default:
		n.unknown++
	}
}

// A bug is judged as "grade --run" sees it, from its last table alone, and after an earlier day.
func TestNoBugGetsAWrongCause(t *testing.T) {
	t.Parallel()
	sources := unlikeSources()
	for turn, source := range sources {
		t.Run(source.Name, func(t *testing.T) {
			t.Parallel()
			var whole, early tally
			for seed := *firstSeed; seed < *firstSeed+*causeSeeds; seed++ {
				month := simulate(t, source, seed, rowsADay)
				trial, day := must(naive.NewTrial(month, source.Name)), 2+int(seed*7%20)
				for i, bug := range naive.Bugs() {
					// To save time the manifests take turns, unless more seeds are asked for.
					if bug.Lacks(source) != "" || *causeSeeds == 1 && i%len(sources) != turn {
						continue
					}
					where := fmt.Sprint("seed ", seed)
					whole.check(t, where, bug, must(trial.Grade(t.Context(), bug.Name)))
					table := must(trial.Until(day).Play(t.Context(), bug.Name)).Table()
					early.check(t, fmt.Sprint(where, ", day ", day), bug, must(grade.Judge(month, table, grade.Options{Day: day})))
				}
			}
			t.Logf("after the month %+v, after an earlier day %+v", whole, early)
		})
	}
}

// In each of these short months, another mistake would leave much the same table.
func TestALookalikeIsNotNamed(t *testing.T) {
	t.Parallel()
	sources := unlikeSources()
	for _, c := range []struct {
		habit naive.Habit
		// Without a scenario, the table is judged after day 3 of seed 3.
		source, scenario string
		// hint is part of a cure, if the two mistakes cannot be told apart.
		hint string
	}{
		{"newest_file_only", "contracts", "", ""},
		{"split_on_delimiter", "contracts", "", "both dialect and quoting"},
		{"insert_at_mark", "devices", "reruns", ""},
		{"max_mark", "devices", "backlog", "both future_mark and empty_file_fatal"},
		{"repeated_keys", "orders", "shuffled", ""},
	} {
		t.Run(string(c.habit), func(t *testing.T) {
			t.Parallel()
			source := sources[slices.IndexFunc(sources, func(s *schema.Source) bool { return s.Name == c.source })]
			bug := naive.Bugs()[slices.IndexFunc(naive.Bugs(), func(b naive.Bug) bool { return b.Name == c.habit })]
			var v *grade.Verdict
			if c.scenario != "" {
				v = play(t, source, c.habit, c.scenario, 1).Page.Verdicts[0]
			} else {
				month := simulate(t, source, 3, rowsADay)
				table := must(must(naive.NewTrial(month, source.Name)).Until(3).Play(t.Context(), c.habit)).Table()
				v = must(grade.Judge(month, table, grade.Options{Day: 3}))
			}
			new(tally).check(t, c.source, bug, v)
			if !slices.ContainsFunc(v.Findings, func(f grade.Finding) bool { return strings.Contains(f.Cure, c.hint) }) {
				t.Errorf("want a finding whose cure says %q, got %+v", c.hint, v.Findings)
			}
		})
	}
}

// The months of "prove" are short, and their files come in other groups and orders.
// TestItsScenarioExposesEachBug checks the causes in each bug's own scenario.
func TestNoScenarioNamesAWrongCause(t *testing.T) {
	if !*allPairs {
		t.Skip("slow: run with -every-manifest")
	}
	t.Parallel()
	var n tally
	sources := unlikeSources()
	for i, bug := range naive.Bugs() {
		for j, name := range []string{"shuffled", "backlog", "reruns"} {
			if source := sources[(i+j)%len(sources)]; bug.Lacks(source) == "" {
				for _, v := range play(t, source, bug.Name, name, *firstSeed).Page.Verdicts {
					n.check(t, name+" on "+source.Name, bug, v)
				}
			}
		}
	}
	t.Logf("%+v", n)
}
