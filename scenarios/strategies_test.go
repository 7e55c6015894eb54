package scenarios

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/load"
)

func TestStrategies(t *testing.T) {
	const (
		dated  = "key: [id], columns: [{name: id, type: int}, {name: day, type: date}], watermark: {column: day, lookback: 2d}"
		byID   = "strategy: watermark, watermark: {column: id, lookback: 5}, " + idV
		byTime = "strategy: file_time, watermark: {lookback: 1d, file: state/watermark.json}, " + idV
	)
	march := func(day int) time.Time { return time.Date(2025, 3, day, 0, 0, 0, 0, time.UTC) }

	runCases(t, map[string]func(*feed){
		"the ledger takes late rows, and says which window would have": func(f *feed) {
			f.edit(dated)
			f.put("1.csv", "id,day 1,2025-03-10 2,2099-01-01").run("watermark=2025-03-10")
			f.put("2.csv", "id,day 3,2025-03-01 4,2025-03-10 5,").run("inserted=3 rows_late=1 rows_skipped=0 watermark=2025-03-10")
			f.expect(f.status(), "rows_late=1 window_needed=9d watermark=2025-03-10")
		},
		"rows below the window are counted, found by verify, and backfilled": func(f *feed) {
			f.edit("strategy: watermark, " + dated)
			f.put("1.csv", "id,day 1,2025-03-10").run("")
			f.put("2.csv", "id,day 2,2025-03-20 3,2025-03-08 4,2025-03-07 5,2025-03-01").run("inserted=2 rows_skipped=2 rows_read=4").warned("skipped 2 rows")
			f.expect(f.verify().Differences[0], `kind=missing key=["4"] file=2.csv line=4`)
			f.refuses(load.Options{Since: "soon"}, "--since").runWith(load.Options{Since: "2025-03-05"}, "files_read=1 inserted=1 rows_skipped=1")
			f.runWith(load.Options{FullReload: true}, "inserted=1 watermark=2025-03-20").lawful()
		},
		"a reread keeps the rows that the mark has since passed": func(f *feed) {
			f.edit(byID)
			f.put("1.csv", "id,v 100,a").run("").put("2.csv", "id,v 90,x 96,b 200,c").run("rows_skipped=1")
			f.edit(byID + ", csv: {nulls: [b]}")
			f.run("files_read=2 deleted=0 updated=1 rows_late=0").table("96, 100,a 200,c").edit("rewrites: append, " + idV)
			f.run("inserted=1 watermark=null").lawful()
		},
		"a held file keeps its mark, and follows a wider lookback": func(f *feed) {
			f.edit(byID)
			f.put("1.csv", "id,v 100,a").run("").put("2.csv", `id,v 90,"`).put("3.csv", "id,v 200,c").run("files_held=1")
			f.edit(strings.Replace(byID, "lookback: 5", "lookback: 10", 1))
			f.put("2.csv", "id,v 89,x 90,b").run("inserted=1 rows_skipped=1")
		},
		"sources that share a watermark.json all start from it": func(f *feed) {
			_, f.Sources = parseManifest(f.t, "version: 1\nsources: {a: {files: a.csv, "+byTime+"}, s: {files: s.csv, "+byTime+"}}")
			f.write("state/watermark.json", `{"lastRun": "2025-03-01"}`)
			f.put("a.csv", "id,v 1,a").date("a.csv", march(20)).put("s.csv", "id,v 2,b").date("s.csv", march(2)).run("").table("2,b")
		},
		"forgetting what is missing lets no broken snapshot through": func(f *feed) {
			f.edit("snapshot: true, " + idV)
			f.put("d1.csv", "id,v 1,a").run("").put("d2.csv", "id,v")
			f.runWith(load.Options{FullReload: true, ForgetMissing: true}, "files_held=1 deleted=0").table("1,a")
		},
		"a cumulative export appends only its window": func(f *feed) {
			f.edit(byID)
			f.put("all.csv", numbered(20, "a")).run("").put("all.csv", numbered(22, "b")).run("rows_skipped=14 updated=6 inserted=2 watermark=22")
			f.expect(f.verify(), "changed=14 missing=0 trusted_files=1")
		},
		"a backlog that is cut short keeps its mark": func(f *feed) {
			f.edit(byID)
			f.put("0.csv", "id,v 100,a").run("").put("1.csv", "id,v 900,b").put("2.csv", "id,v 101,c")
			ctx, stop := context.WithCancel(f.t.Context())
			f.CommitBytes, f.Progress = 1, func(p load.Progress) {
				if p.File == "2.csv" {
					stop()
				}
			}
			results, _ := f.Run(ctx, load.Options{})
			f.expect(results[0], "inserted=1 watermark=900")
			f.expect(f.status().Runs[0], "outcome=stopped inserted=1")
			f.run("inserted=1 rows_skipped=0").table("100,a 101,c 900,b")
		},
		"file times start from watermark.json, and are mirrored to it": func(f *feed) {
			f.edit(byTime)
			f.write("state/watermark.json", `{"lastRun": "2099-01-01"}`).refuses(load.Options{}, "in the future")
			f.write("state/watermark.json", `lastRun`).refuses(load.Options{}, "not a JSON object")
			f.write("state/watermark.json", "\uFEFF"+`{"owner": "ops", "lastRun": "2025-03-10T00:00:00.0000000"}`)
			f.put("1.csv", "id,v 1,old").date("1.csv", march(8)).put("2.csv", "id,v 2,tie").date("2.csv", march(9))
			f.put("3.csv", "id,v 3,new").date("3.csv", march(12)).put("4.csv", "id,v 4,future").date("4.csv", time.Now().AddDate(1, 0, 0))
			f.run("files_read=3 files_skipped=1 watermark=2025-03-12T00:00:00Z")
			mirrored, err := os.ReadFile(filepath.Join(f.landing, "state", "watermark.json"))
			if f.must(err); string(mirrored) != `{"lastRun":"2025-03-12T00:00:00Z","owner":"ops"}`+"\n" {
				f.t.Errorf("watermark.json is %s", mirrored)
			}
			f.put("5.csv", "id,v 5,copied").date("5.csv", march(2)).run("files_skipped=2").warned("skipped 1 new or changed file").run("files_skipped=2")
			f.expect(f.status(), "window_needed=10d")
			f.expect(f.verify(), "missing=2")
			f.runWith(load.Options{Since: "2025-03-01"}, "inserted=2").idle().verified()
		},
		"a held file is not pushed out of the window of file times": func(f *feed) {
			f.edit(byTime)
			f.put("1.csv", `id,v 1,"`).date("1.csv", march(1)).put("2.csv", "id,v 2,b").date("2.csv", march(20)).run("files_held=1")
			f.put("1.csv", "id,v 1,a").date("1.csv", march(1)).run("inserted=1 files_held=0")
		},
		"only the last snapshot counts, and the one before it after a withdrawal": func(f *feed) {
			f.edit("snapshot: true, " + idV)
			f.put("d1.csv", "id,v 1,a 2,b 3,c").put("d3.csv", "id,v 1,a 3,z 4,d").run("files_read=2 inserted=3")
			f.put("d2.csv", "id,v 1,old 3,z").run("files_read=1 inserted=0 updated=0 deleted=0").warned("d3.csv comes later").table("1,a 3,z 4,d").lawful()
			f.put("d4.csv", "id,v 1,a").run("files_held=1").warned("delete 2 of the table's 3 rows").verified()
			f.remove("d4.csv").remove("d3.csv").run("files_held=0 deleted=0").verified().refuses(load.Options{FullReload: true}, "d3.csv")
			_, err := f.Withdraw(f.t.Context(), "s", "d3.csv", load.Options{})
			f.must(err)
			f.table("1,old 3,z").remove("d2.csv").remove("d1.csv")
			_, err = f.Withdraw(f.t.Context(), "s", "d2.csv", load.Options{})
			f.isRefusal(err, "d1.csv", "--forget-missing")
		},
		"a source is overdue when only old content comes": func(f *feed) {
			f.edit("expect_every: 1d, " + idV)
			now := march(1)
			f.Now = func() time.Time { return now }
			f.expect(f.status(), "overdue=true")
			f.put("1.csv", "id,v 1,a").run("").expect(f.status(), "overdue=false")
			now = march(3)
			f.put("1.csv", "id,v 1,a").run("").expect(f.status(), "overdue=true last_content=2025-03-01T00:00:00Z")
			f.put("2.csv", "id,v 1,a").run("").expect(f.status(), "overdue=false")
		},
		"explain gives a long unknown name whole": func(f *feed) {
			name := strings.Repeat("long", 1000)
			f.edit(idV)
			f.put("1.csv", "id,v,"+name+" 7,a,vip").run("")
			e, err := f.Explain(f.t.Context(), "s", "7")
			f.must(err)
			if rescued := e.Versions[0].Rescued; len(rescued) != 1 || rescued[name] != "vip" {
				f.t.Errorf("rescued %.100q", rescued)
			}
		},
		"explain gives every version of a key": func(f *feed) {
			f.edit(sequenced)
			f.put("1.csv", "id,v,n,note 7,a,2,vip 7,b,1, 7,c,x, 8,z,1,").put("2.csv", "id,v,n 7,d,2 7,e,2").run("")
			e, err := f.Explain(f.t.Context(), "s", "007")
			f.must(err)
			var story []string
			for _, v := range e.Versions {
				story = append(story, *v.Values[1]+" "+v.Why)
			}
			const want = "e wins by its later line; d loses by its earlier line; a loses by its earlier file; b loses by its lower n"
			if got := strings.Join(story, "; "); got != want || *e.Live[1] != "e" || e.Versions[2].Rescued["note"] != "vip" {
				f.t.Errorf("got %s; %+v", got, e)
			}
			f.expect(e.Rejects[0], "file=1.csv line=4 column=n raw=7,c,x,")
			_, err = f.Explain(f.t.Context(), "s", "7", "8")
			f.isRefusal(err, "give 1 value")
		},
	})
}
