package naive

import (
	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/sim"
)

// Habit is a set of common mistakes in loaders; join them with |. Each causes only its own
// kind of wrong rows.
type Habit uint16

// The habits.
const (
	StrictlyGreater Habit = 1 << iota
	NoWindow
	MaxMark
	ClockMark
	TrustFileTime
	RepeatedKeys
	BlindUpdate
	NoTombstones
	UpsertOnly
	ByPosition
	LocalAsUTC
	SeparateCommit

	// None is the loader that is right.
	None Habit = 0
	// Usual is the recipe of most tutorials: upsert the rows above the mark.
	Usual = StrictlyGreater | NoWindow | UpsertOnly
)

// Control describes one habit, and how it is caught.
type Control struct {
	Habit Habit
	// Name is one word for tests, and Title the habit as people say it.
	Name, Title string
	// Fault exposes the habit. It is empty where local times or a crash do.
	Fault sim.Kind
	// Cause is what package grade finds.
	Cause grade.Cause
}

// Controls lists every habit.
func Controls() []Control {
	return []Control{
		{StrictlyGreater, "strictly_greater", "Strictly greater than the mark", sim.Tie, grade.Tie},
		{NoWindow, "no_window", "No window for late rows", sim.LateRow, grade.Late},
		{MaxMark, "max_mark", "The mark is MAX(column)", sim.FutureRow, grade.FutureMark},
		{ClockMark, "clock_mark", "The mark is the clock at the run's end", sim.MidRunFile, grade.MidRunFile},
		{TrustFileTime, "trust_file_time", "Trusting a file's time", sim.OldMtime, grade.OldFileTime},
		{RepeatedKeys, "repeated_keys", "MERGE from a stage with repeated keys", sim.DuplicateRow, grade.RepeatedKey},
		{BlindUpdate, "blind_update", "MERGE updates whatever matches", sim.StaleRow, grade.StaleOverwrite},
		{NoTombstones, "no_tombstones", "Deletes leave no trace", sim.LateAfterDelete, grade.Revived},
		{UpsertOnly, "upsert_only", "Upsert only", sim.Correction, grade.Withdrawn},
		{ByPosition, "by_position", "Columns by position", sim.ColumnReordered, grade.ColumnDrift},
		{LocalAsUTC, "local_as_utc", "Local times read as UTC", "", grade.TimeZone},
		{SeparateCommit, "separate_commit", "Rows and mark saved apart", "", grade.LostBatch},
	}
}

func (h Habit) has(oneOf Habit) bool { return h&oneOf != 0 }
