//go:build cgo

package controls

import (
	"flag"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/kit/naive"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/load/duckdb"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/scenarios/containers"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

var update = flag.Bool("update", false, "rewrite the table of habits in docs/grading.md")

func TestMain(m *testing.M) { containers.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// simulate writes a month of the example's transactions and customers, with every fault.
func simulate(t *testing.T, seed uint64, rows int) *sim.Month {
	m := must(manifest.Load("../../tidemark.yaml"))
	m.Sources = []*schema.Source{m.Source("transactions"), m.Source("customers")}
	return must(sim.Write(t.Context(), m, t.TempDir(), sim.Options{Seed: seed, MinRows: rows, Faults: []string{"all"}}))
}

// catch demands that a habit fails, for its own cause and no other.
func catch(t *testing.T, month *sim.Month, control naive.Bug) *grade.Verdict {
	source := "transactions"
	if control.Name == "local_as_utc" {
		source = "customers" // the one with a time zone
	}
	v := must(naive.Grade(t.Context(), month, source, control.Name))
	if v.Passed() || !slices.Equal(v.Causes(), []grade.Cause{control.Cause}) {
		t.Errorf("%s: want only %s, got %q", control.Name, control.Cause, v.Summary())
	}
	return v
}

// passTidemark loads transactions day by day and, to save time, customers on
// the last day alone. Both must pass; it returns the verdict on transactions.
func passTidemark(t *testing.T, month *sim.Month) (v *grade.Verdict) {
	landing, store := t.TempDir(), duckdb.New(filepath.Join(t.TempDir(), "controls.duckdb"))
	sources := must(dynamic.Sources(&schema.Manifest{Sources: month.Sources}))
	loader := &load.Loader{Store: store, From: load.Dir(landing), Sources: sources[:1], Logger: slog.New(slog.DiscardHandler)}
	for day := 1; day <= month.Options.Days; day++ {
		if must(0, month.Deliver(day, landing)); day == month.Options.Days {
			loader.Sources = sources
		}
		loader.Now = func() time.Time { return month.RunStart(day) }
		must(loader.Run(t.Context(), load.Options{}))
	}
	for _, source := range slices.Backward(month.Sources) {
		v = must(grade.Judge(month, must(grade.ReadDatabase(t.Context(), store, source, 0)), grade.Options{}))
		if !v.Passed() || v.Rows == 0 {
			t.Errorf("Tidemark, %s: %q", v.Source, v.Summary())
		}
	}
	return v
}

func TestEveryHabitIsCaughtAndTidemarkPasses(t *testing.T) {
	t.Parallel()
	// Seed 1 is the documented month, below.
	for _, seed := range []uint64{2, 3} {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			month := simulate(t, seed, 100)
			for _, control := range slices.DeleteFunc(naive.Bugs(), func(b naive.Bug) bool { return b.Cause == grade.Unknown }) {
				catch(t, month, control)
			}
			for _, source := range month.Sources {
				if v := must(naive.Grade(t.Context(), month, source.Name, naive.None)); !v.Passed() {
					t.Errorf("no habit, %s: %q", v.Source, v.Summary())
				}
			}
			passTidemark(t, month)
		})
	}
}

func TestTheDocumentedLossesAreTrue(t *testing.T) {
	const page, header = "../../docs/grading.md", "| Habit | Cause named | Missing | Extra | Changed | Duplicated | Of rows |\n"
	t.Parallel()
	month := simulate(t, 1, 1000)
	table := header + "|---|---|--:|--:|--:|--:|--:|\n"
	addRow := func(title, cause string, v *grade.Verdict) {
		table += "| " + title + " | " + cause + " |"
		for _, n := range []int{v.Missing, v.Extra, v.Changed, v.Duplicate, v.Rows} {
			table += " " + words.Count(n) + " |"
		}
		table += "\n"
	}
	for _, control := range slices.DeleteFunc(naive.Bugs(), func(b naive.Bug) bool { return b.Cause == grade.Unknown }) {
		addRow(control.Title, "`"+string(control.Cause)+"`", catch(t, month, control))
	}
	addRow("The usual recipe: `> mark`, no window, upsert only", "several", must(naive.Grade(t.Context(), month, "transactions", naive.Usual)))
	addRow("Tidemark", "none", passTidemark(t, month))

	text := strings.ReplaceAll(string(must(os.ReadFile(page))), "\r\n", "\n")
	before, rest, _ := strings.Cut(text, header)
	_, after, _ := strings.Cut(rest, "\n\n")
	if want := before + table + "\n" + after; *update {
		must(0, os.WriteFile(page, []byte(want), 0o666))
	} else if text != want {
		t.Errorf("%s is out of date; run \"go test ./scenarios/controls -update\" to write:\n%s", page, table)
	}
}
