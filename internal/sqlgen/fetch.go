package sqlgen

import (
	"slices"

	"github.com/tidemark/tidemark/schema"
)

// widestDecimal is the precision that holds any decimal of a manifest.
const widestDecimal = 38

// Fetch renders one of the queries for the rows of a file version. Decimals
// come at their column's scale and the greatest precision, which every stored value fits.
func (d *Dialect) Fetch(name string, table *Table, version int64) string {
	wide := *table
	wide.Columns = slices.Clone(table.Columns)
	for i, c := range wide.Columns {
		if c.Type == schema.Decimal {
			wide.Columns[i] = newColumn(d, schema.Column{Name: c.Name, Type: c.Type, Precision: widestDecimal, Scale: c.Scale}, 0, false)
		}
	}
	return (&Source{Dialect: d}).SQL(name, Args{"table": &wide, "version": version})
}
