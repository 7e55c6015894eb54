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

func (c *conn) Merge(ctx context.Context, source *sqlgen.Source) (store.Changes, error) {
	changes, err := c.merge(ctx, source)
	if err != nil {
		return changes, err
	}
	return changes, c.tryIndexes(ctx, source)
}

// tryIndexes computes the expressions of the target's indexes. DuckDB would
// wait for the commit, which a dry run or a search for a refused file never reaches.
func (c *conn) tryIndexes(ctx context.Context, source *sqlgen.Source) error {
	var expressions sql.NullString
	if err := c.Query(ctx, store.Into(&expressions), source.SQL("index-expressions", nil)); err != nil || !expressions.Valid {
		return err
	}
	if err := c.Exec(ctx, "SELECT max(hash("+expressions.String+")) FROM "+source.Target.String()); err != nil {
		return mergeError(ctx, err.Error())
	}
	return nil
}

func (c *conn) merge(ctx context.Context, source *sqlgen.Source) (changes store.Changes, err error) {
	var rows int64
	if err := c.Query(ctx, store.Into(&rows), source.SQL("count-rows", sqlgen.Args{"table": source.Target})); err != nil {
		return changes, err
	}
	if rows > 0 {
		changes, err = c.mergeByChunks(ctx, source.SQL("merge", nil))
		if errors.Is(err, errNoHandle) {
			return c.mergeByRows(ctx, source.SQL("merge", nil))
		}
		return changes, err
	}
	// In an empty table every change is an insert, so the row count is enough.
	// Leaving RETURNING on would make a large first load take half as long again.
	result, err := c.SQL.ExecContext(ctx, strings.TrimSuffix(source.SQL("merge", nil), "RETURNING merge_action;"))
	if err != nil {
		return changes, mergeError(ctx, err.Error())
	}
	changes.Inserted, err = result.RowsAffected()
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

func mergeError(ctx context.Context, message string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err := explain(errors.New(message)); store.Is(err, store.Denied) {
		return err
	}
	// An index's expression may raise any of these. So may a failure for which no row is to blame.
	kind, _, _ := strings.Cut(message, " Error")
	if slices.Contains([]string{"Constraint", "Conversion", "Out of Range", "Invalid Input", "Divide by Zero"}, kind) && !strings.Contains(message, "pending query result") {
		return &store.Error{Kind: store.Violation, Err: errors.New(message)}
	}
	return errors.New(message)
}
