package plan

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/ledger"
)

// maxKinds bounds the memory that findings take.
const maxKinds = 200

// Findings is what a run has to warn of. Rejects and notices are summed up by
// kind, so that a run never floods its log.
type Findings struct {
	rejects, notices []tally
	// outranked lists new snapshots that come before one from an earlier run.
	outranked []string
	// forgotten lists the versions whose rows a full reload dropped.
	forgotten []ledger.Version
	orphans   Orphans
}

// tally counts the cases of one kind.
type tally struct {
	column, problem string
	count           int64
	// The first case is at path and line, and detail is its full reason.
	path   string
	line   int64
	detail string
}

func addTally(tallies []tally, t tally) []tally {
	i := slices.IndexFunc(tallies, func(known tally) bool { return known.problem == t.problem && known.column == t.column })
	switch {
	case i >= 0:
		tallies[i].count += t.count
	case len(tallies) < maxKinds:
		tallies = append(tallies, t)
	}
	return tallies
}

// Reject counts a rejected row.
func (f *Findings) Reject(row *csvfile.RowError) {
	f.rejects = addTally(f.rejects, tally{column: row.Column, problem: row.Problem, count: 1, path: row.Path, line: row.Line, detail: row.Reason})
}

func (f *Findings) notice(v ledger.Version) {
	for _, notice := range v.Notices {
		f.notices = addTally(f.notices, tally{problem: notice.Message, count: 1, path: v.Path})
	}
}

// plus returns the sum of two findings, and changes neither.
func (f Findings) plus(more Findings) Findings {
	sum := func(tallies, more []tally) []tally {
		if len(more) > 0 {
			tallies = slices.Clone(tallies)
		}
		for _, t := range more {
			tallies = addTally(tallies, t)
		}
		return tallies
	}
	return Findings{
		rejects: sum(f.rejects, more.rejects), notices: sum(f.notices, more.notices),
		outranked: append(slices.Clip(f.outranked), more.outranked...), forgotten: append(slices.Clip(f.forgotten), more.forgotten...),
		orphans: Orphans{f.orphans.FellBack + more.orphans.FellBack, f.orphans.Left + more.orphans.Left},
	}
}

func (f Findings) noticeLines() (lines []string) {
	for _, t := range f.notices {
		place := t.path
		if t.count > 1 {
			place += " and " + words.PluralUngrouped(t.count-1, "more file")
		}
		lines = append(lines, place+": "+t.problem)
	}
	return lines
}

func (f Findings) rejectLines() (lines []string) {
	for _, t := range f.rejects {
		line := fmt.Sprintf("%s %s, first at %s:%d (%s)", words.PluralUngrouped(t.count, "row"), t.problem, t.path, t.line, t.detail)
		if t.column != "" {
			line = t.column + ": " + line
		}
		lines = append(lines, line)
	}
	return lines
}
