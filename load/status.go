package load

import (
	"context"
	"slices"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/load/internal/ledger"
)

// Status is the state of one source.
type Status struct {
	Source    string `json:"source"`
	Watermark Mark   `json:"watermark"`
	// Files counts the files that have been loaded, archived ones included.
	Files   int64      `json:"files"`
	Rejects int64      `json:"rejects"`
	Held    []HeldFile `json:"held"`
	// Drift lists how the files differ from the manifest, newest first.
	Drift []Drift `json:"drift"`
	// LastContent is when new content was last applied; zero if never.
	LastContent time.Time `json:"last_content,omitzero"`
	// Overdue is set when expect_every has passed with no new content.
	Overdue bool `json:"overdue"`
	// RowsLate counts the rows (under strategy file_time, the files) that ever
	// arrived below the mark. WindowNeeded is the lookback that would have
	// caught them all, as a manifest spells it.
	RowsLate     int64  `json:"rows_late"`
	WindowNeeded string `json:"window_needed,omitempty"`
	// Runs holds the last ten, newest first.
	Runs []RunRecord `json:"runs"`
}

// Failed reports whether the last run, withdrawals aside, failed or was left unfinished.
func (s Status) Failed() bool {
	last := slices.IndexFunc(s.Runs, func(r RunRecord) bool { return r.Outcome != Withdrew })
	return last >= 0 && (s.Runs[last].Outcome == Failed || s.Runs[last].Outcome == Unfinished)
}

// Drift is a notice about one file.
type Drift struct {
	File string `json:"file"`
	csvfile.Notice
}

// Status returns the state of each source that it could read.
func (l *Loader) Status(ctx context.Context) ([]Status, error) {
	return inspectEach(ctx, l, (*session).status)
}

func (s *session) status() (Status, error) {
	c := s.control
	status := Status{Source: s.source.Schema.Name, Watermark: Mark{c.Mark}, LastContent: c.LastContent, RowsLate: c.Late}
	if c.Late > 0 {
		status.WindowNeeded = ledger.SpellLookback(c.Mark.Kind, c.Worst)
	}
	files, err := s.db.ReadLedger()
	if err != nil {
		return status, err
	}
	status.describeFiles(files)
	if status.Runs, err = s.recentRuns(); err != nil {
		return status, err
	}
	status.Overdue, err = s.overdue()
	return status, err
}

func (s *Status) describeFiles(files *ledger.Ledger) {
	s.Files, s.Held, s.Drift = files.FilesRead(), heldFiles(files), []Drift{}
	for _, v := range slices.Backward(files.Where(ledger.Version.WasRead)) {
		s.Rejects += v.Rejected
		for _, notice := range v.Notices {
			s.Drift = append(s.Drift, Drift{File: v.Path, Notice: notice})
		}
	}
}

func (s *session) recentRuns() ([]RunRecord, error) {
	const count = 10
	last, err := s.db.LastRunNumber()
	if err != nil {
		return nil, err
	}
	records, err := s.db.ReadRuns(last-count+1, last)
	runs := make([]RunRecord, len(records))
	for i, r := range records {
		runs[i] = RunRecord{RunID: r.RunID, Started: r.Started, Seconds: r.Seconds, Outcome: Outcome(r.Outcome), Error: r.Error, Counts: Counts(r.Counts)}
	}
	return runs, err
}

// overdue counts from the first run if no content has come yet. A source that has never run is overdue.
func (s *session) overdue() (bool, error) {
	if s.source.Schema.ExpectEvery == 0 {
		return false, nil
	}
	since := s.control.LastContent
	if since.IsZero() {
		first, err := s.db.ReadRuns(1, 1)
		if err != nil || len(first) == 0 {
			return true, err
		}
		since = first[0].Started
	}
	return s.loader.now().Sub(since) > s.source.Schema.ExpectEvery, nil
}
