package plan

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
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
	// Kept has rows of the added versions that are in the table already, since those are patches.
	Kept []int64
	// CountOrphans asks for the [Orphans] of the withdrawn versions.
	CountOrphans bool
	// Contested are the rivals that must hold no key of the added versions.
	Contested []Rival
	// Extras are deleted before the merge.
	Extras []Extras
}

// Extras describes rows of the target whose keys this source's history lacks.
type Extras struct {
	// Among, if set, is a table that has their keys. Otherwise all such rows are meant.
	Among *sqlgen.Table
	// Former is set if Among holds only the keys of a table that was left, and has now served its purpose.
	Former bool
	// Spare holds the histories of other sources, whose rows stay.
	Spare []*sqlgen.Table
}

// Orphans counts the keys that withdrawn rows had won, and that no new row wins.
type Orphans struct{ FellBack, Left int64 }

// Merge says what to merge, once the reading has ended.
func (b *Batch) Merge() Merge {
	stored, migration := b.before.Ledger, b.before.Migration
	m := Merge{Added: withRows(b.Ledger.AppliedBeyond(stored)), Withdrawn: withRows(stored.AppliedBeyond(b.Ledger))}
	m.Added, m.Discard = append(m.Added, b.recalled...), b.displaced
	m.Withdrawn, m.Kept = b.leavingRows(m.Withdrawn...), b.keptRows()
	if b.Sample.Len() > 0 {
		return Merge{Added: m.Added} // A sample stands for too few keys to withdraw any.
	}
	if migration.Rebuild != migrate.NoRebuild {
		// The new history has the old keys, under their versions or as version 0.
		m.Withdrawn = append(ledger.IDs(stored.InState(ledger.Applied)), 0)
	}
	b.mergeCarried(&m)
	if migration.Rebuild != migrate.NoRebuild && b.group.Trial {
		// The files left out of a trial will bring their keys back, so it deletes none.
		return Merge{Discard: append(m.Withdrawn, m.Discard...), Added: m.Added}
	}
	// A full reload restores the rows of waiting files too, though it cannot read them.
	if migration.Refill || b.mode.Kind == Repair || (b.mode.Kind == FullReload && !b.group.Trial) {
		m.Added = withRows(b.Ledger.InState(ledger.Applied))
	}
	m.CountOrphans = len(m.Withdrawn) > 0 && !b.source.Snapshot && !b.mode.readsAll() && !migration.Refill
	rivals := b.plan.in.Rivals
	if migration.FormerKeys != nil {
		m.Extras = append(m.Extras, Extras{Among: migration.FormerKeys, Former: true, Spare: Histories(rivals)})
	}
	if b.mode.removesExtras() && b.plan.settings.Owned && !b.group.Trial {
		m.Extras = append(m.Extras, Extras{Spare: Histories(rivals)})
	}
	for _, r := range rivals {
		switch covered := b.plan.covers(r, stored, b.Ledger); {
		case b.group.Trial:
		case !covered && len(m.Added)+len(m.Withdrawn) > 0:
			m.Contested = append(m.Contested, r)
		case covered && r.Comparable && b.source.Snapshot && b.before.Control.Settings.Covers[r.Name] != r.digest():
			// The rival's snapshot may be one that this source has read as superseded, and so never withdraws.
			m.Extras = append(m.Extras, Extras{Among: r.History})
		}
	}
	return m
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
		for _, part := range d.Parts {
			if e := b.Ledger.Entry(part.Path); b.source.Strategy != schema.StrategyLedger && !e.Due() {
				b.Ledger.SetUnread(ledger.Version{Path: part.Path, State: ledger.Waiting, Floor: b.plan.markFor(e), RunID: b.plan.in.RunID, At: b.plan.in.Started})
			}
		}
	}
	b.findings.orphans = effect.Orphans
	if keyedBy(b.source, schema.OriginLine) {
		b.findings.orphans.Left = min(effect.Orphans.Left, b.rowsDropped()) // A row that moves to another line has not left.
	}
	if b.before.Control.Settings.Fingerprint != b.plan.settings.Fingerprint {
		b.findings.unopened = b.Unopened // Later runs try them again, without a word.
	}
	b.swapIDs()
	return State{
		Ledger: b.Ledger, planned: b.Ledger, Control: b.nextControl(), Record: b.nextRecord(effect),
		Findings: b.before.Findings.plus(b.findings), Timeline: b.timeline,
	}
}

// rowsDropped counts by how many rows the rewritten and withdrawn files fall short of what they had.
func (b *Batch) rowsDropped() (rows int64) {
	for _, v := range b.before.Ledger.AppliedBeyond(b.Ledger) {
		rows += max(0, v.Accepted-b.Ledger.Entry(v.Path).Latest().Accepted)
	}
	return rows
}

func (b *Batch) nextControl() Control {
	c := b.before.Control
	c.Settings = b.plan.settings
	c.Settings.Covers = map[string]string{}
	maps.Copy(c.Settings.Covers, b.before.Control.Settings.Covers)
	for _, r := range b.plan.in.Rivals {
		if b.plan.covers(r, b.before.Ledger, b.Ledger) {
			c.Settings.Covers[r.Name] = r.digest()
		}
	}
	if b.mode.loads() && len(b.group.Backlog) == 0 && b.plan.settled(b.Ledger) {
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
	c.RowsMerged += b.counts.RowsMerged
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
	case b.mode.Kind == Repair:
		record.Outcome = Repaired
	case c.FilesHeld > 0:
		record.Outcome = DoneButHeld
	default:
		record.Outcome = Done
	}
	return record
}
