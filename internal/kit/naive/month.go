package naive

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// Trial is one source of a month, ready for any number of loaders. They share the work of
// parsing, so it is for one goroutine at a time.
type Trial struct {
	month  *sim.Month
	source *schema.Source
	// landings holds the landing folder of each day. Files are read where the month keeps them.
	landings [][]file
	crashDay int
	parsed   map[fingerprint]*parsedFile
}

// NewTrial lists a source's files.
func NewTrial(month *sim.Month, source string) (*Trial, error) {
	t := &Trial{month: month, source: month.Source(source), crashDay: quietDay(month, source), parsed: map[fingerprint]*parsedFile{}}
	if t.source == nil {
		return nil, fmt.Errorf("%s has no source %q", month.Dir, source)
	}
	var landing []file
	for day := 1; day <= month.Options.Days; day++ {
		for _, d := range month.Deliveries(day) {
			if d.Source != source || d.Marker || d.Waits {
				continue
			}
			f, err := describe(d.Path, month.File(d), d.ModTime)
			if err != nil {
				return nil, err
			}
			landing = append(slices.DeleteFunc(landing, func(old file) bool { return old.path == d.Path }), f)
		}
		t.landings = append(t.landings, slices.Clone(landing))
	}
	return t, nil
}

// Play runs a new loader through the month, twice a day. One run crashes and is repeated.
func (t *Trial) Play(ctx context.Context, habit Habit) (*Loader, error) {
	return t.play(ctx, habit, func(int, *Loader) {})
}

// play calls before ahead of each day's last run, which has nothing new to load.
func (t *Trial) play(ctx context.Context, habit Habit, before func(day int, l *Loader)) (*Loader, error) {
	loader, err := New(t.source, habit)
	if err != nil {
		return nil, err
	}
	if !loader.misreads() {
		loader.parsed = t.parsed
	}
	for i, landing := range t.landings {
		run := Run{Start: t.month.RunStart(i + 1), End: t.month.RunEnd(i + 1)}
		runs := []Run{run, run}
		if i+1 == t.crashDay {
			runs = []Run{{run.Start, run.End, true}, run, run}
		}
		for n, run := range runs {
			if n == len(runs)-1 {
				before(i+1, loader)
			}
			if err := loader.load(ctx, landing, run); err != nil {
				return nil, err
			}
		}
	}
	return loader, nil
}

// Grade plays the month, and judges the last table.
func (t *Trial) Grade(ctx context.Context, habit Habit) (*grade.Verdict, error) {
	options := grade.Options{Day: len(t.landings), Ran: true}
	loader, err := t.play(ctx, habit, func(day int, l *Loader) {
		if day == options.Day {
			options.BeforeRerun = l.Table()
		}
	})
	if err != nil {
		return nil, err
	}
	return grade.Judge(t.month, loader.Table(), options)
}

// Until returns the trial of the month's first days.
func (t *Trial) Until(day int) *Trial {
	short := *t
	short.landings = t.landings[:day]
	return &short
}

// Grade is [Trial.Grade] for a single loader.
func Grade(ctx context.Context, month *sim.Month, source string, habit Habit) (*grade.Verdict, error) {
	t, err := NewTrial(month, source)
	if err != nil {
		return nil, err
	}
	t.parsed = nil // Nothing would read it again.
	return t.Grade(ctx, habit)
}

// quietDay picks the day to crash on: the latest before the last that delivers one file, with
// no file-level fault that could hide the effect of the crash.
func quietDay(month *sim.Month, source string) int {
	ofFiles := []sim.Kind{sim.Resend, sim.Correction, sim.PartialFile, sim.SilentRewrite, sim.LateFile, sim.OldMtime, sim.MidRunFile, sim.Dialect}
	for day := month.Options.Days - 1; day > 1; day-- {
		files := slices.DeleteFunc(month.Deliveries(day), func(d sim.Delivery) bool { return d.Source != source || d.Marker || d.Waits })
		if len(files) == 1 && !slices.ContainsFunc(month.Faults, func(f sim.Fault) bool {
			concerned := f.File == files[0].Path || strings.Contains(f.Detail, files[0].Path)
			return f.Source == source && concerned && (slices.Contains(ofFiles, f.Kind) || f.Kind.Group() == "drift")
		}) {
			return day
		}
	}
	return (month.Options.Days + 1) / 2
}
