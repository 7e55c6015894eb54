package grade

import (
	"slices"

	"github.com/tidemark/tidemark/sim"
)

// fileCauses maps a trait of a file, such as a renamed column, to the cause to report when
// such a file is lost. A loader that fails on a trait of the content fails every time, so
// one such file that loaded rules the cause out.
var fileCauses = []struct {
	trait  sim.Kind
	cause  Cause
	always bool
}{
	{rewritten, RewriteMissed, false},
	{sim.MidRunFile, MidRunFile, false},
	{sim.OldMtime, OldFileTime, false},
	{tiedTime, Tie, false},
	{sim.LateFile, Late, false},
	{sim.ColumnAdded, ColumnDrift, true},
	{sim.ColumnReordered, ColumnDrift, true},
	{sim.ColumnDropped, ColumnDrift, true},
	{sim.ColumnRenamed, ColumnDrift, true},
	{sim.Dialect, Dialect, true},
	{sim.BadRow, BadRowFatal, true},
}

// whyFileLost explains a lost file by one of its traits: the one whose other files were
// lost most often or, in a tie, the one that explains the most lost files. It returns ""
// if the watermark alone explains every row.
func (e *evidence) whyFileLost(d *delivery) Cause {
	var best Cause
	bestScore := []int{0, 0}
	for _, candidate := range fileCauses {
		if !d.has(candidate.trait) {
			continue
		}
		var files tally
		for _, other := range e.deliveries {
			if other.has(candidate.trait) && (other.lost() || other.landed > 0 && !other.again) {
				files.add(!other.mostlyWrong())
			}
		}
		score := []int{100 * files.wrong / (files.right + files.wrong), e.filesLostTo(candidate.cause)}
		if slices.Compare(score, bestScore) > 0 && (!candidate.always || files.right == 0) {
			best, bestScore = candidate.cause, score
		}
	}
	if best == "" && (d.top > d.mark || d.top == NoMark) {
		return LostBatch
	}
	return best
}

func (e *evidence) filesLostTo(cause Cause) (n int) {
	var traits []sim.Kind
	for _, candidate := range fileCauses {
		if candidate.cause == cause {
			traits = append(traits, candidate.trait)
		}
	}
	for _, d := range e.deliveries {
		if d.lost() && d.has(traits...) {
			n++
		}
	}
	return n
}
