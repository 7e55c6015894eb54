package state

import (
	"slices"

	"github.com/tidemark/tidemark/internal/sqlgen"
)

// upgrade takes Tidemark's shared tables from one format to the next.
type upgrade struct {
	to int64
	// statements must leave out what the catalog shows to be done or needless.
	// Tables that a DBA created record no format until a source first commits,
	// so every step is asked about them.
	statements func(tables *sqlgen.Source, catalog sqlgen.Catalog) []string
}

// upgrades are in order, and the last leads to [sqlgen.FormatVersion]. A run
// commits those that are pending in one transaction, under the lock of the
// shared tables, and "tidemark schema" prints them for a DBA.
var upgrades = []upgrade{
	// Format 2 also stores holds as JSON, and more settings. Both are rewritten by each source's next run.
	{to: 2, statements: func(tables *sqlgen.Source, catalog sqlgen.Catalog) []string {
		return addColumn(tables, catalog, tables.Runs, "rows_merged")
	}},
}

func addColumn(tables *sqlgen.Source, catalog sqlgen.Catalog, table *sqlgen.Table, name string) []string {
	if !catalog.Has(table) {
		return nil
	}
	if _, found := catalog[table].Column(name); found {
		return nil
	}
	column := table.Columns[slices.IndexFunc(table.Columns, func(c sqlgen.Column) bool { return c.Name == name })]
	return []string{tables.SQL("add-column", sqlgen.Args{"table": table, "column": column})}
}

// pendingUpgrade returns the statements of the steps after the stored format,
// which is 0 if no source has stored one. The last records the new format, so
// that they run once, and older releases refuse the tables.
func pendingUpgrade(steps []upgrade, stored int64, tables *sqlgen.Source, catalog sqlgen.Catalog) (statements []string) {
	reached := stored
	for _, step := range steps {
		if step.to > stored {
			statements, reached = append(statements, step.statements(tables, catalog)...), step.to
		}
	}
	if stored > 0 && reached > stored {
		statements = append(statements, tables.SQL("set-format", sqlgen.Args{"format": reached}))
	}
	return statements
}
