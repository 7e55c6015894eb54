package naive

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// merge applies the file versions of one run.
func (l *Loader) merge(stage []*version) {
	touched := map[string]bool{}
	firstStaged := len(l.versions)
	for _, v := range stage {
		v.number, l.versions = len(l.versions), append(l.versions, v)
		for _, r := range v.rows {
			l.history[r.key], touched[r.key] = append(l.history[r.key], r), true
		}
	}
	for _, old := range l.versions {
		if !old.withdrawn && !l.habits.has(UpsertOnly) && l.replaced(old) {
			old.withdrawn = true
			for _, r := range old.rows {
				touched[r.key] = true
			}
		}
	}
	for key := range touched {
		rows := slices.DeleteFunc(l.history[key], func(r row) bool { return r.from.withdrawn })
		l.history[key] = rows
		// Rows lie in order of arrival, so this run's come last.
		staged := slices.IndexFunc(rows, func(r row) bool { return r.from.number >= firstStaged })
		if staged < 0 {
			staged = len(rows)
		}
		if result := l.decide(l.table[key], rows, rows[staged:]); result != nil {
			l.table[key] = result
		} else {
			delete(l.table, key)
		}
	}
}

// replaced reports whether a rewrite or a later snapshot takes a version's place.
func (l *Loader) replaced(old *version) bool {
	return slices.ContainsFunc(l.versions, func(v *version) bool {
		return v.path == old.path && v.number > old.number && !l.source.Appends() ||
			l.source.Snapshot && schema.ComparePaths(v.path, old.path) > 0
	})
}

// decide is the MERGE for one key: it returns what becomes of its live rows.
func (l *Loader) decide(live []sim.Row, all, staged []row) []sim.Row {
	if len(all) == 0 {
		return nil
	}
	winner := slices.MaxFunc(all, l.compare)
	if len(staged) > 0 && (l.habits.has(BlindUpdate) && live != nil && !winner.deleted || l.habits.has(NoTombstones) && winner.deleted) {
		winner = slices.MaxFunc(staged, l.compare)
	}
	switch {
	case winner.deleted:
		return nil
	case live == nil && len(staged) > 1 && l.habits.has(RepeatedKeys):
		for _, r := range staged {
			if !r.deleted {
				live = append(live, r.cells)
			}
		}
		return live
	}
	return slices.Repeat([]sim.Row{winner.cells}, max(1, len(live)))
}

// compare ranks two rows of a key by sequence_by, file order, version and line.
func (l *Loader) compare(a, b row) int {
	for _, i := range l.sequence {
		if order := compareCells(l.source.Columns[i].Type, a.cells[i], b.cells[i]); order != 0 {
			return order
		}
	}
	return cmp.Or(schema.ComparePaths(a.from.path, b.from.path), a.from.number-b.from.number, cmp.Compare(a.line, b.line))
}

func compareCells(kind schema.Type, a, b string) int {
	switch kind {
	case schema.Int, schema.Decimal, schema.Float:
		x, _ := new(big.Rat).SetString(a) // canonical text always parses
		y, _ := new(big.Rat).SetString(b)
		return x.Cmp(y)
	case schema.Timestamp:
		// Without its Z, a whole second sorts before its fractions.
		return strings.Compare(strings.TrimSuffix(a, "Z"), strings.TrimSuffix(b, "Z"))
	case schema.String, schema.Bool, schema.Date, schema.UUID:
	}
	return strings.Compare(a, b)
}
