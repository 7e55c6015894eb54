package load

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
)

const defaultCommitBytes = 512 << 20

// apply runs the transactions of the members' plans.
func (f *family) apply(runs []*run) error {
	plans := make([]*plan.Plan, len(runs))
	for i, r := range runs {
		plans[i] = r.plan
	}
	schedule := plan.ScheduleFamily(plans, cmp.Or(runs[0].session.loader.CommitBytes, defaultCommitBytes))
	for shares := schedule.Next(); len(shares) > 0; shares = schedule.Next() {
		t := newTransaction(runs, shares)
		err := t.run()
		f.current = t.current.run
		var objection plan.Objection
		if p := t.current; store.Is(err, store.Violation) || plan.IsShortfall(err) {
			screened, err := p.run.session.screenViolation(err)
			if err != nil {
				return err
			}
			objection = plan.Objection{Violation: p.stager.batch.Violation(screened, p.stager.lastRow), Member: p.Member, Deleting: t.deleting}
		} else if err != nil {
			return err
		} else if err := f.each(t.committed, (*run).afterCommit); err != nil {
			return err
		}
		if err := schedule.Report(objection); err != nil {
			return err
		}
	}
	return nil
}

// transaction appends, merges, withdraws and records, all or nothing, for one source or for several related ones.
type transaction struct {
	// family has the runs of all related sources, with a share or without.
	family []*run
	// shares has parents first.
	shares []*share
	// current is the share that was worked on last, and deleting is set if that was for its late deletes.
	current  *share
	deleting bool
	// shared holds the statements on Tidemark's shared tables that have been run.
	shared []string
	// committed holds the runs that have moved on to a new state.
	committed []*run
}

// share is one source's part of a transaction.
type share struct {
	plan.Share
	run    *run
	stager *stager
	merge  plan.Merge
	audit  plan.Audit
	effect plan.Effect
	// first is set if the share creates its target, and adds the key after the rows.
	first *sqlgen.FirstLoad
}

func newTransaction(runs []*run, shares []plan.Share) *transaction {
	t := &transaction{family: runs}
	for _, p := range shares {
		r := runs[p.Member]
		tables := r.session.db.Tables
		t.shares = append(t.shares, &share{Share: p, run: r, stager: &stager{
			session: r.session, batch: r.plan.NewBatch(r.state, p.Group), into: tables.History,
			rejects: store.NewRecords(tables.Rejects), progress: r.progress, splicer: splicer{into: tables.Changes},
		}})
	}
	t.current = t.shares[0]
	return t
}

// run moves each source's run on to the state that results, unless it fails or is a trial.
func (t *transaction) run() error {
	first := t.shares[0]
	err := first.run.session.db.Transaction(!first.Trial && !first.run.mode.DryRun, t.work)
	if err != nil || first.Trial {
		return err
	}
	for _, p := range t.shares {
		p.run.state, p.run.progress = p.run.proposed, p.stager.progress
		t.committed = append(t.committed, p.run)
	}
	return nil
}

// work changes the targets only once every file is staged, so that their rows
// are locked briefly. Inserts and updates go to parents first, and deletes to children first.
func (t *transaction) work() error {
	for _, t.current = range t.shares {
		if err := t.stage(t.current); err != nil {
			return err
		}
	}
	var late []*share
	for _, t.current = range t.shares {
		p := t.current
		p.merge = p.stager.batch.Merge()
		if p.DeletesLast(p.merge) {
			late = append(late, p)
		}
		if err := p.mergeFirst(); err != nil {
			return err
		}
	}
	t.deleting = true
	for _, t.current = range slices.Backward(late) {
		if err := t.current.mergeLast(); err != nil {
			return err
		}
	}
	t.deleting = false
	for _, t.current = range t.shares {
		if err := t.current.record(); err != nil {
			return err
		}
	}
	return nil
}

// stage runs what is left of a share's migration, and brings its rows into the history.
func (t *transaction) stage(p *share) error {
	s, st, migration := p.run.session, p.stager, p.run.state.Migration
	db := s.db
	// In a dry run the shared tables are not ready, and every source has planned to see to that.
	before := slices.DeleteFunc(migration.BeforeRows(), func(statement string) bool { return slices.Contains(t.shared, statement) })
	t.shared = slices.Concat(t.shared, migration.Upgrade, migration.Shared)
	if i := slices.Index(before, db.Tables.Create(db.Tables.Target)); i >= 0 && !p.run.sharesTarget(t.family) {
		if p.first = db.Tables.FirstLoad(); p.first != nil {
			before[i] = p.first.Create
		}
	}
	after := migration.Indexes
	if s.indexesFirst() {
		before, after = append(before, after...), nil
	}
	carrier := &carrier{stager: st, columns: migration.Carry.Stored}
	if err := carrier.save(st.batch.ToSave()); err != nil {
		return err
	}
	if err := st.savePast(migration.CarryPast); err != nil {
		return err
	}
	if err := db.ExecAll(before); err != nil {
		return err
	}
	if err := db.Exec("tune-transaction", nil); err != nil {
		return err
	}
	if err := st.stageAll(p.Deliveries); err != nil {
		return err
	}
	if err := carrier.carry(); err != nil {
		return err
	}
	for _, v := range st.batch.Moved {
		if err := st.moveRank(v); err != nil {
			return err
		}
	}
	if err := db.ExecAll(after); err != nil {
		return err
	}
	if err := st.finishSplices(); err != nil {
		return err
	}
	if err := st.recallPruned(); err != nil {
		return err
	}
	if err := st.closeSplicer(); err != nil {
		return err
	}
	return checkTies(db, db.Tables.History, st.batch, st.batch.NeedTies(), st.batch.PartsToCompare())
}

// sharesTarget reports whether a related source may have the same table, and so may have planned to create it too.
func (r *run) sharesTarget(related []*run) bool {
	return slices.ContainsFunc(related, func(other *run) bool {
		return other != r && strings.EqualFold(other.source.Schema.Table.Name, r.source.Schema.Table.Name)
	})
}

func (st *stager) moveRank(v ledger.Version) error {
	return st.session.db.Exec("move-rank", sqlgen.Args{"versions": st.batch.RowsOf(v.ID), "rank": v.Rank})
}

func (p *share) record() error {
	if p.Trial {
		return nil
	}
	if err := p.stampRows(); err != nil {
		return err
	}
	if err := p.stager.finishPatches(); err != nil {
		return err
	}
	r := p.run
	p.effect.BytesRead, p.effect.Seconds = p.stager.progress.Bytes-r.progress.Bytes, time.Since(r.began).Seconds()
	r.proposed = p.stager.batch.Commit(p.effect)
	return r.session.db.Write(r.state, r.proposed, r.session.loader.now())
}
