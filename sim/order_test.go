package sim

import (
	"cmp"
	"testing"
)

func TestFileOrder(t *testing.T) {
	paths := []string{
		"D1.csv", "a/x.csv", "d-1.csv", "d002.csv", "d2.csv", "d9.csv", "d10.csv", "d100000000000000000000.csv", "da.csv",
		"sales.TXT", "sales.csv", "sales.csv.gz", "sales.zip", "sales (1).csv", "sales-v2.csv", "é.csv",
	}
	for i, a := range paths {
		for j, b := range paths {
			if got := comparePaths(a, b); got != cmp.Compare(i, j) {
				t.Errorf("%s against %s gives %d", a, b, got)
			}
		}
	}
}
