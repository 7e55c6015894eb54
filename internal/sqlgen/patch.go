package sqlgen

import "slices"

// Compared describes the history as a patch reads it back: the manifest's columns, and then the line and what else is stored of a row.
func (s *Source) Compared() *Table {
	narrowed := *s.History
	narrowed.Columns = slices.DeleteFunc(slices.Clone(narrowed.Columns), func(c Column) bool { return c.Name == "_tm_rank" || c.Name == "_tm_version" })
	return &narrowed
}

// RowsOfKeys returns a subquery to use in place of a table. It has only the rows whose keys some versions have in the history.
func (s *Source) RowsOfKeys(table *Table, keysOf []int64) *Table {
	return &Table{quoted: s.SQL("rows-of-changed-keys", Args{"table": table, "keysOf": keysOf})}
}

// AsOneVersion returns a subquery that has some versions of a table under the number of the first.
func (s *Source) AsOneVersion(table *Table, versions ...int64) *Table {
	return &Table{quoted: s.SQL("as-one-version", Args{"table": table, "versions": versions})}
}
