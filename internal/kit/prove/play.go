package prove

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// Failure is a case that a loader got wrong.
type Failure struct {
	Case *Case
	// Text says what went wrong, in a few lines.
	Text string

	symptom
	// keys are those that differ.
	keys []string
}

// symptom is what stays the same while a failure is shrunk.
type symptom struct {
	stage stage
	// source is empty if a run failed.
	source string
}

type stage uint8

const (
	running stage = iota
	rerunning
	exporting
	comparing
)

// playResult is the outcome of playing a case.
type playResult struct {
	failure *Failure
	tables  []*grade.Table
	results [][]load.Result
	// disruptions counts the crashes, lost connections, reruns and overlaps that really
	// happened.
	disruptions int
}

// dropTimeout bounds the removal of tables, which outlives an interrupt.
const dropTimeout = time.Minute

// play puts a new loader through a case. An error is not the loader's failure
// but the harness's: an interrupt, a full disk, tables that cannot be removed.
func play(ctx context.Context, subject Subject, c *Case) (*playResult, error) {
	p := &player{ctx: ctx, c: c}
	err := withLoader(ctx, subject, c.Sources, func(loader *Loader, landing string) error {
		p.loader, p.landing = loader, landing
		for i, run := range c.Runs {
			if err := p.deliver(run); err != nil {
				return err
			}
			if p.run(i, run); p.failure != nil {
				p.failure.Case = &Case{Sources: c.Sources, Runs: c.Runs[:i+1]}
				return nil
			}
		}
		for _, source := range c.Sources {
			if err := p.judge(source); err != nil {
				return err
			}
		}
		return nil
	})
	return &p.playResult, err
}

// withLoader opens a loader and an empty landing folder, and removes both after use.
func withLoader(ctx context.Context, subject Subject, sources []*schema.Source, use func(*Loader, string) error) (err error) {
	dir, err := os.MkdirTemp("", "tidemark-prove-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	landing := filepath.Join(dir, "landing")
	if err := os.Mkdir(landing, 0o777); err != nil {
		return err
	}
	loader, err := subject(dir, sources)
	if err != nil {
		return err
	}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), dropTimeout)
		defer cancel()
		if closeErr := loader.Close(closing); closeErr != nil {
			err = errors.Join(err, &LeftoverError{closeErr})
		}
	}()
	if err := use(loader, landing); err != nil {
		return err
	}
	return ctx.Err()
}

// LeftoverError reports that a loader's tables could not be removed.
type LeftoverError struct{ Err error }

func (e *LeftoverError) Error() string {
	return "could not remove the scratch tables: " + e.Err.Error()
}
func (e *LeftoverError) Unwrap() error { return e.Err }

type player struct {
	playResult
	ctx     context.Context
	c       *Case
	loader  *Loader
	landing string
}

// fail keeps the first failure.
func (p *player) fail(s symptom, keys []string, format string, args ...any) {
	if p.failure == nil {
		p.failure = &Failure{Case: p.c, Text: fmt.Sprintf(format, args...), symptom: s, keys: keys}
	}
}

func (p *player) deliver(run Run) error {
	for _, d := range run.Deliveries {
		path := filepath.Join(p.landing, filepath.FromSlash(d.Path))
		if err := writeFile(path, d.Content); err != nil {
			return err
		}
		if err := os.Chtimes(path, d.ModTime, d.ModTime); err != nil {
			return err
		}
	}
	return nil
}

func (p *player) run(i int, run Run) {
	results, err := p.load(run)
	if err != nil {
		p.fail(symptom{stage: running}, nil, "run %d failed: %v", i+1, err)
	}
	p.results = append(p.results, results)
	for _, r := range results {
		if changed := r.Inserted + r.Updated + r.Deleted; changed > 0 && len(run.Deliveries) == 0 {
			p.fail(symptom{rerunning, r.Source}, nil, "%s: run %d changed %d of its rows, though nothing had arrived", r.Source, i+1, changed)
		}
	}
}

func (p *player) load(run Run) ([]load.Result, error) {
	if len(run.Crashes) > 0 && p.loader.Crash == nil || run.Disconnect > 0 && p.loader.Disconnect == nil {
		return nil, errors.New("the case makes a run fail on purpose, which this loader offers no way to do")
	}
	for _, step := range run.Crashes {
		crashed, err := p.loader.Crash(p.ctx, p.landing, run.Now, step)
		if err != nil {
			return nil, err
		}
		if !crashed {
			break
		}
		p.disruptions++
	}
	switch {
	case run.Disconnect > 0:
		cut, err := p.loader.Disconnect(p.ctx, p.landing, run.Now, run.Disconnect)
		if cut {
			p.disruptions++
		}
		return nil, err
	case run.Rivals > 0:
		p.disruptions++
		return nil, p.race(run)
	case len(run.Deliveries) == 0:
		p.disruptions++
	}
	return p.loader.Load(p.ctx, p.landing, run.Now)
}

func (p *player) race(run Run) error {
	errs, start := make([]error, 1+run.Rivals), make(chan struct{})
	var rivals sync.WaitGroup
	for i := range errs {
		rivals.Go(func() {
			<-start
			_, errs[i] = p.loader.Load(p.ctx, p.landing, run.Now)
		})
	}
	close(start)
	rivals.Wait()
	return errors.Join(errs...)
}

func (p *player) judge(source *schema.Source) error {
	want, err := p.c.expected(source)
	if err != nil {
		return err
	}
	got, err := p.export(source)
	if err != nil {
		p.fail(symptom{exporting, source.Name}, nil, "%s: cannot read the table: %v", source.Name, err)
		return nil
	}
	p.tables = append(p.tables, got)
	var keys, lines []string
	for _, d := range got.Diff(slices.Collect(maps.Values(want))) {
		keys, lines = append(keys, joinKey(d.Key)), append(lines, source.Name+": "+d.Text)
	}
	if len(keys) > 0 {
		p.fail(symptom{comparing, source.Name}, keys, "%s", strings.Join(firstFew(lines), "\n"))
	}
	return nil
}

func (p *player) export(source *schema.Source) (*grade.Table, error) {
	var text bytes.Buffer
	if err := p.loader.Export(p.ctx, &text, source.Name); err != nil {
		return nil, err
	}
	return grade.ReadCSV(source, &text)
}
