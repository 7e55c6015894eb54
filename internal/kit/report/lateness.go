package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/sim"
)

// lateness charts the rows that were below the watermark when they arrived.
type lateness struct {
	Axes axes
	// Mark and Window are the points of a line, and of the band below it.
	Mark, Window string
	Dots         []dot

	Column, Lookback, Worst string
	// Beyond counts those of the Late rows that the lookback does not reach.
	Late, Beyond int
}

// dot gathers a day's late rows of about one level.
type dot struct {
	X, Y      float64
	Day, Rows int
	Beyond    bool
}

// Radius grows slowly, so that a whole late file hides none of its neighbours.
func (d dot) Radius() float64 { return min(1.8+math.Log10(float64(d.Rows))*1.2, 6) }

// chartLateness leaves the chart out if there is no watermark to draw.
func (s *section) chartLateness(month *sim.Month) error {
	source := month.Source(s.Source)
	marks := grade.NewMarks(source)
	levels, err := firstLevels(month, s.Source, marks)
	if err != nil || marks.Before(s.Day) == grade.NoMark {
		return err
	}
	low, high := marks.Before(s.Day), marks.Before(s.Day)
	for _, d := range s.Days {
		if mark := marks.Before(d.Number); mark != grade.NoMark {
			low = min(low, slices.Min(append(levels[d.Number], mark)))
		}
	}
	unit, label := 1.0, words.Count[int64]
	if !marks.IDs {
		unit, label = float64((24 * time.Hour).Microseconds()), spellTime("2 Jan")
	}
	margin := (float64(high) - float64(low)) / 30
	window := source.Watermark.LookbackIDs + source.Watermark.Lookback.Microseconds()
	chart := &lateness{Axes: newAxes(s.Day, float64(low)-margin, float64(high)+margin, unit, label), Column: source.Watermark.Column}
	if window > 0 {
		chart.Lookback = marks.Distance(window)
	}
	chart.draw(s.Days, marks, levels, window)
	s.Lateness = chart
	return nil
}

func spellTime(layout string) func(int64) string {
	return func(micros int64) string { return time.UnixMicro(micros).UTC().Format(layout) }
}

// firstLevels lists, by day, the watermark values of rows on their first arrival.
func firstLevels(month *sim.Month, source string, marks *grade.Marks) (map[int][]int64, error) {
	levels := map[int][]int64{}
	for history, err := range month.Histories(source) {
		if err != nil {
			return nil, err
		}
		for i := range history.Events {
			event := &history.Events[i]
			if level, ok := marks.Level(event.Row); ok && grade.Origin(history, event) == event {
				marks.Observe(event)
				levels[event.Day] = append(levels[event.Day], level)
			}
		}
	}
	return levels, nil
}

// draw also notes each day's mark and late rows in days.
func (c *lateness) draw(days []day, marks *grade.Marks, levels map[int][]int64, window int64) {
	var line, floor []string
	var worst int64
	for i := range days {
		d, mark := &days[i], marks.Before(days[i].Number)
		if mark == grade.NoMark {
			continue
		}
		if d.Mark = spellTime(time.DateTime)(mark); marks.IDs {
			d.Mark = words.Count(mark)
		}
		for _, side := range []float64{-0.5, 0.5} {
			x := c.Axes.x(d.Number) + side*c.Axes.dayWidth()
			line = append(line, fmt.Sprintf("%.1f,%.1f", x, c.Axes.y(float64(mark))))
			floor = append(floor, fmt.Sprintf("%.1f,%.1f", x, c.Axes.y(float64(mark)-float64(window))))
		}
		for _, level := range slices.Sorted(slices.Values(levels[d.Number])) {
			if level < mark {
				d.Late, worst = d.Late+1, max(worst, mark-level)
				c.addRow(d.Number, level, mark-level > window)
			}
		}
	}
	slices.Reverse(floor)
	c.Mark, c.Worst = strings.Join(line, " "), marks.Distance(worst)
	c.Window = c.Mark + " " + strings.Join(floor, " ")
}

// addRow takes a day's rows in rising order.
func (c *lateness) addRow(day int, level int64, beyond bool) {
	const gathered = 6 // pixels
	next := dot{X: c.Axes.x(day), Y: c.Axes.y(float64(level)), Day: day, Beyond: beyond}
	if n := len(c.Dots) - 1; n < 0 || c.Dots[n].Day != day || c.Dots[n].Beyond != beyond || c.Dots[n].Y-next.Y > gathered {
		c.Dots = append(c.Dots, next)
	}
	c.Dots[len(c.Dots)-1].Rows++
	if c.Late++; beyond {
		c.Beyond++
	}
}
