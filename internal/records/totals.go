package records

import "slices"

// totalLabels holds, folded, what reports and pivot tables call their last row.
var totalLabels = []string{
	"total", "totals", "grandtotal", "grandtotals", "subtotal", "subtotals", "sum", "sumtotal", "overalltotal", "reporttotal", "reporttotals",
	"totalgeneral", "totalgeral", "totaux", "soustotal", "totale", "totalecomplessivo", "totaal", "eindtotaal", "totalt",
	"summe", "gesamt", "gesamtsumme", "gesamtergebnis", "razem", "итого", "всего", "合计", "总计", "合計", "総計", "합계",
}

// IsTotalLabel reports whether a cell says just Total, Grand Total or the like.
func IsTotalLabel(cell []byte) bool {
	const longestLabel = 64
	return len(cell) <= longestLabel && slices.Contains(totalLabels, Fold(string(cell)))
}
