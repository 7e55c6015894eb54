package grade

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// evidence holds statistics over all keys and files, from comparing the table with the
// month. They are needed because one wrong row does not show whether it was skipped alone
// or with its whole file.
type evidence struct {
	*Table
	day   int
	marks *Marks
	// deliveries are in order of arrival.
	deliveries []*delivery
	byArrival  map[arrival]*delivery
	badRows    map[string]*sim.Fault

	updates, deletes tally
	// futureDay is the first on which the table took a watermark in the future.
	futureDay int
	// lastDay is the last of which the table has a row.
	lastDay int
	// frozen, behind and ahead say that the table stops at futureDay, stops at
	// lastDay, or goes on beyond day.
	frozen, behind, ahead bool
	// worstLag is the furthest below the mark that a lost row was.
	worstLag int64
}

type tally struct{ right, wrong int }

func (t *tally) add(right bool) {
	if right {
		t.right++
	} else {
		t.wrong++
	}
}

// almostAlwaysWrong reports a failure too consistent to be chance.
func (t tally) almostAlwaysWrong() bool { return t.wrong >= max(5, 9*t.right) }

func (t tally) mostlyWrong() bool { return t.wrong > t.right }

type arrival struct {
	day  int
	file string
}

// delivery is one arrival of a file, and what became of the keys that it decides.
type delivery struct {
	sim.Delivery
	traits []sim.Kind
	// mark is the watermark when it arrived, and top the greatest watermark value in it.
	mark, top int64
	// resent is the last day on which the same bytes came again.
	resent int
	// again is set if its rows were delivered again, under any file name.
	again bool

	tally
	// landed counts its rows that reached the table, right or not.
	landed, doubled int
	whyLost         Cause
}

// Traits that the month's faults imply without naming them.
const (
	rewritten sim.Kind = "rewritten"
	tiedTime  sim.Kind = "tied time"
)

// layoutTraits are those of a file's layout, which its later versions share.
var layoutTraits = []sim.Kind{sim.ColumnAdded, sim.ColumnReordered, sim.ColumnDropped, sim.ColumnRenamed, sim.Dialect}

func (d *delivery) has(traits ...sim.Kind) bool {
	return slices.ContainsFunc(traits, func(trait sim.Kind) bool { return slices.Contains(d.traits, trait) })
}

// lost reports whether the pipeline skipped the file. Up to 5% of its rows may still be in
// the table, since a lookback window can pick them up later.
func (d *delivery) lost() bool { return d.wrong > 0 && d.landed*20 <= d.wrong }

func (d *delivery) drifted() bool {
	return d.mostlyWrong() && d.has(sim.ColumnAdded, sim.ColumnReordered, sim.ColumnDropped, sim.ColumnRenamed)
}

func newEvidence(month *sim.Month, table *Table, day int) *evidence {
	e := &evidence{Table: table, day: day, marks: NewMarks(table.source), byArrival: map[arrival]*delivery{}, badRows: map[string]*sim.Fault{}}
	traits := map[arrival][]sim.Kind{}
	for i, fault := range month.Faults {
		if fault.Source != table.source.Name || fault.Day > day {
			continue
		}
		at := arrival{fault.Day, fault.File}
		if traits[at] = append(traits[at], fault.Kind); fault.Kind == sim.BadRow {
			for _, key := range fault.Keys {
				e.badRows[joinKey(key)] = &month.Faults[i]
			}
		}
	}
	latest := map[string]*delivery{}
	for on := 1; on <= day; on++ {
		for _, arrived := range month.Deliveries(on) {
			if arrived.Source == table.source.Name {
				e.arrive(&delivery{Delivery: arrived, traits: traits[arrival{on, arrived.Path}], top: NoMark}, latest)
			}
		}
	}
	return e
}

// arrive records whether a delivery resends or rewrites an earlier one. Latest holds the
// last delivery of each path.
func (e *evidence) arrive(d *delivery, latest map[string]*delivery) {
	if d.has(sim.Tie) && slices.ContainsFunc(e.deliveries, func(other *delivery) bool { return other.ModTime.Equal(d.ModTime) }) {
		d.traits = append(d.traits, tiedTime)
	}
	e.deliveries, e.byArrival[arrival{d.Day, d.Path}] = append(e.deliveries, d), d
	before := latest[d.Path]
	switch {
	case before == nil:
	case d.has(sim.Resend):
		before.resent, before.again = d.Day, true
		return
	case d.has(sim.Correction) || before.has(sim.PartialFile):
		d.traits = append(d.traits, rewritten)
		for _, trait := range layoutTraits {
			if before.has(trait) {
				d.traits = append(d.traits, trait)
			}
		}
	}
	latest[d.Path] = d
}

func (e *evidence) deliveryOf(event *sim.Event) *delivery {
	return e.byArrival[arrival{event.Day, event.File}]
}

// Origin returns the first delivery of an event's row: rewrites and copies repeat it.
func Origin(h sim.History, event *sim.Event) *sim.Event {
	for i := range h.Events {
		if other := &h.Events[i]; other.Day < event.Day && slices.Equal(other.Row, event.Row) {
			event = other
		}
	}
	return event
}

// observe adds one key to the statistics, whether the table has it right or not.
func (e *evidence) observe(s mismatch, right bool) {
	present, winner := len(s.rows) > 0, s.Winner(e.day)
	versions := 0
	for i := range s.Events {
		event := &s.Events[i]
		if event.Day > e.day {
			e.ahead = e.ahead || !right && present && e.sameRow(s.rows[0], event.Row)
			continue
		}
		e.marks.Observe(event)
		if first := Origin(s.History, event); first == event {
			versions++
		} else {
			e.deliveryOf(first).again = true
		}
	}
	if winner == nil {
		return
	}
	first := Origin(s.History, winner)
	d := e.deliveryOf(first)
	level, dated := e.marks.Level(first.Row)
	switch {
	case dated && e.marks.inFuture(first, level):
		if present && (e.futureDay == 0 || first.Day < e.futureDay) {
			e.futureDay = first.Day
		}
		return
	case winner.Delete:
		// An absent key does not show that its delete was read.
		if e.deletes.add(right); right {
			return
		}
	case versions > 1 && !d.has(rewritten):
		e.updates.add(right)
	}
	if d.add(right); right || present && versions == 1 {
		d.landed++
	}
	if len(s.rows) > 1 {
		d.doubled++
	}
	if dated {
		d.top = max(d.top, level)
	}
}

// conclude finds the table-wide patterns, once every key has been observed.
func (e *evidence) conclude() {
	var afterFuture tally
	for _, d := range e.deliveries {
		if d.mark = e.marks.Before(d.Day); d.lost() {
			d.whyLost = e.whyFileLost(d)
		} else if d.landed > 0 {
			e.lastDay = d.Day
		}
		if d.Day > e.futureDay && !d.again && !d.has(rewritten) && d.right+d.wrong > 0 {
			afterFuture.add(!d.lost())
		}
	}
	e.frozen = e.futureDay > 0 && afterFuture.right == 0 && afterFuture.wrong > 0
	e.behind = slices.ContainsFunc(e.deliveries, func(d *delivery) bool {
		return d.Day > e.lastDay && d.lost() && (e.lastDay == 0 || d.whyLost == LostBatch)
	})
}

// hint adds this month's figures to a cure.
func (e *evidence) hint(cause Cause) string {
	switch {
	case cause == Late && e.worstLag > 0:
		return " These rows were up to " + e.marks.Distance(e.worstLag) + " behind it."
	case cause == FutureMark:
		return fmt.Sprintf(" That row arrived on day %d.", e.futureDay)
	case cause == Behind && e.lastDay > 0:
		return fmt.Sprintf(" Its newest rows are from day %d.", e.lastDay)
	case cause == TimeZone && e.source.CSV.Timezone != "":
		return " The files are in " + e.source.CSV.Timezone + "."
	}
	return ""
}
