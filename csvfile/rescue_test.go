package csvfile_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
)

func TestLongNamesAreRescuedUnderShortKeys(t *testing.T) {
	long := strings.Repeat("é", 500)
	names := []string{long + "a", long + "b", strings.Repeat("é", 26) + "… (2)", "x" + strings.Repeat("\x01", 30), "short"}
	got := scanAllWays(t, describe(t, "id:int", nil), "id,"+strings.Join(names, ",")+"\n1,0,1,2,3,4\n")
	var rescued map[string]string
	if err := json.Unmarshal([]byte(strings.TrimPrefix(got.rows[0], "2:1|")), &rescued); err != nil || len(got.rows[0]) > 80*len(names) {
		t.Fatalf("%q: %v", got.rows[0], err)
	}
	for i, name := range names {
		notice, key := got.summary.Notices[i], name
		if notice.RescuedAs != "" {
			key = notice.RescuedAs
		}
		if notice.Column != name || rescued[key] != fmt.Sprint(i) {
			t.Errorf("column %d: %+.80v finds %q", i, notice, rescued[key])
		}
	}
}

// Each file has a long or wide top and many short rows, so a cost of one times
// the other would be thousands of times its size.
func TestCostsStayInProportionToTheFile(t *testing.T) {
	long, rows := strings.Repeat("n", 100_000), func(row string) string { return strings.Repeat(row, 20_000) }
	for name, file := range map[string]string{
		"a long name":             "id,v," + long + "\n" + rows("1,a,b\n"),
		"a long name and rejects": "id,v," + long + "\n" + rows("x,a,b\n1\n"),
		"a long respelled name":   "id,v" + strings.Repeat("_", 200) + "\n" + rows("1,a\n"),
		"unnamed columns":         "id,v" + strings.Repeat(",", 16_000) + "\n" + rows("1,a\n1,a,\n"),
		"one name many times":     "id,v" + strings.Repeat(",n", 16_000) + "\n1,a" + strings.Repeat(",b", 16_000) + "\n" + rows("1,a\n"),
		"a long title":            long + "\nid,v\n" + rows("1,a,,,\n1,a\n"),
	} {
		t.Run(name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			stored := 0
			summary, err := describe(t, "id:int,v", tolerant()).Scan(t.Context(), testPath, strings.NewReader(file), func(chunk *csvfile.Chunk) error {
				stored += len(chunk.Rescued.Text)
				for _, reject := range chunk.Rejects {
					stored += len(reject.Reason) + len(reject.Raw)
				}
				return nil
			})
			runtime.ReadMemStats(&after)
			if err != nil || len(summary.Notices) > 101 {
				t.Fatalf("%d notices, %v", len(summary.Notices), err)
			}
			if allocated := int(after.TotalAlloc - before.TotalAlloc); stored > 40*len(file) || allocated > 500*len(file) {
				t.Errorf("%d bytes give %d to store, and allocate %d", len(file), stored, allocated)
			}
		})
	}
}

func TestManyNewColumnsAreCounted(t *testing.T) {
	got := scanAllWays(t, describe(t, "id:int", nil), "id"+strings.Repeat(",n", 130)+"\n")
	if n := got.summary.Notices; len(n) != 101 || !strings.Contains(n[100].Message, "30 more columns") {
		t.Errorf("%d notices: %+v", len(n), n[len(n)-1])
	}
}
