package command

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/store"
)

// Scratch makes empty databases like the one that the user names, whose own tables are
// never read or changed: a command names its tables itself, so only a whole database
// keeps them apart from the real ones.
type Scratch struct {
	URL  string
	Open func(url string) (store.Connector, error)
}

// New returns an empty database, and the function that removes it. A DuckDB file is put in dir.
func (s Scratch) New(ctx context.Context, dir string) (_ *Database, drop func(context.Context) error, err error) {
	database := &Database{Wait: time.Minute}
	if file, ok := strings.CutPrefix(s.URL, "duckdb:"); ok {
		// The name stays, since DuckDB calls its catalog after the file.
		file, _, _ = strings.Cut(file, "?")
		database.URL = "duckdb:" + filepath.Join(dir, filepath.Base(file))
		database.Store, err = s.Open(database.URL)
		return database, func(context.Context) error { return nil }, err
	}
	name := "tidemark_scratch_" + strings.ToLower(rand.Text()[:12])
	if database.URL, err = withDatabase(s.URL, name); err != nil {
		return nil, nil, err
	}
	if database.Store, err = s.Open(database.URL); err != nil {
		return nil, nil, err
	}
	// An interrupt must not leave it open whether the database was made.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := s.exec(creating, "CREATE DATABASE "+name); err != nil {
		return nil, nil, refusal.Errorf("with --run each scenario needs a new database, so that your own tables are left alone, and none could be created: %v; "+
			"use a login that may create databases, or leave out --db and write the table to $TIDEMARK_RESULT", err)
	}
	// The session of a killed command may still be open.
	statement := "DROP DATABASE " + name + " WITH (FORCE)"
	if strings.HasPrefix(s.URL, "sqlserver:") {
		statement = "IF SERVERPROPERTY('EngineEdition') NOT IN (5, 8) EXEC('ALTER DATABASE " + name + " SET SINGLE_USER WITH ROLLBACK IMMEDIATE'); DROP DATABASE " + name
	}
	return database, func(ctx context.Context) error { return s.exec(ctx, statement) }, nil
}

func (s Scratch) exec(ctx context.Context, statement string) error {
	server, err := s.Open(s.URL)
	if err != nil {
		return err
	}
	conn, err := server.Connect(ctx, store.Request{Commits: true})
	if err != nil {
		return err
	}
	return cmp.Or(conn.Exec(ctx, statement), conn.Close())
}

// withDatabase returns the URL of another database on the same server.
func withDatabase(address, name string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return "", refusal.Errorf("--db is not a well-formed URL; write special characters in its password as %%XX")
	}
	// The other settings keep their spelling, since not every driver reads + as a space.
	var settings []string
	for setting := range strings.SplitSeq(u.RawQuery, "&") {
		key, _, _ := strings.Cut(setting, "=")
		switch key, _ = url.QueryUnescape(strings.ToLower(key)); key {
		case "", "database", "dbname", "initial catalog":
		default:
			settings = append(settings, setting)
		}
	}
	if u.Scheme == "sqlserver" {
		settings = append(settings, "database="+name)
	} else {
		u.Path, u.RawPath = "/"+name, ""
	}
	u.RawQuery = strings.Join(settings, "&")
	return u.String(), nil
}
