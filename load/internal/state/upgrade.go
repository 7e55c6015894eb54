package state

import "github.com/tidemark/tidemark/internal/sqlgen"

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
var upgrades []upgrade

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
