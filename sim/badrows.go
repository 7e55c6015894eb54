package sim

import "slices"

// These stand in brokenCell.column for a row with the wrong number of cells.
const (
	tooFewCells = -1 - iota
	tooManyCells
)

// brokenCells lists every way to make a row bad.
func (f *feed) brokenCells() []brokenCell {
	var cells []brokenCell
	// A sum can be checked only if all its cells can be read.
	breakable := f.columnsWhere(func(i int) bool { return !f.columns[i].maker.Summed() })
	for _, i := range breakable {
		for _, text := range f.columns[i].maker.Broken() {
			// A row of one empty cell is an empty line, which is no error.
			if text != "" || len(f.inFile) > 1 {
				cells = append(cells, brokenCell{i, text})
			}
		}
	}
	if len(f.inFile) > 1 && len(breakable) == len(f.inFile) {
		cells = append(cells, brokenCell{column: tooManyCells}, brokenCell{column: tooFewCells})
	}
	return cells
}

// badSpares is the most bad rows that a day may have. All ways to be bad fit in
// a third of the month and, for a whole table, in the file that counts in the end.
func (f *feed) badSpares(d *day, ways int) int {
	if f.wholeTable && d.number == len(f.days) {
		return ways
	}
	return ways/max(len(f.days)/3, 1) + 1
}

// addBadRows takes the next ways to be bad, as far as max_rejected allows. Each
// row has a key of its own, so it would be in the table if it were loaded.
func (p *planner) addBadRows(file *file) {
	d := file.day
	if file.shape.dropped >= 0 {
		return
	}
	if p.wholeTable && d.number == len(p.days) && d.badSpares > 0 {
		p.unbroken = p.brokenCells()
	}
	if len(p.unbroken) == 0 {
		return
	}
	good := p.rows(d) + d.storyRows
	if p.holdsConflicts() || p.wholeTable {
		// Rows that are left out cannot offset the bad ones.
		good, _ = p.countRows(file)
	}
	var rows []event
	fits := func() bool { return float64(len(rows)+1)/float64(good+len(rows)+1) <= p.source.RejectLimit() }
	for n := 0; n < d.badSpares && len(p.unbroken) > 0 && fits(); n++ {
		e := insertAt(d.moment(firstBadSpare+int64(n)), d)
		e.fault, e.broken = BadRow, &p.unbroken[0]
		// A delete is not checked for much, and changes nothing if it is loaded.
		if !p.isDelete(&e) {
			rows, p.unbroken = append(rows, e), p.unbroken[1:]
		}
	}
	// One is an update, which must leave the good row before it standing.
	i := slices.IndexFunc(rows, func(e event) bool { return e.broken.column >= 0 && len(p.columns[e.broken.column].samples) > 0 })
	if i >= 0 && len(rows) > 1 && !p.appendOnly() && p.hasRoom(file) {
		first, column := insertAt(rows[i].born, d), rows[i].broken.column
		first.dress = &dress{pins: []pin{{column: column, text: p.columns[column].samples[0]}}}
		later := rows[i]
		if later.op, later.at = update, d.moment(d.spares); !p.isDelete(&later) {
			file.add(first)
			rows[i] = later
		}
	}
	file.addRows(BadRow, "an empty key, a broken rule or the wrong number of cells", rows)
}

func (f *feed) isDelete(e *event) bool {
	flag := f.source.ColumnIndex(f.source.DeleteWhen.Column)
	return flag >= 0 && f.source.DeleteWhen.Matches(string(f.columns[flag].fill(nil, e)))
}

// countRows counts a file's rows. Under duplicate_keys: hold, equal rows count
// once, since a row that is added later may conflict with them all.
func (f *feed) countRows(file *file) (good, bad int) {
	identity, seen := slices.Concat(f.key, f.sequence), map[string]bool{}
	for e, fate := range f.plannedRows(file) {
		switch {
		case e.broken != nil:
			bad++
		case fate == missing:
		case f.holdsConflicts():
			seen[string(f.order(e, identity))] = true
		default:
			good++
		}
	}
	return good + len(seen), bad
}
