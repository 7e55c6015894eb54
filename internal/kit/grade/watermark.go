package grade

import (
	"math"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// NoMark is the watermark before any row has been loaded.
const NoMark = math.MinInt64

// Scale converts the values of a source's watermark column to comparable integers, called
// levels: IDs as they are, and times in microseconds.
type Scale struct {
	column int
	// IDs is set if the watermark is a growing ID.
	IDs bool
}

// ScaleOf returns a source's scale.
func ScaleOf(source *schema.Source) Scale {
	column := source.ColumnIndex(source.Watermark.Column)
	return Scale{column, column >= 0 && source.Columns[column].Type == schema.Int}
}

// Level returns a row's watermark value as an integer. It reports false if the row has
// none.
func (s Scale) Level(row sim.Row) (level int64, ok bool) {
	if s.column < 0 {
		return 0, false
	}
	text, layout := row[s.column], time.RFC3339
	if s.IDs {
		id, err := strconv.ParseInt(text, 10, 64)
		return id, err == nil
	}
	if len(text) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	t, err := time.Parse(layout, text)
	return t.UnixMicro(), err == nil
}

// Distance spells the gap between two levels, rounded up: "3 days", "40 IDs".
func (s Scale) Distance(gap int64) string {
	if s.IDs {
		return words.Plural(gap, "ID")
	}
	unit, name := time.Hour.Microseconds(), "hour"
	if gap > 24*unit {
		unit, name = 24*unit, "day"
	}
	return words.Plural((gap+unit-1)/unit, name)
}

// Marks follows the watermark that a careful loader would keep.
type Marks struct {
	Scale
	// peaks holds the greatest level delivered on each day.
	peaks map[int]int64
}

// NewMarks returns marks that have seen no row.
func NewMarks(source *schema.Source) *Marks { return &Marks{ScaleOf(source), map[int]int64{}} }

// Observe takes in a delivered row, in any order. One dated in the future moves nothing.
func (m *Marks) Observe(event *sim.Event) {
	level, ok := m.Level(event.Row)
	if peak, seen := m.peaks[event.Day]; ok && !m.inFuture(event, level) && (!seen || level > peak) {
		m.peaks[event.Day] = level
	}
}

// inFuture allows for a future date in some other column than the watermark.
func (m *Marks) inFuture(event *sim.Event, level int64) bool {
	return event.Fault == sim.FutureRow && !m.IDs && time.UnixMicro(level).UTC().Year() >= 2099
}

// Before returns the mark at the start of a day's run, or [NoMark].
func (m *Marks) Before(day int) int64 {
	mark := int64(NoMark)
	for on, peak := range m.peaks {
		if on < day {
			mark = max(mark, peak)
		}
	}
	return mark
}
