package sqlgen

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// FormatVersion is the layout of Tidemark's own tables, as tidemark_control
// records it. A change to the tables below needs a new version. The upgrade adds
// shared tables and their columns by itself; a new column must come last.
const FormatVersion = 2

// sourceNameUnits holds the longest name of a source.
const sourceNameUnits = 200

// hashUnits holds a SHA-256 in hex.
const hashUnits = 64

// ownColumns returns columns of Tidemark's own, whose names need no quotes.
func (s *Source) ownColumns(kind schema.Type, names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i] = newColumn(s.Dialect, schema.Column{Name: name, Type: kind}, 0, false)
		columns[i].Quoted = name
	}
	return columns
}

func (s *Source) describeOwnTables() {
	of := s.ownColumns
	ints := func(names ...string) []Column { return of(schema.Int, names...) }
	texts := func(names ...string) []Column { return of(schema.String, names...) }
	times := func(names ...string) []Column { return of(schema.Timestamp, names...) }
	flags := func(names ...string) []Column { return of(schema.Bool, names...) }

	id := newColumn(s.Dialect, schema.Column{Name: "datasource_id"}, sourceNameUnits, true)
	id.Quoted = id.Name
	shared := func(role string, keyLength int, groups ...[]Column) *Table {
		t := s.table(s.ownName(role), append([]Column{id}, slices.Concat(groups...)...))
		t.PrimaryKey = t.Columns[:keyLength]
		for i := range t.PrimaryKey {
			t.PrimaryKey[i].NotNull = true
		}
		return t
	}

	s.Control = shared("control", 1,
		times("last_watermark"), ints("last_max_id"), times("updated_at"), texts("run_id"),
		ints("format_version"), texts("settings"), times("last_content_at"), ints("rows_late", "worst_lateness"))
	s.Files = shared("files", 2,
		ints("version"), texts("path", "state"), ints("file_rank", "size"), texts("stamp", "sha256", "fingerprint"),
		ints("window_floor", "rows_accepted", "rows_rejected", "rows_skipped"), texts("note", "run_id"), times("recorded_at"),
		ints("first_version"), texts("first_run_id"), times("first_recorded_at"))
	s.PastFiles = shared("past_files", 2,
		ints("entry", "version"), texts("path", "state"), ints("size"), texts("sha256"), ints("rows_accepted", "rows_rejected", "rows_skipped"),
		texts("run_id"), times("recorded_at"), texts("ended_run_id"), times("ended_at"), texts("successor"))
	s.WithdrawnKeys = shared("withdrawn_keys", 3, ints("entry", "key_number"), texts("row_key"))
	s.Pending = shared("pending", 2, ints("version"), flags("withdrawn"), times("started_at"))
	s.Rejects = shared("rejects", 3, ints("version", "line"), texts("column_name", "reason", "raw", "row_key"))
	s.Runs = shared("runs", 2,
		ints("run_number"), texts("run_id"), times("started_at"), of(schema.Float, "seconds"), texts("outcome", "error"),
		ints("files_read", "files_unchanged", "files_held", "files_skipped", "rows_read", "rows_rejected", "rows_skipped",
			"rows_late", "rows_inserted", "rows_updated", "rows_deleted", "bytes_read", "bytes_total", "rows_merged"))
	s.Pruned = shared("pruned", 2, ints("version", "rows_pruned"), flags("untimed"), texts("row_groups", "covers"))
	s.Lines = shared("lines", 2, ints("version"), texts("runs"))
	s.Fingerprints = shared("fingerprints", 3, ints("version", "page"), texts("added", "removed"))
	s.Dropped = s.temporary("tidemark_dropped", ints("version", "line"))

	hash := newColumn(s.Dialect, schema.Column{Name: "hash"}, hashUnits, true)
	hash.Quoted = hash.Name
	s.Erased = shared("erased", 2, []Column{hash}, texts("salt", "basis", "run_id"), times("erased_at"))
	s.Erasing = s.temporary("tidemark_erasing", nil)
	for i := range s.Key {
		s.Erasing.Columns = append(s.Erasing.Columns, texts(fmt.Sprint("k", i+1))...)
	}

	lineage := slices.Concat(ints("_tm_rank", "_tm_version", "_tm_line"), flags("_tm_deleted"), texts("_tm_rescued"))
	s.History = s.table(s.ownName("history_"+s.Name), slices.Concat(s.historyColumns(), lineage))
	s.Reload = s.temporary("tidemark_reload", s.History.Columns)
	s.Counted = s.temporary("tidemark_counted", ints("version", "file_rank"))
}

// historyColumns are the manifest's, as bulk copy fills them.
func (s *Source) historyColumns() []Column {
	columns := slices.Clone(s.Columns)
	for i, column := range s.Schema.Columns {
		if column.Type == schema.Decimal && s.Dialect.historyPrecision > 0 {
			column.Precision = s.Dialect.historyPrecision
			columns[i] = newColumn(s.Dialect, column, 0, false)
			columns[i].NotNull = s.Columns[i].NotNull
		}
	}
	return columns
}

func (s *Source) temporary(name string, columns []Column) *Table {
	name = s.Dialect.temporaryPrefix + name
	return &Table{Name: schema.Table{Name: name}, Temporary: true, Columns: columns, quoted: name}
}
