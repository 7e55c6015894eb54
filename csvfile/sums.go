package csvfile

import (
	"math/big"
	"slices"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// rowsTotal names the footer's group that counts rows.
const rowsTotal = "rows"

// amount is an exact count or sum. Its numbers never change, so it may be copied.
type amount struct {
	// sum is that of the values, and size that of their magnitudes. Nil is 0.
	sum, size *big.Rat
	// unread counts the rows that have no number where one should be.
	unread int64
}

func orZero(n *big.Rat) *big.Rat {
	if n == nil {
		return new(big.Rat)
	}
	return n
}

func (a amount) plus(b amount) amount {
	return amount{new(big.Rat).Add(orZero(a.sum), orZero(b.sum)), new(big.Rat).Add(orZero(a.size), orZero(b.size)), a.unread + b.unread}
}

// adder adds up cells as their sender did: as written, with no rule, default or
// delete applied, and with room for sums that the column could not hold.
type adder struct {
	// exact reads a decimal, and loose a float, for the numbers that are too fine for that.
	exact, loose *cell.Batch
	cells        cell.Records
	one          big.Int // as a decimal of exact
}

func newAdder(column schema.Column, mark, delimiter byte) (a *adder, err error) {
	const precision, floatScale = 38, 20
	a = new(adder)
	wide := schema.Column{Type: schema.Decimal, Precision: precision, Scale: column.Scale, Unit: column.Unit}
	if column.Type == schema.Float {
		wide.Scale = floatScale
	}
	a.one.Exp(big.NewInt(10), big.NewInt(int64(wide.Scale)), nil)
	form := schema.CSV{Decimal: mark}
	if a.exact, err = cell.NewBatch(&schema.Source{CSV: form, Columns: []schema.Column{wide}}, delimiter); err == nil {
		a.loose, err = cell.NewBatch(&schema.Source{CSV: form, Columns: []schema.Column{{Type: schema.Float, Unit: column.Unit}}}, delimiter)
	}
	return a, err
}

// add returns the amount of one column of some records.
func (a *adder) add(run *cell.Records, column int) amount {
	a.cells.Reset()
	for record := range run.Len() {
		a.cells.Append(run.Cell(record, column))
	}
	a.exact.Truncate(0)
	a.exact.Begin(&a.cells)
	a.exact.Decimal(0)
	rejects := a.exact.End()
	var sum, size, value, low big.Int
	for _, n := range a.exact.Columns[0].Decimals {
		value.Add(value.Lsh(value.SetInt64(n.Hi), 64), low.SetUint64(n.Lo))
		sum.Add(&sum, &value)
		size.Add(&size, value.Abs(&value))
	}
	total := amount{sum: new(big.Rat).SetFrac(&sum, &a.one), size: new(big.Rat).SetFrac(&size, &a.one)}
	for _, reject := range rejects {
		text, err := a.loose.Canonical(0, string(a.cells.Cell(reject.Record, 0)))
		if n, ok := new(big.Rat).SetString(text); err == nil && ok {
			total = total.plus(amount{sum: n, size: new(big.Rat).Abs(n)})
		} else {
			total.unread++
		}
	}
	return total
}

// totalColumn returns the column that a footer's group sums, or absent if it counts rows.
func (l *layout) totalColumn(total int) int {
	if name := l.footer.totals[total]; name != rowsTotal {
		return l.Schema.ColumnIndex(name)
	}
	return absent
}

// startSums readies the worker for the footer's control totals.
func (w *worker) startSums() (err error) {
	w.footers, w.adders, w.repeatedHeaders = w.footer.newLog(), w.adders[:0], 0
	for total := range w.footers.amounts {
		var a *adder
		if column := w.totalColumn(total); column != absent {
			if a, err = newAdder(w.Schema.Columns[column], w.Schema.CSV.Decimal, w.dialect.Delimiter); err != nil {
				return err
			}
		}
		w.adders = append(w.adders, a)
	}
	return nil
}

// sumRun adds the run's records, valid or not, to the sums.
func (w *worker) sumRun() {
	for total, a := range w.adders {
		if a != nil {
			w.footers.amounts[total] = w.footers.amounts[total].plus(a.add(&w.run, w.totalColumn(total)))
		}
	}
}

// sumMalformed notes a row whose cells cannot be told apart.
func (w *worker) sumMalformed() {
	for total := range w.adders {
		w.footers.amounts[total].unread++
	}
}

// countRows brings the count of rows up to date. No run may be waiting to be decoded.
func (w *worker) countRows() {
	if total := slices.Index(w.adders, nil); total >= 0 {
		w.footers.amounts[total] = amount{sum: big.NewRat(int64(len(w.chunk.Lines)+len(w.chunk.Rejects)-w.repeatedHeaders), 1)}
	}
}
