package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/words"
)

// This file measures what the number of files costs.

const rowsInSmallFile = 10

// many measures a run with one new file in a large folder. Start-up is the same run beside one file.
func (b *bench) many(ctx context.Context, on engine) error {
	files := b.scaled(100_000)
	for _, source := range []struct{ name, manifest string }{
		{"with", transactionsManifest},
		{"without", strings.Replace(transactionsManifest, "    sequence_by: [updated_at]\n", "", 1)},
	} {
		one, _, err := b.oneMoreFile(ctx, on, source.manifest, 1)
		if err != nil {
			return err
		}
		run, listing, err := b.oneMoreFile(ctx, on, source.manifest, files)
		if err != nil {
			return err
		}
		cost := ratio(max(run.wall-one.wall, 0), listing.wall)
		b.add(row{
			fmt.Sprintf("One new file among %s, %s `sequence_by`, %s", words.Count(files), source.name, on.name()), run.on(on),
			fmt.Sprintf("listing: %s; start-up: %s", seconds(listing.wall), seconds(one.wall)),
			times(cost) + " after start-up", "at most 3×", verdict(cost <= 3),
		})
	}
	return nil
}

func (b *bench) oneMoreFile(ctx context.Context, on engine, manifest string, files int) (run, listing usage, err error) {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return run, listing, err
	}
	defer s.remove()
	if err := os.WriteFile(s.manifest, []byte(manifest), 0o644); err != nil {
		return run, listing, err
	}
	f := &datedFeed{feed{dir: s.inbox()}}
	for range files {
		if _, err := f.next(rowsInSmallFile, 0); err != nil {
			return run, listing, err
		}
	}
	if _, err := b.tidemarkAt(s, "load").run(ctx); err != nil {
		return run, listing, err
	}
	if err := on.rest(ctx, s.url); err != nil {
		return run, listing, err
	}
	if run, err = b.bestOf(func() (usage, error) { return b.loadNext(ctx, s, f, rowsInSmallFile, 0, false) }); err != nil {
		return run, listing, err
	}
	if listing, err = b.bestOf(func() (usage, error) { return list(s.inbox()) }); err != nil {
		return run, listing, err
	}
	return run, listing, s.expectRows(ctx, f.keys)
}

// datedFeed names each file for its hour, since a run without sequence_by looks into such dates.
type datedFeed struct{ feed }

func (f *datedFeed) next(inserts, updates int) (string, error) {
	path, err := f.feed.next(inserts, updates)
	if err != nil {
		return "", err
	}
	dated := filepath.Join(f.dir, time.Date(2020, time.January, 1, f.files, 0, 0, 0, time.UTC).Format("sales-2006-01-02T15.csv"))
	return dated, os.Rename(path, dated)
}

// smallFileFates are what may become of a loaded file, as an edit of its lines after the header.
var smallFileFates = []struct {
	name string
	held bool
	edit func(rows []string) string
}{
	{"rewritten", false, func(rows []string) string {
		return transactionsHeader + strings.Replace(strings.Join(rows, ""), ",I\n", " Jr,I\n", 1)
	}},
	{"held for their header", true, func(rows []string) string { return "not,the,header\n" + strings.Join(rows, "") }},
	{"held for their rejects", true, func(rows []string) string {
		return transactionsHeader + rows[0] + "x" + strings.Join(rows[1:], "x")
	}},
	{"held by the guard", true, func(rows []string) string { return transactionsHeader + rows[0] }},
}

// small measures runs whose files are all rewritten or all held, against one whose files are all new.
// Start-up is a run with one new file.
func (b *bench) small(ctx context.Context, on engine) error {
	files := b.scaled(2_000)
	startUp, _, err := b.oneMoreFile(ctx, on, transactionsManifest, 1)
	if err != nil {
		return err
	}
	each := func(run usage) time.Duration { return max(run.wall-startUp.wall, 0) / time.Duration(files) }
	for _, fate := range smallFileFates {
		var first usage
		second, err := b.bestOf(func() (usage, error) {
			fresh, second, err := b.loadAndEdit(ctx, on, files, fate.edit, fate.held)
			first = faster(first, fresh)
			return second, err
		})
		if err != nil {
			return err
		}
		cost := ratio(each(second), max(each(first), time.Microsecond))
		b.add(row{
			fmt.Sprintf("%s small files %s, %s", words.Count(files), fate.name, on.name()),
			fmt.Sprintf("%s; %d µs a file", second.on(on), each(second).Microseconds()),
			fmt.Sprintf("new: %d µs a file; start-up: %s", each(first).Microseconds(), seconds(startUp.wall)),
			times(cost) + " after start-up", "at most 5×", verdict(cost <= 5),
		})
	}
	return nil
}

// loadAndEdit loads some new files into tables that exist, and then loads them again after an edit.
func (b *bench) loadAndEdit(ctx context.Context, on engine, files int, edit func([]string) string, held bool) (first, second usage, err error) {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return first, second, err
	}
	defer s.remove()
	f := &feed{dir: s.inbox()}
	if _, err := b.loadNext(ctx, s, f, rowsInSmallFile, 0, false); err != nil {
		return first, second, err
	}
	paths := make([]string, files)
	for i := range paths {
		if paths[i], err = f.next(rowsInSmallFile, 0); err != nil {
			return first, second, err
		}
	}
	load := b.tidemarkAt(s, "load", "--json")
	if first, err = load.run(ctx); err != nil {
		return first, second, err
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return first, second, err
		}
		if err := os.WriteFile(path, []byte(edit(slices.Collect(strings.Lines(string(text)))[1:])), 0o644); err != nil {
			return first, second, err
		}
	}
	want := fmt.Sprintf(`"updated":%d,`, files)
	if held {
		load.exitCode, want = 3, fmt.Sprintf(`"files_held":%d,`, files)
	}
	if second, err = load.run(ctx); err != nil {
		return first, second, err
	}
	if !strings.Contains(second.stdout, want) {
		return first, second, fmt.Errorf("the result lacks %s: %.400s", want, second.stdout)
	}
	return first, second, s.expectRows(ctx, f.keys)
}
