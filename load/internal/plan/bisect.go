package plan

import (
	"slices"

	"github.com/tidemark/tidemark/load/internal/ledger"
)

// Bisection finds the files of a group whose rows the database will not take.
// It proposes halves of the group, each together with the files accepted so
// far. The caller tries each proposal, and reports how that went.
type Bisection struct {
	plan *Plan
	// untried is a stack, with the next proposal on top.
	untried            [][]Delivery
	accepted, violated []Delivery
	// progress is set if a file has been accepted since the violated ones were last tried.
	progress bool
}

// Bisect begins the search in a group that failed as a whole.
func (p *Plan) Bisect(group []Delivery) *Bisection {
	s := &Bisection{plan: p}
	s.pushHalves(group)
	return s
}

func (s *Bisection) pushHalves(files []Delivery) {
	middle := (len(files) + 1) / 2
	for _, half := range [][]Delivery{files[middle:], files[:middle]} {
		if len(half) > 0 {
			s.untried = append(s.untried, half)
		}
	}
}

// Next returns the files to try together, or false when the search is over.
func (s *Bisection) Next() ([]Delivery, bool) {
	if len(s.untried) == 0 && s.progress {
		// One file may supply the row that another refers to, so the rest get another chance.
		for i := range s.violated {
			s.violated[i].Hold = nil
		}
		s.pushHalves(s.violated)
		s.violated, s.progress = nil, false
	}
	if len(s.untried) == 0 {
		return nil, false
	}
	return s.sorted(s.untried[len(s.untried)-1]), true
}

// Report takes the database's objection to the last proposal, or nil.
func (s *Bisection) Report(violation error) {
	last := len(s.untried) - 1
	tried := s.untried[last]
	s.untried = s.untried[:last]
	switch {
	case violation == nil:
		s.accepted, s.progress = append(s.accepted, tried...), true
	case len(tried) > 1:
		s.pushHalves(tried)
	default:
		d := tried[0]
		d.Hold = &ledger.Hold{Cause: ledger.Violation, Reason: ViolationPrefix + violation.Error()}
		s.violated = append(s.violated, d)
	}
}

// ViolationPrefix starts the reason for holding a file that the database will not take.
const ViolationPrefix = "the database refuses it: "

// Result returns the whole group, in which the files to hold are marked.
func (s *Bisection) Result() []Delivery { return s.sorted(s.violated) }

// sorted returns the accepted files and some more, in the order of reading.
func (s *Bisection) sorted(more []Delivery) []Delivery {
	files := slices.Concat(s.accepted, more)
	s.plan.sort(files)
	return files
}
