package prove

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/sim"
)

// explain shrinks a failure, saves it, and words it under the headline.
func (p *Prover) explain(ctx context.Context, b *builder, failure *Failure, headline []string, result *Result) (err error) {
	if p.VerdictOnly {
		result.Detail = failure.Text
		return nil
	}
	small, err := p.simplest(ctx, b, failure)
	if err != nil {
		return err
	}
	if len(headline) == 0 {
		first, _, _ := strings.Cut(failure.Text, "\n")
		headline = []string{first}
	}
	small.Text = strings.Join(append(small.Case.describeRuns(), small.Text, small.Case.describeNeeds()), "\n")
	result.Detail = fmt.Sprintf("%s\nshrunk to %s:\n  %s", strings.Join(headline, "\n"), small.Case.summary(), strings.ReplaceAll(small.Text, "\n", "\n  "))
	if result.Saved, err = small.save(p.Failures, fmt.Sprintf("%s-seed%d", result.Scenario, result.Seed)); err != nil {
		result.Detail += "\ncould not save it: " + err.Error()
	} else {
		result.Detail += "\nreplay it: " + p.ReplayCommand(result.Saved)
	}
	return nil
}

// simplest shrinks a failure, and then rids it of the faults that it does not need. Leaving
// out lines cannot do that, since a row keeps its file's faults. So the scenario is played
// again with no fault, and with each that is left alone, until it fails in the same way.
func (p *Prover) simplest(ctx context.Context, b *builder, failure *Failure) (*Failure, error) {
	small, err := shrink(ctx, p.Subject, failure)
	left := small.Case.faultsLeft(small.Case.deliveries()...)
	if err != nil || len(left) == 0 {
		return small, err
	}
	candidates := []sim.Kind{""}
	if len(left) > 1 {
		candidates = append(candidates, left...)
	}
	for _, kind := range candidates {
		again, err := p.failWithOnly(ctx, *b, kind, small.Case)
		if err != nil {
			return nil, err
		}
		if again != nil && again.symptom == small.symptom {
			return shrink(ctx, p.Subject, again)
		}
	}
	return small, nil
}

// failWithOnly plays a short form of the scenario with one fault or none, on the sources of a case.
func (p *Prover) failWithOnly(ctx context.Context, b builder, kind sim.Kind, c *Case) (_ *Failure, err error) {
	const longest = 8
	if b.dir, err = os.MkdirTemp("", "tidemark-month-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(b.dir)
	if b.fault != "" {
		b.arrange = daily
	}
	b.fault, b.limit, b.susceptible, b.days = kind, []string{"none"}, nil, min(max(b.days, len(c.Runs), 3), longest)
	if kind != "" {
		b.limit = nil
	}
	_, simpler, err := b.build(ctx)
	if errors.As(err, new(notApplicable)) || errors.As(err, new(unproven)) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	simpler = simpler.keepDeliveries(func(_ place, d Delivery) bool { return c.source(d.Source) != nil })
	simpler.Sources = c.Sources
	// What the shrunk case can do without is only slow.
	for i := range simpler.Runs {
		if !c.hasKills() {
			simpler.Runs[i].Kills = nil
		}
		if !slices.ContainsFunc(c.Runs, func(run Run) bool { return len(run.Crashes) > 0 }) {
			simpler.Runs[i].Crashes = nil
		}
	}
	played, err := play(ctx, p.Subject, simpler, untilFailure)
	return played.failure, err
}

func (c *Case) describeNeeds() string {
	switch left := c.faultsLeft(c.deliveries()...); len(left) {
	case 0:
		return "it needs no fault"
	case 1:
		return "it needs the fault " + kindList(left)
	default:
		return "it needs one or more of the faults " + kindList(left)
	}
}
