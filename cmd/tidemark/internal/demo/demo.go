// Package demo does the main job on the example manifest: it simulates a month,
// loads it day by day with the generated loaders, and compares the tables with
// a full reload and with the truth. The caller prints.
package demo

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/tidemark/tidemark/generated"
	"github.com/tidemark/tidemark/internal/kit/report"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/load/duckdb"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// Demo is a simulated month and its loader. It must be closed.
type Demo struct {
	Month *sim.Month

	dir string
	// daily loads day by day, and reload once, into empty tables.
	daily, reload *load.Loader
	cleanups      []func(context.Context) error
	work          []report.Work
}

// Start simulates a month with every fault in dir. With no store it loads into
// a DuckDB file there, and otherwise into scratch tables.
func Start(ctx context.Context, dir string, store load.Store, options sim.Options) (*Demo, error) {
	d := &Demo{dir: dir}
	if store == nil {
		d.daily, d.reload = d.loader(duckdb.New(d.path(Database))), d.loader(duckdb.New(d.path(reloaded)))
		d.cleanups = append(d.cleanups, func(context.Context) error { return os.RemoveAll(d.path(reloaded)) })
	} else {
		d.daily, d.reload = d.scratch(store), d.scratch(store)
	}
	if err := prepareFolder(dir); err != nil {
		return nil, err
	}
	// A database that cannot be used should say so at once, and once.
	probe := *d.daily
	probe.Sources = probe.Sources[:1]
	if _, err := probe.PendingDDL(ctx); err != nil {
		return nil, err
	}
	manifest := &schema.Manifest{}
	for _, source := range generated.Sources {
		manifest.Sources = append(manifest.Sources, source.Schema)
	}
	options.Faults = []string{"all"}
	var err error
	d.Month, err = sim.Write(ctx, manifest, d.path(Simulated), options)
	return d, err
}

func (d *Demo) path(name string) string { return filepath.Join(d.dir, name) }

func (d *Demo) loader(store load.Store) *load.Loader {
	// The faults are meant, and the caller shows them, so the warnings would only be noise.
	return &load.Loader{Store: store, From: load.Dir(d.path(Landing)), Sources: generated.Sources, Logger: slog.New(slog.DiscardHandler)}
}

func (d *Demo) scratch(store load.Store) *load.Loader {
	loader, drop := d.loader(store).Scratch()
	d.cleanups = append(d.cleanups, drop)
	return loader
}

// Close removes the scratch tables and the full reload, also after an interrupt.
func (d *Demo) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	var errs []error
	for _, cleanup := range d.cleanups {
		errs = append(errs, cleanup(ctx))
	}
	return errors.Join(errs...)
}

// Day is what arrived on one day, and what its run did.
type Day struct {
	Number     int
	Deliveries []sim.Delivery
	Faults     []sim.Fault
	// Total sums up the sources, and Watermark is that of the first.
	Total     load.Counts
	Watermark load.Mark
}

// LoadDay delivers a day's files and makes its run. Days go in order, from 1.
func (d *Demo) LoadDay(ctx context.Context, number int) (Day, error) {
	day := Day{Number: number, Deliveries: d.Month.Deliveries(number)}
	for _, fault := range d.Month.Faults {
		if fault.Day == number {
			day.Faults = append(day.Faults, fault)
		}
	}
	if err := d.Month.Deliver(number, d.path(Landing)); err != nil {
		return day, err
	}
	results, err := run(ctx, d.daily, d.Month.RunStart(number))
	if err != nil {
		return day, fmt.Errorf("day %d: %w", number, err)
	}
	for _, r := range results {
		d.work = append(d.work, report.Work{Source: r.Source, Day: number, BytesRead: r.BytesRead})
	}
	day.Total, day.Watermark = total(results), results[0].Watermark
	return day, nil
}

func run(ctx context.Context, loader *load.Loader, now time.Time) ([]load.Result, error) {
	loader.Now = func() time.Time { return now }
	results, err := loader.Run(ctx, load.Options{})
	for _, r := range results {
		for _, held := range r.Held {
			err = errors.Join(err, fmt.Errorf("%s is held: %s", held.File, held.Reason))
		}
	}
	return results, err
}

func total(results []load.Result) (sum load.Counts) {
	for _, r := range results {
		Add(&sum, r.Counts)
	}
	return sum
}

// Add adds the counts that the demo shows.
func Add(sum *load.Counts, c load.Counts) {
	sum.FilesRead += c.FilesRead
	sum.RowsRead += c.RowsRead
	sum.RowsRejected += c.RowsRejected
	sum.Inserted += c.Inserted
	sum.Updated += c.Updated
	sum.Deleted += c.Deleted
	sum.BytesRead += c.BytesRead
	sum.BytesTotal += c.BytesTotal
}
