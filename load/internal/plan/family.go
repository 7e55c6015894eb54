package plan

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

// Families divides sources into those that load together, because references
// connect them. Each family lists its members' indexes with parents first.
// Apart from that, the order is the given one.
//
// Sources that share a table must each see what the other has committed, so
// only the first of them stays in its family. The others follow it alone.
func Families(sources []*schema.Source) (families [][]int) {
	placed := make([]bool, len(sources))
	var gather func(i int) []int
	gather = func(i int) []int {
		if placed[i] {
			return nil
		}
		placed[i] = true
		found := []int{i}
		for j, other := range sources {
			if Refers(sources[i], other) || Refers(other, sources[i]) {
				found = append(found, gather(j)...)
			}
		}
		return found
	}
	for i := range sources {
		var family []int
		var alone [][]int
		for _, j := range parentsFirst(sources, gather(i)) {
			if slices.ContainsFunc(family, func(k int) bool { return strings.EqualFold(sources[k].Table.Name, sources[j].Table.Name) }) {
				alone = append(alone, []int{j})
			} else {
				family = append(family, j)
			}
		}
		if family != nil {
			families = append(append(families, family), alone...)
		}
	}
	return families
}

// Refers reports whether a source has a reference to another.
func Refers(child, parent *schema.Source) bool {
	return slices.ContainsFunc(child.References, func(r schema.Reference) bool { return r.Source == parent.Name })
}

func parentsFirst(sources []*schema.Source, left []int) (ordered []int) {
	for slices.Sort(left); len(left) > 0; {
		// No manifest has a circle. In sources built by hand, one is broken at its first member.
		next := max(0, slices.IndexFunc(left, func(i int) bool {
			return !slices.ContainsFunc(left, func(j int) bool { return Refers(sources[i], sources[j]) })
		}))
		ordered = append(ordered, left[next])
		left = slices.Delete(left, next, next+1)
	}
	return ordered
}

// Share is one source's part of a transaction.
type Share struct {
	Group
	// Member is the place of the source's plan in the family.
	Member int
	// hasChildren is set if a later share's source references this one.
	hasChildren, hasDeleteRows bool
}

// DeletesLast reports whether a merge must be made in two steps: its inserts
// and updates before the later shares, and its deletes after them.
func (p Share) DeletesLast(m Merge) bool {
	return p.hasChildren && (p.hasDeleteRows || len(m.Withdrawn) > 0 || len(m.Extras) > 0)
}

// Objection is a violation, with the step of the transaction that met it.
type Objection struct {
	*Violation
	Member int
	// Deleting is set if it came in the second step of a share that deletes last.
	Deleting bool
}

// FamilySchedule divides the plans of a family into transactions. The members
// that have work share theirs. An idle member, or the only one with work,
// follows its own [Schedule].
type FamilySchedule struct {
	alone  []ownSchedule
	shared *jointSchedule
}

type ownSchedule struct {
	*Schedule
	member int
}

// ScheduleFamily takes the plans with parents first. The limit is in bytes, and for all of them together.
func ScheduleFamily(plans []*Plan, limit int64) *FamilySchedule {
	var idle, busy []int
	for i, p := range plans {
		if len(p.Deliveries) > 0 || p.Start.Migration.Refill || p.in.Mode.removesExtras() {
			busy = append(busy, i)
		} else {
			idle = append(idle, i)
		}
	}
	s := &FamilySchedule{}
	if len(busy) > 1 {
		s.shared, busy = newJointSchedule(plans, busy, limit), nil
	}
	for _, i := range slices.Concat(idle, busy) {
		s.alone = append(s.alone, ownSchedule{plans[i].Schedule(limit), i})
	}
	return s
}

// Next returns the shares of the next transaction, parents first, or none after
// the last. Either all of them are trials, or none is.
func (s *FamilySchedule) Next() []Share {
	for ; len(s.alone) > 0; s.alone = s.alone[1:] {
		if g, more := s.alone[0].Next(); more {
			return []Share{{Group: g, Member: s.alone[0].member}}
		}
	}
	if s.shared == nil {
		return nil
	}
	return s.shared.next()
}

// Report takes the outcome of the last transaction: the zero value if it
// passed. An error ends the run of the member that the objection names.
func (s *FamilySchedule) Report(o Objection) error {
	if len(s.alone) > 0 {
		return s.alone[0].Report(o.Violation)
	}
	return s.shared.report(o)
}
