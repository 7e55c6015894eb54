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
	// fallback yields to any other hypothesis that explains as many keys.
	fallback bool
	// doubt is never named itself: it only keeps another cause from being named for the same keys.
	doubt bool
	// wholeFiles is set if the keys of a file stand or fall together.
	wholeFiles bool
	// ofCells is set if it spoils values, and reranks if some are of the key or of sequence_by.
	// That can make any version win, so no other reason for a wrong winner can then be told.
	ofCells, reranks bool
	// least is how many keys it must explain. One that was fitted to the table needs several.
	least int
	// hint adds this month's particulars to the cure.
	hint string

	// hits are the wrong keys that it predicts, and misses counts the right keys that it would spoil.
	hits   []*key
	misses int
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

// holds tests a hypothesis on every key.
func (e *evidence) holds(h *hypothesis) bool {
	others := 0
	for _, k := range e.wrong {
		if h.test(k) == confirms {
			h.hits = append(h.hits, k)
		} else if !k.altered() && (h.touches == nil || !h.touches(k)) {
			others++
		}
	}
	// Where much is lost, something fitted to the table will always match a part of it.
	if len(h.hits) < max(1, h.least) || h.least >= several && others*4 > len(h.hits) {
		return false
	}
	for _, k := range e.keys {
		if k.right && h.test(k) == refutes {
			if h.misses++; h.misses*hitsPerMiss > len(h.hits) {
				return false
			}
		}
	}
	return true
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
	standing := slices.DeleteFunc(slices.Concat(e.wrongDays(), e.lostRows(), e.lostFiles(), e.wrongWinners(), e.mergedKeys(), e.alteredCells()),
		func(h *hypothesis) bool { return !e.holds(h) })
	for {
		score := map[*hypothesis]int{}
		standing = slices.DeleteFunc(standing, func(h *hypothesis) bool {
			n := len(h.unclaimed())
			if score[h] = 2 * (n - h.misses); !h.fallback {
				score[h]++
			}
			// A new cause cannot live on the leftovers of another.
			_, named := e.hints[h.cause]
			return n < max(1, h.least, h.misses*hitsPerMiss) || !named && n*2 < len(h.hits)
		})
		if len(standing) == 0 {
			break
		}
		best := slices.MaxFunc(standing, func(a, b *hypothesis) int { return cmp.Compare(score[a], score[b]) })
		keys := best.unclaimed()
		if i := slices.IndexFunc(standing, func(h *hypothesis) bool {
			return h.cause != best.cause && (score[h] == score[best] || best.doubt) && slices.Equal(h.unclaimed(), keys)
		}); i >= 0 {
			best = &hypothesis{cause: Unknown, hint: fitsBoth(best.cause, standing[i].cause)}
		} else if best.doubt {
			best = &hypothesis{cause: Unknown}
		}
		if e.blame(best, keys); best.reranks {
			standing = slices.DeleteFunc(standing, func(h *hypothesis) bool { return !h.ofCells })
		}
	}
	if h := e.respelled(); len(e.hints) == 0 && e.holds(h) {
		e.blame(h, h.hits)
	}
	for e.dropCoincidences(strays) {
	}
}

// fitsBoth is the hint for rows that either of two mistakes would leave.
func fitsBoth(a, b Cause) string {
	return " The rows fit both " + string(a) + " and " + string(b) + "; a longer month may tell which."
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

// dropCoincidences withdraws each cause that does not explain several times as many keys as are
// left unexplained with the same symptom, and each that blames files while the loss of another
// file is unexplained. Whatever spoiled those may well have spoiled these.
func (e *evidence) dropCoincidences(strays int) (dropped bool) {
	explained, unexplained, fileLost := map[Cause]int{}, map[bool]int{false: strays}, false
	perFile := map[*delivery]int{}
	for _, k := range e.wrong {
		if explained[k.cause()]++; k.cause() == Unknown {
			unexplained[k.altered()]++
			if k.want != nil {
				d := k.winner.origin.in
				perFile[d]++
				fileLost = fileLost || perFile[d] >= several && perFile[d]*2 > d.brought
			}
		}
	}
	for _, k := range e.wrong {
		if k.cause() != Unknown && (explained[k.cause()] < several*unexplained[k.altered()] || fileLost && k.blamed.wholeFiles) {
			k.blamed, dropped = nil, true
		}
	}
	return dropped
}

func (k *key) cause() Cause {
	if k.blamed == nil {
		return Unknown
	}
	return k.blamed.cause
}
