package state

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/schema"
)

// ReadControl returns the source's control row, or the zero value.
func (db *DB) ReadControl() (c plan.Control, err error) {
	if !db.Catalog.Has(db.Tables.Control) {
		return c, nil
	}
	err = db.Query("read-own", sqlgen.Args{"table": db.Tables.Control}, func(rows *sql.Rows) error {
		var lastTime sql.Null[time.Time]
		var lastID sql.Null[int64]
		var settings string
		if err := store.Scan(rows, &lastTime, &lastID, new(any), new(any), new(any), &settings, &c.LastContent, &c.Late, &c.Worst); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(settings), &c.Settings); err != nil {
			return fmt.Errorf("%s: the settings column is damaged: %w", db.Tables.Control.Name, err)
		}
		switch {
		case c.Settings.Mark != migrate.SettingsOf(db.Tables.Schema).Mark:
			c.Late, c.Worst = 0, 0 // A mark that followed something else says nothing about the new column.
		case lastTime.Valid:
			c.Mark = ledger.Mark{Value: lastTime.V.UnixMicro(), Set: true}
		default:
			c.Mark = ledger.Mark{Value: lastID.V, Set: lastID.Valid}
		}
		c.Mark.Kind = ledger.MarkKind(db.Tables.Schema)
		return nil
	})
	return c, err
}

func (db *DB) writeControl(c plan.Control, runID string, now time.Time) error {
	settings, err := json.Marshal(c.Settings)
	if err != nil {
		return err
	}
	lastTime := sql.Null[int64]{V: c.Mark.Value, Valid: c.Mark.Set && c.Mark.Kind != schema.Int}
	lastID := sql.Null[int64]{V: c.Mark.Value, Valid: c.Mark.Set && c.Mark.Kind == schema.Int}
	row := store.NewRecords(db.Tables.Control)
	row.Add(db.Tables.Name, lastTime, lastID, now, runID, int64(sqlgen.FormatVersion), string(settings), c.LastContent, c.Late, c.Worst)
	if err := db.Exec("delete-own", sqlgen.Args{"table": row.Table}); err != nil {
		return err
	}
	return db.Insert(row)
}

// Write stores the ledger, the control row and the run log's entry, in the open transaction.
func (db *DB) Write(before, after plan.State, now time.Time) error {
	if err := db.writeLedger(before.Ledger.DiffTo(after.Ledger)); err != nil {
		return err
	}
	if err := db.writeControl(after.Control, after.Record.RunID, now); err != nil {
		return err
	}
	return db.WriteRun(after.Record)
}
