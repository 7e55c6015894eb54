package ledger

import (
	"database/sql"
	"fmt"
	"math"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/schema"
)

const microsPerDay = 86400 * 1e6

// Floor is the least watermark value that a file's rows may have; NULL takes them all.
type Floor = sql.Null[int64]

// Window is the mark at a run's start, and how far below it the run looks.
// The zero value lets everything through, and follows no column.
type Window struct {
	Start Mark
	// column is the one that the mark follows, if any is.
	column sql.Null[int]
	// limit is the greatest value that may move the mark.
	limit    int64
	lookback int64
	// since is a backfill's floor.
	since Floor
}

// NewWindow opens the window of a run that begins now. Since is the value of --since, or empty.
func NewWindow(source *schema.Source, start Mark, now time.Time, since string) (Window, error) {
	start.Kind = MarkKind(source)
	w := Window{Start: start, limit: now.UnixMicro(), lookback: source.Watermark.Lookback.Microseconds()}
	if i := source.ColumnIndex(source.Watermark.Column); i >= 0 && source.Strategy != schema.StrategyFileTime {
		w.column = sql.Null[int]{V: i, Valid: true}
	}
	if start.Kind == schema.Int {
		w.limit, w.lookback = math.MaxInt64, source.Watermark.LookbackIDs
	}
	if since != "" && source.Strategy != schema.StrategyLedger {
		mark, err := ParseMark(start.Kind, since)
		if err != nil {
			return w, refusal.Errorf("--since: %v", err)
		}
		w.since = Floor{V: mark.Value, Valid: true}
	}
	return w, nil
}

// StartValue returns the mark at the run's start, in the form in which a version stores it.
func (w Window) StartValue() Floor { return Floor{V: w.Start.Value, Valid: w.Start.Set} }

// FloorBelow returns the floor that goes with a mark: the mark less the
// lookback, or lower if a backfill asks for that.
func (w Window) FloorBelow(mark Floor) Floor {
	if !mark.Valid || mark.V < math.MinInt64+w.lookback {
		return Floor{}
	}
	return w.Backfilled(Floor{V: mark.V - w.lookback, Valid: true})
}

// Backfilled lowers a floor to the one that --since asks for.
func (w Window) Backfilled(f Floor) Floor {
	if f.Valid && w.since.Valid {
		f.V = min(f.V, w.since.V)
	}
	return f
}

// Arrivals sums up the watermark values that a run has met.
type Arrivals struct {
	Newest Mark
	// Late counts the values below the mark at the run's start, and Worst is the greatest distance.
	Late, Worst int64
}

// Plus returns the sum of two.
func (a Arrivals) Plus(b Arrivals) Arrivals {
	return Arrivals{Newest: a.Newest.Max(b.Newest), Late: a.Late + b.Late, Worst: max(a.Worst, b.Worst)}
}

// Observe adds a value to the arrivals. One in the future does not move the mark.
func (w Window) Observe(a *Arrivals, value int64) {
	if value <= w.limit {
		a.Newest = a.Newest.Max(Mark{Value: value, Set: true})
	}
	if w.Start.Set && value < w.Start.Value {
		distance := w.Start.Value - value
		if distance < 0 {
			distance = math.MaxInt64
		}
		a.Late, a.Worst = a.Late+1, max(a.Worst, distance)
	}
}

// Filter observes a batch, and appends to keep whether each row reaches the
// floor. A row with no watermark value does: nothing says that it is old.
func (w Window) Filter(rows *cell.Batch, f Floor, a *Arrivals, keep []bool) (_ []bool, skipped int64) {
	if !w.column.Valid {
		return keep, 0
	}
	values, unit := &rows.Columns[w.column.V], int64(1)
	if values.Type == schema.Date {
		unit = microsPerDay
	}
	for i, value := range values.Ints {
		below := false
		if !values.Null[i] {
			w.Observe(a, value*unit)
			below = f.Valid && value*unit < f.V
		}
		if below {
			skipped++
		}
		keep = append(keep, !below)
	}
	return keep, skipped
}

// SpellLookback rounds a distance up to a lookback that a manifest takes.
func SpellLookback(kind schema.Type, distance int64) string {
	if kind == schema.Int {
		return fmt.Sprint(distance)
	}
	unit, suffix := time.Second.Microseconds(), "s"
	switch {
	case distance >= microsPerDay:
		unit, suffix = microsPerDay, "d"
	case distance >= time.Hour.Microseconds():
		unit, suffix = time.Hour.Microseconds(), "h"
	case distance >= time.Minute.Microseconds():
		unit, suffix = time.Minute.Microseconds(), "m"
	}
	return fmt.Sprint((distance+unit-1)/unit) + suffix
}
