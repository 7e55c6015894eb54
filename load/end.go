package load

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// end gives the run's warnings, logs its error if it has one, and sums it up.
func (r *run) end(ctx context.Context, c *connection) {
	if r.plan != nil && r.state.Ledger != nil {
		r.warn(r.state.Warnings())
	}
	stopped := errors.Is(r.err, context.Canceled)
	if r.err != nil && r.session != nil && !r.mode.DryRun {
		r.logError(ctx, c, stopped)
	}
	r.result = Result{
		Source: r.source.Schema.Name, RunID: r.id, Counts: Counts(r.state.Record.Counts), Watermark: Mark{r.state.Control.Mark},
		Seconds: time.Since(r.began).Round(time.Microsecond).Seconds(), DryRun: r.mode.DryRun, Stopped: stopped,
	}
	if r.state.Ledger != nil {
		r.result.Held = heldFiles(r.state.Ledger)
	}
	if r.plan != nil {
		r.result.FilesWaiting = r.plan.FilesWaiting()
	}
	if r.err != nil {
		r.result.Error = r.err.Error()
	}
}

// logError records a failed or cancelled run, if the database still takes it.
func (r *run) logError(ctx context.Context, c *connection, stopped bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	write := func(s *session) error { return r.writeError(s, stopped) }
	switch {
	case stopped:
		// This takes no lock: the entry is the run's own, and a waiting run may have the lock by now.
		if err := c.trySession(ctx, r.source, false, write); err != nil {
			r.warn([]string{"the stop could not be logged, so status may show this run as unfinished: " + err.Error()})
		}
	case (refusal.Is(r.err) && !r.mode.Routine()) || errors.Is(r.err, store.ErrLockTimeout) || c.down != nil:
	default:
		_ = c.trySession(ctx, r.source, true, write) // The run's own error is the one to report.
	}
}

func (r *run) writeError(s *session, stopped bool) error {
	if !s.db.Catalog.Has(s.db.Tables.Runs) {
		// Only a failure leaves a trace in a database that Tidemark has not yet used.
		if stopped || refusal.Is(r.err) || s.loader.NoDDL {
			return nil
		}
		if err := s.prepareSharedTables(); err != nil {
			return err
		}
	}
	if err := r.resume(s, cmp.Or(r.state.Record.Started, s.loader.now())); err != nil {
		return err
	}
	record := r.state.Record
	switch {
	case !stopped:
		record.Outcome, record.Error = plan.Failed, r.err.Error()
	case record.Outcome == plan.Unfinished:
		record.Outcome = plan.Stopped // It would otherwise look killed.
	default:
		return nil
	}
	record.Seconds = time.Since(r.began).Seconds()
	return s.db.Transaction(true, func() error { return s.db.WriteRun(record) })
}
