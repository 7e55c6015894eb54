package load

import (
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// splicer stores snapshots as their changes, for a source with scd2.
type splicer struct {
	// into is the table of changes, or a verification's copy of it.
	into *sqlgen.Table
	// open is set while the temporary tables exist.
	open bool
	// spliced is set once the timeline has changed.
	spliced bool
	// replayer is set while there is a copy of the table of changes from before an edit of the manifest.
	replayer *replayer
}

// tableOf returns the table that takes a version's rows, or nil if none needs them.
func (st *stager) tableOf(v ledger.Version) *sqlgen.Table {
	switch {
	case v.State == ledger.Applied:
		return st.into
	case st.batch.KeepsRows(v):
		return st.session.db.Tables.Past
	}
	return nil
}

// openSplicer creates the temporary tables, unless they exist or the source needs none.
func (st *stager) openSplicer() error {
	if st.splicer.into == nil || st.splicer.open {
		return nil
	}
	st.splicer.open = true
	db := st.session.db
	return db.CreateTemporary(db.Tables.Past, db.Tables.Changed, db.Tables.Touched)
}

func (st *stager) spliceArgs(s plan.Splice) sqlgen.Args {
	tables, rows, past := st.session.db.Tables, st.locate(s.Parts), st.splicer.into
	switch {
	case s.Replay != nil:
		rows = []storedRows{{tables.Past, []int64{replayedVersion}}}
	case s.Changed != nil:
		rows[0].Table, past = tables.RowsOfKeys(tables.History, s.Changed), tables.RowsOfKeys(past, s.Changed)
	}
	return sqlgen.Args{"changes": st.splicer.into, "past": past, "rows": rows, "onePath": s.OnePath(), "since": s.From, "at": s.At, "next": s.Next}
}

// guardPast judges a snapshot before the last against the table as it stood at that time.
func (st *stager) guardPast(intake *plan.Intake, past plan.Splice) (*ledger.Hold, error) {
	if !st.batch.GuardsPast(past) {
		return nil, nil
	}
	var keys plan.Overlap
	err := st.session.db.QueryRow("compare-past-keys", st.spliceArgs(past), &keys.Old, &keys.New, &keys.Dropped)
	return intake.Guard(keys), err
}

// spliceDue brings the table of changes up to date with the batch.
func (st *stager) spliceDue() error {
	for _, s := range st.batch.Splices() {
		if err := st.openSplicer(); err != nil {
			return err
		}
		if err := st.splice(s); err != nil {
			return err
		}
	}
	return nil
}

func (st *stager) splice(s plan.Splice) error {
	db := st.session.db
	if s.Replay != nil {
		if err := st.splicer.replayer.stage(s); err != nil {
			return err
		}
	}
	// A late part may have given its neighbours new ranks, which decide between their rows.
	for _, v := range st.batch.Moved {
		if st.into == db.Tables.History && slices.Contains(ledger.IDs(s.Parts), v.ID) {
			if err := st.moveRank(v); err != nil {
				return err
			}
		}
	}
	steps := []string{"find-changed-keys"}
	if s.Parts.Exists() {
		steps = []string{"find-changes"}
	}
	if !s.Next.IsZero() {
		steps = append(steps, "pin-next-rows", "pin-next-absences")
	}
	if !s.Appends {
		steps = append(steps, "delete-changes")
	}
	if s.Parts.Exists() {
		steps = append(steps, "insert-changes")
	}
	if !s.Appends {
		steps = append(steps, "delete-repeats")
	}
	args := st.spliceArgs(s)
	args["table"], st.splicer.spliced = db.Tables.Changed, true
	for _, step := range append(steps, "note-touched", "empty-temporary") {
		if err := db.Exec(step, args); err != nil {
			return err
		}
	}
	switch {
	case s.Replay != nil:
	case !s.Parts.Exists() || st.locate(s.Parts)[0].Table != db.Tables.Past:
		return nil
	default:
		// These rows do not stay until the end of the batch, when the others are checked.
		if err := checkTies(db, db.Tables.Past, st.batch, st.batch.NeedTiesOf(s.Parts), st.batch.PartsToCompareOf(s.Parts)); err != nil {
			return err
		}
	}
	return db.Exec("empty-temporary", sqlgen.Args{"table": db.Tables.Past})
}

// closeSplicer updates the scd2 table of a source with snapshots, and drops the temporary tables.
func (st *stager) closeSplicer() error {
	db := st.session.db
	if st.splicer.into == nil {
		return nil
	}
	// A version's last snapshot gives it the values of its path, so a new one touches every key.
	all := st.batch.RefillsSCD2() || (st.splicer.spliced && db.Tables.Paths != nil)
	if all || st.splicer.spliced {
		if err := updateSCD2(db, st.batch, all); err != nil {
			return err
		}
	}
	if !st.splicer.open {
		return nil
	}
	for _, table := range []*sqlgen.Table{db.Tables.Past, db.Tables.Changed, db.Tables.Touched} {
		if err := db.Exec("drop-table", sqlgen.Args{"table": table}); err != nil {
			return err
		}
	}
	return nil
}
