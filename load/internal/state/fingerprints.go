package state

import (
	"database/sql"
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/patch"
)

// ReadFingerprints fills an index with those of a version. It returns [patch.ErrUnfit] if they are not all there.
func (db *DB) ReadFingerprints(v ledger.Version, index *patch.Index) error {
	var unfit error
	for _, segment := range slices.Backward(v.Segments) {
		err := db.Query("read-fingerprints", sqlgen.Args{"version": segment.ID}, func(rows *sql.Rows) error {
			var page patch.Page
			err := store.Scan(rows, &page.Added, &page.Removed)
			if err == nil && unfit == nil {
				unfit = index.AddPage(page, segment.Shift)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if unfit != nil {
		return unfit
	}
	return index.End()
}

// DeleteFingerprints deletes some segments.
func (db *DB) DeleteFingerprints(segments []int64) error {
	return db.ExecOnVersions("delete-versions", db.Tables.Fingerprints, segments)
}
