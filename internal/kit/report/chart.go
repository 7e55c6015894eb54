package report

import (
	"math"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
)

// The plot's edges, in a chart of 520 by 230.
const (
	plotLeft, plotRight = 62.0, 512.0
	plotTop, plotBottom = 12.0, 204.0
)

// axes place days along x, and values from low to high along y.
type axes struct {
	days           int
	low, high      float64
	XTicks, YTicks []tick
}

type tick struct {
	At    float64
	Label string
}

// newAxes puts ticks at round multiples of unit.
func newAxes(days int, low, high, unit float64, label func(int64) string) axes {
	a := axes{days: days, low: low, high: max(high, low+unit)}
	every := int(roundStep(float64(days) / 7))
	for number := 1; number <= days; number++ {
		if number%every == 0 || number == 1 && every > 2 {
			a.XTicks = append(a.XTicks, tick{a.x(number), words.Count(number)})
		}
	}
	step := unit * roundStep((a.high-a.low)/unit/7)
	// Counted, since adding a small step to a huge ID may change nothing.
	for i := range 8 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= a.high {
			a.YTicks = append(a.YTicks, tick{a.y(value), label(int64(value))})
		}
	}
	return a
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on that is at least n.
func roundStep(n float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, digit := range []float64{1, 2, 5} {
			if digit*power >= n {
				return digit * power
			}
		}
	}
}

func (a axes) dayWidth() float64 { return (plotRight - plotLeft) / float64(a.days) }

// x is the middle of a day.
func (a axes) x(day int) float64 { return plotLeft + (float64(day)-0.5)*a.dayWidth() }

func (a axes) y(value float64) float64 {
	return plotBottom - max(value-a.low, 0)/(a.high-a.low)*(plotBottom-plotTop)
}

// workChart sets each day's reading in front of a full reload's.
type workChart struct {
	Axes         axes
	Reload, Read []bar
}

type bar struct {
	X, Y, Width, Height float64
	Day                 int
	Bytes               int64
}

func newWorkChart(days []day) *workChart {
	var most int64
	for _, d := range days {
		most = max(most, d.Read, d.Reload)
	}
	a := newAxes(len(days), 0, float64(most), 1, func(n int64) string { return strings.Replace(words.Bytes(n), ".0", "", 1) })
	width := min(a.dayWidth()*0.74, 40)
	draw := func(day int, size int64) bar {
		top := a.y(float64(size))
		return bar{a.x(day) - width/2, top, width, plotBottom - top, day, size}
	}
	chart := &workChart{Axes: a}
	for _, d := range days {
		chart.Reload, chart.Read = append(chart.Reload, draw(d.Number, d.Reload)), append(chart.Read, draw(d.Number, d.Read))
	}
	return chart
}
