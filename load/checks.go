package load

import (
	"database/sql"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
	"github.com/tidemark/tidemark/schema"
)

// This file gathers the facts by which a batch judges staged rows. The verdicts are in package plan.

// judge returns why a staged version must be held, or nil.
func (st *stager) judge(next ledger.Version) (*ledger.Hold, error) {
	db := st.session.db
	if st.batch.TiesMayHold(next) {
		ties, err := findTies(db, st.into, []int64{next.ID})
		if err != nil {
			return nil, err
		}
		for _, t := range ties {
			if hold := st.batch.JudgeTies(next, t); hold != nil {
				return hold, nil
			}
		}
	}
	if old := st.batch.Baseline(next); old.Exists() {
		from := db.Tables.History
		if st.batch.Staged(old) {
			from = st.into
		}
		keys, err := st.compareKeys(from, old, next, false)
		return st.batch.Guard(keys), err
	}
	return st.judgeFirstSnapshot(next)
}

// judgeFirstSnapshot stages a snapshot's predecessor just long enough to compare their keys.
func (st *stager) judgeFirstSnapshot(next ledger.Version) (*ledger.Hold, error) {
	for _, file := range st.batch.Predecessors(next) {
		scratch := &stager{session: st.session, batch: st.batch, into: st.into, quiet: true}
		r := plan.Reading{Version: st.batch.Scratch(file)}
		readErr := scratch.parse(file, &r)
		if readErr != nil && !concernsOneFile(readErr) {
			return nil, readErr
		}
		var keys plan.Overlap
		var err error
		if readErr == nil {
			keys, err = st.compareKeys(st.into, r.Version, next, true)
		}
		if err == nil {
			err = scratch.discard(r.Version)
		}
		if err != nil || keys.Old > 0 {
			return st.batch.GuardFirst(next.Path, file.Path, keys), err
		}
	}
	return nil, nil
}

func (st *stager) compareKeys(from *sqlgen.Table, old, next ledger.Version, countNew bool) (keys plan.Overlap, err error) {
	args := sqlgen.Args{"from": from, "old": old.ID, "table": st.into, "new": next.ID, "countNew": countNew}
	err = st.session.db.QueryRow("compare-keys", args, &keys.Old, &keys.New, &keys.Dropped)
	return keys, err
}

// findTies returns the ties of those versions that have any. Most have none,
// so their values are compared only in a second query.
func findTies(db *state.DB, table *sqlgen.Table, versions []int64) (ties []plan.Ties, err error) {
	merged := map[int64]*plan.Ties{}
	err = db.QueryOnVersions("count-merged", table, versions, func(rows *sql.Rows) error {
		t := new(plan.Ties)
		err := rows.Scan(&t.Version, &t.Merged)
		merged[t.Version] = t
		return err
	})
	versions = slices.Sorted(maps.Keys(merged))
	if err == nil && db.Tables.Schema.DuplicateKeys != schema.DuplicateKeysLast {
		err = db.QueryOnVersions("first-conflict", table, versions, func(rows *sql.Rows) error {
			var version, loser, winner int64
			if err := rows.Scan(&version, &loser, &winner); err != nil {
				return err
			}
			merged[version].Loser, merged[version].Winner = loser, winner
			return nil
		})
	}
	for _, version := range versions {
		ties = append(ties, *merged[version])
	}
	return ties, err
}

// checkOrder looks for signs that file order picks the wrong winners. The pending versions must be stored.
func checkOrder(db *state.DB, check *plan.OrderCheck) error {
	pairs := func(query string, versions []int64) (found []plan.Pair, err error) {
		err = db.QueryOnVersions(query, db.Tables.History, versions, func(rows *sql.Rows) error {
			var pair plan.Pair
			err := rows.Scan(&pair.Earlier, &pair.Later)
			found = append(found, pair)
			return err
		})
		return found, err
	}
	successive, err := pairs("successive-versions", check.Misdated)
	if err != nil {
		return err
	}
	losing, err := pairs("losing-versions", check.Outranked)
	check.Report(successive, losing)
	return err
}

// checkRivals refuses to deliver keys that another source holds, and withdraws none. The pending versions must be stored.
func checkRivals(db *state.DB, batch *plan.Batch, contested []plan.Rival) error {
	for _, rival := range contested {
		var shared int64
		if rival.Comparable {
			args := sqlgen.Args{"table": rival.History}
			if err := db.Exec("spare-keys", args); err != nil {
				return err
			}
			if err := db.QueryRow("count-shared-keys", args, &shared); err != nil {
				return err
			}
		}
		if err := batch.JudgeSharedKeys(rival, shared); err != nil {
			return err
		}
	}
	return nil
}
