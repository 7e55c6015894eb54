package sim_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/load/dynamic"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// loader is a slow, plain loader in memory. It knows a month only by its files,
// which it parses with the real reader, and fails the test where one would be held.
type loader struct {
	t      *testing.T
	source *schema.Source
	reader csvfile.Source
	order  *fileorder.Order
	// ready holds the folders that have the ready_file.
	ready    map[string]bool
	versions []version
	content  map[string]string
	mark     *big.Rat
	newest   time.Time
}

type version struct {
	path string
	rows []loadedRow
}

type loadedRow struct {
	cells   sim.Row
	line    int
	deleted bool
}

func newLoader(t *testing.T, source *schema.Source) *loader {
	reader, err := dynamic.New(source)
	if err != nil {
		t.Fatal(err)
	}
	order, err := fileorder.New(source)
	if err != nil {
		t.Fatal(err)
	}
	return &loader{t: t, source: source, reader: reader, order: order, ready: map[string]bool{}, content: map[string]string{}}
}

// run loads one day's deliveries, and returns the versions that it read.
func (l *loader) run(month *sim.Month, day int) (read []version) {
	mark, newest := l.mark, l.newest
	files := slices.DeleteFunc(month.Deliveries(day), func(d sim.Delivery) bool {
		if d.Source == l.source.Name && path.Base(d.Path) == l.source.ReadyFile {
			l.ready[path.Dir(d.Path)] = true
			return true
		}
		return d.Source != l.source.Name
	})
	var parts []version
	for i, d := range files {
		if waits := l.source.ReadyFile != "" && !l.ready[path.Dir(d.Path)]; waits != d.Waits {
			l.t.Fatalf("%+v: waits is %v", d, waits)
		}
		if _, err := l.order.Date(d.Path); err != nil {
			l.t.Fatalf("%+v would be held: %v", d, err)
		}
		if len(parts) > 0 && (!l.source.Snapshot || !l.order.SameSnapshot(files[i-1].Path, d.Path)) {
			l.apply(parts)
			parts = nil
		}
		if d.Waits || l.source.Strategy == schema.StrategyFileTime && d.ModTime.Before(newest.Add(-l.source.Watermark.Lookback)) {
			continue
		}
		data, err := os.ReadFile(month.File(d))
		if err != nil || int64(len(data)) != d.Size {
			l.t.Fatalf("%+v: %d bytes, %v", d, len(data), err)
		}
		if old, known := l.content[d.Path]; known && old == string(data) {
			continue
		}
		l.content[d.Path] = string(data)
		if d.ModTime.After(l.newest) {
			l.newest = d.ModTime
		}
		next := l.parse(d, string(data))
		read = append(read, next)
		parts = append(parts, version{next.path, slices.DeleteFunc(slices.Clone(next.rows), func(row loadedRow) bool { return l.skips(row, mark) })})
	}
	l.apply(parts)
	return read
}

func (l *loader) parse(d sim.Delivery, data string) version {
	next := version{path: d.Path}
	var rejects []csvfile.RowError
	summary, err := l.reader.Scan(l.t.Context(), d.Path, strings.NewReader(data), func(chunk *csvfile.Chunk) error {
		for n := range chunk.Rows.Len() {
			row := loadedRow{line: int(chunk.Lines[n]), deleted: chunk.Rows.Deleted[n]}
			for i := range chunk.Rows.Columns {
				var text []byte
				if column := &chunk.Rows.Columns[i]; !column.Null[n] {
					text = column.AppendCanonical(nil, n)
				}
				row.cells = append(row.cells, string(text))
			}
			next.rows = append(next.rows, row)
		}
		rejects = append(rejects, chunk.Rejects...)
		return nil
	})
	if err != nil || len(rejects) != d.BadRows || len(next.rows) != d.Rows-d.BadRows {
		l.t.Fatalf("%+v: read %d rows, error %v, rejects %+v", d, len(next.rows), err, rejects)
	}
	added := slices.ContainsFunc(summary.Notices, func(n csvfile.Notice) bool { return n.Kind == "column_added" })
	if float64(d.BadRows)/float64(d.Rows) > l.source.RejectLimit() || added && l.source.HoldNewColumns {
		l.t.Fatalf("%+v would be held", d)
	}
	if l.source.DuplicateKeys == schema.DuplicateKeysHold {
		seen := map[string]loadedRow{}
		for _, row := range next.rows {
			identity := keyText(pick(l.source, slices.Concat(l.source.Key, l.source.SequenceBy), row.cells))
			if other, ok := seen[identity]; ok && !slices.Equal(other.cells, row.cells) {
				l.t.Fatalf("%+v would be held for lines %d and %d", d, other.line, row.line)
			}
			seen[identity] = row
		}
	}
	return next
}

func (l *loader) skips(row loadedRow, mark *big.Rat) bool {
	if l.source.Strategy != schema.StrategyWatermark {
		return false
	}
	w := l.source.Watermark
	i := l.source.ColumnIndex(w.Column)
	level := number(l.source.Columns[i].Type, row.cells[i])
	if !strings.HasPrefix(row.cells[i], "2099-") && (l.mark == nil || level.Cmp(l.mark) > 0) {
		l.mark = level
	}
	return mark != nil && new(big.Rat).Add(level, big.NewRat(w.LookbackIDs+w.Lookback.Microseconds(), 1)).Cmp(mark) < 0
}

// apply takes a file, or the parts of a snapshot.
func (l *loader) apply(parts []version) {
	guarded := l.source.Rewrites == schema.RewritesGuarded && !l.source.Appends()
	var before map[string]loadedRow
	if l.source.Snapshot {
		before = l.table()
	}
	for _, next := range parts {
		if i := slices.IndexFunc(l.versions, func(v version) bool { return v.path == next.path }); i >= 0 && !l.source.Appends() {
			if guarded && !l.source.Snapshot {
				l.guard(next.path, l.winners(l.versions[i:i+1]), l.winners([]version{next}))
			}
			l.versions = slices.Delete(l.versions, i, i+1)
		}
		l.versions = append(l.versions, next)
	}
	slices.SortStableFunc(l.versions, func(a, b version) int { return l.order.Compare(a.path, b.path) })
	if guarded && l.source.Snapshot && len(parts) > 0 {
		l.guard(parts[0].path, before, l.table())
	}
}

func (l *loader) guard(path string, before, after map[string]loadedRow) {
	dropped := 0
	for key := range before {
		if _, kept := after[key]; !kept {
			dropped++
		}
	}
	if slices.ContainsFunc(l.source.Pick(l.source.Key), func(c schema.Column) bool {
		return c.From == schema.OriginLine || c.From == schema.OriginFile && l.source.Snapshot
	}) {
		dropped = len(before) - len(after)
	}
	if 2*dropped > len(before) {
		l.t.Fatalf("%s would be held: it drops %d of %d keys", path, dropped, len(before))
	}
}

func (l *loader) winners(versions []version) map[string]loadedRow {
	winners := map[string]loadedRow{}
	for _, v := range versions {
		for _, row := range v.rows {
			key := keyText(pick(l.source, l.source.Key, row.cells))
			if best, ok := winners[key]; !ok || compareRows(l.source, l.source.SequenceBy, row.cells, best.cells) >= 0 {
				winners[key] = row
			}
		}
	}
	return winners
}

func (l *loader) table() map[string]loadedRow {
	versions := l.versions
	if l.source.Snapshot && len(versions) > 0 {
		last := versions[len(versions)-1].path
		versions = slices.DeleteFunc(slices.Clone(versions), func(v version) bool { return !l.order.SameSnapshot(v.path, last) })
	}
	table := l.winners(versions)
	for key, row := range table {
		if row.deleted {
			delete(table, key)
		}
	}
	return table
}

func pick(source *schema.Source, names []string, row sim.Row) (cells []string) {
	for _, name := range names {
		cells = append(cells, row[source.ColumnIndex(name)])
	}
	return cells
}

func keyText(key []string) string {
	text, _ := json.Marshal(key)
	return string(text)
}

func compareRows(source *schema.Source, names []string, a, b sim.Row) (order int) {
	for _, name := range names {
		i := source.ColumnIndex(name)
		if x := number(source.Columns[i].Type, a[i]); x != nil {
			order = cmp.Or(order, x.Cmp(number(source.Columns[i].Type, b[i])))
		} else {
			order = cmp.Or(order, strings.Compare(a[i], b[i]))
		}
	}
	return order
}

// number returns the value of a number or a time, or nil for other types.
func number(t schema.Type, text string) *big.Rat {
	switch t {
	case schema.Int, schema.Decimal, schema.Float:
		n, _ := new(big.Rat).SetString(text)
		return n
	case schema.Date:
		return number(schema.Timestamp, text+"T00:00:00Z")
	case schema.Timestamp:
		at, err := time.Parse(time.RFC3339Nano, text)
		if err != nil {
			panic(fmt.Sprintf("%q is not canonical: %v", text, err))
		}
		return big.NewRat(at.UnixMicro(), 1)
	case schema.String, schema.Bool, schema.UUID:
	}
	return nil
}
