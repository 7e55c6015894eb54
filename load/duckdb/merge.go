//go:build cgo

package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"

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
	switch few, err := c.hasFewChanges(ctx, source, rows); {
	case err != nil:
		return store.Changes{}, err
	case few:
		return c.mergeReturning(ctx, source)
	}
	return c.mergeInPlace(ctx, source, rows)
}

// mergeInPlace works out its counts from the MERGE's total, and from the table's size before and after.
func (c *conn) mergeInPlace(ctx context.Context, source *sqlgen.Source, before int64) (changes store.Changes, err error) {
	if before > 0 && !source.NoDeletes {
		if err := c.Query(ctx, store.Into(&changes.Deleted), source.SQL("count-deletes", nil)); err != nil {
			return store.Changes{}, err
		}
	}
	result, err := c.SQL.ExecContext(ctx, source.SQL("merge", nil))
	if err != nil {
		return store.Changes{}, mergeError(ctx, err.Error())
	}
	changed, err := result.RowsAffected()
	if err != nil {
		return store.Changes{}, err
	}
	after, err := c.countRows(ctx, source)
	changes.Inserted = after - before + changes.Deleted
	changes.Updated = changed - changes.Inserted - changes.Deleted
	return changes, err
}

func (c *conn) countRows(ctx context.Context, source *sqlgen.Source) (rows int64, err error) {
	err = c.Query(ctx, store.Into(&rows), source.SQL("count-rows", sqlgen.Args{"table": source.Target}))
	return rows, err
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
