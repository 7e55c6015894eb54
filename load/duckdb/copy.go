//go:build cgo

package duckdb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
)

// appender buffers rows for one table.
type appender interface {
	append(vectors []cell.Vector) error
	// close writes the buffered rows, within the open transaction.
	close() error
}

// Copy leaves its appender open until the connection is needed for something
// else, so that DuckDB stores many batches, and many small files, in one step.
func (c *conn) Copy(ctx context.Context, table *sqlgen.Table, vectors []cell.Vector) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if c.appendTable != table {
		if err := c.flush(); err != nil {
			return err
		}
		opened, err := c.newChunkAppender(table)
		if errors.Is(err, errNoHandle) {
			opened, err = c.newRowAppender(table)
		}
		if err != nil {
			return appendError(table, err)
		}
		c.appender, c.appendTable = opened, table
	}
	return appendError(table, c.appender.append(vectors))
}

// flush closes the appender, if one is open, so that statements see its rows.
func (c *conn) flush() error {
	pending, table := c.appender, c.appendTable
	if pending == nil {
		return nil
	}
	c.appender, c.appendTable = nil, nil
	return appendError(table, pending.close())
}

func appendError(table *sqlgen.Table, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("append to %s: %w", table.Name, err)
}

func (c *conn) Exec(ctx context.Context, statement string, args ...any) error {
	if err := c.flush(); err != nil {
		return err
	}
	return c.Session.Exec(ctx, statement, args...)
}

func (c *conn) Query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	if err := c.flush(); err != nil {
		return err
	}
	return c.Session.Query(ctx, each, query, args...)
}
