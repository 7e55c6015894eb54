package load

import (
	"context"
	"time"

	"github.com/tidemark/tidemark/load/internal/plan"
)

// logStop marks a cancelled run that has committed part of a backlog, which
// would otherwise look killed. One that has committed nothing leaves no entry.
//
// It takes no lock: the entry is the run's own, and a waiting run may have the lock by now.
func (r *run) logStop(ctx context.Context, c *connection) {
	if r.session == nil || r.mode.DryRun {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	mark := func() error {
		if err := c.open(ctx, r.session.source); err != nil {
			return err
		}
		s := newSession(ctx, c.loader, c.conn, r.session.source)
		if err := s.readState(); err != nil {
			return err
		}
		if err := r.resume(s, r.state.Record.Started); err != nil || r.state.Record.Outcome != plan.Unfinished {
			return err
		}
		stopped := r.state.Record
		stopped.Outcome, stopped.Seconds = plan.Stopped, time.Since(r.began).Seconds()
		return s.db.Transaction(true, func() error { return s.db.WriteRun(stopped) })
	}
	if err := mark(); err != nil {
		r.warn([]string{"the stop could not be logged, so status may show this run as unfinished: " + err.Error()})
	}
}
