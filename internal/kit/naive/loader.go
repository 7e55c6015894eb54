// Package naive is a small loader in memory that is right by default, with hooks for
// the bugs of real pipelines. It reads the delivered files, and knows nothing of the
// truth. Its bugs are the controls of the scenario kit: each must fail, and for its own
// reason.
package naive

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// Loader loads one source, from each file that is new or changed.
type Loader struct {
	source *schema.Source
	order  *fileorder.Order
	hooks  []hook
	reader csvfile.Source
	// parsed keeps files as the right reader sees them. It is nil if they are not shared.
	parsed map[fingerprint]*parsedFile
	scale  grade.Scale
	// key and sequence are positions of columns.
	key, sequence []int

	progress
	// arrivals lists the files that the current run found new or changed.
	arrivals []file
	// history holds the rows of every file version, by key; table is the target.
	history map[string][]row
	table   map[string][]sim.Row
	// versions lists what is in the history, in order of arrival.
	versions []*version
}

// progress is what a run remembers for the next, apart from the rows.
type progress struct {
	ledger map[string]file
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

// New returns a loader with an empty table. A bug that does not apply to the source is left out.
func New(source *schema.Source, habit Habit) (l *Loader, err error) {
	l = &Loader{
		source: source, scale: grade.ScaleOf(source),
		key: positions(source, source.Key), sequence: positions(source, source.SequenceBy),
		progress: progress{ledger: map[string]file{}, rowMark: grade.NoMark},
		history:  map[string][]row{}, table: map[string][]sim.Row{},
	}
	bugs := Bugs()
	for name := range strings.FieldsFuncSeq(string(habit), func(r rune) bool { return r == '+' }) {
		i := slices.IndexFunc(bugs, func(b Bug) bool { return b.Name == Habit(name) })
		if i < 0 {
			return nil, fmt.Errorf("there is no bug %q", name)
		}
		if bugs[i].Lacks(source) != "" {
			continue
		}
		if pair, ok := bugs[i].hook.(both); ok {
			l.hooks = append(l.hooks, pair[:]...)
		} else {
			l.hooks = append(l.hooks, bugs[i].hook)
		}
	}
	if l.order, err = fileorder.New(source); err != nil {
		return nil, err
	}
	l.reader, err = l.newReader()
	return l, err
}

func positions(source *schema.Source, names []string) []int {
	found := make([]int, len(names))
	for i, name := range names {
		found[i] = source.ColumnIndex(name)
	}
	return found
}

func (l *Loader) has(wanted lapse) bool { return slices.Contains(hooksOf[lapse](l), wanted) }

// Load makes one run over a landing folder.
func (l *Loader) Load(ctx context.Context, landing string, run Run) error {
	files, err := list(landing, l.source)
	if err != nil {
		return err
	}
	return l.load(ctx, files, run)
}

func (l *Loader) load(ctx context.Context, files []file, run Run) error {
	next := l.progress
	next.ledger, next.lastRun = maps.Clone(l.ledger), run
	l.arrivals = slices.DeleteFunc(slices.Clone(files), func(f file) bool { return l.ledger[f.path].hash == f.hash })
	var stage []*version
	for _, f := range l.arrivals {
		next.ledger[f.path] = f
		if slices.ContainsFunc(hooksOf[skipFile](l), func(skips skipFile) bool { return skips(l, f) }) {
			continue
		}
		v, err := l.read(ctx, f)
		if err != nil {
			return err
		}
		if f.modified.After(next.fileMark) {
			next.fileMark = f.modified
		}
		// A file that replaces its rows has to bring them all.
		if !knownName(l, f) || l.has(rewritesWithdrawNothing) || l.source.Appends() || l.rowMark == grade.NoMark {
			l.applyWatermark(v)
		}
		next.rowMark = l.raise(next.rowMark, v.rows, run)
		stage = append(stage, v)
	}
	if !run.Crash {
		l.merge(stage)
		for _, after := range hooksOf[afterRun](l) {
			after(l, stage)
		}
	}
	if !run.Crash || l.has(marksSavedFirst) {
		l.progress = next
	}
	return nil
}

// applyWatermark drops the rows that the source's strategy skips, or a bug does.
func (l *Loader) applyWatermark(v *version) {
	window := l.source.Watermark.LookbackIDs + l.source.Watermark.Lookback.Microseconds()
	if l.source.Strategy == schema.StrategyWatermark {
		v.rows = slices.DeleteFunc(v.rows, func(r row) bool { return r.level != grade.NoMark && r.level+window < l.rowMark })
	}
	for _, skips := range hooksOf[skipRow](l) {
		v.rows = slices.DeleteFunc(v.rows, func(r row) bool { return skips(l, r) })
	}
}

func (l *Loader) raise(mark int64, rows []row, run Run) int64 {
	unbounded := l.scale.IDs || l.has(futureMovesMark)
	for _, r := range rows {
		if unbounded || r.level <= run.Start.UnixMicro() {
			mark = max(mark, r.level)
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
