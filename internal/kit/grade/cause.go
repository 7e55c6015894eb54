package grade

// Cause is why rows differ. A cause is reported only if the simulator's record of those
// rows supports it.
type Cause string

// The causes.
const (
	Tie            Cause = "tie"
	Late           Cause = "late"
	FutureMark     Cause = "future_mark"
	MidRunFile     Cause = "mid_run_file"
	OldFileTime    Cause = "old_file_time"
	RepeatedKey    Cause = "repeated_key"
	StaleOverwrite Cause = "stale_overwrite"
	Revived        Cause = "revived"
	Withdrawn      Cause = "withdrawn"
	ColumnDrift    Cause = "column_drift"
	TimeZone       Cause = "time_zone"
	LostBatch      Cause = "lost_batch"
	RepeatedBatch  Cause = "repeated_batch"
	Appended       Cause = "appended"
	RewriteMissed  Cause = "rewrite_missed"
	DeleteIgnored  Cause = "delete_ignored"
	UpdateIgnored  Cause = "update_ignored"
	Dialect        Cause = "dialect"
	BadRowLoaded   Cause = "bad_row_loaded"
	BadRowFatal    Cause = "bad_row_fatal"
	NoDefault      Cause = "no_default"
	Precision      Cause = "precision"
	Behind         Cause = "behind"
	Ahead          Cause = "ahead"
	Malformed      Cause = "malformed"
	Unknown        Cause = "unknown"
)

// losses are the causes of a delivered row never reaching the table.
var losses = []Cause{Tie, Late, FutureMark, MidRunFile, OldFileTime, LostBatch, RewriteMissed, BadRowFatal, Behind}

// RerunCure is the advice for [Verdict.Unsteady].
const RerunCure = "Make a run safe to repeat: merge by key instead of appending, and record what was loaded in the same transaction."

// wording gives each cause a phrase that can follow any count ("3 arrived late"), and a
// cure.
var wording = map[Cause]struct{ text, cure string }{
	Tie: {"tied with the watermark",
		"Compare with >=, not >, and let a merge by key absorb what is read twice."},
	Late: {"arrived late",
		"Take every row of each new file, or look back from the watermark far enough."},
	FutureMark: {"came after a future-dated row had moved the watermark",
		"Never move the watermark past the run's start: load such a row, but leave it out of the MAX."},
	MidRunFile: {"came in a file that landed during a run",
		"Set the mark to the newest file that the run read, never to the clock at its end."},
	OldFileTime: {"came in a new file with an old modification time",
		"Keep a list of the files loaded, with a hash of each; a copy keeps its old time."},
	RepeatedKey: {"came more than once in one batch",
		"Keep one row per key before the MERGE: ROW_NUMBER() OVER (PARTITION BY the key ORDER BY the newest first) = 1."},
	StaleOverwrite: {"lost to an older version that arrived later",
		"Update only if the incoming row is at least as new: WHEN MATCHED AND source.sequence >= target.sequence."},
	Revived: {"came back after a delete",
		"Keep a tombstone with the key and sequence of each delete, and ignore rows that are older than it."},
	Withdrawn: {"outlived a newer file that withdrew the row",
		"Record each row's file. When a file is replaced, remove its old rows, and let each key fall back to its next-best row."},
	ColumnDrift: {"came in a file whose columns had changed",
		"Match columns by name and alias in each file, never by position; a missing optional column is NULL or its default."},
	TimeZone: {"had times shifted by a zone's offset",
		"Read times that have no offset in the source's time zone, then store, compare and export them in UTC."},
	LostBatch: {"came in a file that was passed over",
		"Commit the rows and the mark in one transaction, under a lock, so that a failed or overlapping run cannot skip a batch."},
	RepeatedBatch: {"came in a file that was loaded more than once",
		"Merge by key instead of appending, and commit the rows and the mark together, so that a resend or a rerun adds nothing."},
	Appended: {"stayed beside another version of the key",
		"Merge by key instead of appending: an update replaces its row."},
	RewriteMissed: {"came in a later version of a file",
		"Read a file again whenever its content changes, and take all its rows, also those below the watermark."},
	DeleteIgnored: {"survived a delete",
		"Apply delete rows (WHEN MATCHED AND it is a delete THEN DELETE), and never insert them."},
	UpdateIgnored: {"never got an update",
		"Add WHEN MATCHED THEN UPDATE to the merge: hardly any update of the month reached the table."},
	Dialect: {"came in a file with another delimiter, encoding or padding",
		"Find each file's delimiter and encoding before reading it, and trim its cells."},
	BadRowLoaded: {"should have been rejected",
		"Send rows with an empty key or a broken rule to a table of rejects."},
	BadRowFatal: {"came in a file that was passed over for a bad row",
		"Reject the bad rows alone, and load the rest of their file."},
	NoDefault: {"had NULL in place of a default",
		"Fill an empty cell, or a missing column, with the column's default."},
	Precision: {"lost digits",
		"Use types that hold the whole value (DECIMAL, not FLOAT; times to the microsecond). Excel saves only the digits that it shows."},
	Behind: {"came after the last delivery that the table shows",
		"Load the remaining days, or name the day that the table has reached with --day."},
	Ahead: {"came from a later day",
		"Name the day that the table has reached with --day, or start again from an empty table."},
	Malformed: {"could not be read",
		"Export the table again, with a header, quotes around text, and dates as yyyy-MM-dd."},
	Unknown: {"had no known cause",
		"No fault of the month accounts for this. Follow a sample from its file through the pipeline."},
}
