package load

import (
	"cmp"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
	"github.com/tidemark/tidemark/schema"
)

const defaultCommitBytes = 512 << 20

// applyPlan runs the plan's transactions.
func (r *run) applyPlan() error {
	s := r.session
	r.progress = newProgress(s.source, r.plan.Deliveries)
	schedule := r.plan.Schedule(cmp.Or(s.loader.CommitBytes, defaultCommitBytes))
	for g, more := schedule.Next(); more; g, more = schedule.Next() {
		st := &stager{
			session: s, batch: r.plan.NewBatch(r.state, g), into: s.db.Tables.History,
			rejects: store.NewRecords(s.db.Tables.Rejects), progress: r.progress,
		}
		var violation *plan.Violation
		if err := r.transact(g, st); store.Is(err, store.Violation) {
			violation = st.batch.Violation(err, st.lastLine)
		} else if err != nil {
			return err
		} else if err := r.mirrorMark(); err != nil {
			return err
		}
		if err := schedule.Report(violation); err != nil {
			return err
		}
	}
	return nil
}

// transact appends, merges, withdraws and records, all or nothing. Unless it
// fails or is a trial, the run moves on to the state that results.
func (r *run) transact(g plan.Group, st *stager) error {
	db := r.session.db
	err := db.Transaction(!g.Trial && !r.mode.DryRun, func() error {
		if err := r.stageGroup(g, st); err != nil {
			return err
		}
		effect, err := merge(db, st.batch)
		if err != nil || g.Trial {
			return err
		}
		effect.BytesRead, effect.Seconds = st.progress.Bytes-r.progress.Bytes, time.Since(r.began).Seconds()
		r.proposed = st.batch.Commit(effect)
		return db.Write(r.state, r.proposed, r.session.loader.now())
	})
	if err == nil && !g.Trial {
		r.state, r.progress = r.proposed, st.progress
	}
	return err
}

// stageGroup runs what is left of the migration, and brings the group's rows into the history.
func (r *run) stageGroup(g plan.Group, st *stager) error {
	db, migration := r.session.db, r.state.Migration
	before, after := migration.BeforeRows(), migration.Indexes
	if r.session.source.Schema.DuplicateKeys == schema.DuplicateKeysHold {
		before, after = append(before, after...), nil // Each file's rows are looked up before the next is read.
	}
	if err := db.ExecAll(before); err != nil {
		return err
	}
	if err := db.Exec("tune-transaction", nil); err != nil {
		return err
	}
	if err := st.stageAll(g.Deliveries); err != nil {
		return err
	}
	for _, v := range st.batch.Moved {
		if err := db.Exec("move-rank", sqlgen.Args{"version": v.ID, "rank": v.Rank}); err != nil {
			return err
		}
	}
	if err := db.ExecAll(after); err != nil {
		return err
	}
	ties, err := findTies(db, db.Tables.History, st.batch.NeedTies())
	st.batch.CountTies(ties)
	return err
}

// merge brings the target in line with the history, and then takes the withdrawn rows out of that.
func merge(db *state.DB, batch *plan.Batch) (effect plan.Effect, err error) {
	tables, m := db.Tables, batch.Merge()
	if err := db.ExecOnVersions("delete-rows", tables.History, m.Discard); err != nil {
		return effect, err
	}
	if effect.Deleted, err = deleteExtras(db, m); err != nil {
		return effect, err
	}
	pending := store.NewRecords(tables.Pending)
	for _, id := range m.Added {
		pending.Add(tables.Name, id, false)
	}
	for _, id := range m.Withdrawn {
		pending.Add(tables.Name, id, true)
	}
	mustMerge := pending.Len() > 0
	if err := db.Insert(pending); err != nil {
		return effect, err
	}
	if err := checkRivals(db, batch, m.Contested); err != nil {
		return effect, err
	}
	if err := checkOrder(db, batch.CheckOrder()); err != nil || !mustMerge {
		return effect, err
	}

	if m.CountOrphans {
		if err := db.QueryRow("orphaned-keys", nil, &effect.Orphans.FellBack, &effect.Orphans.Left); err != nil {
			return effect, err
		}
	}
	changes, err := db.Merge()
	if err != nil {
		return effect, err
	}
	effect.Inserted, effect.Updated, effect.Deleted = changes.Inserted, changes.Updated, effect.Deleted+changes.Deleted
	if err := db.ExecOnVersions("delete-rows", tables.History, m.Withdrawn); err != nil {
		return effect, err
	}
	return effect, db.Exec("delete-own", sqlgen.Args{"table": tables.Pending})
}

// deleteExtras deletes the target's rows that the MERGE cannot reach, because the history lacks their keys.
func deleteExtras(db *state.DB, m plan.Merge) (deleted int64, err error) {
	for _, extras := range m.Extras {
		histories := append([]*sqlgen.Table{db.Tables.History}, extras.Spare...)
		args := sqlgen.Args{"histories": histories, "among": extras.Among, "key": db.Tables.Key}
		if extras.Former {
			args["key"] = extras.Among.Columns
		}
		var count int64
		if err := db.QueryRow("count-extra", args, &count); err != nil {
			return 0, err
		}
		if deleted += count; count > 0 {
			err = db.Exec("delete-extra", args)
		}
		if err == nil && extras.Former {
			err = db.Exec("delete-all", sqlgen.Args{"table": extras.Among})
		}
		if err != nil {
			return 0, err
		}
	}
	return deleted, nil
}
