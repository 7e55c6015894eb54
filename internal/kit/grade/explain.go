package grade

import (
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// explain reports a wrong key, with the delivered row that shows its cause.
func (e *evidence) explain(k *key) (Kind, Cause, Sample) {
	cause, shown := k.cause(), k.held
	if k.winner != nil && (shown == nil || !slices.Contains([]Cause{StaleOverwrite, Revived, Withdrawn}, cause)) {
		shown = k.winner.origin
	}
	sample := e.sample(k, shown)
	switch {
	case len(k.rows) == 0:
		if cause == Late {
			sample.Detail = e.lagText(shown)
		}
		return Missing, cause, sample
	case k.want == nil:
		return Extra, cause, sample
	}
	sample.Detail = e.changedCells(k.rows[0], k.want, e.sameCell)
	return Changed, cause, sample
}

func (e *evidence) sample(k *key, v *version) Sample {
	if v == nil {
		return Sample{Key: e.keyText(k.Key)}
	}
	return Sample{Key: e.keyText(k.Key), Day: v.Day, File: v.File, Line: v.Line}
}

// lagText says how late a row was, and remembers the worst.
func (e *evidence) lagText(v *version) string {
	level, dated := e.marks.Level(v.Row)
	mark := e.marks.Before(v.in.run)
	if !dated || level >= mark {
		return ""
	}
	e.worstLag = max(e.worstLag, mark-level)
	e.hints[Late] = " These rows were up to " + e.marks.Distance(e.worstLag) + " behind it."
	return e.marks.Distance(mark-level) + " behind the watermark"
}

// explainStray explains a row whose key no valid row has. Its owner may be nil.
func (e *evidence) explainStray(row sim.Row, owner *key) (Cause, Sample) {
	key := e.keyOf(row)
	sample := Sample{Key: e.keyText(key)}
	if owner != nil {
		sample = e.sample(owner, owner.winner)
		sample.Key, sample.Detail = e.keyText(key), "should be "+sample.Key
		return owner.cause(), sample
	}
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
