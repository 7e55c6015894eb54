package plan

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

var (
	reload       = Mode{Kind: FullReload}
	reloadForget = Mode{Kind: FullReload, ForgetMissing: true}
)

func withdraw(path string) Mode { return Mode{Kind: Withdraw, File: path} }

func snapshots(s *schema.Source) { s.Snapshot = true }

func watermark(s *schema.Source) {
	s.Strategy, s.Watermark = schema.StrategyWatermark, schema.Watermark{Column: "n", LookbackIDs: 10}
}

func fileTime(s *schema.Source) {
	s.Strategy, s.Watermark.Lookback = schema.StrategyFileTime, time.Hour
}

func TestArrivalOrderDoesNotMatter(t *testing.T) {
	files := [][2]string{{"d1.csv", "a=1@9 b=1"}, {"d9.csv", "a=9@1 b=9"}, {"d10.csv", "b=first b=last"}}
	for _, order := range [][]int{{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}} {
		w := newWorld(t)
		for _, i := range order {
			w.put(files[i][0], files[i][1])
			equal(t, w.try(Mode{}), nil)
		}
		w.load("a=1 b=last")
		w.run(reload, "a=1 b=last")
	}
}

func TestUnchangedFilesAreNotRead(t *testing.T) {
	w := newWorld(t)
	w.load("")
	w.warned("no file matches *.csv yet")
	w.put("1.csv", "a=1 oops oops")
	w.run(Mode{DryRun: true}, "")
	w.load("a=1")
	equal(t, w.counts(), Counts{FilesRead: 1, RowsRead: 3, RowsRejected: 2, Inserted: 1, BytesTotal: 13})
	w.warned("v: 2 rows missing, first at 1.csv:3")
	loaded := w.now
	w.load("a=1")
	equal(t, w.idle, true)
	equal(t, w.counts(), Counts{FilesUnchanged: 1, BytesTotal: 13})
	w.put("1.csv", "a=1 oops oops")
	w.load("a=1")
	equal(t, w.counts(), Counts{FilesUnchanged: 1, BytesTotal: 13})
	equal(t, w.control.LastContent, loaded)
	clear(w.target)
	w.refill = true
	w.load("a=1")
}

func TestRewriteReplacesUnlessItDropsMostKeys(t *testing.T) {
	w := newWorld(t)
	w.put("1.csv", "a=1")
	w.put("2.csv", "a=2 b=2 c=2 d=2")
	w.load("a=2 b=2 c=2 d=2")
	w.put("2.csv", "d=3")
	w.load("a=2 b=2 c=2 d=2")
	w.holds("2.csv:guarded")
	w.warned("drops 3 of the file's 4 keys")
	w.put("2.csv", "c=3 d=3")
	w.load("a=1 c=3 d=3")
	w.holds("")
	w.warned("1 fell back to an earlier row, and 1 left the table")
	w.source.Rewrites = schema.RewritesReplace
	w.put("2.csv", "")
	w.load("a=1")
}

func TestAppendKeepsDroppedRows(t *testing.T) {
	w := newWorld(t, func(s *schema.Source) { s.Rewrites = schema.RewritesAppend })
	w.put("1.csv", "a=1 b=1")
	w.load("a=1 b=1")
	w.put("1.csv", "b=2")
	w.load("a=1 b=2")
	w.refuses(reload, "would lose 2 rows")
	w.run(reloadForget, "b=2")
	w.warned("forgot 2 rows")
}

func TestHeldFilesStopNoOthers(t *testing.T) {
	w := newWorld(t)
	w.put("ok.csv", "a=1")
	for i := range 12 {
		w.put(fmt.Sprint(i, ".csv"), "b=1 MALFORMED")
	}
	for range 2 {
		w.load("a=1")
		equal(t, w.result.Record.Outcome, DoneButHeld)
		w.warned("held 0.csv:3: malformed")
		w.warned("and 2 more like these")
	}
	clear(w.folder)
	w.put("0.csv", "b=1")
	w.load("a=1 b=1")
	equal(t, w.result.Record.Outcome, Done)
	w.put("ok.csv", "MALFORMED")
	w.refuses(reload, "first ok.csv")
}

func TestFileThatLeavesKeepsItsRowsUntilWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.put("1.csv", "a=1")
	w.put("2.csv", "a=2 b=2")
	w.load("a=2 b=2")
	w.refuses(withdraw("3.csv"), "no file 3.csv")
	w.refuses(withdraw("2.csv"), "move it away first")
	w.refuses(Mode{ForgetMissing: true}, "only to --full-reload")
	w.remove("2.csv")
	w.source.Files, w.source.CSV.Delimiter = "1*.csv", ';'
	w.load("a=2 b=2")
	equal(t, w.counts().FilesRead, 1)
	w.warned("no longer matches 1 loaded file")
	w.warned("1 archived file could not be reread")
	w.run(withdraw("2.csv"), "a=1")
	equal(t, w.result.Record.Outcome, Withdrew)
}

func TestLastSnapshotCounts(t *testing.T) {
	w := newWorld(t, snapshots)
	w.put("1.csv", "a=1 z=1")
	w.put("3.csv", "a=3 b=3")
	w.load("a=3 b=3")
	equal(t, len(w.history), 1)
	w.put("2.csv", "a=2")
	w.load("a=3 b=3")
	w.warned("first 2.csv: 3.csv comes later")
	w.put("4.csv", "c=4")
	w.load("a=3 b=3")
	w.warned("would delete 2 of the table's 2 rows")
	w.run(reloadForget, "a=3 b=3")
	w.holds("4.csv:guarded")
	w.remove("4.csv")
	w.remove("3.csv")
	w.run(withdraw("3.csv"), "a=2")
	w.remove("2.csv")
	w.put("1.csv", "MALFORMED")
	w.refuses(withdraw("2.csv"), "goes back to 1.csv")
	w.remove("1.csv")
	w.refuses(withdraw("2.csv"), "goes back to 1.csv")
	w.run(Mode{Kind: Withdraw, File: "2.csv", ForgetMissing: true}, "")
	w.put("1.csv", "z=1")
	w.load("z=1")
}

func TestWatermarkSkipsOldRowsUntilABackfill(t *testing.T) {
	w := newWorld(t, watermark)
	w.put("1.csv", "a=1@100")
	w.load("a=1")
	w.put("2.csv", "b=2@90 c=2@89 d=2@50")
	w.load("a=1 b=2")
	w.warned("skipped 2 rows")
	equal(t, w.counts().RowsLate, 3)
	equal(t, w.control.Worst, 50)
	equal(t, w.control.Mark.String(), "100")
	w.run(Mode{Since: "89"}, "a=1 b=2 c=2")
	w.run(reload, "a=1 b=2 c=2 d=2")
	equal(t, w.control.Late, 3)
	w.remove("2.csv")
	fileTime(w.source)
	w.refuses(withdraw("2.csv"), "run load first")
}

func TestBacklogKeepsItsMarkThroughACrash(t *testing.T) {
	w := newWorld(t, watermark)
	w.put("1.csv", "a=1@100")
	w.put("2.csv", "b=2@1")
	w.commitBytes, w.crashAfter = 1, 1
	equal(t, errors.Is(w.try(Mode{}), errCrash), true)
	equal(t, w.result.Record.Finished(), false)
	equal(t, len(w.target), 1)
	w.load("a=1 b=2")
	w.run(reload, "a=1 b=2") // One transaction, so it never reaches the crash.
}

func TestFileTimeSkipsOldFilesUntilABackfill(t *testing.T) {
	w := newWorld(t, fileTime)
	w.put("1.csv", "a=1")
	w.load("a=1")
	w.putAged("2.csv", "b=2", time.Hour+time.Second) // At the window's very edge.
	w.putAged("3.csv", "c=3", 2*time.Hour)
	w.load("a=1 b=2")
	w.warned("skipped 1 new or changed file")
	w.load("a=1 b=2")
	equal(t, w.counts().FilesSkipped, 1)
	equal(t, w.control.Late, 2)
	w.run(Mode{Since: "2026-06-30"}, "a=1 b=2 c=3")
}

func TestOnlyFilesThatBreakAConstraintAreHeld(t *testing.T) {
	w := newWorld(t)
	w.allows = func(rows map[string]string) bool {
		return rows["bad"] == "" && (rows["child"] == "" || rows["parent"] != "")
	}
	for i, content := range []string{"child=1", "bad=1 x=1", "a=1", "parent=1"} {
		w.put(fmt.Sprint(i, ".csv"), content)
	}
	for _, mode := range []Mode{{}, {Kind: Verify}, reload} {
		w.run(mode, "a=1 child=1 parent=1")
		w.holds("1.csv:violation")
	}
	w.rebuild = migrate.KeepVersions
	w.run(reload, "a=1 child=1 parent=1")
	w.warned("held 1.csv: the database refuses it: constraint")
}

func TestRebuildDoesNotLetAGuardedFileThrough(t *testing.T) {
	w := newWorld(t, snapshots)
	w.put("1.csv", "a=1 b=1 c=1")
	w.load("a=1 b=1 c=1")
	w.put("2.csv", "a=2")
	w.load("a=1 b=1 c=1")
	for _, w.rebuild = range []migrate.Rebuild{migrate.KeepVersions, migrate.LoseVersions} {
		w.run(reload, "a=1 b=1 c=1")
		w.holds("2.csv:guarded")
	}
}

func TestListing(t *testing.T) {
	w := newWorld(t)
	for _, path := range []string{"1.csv", "2.CSV", ".3.csv", "~$4.csv", "5.csv.part", "sub/6.csv"} {
		w.put(path, path+"=1")
	}
	w.run(Mode{Since: "5"}, "1.csv=1")
	w.warned("but for letter case (2.CSV)")
	w.warned("--since changes nothing")
	equal(t, Glob("in/*/*.csv").Base(), "in")
	equal(t, Glob("in/*/*.csv").Enters("in/a"), true)
	equal(t, Glob("in/*/*.csv").Enters("in/a/b"), false)
	equal(t, Glob("**/*.csv").Enters("a/.git"), false)
	equal(t, w.ledger.AppliedSnapshot(nil).Path(), "1.csv")
}
