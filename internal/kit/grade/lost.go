package grade

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// whyEmpty explains a table with no rows at all. It would fit any hypothesis that loses
// everything, so only the runs before can say more.
func (e *evidence) whyEmpty() *hypothesis {
	switch {
	case e.count > 0:
		return nil
	case e.BeforeRerun != nil && e.BeforeRerun.count > 0:
		return &hypothesis{cause: Emptied}
	case e.BeforeRerun != nil:
		return &hypothesis{cause: NeverLoaded}
	}
	return &hypothesis{cause: EmptyTable}
}

// wrongDays supposes that the table is right for some other span of days.
func (e *evidence) wrongDays() (all []*hypothesis) {
	first, last, later := e.lastRun, &delivery{}, 0
	for _, k := range e.keys {
		if k.held != nil {
			if first = min(first, k.held.in.run); k.held.origin.in.run > last.run {
				last = k.held.origin.in
			}
		} else if len(k.rows) > 0 {
			if k.winner != nil {
				first = min(first, k.winner.in.run)
			}
			if i := slices.IndexFunc(k.Events, func(event sim.Event) bool { return e.sameRow(k.rows[0], event.Row) }); i >= 0 {
				later = max(later, Origin(k.History, &k.Events[i]).Day)
			}
		}
	}
	// A day that only deletes leaves no row to show for it.
	for slack := range 2 {
		switch hint := fmt.Sprintf(" Its newest rows are from day %d.", last.Day); {
		case later > 0 && !e.Ran:
			all = append(all, e.predicting(Ahead, func(k *key) sim.Row { return k.At(later + slack) }))
		case last.run == 0:
		case !e.Ran:
			all = append(all, e.predicting(Behind, func(k *key) sim.Row { return k.At(min(last.Day+slack, e.Day)) }).hinting(hint).asFallback(1))
		case last.run+slack < e.lastRun-1:
			all = append(all, e.skippingFiles(Stalled, func(d *delivery) bool { return d.run > last.run+slack }).hinting(hint).asFallback(several))
		}
	}
	if first > 2 {
		all = append(all, e.skippingRows(Overwritten, func(v *version) bool { return v.in.run < first }).asFallback(max(several, len(e.wrong)*19/20)))
	}
	return all
}

// skippingRows supposes that the pipeline never takes some rows, and is right about the others.
func (e *evidence) skippingRows(cause Cause, skips func(*version) bool) *hypothesis {
	h := e.predicting(cause, func(k *key) sim.Row {
		return k.best(func(v *version) bool { return v.counts && !skips(v) }).shown()
	})
	h.touches = func(k *key) bool {
		return k.winner != nil && !k.altered() && (skips(k.winner) || skips(k.winner.origin))
	}
	return h
}

// lostRows supposes that rows are skipped for their watermark value, their place or their cells.
func (e *evidence) lostRows() []*hypothesis {
	all := slices.Concat(e.belowMark(e.marks), e.filters(), e.overwrittenDays())
	if by := e.source.SequenceBy; len(by) > 0 && by[0] != e.source.Watermark.Column {
		// Many pipelines keep their mark on the time of the change, whatever the manifest says.
		other := *e.source
		other.Watermark.Column = by[0]
		marks := NewMarks(&other)
		for _, k := range e.keys {
			for _, v := range k.versions {
				v.observeIn(marks)
			}
		}
		all = append(all, e.belowMark(marks)...)
	}
	for _, marks := range []string{"\n", "\r\n", `"`, "'", `\`, "#", ",", ";", "\n\r\",;"} {
		all = append(all, e.skippingRows(Quoting, func(v *version) bool {
			return slices.ContainsFunc(v.Row, func(cell string) bool { return strings.ContainsAny(cell, marks) })
		}).hinting(fmt.Sprintf(" These rows hold one of the characters %q.", marks)).needing(2))
	}
	byDesign := Late
	if e.source.Strategy == schema.StrategyFileTime {
		byDesign = OldFileTime
	}
	return append(all,
		e.skippingRows(byDesign, func(v *version) bool { return v.Skipped }),
		e.skippingRows(Late, func(v *version) bool { return v.Fault == sim.LateRow }),
		e.skippingRows(Tie, func(v *version) bool { return v.Fault == sim.Tie && v.in.Retracted == 0 && !v.in.has(rewritten) }),
		e.skippingRows(Filtered, func(v *version) bool { return !v.Delete && slices.Contains(v.Row, "") }).
			hinting(" These rows have a NULL in some column.").asFallback(several),
		e.skippingRows(BoundRejected, func(v *version) bool {
			for i, cell := range v.Row {
				if column := &e.source.Columns[i]; !v.Delete && cell != "" && (cell == column.Min || cell == column.Max) {
					return true
				}
			}
			return false
		}),
		e.skippingRows(FirstRowLost, func(v *version) bool { return v.Line == v.in.firstLine }).needing(several),
		e.skippingRows(LastRowLost, func(v *version) bool { return v.Line == v.in.lastLine }).needing(several))
}

// belowMark supposes a filter on a watermark. Some pipelines take a rewritten file whole,
// so its rows prove nothing either way.
func (e *evidence) belowMark(marks *Marks) (all []*hypothesis) {
	if marks.column < 0 {
		return nil
	}
	before := make([]int64, e.lastRun+1)
	for run := range before {
		before[run] = marks.Before(run)
	}
	lag := func(v *version) int64 {
		if level, ok := marks.Level(v.Row); ok && before[v.in.run] != NoMark {
			return before[v.in.run] - level
		}
		return -1
	}
	filter := func(cause Cause, skips func(*version) bool) *hypothesis {
		h := e.skippingRows(cause, func(v *version) bool { return !v.in.has(rewritten) && skips(v) })
		h.touches = e.skippingRows(cause, skips).touches
		return h
	}
	all = append(all, filter(Tie, func(v *version) bool { return lag(v) == 0 }), filter(Late, func(v *version) bool { return lag(v) > 0 }))

	// A window that is too short loses only the latest rows.
	var lags []int64
	for _, k := range e.wrong {
		if k.winner != nil && lag(k.winner.origin) > 0 {
			lags = append(lags, lag(k.winner.origin))
		}
	}
	if slices.Sort(lags); len(lags) > 0 {
		for _, window := range slices.Compact([]int64{lags[0], lags[len(lags)/10]}) {
			all = append(all, filter(Late, func(v *version) bool { return lag(v) >= window }).needing(several))
		}
	}

	future := &delivery{run: e.lastRun}
	inFuture := func(v *version) bool {
		level, ok := marks.Level(v.Row)
		return ok && v.Fault == sim.FutureRow && marks.inFuture(v.Event, level)
	}
	for _, k := range e.keys {
		if i := slices.IndexFunc(k.versions, inFuture); i >= 0 && k.versions[i].in.run < future.run {
			future = k.versions[i].in
		}
	}
	// Rewritten files may be lost too, or any other reason for a full stop would seem to explain more.
	after := func(v *version) bool { return v.in.run > future.run }
	hint := fmt.Sprintf(" That row arrived on day %d.", future.Day)
	return append(all, filter(FutureMark, after).hinting(hint), e.skippingRows(FutureMark, after).hinting(hint))
}

// overwrittenDays supposes that a batch replaces all rows of each date that it has a row of.
func (e *evidence) overwrittenDays() []*hypothesis {
	if e.marks.column < 0 || e.marks.IDs {
		return nil
	}
	date := func(v *version) string {
		day, _, _ := strings.Cut(v.Row[e.marks.column], "T")
		return day
	}
	replaced := map[string]int{}
	for _, k := range e.keys {
		for _, v := range k.versions {
			replaced[date(v)] = max(replaced[date(v)], v.in.run)
		}
	}
	return []*hypothesis{e.predicting(PartitionOverwritten, func(k *key) sim.Row {
		if k.want == nil || k.best(func(v *version) bool { return v.in.run >= replaced[date(k.winner)] }) == nil {
			return nil
		}
		return k.want
	}).asFallback(several)}
}

// filters supposes that rows with one value, or one sort of value, in a column are dropped.
func (e *evidence) filters() (all []*hypothesis) {
	live := 0
	for _, k := range e.keys {
		live += min(1, len(k.want))
	}
	for i, column := range e.source.Columns {
		if !column.InFile() {
			continue
		}
		add := func(cause Cause, what string, matches func(string) bool) {
			skips := func(v *version) bool { return matches(v.Row[i]) }
			// What one file alone shows may be that file's fault.
			files := map[*delivery]bool{}
			for _, k := range e.wrong {
				if k.winner != nil && skips(k.winner) {
					files[k.winner.origin.in] = true
				}
			}
			if len(files) < 2 {
				return
			}
			hint := " In these rows, " + column.Name + " " + what + "."
			afterMerge := e.predicting(cause, func(k *key) sim.Row {
				if k.want != nil && skips(k.winner) {
					return nil
				}
				return k.want
			})
			sparingDeletes := e.skippingRows(cause, func(v *version) bool { return !v.Delete && skips(v) })
			for _, h := range []*hypothesis{e.skippingRows(cause, skips), sparingDeletes, afterMerge} {
				all = append(all, h.hinting(hint).asFallback(several))
			}
		}
		count := map[string]int{}
		for _, k := range e.wrong {
			if k.want != nil && !k.altered() {
				count[k.want[i]]++
			}
		}
		commonest := slices.SortedFunc(maps.Keys(count), func(a, b string) int { return cmp.Or(count[b]-count[a], strings.Compare(a, b)) })
		for _, value := range commonest[:min(len(commonest), several)] {
			// A value that nearly every row has says nothing.
			if count[value]*10 > live*8 {
				continue
			}
			// A value that is both rare and free may be lost for its form, as a quote or an extreme is.
			if value == "" || len(column.Enum) > 0 || column.Type == schema.Bool || count[value]*100 >= len(e.keys) && count[value] >= 10 {
				add(Filtered, "is "+cellText(value), func(cell string) bool { return cell == value })
			}
		}
	}
	return all
}
