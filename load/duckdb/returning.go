//go:build cgo

package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
)

// This file merges a few changes into a large table. With RETURNING, DuckDB makes each update
// a delete and an insert. That spares it writing every row group again that has an updated row.

const (
	// rowsPerUpdate is how many rows are written again for the cost of one such update.
	rowsPerUpdate = 200
	// mostReturned stays well clear of a fault: of 250,000 updates, DuckDB 2.0 leaves some out of the result.
	mostReturned = 50_000
)

// hasFewChanges reports whether RETURNING pays, and is safe. A foreign key would refuse its deletes.
func (c *conn) hasFewChanges(ctx context.Context, source *sqlgen.Source, rows int64) (bool, error) {
	clashes := slices.ContainsFunc(source.Target.Columns, func(c sqlgen.Column) bool { return strings.EqualFold(c.Name, "merge_action") })
	if rows < rowsPerUpdate || source.NoDeletes || clashes {
		return false, nil
	}
	var matched, referring int64
	err := c.Query(ctx, store.Into(&matched, &referring), source.SQL("count-matches", nil))
	return referring == 0 && matched <= min(mostReturned, rows/rowsPerUpdate), err
}

func (c *conn) mergeReturning(ctx context.Context, source *sqlgen.Source) (store.Changes, error) {
	merge := strings.TrimSuffix(source.SQL("merge", nil), ";") + "\nRETURNING merge_action;"
	changes, err := c.mergeByChunks(ctx, merge)
	if errors.Is(err, errNoHandle) {
		return c.mergeByRows(ctx, merge)
	}
	return changes, err
}

// mergeByRows is the fallback: it counts the MERGE's actions through database/sql.
func (c *conn) mergeByRows(ctx context.Context, merge string) (changes store.Changes, err error) {
	err = c.Query(ctx, func(rows *sql.Rows) error {
		var action string
		if err := rows.Scan(&action); err != nil {
			return err
		}
		countAction(action[0], &changes)
		return nil
	}, merge)
	if err != nil {
		err = mergeError(ctx, err.Error())
	}
	return changes, err
}

// mergeByChunks is the fast path: it counts the MERGE's actions a chunk at a
// time, without the allocation that database/sql makes for each row.
func (c *conn) mergeByChunks(ctx context.Context, merge string) (changes store.Changes, err error) {
	err = c.withHandle(func(handle mapping.Connection) error {
		interrupted := make(chan struct{})
		stop := context.AfterFunc(ctx, func() {
			mapping.Interrupt(handle)
			close(interrupted)
		})
		defer func() {
			if !stop() {
				<-interrupted
			}
		}()

		var result mapping.Result
		defer mapping.DestroyResult(&result)
		if mapping.Query(handle, merge, &result) == mapping.StateError {
			return mergeError(ctx, mapping.ResultError(&result))
		}
		for chunk := mapping.FetchChunk(result); chunk.Ptr != nil; chunk = mapping.FetchChunk(result) {
			countActions(chunk, &changes)
			mapping.DestroyDataChunk(&chunk)
		}
		return nil
	})
	return changes, err
}

func countActions(chunk mapping.DataChunk, changes *store.Changes) {
	actions := mapping.VectorGetData(mapping.DataChunkGetVector(chunk, 0))
	for _, action := range unsafe.Slice((*inlineString)(actions), mapping.DataChunkGetSize(chunk)) {
		countAction(action.inline[0], changes)
	}
}

// countAction takes the first letter of INSERT, UPDATE or DELETE.
func countAction(initial byte, changes *store.Changes) {
	switch initial {
	case 'I':
		changes.Inserted++
	case 'U':
		changes.Updated++
	case 'D':
		changes.Deleted++
	}
}
