package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// Run makes one incremental run over all sources, in order, and returns a
// result for each, also for those that failed. A source that fails does not
// stop the others; the error joins the failures, each under its source's name.
// A held file is no error: see [Result.Held].
func (l *Loader) Run(ctx context.Context, options Options) ([]Result, error) {
	mode := plan.Mode{DryRun: options.DryRun, ForgetMissing: options.ForgetMissing, Since: options.Since, SameSource: options.SameSource}
	if options.FullReload {
		mode.Kind = plan.FullReload
	}
	if err := mode.Check(); err != nil {
		return nil, public(err)
	}
	return l.run(ctx, mode)
}

func (l *Loader) run(ctx context.Context, mode plan.Mode) ([]Result, error) {
	access := writing
	if mode.DryRun {
		access = rehearsing
	}
	id := l.now().Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:8])
	seeds := l.readWatermarkFiles(ctx)
	var results []Result
	err := l.eachSource(access, func(c *connection, source Source) error {
		r := &run{id: id, mode: mode, began: time.Now(), seed: seeds[source.Schema.Watermark.File]}
		err := c.session(ctx, source, r.attempt)
		if r.plan != nil && r.state.Ledger != nil {
			r.warn(r.state.Warnings())
		}
		if errors.Is(err, context.Canceled) {
			r.logStop(ctx, c)
		} else if err != nil {
			r.logFailure(ctx, c, err)
		}
		results = append(results, r.result(source, err))
		return err
	})
	return results, err
}

// run is one source's part in a call of Run. It outlives a lost connection.
type run struct {
	id    string
	mode  plan.Mode
	began time.Time
	seed  markSeed

	// session and plan are those of the present attempt.
	session *session
	plan    *plan.Plan
	// state and progress go as far as the run has committed.
	state    plan.State
	progress Progress
	// proposed is the state that the run last tried to commit.
	proposed plan.State
}

// attempt does whatever an earlier attempt of this run has not committed.
func (r *run) attempt(s *session) (err error) {
	started := s.loader.now()
	if err := r.resume(s, started); err != nil {
		return err
	}
	if r.state.Record.Finished() {
		if r.state.Ledger, err = s.db.ReadLedger(); err != nil {
			return err
		}
		return r.mirrorMark()
	}
	if s.heir != nil && !r.mode.DryRun {
		if err := r.handOver(s, started); err != nil {
			return err
		}
	}
	// Each source has a lock of its own, so two that share a table could overlook each other's keys.
	return s.withLock("table "+strings.ToLower(s.db.Tables.Target.Name.Name), func() error {
		p, err := r.makePlan(started)
		if err != nil {
			return err
		}
		if r.plan == nil {
			r.warn(p.Warnings)
		}
		r.plan, r.state = p, p.Start
		if err := r.migrateEarly(); err != nil {
			return err
		}
		return r.applyPlan()
	})
}

// resume reads the run log to learn how far this run has come. That also
// settles a commit whose answer was lost with the connection.
func (r *run) resume(s *session, started time.Time) error {
	r.session, r.state.Control = s, s.control
	if number := r.state.Record.Number; number != 0 {
		logged, err := s.db.ReadRuns(number, number)
		if err != nil {
			return err
		}
		if len(logged) == 1 && logged[0].RunID == r.id {
			if r.state.Record = logged[0]; r.proposed.Record.Counts == logged[0].Counts {
				r.state.Findings = r.proposed.Findings
			}
			return nil
		}
	}
	last, err := s.db.LastRunNumber()
	r.state.Record = plan.Record{Number: last + 1, RunID: r.id, Started: started}
	return err
}

// migrateEarly commits the statements that need not wait for the rows. A dry run commits nothing.
func (r *run) migrateEarly() error {
	if r.mode.DryRun {
		return nil
	}
	shared, early, rest := r.state.Migration.Split()
	r.state.Migration = rest
	if len(shared) > 0 {
		if err := r.session.prepareSharedTables(); err != nil {
			return err
		}
	}
	return r.session.db.CommitAll(early)
}

func (r *run) mirrorMark() error {
	s := r.session
	file := watermarkFile{s.loader.From, s.source.Schema.Watermark.File}
	if r.mode.DryRun || file.path == "" || file.folder == nil {
		return nil
	}
	if err := file.write(s.ctx, Mark{r.state.Control.Mark}); err != nil {
		return fmt.Errorf("the run is committed, but %s could not be written: %w", file.path, err)
	}
	return nil
}

func (r *run) warn(warnings []string) {
	s := r.session
	for _, warning := range warnings {
		s.loader.logger().WarnContext(s.ctx, warning, "source", s.source.Schema.Name, "run_id", r.id)
	}
}

// logFailure records a failed run if the database still takes it.
func (r *run) logFailure(ctx context.Context, c *connection, cause error) {
	refused := refusal.Is(cause)
	if r.session == nil || r.mode.DryRun || (refused && !r.mode.Routine()) || errors.Is(cause, store.ErrLockTimeout) || c.down != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	// The run's own error is the one to report.
	_ = c.trySession(ctx, r.session.source, func(s *session) error {
		if !s.db.Catalog.Has(s.db.Tables.Runs) {
			// A refusal leaves no trace in a database that Tidemark has not yet used.
			if refused || s.loader.NoDDL {
				return nil
			}
			if err := s.prepareSharedTables(); err != nil {
				return err
			}
		}
		if err := r.resume(s, cmp.Or(r.state.Record.Started, s.loader.now())); err != nil {
			return err
		}
		failed := r.state.Record
		failed.Outcome, failed.Error, failed.Seconds = plan.Failed, cause.Error(), time.Since(r.began).Seconds()
		return s.db.Transaction(true, func() error { return s.db.WriteRun(failed) })
	})
}

func (r *run) result(source Source, err error) Result {
	result := Result{
		Source: source.Schema.Name, RunID: r.id, Counts: Counts(r.state.Record.Counts), Watermark: Mark{r.state.Control.Mark},
		Seconds: time.Since(r.began).Round(time.Microsecond).Seconds(), DryRun: r.mode.DryRun,
	}
	if r.state.Ledger != nil {
		result.Held = heldFiles(r.state.Ledger)
	}
	if r.plan != nil {
		result.FilesWaiting = r.plan.FilesWaiting()
	}
	if err != nil {
		result.Error, result.Stopped = err.Error(), errors.Is(err, context.Canceled)
	}
	return result
}
