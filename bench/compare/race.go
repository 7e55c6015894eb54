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

// contender is a way to load the feed.
type contender struct {
	name, table string
	// limit bounds each run, if it is set.
	limit time.Duration
	// keyed says that the table must have a primary key.
	keyed bool
	// load applies a file that has just landed at the site.
	load func(s *site, file string, first bool) command
}

// leg is a contender's best time for the first load or for a later run, and
// the table after it. It is zero if the time limit ended it.
type leg struct {
	usage
	table digest
}

// course is the work that all contenders do: a first load, and any later runs.
type course struct {
	on    engine
	first string
	later []string
	// titles and rows have an entry for each leg.
	titles []string
	rows   []int
}

func (b *bench) newCourse(on engine) (c course, err error) {
	rows, inserts, updates := b.scaled(5_000_000), b.scaled(200_000), b.scaled(5_000)
	c = course{on: on, rows: []int{rows, rows + b.repeat*inserts}, titles: []string{
		fmt.Sprintf("First load of %s rows, %s", words.Count(rows), on.name()),
		fmt.Sprintf("Then %s inserts and %s updates, %s", words.Count(inserts), words.Count(updates), on.name()),
	}}
	if b.feedFiles == nil {
		f := feed{dir: filepath.Join(b.work, "feed")}
		files := make([]string, 1+b.repeat)
		files[0], err = f.next(rows, 0)
		for i := 1; i < len(files) && err == nil; i++ {
			files[i], err = f.next(inserts, updates)
		}
		if err != nil {
			return c, err
		}
		b.feedFiles = files
	}
	c.first, c.later = b.feedFiles[0], b.feedFiles[1:]
	return c, nil
}

func (b *bench) tidemarkContender() contender {
	return contender{name: "Tidemark", table: "transactions", keyed: true, load: func(s *site, _ string, _ bool) command {
		return b.tidemarkAt(s, "load")
	}}
}

func nativeContender() (contender, error) {
	self, err := os.Executable()
	return contender{name: "hand-written", table: "transactions", keyed: true, load: func(s *site, file string, _ bool) command {
		return command{args: []string{self, nativeCommand, s.url, file}}
	}}, err
}

// race measures Tidemark beside the hand-written load, dlt and Sling.
func (b *bench) race(ctx context.Context, on engine) error {
	c, err := b.newCourse(on)
	if err != nil {
		return err
	}
	rivals, err := b.rivals(ctx, on)
	if err != nil {
		return err
	}
	return b.compete(ctx, c, rivals)
}

// compete takes Tidemark and then each rival through a course.
func (b *bench) compete(ctx context.Context, c course, rivals []contender) error {
	ours, err := b.runCourse(ctx, c, b.tidemarkContender())
	if err != nil {
		return err
	}
	for i, want := range c.rows {
		if got := ours[i].table.rows; got != want {
			return fmt.Errorf("%s: Tidemark's table has %d rows, not %d", c.titles[i], got, want)
		}
	}
	for _, rival := range rivals {
		theirs, runErr := b.runCourse(ctx, c, rival)
		if runErr == nil {
			runErr = b.judge(c, rival, ours, theirs)
		}
		if runErr != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", rival.name, runErr))
		}
	}
	return err
}

func (b *bench) rivals(ctx context.Context, on engine) (rivals []contender, err error) {
	if b.wants("load") {
		native, err := nativeContender()
		if err != nil {
			return nil, err
		}
		rivals = append(rivals, native)
	}
	return append(rivals, b.peers(ctx, on, false)...), nil
}

// runCourse repeats the first load in new databases, and takes the last of them
// through the later files, which are all of one size.
func (b *bench) runCourse(ctx context.Context, c course, who contender) (legs [2]leg, err error) {
	var s *site
	discard := func() {
		if s != nil {
			s.remove()
		}
	}
	defer discard()
	first, err := b.bestOf(func() (_ usage, err error) {
		discard()
		if s, err = b.newSite(ctx, c.on); err != nil {
			return usage{}, err
		}
		return who.apply(ctx, s, c.first, true)
	})
	if err != nil {
		return legs, unlessTimeLimit(err)
	}
	legs[0].usage = first
	if legs[0].table, err = digestOf(ctx, c.on, s.url, who.table); err == nil && who.keyed {
		err = expectPrimaryKey(ctx, s.url)
	}
	if err != nil || len(c.later) == 0 {
		return legs, err
	}
	var best usage
	for _, file := range c.later {
		used, err := who.apply(ctx, s, file, false)
		if err != nil {
			return legs, unlessTimeLimit(err)
		}
		best = faster(best, used)
	}
	legs[1].usage = best
	legs[1].table, err = digestOf(ctx, c.on, s.url, who.table)
	return legs, err
}

func unlessTimeLimit(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return nil
	}
	return err
}

func (who contender) apply(ctx context.Context, s *site, file string, first bool) (usage, error) {
	landed := filepath.Join(s.inbox(), filepath.Base(file))
	if err := errors.Join(os.Link(file, landed), s.on.rest(ctx, s.url)); err != nil {
		return usage{}, err
	}
	load := who.load(s, landed, first)
	if who.limit == 0 {
		return s.countWrites(ctx, func() (usage, error) { return load.run(ctx) })
	}
	// The writes of dlt and Sling are not counted, since their own files and pipes would be among them.
	ctx, cancel := context.WithTimeout(ctx, who.limit)
	defer cancel()
	return load.run(ctx)
}

// judge adds the rows of one rival, if its tables are Tidemark's.
func (b *bench) judge(c course, rival contender, ours, theirs [2]leg) error {
	const peerMargin = 3
	nativeMargins := [2]float64{1.2, 1.2}
	if c.on == (duck{}) {
		nativeMargins[1] = 1
	}
	for i, title := range c.titles {
		if i == 0 && !rival.keyed {
			title += " (other work: the rival only appends, with no key)"
		}
		r := row{work: title, ours: ours[i].on(c.on), against: rival.name + ": " + theirs[i].on(c.on), target: "3× faster"}
		switch stopped := theirs[i].wall == 0; {
		case stopped && i > 0 && theirs[0].wall == 0:
			r.against, r.verdict = rival.name, "not run: its first load did not end"
		case stopped:
			least := ratio(rival.limit, ours[i].wall)
			r.against, r.ratio, r.verdict = rival.name+": stopped after "+seconds(rival.limit), "over "+times(least)+" faster", "unknown"
			if least >= peerMargin {
				r.verdict = verdict(true)
			}
		case theirs[i].table != ours[i].table:
			return fmt.Errorf("%s: its table is %+v, and Tidemark's is %+v", title, theirs[i].table, ours[i].table)
		case rival.limit > 0:
			gain := ratio(theirs[i].wall, ours[i].wall)
			r.ratio, r.verdict = times(gain)+" faster", verdict(gain >= peerMargin)
		default:
			cost := ratio(ours[i].wall, theirs[i].wall)
			r.ratio = times(cost)
			r.target, r.verdict = atMost(cost, nativeMargins[i])
		}
		b.add(r)
	}
	b.note("Every contender that finished has Tidemark's table: the same row count, and the same digest of all columns.")
	return nil
}
