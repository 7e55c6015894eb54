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

func (c *conn) merge(ctx context.Context, source *sqlgen.Source) (store.Changes, error) {
	rows, err := c.countRows(ctx, source)
	if err != nil {
		return store.Changes{}, err
	}
	if source.NoDeletes {
		return c.upsert(ctx, source, rows)
	}
	merge := source.SQL("merge", nil)
	if rows == 0 {
		// In an empty table every change is an insert, so the row count is enough.
		// Leaving RETURNING on would make a large load take half as long again. The INSERT for a new table has none.
		inserted, err := c.execMerge(ctx, strings.TrimSuffix(merge, "RETURNING merge_action;"))
		return store.Changes{Inserted: inserted}, err
	}
	early, err := c.upsertIfReferenced(ctx, source, rows)
	if err != nil {
		return early, err
	}
	changes, err := c.mergeByChunks(ctx, merge)
	if errors.Is(err, errNoHandle) {
		changes, err = c.mergeByRows(ctx, merge)
	}
	return changes.Plus(early), err
}

func (c *conn) countRows(ctx context.Context, source *sqlgen.Source) (rows int64, err error) {
	err = c.Query(ctx, store.Into(&rows), source.SQL("count-rows", sqlgen.Args{"table": source.Target}))
	return rows, err
}

func (c *conn) execMerge(ctx context.Context, merge string) (changed int64, err error) {
	result, err := c.SQL.ExecContext(ctx, merge)
	if err != nil {
		return 0, mergeError(ctx, err.Error())
	}
	return result.RowsAffected()
}

// upsert runs a MERGE without deletes, on a table that has so many rows.
func (c *conn) upsert(ctx context.Context, source *sqlgen.Source, before int64) (store.Changes, error) {
	changed, err := c.execMerge(ctx, source.SQL("merge", nil))
	if err != nil {
		return store.Changes{}, err
	}
	after, err := c.countRows(ctx, source)
	return store.Changes{Inserted: after - before, Updated: changed - (after - before)}, err
}

// upsertIfReferenced leaves the whole MERGE no update to make, if a foreign key
// points to the table. With RETURNING an update is a delete and an insert,
// which the foreign key would refuse.
func (c *conn) upsertIfReferenced(ctx context.Context, source *sqlgen.Source, rows int64) (store.Changes, error) {
	if !source.Referenced {
		return store.Changes{}, nil
	}
	var referring int64
	if err := c.Query(ctx, store.Into(&referring), source.SQL("count-referring-tables", nil)); err != nil || referring == 0 {
		return store.Changes{}, err
	}
	return c.upsert(ctx, source.WithoutDeletes(), rows)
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
