package load

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
)

// applyGroup commits a group, less the files whose rows the database will not take.
func (r *run) applyGroup(g plan.Group) error {
	err := r.transact(g)
	if !store.Is(err, store.Violation) {
		return err
	}
	if err := r.transact(plan.Group{Trial: true}); err != nil {
		return fmt.Errorf("the database refuses the change even without any new file: %w", err)
	}
	search := r.plan.Bisect(g.Deliveries)
	for files, more := search.Next(); more; files, more = search.Next() {
		err := r.transact(plan.Group{Deliveries: files, Trial: true})
		if err != nil && !store.Is(err, store.Violation) {
			return err
		}
		search.Report(err)
	}
	g.Deliveries = search.Result()
	return r.transact(g)
}

// transact appends, merges, withdraws and records, all or nothing. Unless it
// fails or is a trial, the run moves on to the state that results.
func (r *run) transact(g plan.Group) error {
	db, migration := r.session.db, r.state.Migration
	batch := r.plan.NewBatch(r.state, g)
	st := &stager{session: r.session, batch: batch, into: db.Tables.History, rejects: store.NewRecords(db.Tables.Rejects), progress: r.progress}
	var next plan.State
	err := db.Transaction(!g.Trial && !r.mode.DryRun, func() error {
		if err := db.ExecAll(slices.Concat(migration.Upgrade, migration.Shared, migration.Statements)); err != nil {
			return err
		}
		if err := db.Exec("tune-transaction", nil); err != nil {
			return err
		}
		if err := st.stageAll(g.Deliveries); err != nil {
			return err
		}
		for _, v := range batch.Moved {
			if err := db.Exec("move-rank", sqlgen.Args{"version": v.ID, "rank": v.Rank}); err != nil {
				return err
			}
		}
		if err := db.ExecAll(migration.Indexes); err != nil {
			return err
		}
		versions, err := batch.Merge()
		if err != nil {
			return err
		}
		effect, err := merge(db, versions)
		if err != nil || g.Trial {
			return err
		}
		effect.BytesRead, effect.Seconds = st.progress.Bytes-r.progress.Bytes, time.Since(r.began).Seconds()
		next = batch.Commit(effect)
		return db.Write(r.state, next, r.session.loader.now())
	})
	if err == nil && !g.Trial {
		r.state, r.progress = next, st.progress
	}
	return err
}

// merge brings the target in line with the history, and then takes the withdrawn rows out of that.
func merge(db *state.DB, m plan.Merge) (effect plan.Effect, err error) {
	tables := db.Tables
	if err := db.ExecOnVersions("delete-rows", tables.History, m.Discard); err != nil {
		return effect, err
	}
	pending := store.NewRecords(tables.Pending)
	for _, id := range m.Added {
		pending.Add(tables.Schema.Name, id, false)
	}
	for _, id := range m.Withdrawn {
		pending.Add(tables.Schema.Name, id, true)
	}
	if pending.Len() == 0 {
		return effect, nil
	}
	if err := db.Insert(pending); err != nil {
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
	effect.Inserted, effect.Updated, effect.Deleted = changes.Inserted, changes.Updated, changes.Deleted
	if err := db.ExecOnVersions("delete-rows", tables.History, m.Withdrawn); err != nil {
		return effect, err
	}
	return effect, db.Exec("delete-own", sqlgen.Args{"table": tables.Pending})
}
