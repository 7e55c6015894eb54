package plan

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// datedFolders dates each file by the number of its first folder.
func datedFolders(s *schema.Source) {
	s.Files, s.FileDate = "**/*.csv", schema.FileDate{Pattern: `^(\d+)/`, Format: "epoch_seconds"}
}

func readyFile(s *schema.Source) { s.Files, s.ReadyFile = "**/*.csv", "_SUCCESS" }

func (w *world) quiet() {
	w.t.Helper()
	equal(w.t, strings.Join(w.warnings, "\n"), "")
}

// twoParts has applied a snapshot in two parts.
func twoParts(t *testing.T, edits ...func(*schema.Source)) *world {
	w := newWorld(t, append(edits, snapshots, datedFolders)...)
	w.put("1/a.csv", "a=1 b=1")
	w.put("1/b.csv", "c=1 d=1")
	w.put("1/_SUCCESS", "")
	w.load("a=1 b=1 c=1 d=1")
	w.quiet()
	return w
}

func TestPartsAreHeldTogether(t *testing.T) {
	for second, held := range map[string]string{
		"MALFORMED":  "2/a.csv:incomplete 2/b.csv:malformed",
		"x=2":        "2/a.csv:guarded 2/b.csv:guarded",
		"c=2 bad=2 ": "2/a.csv:violation 2/b.csv:violation",
	} {
		w := twoParts(t)
		w.commitBytes, w.allows = 1, func(rows map[string]string) bool { return rows["bad"] == "" }
		w.put("2/a.csv", "a=2")
		w.put("2/b.csv", second)
		for _, mode := range []Mode{{}, {}, {Kind: Verify}, {DryRun: true}, reload} {
			w.run(mode, "a=1 b=1 c=1 d=1")
			w.holds(held)
		}
		w.load("a=1 b=1 c=1 d=1")
		if w.load("a=1 b=1 c=1 d=1"); !strings.Contains(held, "violation") {
			equal(t, w.stagedRows, 0)
		}
		w.put("2/b.csv", "c=2")
		w.load("a=2 c=2")
		equal(t, w.commits, 1)
		w.quiet()
	}
}

func TestPartArrivesLateIsRewrittenArchivedAndWithdrawn(t *testing.T) {
	w := twoParts(t)
	w.put("2/a.csv", "a=2")
	w.load("a=1 b=1 c=1 d=1")
	w.warned("deliver its other parts")
	w.put("2/b.csv", "c=2 d=2")
	w.load("a=2 c=2 d=2")
	w.put("2/a.csv", "b=3") // It drops all of its own keys, but few of the snapshot's.
	w.load("b=3 c=2 d=2")
	equal(t, w.counts().FilesRead, 1)
	w.remove("2/a.csv")
	w.put("2/c.csv", "e=2")
	w.load("b=3 c=2 d=2 e=2")
	w.warned("2/a.csv: it has left the folder, but its rows still count")
	w.refuses(reload, "first 2/a.csv")
	w.run(withdraw("2/a.csv"), "c=2 d=2 e=2")
	w.remove("2/b.csv")
	w.remove("2/c.csv")
	w.run(withdraw("2/b.csv"), "e=2")
	w.run(withdraw("2/c.csv"), "a=1 b=1 c=1 d=1")
}

func TestHalfArchivedSnapshotNeverComesBack(t *testing.T) {
	w := twoParts(t)
	w.put("2/a.csv", "a=2 b=2 c=2")
	w.remove("1/b.csv")
	w.load("a=2 b=2 c=2")
	w.run(reload, "a=2 b=2 c=2")
	w.remove("2/a.csv")
	w.refuses(withdraw("2/a.csv"), "goes back to 1/b.csv")
	w.run(Mode{Kind: Withdraw, File: "2/a.csv", ForgetMissing: true}, "")
	w.load("")
	w.warned("held 1/a.csv: it is one snapshot with 1/b.csv, which has left the folder")
	w.run(withdraw("1/b.csv"), "")
	w.load("a=1 b=1")
}

func TestFileWithNoDateIsHeld(t *testing.T) {
	w := twoParts(t)
	w.put("latest.csv", "a=9")
	for range 2 {
		w.load("a=1 b=1 c=1 d=1")
		w.holds("latest.csv:undated")
	}
}

func TestFileTimeTakesAllPartsOrNone(t *testing.T) {
	w := twoParts(t, fileTime)
	w.putAged("2/a.csv", "a=2 b=2", 5*time.Hour)
	w.put("2/b.csv", "c=2 d=2")
	w.load("a=2 b=2 c=2 d=2")
}

func TestSnapshotWaitsForEveryFolder(t *testing.T) {
	w := twoParts(t, readyFile)
	w.put("2/eu/a.csv", "a=2 b=2")
	w.put("2/eu/_SUCCESS", "")
	w.put("2/us/a.csv", "c=2")
	for _, idle := range []bool{false, true} {
		w.load("a=1 b=1 c=1 d=1")
		w.quiet()
		equal(t, w.idle, idle)
		equal(t, len(w.ledger.InState(ledger.Unready)), 2)
	}
	w.put("2/us/_SUCCESS", "")
	w.load("a=2 b=2 c=2")

	// The job overwrites its folder.
	w.remove("2/us/_SUCCESS")
	w.put("2/us/a.csv", "MALFORMED")
	for _, mode := range []Mode{{}, {Kind: Verify}, reload, reloadForget} {
		w.run(mode, "a=2 b=2 c=2")
		w.quiet()
	}
	w.refuses(withdraw("2/us/a.csv"), "still in the landing folder")
	w.put("2/us/a.csv", "c=3")
	w.put("2/us/_SUCCESS", "")
	w.load("a=2 b=2 c=3")
	equal(t, len(w.ledger.InState(ledger.Unready)), 0)
}

func TestMarkDoesNotPassAWaitingFile(t *testing.T) {
	for _, strategy := range []func(*schema.Source){fileTime, watermark} {
		w := newWorld(t, readyFile, strategy)
		w.put("slow/1.csv", "a=1@1")
		w.load("")
		w.now = w.now.Add(5 * time.Hour)
		w.put("fast/1.csv", "b=1@100")
		w.put("fast/_SUCCESS", "")
		w.load("b=1")
		w.put("slow/_SUCCESS", "")
		w.load("a=1 b=1")
	}
}

func TestMarkerIsNeverData(t *testing.T) {
	for _, marker := range []string{"done.csv", "DONE.CSV", ".done", "done.tmp"} {
		found := Select(&schema.Source{Files: "*/*.csv", ReadyFile: marker}, []ledger.File{{Path: "a/1.csv"}, {Path: "a/" + marker}, {Path: "b/1.csv"}, {Path: marker}})
		if len(found.Files) != 1 || found.Files[0].Path != "a/1.csv" || len(found.Unready) != 1 || len(found.NearMisses) != 0 {
			t.Errorf("%s: got %+v", marker, found)
		}
	}
}

func TestEditedListRanksArchivedFilesAgain(t *testing.T) {
	w := newWorld(t)
	w.put("LOAD1.csv", "a=old b=old")
	w.put("2026.csv", "a=new")
	w.load("a=old b=old")
	w.remove("LOAD1.csv")
	w.source.Files, w.source.LaterFiles = "LOAD*.csv", []string{"2*.csv"}
	w.put("2027.csv", "c=new")
	w.put("2028.csv", "d=new")
	w.commitBytes, w.crashAfter = 1, 1
	equal(t, errors.Is(w.try(Mode{}), errCrash), true)
	w.load("a=new b=old c=new d=new")
	w.source.Files, w.source.LaterFiles = "2*.csv", nil
	w.refuses(Mode{}, "no glob gives LOAD1.csv its place")
}

func TestEditedListMustKeepTheSnapshotLast(t *testing.T) {
	w := newWorld(t, snapshots)
	w.put("a.csv", "k=a")
	w.put("b.csv", "k=b")
	w.load("k=b")
	w.source.Files, w.source.LaterFiles = "a*", []string{"b*"}
	w.load("k=b")
	w.source.Files, w.source.LaterFiles = "b*", []string{"a*"}
	w.refuses(Mode{}, "--full-reload")
	w.run(reload, "k=a")
}

func TestOneDateUnderTwoGlobsIsOneSnapshot(t *testing.T) {
	w := newWorld(t, snapshots, datedFolders, func(s *schema.Source) { s.Files, s.LaterFiles = "*/a*", []string{"*/b*"} })
	w.put("1/a.csv", "k=a")
	w.put("2/a.csv", "k=a")
	w.put("2/b.csv", "l=b")
	w.load("k=a l=b")
	equal(t, len(w.warnings), 0)
	w.put("3/a.csv", "k=c l=c")
	w.load("k=c l=c")
}

func TestDateOrderNeedsAReloadOnlyIfItMovesADate(t *testing.T) {
	w := newWorld(t, func(s *schema.Source) { s.FileDate.Pattern = `(.+)\.csv` })
	w.put("2026-01-01.csv", "a=0")
	w.load("a=0")
	w.source.CSV.DateOrder = "dmy"
	w.put("01-03-2026.csv", "a=1")
	w.put("02-02-2026.csv", "a=2")
	w.load("a=1")
	w.source.CSV.DateOrder = "mdy"
	w.refuses(Mode{}, "reads another date in 01-03-2026.csv")
	w.run(reload, "a=2")
}

func TestGuardsCountRowsWhereTheKeyIsAPlace(t *testing.T) {
	for _, c := range []struct {
		origin   schema.Origin
		snapshot bool
		name     string
	}{{schema.OriginLine, false, "1.csv"}, {schema.OriginLine, true, "2.csv"}, {schema.OriginFile, true, "2.csv"}} {
		w := newWorld(t, func(s *schema.Source) { s.Snapshot, s.Columns[1].From = c.snapshot, c.origin })
		w.put("0.csv", map[bool]string{true: "p=1 q=1"}[c.snapshot])
		w.put("1.csv", "a=1 b=1 c=1")
		w.load("a=1 b=1 c=1")
		w.put(c.name, "x=2")
		w.load("a=1 b=1 c=1")
		w.holds(c.name + ":guarded")
		w.put(c.name, "x=2 y=2 z=2")
		w.load("x=2 y=2 z=2")
		w.quiet()
	}
}
