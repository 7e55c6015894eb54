package grade

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/sim"
)

// Difference is a key whose rows are not the expected ones.
type Difference struct {
	Key []string
	// Text reads as "id=7 is missing".
	Text string
}

// Diff compares the table with the expected rows, which are canonical text, and
// returns the differences in key order. Unlike [Judge] it needs no month, names
// no causes, and never takes the text NULL for a NULL.
func (t *Table) Diff(expected []sim.Row) []Difference {
	for _, row := range expected {
		t.fillIgnored(joinKey(t.keyOf(row)), row)
	}
	have, want := t.byKey(t.Rows()), t.byKey(expected)
	var differences []Difference
	for _, id := range differingKeys(have, want) {
		var problem string
		switch rows := have[id]; {
		case rows == nil:
			problem = "is missing"
		case len(rows[0]) != len(t.source.Columns):
			problem = "has " + words.Plural(len(rows[0]), "cell")
		case len(rows) > 1:
			problem = "is there more than once"
		case want[id] == nil:
			problem = "should not be there"
		default:
			problem = "differs: " + t.changedCells(rows[0], want[id][0], func(a, b string) bool { return a == b })
		}
		key := splitKey(id)
		differences = append(differences, Difference{key, t.keyText(key) + " " + problem})
	}
	return differences
}

// byKey groups rows, of any width, under their joined keys.
func (t *Table) byKey(rows []sim.Row) map[string][]sim.Row {
	groups := map[string][]sim.Row{}
	padded := make(sim.Row, len(t.source.Columns))
	for _, row := range rows {
		clear(padded)
		copy(padded, row)
		id := joinKey(t.keyOf(padded))
		groups[id] = append(groups[id], row)
	}
	return groups
}

// differingKeys returns the joined keys whose rows differ, sorted. The order of a key's rows does not count.
func differingKeys(a, b map[string][]sim.Row) []string {
	all := maps.Clone(a)
	maps.Copy(all, b)
	maps.DeleteFunc(all, func(id string, _ []sim.Row) bool {
		return slices.EqualFunc(sorted(a[id]), sorted(b[id]), slices.Equal)
	})
	return slices.Sorted(maps.Keys(all))
}

func sorted(rows []sim.Row) []sim.Row {
	if len(rows) < 2 {
		return rows
	}
	return slices.SortedFunc(slices.Values(rows), slices.Compare)
}

// changedCells reads as "amount is 7.50, not 8.00; note is NULL, not new".
func (t *Table) changedCells(have, want sim.Row, same func(have, want string) bool) string {
	var parts []string
	for i, column := range t.source.Columns {
		if !same(have[i], want[i]) {
			parts = append(parts, column.Name+" is "+cellText(have[i])+", not "+cellText(want[i]))
		}
	}
	return strings.Join(parts, "; ")
}
