package modeltest

import (
	_ "embed"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// sequenceSteps is the length of one seed's sequence.
const sequenceSteps = 50

// Suite is a kind of sequence.
type Suite struct {
	generate func(seed uint64, steps int) Sequence
	// regressions holds the sequences that once failed, each after a line "# title".
	regressions string
}

//go:embed regressions.txt
var regressions string

//go:embed regressions_history.txt
var historyRegressions string

var (
	// Loading is about the target alone.
	Loading = Suite{Generate, regressions}
	// History adds scd2, the audit, erasure and upkeep.
	History = Suite{generateHistory, historyRegressions}
)

// Search plays the sequences of successive seeds, each on a new system. It
// returns the first failure, shrunk, with its seed.
func (s Suite) Search(newSystem func() System, firstSeed uint64, steps int, tally Tally) error {
	for seed := firstSeed; steps > 0; seed, steps = seed+1, steps-sequenceSteps {
		ops := s.generate(seed, min(steps, sequenceSteps))
		err := Play(newSystem(), ops, tally)
		if err == nil {
			continue
		}
		ops, err = shrink(ops, err, func(shorter Sequence) error { return Play(newSystem(), shorter, Tally{}) })
		return fmt.Errorf("seed %d fails, and shrinks to\n\n%s\n%w", seed, ops, err)
	}
	return nil
}

// Check searches for the given number of steps, or for TIDEMARK_MODEL_STEPS, from the seed TIDEMARK_MODEL_SEED.
func (s Suite) Check(t *testing.T, steps int, newSystem func() System) {
	t.Helper()
	seed, steps := Extent(t, steps)
	tally := Tally{}
	if err := s.Search(newSystem, seed, steps, tally); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d steps: %v", steps, tally)
}

// Extent returns the first seed and the number of steps of a search, which the environment may set.
func Extent(t *testing.T, usualSteps int) (seed uint64, steps int) {
	return uint64(setting(t, "TIDEMARK_MODEL_SEED", 0)), setting(t, "TIDEMARK_MODEL_STEPS", usualSteps)
}

func setting(t *testing.T, name string, fallback int) int {
	if os.Getenv(name) == "" {
		return fallback
	}
	n, err := strconv.Atoi(os.Getenv(name))
	if err != nil || n < 0 {
		t.Fatalf("%s must be a whole number", name)
	}
	return n
}

// Replay plays the sequences that once failed.
func (s Suite) Replay(t *testing.T, newSystem func() System) {
	t.Helper()
	for _, section := range strings.Split("\n"+s.regressions, "\n# ")[1:] {
		title, text, _ := strings.Cut(section, "\n")
		ops, err := Parse(text)
		if err == nil {
			err = Play(newSystem(), ops, Tally{})
		}
		if err != nil {
			t.Errorf("%s: %v", title, err)
		}
	}
}
