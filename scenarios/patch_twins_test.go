package scenarios

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"math"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
)

// twins loads one folder into two databases, of which the first stores every file whole and the second patches all that it can.
type twins struct {
	*feed
	sides [2]*twin
	now   time.Time
	// story tells what has been done, for a failure's message.
	story []string
}

type twin struct {
	*load.Loader
	db *database
	traffic
	// seen gathers the warnings and results since the last comparison.
	seen bytes.Buffer
}

func newTwins(t *testing.T, whole, patched *database) *twins {
	w := &twins{feed: newFeed(t, nil, ""), now: time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)}
	w.Now = func() time.Time { return w.now }
	w.sides = [2]*twin{{db: whole}, {db: patched}}
	for _, s := range w.sides {
		for table := range strings.FieldsSeq(s.db.tables("child%") + " " + s.db.tables("s") + " " + s.db.tables("s_scd2") + " " + s.db.tables("tidemark%")) {
			s.db.exec("DROP TABLE " + table)
		}
	}
	return w
}

func (w *twins) tell(format string, args ...any) {
	w.story = append(w.story, fmt.Sprintf(format, args...))
}

// accidents are what two runs of the same command may differ in. A run's ID keeps its time. The size of the history may be an estimate.
var accidents = regexp.MustCompile(`(\d{8}T\d{6}Z)-\w{8}|time=\S+|"seconds": [\d.e-]+|"size": \{[^}]*\}`)

// alike does something on both sides, and fails unless they see the same.
func (w *twins) alike(what string, do func(*twin)) {
	w.t.Helper()
	var running sync.WaitGroup
	for i, s := range w.sides {
		loader := *w.Loader
		loader.Store = patching{watched{s.db, &s.traffic}, []int64{math.MaxInt64, 1}[i]}
		loader.Logger, s.Loader = slog.New(slog.NewTextHandler(&s.seen, nil)), &loader
		s.seen.Reset()
		running.Go(func() { do(s) })
	}
	running.Wait()
	lines := func(s *twin) []string { return strings.Split(accidents.ReplaceAllString(s.seen.String(), "$1"), "\n") }
	if diff := cmp.Diff(lines(w.sides[0]), lines(w.sides[1])); diff != "" {
		w.fail("%s differs (-whole +patched):\n%s", what, diff)
	}
}

func (w *twins) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("after\n%s\n\n%s", strings.Join(w.story, "\n"), fmt.Sprintf(format, args...))
}

func (s *twin) see(result any, err error) {
	text, _ := json.MarshalIndent(result, "", " ")
	fmt.Fprintf(&s.seen, "%s\nerror: %v\n", text, err)
}

// command runs one an hour after the last, and reports whether it succeeded.
func (w *twins) command(what string, do func(context.Context, *load.Loader) (any, error)) (done bool) {
	w.t.Helper()
	w.tell("%s", what)
	w.now = w.now.Add(time.Hour)
	w.alike(what, func(s *twin) {
		result, err := do(w.t.Context(), s.Loader)
		if s.see(result, err); s == w.sides[0] {
			if done = err == nil; !done {
				w.tell("  %v", err)
			}
		}
	})
	return done
}

func (w *twins) load(options load.Options) bool {
	w.t.Helper()
	return w.command(fmt.Sprintf("load %+v", options), func(ctx context.Context, l *load.Loader) (any, error) { return l.Run(ctx, options) })
}

func (w *twins) verifyBoth() {
	w.t.Helper()
	w.command("verify", func(ctx context.Context, l *load.Loader) (any, error) { return l.Verify(ctx) })
}

// execute runs a statement of the user's, which may fail.
func (w *twins) execute(statement string) {
	w.t.Helper()
	w.command(statement, func(ctx context.Context, l *load.Loader) (any, error) {
		conn, err := l.Store.Connect(ctx, store.Request{Wait: time.Minute, Commits: true})
		if err != nil {
			return nil, err
		}
		defer conn.Close()
		return conn.Exec(ctx, statement) == nil, nil
	})
}

// borrowed lends out one connection, since connecting takes longer than a look at the tables does.
type borrowed struct{ store.Conn }

func (b borrowed) Connect(context.Context, store.Request) (store.Conn, error) { return b, nil }
func (borrowed) Close() error                                                 { return nil }

// strays count what a patch must not leave behind.
var strays = []string{
	`SELECT count(*) FROM tidemark_fingerprints AS p WHERE NOT EXISTS (SELECT 1 FROM tidemark_files AS f
		WHERE f.datasource_id = p.datasource_id AND f.state = 'applied' AND f.note LIKE concat('%"segments":%"id":', p.version, '%'))`,
	`SELECT count(*) FROM tidemark_history_$s WHERE _tm_version NOT IN (SELECT version FROM tidemark_files WHERE datasource_id = '$s' AND state = 'applied')`,
	`SELECT count(*) FROM tidemark_rejects WHERE datasource_id = '$s' AND version NOT IN (SELECT version FROM tidemark_files WHERE datasource_id = '$s')`,
	`SELECT count(*) FROM tidemark_lines AS l FULL JOIN (SELECT * FROM tidemark_files WHERE state = 'applied' AND note LIKE '%"mapped":true%') AS f
		ON f.datasource_id = l.datasource_id AND f.version = l.version WHERE f.version IS NULL OR l.version IS NULL`,
}

// look compares all that can be seen without the files. Of each source it explains the keys that pick chooses.
func (w *twins) look(pick func(keys [][]string) [][]string) {
	w.t.Helper()
	ctx := w.t.Context()
	w.alike("what is stored", func(s *twin) {
		conn := s.db.connect()
		defer conn.Close()
		query := func(query string) (values []string) {
			// Before the first load there are no tables.
			_ = conn.Query(ctx, func(rows *sql.Rows) error {
				values = append(values, "")
				return rows.Scan(&values[len(values)-1])
			}, query)
			return values
		}
		s.Store = borrowed{conn}
		s.see(s.Status(ctx))
		for _, source := range s.Sources {
			name := source.Schema.Name
			for _, export := range []func(context.Context, io.Writer, string, load.Format) error{s.Export, s.ExportSCD2, s.ExportRejects, s.ExportFiles} {
				s.see(nil, export(ctx, &s.seen, name, load.CSV))
			}
			s.see(query("SELECT concat(id, ',', v, ',', n) FROM tidemark_history_"+name+" ORDER BY 1"), nil)
			s.see(query("SELECT concat(id, ',', loaded) FROM "+name+" ORDER BY 1"), nil)
			for _, stray := range strays {
				// The side that stores files whole has none, so any is a difference.
				s.see(map[string]any{stray: query(strings.ReplaceAll(stray, "$s", name))}, nil)
			}
			var keys [][]string
			stored := "SELECT concat(" + strings.Join(source.Schema.Key, ", '\x1f', ") + ", '') FROM tidemark_history_" + name
			for _, key := range query(stored + " UNION SELECT row_key FROM tidemark_withdrawn_keys WHERE datasource_id = '" + name + "' ORDER BY 1") {
				keys = append(keys, strings.Split(key, "\x1f"))
			}
			s.see(keys, nil)
			for _, key := range pick(keys) {
				s.see(s.Explain(ctx, name, key...))
			}
		}
	})
}

func everyKey(keys [][]string) [][]string { return keys }
