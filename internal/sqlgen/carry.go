package sqlgen

import (
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// WithColumns describes the same tables with other columns, such as those that the history has had so far.
func (s *Source) WithColumns(columns []schema.Column) *Source {
	other := &schema.Source{Name: s.Schema.Name, Table: s.Schema.Table, StateSchema: s.Schema.StateSchema, Columns: columns}
	return For(s.Dialect.Target, other, s.naming)
}

// Carried describes a temporary copy of the history's rows, with each row's place in its file version.
func (s *Source) Carried() *Table {
	return s.temporary("tidemark_carried", slices.Concat(s.History.Columns, s.ownColumns(schema.Int, "_tm_place")))
}

// MovedLines describes a temporary table of the rows that are stored under another line than their own.
func (s *Source) MovedLines() *Table {
	t := s.temporary("tidemark_moved", s.ownColumns(schema.Int, "_tm_moved_version", "_tm_stored_line", "_tm_file_line"))
	t.PrimaryKey = t.Columns[:2]
	t.Columns[0].NotNull, t.Columns[1].NotNull = true, true
	return t
}

// CarriedChanges describes a temporary copy of the table of changes, in which each row also has the time at which it ends.
func (s *Source) CarriedChanges() *Table {
	return s.temporary("tidemark_carried_changes", slices.Concat(s.KeptChanges.Columns, s.ownColumns(schema.Timestamp, "_tm_until")))
}
