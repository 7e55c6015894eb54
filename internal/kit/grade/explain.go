package grade

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// explain reports each wrong row of one key.
func (e *evidence) explain(s mismatch, report func(Kind, Cause, Sample)) {
	tell := func(kind Kind, cause Cause, event *sim.Event, detail string) {
		sample := Sample{Key: e.keyText(s.Key), Detail: detail}
		if event != nil {
			sample.Day, sample.File, sample.Line = event.Day, event.File, event.Line
		}
		report(kind, cause, sample)
	}
	switch want := s.At(e.day); {
	case len(s.rows) == 0:
		cause, event := e.whyMissing(s.History)
		tell(Missing, cause, event, e.lagText(cause, event))
		return
	case want == nil:
		cause, event := e.whyWrong(s.History, s.rows[0])
		tell(Extra, cause, event, "")
	case !e.sameRow(s.rows[0], want):
		cause, event := e.whyWrong(s.History, s.rows[0])
		tell(Changed, cause, event, e.changedCells(s.rows[0], want, e.sameCell))
	}
	for _, row := range s.rows[1:] {
		cause, event := e.whyDoubled(s, row)
		tell(Duplicate, cause, event, "")
	}
}

// Each function named why… returns a cause, with the delivered row that shows it.

func (e *evidence) whyMissing(h sim.History) (Cause, *sim.Event) {
	winner := h.Winner(e.day)
	if e.ahead && (winner.Retracted > e.day || slices.ContainsFunc(h.Events, func(later sim.Event) bool { return later.Delete && later.Day > e.day })) {
		return Ahead, nil
	}
	first := Origin(h, winner)
	if cause := e.whyLostWithFile(first); cause != "" {
		return cause, first
	}
	for i := rank(h, winner) + 1; i < len(h.Events); i++ {
		if event := &h.Events[i]; event.Delete && event.Day <= e.day {
			return Withdrawn, event
		}
	}
	return cmp.Or(e.whyLostAlone(first), Unknown), first
}

// whyWrong explains a row that is in the table and should not be.
func (e *evidence) whyWrong(h sim.History, have sim.Row) (Cause, *sim.Event) {
	kept, winner := e.delivered(h, have), h.Winner(e.day)
	switch {
	case kept == nil:
		return e.whyAltered(h, have)
	case kept.Day > e.day:
		return Ahead, kept
	case kept.Delete:
		return DeleteIgnored, kept
	case winner == nil || rank(h, kept) > rank(h, winner):
		return Withdrawn, kept
	}
	first := Origin(h, winner)
	if cause := e.whyLostWithFile(first); cause != "" {
		return cause, first
	}
	cameAfter := first.Fault != sim.Tie && max(kept.Day, e.deliveryOf(kept).resent) >= first.Day
	switch {
	case winner.Delete && e.deletes.almostAlwaysWrong():
		return DeleteIgnored, first
	case !winner.Delete && e.updates.almostAlwaysWrong():
		return UpdateIgnored, first
	case cameAfter && winner.Delete:
		return Revived, kept
	case cameAfter:
		return StaleOverwrite, kept
	}
	return cmp.Or(e.whyLostAlone(first), Unknown), first
}

// delivered finds the last delivery of a row, or failing that one still to come.
func (e *evidence) delivered(h sim.History, row sim.Row) (found *sim.Event) {
	for i := range h.Events {
		event := &h.Events[i]
		if e.sameRow(row, event.Row) && (found == nil || event.Day <= e.day && (event.Day >= found.Day || found.Day > e.day)) {
			found = event
		}
	}
	return found
}

func rank(h sim.History, event *sim.Event) int {
	for i := range h.Events {
		if &h.Events[i] == event {
			return i
		}
	}
	return -1
}

// whyLostWithFile returns "" unless the event's whole file is gone.
func (e *evidence) whyLostWithFile(event *sim.Event) Cause {
	switch d := e.deliveryOf(event); {
	case !d.lost():
		return ""
	case e.frozen && d.Day > e.futureDay:
		return FutureMark
	case e.behind && d.Day > e.lastDay:
		return Behind
	default:
		return d.whyLost
	}
}

// whyLostAlone explains a row that was skipped while the rest of its file loaded. It
// returns "" if nothing is special about the row.
func (e *evidence) whyLostAlone(event *sim.Event) Cause {
	d := e.deliveryOf(event)
	level, dated := e.marks.Level(event.Row)
	switch {
	case d.drifted() && !d.has(sim.LateFile):
		return ColumnDrift
	case d.has(rewritten) && event.Fault == sim.Correction:
		return RewriteMissed
	case event.Fault == sim.Tie || dated && level == d.mark:
		return Tie
	case event.Fault == sim.LateRow || dated && level < d.mark:
		return Late
	}
	return ""
}

// lagText says how late a row was, and remembers the worst.
func (e *evidence) lagText(cause Cause, event *sim.Event) string {
	if cause != Late {
		return ""
	}
	level, dated := e.marks.Level(event.Row)
	mark := e.deliveryOf(event).mark
	if !dated || level >= mark {
		return ""
	}
	e.worstLag = max(e.worstLag, mark-level)
	return e.marks.Distance(mark-level) + " behind the watermark"
}

func (e *evidence) whyDoubled(s mismatch, row sim.Row) (Cause, *sim.Event) {
	event := e.delivered(s.History, row)
	if event == nil || event.Day > e.day {
		return Unknown, nil
	}
	first := Origin(s.History, event)
	d := e.deliveryOf(first)
	identical := len(slices.DeleteFunc(slices.Clone(s.rows), func(other sim.Row) bool { return !slices.Equal(other, row) })) > 1
	if identical && d.doubled*2 > d.right+d.wrong {
		return RepeatedBatch, event
	}
	perDay := map[int]int{}
	for i, other := range s.Events {
		if perDay[other.Day]++; other.Day <= e.day && perDay[other.Day] == len(s.rows) {
			return RepeatedKey, &s.Events[i]
		}
	}
	switch {
	case !identical:
		return Appended, event
	case first != event || d.resent > 0:
		return RepeatedBatch, event
	}
	return Unknown, event
}

// whyUnknownKey explains a key that no valid row has.
func (e *evidence) whyUnknownKey(key []string) (Cause, Sample) {
	sample := Sample{Key: e.keyText(key)}
	if fault := e.badRows[joinKey(key)]; fault != nil {
		sample.Day, sample.File = fault.Day, fault.File
		return BadRowLoaded, sample
	}
	for i, column := range e.source.Pick(e.source.Key) {
		if key[i] == "" && column.Default == nil {
			sample.Detail = "the key is empty"
			return BadRowLoaded, sample
		}
	}
	sample.Detail = "no file has this key"
	return Unknown, sample
}
