package load

import (
	"cmp"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/origin"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
)

// This file keeps the scd2 table in line with the history, or for snapshots with the table of changes.

// updateSCD2 writes the versions of the touched keys, or of all.
func updateSCD2(db *state.DB, batch *plan.Batch, all bool) error {
	return withDates(db, batch, func() error {
		if err := db.CreateTemporary(db.Tables.Edits); err != nil {
			return err
		}
		for _, statement := range db.Tables.UpdateSCD2(all)[1:] {
			if err := db.ExecText(statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// withDates lends the database what it must know of the files in order to date their rows.
func withDates(db *state.DB, batch *plan.Batch, work func() error) error {
	table := cmp.Or(db.Tables.Dates, db.Tables.Paths)
	if table == nil {
		return work()
	}
	rows := store.NewRecords(table)
	add := addFileDates
	if table == db.Tables.Paths {
		add = addPathValues
	}
	if err := add(rows, db.Tables, batch); err != nil {
		return err
	}
	if err := db.CreateTemporary(table); err != nil {
		return err
	}
	if err := db.Insert(rows); err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return db.Exec("drop-table", sqlgen.Args{"table": table})
}

func addFileDates(rows *store.Records, _ *sqlgen.Source, batch *plan.Batch) error {
	for _, v := range batch.Ledger.InState(ledger.Applied) {
		date, err := batch.FileDate(v)
		if err != nil {
			return withPath(v.Path, err)
		}
		for _, id := range batch.RowsOf(v.ID) {
			rows.Add(id, date)
		}
	}
	return nil
}

// addPathValues adds a row for each snapshot of one file: when it ends, and what its path gives to its rows.
func addPathValues(rows *store.Records, tables *sqlgen.Source, batch *plan.Batch) error {
	source := tables.Schema
	reader, err := cell.NewBatch(source, ',')
	if err != nil {
		return err
	}
	for _, snapshot := range batch.Snapshots() {
		if !snapshot.OnePath() {
			continue
		}
		path, _ := snapshot.Parts[0].Locate(0)
		cells, err := origin.Cells(source, path)
		if err != nil {
			return err
		}
		row := []any{cmp.Or(snapshot.Next, sqlgen.EndOfTime)}
		for _, column := range tables.FromPath {
			i := source.ColumnIndex(column.Name)
			value, _ := reader.Canonical(i, string(cells[i])) // A value that is not valid has left the snapshot no row.
			row = append(row, value)
		}
		rows.Add(row...)
	}
	return nil
}
