package load

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/prune"
)

// Pruning is what [Loader.Prune] did to one source.
type Pruning struct {
	Source string `json:"source"`
	// RowsDropped and RowsKept count the history's rows.
	RowsDropped int64 `json:"rows_dropped"`
	RowsKept    int64 `json:"rows_kept"`
	// RunsDropped and RunsKept count the entries of the run log.
	RunsDropped int64 `json:"runs_dropped"`
	RunsKept    int64 `json:"runs_kept"`
	// WithdrawnKeysDropped counts the entries that left the record of the keys that lost rows.
	WithdrawnKeysDropped int64 `json:"withdrawn_keys_dropped"`
	DryRun               bool  `json:"dry_run,omitempty"`
}

// Prune drops the runs that are older than the given age, and the history's
// rows that lose to a file version applied at least that long ago and that no
// scd2 table needs. It also forgets which keys lost rows that long ago. It
// reads no file, and changes no table of the user's.
//
// A later rewrite or withdrawal that needs a dropped row reads that row's file
// again. If the file is gone, the rewrite is held and the withdrawal refused.
//
// Each source is one transaction. It returns a pruning for each source that did
// not fail. Of the options it follows DryRun.
func (l *Loader) Prune(ctx context.Context, olderThan time.Duration, options Options) ([]Pruning, error) {
	if olderThan < 0 {
		return nil, public(refusal.Errorf("the age to prune at is negative: %s", olderThan))
	}
	access := writing
	if options.DryRun {
		access = readingUnderLock
	}
	cutoff := l.now().Add(-olderThan)
	return inspectEach(ctx, l, access, func(s *session) (Pruning, error) {
		p := Pruning{Source: s.source.Schema.Name, DryRun: options.DryRun}
		err := s.withWritingLocks(func() error { return s.prune(&p, cutoff) })
		return p, err
	})
}

// withWritingLocks takes the locks that a run holds besides its source's.
func (s *session) withWritingLocks(work func() error) error {
	withTable := func() error { return s.withLock(tableLock(&run{session: s}), work) }
	if s.heir == nil {
		return withTable()
	}
	// A loader with the old manifest may still be at work.
	return s.withLock("source "+s.source.Schema.RenamedFrom, func() error {
		if err := s.readState(); err != nil {
			return err
		}
		return withTable()
	})
}

func (s *session) prune(p *Pruning, cutoff time.Time) error {
	db := s.db
	if !db.Catalog.Has(db.Tables.Control) {
		return refusal.Errorf("nothing has been loaded into this database: check --db, or run load first")
	}
	files, err := db.ReadLedger()
	if err != nil {
		return err
	}
	book, sweep, err := s.sweepHistory(p, files, cutoff)
	if err != nil {
		return err
	}
	runs, err := s.sweepRuns(p, cutoff)
	keys := sqlgen.Args{"at": cutoff}
	if err == nil && db.Catalog.Has(db.Tables.WithdrawnKeys) {
		err = db.QueryRow("count-old-keys", keys, &p.WithdrawnKeysDropped)
	}
	if err != nil || p.DryRun {
		return err
	}
	// Few files are corrected so late, and then their rows are read back instead.
	segments := ledger.SegmentIDs(files.Where(func(v ledger.Version) bool { return !v.Origin().At.After(cutoff) })...)
	if p.RowsDropped+p.RunsDropped+p.WithdrawnKeysDropped == 0 && len(segments) == 0 {
		return nil
	}
	if p.RowsDropped > 0 {
		if err := s.upgradeSharedTables(); err != nil {
			return err
		}
	}
	return db.Transaction(true, func() error {
		if p.RunsDropped > 0 {
			if err := db.Exec("delete-runs", runs); err != nil {
				return err
			}
		}
		if p.WithdrawnKeysDropped > 0 {
			if err := db.Exec("delete-old-keys", keys); err != nil {
				return err
			}
		}
		if err := db.DeleteFingerprints(segments); err != nil || p.RowsDropped == 0 {
			return err
		}
		if err := s.deleteDropped(sweep); err != nil {
			return err
		}
		return db.WritePruned(book)
	})
}

// upgradeSharedTables also keeps an earlier release, which knows nothing of pruned rows, from going on.
func (s *session) upgradeSharedTables() error {
	in, err := s.db.SharedInput()
	pending := migrate.Plan{Upgrade: in.Upgrade, Shared: migrate.SharedTables(in)}
	if err != nil || len(pending.DDL()) == 0 {
		return err
	}
	if err := s.permit(pending); err != nil {
		return err
	}
	return s.prepareSharedTables()
}

// sweepHistory finds the rows to drop, and changes nothing.
func (s *session) sweepHistory(p *Pruning, files *ledger.Ledger, cutoff time.Time) (*prune.Book, *prune.Sweep, error) {
	db, source := s.db, s.source.Schema
	if !files.Loaded() {
		return nil, nil, nil
	}
	if err := s.checkPrunable(); err != nil {
		return nil, nil, err
	}
	if source.Snapshot {
		// Its history has only the last snapshot, and does not grow.
		return nil, nil, db.QueryRow("count-rows", sqlgen.Args{"table": db.Tables.History}, &p.RowsKept)
	}
	book, err := db.ReadPruned()
	if err != nil {
		return nil, nil, err
	}
	applied, old := files.InState(ledger.Applied), map[int64]bool{}
	for _, v := range applied {
		old[v.ID] = !v.Origin().At.After(cutoff)
	}
	sweep := book.Sweep(old, source.HasSCD2())
	err = s.eachRankedKey(applied, nil, func(rows []prune.Row) {
		p.RowsKept += int64(len(rows))
		sweep.Key(rows)
	})
	sweep.End()
	p.RowsDropped, p.RowsKept = sweep.Rows, p.RowsKept-sweep.Rows
	return book, sweep, err
}

// checkPrunable refuses while the manifest would keep other rows than the stored settings need.
func (s *session) checkPrunable() error {
	m, err := s.planMigration(plan.Input{}, true)
	if err != nil {
		return err
	}
	switch was := s.control.Settings; {
	case !slices.Equal(was.Globs, m.Settings.Globs) || was.FileDate != m.Settings.FileDate:
		return refusal.Errorf("the order of files has changed since the last run: run load first")
	case (was.SCD2.Table != "") != s.source.Schema.HasSCD2():
		return refusal.Errorf("scd2 has been turned on or off since the last run: run load first")
	}
	return nil
}

// eachRankedKey calls each with the rows of every key, best first: of all keys, or of those that some versions have.
func (s *session) eachRankedKey(versions []ledger.Version, keysOf []int64, each func([]prune.Row)) error {
	source := s.source.Schema
	args, dates := sqlgen.Args{"keysOf": keysOf, "time": nil}, map[int64]int64{}
	switch sequence := s.db.Tables.Sequence; {
	case !source.HasSCD2():
	case source.TimeColumn() == "":
		order, err := fileorder.New(source)
		if err != nil {
			return err
		}
		for _, v := range versions {
			date, _ := order.Date(v.Path) // A file with no date is never applied.
			dates[v.ID] = date.UnixMicro()
		}
	case len(sequence) > 0 && sequence[0].Name == source.TimeColumn():
		args["time"] = sequence[:1]
	}
	return s.db.EachKey("ranked-rows", args, func(rows []prune.Row) {
		for i := 0; len(dates) > 0 && i < len(rows); i++ {
			rows[i].Time = dates[rows[i].Version]
		}
		each(rows)
	})
}

// lineBuffer is how many lines gather before they are written.
const lineBuffer = 1 << 18

func (s *session) deleteDropped(sweep *prune.Sweep) error {
	db := s.db
	var whole, partly []int64
	for _, id := range slices.Sorted(maps.Keys(sweep.Dropped)) {
		if sweep.Kept[id] {
			partly = append(partly, id)
		} else {
			whole = append(whole, id)
		}
	}
	if err := db.ExecOnVersions("delete-rows", db.Tables.History, whole); err != nil || len(partly) == 0 {
		return err
	}
	if err := db.Conn.Exec(s.ctx, db.Tables.Create(db.Tables.Dropped)); err != nil {
		return needing(err, "prune needs "+db.Tables.Dialect.TemporaryTablesNeed)
	}
	lines := store.NewRecords(db.Tables.Dropped)
	for _, id := range partly {
		for line := range sweep.Dropped[id].All() {
			if lines.Add(id, line); lines.Len() < lineBuffer {
				continue
			}
			if err := db.Insert(lines); err != nil {
				return err
			}
		}
	}
	if err := db.Insert(lines); err != nil {
		return err
	}
	if err := db.Exec("delete-dropped", nil); err != nil {
		return err
	}
	return db.Exec("drop-table", sqlgen.Args{"table": db.Tables.Dropped})
}

// sweepRuns finds the runs to drop, and returns the arguments of the statement that does so.
func (s *session) sweepRuns(p *Pruning, cutoff time.Time) (sqlgen.Args, error) {
	var numbers, spared []int64
	var lastOld, deciding int64
	err := s.db.Query("list-runs", nil, func(rows *sql.Rows) error {
		var number int64
		var r RunRecord
		err := store.Scan(rows, &number, &r.Started, &r.Outcome)
		if numbers = append(numbers, number); !r.Started.After(cutoff) {
			lastOld = number
		} else {
			spared = append(spared, number)
		}
		if r.decides() {
			deciding = number
		}
		return err
	})
	if err != nil || len(numbers) == 0 {
		return nil, err
	}
	// Only a clock that was set back leaves a recent run before an old one.
	spared = slices.DeleteFunc(spared, func(number int64) bool { return number > lastOld })
	// The next run counts on from the last, and status takes its verdict from the deciding one.
	spared = append(spared, numbers[len(numbers)-1], deciding)
	if s.control.LastContent.IsZero() {
		spared = append(spared, 1) // Until content comes, expect_every counts from the first run.
	}
	for _, number := range numbers {
		p.RunsDropped += store.Bit(number <= lastOld && !slices.Contains(spared, number))
	}
	p.RunsKept = int64(len(numbers)) - p.RunsDropped
	return sqlgen.Args{"last": lastOld, "spared": spared}, nil
}
