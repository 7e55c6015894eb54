package state

import (
	"fmt"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/patch"
	"github.com/tidemark/tidemark/load/internal/plan"
)

// ReadLines returns the map of a stored version's lines.
func (db *DB) ReadLines(v ledger.Version) (lines patch.Lines, err error) {
	if !v.Storage.Mapped {
		return lines, nil
	}
	var text string
	if err := db.QueryRow("read-lines", sqlgen.Args{"version": v.ID}, &text); err != nil {
		return lines, err
	}
	if lines, err = patch.DecodeLines(text); err != nil || lines.Plain() {
		return lines, fmt.Errorf("%s has lost the lines of %s: restore that table, or run load --full-reload", db.Tables.Lines.Name, v.Path)
	}
	return lines, nil
}

// WriteLines deletes the maps of some versions, and stores those of the patches.
func (db *DB) WriteLines(stale []int64, patches []*plan.Patch) error {
	if err := db.ExecOnVersions("delete-lines", db.Tables.Lines, stale); err != nil {
		return err
	}
	rows := store.NewRecords(db.Tables.Lines)
	for _, p := range patches {
		if p.Lines != "" {
			rows.Add(db.Tables.Name, p.Old.ID, p.Lines)
		}
	}
	return db.Insert(rows)
}

// LineFinder finds the lines of stored rows in their files, and reads each version's map once.
type LineFinder struct {
	db   *DB
	maps map[int64]*patch.Lines
}

// LineFinder returns one that has read nothing yet.
func (db *DB) LineFinder() LineFinder { return LineFinder{db, map[int64]*patch.Lines{}} }

// Find returns the line in the file of a version's row.
func (f LineFinder) Find(v ledger.Version, stored int64) (int64, error) {
	if f.maps[v.ID] == nil {
		lines, err := f.db.ReadLines(v)
		if err != nil {
			return 0, err
		}
		f.maps[v.ID] = &lines
	}
	return f.maps[v.ID].Line(stored), nil
}

// SwapRejects follows the swap of a patch's two IDs.
func (db *DB) SwapRejects(p *plan.Patch) error {
	// Each move is from one number to another, or to 0 for none.
	var moves [][2]int64
	switch {
	case p.Old.Rejected > 0 && p.OldStays:
		moves = [][2]int64{{p.Old.ID, -p.Old.ID}, {p.New.ID, p.Old.ID}, {-p.Old.ID, p.New.ID}}
	case p.Old.Rejected+p.New.Rejected > 0:
		moves = [][2]int64{{p.Old.ID, 0}, {p.New.ID, p.Old.ID}}
	}
	for _, move := range moves {
		from, to := move[0], move[1]
		if to != 0 {
			if err := db.Exec("copy-rejects", sqlgen.Args{"version": from, "number": to}); err != nil {
				return err
			}
		}
		if err := db.ExecOnVersions("delete-versions", db.Tables.Rejects, []int64{from}); err != nil {
			return err
		}
	}
	return nil
}
