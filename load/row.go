package load

import (
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// Row holds a value for each of the manifest's columns, spelled as an export
// would; nil is NULL.
type Row []*string

func (r Row) pick(source *schema.Source, names []string) []string {
	values := make([]string, len(names))
	for i, name := range names {
		if value := r[source.ColumnIndex(name)]; value != nil {
			values[i] = *value
		}
	}
	return values
}

// rowScanner reads results that start with one or more sets of the manifest's
// columns, as the template "readable" selects them.
type rowScanner struct {
	columns []schema.Column
	values  []any
	into    []any
	scratch cell.Vector
}

// newRowScanner also takes the destinations of the columns that follow the sets.
func newRowScanner(source *schema.Source, sets int, rest ...any) *rowScanner {
	s := &rowScanner{columns: source.Columns, values: make([]any, sets*len(source.Columns))}
	for i := range s.values {
		s.into = append(s.into, &s.values[i])
	}
	s.into = append(s.into, rest...)
	return s
}

func (s *rowScanner) scan(rows *sql.Rows) error { return rows.Scan(s.into...) }

// row returns one set of the row last scanned.
func (s *rowScanner) row(set int) Row {
	row, texts := make(Row, len(s.columns)), make([]string, len(s.columns))
	for i, column := range s.columns {
		if value := s.values[set*len(s.columns)+i]; value != nil {
			texts[i] = s.spell(column.Type, value)
			row[i] = &texts[i]
		}
	}
	return row
}

func (s *rowScanner) spell(kind schema.Type, value any) string {
	v := &s.scratch
	v.Truncate(0)
	v.Type = kind
	switch value := value.(type) {
	case string:
		return respell(kind, value)
	case []byte:
		return respell(kind, string(value))
	case int64:
		v.AppendInt(value)
	case bool:
		v.AppendInt(store.Bit(value))
	case float64:
		v.Null, v.Floats = append(v.Null, false), append(v.Floats, value)
	case time.Time:
		if kind == schema.Date {
			return value.Format(time.DateOnly)
		}
		v.AppendInt(value.UnixMicro())
	default:
		return fmt.Sprint(value)
	}
	return string(v.AppendCanonical(nil, 0))
}

// respell evens out how databases print a UUID, and a decimal below one.
func respell(kind schema.Type, text string) string {
	switch {
	case kind == schema.UUID:
		return strings.ToLower(text)
	case kind == schema.Decimal && strings.HasPrefix(strings.TrimPrefix(text, "-"), "."):
		return strings.Replace(text, ".", "0.", 1)
	}
	return text
}

// requireLoaded refuses to read tables that do not yet match the manifest.
func (s *session) requireLoaded() error {
	if !s.control.Settings.Exist() || !s.db.Catalog.Has(s.db.Tables.Target) || !s.db.Catalog.Has(s.db.Tables.History) {
		return refusal.Errorf("it has not been loaded into this database: check --db, or run load first")
	}
	want := migrate.SettingsOf(s.source.Schema)
	for _, column := range s.source.Schema.Columns {
		if was, known := s.control.Settings.Types[column.Name]; !known {
			return refusal.Errorf("the column %s is new since the last run: run load first", column.Name)
		} else if was != want.Types[column.Name] {
			return refusal.Errorf("the column %s has another type since the last run: undo that, or run load --full-reload first", column.Name)
		}
	}
	return nil
}
