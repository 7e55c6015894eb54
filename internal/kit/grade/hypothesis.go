package grade

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// hypothesis is one mistake that a pipeline may have made. It is believed only if it
// predicts the table: the keys that it would spoil are wrong in just that way, and hardly
// any of them is right.
type hypothesis struct {
	cause Cause
	test  func(*key) outcome
	// touches reports whether the mistake reaches a key, though it does not predict the
	// key's row, as when two mistakes meet. It may be nil.
	touches func(*key) bool
	// fallback says little more than the symptom, so it yields to any other hypothesis that
	// explains as many keys.
	fallback bool
	// doubt is never named itself: it only keeps another cause from being named for the same keys.
	doubt bool
	// wholeFiles is set if the keys of a file stand or fall together.
	wholeFiles bool
	// ofCells is set if it spoils values, and reranks if some are of the key or of sequence_by.
	// That can make any version win, so no other reason for a wrong winner can then be told.
	ofCells, reranks bool
	// least is how many keys it must explain to be named. One that was fitted to the table needs several.
	least int
	// hint adds this month's particulars to the cure.
	hint string

	// hits are the wrong keys that it predicts, and misses counts the right keys that it would spoil.
	// Others counts the keys that are wrong in no value, and that it has nothing to do with.
	hits           []*key
	misses, others int
}

// outcome is what one key says about a hypothesis.
type outcome int

const (
	silent outcome = iota
	confirms
	refutes
)

const (
	// hitsPerMiss allows for the few keys that a real pipeline gets right by luck.
	hitsPerMiss = 9
	// several keys are more than a coincidence.
	several = 3
)

// exposed is the outcome for a hypothesis that says which keys go wrong, but not how.
func exposed(k *key, atStake bool) outcome {
	switch {
	case !atStake:
		return silent
	case k.right:
		return refutes
	}
	return confirms
}

// predicting makes a hypothesis of a model, which returns a key's row or nil for none.
func (e *evidence) predicting(cause Cause, model func(*key) sim.Row) *hypothesis {
	return &hypothesis{cause: cause, test: func(k *key) outcome {
		row := model(k)
		switch {
		case slices.Equal(row, k.want):
			return silent
		case k.right:
			return refutes
		case row == nil && len(k.rows) == 0 && k.stray == nil,
			slices.ContainsFunc(k.rows, func(have sim.Row) bool { return e.sameRow(have, row) }):
			return confirms
		}
		return silent
	}}
}

func (h *hypothesis) asFallback(least int) *hypothesis {
	h.fallback, h.least = true, least
	return h
}

func (h *hypothesis) asDoubt() *hypothesis {
	h.doubt = true
	return h
}

func (h *hypothesis) needing(least int) *hypothesis {
	h.least = least
	return h
}

func (h *hypothesis) hinting(hint string) *hypothesis {
	h.hint = hint
	return h
}

func (h *hypothesis) fitted() bool { return h.least >= several }

// fits tests a hypothesis on every key.
func (e *evidence) fits(h *hypothesis) bool {
	for _, k := range e.wrong {
		if h.test(k) == confirms {
			h.hits = append(h.hits, k)
		} else if !k.altered() && (h.touches == nil || !h.touches(k)) {
			h.others++
		}
	}
	if len(h.hits) == 0 {
		return false
	}
	right := 0
	for _, k := range e.keys {
		if !k.right || len(k.versions) == 0 {
			continue
		}
		if right++; h.test(k) == refutes {
			if h.misses++; h.misses*hitsPerMiss > len(h.hits) {
				return false
			}
		}
	}
	// Where nearly all is wrong, it is the few right keys that put it to the test.
	return h.misses*hitsPerMiss <= right
}

// weak reports whether a hypothesis that fits may do so by chance. Where much is lost, something
// fitted to the table will always match a part of it.
func (h *hypothesis) weak() bool {
	return len(h.hits) < h.least || h.fitted() && h.others*4 > len(h.hits)
}

// rivals returns the causes that predict some keys as well as the best hypothesis does, with its own
// first. One that is too weak to be named still counts, and against an inexact best so does any
// that reaches those keys.
func (h *hypothesis) rivals(keys []*key, fitting []*hypothesis) []Cause {
	causes := []Cause{h.cause}
	for _, other := range fitting {
		if slices.Contains(causes, other.cause) || h.misses == 0 && other.misses > 0 || other.fallback && !h.fallback && !h.doubt {
			continue
		}
		if !slices.ContainsFunc(keys, func(k *key) bool {
			return other.test(k) != confirms && (h.misses == 0 || other.touches == nil || !other.touches(k))
		}) {
			causes = append(causes, other.cause)
		}
	}
	return causes
}

// unclaimed returns the keys that a hypothesis predicts and no other has been blamed for.
func (h *hypothesis) unclaimed() []*key {
	return slices.DeleteFunc(slices.Clone(h.hits), func(k *key) bool { return k.blamed != nil })
}

// diagnose blames each wrong key on a hypothesis, or on none. The one that explains most
// goes first, so a narrow cause is not named for rows that a wider one accounts for.
// Strays counts the rows under unknown keys that nothing explains.
func (e *evidence) diagnose(strays int) {
	if len(e.wrong) == 0 {
		return
	}
	if h := e.whyEmpty(); h != nil {
		e.blame(h, e.wrong)
		return
	}
	fitting := slices.DeleteFunc(slices.Concat(e.wrongDays(), e.lostRows(), e.lostFiles(), e.wrongWinners(), e.reinserted(), e.mergedKeys(), e.alteredCells()),
		func(h *hypothesis) bool { return !e.fits(h) })
	standing := slices.DeleteFunc(slices.Clone(fitting), (*hypothesis).weak)
	for {
		score := map[*hypothesis]int{}
		standing = slices.DeleteFunc(standing, func(h *hypothesis) bool {
			n := len(h.unclaimed())
			if score[h] = 2 * (n - h.misses); !h.fallback {
				score[h]++
			}
			// A new cause cannot live on the leftovers of another.
			_, named := e.hints[h.cause]
			return n < max(1, h.least, h.misses*hitsPerMiss) || !named && n*2 <= len(h.hits)
		})
		if len(standing) == 0 {
			break
		}
		best := slices.MaxFunc(standing, func(a, b *hypothesis) int { return cmp.Compare(score[a], score[b]) })
		keys := best.unclaimed()
		if causes := best.rivals(keys, fitting); len(causes) > 1 {
			best = &hypothesis{cause: Unknown, hint: fitsEach(causes...)}
		} else if best.doubt {
			best = &hypothesis{cause: Unknown}
		}
		if e.blame(best, keys); best.reranks {
			standing = slices.DeleteFunc(standing, func(h *hypothesis) bool { return !h.ofCells })
		}
	}
	if h := e.respelled(); len(e.hints) == 0 && e.fits(h) && !h.weak() {
		e.blame(h, h.hits)
	}
	for e.dropCoincidences(strays) {
	}
}

// fitsEach is the hint for rows that any one of two or more mistakes would leave.
func fitsEach(causes ...Cause) string {
	last, list := len(causes)-1, "both "+string(causes[0])
	if last > 1 {
		list = "each of " + string(causes[0])
	}
	for _, cause := range causes[1:last] {
		list += ", " + string(cause)
	}
	return " The rows fit " + list + " and " + string(causes[last]) + "; a longer month may tell which."
}

func (e *evidence) blame(h *hypothesis, keys []*key) {
	for _, k := range keys {
		k.blamed = h
	}
	for _, k := range e.wrong {
		if k.blamed == nil && h.touches != nil && h.touches(k) {
			k.blamed = h
		}
	}
	e.hints[h.cause] = cmp.Or(e.hints[h.cause], h.hint)
}

// dropCoincidences withdraws each cause that leaves too much to others, since whatever spoiled
// those keys may well have spoiled its own.
func (e *evidence) dropCoincidences(strays int) (dropped bool) {
	// Keys are counted by their symptom: whether the row is altered.
	explained, wrong, unexplained := map[Cause]int{}, map[bool]int{false: strays}, map[bool]int{false: strays}
	for _, k := range e.wrong {
		wrong[k.altered()]++
		if explained[k.cause()]++; k.cause() == Unknown {
			unexplained[k.altered()]++
		}
	}
	for _, k := range e.wrong {
		if k.cause() == Unknown {
			continue
		}
		h, own, left := k.blamed, explained[k.cause()], unexplained[k.altered()]
		switch {
		case own < several*left:
		case h.cause == Stalled: // That nothing has loaded since some day is plain to see.
			continue
		case (h.fitted() || h.wholeFiles) && left > 0: // Among so many values and traits, one will match a part.
		case h.misses > 0 && own < wrong[k.altered()]: // It is wrong about right keys and wrong ones too.
		case own < several && !h.ofCells && wrong[true] > several*own: // A spoiled value can get its row rejected.
		case own < several && !h.ofCells && unexplained[true]+unexplained[false] > hitsPerMiss*own: // So can whatever lost all those rows.
		default:
			continue
		}
		k.blamed, dropped = nil, true
	}
	return dropped
}

func (k *key) cause() Cause {
	if k.blamed == nil {
		return Unknown
	}
	return k.blamed.cause
}
