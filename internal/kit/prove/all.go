package prove

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/tidemark/tidemark/internal/kit/report"
)

// Trial is a scenario with a seed.
type Trial struct {
	Scenario
	Seed uint64
}

// ProveAll runs trials side by side, and passes their results to each in order,
// on the calling goroutine. It leaves in dir the months that [Page] may show.
func (p *Prover) ProveAll(ctx context.Context, trials []Trial, workers int, dir string, each func(Result)) error {
	group, running := errgroup.WithContext(ctx)
	next, done := make(chan int, len(trials)), make([]chan Result, len(trials))
	for i := range trials {
		done[i] = make(chan Result, 1)
		next <- i
	}
	close(next)
	for range workers {
		group.Go(func() error {
			for i := range next {
				month := filepath.Join(dir, strconv.Itoa(i))
				result, err := p.Prove(running, trials[i].Scenario, trials[i].Seed, month)
				if err != nil {
					return err
				}
				if i > 0 && result.Outcome != report.Failed {
					result.Page = report.Page{}
					_ = os.RemoveAll(month) // The caller removes dir in the end.
				}
				done[i] <- result
			}
			return nil
		})
	}
	for i := range trials {
		select {
		case result := <-done[i]:
			each(result)
		case <-running.Done():
			return cmp.Or(group.Wait(), ctx.Err())
		}
	}
	return group.Wait()
}

// Page lists the results, with the month of the first failure, or else of the first trial.
func Page(results []Result) report.Page {
	shown := slices.IndexFunc(results, func(r Result) bool { return r.Outcome == report.Failed && len(r.Page.Verdicts) > 0 })
	page := results[max(shown, 0)].Page
	page.Title = "Scenarios"
	for _, r := range results {
		page.Checks = append(page.Checks, report.Check{Name: r.Name(), Outcome: r.Outcome, Detail: r.Detail})
	}
	return page
}
