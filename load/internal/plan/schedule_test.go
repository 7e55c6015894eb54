package plan

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// scheduled runs a schedule against a database that objects as told, and
// returns the files that end up held, and how many were staged in all.
func scheduled(t *testing.T, mode Mode, count int, objects func(Group) bool) (held []Delivery, staged int) {
	in := Input{Source: &schema.Source{Files: "*"}, Mode: mode, Stored: State{Ledger: ledger.New()}}
	for i := range count {
		in.Listing.Files = append(in.Listing.Files, ledger.File{Path: fmt.Sprint(i), Size: 1})
	}
	p, err := Make(in)
	if err != nil {
		t.Fatal(err)
	}
	s, applied := p.Schedule(1<<20), 0
	for g, more := s.Next(); more; g, more = s.Next() {
		marked := func(d Delivery) bool { return d.Hold != nil }
		held = slices.DeleteFunc(slices.Clone(g.Deliveries), func(d Delivery) bool { return !marked(d) })
		g.Deliveries = slices.DeleteFunc(slices.Clone(g.Deliveries), marked)
		var v *Violation
		if staged += len(g.Deliveries); objects(g) {
			v = &Violation{Err: errors.New("no"), LastRow: 10_000}
		} else if !g.Trial {
			applied += len(g.Deliveries)
		}
		if err := s.Report(v); err != nil {
			t.Fatal(err)
		}
	}
	equal(t, applied+len(held), count)
	return held, staged
}

func TestViolationsAreFoundInLinearTime(t *testing.T) {
	everyTenth := func(g Group) bool {
		return g.Sample.Len() == 0 && slices.ContainsFunc(g.Deliveries, func(d Delivery) bool { return d.Path()[len(d.Path())-1] == '7' })
	}
	for _, count := range []int{50, 400, 3200} {
		if held, staged := scheduled(t, Mode{}, count, everyTenth); len(held) != count/10 || staged > 8*count {
			t.Errorf("of %d files, %d are held, after staging %d", count, len(held), staged)
		}
	}
	held, _ := scheduled(t, Mode{DryRun: true}, 50, everyTenth)
	equal(t, len(held), 5)
}

func TestSampleNarrowsToTheLinesAtFault(t *testing.T) {
	for _, c := range []struct{ faults, want ledger.Rows }{
		{ledger.Rows{First: 9000, Last: 9000}, ledger.Rows{First: 8751, Last: 9062}},
		{ledger.Rows{First: 10, Last: 3000}, ledger.Rows{First: 1, Last: 5000}}, // Two rows that clash.
	} {
		held, _ := scheduled(t, Mode{}, 1, func(g Group) bool {
			return len(g.Deliveries) > 0 && (g.Sample.Len() == 0 || (g.Sample.First <= c.faults.First && c.faults.Last <= g.Sample.Last))
		})
		equal(t, held[0].Hold.Sample, c.want)
	}
}
