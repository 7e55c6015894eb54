package csvfile_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

// Chunks of one record are too short to be decoded in place, or in runs.
func TestRunsGiveWhatSingleRecordsDo(t *testing.T) {
	odd := []string{
		"", ",,,", " , ,,", "x,a,2026-01-01T00:00:00Z,", "5,a,2026-02-30T00:00:00Z,e", "5, a ,,\u00a0e", "5,a", "5,a\n,", "5,a,,,,", "5,a,,,f",
		`5,"a,""b""",,`, "5,\"a\nb\",,", `5,"a"b,,`, `5,a"b,,`, "5,a\x00,,", "5,a\tb,,", "5,a,,\r6,b,,", "id,v,at,more",
		`"",""," ",""`, `"5",""," ",`, `" 5 "," a ","null",""""`, `5, "a" ,,`, `5,a"b,,c"`, "5,\"\x00\",,", `5,"a\\b\c",,`, `5,it's,,`,
		"\"x\",\"a\r\nb\rc\",,", `"id","v","at","more"`, `"Total","a",,`, "\"5\",\"a\nTotal\",,",
	}
	holds := []string{"v,id,at,more", `5,"a`, "5,\"a,,\n6,b\",,", `5,"a\"",,`}
	forms := []schema.CSV{{}, {Footer: "Total"}, {Delimiter: '\t'}, {Quote: "'"}, {Quote: "none"}, {LongDelimiter: "||"}, {BackslashEscape: true}}
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 210 {
		csv := forms[i%len(forms)]
		source := describe(t, []string{"id:int,v,at:timestamp", "id:int,at:timestamp,more", "id:int,v,line:int"}[i%3], func(s *schema.Source) {
			if s.CSV = csv; s.Columns[2].Name == "line" {
				s.Columns[2].From = schema.OriginLine
			}
		})
		lines, rarity := []string{"id,v,at,more"}, 3<<random.IntN(7)
		format := []string{"%d,Inês %[1]d,2026-%02d-01T10:00:00Z,%s", `"%d","Inês %[1]d","2026-%02d-01T10:00:00Z","%s"`, `%d,"Inês, %[1]d",2026-%02d-01T10:00:00Z,%s`}[random.IntN(3)]
		for id := range 300 {
			line := fmt.Sprintf(format, id, 1+id%12, "e"[:id%2])
			if random.IntN(rarity) == 0 {
				line = odd[random.IntN(len(odd))]
			} else if random.IntN(1000) == 0 {
				line = holds[random.IntN(len(holds))]
			}
			lines = append(lines, line)
		}
		file := strings.ReplaceAll(strings.Join(lines, []string{"\n", "\r\n"}[random.IntN(2)]), ",", cmp.Or(csv.DelimiterText(), ","))
		if csv.Quote == "'" {
			file = strings.NewReplacer(`"`, "'", "'", `"`).Replace(file)
		}
		var got, want outcome
		got.summary, got.err = source.Scan(t.Context(), testPath, strings.NewReader(file), got.visit)
		want.summary, want.err = source.ScanInChunks(testPath, strings.NewReader(file), 1, want.visit)
		if !reflect.DeepEqual(got.err, want.err) || got.err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%+v, %q:\ngot  %v\nwant %v", csv, file, got, want)
		}
	}
}

func TestTheFirstReasonToHoldIsGiven(t *testing.T) {
	runCases(t, []fileCase{{name: "header, then quote", file: "id,v\n1,a\nv,id\n2,\"b\n", held: ":3: the header is repeated"}})
}

func TestARepeatedHeaderWithAnotherColumnHoldsTheFile(t *testing.T) {
	runCases(t, []fileCase{{name: "renamed", file: "id,v\n5,a\nid,password\n6,secret\n", held: ":3: the header is repeated with other columns"}})
}
