package grade

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// whyAltered explains a row that no file delivered, by the delivered row that
// it was made from.
func (e *evidence) whyAltered(h sim.History, have sim.Row) (Cause, *sim.Event) {
	winner := h.Winner(e.day)
	if winner != nil {
		if cause := e.howAltered(have, winner); cause != "" {
			return cause, Origin(h, winner)
		}
	}
	for i := range slices.Backward(h.Events) {
		if event := &h.Events[i]; event.Day <= e.day {
			if e.deliveryOf(event).drifted() {
				return ColumnDrift, event
			}
			// Two updates can be close enough to look like a loss of digits.
			if cause := e.howAltered(have, event); cause == TimeZone {
				return cause, event
			}
		}
	}
	return Unknown, winner
}

// howAltered returns the cause of the first cell that differs, provided that
// each one that differs has a cause.
func (e *evidence) howAltered(have sim.Row, event *sim.Event) (cause Cause) {
	for i, want := range slices.Backward(event.Row) {
		if e.sameCell(have[i], want) {
			continue
		}
		if cause = e.howCellAltered(&e.source.Columns[i], have[i], want, e.deliveryOf(event)); cause == "" {
			return ""
		}
	}
	return cause
}

func (e *evidence) howCellAltered(column *schema.Column, have, want string, d *delivery) Cause {
	_, readable := notation{}.canonical(column, have)
	switch {
	case e.sameCell(have, "") && column.Default != nil && want == *column.Default:
		return NoDefault
	case d.has(sim.Dialect) && column.Type == schema.String && onlyASCII(strings.TrimSpace(have)) == onlyASCII(want):
		return Dialect
	case !readable && !d.drifted():
		return Malformed
	case column.Type == schema.Timestamp:
		return howTimeAltered(have, want)
	case column.Type == schema.Int || column.Type == schema.Decimal || column.Type == schema.Float:
		if rounded(have, want, column.Type) {
			return Precision
		}
	}
	return ""
}

// onlyASCII keeps what a wrong encoding leaves intact.
func onlyASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || r == '?' {
			return -1
		}
		return r
	}, text)
}

func howTimeAltered(haveText, wantText string) Cause {
	have, haveErr := time.Parse(time.RFC3339, haveText)
	want, wantErr := time.Parse(time.RFC3339, wantText)
	if haveErr != nil || wantErr != nil {
		return ""
	}
	gap := have.Sub(want).Abs()
	if gap <= 14*time.Hour && gap%(15*time.Minute) == 0 {
		return TimeZone
	}
	for _, unit := range []time.Duration{time.Millisecond, time.Second, time.Minute, 24 * time.Hour} {
		if have.Equal(want.Truncate(unit)) || have.Equal(want.Round(unit)) {
			return Precision
		}
	}
	return ""
}

// rounded reports whether a number went through a narrower type, or lost its last decimals.
func rounded(haveText, wantText string, kind schema.Type) bool {
	have, haveErr := strconv.ParseFloat(haveText, 64)
	want, wantErr := strconv.ParseFloat(wantText, 64)
	if haveErr != nil || wantErr != nil {
		return false
	}
	_, decimals, _ := strings.Cut(haveText, ".")
	step := math.Pow10(-len(strings.TrimRight(decimals, "0")))
	gap := math.Abs(have - want)
	return gap <= math.Abs(want)*1e-7 || kind != schema.Int && have != 0 && gap <= step/2*(1+1e-9)
}
