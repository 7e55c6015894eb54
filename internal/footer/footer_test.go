package footer

import (
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func TestRecords(t *testing.T) {
	totals := Totals{Rows: 12}
	for _, cell := range []string{"-1300.00", "", "65.50"} {
		totals.Add(0, cell)
	}
	for pattern, want := range map[string]string{
		`^Total`:                         "Total",
		`^Total,,"?(?P<amount>[^"]+)"?$`: "Total,,-1234.50",
		`^T(?P<rows>\d{6})(?P<amount>\d+\.\d\d-?)`: "T0000121234.50-",
		`^Sum (?P<amount>\(\$\d,\d+\.\d+\))`:       "Sum ($1,234.50)",
		`^END(?P<rows>\d+);*(?P<amount>\d+,\d+-)`:  "END12;1234,50-",
		`^(?:N (?P<rows>\d+)|S (?P<amount>.+))`:    "N 12\nS -1234.50",
		`^S (?P<amount>[\d.]+)`:                    "the footer's group amount cannot show the total -1234.50; widen the group",
	} {
		w, err := New(&schema.Source{CSV: schema.CSV{Footer: pattern}, Columns: []schema.Column{{Name: "amount", Type: schema.Decimal, Scale: 2, Unit: "$"}}})
		if err != nil {
			t.Fatal(err)
		}
		records, err := w.Records(&totals)
		if err != nil {
			records = []string{err.Error()}
		}
		if got := strings.Join(records, "\n"); got != want {
			t.Errorf("%s gives %q, want %q", pattern, got, want)
		}
	}
}
