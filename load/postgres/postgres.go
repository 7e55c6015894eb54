// Package postgres lets package load fill tables in PostgreSQL 15 or later.
//
// Rows travel by binary COPY, and a source's lock is a session-level advisory
// lock. So connect to the server itself or to a pool in session mode; a pool
// in transaction mode would hand the lock to somebody else.
package postgres

import (
	"context"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// New returns the database at a URL such as postgres://user:password@host/db.
// The usual PG* variables and the password file fill in what it leaves out.
func New(url string) load.Store { return database{url: &url} }

// The URL is behind a pointer so that printing a store shows no password.
type database struct{ url *string }

const oldestVersion = 150000

func (d database) Connect(ctx context.Context, _ store.Request) (store.Conn, error) {
	config, err := pgx.ParseConfig(*d.url)
	if err != nil {
		// The driver's message may quote the password.
		return nil, &store.Error{Kind: store.Misconfigured, Err: errors.New(
			"the PostgreSQL URL is not valid: write postgres://user:password@host:5432/database, with special characters percent-encoded")}
	}
	// Statements run once or twice each, and a cached plan would go stale at the next DDL.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 30 * time.Second
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "tidemark"
	}
	session, err := store.Pin(ctx, stdlib.OpenDB(*config), explain)
	if err != nil {
		return nil, err
	}
	c := &conn{Session: session}
	if err := c.setUp(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

type conn struct {
	store.Session
	copied []byte
}

func (c *conn) setUp(ctx context.Context) error {
	var version int
	if err := c.Query(ctx, store.Into(&version), "SELECT current_setting('server_version_num')::int"); err != nil {
		return err
	}
	if version < oldestVersion {
		return &store.Error{Kind: store.Misconfigured, Err: fmt.Errorf("PostgreSQL %d has no MERGE; version 15 or later is needed", version/10000)}
	}
	// A role's own settings must not change how values are written or read.
	return c.Exec(ctx, "SET TimeZone = 'UTC'; SET DateStyle = ISO; SET extra_float_digits = 3; SET standard_conforming_strings = on")
}

func (*conn) Dialect() schema.Target { return schema.Postgres }
func (*conn) Catalog() string        { return "" }

// Lock waits in a query of its own, so that lock_timeout and statement_timeout end with it.
func (c *conn) Lock(ctx context.Context, name string, wait time.Duration) error {
	milliseconds := min(max(wait.Milliseconds(), 1), 1<<31-1)
	if err := c.Exec(ctx, fmt.Sprintf("BEGIN; SET LOCAL lock_timeout = %d; SET LOCAL statement_timeout = 0", milliseconds)); err != nil {
		return err
	}
	err := c.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_lock(%d)", lockKey(name)))
	if known, ok := errors.AsType[*pgconn.PgError](err); ok && known.Code == lockNotAvailable {
		err = store.ErrLockTimeout
	}
	if rollbackErr := c.Exec(ctx, "ROLLBACK"); err == nil {
		err = rollbackErr
	}
	return err
}

func (c *conn) Unlock(ctx context.Context, name string) error {
	return c.Exec(ctx, fmt.Sprintf("SELECT pg_advisory_unlock(%d)", lockKey(name)))
}

func lockKey(name string) int64 {
	digest := sha256.Sum256([]byte(name))
	return int64(binary.BigEndian.Uint64(digest[:]) >> 1)
}

func (c *conn) Merge(ctx context.Context, source *sqlgen.Source) (store.Changes, error) {
	var before, after store.Changes
	count := source.SQL("count-changes", nil)
	if err := c.Query(ctx, store.Into(&before.Inserted, &before.Deleted), count); err != nil {
		return store.Changes{}, err
	}
	result, err := c.SQL.ExecContext(ctx, source.SQL("merge", nil))
	if err != nil {
		return store.Changes{}, explain(err)
	}
	total, err := result.RowsAffected()
	if err != nil {
		return store.Changes{}, err
	}
	if err := c.Query(ctx, store.Into(&after.Inserted, &after.Deleted), count); err != nil {
		return store.Changes{}, err
	}
	// Triggers and cascades on the same table add to the statistics, but not to the total.
	inserted := min(after.Inserted-before.Inserted, total)
	deleted := min(after.Deleted-before.Deleted, total-inserted)
	return store.Changes{Inserted: inserted, Updated: total - inserted - deleted, Deleted: deleted}, nil
}

const lockNotAvailable = "55P03"

func explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	known, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		_, network := errors.AsType[net.Error](err)
		if network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, driver.ErrBadConn) || pgconn.SafeToRetry(err) {
			return &store.Error{Kind: store.Unreachable, Err: err}
		}
		return err
	}
	switch class := known.Code[:2]; {
	case class == "22", class == "23", known.Code == "P0001": // bad data, a constraint, a trigger's RAISE
		return &store.Error{Kind: store.Violation, Err: errors.New(strings.TrimSuffix(known.Message+": "+known.Detail, ": "))}
	case class == "08", class == "40", known.Code == "53300", known.Code == lockNotAvailable, strings.HasPrefix(known.Code, "57P0"):
		return &store.Error{Kind: store.Transient, Err: err}
	case known.Code == "42501", known.Code == "25006": // a missing privilege, a read-only transaction
		return &store.Error{Kind: store.Denied, Err: err}
	}
	return err
}
