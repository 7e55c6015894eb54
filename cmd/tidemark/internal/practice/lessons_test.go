//go:build cgo

package practice_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cmd/tidemark/internal/practice"
	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/testenv"
)

func run(t *testing.T, dir string, options practice.Options) *practice.Attempt {
	t.Helper()
	attempt, err := practice.Run(t.Context(), dir, options)
	must(t, err)
	return attempt
}

func describe(a *practice.Attempt) string {
	text := strings.Join(a.Complaints, "\n")
	if a.Error != nil {
		text += "\n" + a.Error.Error()
	}
	if a.Verdict != nil {
		text += fmt.Sprintf("\n%v %s\n%s", a.Verdict.Causes(), a.WrongAt.Trouble, strings.Join(a.Verdict.Summary(), "\n"))
	}
	return text
}

// failure is why an attempt fails: a cause in its table, or words in its report.
type failure struct {
	cause grade.Cause
	words string
}

func (f failure) check(t *testing.T, a *practice.Attempt) {
	t.Helper()
	if a.Right() {
		t.Fatal("it passed")
	}
	mentions(t, describe(a), f.words)
	if f.cause == "" {
		return
	}
	// The notebook's result is the last day's table, so that has to show it.
	if a.Verdict == nil || a.Verdict.Day != a.LessonDays || a.Error != nil ||
		!slices.Contains(a.Verdict.Causes(), f.cause) || slices.Contains(a.Verdict.Causes(), grade.Unknown) {
		t.Errorf("want the cause %s on the last day, and no unknown one; got:\n%s", f.cause, describe(a))
	}
}

var starterFailures = map[string]failure{
	"first-watermark":    {words: "not incremental"},
	"duplicates":         {words: "cannot affect the same target row more than once"},
	"ties":               {cause: grade.Tie},
	"late-rows":          {cause: grade.Late},
	"future-row":         {cause: grade.FutureMark},
	"time-zones":         {cause: grade.TimeZone},
	"file-watermark":     {cause: grade.MidRunFile},
	"file-ledger":        {cause: grade.OldFileTime},
	"stale-rows":         {cause: grade.StaleOverwrite},
	"deletes":            {cause: grade.Revived},
	"corrections":        {cause: grade.Withdrawn},
	"column-drift":       {cause: grade.ColumnDrift},
	"bad-rows":           {words: "load.sql:2: Conversion Error"},
	"crashes":            {cause: grade.LostBatch, words: "killed after the statement at load.sql:7"},
	"overlap":            {cause: grade.RepeatedBatch, words: "stalled after the statement at load.sql:2"},
	"parameters":         {words: "shop did not leave its own mark"},
	"tools-and-schedule": {words: "The schedule starts before"},
	"monitoring":         {words: "The log in runs"},
	"whole-month":        {words: "after the pipeline had stopped taking rows"},
}

func TestStartersFailAndSolutionsPass(t *testing.T) {
	testenv.Slow(t)
	for _, l := range practice.Lessons() {
		t.Run(l.Name, func(t *testing.T) {
			t.Parallel()
			dir := start(t, l.Name)
			want, listed := starterFailures[l.Name]
			if !listed {
				t.Fatal("add the lesson to starterFailures")
			}
			if solved := run(t, dir, practice.Options{Solution: true}); !solved.Right() || solved.Days != l.Data.Days {
				t.Errorf("the solution fails:\n%s", describe(solved))
			}
			want.check(t, run(t, dir, practice.Options{}))
		})
	}
}

// edit makes the learner's SQL a variant of the solution.
func edit(t *testing.T, dir string, oldAndNew ...string) {
	t.Helper()
	sql := read(t, dir, practice.SolutionFile)
	for pair := range slices.Chunk(oldAndNew, 2) {
		mentions(t, sql, pair[0])
		sql = strings.ReplaceAll(sql, pair[0], pair[1])
	}
	write(t, dir, practice.LoadFile, sql)
}

func TestNearMissesFail(t *testing.T) {
	testenv.Slow(t)
	const inUTC = "to_utc_timestamp(updated_at, 'America/New_York')"
	for _, c := range []struct {
		lesson          string
		day             int
		old, new, words string
	}{
		{"ties", 5, "WHERE updated_at >= (SELECT mark FROM control)", "", "not incremental"},
		{"late-rows", 15, "11 DAY", "30 DAY", "over 14 days old"},
		{"time-zones", 5, inUTC, "updated_at + INTERVAL 4 HOUR", "changed"},
		{"time-zones", 2, "WHERE " + inUTC, "WHERE updated_at", "missing"},
		{"column-drift", 6, ", 'Client'", "", "changed"},
		{"bad-rows", 2, "WHERE reason IS NOT NULL", "WHERE false", "is bad, and rejects has it 0 times"},
		{"tools-and-schedule", 1, "'tidy', 'dataflow'", "'tidy', 'notebook'", "The tool for tidy"},
		{"tools-and-schedule", 1, "2 AS start_hour", "3 AS start_hour", "between 00:00 and 02:50"},
		{"monitoring", 4, "24 HOUR", "240 HOUR", "raised no alert"},
		{"monitoring", 1, "24 HOUR", "1 HOUR", "false alarm"},
		{"first-watermark", 1, "CREATE OR", "BEGIN; CREATE OR", "missing"},
		{"parameters", 1, "${source} t", "${sorce} t", `load.sql:8: there is no parameter ${sorce}: did you mean "source"?`},
	} {
		t.Run(c.lesson, func(t *testing.T) {
			t.Parallel()
			dir := start(t, c.lesson)
			edit(t, dir, c.old, c.new)
			failure{words: c.words}.check(t, run(t, dir, practice.Options{LastDay: c.day}))
		})
	}
}

func TestATransactionIsAnAnswerToo(t *testing.T) {
	testenv.Slow(t)
	for _, name := range []string{"crashes", "overlap"} {
		dir := start(t, name)
		write(t, dir, practice.LoadFile, "BEGIN;\n"+read(t, dir, practice.LoadFile)+"COMMIT;")
		if attempt := run(t, dir, practice.Options{}); !attempt.Right() {
			t.Errorf("%s: %s", name, describe(attempt))
		}
	}
}

func TestSQLSavedOnWindowsRuns(t *testing.T) {
	dir := start(t, "1")
	edit(t, dir, "\n", "\r\n", "-- Stage", "\uFEFF-- Stage")
	if attempt := run(t, dir, practice.Options{}); !attempt.Right() {
		t.Error(describe(attempt))
	}
}

func TestALessonsSQLTouchesNoFile(t *testing.T) {
	dir := start(t, "1")
	write(t, dir, practice.LoadFile, "COPY orders TO '"+filepath.Join(dir, "out.csv")+"'")
	failure{words: "load.sql:1: Permission Error"}.check(t, run(t, dir, practice.Options{}))
}
