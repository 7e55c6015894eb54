package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/tidemark/tidemark/internal/words"
)

const memoryLimit = 256 << 20

// growth shows how time and memory follow the size of the table and of a file.
// Memory is measured with PostgreSQL, where the database is another process.
func (b *bench) growth(ctx context.Context, on engine) error {
	_, served := on.(*postgres)
	if !served && !b.wants("growth") {
		return nil
	}
	small, large, half := b.scaled(1_000_000), b.scaled(10_000_000), b.scaled(2_500)
	smallFirst, smallRun, err := b.fillThenTopUp(ctx, on, small, half)
	if err != nil {
		return err
	}
	largeFirst, largeRun, err := b.fillThenTopUp(ctx, on, large, half)
	if err != nil {
		return err
	}
	if b.wants("growth") {
		cost := ratio(largeRun.wall, smallRun.wall)
		b.add(row{
			fmt.Sprintf("%s rows, half of them updates, into %s, %s", words.Count(2*half), words.Count(large), on.name()), largeRun.on(on),
			fmt.Sprintf("into %s: %s", words.Count(small), smallRun.on(on)), times(cost), "at most 1.5×", verdict(cost <= 1.5),
		})
	}
	if served && b.wants("memory") {
		b.addLoadMemory("one file", [2]int{small, large}, [2]usage{smallFirst, largeFirst})
	}
	return nil
}

// addLoadMemory compares the peaks of a small and a large load, given in that order.
func (b *bench) addLoadMemory(what string, rows [2]int, runs [2]usage) {
	b.addMemory(row{
		work:    fmt.Sprintf("Peak memory outside the database, %s of %s rows", what, words.Count(rows[1])),
		against: words.Count(rows[0]) + " rows: ", target: "at most 1.2×; under 256 MiB",
	}, runs[1], runs[0], ratio(runs[1].peak, runs[0].peak) <= 1.2)
}

// addMemory completes a row with the peaks of a large and a small run.
func (b *bench) addMemory(r row, large, small usage, holds bool) {
	if large.peak == 0 || small.peak == 0 {
		b.add(row{work: r.work, verdict: needsLinux})
		return
	}
	r.ours, r.against = mebibytes(large.peak), r.against+mebibytes(small.peak)
	r.ratio, r.verdict = times(ratio(large.peak, small.peak)), verdict(holds && large.peak < memoryLimit)
	b.add(r)
}

// fillThenTopUp loads one large file, and then small ones with as many inserts as updates.
func (b *bench) fillThenTopUp(ctx context.Context, on engine, rows, half int) (first, later usage, err error) {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return first, later, err
	}
	defer s.remove()
	f := &feed{dir: s.inbox()}
	if first, err = b.loadNext(ctx, s, f, rows, 0, true); err == nil && b.wants("growth") {
		later, err = b.bestOf(func() (usage, error) {
			if err := on.rest(ctx, s.url); err != nil {
				return usage{}, err
			}
			return b.loadNext(ctx, s, f, half, half, false)
		})
	}
	if err != nil {
		return first, later, err
	}
	return first, later, s.expectRows(ctx, f.keys)
}

// huge loads new rows into a very large table. Tidemark builds that table, so
// that its history and ledger are real; each file is deleted once it is loaded.
func (b *bench) huge(ctx context.Context, on engine) error {
	s, err := b.newSite(ctx, on)
	if err != nil {
		return err
	}
	defer s.remove()
	rows, added := b.scaled(b.hugeRows), b.scaled(5_000_000)
	f := &feed{dir: s.inbox()}
	var filling time.Duration
	for f.keys < rows {
		used, err := b.loadNext(ctx, s, f, min(rows-f.keys, b.scaled(10_000_000)), 0, false)
		if err := errors.Join(err, os.RemoveAll(s.inbox())); err != nil {
			return err
		}
		filling += used.wall
		log.Printf("%s of %s rows, after %s", words.Count(f.keys), words.Count(rows), seconds(filling))
	}
	b.add(row{work: fmt.Sprintf("Filling a table with %s rows in %s, %s", words.Count(rows), words.Plural(f.files, "run"), on.name()), ours: seconds(filling)})
	if err := on.rest(ctx, s.url); err != nil {
		return err
	}
	used, err := b.loadNext(ctx, s, f, added, 0, true)
	if err != nil {
		return err
	}
	target, own, err := on.storage(ctx, s.url)
	if err := errors.Join(err, s.expectRows(ctx, f.keys)); err != nil {
		return err
	}
	b.add(row{
		work: fmt.Sprintf("%s new rows into %s, %s", words.Count(added), words.Count(rows), on.name()),
		ours: used.on(on) + "; the process peaks at " + mebibytes(used.peak),
	})
	b.add(row{work: "Storage of Tidemark's own tables after it, " + on.name(), ours: mebibytes(own), against: "the target: " + mebibytes(target), ratio: times(ratio(own, target))})
	return nil
}
