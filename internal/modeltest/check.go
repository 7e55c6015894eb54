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

// Search plays the sequences of successive seeds, each on a new system. It
// returns the first failure, shrunk, with its seed.
func Search(newSystem func() System, firstSeed uint64, steps int, tally Tally) error {
	for seed := firstSeed; steps > 0; seed, steps = seed+1, steps-sequenceSteps {
		ops := Generate(seed, min(steps, sequenceSteps))
		err := Play(newSystem(), ops, tally)
		if err == nil {
			continue
		}
		ops = Shrink(ops, func(shorter Sequence) bool {
			failure := Play(newSystem(), shorter, Tally{})
			if failure != nil {
				err = failure
			}
			return failure != nil
		})
		return fmt.Errorf("seed %d fails, and shrinks to\n\n%s\n%w", seed, ops, err)
	}
	return nil
}

// Check searches for the given number of steps, or for TIDEMARK_MODEL_STEPS, from the seed TIDEMARK_MODEL_SEED.
func Check(t *testing.T, steps int, newSystem func() System) {
	t.Helper()
	steps, tally := setting(t, "TIDEMARK_MODEL_STEPS", steps), Tally{}
	if err := Search(newSystem, uint64(setting(t, "TIDEMARK_MODEL_SEED", 0)), steps, tally); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d steps: %v", steps, tally)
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

//go:embed regressions.txt
var regressions string

// Replay plays the sequences that once failed. In regressions.txt each follows a line "# title".
func Replay(t *testing.T, newSystem func() System) {
	t.Helper()
	for _, section := range strings.Split("\n"+regressions, "\n# ")[1:] {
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
