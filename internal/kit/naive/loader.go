// Package naive is a small loader in memory that is right by default, with a
// switch for each habit of the usual recipes. It reads the delivered files, and
// knows nothing of the truth. Its habits are the controls of the scenario kit:
// each must fail, and for its own reason.
package naive

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// longWindow is longer than any row of a simulated month is late.
const longWindow = 31 * 24 * time.Hour

// Loader loads one source, from each file that is new or changed.
type Loader struct {
	source *schema.Source
	habits Habit
	reader csvfile.Source
	scale  grade.Scale
	// key and sequence are positions of columns.
	key, sequence []int

	progress
	// history holds the rows of every file version, by key; table is the target.
	history map[string][]row
	table   map[string][]sim.Row
	// versions lists what is in the history, in order of arrival.
	versions []*version
}

// progress is what a run remembers for the next, apart from the rows.
type progress struct {
	ledger map[string]ledgerEntry
	// rowMark and fileMark are the greatest watermark value and file time so far.
	rowMark  int64
	fileMark time.Time
	lastRun  Run
}

// Run is one run, by the month's clock.
type Run struct {
	Start, End time.Time
	// Crash stops the run between saving its marks and saving its rows.
	Crash bool
}

// New returns a loader with an empty table.
func New(source *schema.Source, habits Habit) (*Loader, error) {
	reader, err := newReader(source, habits)
	return &Loader{
		source: source, habits: habits, reader: reader, scale: grade.ScaleOf(source),
		key: positions(source, source.Key), sequence: positions(source, source.SequenceBy),
		progress: progress{ledger: map[string]ledgerEntry{}, rowMark: grade.NoMark},
		history:  map[string][]row{}, table: map[string][]sim.Row{},
	}, err
}

func positions(source *schema.Source, names []string) []int {
	found := make([]int, len(names))
	for i, name := range names {
		found[i] = source.ColumnIndex(name)
	}
	return found
}

// Load makes one run over a landing folder.
func (l *Loader) Load(ctx context.Context, landing string, run Run) error {
	files, err := list(landing, l.source.Files)
	if err != nil {
		return err
	}
	return l.load(ctx, files, run)
}

func (l *Loader) load(ctx context.Context, files []file, run Run) error {
	next := l.progress
	next.ledger, next.lastRun = maps.Clone(l.ledger), run
	var stage []*version
	for _, f := range files {
		before, known := l.ledger[f.path]
		if known && before.matches(f) {
			continue
		}
		if l.skipsFile(f.modified) {
			next.ledger[f.path] = ledgerEntry{f.size, f.modified, before.hash}
			continue
		}
		v, err := l.read(ctx, f)
		if err != nil {
			return err
		}
		next.ledger[f.path] = ledgerEntry{f.size, f.modified, v.hash}
		if f.modified.After(next.fileMark) {
			next.fileMark = f.modified
		}
		if known && before.hash == v.hash {
			continue
		}
		// A file that replaces its rows has to bring them all.
		if !known || l.habits.has(UpsertOnly) || l.source.Appends() {
			v.rows = slices.DeleteFunc(v.rows, l.skipsRow)
		}
		next.rowMark = l.raise(next.rowMark, v.rows, run)
		stage = append(stage, v)
	}
	if !run.Crash || l.habits.has(SeparateCommit) {
		l.progress = next
	}
	if !run.Crash {
		l.merge(stage)
	}
	return nil
}

// skipsFile is where a watermark on files goes wrong.
func (l *Loader) skipsFile(modified time.Time) bool {
	marksFiles := l.habits.has(TrustFileTime|ClockMark) || l.source.Watermark.Column == ""
	return l.habits.has(TrustFileTime) && modified.Before(l.fileMark) ||
		l.habits.has(StrictlyGreater) && marksFiles && modified.Equal(l.fileMark) ||
		l.habits.has(ClockMark) && modified.After(l.lastRun.Start) && modified.Before(l.lastRun.End)
}

// skipsRow is where a watermark on rows goes wrong, or follows the source's strategy.
func (l *Loader) skipsRow(r row) bool {
	level, ok := l.scale.Level(r.cells)
	window := l.source.Watermark.LookbackIDs + l.source.Watermark.Lookback.Microseconds()
	return ok && (l.source.Strategy == schema.StrategyWatermark && level+window < l.rowMark ||
		l.habits.has(StrictlyGreater) && level == l.rowMark ||
		l.habits.has(NoWindow) && level < l.rowMark ||
		l.habits.has(MaxMark) && !l.scale.IDs && level+longWindow.Microseconds() < l.rowMark)
}

func (l *Loader) raise(mark int64, rows []row, run Run) int64 {
	for _, r := range rows {
		level, ok := l.scale.Level(r.cells)
		if ok && (l.scale.IDs || level <= run.Start.UnixMicro() || l.habits.has(MaxMark)) {
			mark = max(mark, level)
		}
	}
	return mark
}

// Rows returns the table, in no particular order.
func (l *Loader) Rows() []sim.Row {
	rows := make([]sim.Row, 0, len(l.table))
	for _, ofKey := range l.table {
		rows = append(rows, ofKey...)
	}
	return rows
}

// Table returns the table, ready to be judged.
func (l *Loader) Table() *grade.Table {
	table := grade.NewTable(l.source)
	for _, cells := range l.Rows() {
		table.Add(cells)
	}
	return table
}
