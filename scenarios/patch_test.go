package scenarios

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

// patching is a database that stores a file as a patch from another size on than the usual one.
type patching struct {
	store.Connector
	leastRows int64
}

func (p patching) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	conn, err := p.Connector.Connect(ctx, request)
	return patchingConn{conn, p.leastRows}, err
}

type patchingConn struct {
	store.Conn
	leastRows int64
}

func (c patchingConn) Traits() store.Traits {
	traits := c.Conn.Traits()
	traits.LeastPatchRows = c.leastRows
	return traits
}

// traffic counts the rows that are copied to the history and read back, and the statements that only a patch runs.
type traffic struct{ copied, fetched, patches int }

// watched is a database whose traffic is counted.
type watched struct {
	store.Connector
	*traffic
}

func (w watched) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	conn, err := w.Connector.Connect(ctx, request)
	return watchedConn{conn, w.traffic}, err
}

type watchedConn struct {
	store.Conn
	*traffic
}

func (c watchedConn) Exec(ctx context.Context, statement string, args ...any) error {
	if strings.Contains(statement, "_tm_line = _tm_line +") || (strings.Contains(statement, "= -_tm_version") && strings.Contains(statement, "_tm_line")) {
		c.patches++
	}
	return c.Conn.Exec(ctx, statement, args...)
}

func (c watchedConn) Copy(ctx context.Context, table *sqlgen.Table, vectors []cell.Vector) error {
	if strings.HasPrefix(table.Name.Name, "tidemark_history") {
		c.copied += vectors[0].Len()
	}
	return c.Conn.Copy(ctx, table, vectors)
}

func (c watchedConn) Fetch(ctx context.Context, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
	return c.Conn.Fetch(ctx, table, version, func(vectors []cell.Vector) error {
		c.fetched += vectors[0].Len()
		return each(vectors)
	})
}

// lineOf checks where the winner of a key stands, given as "a.csv:2".
func (f *feed) lineOf(key, want string) *feed {
	f.t.Helper()
	e, err := f.Explain(f.t.Context(), f.Sources[0].Schema.Name, key)
	if f.must(err); len(e.Versions) == 0 || fmt.Sprintf("%s:%d", e.Versions[0].File, e.Versions[0].Line) != want {
		f.t.Errorf("key %s has the rows %+v, want the first at %s", key, e.Versions, want)
	}
	return f
}

func TestLargeFilesSendOnlyTheirChangedRows(t *testing.T) {
	const rows = 6000
	first := numbered(rows, "a")
	changed := strings.NewReplacer(" 10,a ", " ", " 20,a ", " 20,b ", " 30,a ", " 30,a 7000,new 7001,new ").Replace(first)
	for name, c := range map[string]struct {
		settings, path, lines, counts string
		copied, fetched, lineOf100    int
	}{
		"a grown file": {"", "1.csv", first + " 7000,new 7001,new", "inserted=2 updated=0 deleted=0", 2, 0, 101},
		"a correction": {"", "1.csv", changed, "inserted=2 updated=1 deleted=1", 3, rows, 102},
		"a snapshot":   {"snapshot: true, ", "2.csv", changed, "inserted=2 updated=1 deleted=1", 3, rows, 102},
	} {
		t.Run(name, func(t *testing.T) {
			eachDatabase(t, func(t *testing.T, db *database) {
				var sent traffic
				f := newFeed(t, watched{db, &sent}, c.settings+idV).put("1.csv", first).run("")
				sent = traffic{}
				// A server has stored the rows' fingerprints.
				fetched := c.fetched
				if db.dialect != schema.DuckDB {
					fetched = 0
				}
				if f.put(c.path, c.lines).run(c.counts); sent.copied != c.copied || sent.fetched != fetched {
					t.Errorf("%d rows were sent and %d read back, want %d and %d", sent.copied, sent.fetched, c.copied, fetched)
				}
				f.lineOf("100", fmt.Sprint(c.path, ":", c.lineOf100)).idle().verified()
			})
		})
	}
}
