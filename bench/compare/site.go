package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// site is an empty database with a landing folder and a manifest of its own.
type site struct {
	on                          engine
	dir, url, landing, manifest string
}

func (b *bench) newSite(ctx context.Context, on engine) (*site, error) {
	dir, err := os.MkdirTemp(b.dir, "site-")
	if err != nil {
		return nil, err
	}
	s := &site{on: on, dir: dir, landing: filepath.Join(dir, "landing"), manifest: filepath.Join(dir, "tidemark.yaml")}
	if err := errors.Join(os.MkdirAll(s.inbox(), 0o755), os.WriteFile(s.manifest, []byte(transactionsManifest), 0o644)); err != nil {
		return nil, err
	}
	s.url, err = on.create(ctx, dir)
	return s, err
}

func (s *site) inbox() string { return filepath.Join(s.landing, "transactions") }

func (s *site) remove() {
	s.on.drop(s.url)
	_ = os.RemoveAll(s.dir) // the work folder goes in the end anyway
}

// tidemarkAt is "tidemark load" or "tidemark verify" at a site.
func (b *bench) tidemarkAt(s *site, args ...string) command {
	return command{
		args: append([]string{b.tidemark, "-m", s.manifest, "--from", s.landing}, args...),
		env:  []string{"TIDEMARK_DB=" + s.url},
	}
}

// counts are figures of "tidemark load --json".
type counts struct {
	Inserted  int   `json:"inserted"`
	Updated   int   `json:"updated"`
	Deleted   int   `json:"deleted"`
	BytesRead int64 `json:"bytes_read"`
}

// loadNext has Tidemark load the supplier's next file.
func (b *bench) loadNext(ctx context.Context, s *site, f supplier, inserts, updates int, watchMemory bool) (usage, error) {
	if _, err := f.next(inserts, updates); err != nil {
		return usage{}, err
	}
	return b.loadExpecting(ctx, s, counts{Inserted: inserts, Updated: updates}, watchMemory)
}

// loadExpecting has Tidemark load what has landed, and checks what it says it did to the table.
func (b *bench) loadExpecting(ctx context.Context, s *site, want counts, watchMemory bool) (usage, error) {
	load := b.tidemarkAt(s, "load", "--json")
	load.watchMemory = watchMemory
	used, err := load.run(ctx)
	if err != nil {
		return used, err
	}
	got, err := sumCounts(used.stdout)
	if want.BytesRead = got.BytesRead; err == nil && got != want {
		err = fmt.Errorf("want %+v, got %+v", want, got)
	}
	return used, err
}

func sumCounts(lines string) (sum counts, err error) {
	for line := range strings.Lines(lines) {
		var c counts
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return sum, err
		}
		sum = counts{sum.Inserted + c.Inserted, sum.Updated + c.Updated, sum.Deleted + c.Deleted, sum.BytesRead + c.BytesRead}
	}
	return sum, nil
}

// countWrites adds to a run's usage what it wrote to the site's database.
func (s *site) countWrites(ctx context.Context, run func() (usage, error)) (usage, error) {
	before, err := s.on.bytesWritten(ctx)
	if err != nil {
		return usage{}, err
	}
	used, err := run()
	if err != nil {
		return used, err
	}
	after, err := s.on.bytesWritten(ctx)
	used.written = after - before
	return used, err
}

func (s *site) expectDigest(ctx context.Context, want digest) error {
	got, err := digestOf(ctx, s.on, s.url, "transactions")
	if err == nil && got != want {
		err = fmt.Errorf("the table is %+v, not %+v", got, want)
	}
	return err
}

func (s *site) expectRows(ctx context.Context, want int) error {
	var got int
	err := queryRow(ctx, s.url, "SELECT count(*) FROM transactions", &got)
	if err == nil && got != want {
		err = fmt.Errorf("the table has %d rows, not %d", got, want)
	}
	return err
}
