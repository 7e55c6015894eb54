package plan

import (
	"slices"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// Merge lists the file versions whose keys the target must be brought in line for.
type Merge struct {
	// Discard loses its rows in the history before the merge, and its keys are left as they are.
	Discard []int64
	// Added stays in the history. Withdrawn loses its rows after the merge.
	Added, Withdrawn []int64
	// CountOrphans asks for the [Orphans] of the withdrawn versions.
	CountOrphans bool
}

// Orphans counts the keys that withdrawn rows had won, and that no new row wins.
type Orphans struct{ FellBack, Left int64 }

// Merge ends the reading, and says what to merge.
func (b *Batch) Merge() (Merge, error) {
	if err := b.endReading(); err != nil {
		return Merge{}, err
	}
	stored, migration := b.before.Ledger, b.before.Migration
	m := Merge{Added: withRows(b.Ledger.AppliedBeyond(stored)), Withdrawn: withRows(stored.AppliedBeyond(b.Ledger))}
	if migration.Rebuild != migrate.NoRebuild {
		// The new history has the old keys, under their versions or as version 0.
		m.Withdrawn = append(ledger.IDs(stored.InState(ledger.Applied)), 0)
		if b.group.Trial {
			// The files left out of a trial will bring their keys back, so it deletes none.
			return Merge{Discard: m.Withdrawn, Added: m.Added}, nil
		}
	}
	if migration.Refill {
		m.Added = withRows(b.Ledger.InState(ledger.Applied))
	}
	m.CountOrphans = len(m.Withdrawn) > 0 && !b.source.Snapshot && !b.mode.readsAll() && !migration.Refill
	return m, nil
}

func withRows(versions []ledger.Version) []int64 {
	return ledger.IDs(slices.DeleteFunc(versions, func(v ledger.Version) bool { return v.Accepted == 0 }))
}

// Effect is what a transaction's I/O came to.
type Effect struct {
	Inserted, Updated, Deleted int64
	Orphans                    Orphans
	BytesRead                  int64
	// Seconds is how long the run has taken so far.
	Seconds float64
}

// Commit returns the state to store.
func (b *Batch) Commit(effect Effect) State {
	for _, d := range b.group.Backlog {
		if e := b.Ledger.Entry(d.File.Path); b.source.Strategy != schema.StrategyLedger && !e.Due() {
			b.Ledger.SetUnread(ledger.Version{Path: d.File.Path, State: ledger.Waiting, Floor: b.markFor(e), RunID: b.plan.in.RunID, At: b.plan.in.Started})
		}
	}
	b.findings.orphans = effect.Orphans
	return State{
		Ledger: b.Ledger, planned: b.Ledger, Control: b.nextControl(), Record: b.nextRecord(effect),
		Findings: b.before.Findings.plus(b.findings),
	}
}

func (b *Batch) nextControl() Control {
	c := b.before.Control
	c.Settings = b.plan.settings
	if !b.mode.loads() {
		c.Settings.Fingerprint = b.before.Control.Settings.Fingerprint // The next load still has to follow any edit.
	} else if len(b.group.Backlog) == 0 && b.plan.settled(b.Ledger) {
		c.Settings.Settled = digest(b.source, b.plan.in.Listing)
	}
	c.Mark = b.Window.Start.Max(c.Mark).Max(b.arrivals.Newest)
	c.Late, c.Worst = c.Late+b.arrivals.Late, max(c.Worst, b.arrivals.Worst)
	if b.newContent {
		c.LastContent = b.plan.in.Started
	}
	return c
}

func (b *Batch) nextRecord(effect Effect) Record {
	record := b.before.Record
	record.Seconds = effect.Seconds
	c := &record.Counts
	c.FilesRead += b.counts.FilesRead
	c.FilesUnchanged += b.counts.FilesUnchanged
	c.FilesHeld = int64(len(b.Ledger.InState(ledger.Held)))
	c.RowsRead += b.counts.RowsRead
	c.RowsRejected += b.counts.RowsRejected
	c.RowsSkipped += b.counts.RowsSkipped
	if b.source.Strategy != schema.StrategyFileTime {
		c.RowsLate += b.arrivals.Late
	}
	c.Inserted += effect.Inserted
	c.Updated += effect.Updated
	c.Deleted += effect.Deleted
	c.BytesRead += effect.BytesRead
	switch {
	case len(b.group.Backlog) > 0:
		record.Outcome = Unfinished
	case b.mode.Kind == Withdraw:
		record.Outcome = Withdrew
	case c.FilesHeld > 0:
		record.Outcome = DoneButHeld
	default:
		record.Outcome = Done
	}
	return record
}
