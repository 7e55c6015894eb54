package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/words"
)

const watermarkManifest = `version: 1
sources:
  transactions:
    files: transactions/*.csv
    key: [transaction_id]
    sequence_by: [updated_at]
    delete_when: {column: op, values: [D]}
    strategy: watermark
    watermark: {column: transaction_date}` + transactionsColumns

// delivery is a file that holds a whole table, and what loading it must change.
type delivery struct {
	path string
	want counts
}

// deliveries are a first export, and the second ones that may follow it.
type deliveries struct{ first, grown, edited, shuffled, revised delivery }

func writeDeliveries(dir string, rows int) (d *deliveries, err error) {
	write := func(name string, e export, want counts) delivery {
		path := filepath.Join(dir, name+".csv")
		err = errors.Join(err, e.write(path))
		return delivery{path, want}
	}
	first, added := newExport(rows), onePercent(rows)
	edited, edits := first.edited(0)
	d = &deliveries{
		first:    write("first", first, counts{Inserted: rows}),
		grown:    write("grown", newExport(rows+added), counts{Inserted: added}),
		edited:   write("edited", edited, edits),
		shuffled: write("shuffled", edited.shuffled(), edits),
		revised:  write("revised", first.revised(), counts{Updated: rows}),
	}
	return d, err
}

// changes compares the second run on a whole export with the first load.
func (b *bench) changes(ctx context.Context, on engine) (err error) {
	rows := b.scaled(1_000_000)
	if b.deliveries == nil {
		d, err := writeDeliveries(filepath.Join(b.work, "changes"), rows)
		if err != nil {
			return err
		}
		b.deliveries = d
	}
	d := b.deliveries
	afterGrowth, afterEdits := 0.1, 0.25
	if on == (duck{}) {
		afterGrowth, afterEdits = 0.25, 0.5
	}
	// Cases with one manifest have the same first load, and cases with one file the same table.
	firstLoads, tables := map[string]usage{}, map[string]digest{}
	for _, c := range []struct {
		title, manifest string
		second          delivery
		rounds          int
		limit           float64
	}{
		{"A cumulative file of %s rows that grew by 1%%", transactionsManifest, d.grown, b.repeat, afterGrowth},
		{"The same %s rows under `strategy: watermark`", watermarkManifest, d.grown, b.repeat, 0},
		{"A new snapshot of %s rows, 1%% of them changed", snapshotManifest, d.edited, b.repeat, afterEdits},
		{"The same %s rows in random order", snapshotManifest, d.shuffled, 1, 0},
		{"A correction that changes 1%% of a file of %s rows", transactionsManifest, d.edited, b.repeat, afterEdits},
		{"A new snapshot of %s rows, all of them changed", snapshotManifest, d.revised, 1, 0},
	} {
		r := row{work: fmt.Sprintf(c.title, words.Count(rows)) + ", " + on.name()}
		if _, known := tables[c.second.path]; !known {
			if tables[c.second.path], err = b.digestOfFile(ctx, on, c.second.path); err != nil {
				return err
			}
		}
		var best usage
		for round := range c.rounds {
			first, second, err := b.loadTwice(ctx, on, c.manifest, d.first, c.second, false, func(s *site) error {
				if round > 0 { // the same work gives the same table
					return nil
				}
				return s.expectDigest(ctx, tables[c.second.path])
			})
			if err != nil {
				return fmt.Errorf("%s: %w", r.work, err)
			}
			firstLoads[c.manifest], best = faster(firstLoads[c.manifest], first), faster(best, second)
		}
		first := firstLoads[c.manifest]
		cost := ratio(best.wall, first.wall)
		r.ours, r.against, r.ratio = best.on(on), "the first load: "+first.on(on), times(cost)
		if c.limit > 0 {
			r.target, r.verdict = atMost(cost, c.limit)
		}
		b.add(r)
	}
	return nil
}

// digestOfFile tells what a table of just the file's rows is like. The hand-written load makes it.
func (b *bench) digestOfFile(ctx context.Context, on engine, path string) (digest, error) {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return digest{}, err
	}
	defer s.remove()
	if err := loadNatively(ctx, s.url, path); err != nil {
		return digest{}, err
	}
	return digestOf(ctx, on, s.url, "transactions")
}

// snapshotMemory shows how memory follows the size of a snapshot that is compared with the one before.
func (b *bench) snapshotMemory(ctx context.Context, on engine) error {
	if _, served := on.(*postgres); !served {
		return nil
	}
	sizes := [2]int{b.scaled(1_000_000), b.scaled(10_000_000)}
	var firstRuns, secondRuns [2]usage
	for i, rows := range sizes {
		original := newExport(rows)
		edited, edits := original.edited(0)
		first := delivery{filepath.Join(b.dir, "first.csv"), counts{Inserted: rows}}
		second := delivery{filepath.Join(b.dir, "second.csv"), edits}
		err := errors.Join(original.write(first.path), edited.write(second.path))
		if err == nil {
			firstRuns[i], secondRuns[i], err = b.loadTwice(ctx, on, snapshotManifest, first, second, true,
				func(s *site) error { return s.expectRows(ctx, len(edited)) })
		}
		if err != nil {
			return err
		}
	}
	b.addLoadMemory("a first snapshot", sizes, firstRuns)
	b.addLoadMemory("a second snapshot, 1% changed,", sizes, secondRuns)
	return nil
}

// loadTwice loads two deliveries into a new database, and then calls check.
// A second snapshot has a new name; any other file takes the place of the first.
func (b *bench) loadTwice(ctx context.Context, on engine, manifest string, first, second delivery,
	watchMemory bool, check func(*site) error,
) (firstRun, secondRun usage, err error) {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return firstRun, secondRun, err
	}
	defer s.remove()
	deliver := func(d delivery, name string) (usage, error) {
		landed := filepath.Join(s.inbox(), name)
		_ = os.Remove(landed) // Link fails if it is still there
		if err := errors.Join(os.Link(d.path, landed), on.rest(ctx, s.url)); err != nil {
			return usage{}, err
		}
		return s.countWrites(ctx, func() (usage, error) { return b.loadExpecting(ctx, s, d.want, watchMemory) })
	}
	firstName, secondName := "export.csv", "export.csv"
	if manifest == snapshotManifest {
		firstName, secondName = "2020-01-01.csv", "2020-01-02.csv"
	}
	if err = os.WriteFile(s.manifest, []byte(manifest), 0o644); err == nil {
		firstRun, err = deliver(first, firstName)
	}
	if err == nil {
		secondRun, err = deliver(second, secondName)
	}
	if err == nil {
		err = check(s)
	}
	return firstRun, secondRun, err
}
