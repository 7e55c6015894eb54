package scenarios

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// pausingFolder calls before as a run opens the file of that name.
type pausingFolder struct {
	load.Folder
	name   string
	before func()
}

func (p pausingFolder) Open(ctx context.Context, file load.File) (io.ReadCloser, error) {
	if file.Path == p.name {
		p.before()
	}
	return p.Folder.Open(ctx, file)
}

// runUntil commits file by file, and calls before when it comes to the named one.
func (f *feed) runUntil(ctx context.Context, name string, before func()) ([]load.Result, error) {
	paused := *f.Loader
	paused.From, paused.CommitBytes = pausingFolder{f.From, name, before}, 1
	return paused.Run(ctx, load.Options{})
}

func (f *feed) stopAt(name string) {
	f.t.Helper()
	ctx, stop := context.WithCancel(f.t.Context())
	defer stop()
	if results, err := f.runUntil(ctx, name, stop); !errors.Is(err, context.Canceled) || !results[0].Stopped {
		f.t.Fatalf("got %+v and %v, want a stop", results, err)
	}
}

func (f *feed) lastRunIs(outcome load.Outcome, failed bool) {
	f.t.Helper()
	if s := f.status(); s.Runs[0].Outcome != outcome || s.Failed() != failed {
		f.t.Fatalf("got %+v, want %s and failed = %t", s.Runs, outcome, failed)
	}
}

func TestStatusDuringABacklog(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, idV).put("1.csv", "id,v 1,a").put("2.csv", "id,v 2,b")
		watcher := *f.Loader
		watcher.LockTimeout = -1
		var during []load.Status
		var statusErr error
		_, err := f.runUntil(t.Context(), "2.csv", func() { during, statusErr = watcher.Status(t.Context()) })
		f.must(err)
		if db.dialect == schema.DuckDB {
			if len(during) > 0 || statusErr == nil {
				t.Fatalf("got %+v and %v from a file that is in use", during, statusErr)
			}
		} else if f.must(statusErr); during[0].Runs[0].Outcome != load.Running || during[0].Failed() || during[0].Files != 1 {
			t.Fatalf("got %+v", during)
		}
		f.lastRunIs(load.Done, false)
		db.exec("UPDATE tidemark_runs SET outcome = 'unfinished'")
		f.lastRunIs(load.Unfinished, true)
	})
}

func TestAStopIsNoFailureAndHidesNone(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, idV).put("1.csv", "id,v 1,a").put("last.csv", "id,v 0,z")
		f.stopAt("1.csv")
		if runs := f.status().Runs; len(runs) > 0 {
			t.Fatalf("a run that committed nothing is logged: %+v", runs)
		}
		f.stopAt("last.csv")
		f.table("1,a").lastRunIs(load.Stopped, false)

		lost := *f.Loader
		lost.From = load.Dir(filepath.Join(f.landing, "missing"))
		if _, err := lost.Run(t.Context(), load.Options{}); err == nil {
			t.Fatal("a missing folder was loaded")
		}
		for i := range 11 {
			f.put(fmt.Sprintf("2-%02d.csv", i), "id,v 2,b").stopAt("last.csv")
		}
		f.lastRunIs(load.Stopped, true)
		f.run("files_read=1").lastRunIs(load.Done, false)
	})
}

// readAll returns the errors of status, export, rejects and explain.
func (f *feed) readAll() []error {
	ctx := f.t.Context()
	_, statusErr := f.Status(ctx)
	_, explainErr := f.Explain(ctx, "s", "1")
	return []error{statusErr, f.Export(ctx, io.Discard, "s", load.CSV), f.ExportRejects(ctx, io.Discard, "s", load.CSV), explainErr}
}

func (f *feed) verifyNeeds(right string) {
	f.t.Helper()
	if _, err := f.Verify(f.t.Context()); err == nil || !strings.Contains(err.Error(), right) {
		f.t.Fatalf("got %v, want it to name %q", err, right)
	}
}

const idVW = "key: [id], columns: [{name: id, type: int}, {name: v, type: string}, {name: w, type: string}]"

func TestReadOnlyRoleOnPostgres(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	f := newFeed(t, db, idV).put("1.csv", "id,v 1,a x,b").run("inserted=1")
	role, name := "reader_"+strings.ToLower(rand.Text()), db.column("SELECT current_database()")
	db.exec("CREATE ROLE "+role+" LOGIN PASSWORD 'reader'", `REVOKE TEMPORARY ON DATABASE "`+name+`" FROM PUBLIC`)
	t.Cleanup(func() { db.exec("DROP OWNED BY "+role, "DROP ROLE "+role) })
	address, err := url.Parse(db.url)
	f.must(err)
	address.User = url.UserPassword(role, "reader")
	f.Store = storeAt(address.String())

	for _, err := range f.readAll() {
		if err == nil || !strings.Contains(err.Error(), "needs SELECT on") {
			t.Errorf("with no rights: %v", err)
		}
	}
	db.exec("GRANT SELECT ON ALL TABLES IN SCHEMA public TO " + role)
	f.must(errors.Join(f.readAll()...))
	f.verifyNeeds("TEMPORARY privilege")

	db.exec(`GRANT TEMPORARY ON DATABASE "` + name + `" TO ` + role)
	f.verified()

	db.exec("ALTER ROLE " + role + " SET default_transaction_read_only = on")
	f.must(errors.Join(f.readAll()...))
	f.verifyNeeds("default_transaction_read_only=off")
	query := address.Query()
	query.Set("default_transaction_read_only", "off")
	address.RawQuery = query.Encode()
	f.Store = storeAt(address.String())
	f.verified().edit(idVW)
	f.verifyNeeds("run load first")
}

func TestReadOnlyDuckDBFile(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.DuckDB)
	f := newFeed(t, db, idV).put("1.csv", "id,v 1,a x,b").run("inserted=1")
	f.must(db.file.Close())
	// The file is opened again for writing, to rehearse the new column.
	f.edit(idVW)
	f.verified()
	f.Store = storeAt(db.url + "?access_mode=read_only")
	f.verifyNeeds("run load first")

	f.edit(idV)
	f.must(os.Chmod(db.url, 0o444))
	for _, address := range []string{db.url, db.url + "?access_mode=read_only"} {
		f.Store = storeAt(address)
		f.must(errors.Join(f.readAll()...))
		f.verified()
	}
	f.Store = storeAt(db.url + ".missing?access_mode=read_only")
	f.expect(f.status(), "files=0")
}
