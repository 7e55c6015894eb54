package prove

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/kit/command"
	"github.com/tidemark/tidemark/load"
)

// load makes a run, with all that befalls it. Whole is how long it takes undisturbed.
func (p *player) load(run *Run, whole time.Duration) ([]load.Result, error) {
	if len(run.Crashes) > 0 && p.loader.Crash == nil || run.Disconnect > 0 && p.loader.Disconnect == nil || len(run.Kills) > 0 && !p.loader.External {
		return nil, errors.New("the case makes a run fail on purpose, which this loader offers no way to do")
	}
	attempts := []func() error{func() error { return p.crash(run) }, func() error { return p.kill(run, whole) }}
	if run.KillsFirst {
		slices.Reverse(attempts)
	}
	for _, attempt := range attempts {
		if err := attempt(); err != nil {
			return nil, err
		}
	}
	switch {
	case run.Disconnect > 0:
		cut, err := p.loader.Disconnect(p.ctx, p.landing, run.Now, run.Disconnect)
		if cut {
			p.disruptions++
		}
		return nil, err
	case run.Rivals > 0:
		p.disruptions++
		// Rival commands all write one result file, so a run on its own has the last word.
		if err := p.race(run); err != nil || !p.loader.External {
			return nil, err
		}
	case len(run.Deliveries) == 0:
		p.disruptions++
	}
	return p.loader.Load(p.ctx, p.landing, run.Now)
}

// crash trims the steps that the run never came to, so that shrinking need not try them.
func (p *player) crash(run *Run) error {
	for i, step := range run.Crashes {
		crashed, err := p.loader.Crash(p.ctx, p.landing, run.Now, step)
		if err != nil || !crashed {
			run.Crashes = run.Crashes[:i+1]
			return err
		}
		p.disruptions++
	}
	return nil
}

// kill cuts attempts short by the clock. One that ends before its time is measured and
// made again, since a run gets shorter once earlier attempts have done some of its work.
func (p *player) kill(run *Run, whole time.Duration) error {
	const tries = 4
	for _, percent := range run.Kills {
		for range tries {
			began := time.Now()
			ctx, cancel := context.WithTimeout(p.ctx, whole*time.Duration(percent)/100)
			_, err := p.loader.Load(ctx, p.landing, run.Now)
			cancel()
			if errors.Is(err, context.DeadlineExceeded) {
				p.disruptions++
				break
			} else if err != nil {
				return err
			}
			whole = min(whole, time.Since(began))
		}
	}
	return nil
}

func (p *player) race(run *Run) error {
	errs, start := make([]error, 1+run.Rivals), make(chan struct{})
	var rivals sync.WaitGroup
	for i := range errs {
		rivals.Go(func() {
			<-start
			_, errs[i] = p.loader.Load(p.ctx, p.landing, run.Now)
		})
	}
	close(start)
	rivals.Wait()
	// A command may refuse to run beside another, as it does when DuckDB's file is locked.
	errs = slices.DeleteFunc(errs, func(err error) bool {
		failure, ok := errors.AsType[*command.Failure](err)
		return ok && !failure.TimedOut
	})
	p.gaveWay += 1 + run.Rivals - len(errs)
	return errors.Join(errs...)
}
