package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tidemark/tidemark/internal/words"
)

// storage shows how much a database grows under daily snapshots when nothing vacuums it.
func (b *bench) storage(ctx context.Context, on engine) error {
	rows, days := b.scaled(40_000), b.scaled(100)
	s, err := b.newSite(ctx, on)
	if err != nil {
		return err
	}
	defer s.remove()
	empty, err := on.bytesOnDisk(ctx, s.url)
	if err := errors.Join(err, os.WriteFile(s.manifest, []byte(snapshotManifest), 0o644)); err != nil {
		return err
	}
	var path string
	var first, last int64
	table, want := newExport(rows), counts{Inserted: rows}
	for n := 1; n <= days; n++ {
		path = filepath.Join(s.inbox(), time.Date(2020, time.January, n, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)+".csv")
		if err := table.write(path); err != nil {
			return err
		}
		if _, err := b.loadExpecting(ctx, s, want, false); err != nil {
			return fmt.Errorf("day %d: %w", n, err)
		}
		if last, err = on.bytesOnDisk(ctx, s.url); err != nil {
			return err
		}
		if n == 1 {
			first = last
			if err := stopAutovacuum(ctx, s); err != nil {
				return err
			}
		}
		table, want = table.edited(n)
	}
	expected, err := b.digestOfFile(ctx, on, path)
	if err == nil {
		err = s.expectDigest(ctx, expected)
	}
	if err != nil {
		return err
	}
	b.add(row{
		work: fmt.Sprintf("Storage of %d daily snapshots of %s rows, 1%% changed each day, with no vacuum, %s", days, words.Count(rows), on.name()),
		ours: mebibytes(last - empty), against: "the first: " + mebibytes(first-empty), ratio: times(ratio(last-empty, first-empty)),
	})
	return nil
}

// stopAutovacuum keeps the figure from depending on when the server happens to wake up.
func stopAutovacuum(ctx context.Context, s *site) error {
	if _, served := s.on.(*postgres); !served {
		return nil
	}
	return execute(ctx, s.url, `DO $$ DECLARE name regclass; BEGIN
		FOR name IN SELECT relid FROM pg_stat_user_tables LOOP
			EXECUTE format('ALTER TABLE %s SET (autovacuum_enabled = off, toast.autovacuum_enabled = off)', name);
		END LOOP; END $$`)
}
