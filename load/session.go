package load

import (
	"context"
	"time"

	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/load/internal/plan"
	"github.com/tidemark/tidemark/load/internal/state"
)

// session is the work on one source over one connection.
type session struct {
	ctx    context.Context
	loader *Loader
	source Source
	db     *state.DB
	// control is the source's row as the session found it.
	control plan.Control
}

func newSession(ctx context.Context, l *Loader, conn store.Conn, source Source) *session {
	tables := sqlgen.For(conn.Dialect(), source.Schema, sqlgen.Naming{Scratch: l.scratch, Catalog: conn.Catalog()})
	return &session{ctx: ctx, loader: l, source: source, db: state.New(ctx, conn, tables)}
}

// readState finds out which tables exist, and reads the source's control row.
func (s *session) readState() (err error) {
	if err = s.db.Describe(); err == nil {
		s.control, err = s.db.ReadControl()
	}
	return err
}

// withLock holds a lock during work. After an error the connection is closed, which releases it.
func (s *session) withLock(name string, work func() error) error {
	name = "tidemark " + s.loader.scratch + name
	err := s.loader.waitForLock(s.source.Schema.Name, func(wait time.Duration) error { return s.db.Conn.Lock(s.ctx, name, wait) })
	if err != nil {
		return err
	}
	if err := work(); err != nil {
		return err
	}
	return s.db.Conn.Unlock(s.ctx, name)
}

// planMigration says what the tables need. Loaded says whether the ledger has an applied file.
func (s *session) planMigration(loaded, fullReload bool) (migrate.Plan, error) {
	in, err := s.db.MigrationInput(s.control.Settings, loaded)
	if err != nil {
		return migrate.Plan{}, err
	}
	in.FullReload = fullReload
	return migrate.Make(in)
}

// permit refuses a migration that the loader may not make.
func (s *session) permit(migration migrate.Plan) error {
	if s.loader.NoDDL {
		return migration.WithoutDDL()
	}
	return nil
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
		return s.db.CommitAll(append(in.Upgrade, migrate.SharedTables(in)...))
	})
}
