package naive

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/sim"
)

// Grade runs a loader through a whole month, once a day, and judges its table.
// One run crashes and is repeated. Files are read where the month keeps them.
func Grade(ctx context.Context, month *sim.Month, source string, habits Habit) (*grade.Verdict, error) {
	described := month.Source(source)
	if described == nil {
		return nil, fmt.Errorf("%s has no source %q", month.Dir, source)
	}
	loader, err := New(described, habits)
	if err != nil {
		return nil, err
	}
	var landing []file
	crash := quietDay(month, source)
	for day := 1; day <= month.Options.Days; day++ {
		for _, d := range month.Deliveries(day) {
			if d.Source == source {
				landing = slices.DeleteFunc(landing, func(f file) bool { return f.path == d.Path })
				landing = append(landing, file{d.Path, month.File(d), d.Size, d.ModTime})
			}
		}
		run := Run{Start: month.RunStart(day), End: month.RunEnd(day)}
		if day == crash {
			if err := loader.load(ctx, landing, Run{run.Start, run.End, true}); err != nil {
				return nil, err
			}
		}
		if err := loader.load(ctx, landing, run); err != nil {
			return nil, err
		}
	}
	return grade.Judge(month, loader.Table(), grade.Options{})
}

// quietDay picks the day to crash on: the latest day before the last that delivers one
// file, with no file-level fault that could hide the effect of the crash.
func quietDay(month *sim.Month, source string) int {
	ofRows := []sim.Kind{sim.LateRow, sim.StaleRow, sim.LateAfterDelete, sim.DuplicateRow, sim.FutureRow}
	for day := month.Options.Days - 1; day > 1; day-- {
		files := slices.DeleteFunc(month.Deliveries(day), func(d sim.Delivery) bool { return d.Source != source })
		if len(files) == 1 && !slices.ContainsFunc(month.Faults, func(f sim.Fault) bool {
			return f.Source == source && (f.Day == day || f.File == files[0].Path) && !slices.Contains(ofRows, f.Kind)
		}) {
			return day
		}
	}
	return (month.Options.Days + 1) / 2
}
