package grade

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// explainDuplicates reports each row beyond the first of its key.
func (e *evidence) explainDuplicates(report func(Kind, Cause, Sample)) {
	if !e.hasDuplicates() {
		return
	}
	rereads := e.rereadsMark()
	appends, merges := e.appends(rereads)
	// Repeats in a batch are to blame only if they account for nearly every repeated key.
	var together, apart int
	for _, k := range e.keys {
		if len(k.rows) > 1 && e.cameTogether(k) {
			together++
		} else if len(k.rows) > 1 {
			apart++
		}
	}
	for _, k := range e.keys {
		for i := 1; i < len(k.rows); i++ {
			cause, v := Unknown, e.delivered(k, k.rows[i])
			copied, inOneBatch := k.copies(k.rows[i], i) > 0, together >= apart*hitsPerMiss && e.cameTogether(k)
			withFile := v != nil && copied && v.origin.in.doubled >= several && v.origin.in.doubled*2 > v.origin.in.brought
			switch {
			case v == nil:
			case rereads(v) && (copied || !appends):
				cause = MarkReread
			case withFile && inOneBatch: // the file came twice in one run
				e.hints[Unknown] = cmp.Or(e.hints[Unknown], fitsEach(RepeatedBatch, RepeatedKey))
			case withFile:
				cause = RepeatedBatch
			case appends:
				cause = Appended
			case inOneBatch && !merges && e.updatesFollow():
				e.hints[Unknown] = cmp.Or(e.hints[Unknown], fitsEach(RepeatedKey, Appended))
			case inOneBatch:
				cause = RepeatedKey
			}
			report(Duplicate, cause, e.sample(k, v))
		}
	}
}

func (e *evidence) hasDuplicates() bool {
	return slices.ContainsFunc(e.keys, func(k *key) bool { return len(k.rows) > 1 })
}

// reinserted supposes that a row at the watermark was inserted again after its key was deleted.
func (e *evidence) reinserted() []*hypothesis {
	if !e.hasDuplicates() {
		return nil
	}
	rereads := e.rereadsMark()
	return []*hypothesis{{cause: MarkReread, test: func(k *key) outcome { return exposed(k, !k.right && k.held != nil && rereads(k.held)) }}}
}

// copies counts the rows equal to one among a key's first n.
func (k *key) copies(row sim.Row, n int) (count int) {
	for _, other := range k.rows[:n] {
		if slices.Equal(other, row) {
			count++
		}
	}
	return count
}

// cameTogether reports whether one run brought a key often enough for all its rows. Equal rows
// may have been updated since, so only their number has to fit.
func (e *evidence) cameTogether(k *key) bool {
	perRun := map[int]int{}
	return slices.ContainsFunc(k.versions, func(v *version) bool {
		perRun[v.in.run]++
		return perRun[v.in.run] >= len(k.rows) && (k.copies(k.rows[0], len(k.rows)) == len(k.rows) ||
			!slices.ContainsFunc(k.rows, func(row sim.Row) bool {
				return k.best(func(other *version) bool { return other.in.run == v.in.run && e.sameRow(row, other.Row) }) == nil
			}))
	})
}

// appends reports whether versions from different runs stay side by side, as with a plain
// INSERT, or replace each other, as with a MERGE from a stage with repeated keys. A version that
// was read again at the watermark shows nothing either way.
func (e *evidence) appends(reread func(*version) bool) (appends, merges bool) {
	balance := 0
	for _, k := range e.keys {
		if k.want == nil || !k.right {
			continue
		}
		earlier := func(v *version) bool {
			return v != nil && !v.Delete && !reread(v) && v.origin.in.run != k.winner.origin.in.run
		}
		if slices.ContainsFunc(k.rows, func(row sim.Row) bool { return earlier(e.delivered(k, row)) }) {
			balance++
		} else if k.best(func(v *version) bool { return v.counts && earlier(v) }) != nil {
			balance--
		}
	}
	return balance > 0, balance < 0
}

// updatesFollow reports whether a day after the one judged changes some key.
func (e *evidence) updatesFollow() bool {
	return slices.ContainsFunc(e.keys, func(k *key) bool {
		return k.want != nil && slices.ContainsFunc(k.Events, func(event sim.Event) bool { return event.Day > e.Day && !slices.Equal(event.Row, k.want) })
	})
}

// rereadsMark returns the test for a row that loaded again because it was at the watermark.
// No row passes unless most rows at a mark are there twice, and few other rows are.
func (e *evidence) rereadsMark() func(*version) bool {
	marks := map[int64]bool{}
	for run := 1; run <= e.lastRun; run++ {
		marks[e.marks.Before(run+1)] = true
	}
	atMark := func(v *version) bool {
		level, dated := e.marks.Level(v.Row)
		return dated && (marks[level] || e.marks.inFuture(v.origin.Event, level))
	}
	var hits, misses, others int
	for _, k := range e.keys {
		// A row that was delivered twice may be there twice for that reason.
		if k.want == nil || !k.right || k.winner.in.resent > 0 ||
			k.best(func(v *version) bool { return v != k.winner && slices.Equal(v.Row, k.want) }) != nil {
			continue
		}
		switch copied := k.copies(k.rows[0], len(k.rows)) > 1; {
		case atMark(k.winner) && copied:
			hits++
		case atMark(k.winner):
			misses++
		case copied:
			others++
		}
	}
	return func(v *version) bool { return hits > misses && hits >= others*hitsPerMiss && atMark(v) }
}
