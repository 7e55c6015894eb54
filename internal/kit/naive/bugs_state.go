package naive

import (
	"maps"
	"slices"
	"time"

	"github.com/tidemark/tidemark/internal/kit/grade"
)

const (
	day = 24 * time.Hour
	// longWindow is longer than any row of a simulated month is late.
	longWindow = 31 * day
)

func atMark(l *Loader, r row) bool { return r.level != grade.NoMark && r.level == l.rowMark }

func atFileMark(l *Loader, f file) bool {
	return l.source.Watermark.Column == "" && f.modified.Equal(l.fileMark)
}

func behindMark(window time.Duration) skipRow {
	return func(l *Loader, r row) bool {
		return r.level != grade.NoMark && r.level+window.Microseconds() < l.rowMark
	}
}

func noMarkYet(l *Loader, _ row) bool { return l.rowMark == grade.NoMark }

// insertAtMark inserts again the rows that the run before had left at the mark.
func insertAtMark(l *Loader, stage []*version) {
	for _, v := range l.versions[:len(l.versions)-len(stage)] {
		for _, r := range v.rows {
			if atMark(l, r) && !r.deleted && !v.withdrawn {
				l.table[r.key] = append(l.table[r.key], r.cells)
			}
		}
	}
}

func landedMidRun(l *Loader, f file) bool {
	return f.modified.After(l.lastRun.Start) && f.modified.Before(l.lastRun.End)
}

func belowFileMark(l *Loader, f file) bool { return f.modified.Before(l.fileMark) }

func belowLastName(l *Loader, f file) bool {
	return !knownName(l, f) && slices.ContainsFunc(l.versions, func(v *version) bool { return l.order.Compare(f.path, v.path) < 0 })
}

func emptyIfIdle(l *Loader, stage []*version) {
	if len(stage) == 0 {
		clear(l.table)
	}
}

func knownName(l *Loader, f file) bool {
	_, known := l.ledger[f.path]
	return known
}

func sameSizeAndTime(l *Loader, f file) bool {
	before := l.ledger[f.path]
	return before.size == f.size && before.modified.Equal(f.modified)
}

func notNewest(l *Loader, f file) bool {
	return slices.ContainsFunc(l.arrivals, func(other file) bool { return other.modified.After(f.modified) })
}

func afterEmptyFile(l *Loader, _ file) bool {
	return slices.ContainsFunc(l.versions, func(v *version) bool { return v.empty })
}

// overwriteDays is dbt's insert_overwrite, on a table partitioned by the watermark's date.
func overwriteDays(l *Loader, stage []*version) {
	days, staged := map[int64]bool{}, map[string]bool{}
	for _, v := range stage {
		for _, r := range v.rows {
			days[r.level/day.Microseconds()], staged[r.key] = true, true
		}
	}
	for key, rows := range maps.All(l.table) {
		if level, _ := l.scale.Level(rows[0]); days[level/day.Microseconds()] && !staged[key] {
			delete(l.table, key)
		}
	}
}
