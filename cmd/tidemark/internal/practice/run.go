package practice

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// Options adjust [Run].
type Options struct {
	// Solution runs the solution in place of the learner's SQL.
	Solution bool
	// LastDay ends the replay early, unless it is 0.
	LastDay int
	// Query is run on the database where the replay ends, even if it ends with an error.
	Query string
}

// Attempt is the outcome of a replay.
type Attempt struct {
	// Lesson is nil if this version of Tidemark has none of the folder's Name.
	Lesson *Lesson
	Name   string
	// Days were replayed, of LessonDays.
	Days, LessonDays int

	// Error is the statement that ended the replay, in the run ErrorAt.
	Error   *SQLError
	ErrorAt Moment
	// Complaints are those of the lesson's checks, from the first run that had any.
	Complaints   []string
	ComplaintsAt Moment
	// WrongAt is the first run that left a wrong table. Verdict is the last
	// such table's, which shows the most.
	WrongAt Moment
	Verdict *grade.Verdict

	// Answer is that to Options.Query, unless QueryError is set.
	Answer     *Rows
	QueryError error
}

// Moment names a run. Its zero value is the setup.
type Moment struct {
	Day, Run int
	// Trouble says what the replay did to that night's runs, if anything.
	Trouble string
}

func (m Moment) String() string {
	if m.Day == 0 {
		return "the setup"
	}
	return fmt.Sprintf("day %d, run %d", m.Day, m.Run)
}

// Right reports whether nothing went wrong in the days replayed.
func (a *Attempt) Right() bool { return a.Error == nil && a.Verdict == nil && a.Complaints == nil }

// replay is an attempt in progress.
type replay struct {
	Attempt
	record *record
	month  *sim.Month
	db     *sql.DB

	load, setup, views, checks, result []statement

	now    Moment
	source *schema.Source
}

// Run replays the lesson in a folder on a database in memory, and grades every
// run. It writes no file. A mistake in the SQL is part of the attempt, and no error.
func Run(ctx context.Context, dir string, options Options) (*Attempt, error) {
	r, err := openReplay(dir, options)
	if err != nil {
		return nil, err
	}
	if r.db, err = openDatabase(); err != nil {
		return nil, err
	}
	defer r.db.Close()
	if _, err := r.db.ExecContext(ctx, landingTables); err != nil {
		return nil, err
	}
	err = r.days(ctx, cmp.Or(options.LastDay, r.LessonDays))
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if errors.As(err, &r.Error) {
		r.ErrorAt = r.now
	} else if err != nil {
		return nil, err
	}
	if options.Query != "" {
		r.QueryError = r.withViews(ctx, func(s session) (err error) {
			r.Answer, err = s.query(ctx, split("--query", options.Query), r.parameters(""))
			return err
		})
	}
	return &r.Attempt, nil
}

func openReplay(dir string, options Options) (r *replay, err error) {
	r = new(replay)
	if r.record, err = readRecord(dir); err != nil {
		return nil, err
	}
	if r.month, err = sim.Open(filepath.Join(dir, dataDir)); err != nil {
		return nil, err
	}
	r.Name, r.LessonDays, r.source = r.record.Name, r.month.Options.Days, r.month.Sources[0]
	r.Lesson, _ = Find(r.Name)
	if options.LastDay < 0 || options.LastDay > r.LessonDays {
		return nil, refusal.Errorf("there is no day %d: the lesson has days 1 to %d", options.LastDay, r.LessonDays)
	}
	load := LoadFile
	if options.Solution {
		load = SolutionFile
	}
	for name, script := range map[string]*[]statement{load: &r.load, setupFile: &r.setup, viewsFile: &r.views, checksFile: &r.checks, resultFile: &r.result} {
		if *script, err = readScript(dir, name); err != nil {
			return nil, err
		}
	}
	if len(r.load) == 0 {
		return nil, refusal.Errorf("%s has no SQL statement; is it saved?", filepath.Join(dir, load))
	}
	return r, nil
}

func (r *replay) inSession(ctx context.Context, work func(session) error) error {
	conn, err := r.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return work(session{conn})
}

// withViews is inSession for the learner's SQL. The views are temporary, as on Spark.
func (r *replay) withViews(ctx context.Context, work func(session) error) error {
	return r.inSession(ctx, func(s session) error {
		if err := s.execute(ctx, r.views, nil); err != nil {
			return err
		}
		return work(s)
	})
}

func (r *replay) days(ctx context.Context, last int) error {
	if err := r.inSession(ctx, func(s session) error { return s.execute(ctx, r.setup, nil) }); err != nil {
		return err
	}
	for r.Days < last {
		r.Days++
		for _, delivery := range r.month.Deliveries(r.Days) {
			if err := r.inSession(ctx, func(s session) error { return s.deliver(ctx, r.month, delivery) }); err != nil {
				return err
			}
		}
		for _, r.source = range r.month.Sources {
			if err := r.runSourceDay(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// runSourceDay makes one source's runs of a day: any interrupted ones, and then two
// complete ones.
func (r *replay) runSourceDay(ctx context.Context) error {
	r.now = Moment{Day: r.Days, Run: 1}
	if r.record.Crashes || r.record.Overlaps {
		for _, stop := range interruptionPoints(len(r.load), r.Days, r.LessonDays) {
			if err := r.withViews(ctx, func(s session) error { return r.interrupt(ctx, s, stop) }); err != nil {
				return err
			}
		}
	}
	for _, r.now.Run = range []int{1, 2} {
		if err := r.withViews(ctx, func(s session) error { return r.runAndCheck(ctx, s) }); err != nil {
			return err
		}
		// Another session sees only what the run has committed.
		if err := r.inSession(ctx, func(s session) error { return r.judge(ctx, s) }); err != nil {
			return err
		}
	}
	return nil
}

// interruptionPoints lists after how many statements a day's runs are interrupted. Over
// all the days, every gap between two statements is used.
func interruptionPoints(statements, day, days int) (list []int) {
	if statements < 2 {
		return nil
	}
	for stop := (day-1)%(statements-1) + 1; stop < statements; stop += days {
		list = append(list, stop)
	}
	return list
}

// interrupt stops a run part way. The run then either dies, or waits for another complete
// run and carries on.
func (r *replay) interrupt(ctx context.Context, s session, stop int) error {
	place := fmt.Sprintf("after the statement at %s:%d", r.load[stop-1].file, r.load[stop-1].line)
	stopped := r.parameters("-stopped")
	if err := s.execute(ctx, r.load[:stop], stopped); err != nil {
		return err
	}
	if !r.record.Overlaps {
		r.now.Trouble = "a run was killed " + place
		return nil
	}
	r.now.Trouble = "a run stalled " + place + ", while another ran from start to end"
	// A run that loses to the other's transaction is rolled back, which is as good as a lock.
	err := r.withViews(ctx, func(other session) error { return other.execute(ctx, r.load, r.parameters("-overlapping")) })
	if err == nil || isConflict(err) {
		err = s.execute(ctx, r.load[stop:], stopped)
	}
	if isConflict(err) {
		return nil
	}
	return err
}

func (r *replay) runAndCheck(ctx context.Context, s session) error {
	if err := s.execute(ctx, r.load, r.parameters("")); err != nil {
		return err
	}
	rows, err := s.query(ctx, r.checks, r.parameters(""))
	if err != nil || r.Complaints != nil {
		return err
	}
	for _, row := range rows.Cells {
		r.Complaints, r.ComplaintsAt = append(r.Complaints, row[0]), r.now
	}
	return nil
}

func (r *replay) judge(ctx context.Context, s session) error {
	rows, err := s.query(ctx, r.result, r.parameters(""))
	if err != nil {
		return err
	}
	if len(rows.Columns) != len(r.source.Columns) {
		return refusal.Errorf("%s must select %d columns; start the lesson again in another folder", resultFile, len(r.source.Columns))
	}
	table := grade.NewTable(r.source)
	for _, row := range rows.Cells {
		table.Add(row)
	}
	verdict, err := grade.Judge(r.month, table, grade.Options{Day: r.Days, Ran: true, Killed: r.record.Crashes})
	if err != nil || verdict.Passed() {
		return err
	}
	if r.Verdict == nil {
		r.WrongAt = r.now
	}
	r.Verdict = verdict
	return nil
}

func (r *replay) parameters(suffix string) parameters {
	return parameters{
		"source":    r.source.Name,
		"run":       strconv.Itoa(r.now.Run),
		"run_id":    fmt.Sprintf("day-%02d-run-%d%s", r.now.Day, r.now.Run, suffix),
		"run_start": sqlTime(r.month.RunStart(r.now.Day)),
		"run_end":   sqlTime(r.month.RunEnd(r.now.Day)),
	}
}
