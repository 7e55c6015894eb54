package sim

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/schema"
)

// partNames returns the paths of two or three parts of a day's snapshot, or nil if there is no room for them.
func (f *feed) partNames(name fileName, day int) []string {
	if !f.datedSnapshots() {
		return nil
	}
	count := 2 + day%2
	for _, frame := range []string{`.*-0000@\.[^/]*`, `.*0000@[^/]*`, `.*-@\.[^/]*`, `.*[^0-9]@\.[^/]*`, `.*@\.[^/]*`} {
		var paths []string
		for n := range count {
			found, ok := f.namer.Find(f.globOfDay(day), strings.Replace(frame, "@", strconv.Itoa(n), 1), name.captured)
			if ok && !slices.Contains(paths, found) && f.compareSnapshots(found, name.path) == 0 {
				paths = append(paths, found)
			}
		}
		if len(paths) == count {
			return paths
		}
	}
	return nil
}

// inParts shares out the rows of each planned snapshot among its parts. All
// versions of a day's snapshot have the same parts, so that a rewrite replaces them all.
func (f *feed) inParts(files []*file) (split []*file) {
	for _, whole := range files {
		paths := whole.day.name.parts
		if paths == nil {
			split = append(split, whole)
			continue
		}
		// A part must not be empty, or have more than its share of bad rows.
		if f.rows(whole.day) < 2*smallTable || slices.ContainsFunc(files, func(other *file) bool { return other.day == whole.day && other.note(BadRow) != nil }) {
			paths = paths[:1]
		}
		for n, name := range paths {
			part := *whole
			part.Path, part.part, part.parts, part.notes = name, n, len(paths), nil
			for _, original := range whole.notes {
				part.notes = append(part.notes, new(*original))
			}
			split = append(split, &part)
		}
	}
	return split
}

// partOf returns the part that has a row. Those that are written out stay together, as in one file.
func (file *file) partOf(e *event) int {
	if e.dress != nil {
		return file.parts - 1
	}
	return int(e.entity % int64(file.parts))
}

// withMarkers delivers the ready_file with each day's files. Of a delivery that
// is late, and the first in its folder, one file comes a day before the marker.
func (f *feed) withMarkers(files []*file) []*file {
	if f.source.ReadyFile == "" {
		return files
	}
	var early, markers []*file
	for _, data := range files {
		name := path.Join(path.Dir(data.Path), f.source.ReadyFile)
		late := data.note(LateFile) != nil || data.note(MidRunFile) != nil
		if late && data.part == 0 && f.source.Strategy == schema.StrategyLedger {
			first := data.again(data.Day - 1)
			first.Waits, first.unchanged, first.Retracted = true, true, 0
			first.ModTime = f.options.runStart(first.Day).Add(-time.Minute)
			early = append(early, first)
		}
		if !slices.ContainsFunc(markers, func(marker *file) bool { return marker.Path == name && marker.Day == data.Day }) {
			landed := f.options.runStart(data.Day).Add(-time.Minute)
			markers = append(markers, &file{Delivery: Delivery{Day: data.Day, Source: data.Source, Path: name, ModTime: landed, Marker: true}})
		}
	}
	// No file waits in a folder that is ready by then.
	early = slices.DeleteFunc(early, func(first *file) bool {
		return slices.ContainsFunc(markers, func(marker *file) bool {
			return marker.Day <= first.Day && path.Dir(marker.Path) == path.Dir(first.Path)
		})
	})
	files = slices.Concat(files, early, markers)
	slices.SortStableFunc(files, func(a, b *file) int { return a.Day - b.Day })
	return files
}
