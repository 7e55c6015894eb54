package ledger

import (
	"math"
	"testing"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/schema"
)

func following(kind schema.Type) *schema.Source {
	return &schema.Source{
		Strategy: schema.StrategyWatermark, Watermark: schema.Watermark{Column: "c", LookbackIDs: 5, Lookback: 24 * time.Hour},
		Columns: []schema.Column{{Name: "c", Type: kind}},
	}
}

func TestWindowDoesNotWrapAround(t *testing.T) {
	w, _ := NewWindow(following(schema.Int), Mark{Value: math.MinInt64 + 1, Set: true}, time.Now(), "")
	same(t, w.FloorBelow(w.StartValue()).Valid, "false")
	var a Arrivals
	w, _ = NewWindow(following(schema.Int), Mark{Value: math.MaxInt64, Set: true}, time.Now(), "")
	if w.Observe(&a, math.MinInt64); a.Worst != math.MaxInt64 {
		t.Errorf("the lateness is %d", a.Worst)
	}
}

func TestLookbackIsRoundedUp(t *testing.T) {
	for distance, want := range map[time.Duration]string{time.Microsecond: "1s", 61 * time.Second: "2m", time.Hour: "1h", 49 * time.Hour: "3d"} {
		same(t, SpellLookback(schema.Timestamp, distance.Microseconds()), want)
	}
	same(t, SpellLookback(schema.Int, 61), "61")
}

func TestFilter(t *testing.T) {
	// The mark is day 10, the lookback a day, and today is day 20.
	rows := &cell.Batch{Columns: []cell.Vector{{Type: schema.Date, Ints: []int64{8, 9, 10, 12, 21, 0}, Null: []bool{5: true}}}}
	for since, want := range map[string]string{
		"":           "[[false true true true true true] 1]",
		"1970-01-09": "[[true true true true true true] 0]",
		"1970-01-15": "[[false true true true true true] 1]",
	} {
		w, err := NewWindow(following(schema.Date), Mark{Value: 10 * microsPerDay, Set: true}, time.UnixMicro(20*microsPerDay), since)
		same(t, err, "<nil>")
		var a Arrivals
		keep, skipped := w.Filter(rows, w.FloorBelow(w.StartValue()), &a, nil)
		same(t, []any{keep, skipped}, want)
		a = a.Plus(a)
		same(t, []any{w.Start.Max(a.Newest), a.Late, a.Worst / microsPerDay}, "[1970-01-13 4 2]")
	}
}

func TestMarkText(t *testing.T) {
	for _, c := range []struct {
		kind       schema.Type
		text, want string
	}{
		{schema.Int, "-7", "-7"},
		{schema.Int, "1.5", ""},
		{schema.Date, "2026-07-01", "2026-07-01"},
		{schema.Timestamp, "2026-07-01 10:00", "2026-07-01T10:00:00Z"},
		{schema.Timestamp, "2026-07-01T12:00:00.25+02:00", "2026-07-01T10:00:00.25Z"},
		{schema.Timestamp, "yesterday", ""},
	} {
		mark, _ := ParseMark(c.kind, c.text)
		same(t, mark, c.want)
		if _, err := NewWindow(following(c.kind), Mark{}, time.Now(), c.text); refusal.Is(err) != (c.want == "") {
			t.Errorf("--since %s: %v", c.text, err)
		}
	}
}
