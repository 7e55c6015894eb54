package state

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// ReadRivals returns the other sources in this state schema that hold rows for the same table.
func (db *DB) ReadRivals() (rivals []plan.Rival, err error) {
	others, err := db.sourcesOfTarget()
	if err != nil {
		return nil, err
	}
	own := migrate.SettingsOf(db.Tables.Schema)
	for _, other := range others {
		theirs := New(db.ctx, db.Conn, other.settings.Tables(db.Tables, other.name))
		if err := theirs.Describe(); err != nil {
			return nil, err
		}
		files, err := theirs.ReadLedger()
		if err != nil {
			return nil, err
		}
		rival := plan.Rival{Name: other.name, History: theirs.Tables.History, Comparable: other.settings.HasKeyOf(own)}
		for _, v := range files.InState(ledger.Applied) {
			if v.Accepted > 0 {
				rival.Hashes = append(rival.Hashes, v.Hash)
			}
		}
		if len(rival.Hashes) > 0 && theirs.Catalog.Has(rival.History) {
			rivals = append(rivals, rival)
		}
	}
	return rivals, nil
}

type storedSource struct {
	name     string
	settings migrate.Settings
}

// sourcesOfTarget returns the other stored sources whose table is this one's.
func (db *DB) sourcesOfTarget() (found []storedSource, err error) {
	if !db.Catalog.Has(db.Tables.Control) {
		return nil, nil
	}
	source, same := db.Tables.Schema, db.Tables.Dialect.SameName
	var namesakes []storedSource
	err = db.Query("read-others", nil, func(rows *sql.Rows) error {
		var other storedSource
		var text string
		if err := store.Scan(rows, &other.name, &text); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(text), &other.settings); err != nil {
			return fmt.Errorf("%s: the settings of %s are damaged: %w", db.Tables.Control.Name, other.name, err)
		}
		if other.name != source.Name && same(other.settings.Table, source.Table.Name) {
			namesakes = append(namesakes, other)
		}
		return nil
	})
	if err != nil || len(namesakes) == 0 {
		return nil, err
	}
	var fallback sql.Null[string]
	if err := db.QueryRow("default-schema", nil, &fallback); err != nil {
		return nil, err
	}
	ours := db.Tables.Target.Name
	for _, other := range namesakes {
		// Scratch tables have other names than the manifest's.
		theirs := other.settings.Tables(db.Tables, other.name).Target.Name
		if same(theirs.Name, ours.Name) && same(cmp.Or(theirs.Schema, fallback.V), cmp.Or(ours.Schema, fallback.V)) {
			found = append(found, other)
		}
	}
	return found, nil
}

// TargetEmptied reports whether the target has none of the rows that the
// history says it should. If shared is set, other sources' rows do not count.
func (db *DB) TargetEmptied(shared bool) (bool, error) {
	var filled, winners int64
	if err := db.QueryRow("has-row", sqlgen.Args{"own": shared}, &filled); err != nil || filled > 0 {
		return false, err
	}
	err := db.QueryRow("count-winners", nil, &winners)
	return winners > 0, err
}
