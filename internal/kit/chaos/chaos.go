// Package chaos makes a real database fail at a chosen step of a run.
package chaos

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
)

// ErrCrash is the failure that a [Store] injects.
var ErrCrash = errors.New("injected failure")

// Store counts the statements and bulk copies sent to a database, and cuts the
// connection right after one of them: its effect stays, but its answer is lost.
// It serves one goroutine.
type Store struct {
	Database store.Connector
	// FailAt is the step to fail at, from 1; 0 only counts.
	FailAt int
	// Recovers makes it a dropped connection, after which the database answers
	// again. Otherwise it is a crash, and every later step fails too.
	Recovers bool
	// After, if set, is called with the start of each step once the database has taken it.
	After func(step string)
	// Steps holds the start of each step so far.
	Steps []string
}

// Failed reports whether the failure has happened.
func (s *Store) Failed() bool { return s.FailAt > 0 && len(s.Steps) >= s.FailAt }

// Connect implements [store.Connector].
func (s *Store) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	if s.Failed() && !s.Recovers {
		return nil, ErrCrash
	}
	inner, err := s.Database.Connect(ctx, request)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: inner, plan: s}, nil
}

type conn struct {
	store.Conn
	plan *Store
	cut  bool
}

func (c *conn) step(what string, do func() error) error {
	if !c.cut {
		first, _, _ := strings.Cut(what, "\n")
		c.plan.Steps = append(c.plan.Steps, first)
		err := do()
		if c.plan.After != nil {
			c.plan.After(first)
		}
		if len(c.plan.Steps) != c.plan.FailAt {
			return err
		}
		c.cut = true
	}
	if c.plan.Recovers {
		return &store.Error{Kind: store.Transient, Err: ErrCrash}
	}
	return ErrCrash
}

func (c *conn) Lock(ctx context.Context, name string, wait time.Duration) error {
	return c.step("lock", func() error { return c.Conn.Lock(ctx, name, wait) })
}

func (c *conn) Unlock(ctx context.Context, name string) error {
	return c.step("unlock", func() error { return c.Conn.Unlock(ctx, name) })
}

func (c *conn) Exec(ctx context.Context, statement string, args ...any) error {
	if statement == "" {
		return nil
	}
	return c.step(statement, func() error { return c.Conn.Exec(ctx, statement, args...) })
}

func (c *conn) Query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	return c.step(query, func() error { return c.Conn.Query(ctx, each, query, args...) })
}

func (c *conn) Copy(ctx context.Context, table *sqlgen.Table, vectors []cell.Vector) error {
	return c.step("copy into "+table.Name.Name, func() error { return c.Conn.Copy(ctx, table, vectors) })
}

func (c *conn) Fetch(ctx context.Context, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
	return c.step("fetch from "+table.Name.Name, func() error { return c.Conn.Fetch(ctx, table, version, each) })
}

func (c *conn) Merge(ctx context.Context, source *sqlgen.Source) (changes store.Changes, err error) {
	err = c.step("merge", func() (err error) {
		changes, err = c.Conn.Merge(ctx, source)
		return err
	})
	return changes, err
}
