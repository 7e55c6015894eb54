package prove

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/sim"
)

// KindsOf returns the kinds in a list that is written as for [sim.Options].
func KindsOf(list []string) ([]sim.Kind, error) {
	names := func(kind sim.Kind) []string {
		return []string{"all", kind.Group(), string(kind), "kind:" + string(kind)}
	}
	known, words := []string{"none"}, strings.Split(strings.Join(list, ","), ",")
	for _, kind := range sim.Kinds() {
		known = append(known, kind.Group(), string(kind))
	}
	var kinds []sim.Kind
	for _, word := range words {
		word = strings.TrimSpace(word)
		meant := slices.DeleteFunc(sim.Kinds(), func(kind sim.Kind) bool { return !slices.Contains(names(kind), word) })
		if len(meant) == 0 && word != "none" {
			slices.Sort(known)
			return nil, refusal.Errorf("unknown fault %q; %s", word, suggest.Fix(word, append(slices.Compact(known), "all")))
		}
		kinds = append(kinds, meant...)
	}
	return kinds, nil
}

// ofForm reports whether a fault changes how a file is written, and not what it says.
func ofForm(kind sim.Kind) bool {
	return kind.Group() == "drift" || kind == sim.Dialect || kind == sim.Spelling
}

// allButForm names whole groups where it can, since the simulator lets a kind that is named
// outright lose rows.
func allButForm() (list []string) {
	for _, kind := range sim.Kinds() {
		switch {
		case !slices.ContainsFunc(sim.Kinds(), func(other sim.Kind) bool { return other.Group() == kind.Group() && ofForm(other) }):
			list = append(list, kind.Group())
		case !ofForm(kind):
			list = append(list, "kind:"+string(kind))
		}
	}
	return slices.Compact(list)
}

// faults returns those that the simulator is asked for.
func (b *builder) faults() []string {
	switch {
	case b.fault != "":
		return []string{"kind:" + string(b.fault)}
	case b.Name == Mix:
		faults := []string{"none"}
		for _, kind := range sim.Kinds() {
			// Every source can have a resend, so a mix is never without faults.
			if (b.rng.IntN(2) == 0 || kind == sim.Resend) && b.allows(kind) {
				faults = append(faults, "kind:"+string(kind))
			}
		}
		return faults
	case len(b.limit) > 0:
		return b.limit
	case b.Name == wholeMonth:
		return []string{"all"}
	}
	return allButForm()
}

func (b *builder) allows(kind sim.Kind) bool {
	kinds, _ := KindsOf(b.limit) // Prove has checked it.
	return len(b.limit) == 0 || slices.Contains(kinds, kind)
}

// faultsLeft returns the kinds of fault that the deliveries still show: those of a whole file,
// and those of rows whose keys are still there.
func (c *Case) faultsLeft(deliveries ...Delivery) []sim.Kind {
	shows := func(d Delivery, fault sim.Fault) bool {
		return len(fault.Keys) == 0 && fault.Kind != sim.BadRow || ofForm(fault.Kind) || slices.ContainsFunc(d.Records, func(r Record) bool {
			if r.Row == nil || fault.Kind == sim.BadRow {
				return r.Row == nil && fault.Kind == sim.BadRow
			}
			key := keyOf(c.source(d.Source), r.Row)
			return slices.ContainsFunc(fault.Keys, func(parts []string) bool { return joinKey(parts) == key })
		})
	}
	return slices.DeleteFunc(sim.Kinds(), func(kind sim.Kind) bool {
		return !slices.ContainsFunc(deliveries, func(d Delivery) bool {
			return slices.ContainsFunc(d.faults, func(fault sim.Fault) bool { return fault.Kind == kind && shows(d, fault) })
		})
	})
}

func kindList(kinds []sim.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = string(kind)
	}
	return strings.Join(names, ", ")
}
