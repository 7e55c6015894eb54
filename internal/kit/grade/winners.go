package grade

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// order compares two versions of a key; the greater wins.
type order func(a, b *version) int

func byRank(a, b *version) int { return a.rank - b.rank }

func byLine(a, b *version) int { return a.Line - b.Line }

func byRun(a, b *version) int { return a.in.run - b.in.run }

func (e *evidence) byPath(a, b *version) int { return e.files.Compare(a.File, b.File) }

func deletesWin(a, b *version) int {
	switch {
	case a.Delete == b.Delete:
		return 0
	case a.Delete:
		return 1
	}
	return -1
}

func reversed(o order) order { return func(a, b *version) int { return o(b, a) } }

func inTurn(orders ...order) order {
	return func(a, b *version) int {
		for _, o := range orders {
			if c := o(a, b); c != 0 {
				return c
			}
		}
		return 0
	}
}

// best returns the version that the right rules choose from those taken, or nil.
func (k *key) best(takes func(*version) bool) *version {
	for _, v := range slices.Backward(k.versions) {
		if takes(v) {
			return v
		}
	}
	return nil
}

// top returns the greatest version that counts, or nil.
func (k *key) top(o order) (top *version) {
	for _, v := range k.versions {
		if v.counts && (top == nil || o(v, top) >= 0) {
			top = v
		}
	}
	return top
}

// merged plays a key's batches in order of arrival. Each run's greatest version replaces the
// one before it if the MERGE lets it.
func (k *key) merged(inBatch order, replaces func(live, staged *version) bool) (live *version) {
	arrived := slices.SortedFunc(slices.Values(k.versions), inTurn(byRun, inBatch, byRank))
	arrived = slices.DeleteFunc(arrived, func(v *version) bool { return !v.counts })
	for i, v := range arrived {
		if (i+1 == len(arrived) || arrived[i+1].in.run != v.in.run) && (live == nil || replaces(live, v)) {
			live = v
		}
	}
	return live
}

// lastInserted returns the version with which a key last entered a right table, even if that was
// withdrawn later, or nil if the key is not there.
func (k *key) lastInserted() (inserted *version) {
	if k.want == nil {
		return nil
	}
	for _, v := range slices.SortedStableFunc(slices.Values(k.versions), byRun) {
		won := k.best(func(other *version) bool {
			return other.in.run <= v.in.run && (other.counts || other.Retracted > v.Day)
		})
		if won.shown() == nil {
			inserted = nil
		} else if inserted == nil {
			inserted = won
		}
	}
	return inserted
}

// bySequence compares sequence_by columns, each through a function that may lose some of it.
func (e *evidence) bySequence(names []string, compare func(kind schema.Type, a, b string) int) order {
	var orders []order
	for _, name := range names {
		i := e.source.ColumnIndex(name)
		orders = append(orders, func(a, b *version) int { return compare(e.source.Columns[i].Type, a.Row[i], b.Row[i]) })
	}
	return inTurn(orders...)
}

func compareValues(kind schema.Type, a, b string) int {
	if isNumeric(kind) && a != b {
		if x, y := number(a), number(b); x != nil && y != nil {
			return x.Cmp(y)
		}
	} else if kind == schema.Timestamp {
		// Without its Z, a whole second sorts before its fractions.
		a, b = strings.TrimSuffix(a, "Z"), strings.TrimSuffix(b, "Z")
	}
	return strings.Compare(a, b)
}

// wrongWinners supposes that every row is read, and the wrong version of a key is kept.
func (e *evidence) wrongWinners() (all []*hypothesis) {
	add := func(cause Cause, choose func(*key) *version) *hypothesis {
		h := e.predicting(cause, func(k *key) sim.Row {
			if len(k.versions) == 0 || len(k.versions) == 1 && k.versions[0].counts {
				return k.want
			}
			return choose(k).shown()
		})
		all = append(all, h)
		return h
	}
	ranking := func(cause Cause, orders ...order) {
		o := inTurn(orders...)
		add(cause, func(k *key) *version { return k.top(o) })
	}
	merging := func(cause Cause, inBatch order, replaces func(live, staged *version) bool) {
		add(cause, func(k *key) *version { return k.merged(inBatch, replaces) })
	}
	// perFile keeps one row of a key from each file, and then chooses rightly.
	perFile := func(cause Cause, o order) {
		add(cause, func(k *key) *version {
			return k.best(func(v *version) bool {
				return v.counts && !slices.ContainsFunc(k.versions, func(other *version) bool { return other.in == v.in && o(other, v) > 0 })
			})
		})
	}
	newer := func(live, staged *version) bool { return staged.rank > live.rank }
	byPath := order(e.byPath)
	sequence, inFiles := e.bySequence(e.source.SequenceBy, compareValues), inTurn(byPath, byLine)

	perFile(FirstInFile, reversed(byLine))
	merging(FirstInFile, reversed(inFiles), newer)
	ranking(UpdateIgnored, reversed(byRank))
	ranking(UpdateIgnored, reversed(sequence), byRank)
	for _, inBatch := range []order{byRank, reversed(inFiles)} {
		merging(UpdateIgnored, inBatch, func(_, _ *version) bool { return false })
		merging(UpdateIgnored, inBatch, func(live, staged *version) bool { return (live.Delete || staged.Delete) && newer(live, staged) })
	}
	// A row that is never updated outlasts a rewrite of its file too.
	add(UpdateIgnored, (*key).lastInserted)
	for _, h := range all {
		if h.cause == UpdateIgnored {
			h.touches = func(k *key) bool { return k.want != nil && k.held != nil && k.held.origin.in.run < k.winner.in.run }
		}
	}

	// Without sequence_by, the order of files is all that there is to get wrong.
	byText := func(a, b *version) int { return strings.Compare(a.File, b.File) }
	byTime := func(a, b *version) int { return a.in.ModTime.Compare(b.in.ModTime) }
	byArrival := func(a, b *version) int { return a.in.number - b.in.number }
	byName := func(a, b *version) int { return schema.ComparePaths(a.File, b.File) } // with no regard for globs and dates
	for _, files := range []order{byName, byText, byTime, byRun, inTurn(byRun, byText), inTurn(byRun, byArrival)} {
		ranking(FileOrder, sequence, files)
	}
	if len(e.source.SequenceBy) == 0 {
		ranking(FileOrder, reversed(byPath))
	} else {
		perFile(LastInFile, byLine)
		merging(LastInFile, inFiles, newer)
		perFile(OldestInBatch, reversed(sequence))
		merging(OldestInBatch, reversed(sequence), newer)
		for _, inBatch := range []order{byRank, inFiles} {
			merging(StaleOverwrite, inBatch, func(live, staged *version) bool { return !live.Delete || newer(live, staged) })
			add(StaleOverwrite, func(k *key) *version {
				if k.want == nil {
					return nil
				}
				return k.top(inTurn(byRun, inBatch))
			})
		}
		merging(StaleOverwrite, byRank, func(live, staged *version) bool { return !live.Delete && !staged.Delete || newer(live, staged) })
		ranking(SequenceTie, sequence, reversed(byRank))
		ranking(SequenceTie, sequence, byPath, byRun, reversed(byLine))
		ranking(SequenceTie, sequence, reversed(byPath))
		ranking(SequenceTie, sequence, reversed(byRun))
		ranking(SequenceTie, sequence, deletesWin)
		for _, rough := range e.roughSequences() {
			ranking(SequenceMisread, rough, byPath, byRun, byLine)
		}
	}

	merging(Revived, byRank, func(live, staged *version) bool { return live.Delete || newer(live, staged) })
	for _, sticks := range []func(deleted, v *version) bool{
		func(_, _ *version) bool { return true },
		func(deleted, v *version) bool { return deleted.in.run < v.in.run },
	} {
		add(StaysDeleted, func(k *key) *version {
			return cmp.Or(k.best(func(v *version) bool { return v.counts && v.Delete && sticks(v, k.winner) }), k.winner)
		})
	}
	// A batch is applied in two statements, and the second has the last word.
	for _, deletes := range []order{deletesWin, reversed(deletesWin)} {
		add(DeleteOrder, func(k *key) *version {
			last := k.top(inTurn(byRun, deletes))
			if last == nil || last.Delete == k.winner.Delete || k.best(func(v *version) bool { return v.in.run == last.in.run && v.Delete != last.Delete }) == nil {
				return k.winner
			}
			return last
		})
	}
	// The DELETE may also go by the key alone, so that an old delete which comes again has the last word.
	add(DeleteOrder, func(k *key) *version {
		if last := k.top(inTurn(byRun, deletesWin)); last != nil && last.Delete {
			return last
		}
		return k.winner
	})
	add(RepeatsDropped, func(k *key) *version {
		return k.best(func(v *version) bool {
			return v.counts && k.best(func(other *version) bool { return other != v && other.in == v.in }) == nil
		})
	}).least = 2
	merging(NullIgnored, byRank, func(live, staged *version) bool { return newer(live, staged) && !e.differOnlyByNull(live, staged) })
	add(Withdrawn, func(k *key) *version { return k.best(func(*version) bool { return true }) })
	add(Withdrawn, func(k *key) *version { return cmp.Or(k.winner, k.versions[len(k.versions)-1]) })
	add(Withdrawn, func(k *key) *version { // the withdrawn row goes, and nothing takes its place
		if last := k.versions[len(k.versions)-1]; !last.counts && k.winner != nil && k.winner.Day < last.Retracted {
			return nil
		}
		return k.winner
	})
	return append(all,
		e.skippingRows(DeleteIgnored, func(v *version) bool { return v.Delete }),
		&hypothesis{cause: DeleteIgnored, test: func(k *key) outcome {
			// The delete is stored as a row, perhaps without the cells that a delete need not have.
			return exposed(k, k.winner != nil && k.winner.Delete && (k.right || (k.held == nil || k.held.Delete) &&
				slices.EqualFunc(k.rows[0], k.winner.Row, func(have, want string) bool { return have == want || e.sameCell(have, "") })))
		}})
}

// differOnlyByNull reports whether an update changes plain data, but in no way that <> sees.
func (e *evidence) differOnlyByNull(a, b *version) (differ bool) {
	for i, column := range e.source.Columns {
		if name := column.Name; a.Row[i] == b.Row[i] || e.source.Identifies(name) || name == e.source.DeleteWhen.Column || name == e.source.Watermark.Column {
			continue
		}
		if differ = true; a.Row[i] != "" && b.Row[i] != "" {
			return false
		}
	}
	return differ && !a.Delete && !b.Delete
}

// roughSequences are the ways to compare only a part of sequence_by, or the wrong thing.
func (e *evidence) roughSequences() []order {
	by := e.source.SequenceBy
	rough := []order{e.bySequence(by, func(_ schema.Type, a, b string) int { return strings.Compare(a, b) })}
	for _, kept := range []string{"2006-01-02", "2006-01-02T15:04:05", "2006-01-02T15:04:05.000"} {
		rough = append(rough, e.bySequence(by, func(kind schema.Type, a, b string) int {
			if kind == schema.Timestamp {
				a, b = a[:min(len(a), len(kept))], b[:min(len(b), len(kept))]
			}
			return compareValues(kind, a, b)
		}))
	}
	if len(by) > 1 {
		rough = append(rough, e.bySequence(by[:1], compareValues), e.bySequence(by[1:], compareValues))
	}
	return rough
}
