package prove

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// An arrangement groups a month's deliveries into runs.
type arrangement func(*month, *rand.Rand) []Run

func daily(m *month, _ *rand.Rand) []Run { return slices.Clone(m.days) }

// aroundFaults runs on the eve of each fault and on its day, and otherwise saves the time.
func aroundFaults(m *month, _ *rand.Rand) []Run {
	return m.group(m.days, func(day int) bool {
		return slices.ContainsFunc(m.Faults, func(f sim.Fault) bool { return f.Day == day || f.Day == day+1 })
	})
}

// uneven runs after one to four days.
func uneven(m *month, dice *rand.Rand) []Run { return m.group(m.days, every(4, dice)) }

func every(most int, dice *rand.Rand) func(int) bool {
	next := 1 + dice.IntN(most)
	return func(n int) bool {
		if n < next {
			return false
		}
		next += 1 + dice.IntN(most)
		return true
	}
}

func newestFirst(m *month, dice *rand.Rand) []Run { return m.reorder(dice, slices.Reverse) }

func shuffled(m *month, dice *rand.Rand) []Run {
	return m.reorder(dice, func(turns []lane) {
		dice.Shuffle(len(turns), func(i, j int) { turns[i], turns[j] = turns[j], turns[i] })
	})
}

// A lane holds deliveries that keep their order: the versions of a file, or,
// day by day, all the files of a source that goes by a mark.
type lane struct{ source, path string }

// reorder lets the lanes take their turns in another order, after the month has ended.
func (m *month) reorder(dice *rand.Rand, permute func([]lane)) []Run {
	var turns []lane
	waiting := map[lane][][]Delivery{}
	for _, day := range m.days {
		today := len(turns)
		for _, d := range day.Deliveries {
			l := lane{source: d.Source}
			if m.Source(d.Source).Strategy == schema.StrategyLedger {
				l.path = d.Path
			}
			if !slices.Contains(turns[today:], l) {
				turns, waiting[l] = append(turns, l), append(waiting[l], nil)
			}
			last := &waiting[l][len(waiting[l])-1]
			*last = append(*last, d)
		}
	}
	permute(turns)
	runs := make([]Run, len(turns))
	for i, l := range turns {
		runs[i] = Run{Now: m.RunStart(len(m.days)).Add(time.Duration(i) * time.Hour), Deliveries: waiting[l][0]}
		waiting[l] = waiting[l][1:]
	}
	return m.group(runs, every(max(len(runs)/2, 1), dice))
}

// group merges runs, up to each one for whose number ends is true. It also ends
// a group before it overwrites a version that counts and that no run has seen.
func (m *month) group(runs []Run, ends func(number int) bool) []Run {
	var groups []Run
	open := false
	for i, run := range runs {
		if !open || m.hides(run, groups[len(groups)-1]) {
			groups = append(groups, Run{})
		}
		last := &groups[len(groups)-1]
		last.Now, last.Deliveries = run.Now, append(last.Deliveries, run.Deliveries...)
		open = !ends(i + 1)
	}
	return groups
}

func (m *month) hides(later, earlier Run) bool {
	return slices.ContainsFunc(later.Deliveries, func(d Delivery) bool {
		return m.Source(d.Source).Appends() && slices.ContainsFunc(earlier.Deliveries, func(e Delivery) bool { return e.Path == d.Path })
	})
}

// A mishap befalls a run, and returns the runs that take its place.
type mishap func(run Run, sources int, dice *rand.Rand) []Run

func rerun(run Run, _ int, _ *rand.Rand) []Run {
	return []Run{run, {Now: run.Now.Add(10 * time.Minute)}}
}

func overlap(run Run, _ int, _ *rand.Rand) []Run {
	run.Rivals = 2
	return []Run{run}
}

// stepsPerSource is about how many statements Tidemark sends for a source with new files.
const stepsPerSource = 30

// crash kills attempts ever later. The gaps start small, for loaders with few steps.
func crash(run Run, sources int, dice *rand.Rand) []Run {
	for step := 1; step < stepsPerSource*sources; step += 1 + dice.IntN(min(3*step, 8*sources)) {
		run.Crashes = append(run.Crashes, step)
	}
	return []Run{run}
}

func disconnect(run Run, sources int, dice *rand.Rand) []Run {
	run.Disconnect = 1 + dice.IntN(stepsPerSource*sources*2/3)
	return []Run{run}
}
