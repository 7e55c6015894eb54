package prove

import (
	"context"
	"slices"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// Shrinking stops at whichever limit comes first, with what it has.
const (
	mostAttempts  = 400
	longestShrink = time.Minute
)

// shrinker looks for a smaller case that fails in the same way.
type shrinker struct {
	ctx      context.Context
	subject  Subject
	best     *Failure
	deadline time.Time
	attempts int
	err      error
}

func shrink(ctx context.Context, subject Subject, failure *Failure) (*Failure, error) {
	s := &shrinker{ctx: ctx, subject: subject, best: failure, deadline: time.Now().Add(longestShrink)}
	s.dropKills()
	s.narrow()
	for {
		before := s.best
		// Runs and disruptions go first, since they are what makes an attempt slow.
		s.mergeRuns()
		s.dropDisruptions()
		s.dropDeliveries()
		s.dropKeys()
		s.dropRecords()
		if s.best == before {
			return s.best, s.err
		}
	}
}

func (s *shrinker) outOfBudget() bool {
	return s.err != nil || s.attempts >= mostAttempts || time.Now().After(s.deadline)
}

// try keeps a smaller case if a correct loader would pass it and the subject still fails.
func (s *shrinker) try(c *Case) bool {
	if files, _ := c.Size(); files == 0 || s.outOfBudget() {
		return false
	}
	for _, source := range c.Sources {
		if _, err := c.expected(source); err != nil {
			return false
		}
	}
	s.attempts++
	playResult, err := play(s.ctx, s.subject, c, untilFailure)
	if s.err = err; err != nil || playResult.failure == nil || playResult.failure.symptom != s.best.symptom {
		return false
	}
	s.best = playResult.failure
	return true
}

// dropKills leaves out all kills by the clock, which are slow and do not hit the same moment twice.
func (s *shrinker) dropKills() {
	c := &Case{Sources: s.best.Case.Sources, Runs: slices.Clone(s.best.Case.Runs)}
	if !c.hasKills() {
		return
	}
	for i := range c.Runs {
		c.Runs[i].Kills, c.Runs[i].KillsFirst = nil, false
	}
	s.try(c)
}

// narrow tries two shortcuts that usually work: keeping only one source, and only one key.
func (s *shrinker) narrow() {
	c := s.best.Case
	for _, source := range c.Sources {
		if len(c.Sources) == 1 || s.best.source != "" && s.best.source != source.Name {
			continue
		}
		alone := c.keepDeliveries(func(_ place, d Delivery) bool { return d.Source == source.Name })
		if alone.Sources = []*schema.Source{source}; s.try(alone) {
			break
		}
	}
	if failure := s.best; len(failure.keys) > 0 {
		s.try(failure.Case.keepRecords(func(_ place, key string) bool { return key == failure.keys[0] }))
	}
}

// reduce drops runs of items, in halves and then ever smaller, while the case built from the rest still fails.
func reduce[T comparable](s *shrinker, items []T, build func(keep func(T) bool) *Case) {
	for size := (len(items) + 1) / 2; size > 0; size /= 2 {
		for from := 0; from < len(items) && !s.outOfBudget(); {
			rest := slices.Delete(slices.Clone(items), from, min(from+size, len(items)))
			kept := map[T]bool{}
			for _, item := range rest {
				kept[item] = true
			}
			if s.try(build(func(item T) bool { return kept[item] })) {
				items = rest
			} else {
				from += size
			}
		}
	}
}

// place is a position in a case: a run, something in it, and a line.
type place struct{ run, item, line int }

func (s *shrinker) dropDeliveries() {
	c := s.best.Case
	var places []place
	c.keepDeliveries(func(at place, _ Delivery) bool {
		places = append(places, at)
		return true
	})
	reduce(s, places, func(keep func(place) bool) *Case {
		return c.keepDeliveries(func(at place, _ Delivery) bool { return keep(at) })
	})
}

func (s *shrinker) dropKeys() {
	c := s.best.Case
	var keys []string
	c.eachRecord(func(_ place, key string) { keys = append(keys, key) })
	slices.Sort(keys)
	reduce(s, slices.Compact(keys), func(keep func(string) bool) *Case {
		return c.keepRecords(func(_ place, key string) bool { return keep(key) })
	})
}

func (s *shrinker) dropRecords() {
	c := s.best.Case
	var places []place
	c.eachRecord(func(at place, _ string) { places = append(places, at) })
	reduce(s, places, func(keep func(place) bool) *Case {
		return c.keepRecords(func(at place, _ string) bool { return keep(at) })
	})
}

func (s *shrinker) dropDisruptions() {
	const rivals, disconnect, kill = -1, -2, -3 // Other items are the steps of crashes.
	c := s.best.Case
	var places []place
	build := func(keep func(place) bool) *Case {
		runs := slices.Clone(c.Runs)
		for i := range runs {
			run := &runs[i]
			run.Crashes = slices.DeleteFunc(slices.Clone(run.Crashes), func(step int) bool { return !keep(place{run: i, item: step}) })
			run.Kills = slices.DeleteFunc(slices.Clone(run.Kills), func(percent int) bool { return !keep(place{i, kill, percent}) })
			if run.Rivals > 0 && !keep(place{run: i, item: rivals}) {
				run.Rivals = 0
			}
			if run.Disconnect > 0 && !keep(place{run: i, item: disconnect}) {
				run.Disconnect = 0
			}
		}
		return &Case{Sources: c.Sources, Runs: runs}
	}
	build(func(at place) bool {
		places = append(places, at)
		return true
	})
	reduce(s, places, build)
}

// mergeRuns leaves out runs, whose deliveries then wait for the next.
func (s *shrinker) mergeRuns() {
	c := s.best.Case
	numbers := make([]int, len(c.Runs))
	for i := range numbers {
		numbers[i] = i
	}
	reduce(s, numbers, func(keep func(int) bool) *Case {
		merged := &Case{Sources: c.Sources}
		var waiting []Delivery
		for i, run := range c.Runs {
			if waiting = append(waiting, run.Deliveries...); keep(i) {
				run.Deliveries, waiting = waiting, nil
				merged.Runs = append(merged.Runs, run)
			}
		}
		return merged
	})
}

// editDeliveries returns a copy with each delivery edited, or left out if edit reports false.
func (c *Case) editDeliveries(edit func(place, Delivery) (Delivery, bool)) *Case {
	edited := &Case{Sources: c.Sources, Runs: slices.Clone(c.Runs)}
	for i, run := range c.Runs {
		edited.Runs[i].Deliveries = nil
		for j, d := range run.Deliveries {
			if d, ok := edit(place{run: i, item: j}, d); ok {
				edited.Runs[i].Deliveries = append(edited.Runs[i].Deliveries, d)
			}
		}
	}
	return edited
}

func (c *Case) keepDeliveries(keep func(place, Delivery) bool) *Case {
	return c.editDeliveries(func(at place, d Delivery) (Delivery, bool) { return d, keep(at, d) })
}

func (c *Case) eachRecord(visit func(at place, key string)) {
	c.keepRecords(func(at place, key string) bool {
		visit(at, key)
		return true
	})
}

// keepRecords leaves out the files that lose their last record. The key of a rejected record is empty.
func (c *Case) keepRecords(keep func(at place, key string) bool) *Case {
	return c.editDeliveries(func(at place, d Delivery) (Delivery, bool) {
		source, wasEmpty := c.source(d.Source), len(d.Records) == 0
		d = d.cut(source, func(r Record) bool {
			if at.line = r.Line; r.Row == nil {
				return keep(at, "")
			}
			return keep(at, keyOf(source, r.Row))
		})
		return d, wasEmpty || len(d.Records) > 0
	})
}
