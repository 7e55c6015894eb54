package load

import (
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
)

// This file brings a target in line with its history, once the rows are staged.

// mergeFirst makes all of the share's changes, or all but the deletes if those come last.
func (p *share) mergeFirst() error {
	db, batch, m := p.run.session.db, p.stager.batch, p.merge
	tables := db.Tables
	if err := p.recordEndings(); err != nil {
		return err
	}
	if err := db.ExecOnVersions("delete-rows", tables.History, m.Discard); err != nil {
		return err
	}
	if !p.DeletesLast(m) {
		if err := p.deleteExtras(); err != nil {
			return err
		}
	}
	pending := store.NewRecords(tables.Pending)
	for _, id := range m.Added {
		pending.Add(tables.Name, id, false, p.run.started)
	}
	for _, id := range m.Withdrawn {
		pending.Add(tables.Name, id, true, p.run.started)
	}
	if err := db.Insert(pending); err != nil {
		return err
	}
	// This comes first, since the withdrawn rows of keys that a rival holds are about to go.
	if all := batch.RefillsSCD2(); tables.SCD2 != nil && tables.Changes == nil && (all || p.hasPending()) {
		if err := updateSCD2(db, batch, all); err != nil {
			return err
		}
	}
	if err := checkRivals(db, batch, m.Contested); err != nil {
		return err
	}
	if err := checkOrder(db, batch); err != nil {
		return err
	}
	if p.first != nil {
		return p.fillTarget()
	}
	if !p.hasPending() {
		return nil
	}

	if m.CountOrphans {
		if err := db.QueryRow("orphaned-keys", sqlgen.Args{"kept": m.Kept}, &p.effect.Orphans.FellBack, &p.effect.Orphans.Left); err != nil {
			return err
		}
	}
	if p.DeletesLast(m) {
		return p.runMerge(tables.WithoutDeletes())
	}
	return p.finishMerge()
}

// mergeLast makes the deletes that waited for the children. The whole MERGE finds only those left to do.
func (p *share) mergeLast() error {
	if err := p.deleteExtras(); err != nil || !p.hasPending() || p.first != nil {
		return err
	}
	return p.finishMerge()
}

func (p *share) hasPending() bool { return len(p.merge.Added)+len(p.merge.Withdrawn) > 0 }

// finishMerge runs the whole MERGE.
func (p *share) finishMerge() error {
	if err := p.runMerge(p.run.session.db.Tables); err != nil {
		return err
	}
	return p.clearPending()
}

// fillTarget takes the place of the MERGE for a table that this transaction has created.
func (p *share) fillTarget() error {
	if err := p.runMerge(p.first.Fill); err != nil {
		return err
	}
	if err := p.run.session.db.ExecText(p.first.AddKey); err != nil {
		return err
	}
	return p.clearPending()
}

// clearPending takes the withdrawn rows out of the history, once the target is in line.
func (p *share) clearPending() error {
	db := p.run.session.db
	if err := p.recordWithdrawnKeys(); err != nil {
		return err
	}
	if err := db.ExecOnVersions("delete-rows", db.Tables.History, p.merge.Withdrawn); err != nil {
		return err
	}
	return db.Exec("delete-own", sqlgen.Args{"table": db.Tables.Pending})
}

func (p *share) runMerge(tables *sqlgen.Source) error {
	s := p.run.session
	changes, err := s.db.Conn.Merge(s.ctx, tables)
	p.effect.Inserted += changes.Inserted
	p.effect.Updated += changes.Updated
	p.effect.Deleted += changes.Deleted
	return err
}

// deleteExtras deletes the target's rows that the MERGE cannot reach, because the history lacks their keys.
func (p *share) deleteExtras() (err error) {
	db := p.run.session.db
	for _, extras := range p.merge.Extras {
		histories := append([]*sqlgen.Table{db.Tables.History}, extras.Spare...)
		args := sqlgen.Args{"histories": histories, "among": extras.Among, "key": db.Tables.Key}
		if extras.Former {
			args["key"] = extras.Among.Columns
		}
		var count int64
		if err := db.QueryRow("count-extra", args, &count); err != nil {
			return err
		}
		if p.effect.Deleted += count; count > 0 {
			err = db.Exec("delete-extra", args)
		}
		if err == nil && extras.Former {
			err = db.Exec("delete-all", sqlgen.Args{"table": extras.Among})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
