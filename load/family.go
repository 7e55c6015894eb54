package load

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// family is the runs of sources that load together. Most have one member.
//
// Locks are taken in one order, so that overlapping runs cannot deadlock:
// sources by name, then tables by name, then the shared tables.
type family struct {
	// runs have not ended yet. Parents come first.
	runs []*run
	// current is the run that is being worked on, and so the one that an error ends.
	current *run
}

// load ends every run. When one fails, the others start again without it, as
// they would after a lost connection.
func (f *family) load(ctx context.Context, c *connection) {
	for _, r := range f.runs {
		// A rename takes the former name's lock, which has no place in the order.
		if len(f.runs) > 1 && r.source.Schema.RenamedFrom != "" {
			r.err = c.session(ctx, r.source, r.begin)
		}
	}
	for f.dropEnded(ctx, c); len(f.runs) > 0; f.dropEnded(ctx, c) {
		byName := sortedBy(f.runs, func(r *run) string { return r.source.Schema.Name })
		f.current = byName[0]
		err := c.session(ctx, byName[0].source, func(s *session) error { return f.attempt(byName, []*session{s}) })
		f.current.err = err
	}
}

func (f *family) dropEnded(ctx context.Context, c *connection) {
	f.runs = slices.DeleteFunc(f.runs, func(r *run) bool {
		ended := r.done || r.err != nil
		if ended {
			r.end(ctx, c)
		}
		return ended
	})
}

// attempt opens the sessions that are still missing, and then does whatever an
// earlier attempt has not committed.
func (f *family) attempt(byName []*run, sessions []*session) error {
	if len(sessions) < len(byName) {
		f.current = byName[len(sessions)]
		first := sessions[0]
		s := newSession(first.ctx, first.loader, first.db.Conn, f.current.source)
		return s.withLock(sourceLock(s.source), func() error {
			if err := s.readState(); err != nil {
				return err
			}
			return f.attempt(byName, append(sessions, s))
		})
	}
	done := func(r *run) bool { return r.done }
	open := slices.DeleteFunc(slices.Clone(f.runs), done)
	if err := f.each(open, func(r *run) error { return r.begin(sessions[slices.Index(byName, r)]) }); err != nil {
		return err
	}
	if open = slices.DeleteFunc(open, done); len(open) == 0 {
		return nil
	}
	return f.withTables(sortedBy(open, tableLock), func() error {
		if err := f.each(open, (*run).prepare); err != nil {
			return err
		}
		return f.apply(open)
	})
}

// tableLock keeps two sources that share a table from overlooking each other's keys.
func tableLock(r *run) string {
	return "table " + strings.ToLower(r.session.db.Tables.Target.Name.Name)
}

func (f *family) withTables(runs []*run, work func() error) error {
	if len(runs) == 0 {
		return work()
	}
	f.current = runs[0]
	return runs[0].session.withLock(tableLock(runs[0]), func() error { return f.withTables(runs[1:], work) })
}

// each calls do for the runs in turn, until it fails.
func (f *family) each(runs []*run, do func(*run) error) error {
	for _, f.current = range runs {
		if err := do(f.current); err != nil {
			return err
		}
	}
	return nil
}

func sortedBy(runs []*run, name func(*run) string) []*run {
	return slices.SortedFunc(slices.Values(runs), func(a, b *run) int { return cmp.Compare(name(a), name(b)) })
}
