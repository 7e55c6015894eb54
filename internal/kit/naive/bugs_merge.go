package naive

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// keepPerKey lets pick choose among each key's rows in a file.
func keepPerKey(pick func([]row) []row) onFile {
	return func(_ *Loader, v *version) (kept []row) {
		byKey := map[string][]row{}
		for _, r := range v.rows {
			byKey[r.key] = append(byKey[r.key], r)
		}
		for _, r := range v.rows {
			if rows := byKey[r.key]; rows[0].line == r.line {
				kept = append(kept, pick(rows)...)
			}
		}
		return kept
	}
}

func first(rows []row) []row { return rows[:1] }
func last(rows []row) []row  { return rows[len(rows)-1:] }

func only(rows []row) []row {
	if len(rows) > 1 {
		return nil
	}
	return rows
}

// onTie orders the rows whose sequence_by is equal.
func onTie(order func(a, b row) int) onRank {
	return func(l *Loader, a, b row) int { return cmp.Or(l.compareSequence(a, b), order(a, b)) }
}

func tieToEarlierFile(l *Loader, a, b row) int {
	return cmp.Or(l.compareSequence(a, b), l.order.Compare(b.from.path, a.from.path))
}

func nameAsText(a, b row) int    { return strings.Compare(a.from.path, b.from.path) }
func laterArrival(a, b row) int  { return a.from.number - b.from.number }
func laterFileTime(a, b row) int { return a.from.modified.Compare(b.from.modified) }

func earlierLine(a, b row) int {
	if a.from != b.from {
		return 0
	}
	return cmp.Compare(b.line, a.line)
}

// rankByTime compares only the first characters of a timestamp.
func rankByTime(length int) onRank {
	return func(l *Loader, a, b row) int {
		for _, i := range l.sequence {
			x, y, kind := a.cells[i], b.cells[i], l.source.Columns[i].Type
			if kind == schema.Timestamp {
				x, y = x[:length], y[:length]
			}
			if order := compareCells(kind, x, y); order != 0 {
				return order
			}
		}
		return l.comparePlaces(a, b)
	}
}

func rankByFirstColumn(l *Loader, a, b row) int {
	i := l.sequence[0]
	return cmp.Or(compareCells(l.source.Columns[i].Type, a.cells[i], b.cells[i]), l.comparePlaces(a, b))
}

func isDelete(_ *Loader, r row) bool { return r.deleted }

func upserts(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.deleted })
}

func cellsOf(rows []row) (cells []sim.Row) {
	for _, r := range upserts(rows) {
		cells = append(cells, r.cells)
	}
	return cells
}

func noFallback(l *Loader, m merge) []sim.Row {
	if len(m.staged) == 0 && len(m.live) > 0 && !slices.ContainsFunc(m.all, func(r row) bool { return slices.Equal(r.cells, m.live[0]) }) {
		return nil
	}
	return l.best(m.all)
}

// onUpdate builds a bug that shows only where a new row replaces a live one.
func (m merge) onUpdate(l *Loader, update func(old, row sim.Row) sim.Row) []sim.Row {
	right := l.best(m.all)
	if len(right) == 0 || len(m.live) == 0 {
		return right
	}
	return []sim.Row{update(m.live[0], slices.Clone(right[0]))}
}

func neverUpdate(l *Loader, m merge) []sim.Row {
	return m.onUpdate(l, func(old, _ sim.Row) sim.Row { return old })
}

func forgetColumn(l *Loader, m merge) []sim.Row {
	i := slices.IndexFunc(l.source.Columns, func(c schema.Column) bool { return isPayload(l.source, &c) })
	return m.onUpdate(l, func(old, row sim.Row) sim.Row {
		row[i] = old[i]
		return row
	})
}

func coalesce(l *Loader, m merge) []sim.Row {
	return m.onUpdate(l, func(old, row sim.Row) sim.Row {
		for i := range row {
			row[i] = cmp.Or(row[i], old[i])
		}
		return row
	})
}

// nullBlindChange updates only WHEN MATCHED AND (t.a <> s.a OR t.b <> s.b …), over the plain data.
func nullBlindChange(l *Loader, m merge) []sim.Row {
	return m.onUpdate(l, func(old, row sim.Row) sim.Row {
		differs := false
		for i := range row {
			if row[i] != old[i] && isPayload(l.source, &l.source.Columns[i]) {
				if differs = true; row[i] != "" && old[i] != "" {
					return row
				}
			}
		}
		if differs {
			return old
		}
		return row
	})
}

func insertAll(l *Loader, m merge) []sim.Row {
	if l.best(m.all) == nil {
		return nil
	}
	return cellsOf(m.all)
}

func insertRepeats(l *Loader, m merge) []sim.Row {
	right := l.best(m.all)
	if right != nil && m.live == nil && len(m.staged) > 1 {
		return cellsOf(m.staged)
	}
	return slices.Repeat(right, max(1, len(m.live)))
}

func keepTies(l *Loader, m merge) []sim.Row {
	if l.best(m.all) == nil {
		return nil
	}
	winner := slices.MaxFunc(m.all, l.compare)
	return cellsOf(slices.DeleteFunc(slices.Clone(m.all), func(r row) bool { return r.from != winner.from || l.compareSequence(r, winner) != 0 }))
}

func blindUpdate(l *Loader, m merge) []sim.Row {
	if len(m.staged) > 0 && m.live != nil && l.best(m.all) != nil {
		return l.best(m.staged)
	}
	return l.best(m.all)
}

func upsertDeletes(l *Loader, m merge) []sim.Row {
	if len(m.all) == 0 {
		return nil
	}
	return []sim.Row{slices.MaxFunc(m.all, l.compare).cells}
}

func noTombstones(l *Loader, m merge) []sim.Row {
	if right := l.best(m.all); right != nil {
		return right
	}
	return l.best(m.staged)
}

func neverRevive(l *Loader, m merge) []sim.Row {
	if len(upserts(m.all)) < len(m.all) {
		return nil
	}
	return l.best(m.all)
}

func deletesLast(l *Loader, m merge) []sim.Row {
	if len(upserts(m.staged)) < len(m.staged) {
		return nil
	}
	return l.best(m.all)
}

func deletesFirst(l *Loader, m merge) []sim.Row {
	if rest := upserts(m.staged); len(rest) > 0 && len(rest) < len(m.staged) && l.best(m.all) == nil {
		return l.best(rest)
	}
	return l.best(m.all)
}

func joinKey(parts []string) string { return strings.Join(parts, "\x00") }

func foldCase(parts []string) string { return strings.ToLower(joinKey(parts)) }

func foldAccents(parts []string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(joinKey(parts)))
}

func dropLastPart(parts []string) string { return joinKey(parts[:len(parts)-1]) }

func concatenate(parts []string) string { return strings.Join(parts, "") }

func asNumbers(parts []string) string {
	numbers := make([]string, len(parts))
	for i, part := range parts {
		numbers[i] = asNumber(part)
	}
	return joinKey(numbers)
}

func rankAsText(l *Loader, a, b row) int {
	for _, i := range l.sequence {
		kind := l.source.Columns[i].Type
		if kind == schema.Int {
			kind = schema.String
		}
		if order := compareCells(kind, a.cells[i], b.cells[i]); order != 0 {
			return order
		}
	}
	return 0
}

func fillFromOlderRows(l *Loader, v *version) []row {
	slices.SortFunc(v.rows, l.compare)
	older := map[string]sim.Row{}
	for n := range v.rows {
		r := &v.rows[n]
		r.cells = slices.Clone(r.cells)
		for i, value := range older[r.key] {
			r.cells[i] = cmp.Or(r.cells[i], value)
		}
		older[r.key] = r.cells
	}
	return v.rows
}
