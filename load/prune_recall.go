package load

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/prune"
	"github.com/tidemark/tidemark/load/internal/state"
)

// This file reads pruned rows back when a run needs them. The verdicts are in packages plan and prune.

// prunedRows is what a transaction knows of pruned rows. Each part is read when it is first needed.
type prunedRows struct {
	summaries map[int64]prune.Summary
	book      *prune.Book
}

func (p *prunedRows) summarize(db *state.DB) (_ map[int64]prune.Summary, err error) {
	if p.summaries == nil {
		p.summaries, err = db.SummarizePruned()
	}
	return p.summaries, err
}

func (p *prunedRows) open(db *state.DB) (_ *prune.Book, err error) {
	if p.book == nil {
		p.book, err = db.ReadPruned()
	}
	return p.book, err
}

// recallPruned gives the history back the rows that the merge may need. The new
// rows must be staged, and the withdrawn ones still be there.
func (st *stager) recallPruned() error {
	if !st.batch.MayNeedPruned() {
		return nil
	}
	db := st.session.db
	summaries, err := st.pruned.summarize(db)
	if err != nil || len(summaries) == 0 {
		return err
	}
	r := st.batch.Recall(summaries)
	if err := r.CheckShape(); err != nil {
		return err
	}
	if obsolete, only := r.Obsolete(); only {
		return db.ExecOnVersions("delete-versions", db.Tables.Pruned, obsolete)
	}
	return st.recall(r)
}

func (st *stager) recall(r *plan.Recall) error {
	db := st.session.db
	book, err := st.pruned.open(db)
	if err != nil {
		return err
	}
	if missing, err := st.restore(r, r.ForOrder(book)); err != nil || len(missing) > 0 {
		return cmp.Or(err, r.RefuseOrder(missing))
	}
	if missing, err := st.restore(r, r.ForSCD2()); err != nil || len(missing) > 0 {
		return cmp.Or(err, r.RefuseSCD2(missing))
	}
	for {
		h := book.Handover(r.Change)
		if len(h.Leaving) > 0 {
			if err := st.session.eachRankedKey(r.Versions(), h.Leaving, h.Key); err != nil {
				return err
			}
		}
		if len(h.Needed) == 0 {
			h.End()
			return db.WritePruned(book)
		}
		if missing, err := st.restore(r, slices.Sorted(maps.Keys(h.Needed))); err != nil {
			return err
		} else if len(missing) > 0 {
			return r.Shortfall(h, missing)
		}
	}
}

// restore gives versions all their rows again, and returns those whose files cannot be read.
func (st *stager) restore(r *plan.Recall, versions []int64) (missing []int64, err error) {
	for _, id := range versions {
		v, file, found := r.File(id)
		var rows int64
		if found {
			if rows, found, err = st.readBack(v, file); err != nil {
				return nil, err
			}
		}
		if !found {
			missing = append(missing, id)
			continue
		}
		r.Restored(id, rows)
		st.pruned.book.Restored(id)
	}
	return missing, nil
}

// readBack stages a version again under its own number, if a file still has its
// content. The ledger and the rejects stay as they are.
func (st *stager) readBack(v ledger.Version, file ledger.File) (rows int64, found bool, err error) {
	again := &stager{session: st.session, batch: st.batch, into: st.into, quiet: true}
	if hash, err := again.hash(file); err != nil && !concernsOneFile(err) {
		return 0, false, fmt.Errorf("%s: %w", v.Path, err)
	} else if err != nil || hash != v.Hash {
		return 0, false, nil //nolint:nilerr // A file that cannot be opened is as good as gone.
	}
	// Other records know the rows by their stored lines.
	if again.storeAs, err = st.session.db.ReadLines(v); err != nil {
		return 0, false, err
	}
	if err := again.discard(v); err != nil {
		return 0, false, err
	}
	r := plan.Reading{Version: ledger.Version{ID: v.ID, Path: v.Path, State: v.State, Rank: v.Rank, Floor: v.Floor}}
	if err := again.parse(file, &r); err != nil || r.Version.Hash != v.Hash {
		return 0, false, fmt.Errorf("reading the pruned rows of %s again: %w", v.Path, cmp.Or(err, ErrChanged))
	}
	st.progress.Bytes += file.Size
	return r.Version.Accepted, true, nil
}

// checkTrusted refuses to verify after an edit that needs rows which were pruned from the trusted files.
func (st *stager) checkTrusted() (map[int64]prune.Summary, error) {
	db := st.session.db
	summaries, err := st.pruned.summarize(db)
	if err != nil || len(summaries) == 0 {
		return nil, err
	}
	r := st.batch.Recall(summaries)
	var reordered []int64
	if st.batch.Reordered() {
		book, err := st.pruned.open(db)
		if err != nil {
			return nil, err
		}
		reordered = r.ForOrder(book)
	}
	return summaries, cmp.Or(r.RefuseOrder(reordered), r.RefuseSCD2(r.ForSCD2()))
}

// comparePrunedKeys answers a guard's comparison if the old version lacks rows. Their covers have the same keys.
func (st *stager) comparePrunedKeys(c plan.Comparison) (keys plan.Overlap, pruned bool, err error) {
	db := st.session.db
	if st.session.source.Schema.Snapshot {
		return keys, false, nil
	}
	old, next := c.Old[0].ID, c.New[0].ID
	if summaries, err := st.pruned.summarize(db); err != nil || summaries[old].Rows == 0 {
		return keys, false, err
	}
	book, err := st.pruned.open(db)
	if err != nil {
		return keys, true, err
	}
	standIns := book.StandIns(old)
	stored := []storedRows{{db.Tables.History, append(slices.Sorted(maps.Keys(standIns)), old)}, {st.into, []int64{next}}}
	err = db.EachKey("rows-by-key", sqlgen.Args{"stored": stored}, func(rows []prune.Row) {
		had := slices.ContainsFunc(rows, func(row prune.Row) bool { return row.Version == old || standIns[row.Version].Has(row.Line) })
		has := slices.ContainsFunc(rows, func(row prune.Row) bool { return row.Version == next })
		keys.Old, keys.New, keys.Dropped = keys.Old+store.Bit(had), keys.New+store.Bit(has), keys.Dropped+store.Bit(had && !has)
	})
	return keys, true, err
}
