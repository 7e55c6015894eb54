package csvfile_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// Chunks of one record are too short to be decoded in place, or in runs.
func TestRunsGiveWhatSingleRecordsDo(t *testing.T) {
	odd := []string{
		"", ",,,", " , ,,", "x,a,2026-01-01T00:00:00Z,", "5,a,2026-02-30T00:00:00Z,e", "5, a ,,\u00a0e", "5,a", "5,a\n,", "5,a,,,,", "5,a,,,f",
		`5,"a,""b""",,`, "5,\"a\nb\",,", `5,"a"b,,`, `5,a"b,,`, "5,a\x00,,", "5,a\tb,,", "5,a,,\r6,b,,", "id,v,at,more",
	}
	holds := []string{"v,id,at,more", `5,"a`}
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 100 {
		source := describe(t, []string{"id:int,v,at:timestamp", "id:int,at:timestamp,more"}[i%2], nil)
		lines, rarity := []string{"id,v,at,more"}, 3<<random.IntN(7)
		for id := range 400 {
			line := fmt.Sprintf("%d,Inês %[1]d,2026-%02d-01T10:00:00Z,%s", id, 1+id%12, "e"[:id%2])
			if random.IntN(rarity) == 0 {
				line = odd[random.IntN(len(odd))]
			} else if random.IntN(1000) == 0 {
				line = holds[random.IntN(len(holds))]
			}
			lines = append(lines, line)
		}
		file := strings.Join(lines, []string{"\n", "\r\n"}[random.IntN(2)])
		var got, want outcome
		got.summary, got.err = source.Scan(t.Context(), testPath, strings.NewReader(file), got.visit)
		want.summary, want.err = source.ScanInChunks(testPath, strings.NewReader(file), 1, want.visit)
		if !reflect.DeepEqual(got.err, want.err) || got.err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\ngot  %v\nwant %v", file, got, want)
		}
	}
}

func TestTheFirstReasonToHoldIsGiven(t *testing.T) {
	runCases(t, []fileCase{{name: "header, then quote", file: "id,v\n1,a\nv,id\n2,\"b\n", held: ":3: the header is repeated"}})
}

func TestARepeatedHeaderWithAnotherColumnHoldsTheFile(t *testing.T) {
	runCases(t, []fileCase{{name: "renamed", file: "id,v\n5,a\nid,password\n6,secret\n", held: ":3: the header is repeated with other columns"}})
}
