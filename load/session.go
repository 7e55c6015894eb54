package load

import (
	"context"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/erased"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
	"github.com/tidemark/tidemark/schema"
)

// session is the work on one source over one connection.
type session struct {
	ctx    context.Context
	loader *Loader
	source Source
	conn   store.Conn
	db     *state.DB
	// control is the source's row as the session found it.
	control plan.Control
	// sharers are the table's other sources, and erased is what no run may bring back. A plan finds out both.
	sharers []state.Sharer
	erased  *erased.Set
	// heir is set while db and control are those of the source's former name.
	heir *heir
}

func newSession(ctx context.Context, l *Loader, conn store.Conn, source Source) *session {
	s := &session{ctx: ctx, loader: l, source: source, conn: conn}
	s.db = s.open(source.Schema.Name)
	return s
}

// open returns the source's view of the state that is stored under a name.
func (s *session) open(name string) *state.DB {
	naming := sqlgen.Naming{Scratch: s.loader.scratch, Catalog: s.conn.Catalog(), FallbackSchema: s.conn.Traits().FallbackSchema, Source: name}
	return state.New(s.ctx, s.conn, sqlgen.For(s.conn.Dialect(), s.source.Schema, naming))
}

// readState finds out which tables exist, and reads the source's control row.
func (s *session) readState() (err error) {
	if s.heir != nil {
		s.db, s.heir = s.heir.db, nil
	}
	if err := s.db.Describe(); err != nil {
		return err
	}
	if s.control, err = s.db.ReadControl(); err != nil {
		return err
	}
	return s.followRename()
}

// indexesFirst reports whether staged rows need their index from the start,
// because each file's rows are looked up before the next is read.
func (s *session) indexesFirst() bool {
	return s.source.Schema.DuplicateKeys == schema.DuplicateKeysHold
}

// withLock holds a lock during work. After an error the connection is closed, which releases it.
func (s *session) withLock(name string, work func() error) error {
	name = "tidemark " + s.loader.scratch + name
	err := s.loader.waitForLock(s.source.Schema.Name, func(wait time.Duration) error { return s.conn.Lock(s.ctx, name, wait) })
	if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return s.conn.Unlock(s.ctx, name)
}

// prepareSharedTables creates or upgrades the tables that all sources have in
// common. Another source's run may be doing the same, so it takes a lock of its
// own, and then looks again.
func (s *session) prepareSharedTables() error {
	return s.withLock("shared tables", func() error {
		if err := s.db.Describe(); err != nil {
			return err
		}
		in, err := s.db.SharedInput()
		if err != nil {
			return err
		}
		if err := s.db.CommitAll(append(in.Upgrade, migrate.SharedTables(in)...)); err != nil {
			return err
		}
		return s.db.Describe()
	})
}
