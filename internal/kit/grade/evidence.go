package grade

import (
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/sim"
)

// evidence sets the table beside all that the month delivered. One wrong row seldom shows
// its cause; the rows like it, right and wrong, do.
type evidence struct {
	*Table
	Options
	marks *Marks
	files *fileorder.Order
	// deliveries are in the month's order.
	deliveries []*delivery
	// waiting lists the paths that lack their ready_file on the day judged.
	waiting   []string
	lastRun   int
	byArrival map[arrival]*delivery
	badRows   map[string]*sim.Fault
	// keys are all the keys of the month, and wrong those that lack their right row.
	keys, wrong []*key
	// worstLag is the furthest below the mark that a lost row was.
	worstLag int64
	hints    map[Cause]string
}

// key is one key of the month, with what the table has for it.
type key struct {
	sim.History
	// versions are the events delivered by the day judged, in rising rank.
	versions []*version
	winner   *version
	want     sim.Row
	// rows has the right one first, if it is there.
	rows  []sim.Row
	right bool
	// held is the version that the first row equals, if any does.
	held *version
	// stray is a row under a key that no file has, which seems to be this key's.
	stray sim.Row
	// blamed is the hypothesis that explains a wrong key.
	blamed *hypothesis
}

// version is a delivered row.
type version struct {
	*sim.Event
	in *delivery
	// origin is the row's first delivery: rewrites and copies repeat it.
	origin *version
	rank   int
	// counts is set unless the row has been withdrawn by the day judged.
	counts bool
}

// shown returns what a table holds if the version wins.
func (v *version) shown() sim.Row {
	if v == nil || v.Delete {
		return nil
	}
	return v.Row
}

// observeIn moves marks that count runs in place of days.
func (v *version) observeIn(marks *Marks) {
	event := *v.Event
	event.Day = v.in.run
	marks.Observe(&event)
}

// altered reports whether the table has a row for the key that no file delivered.
func (k *key) altered() bool { return k.stray != nil || len(k.rows) > 0 && k.held == nil }

type arrival struct {
	day  int
	file string
}

// delivery is one arrival of a file, and what became of the keys that it decides.
type delivery struct {
	sim.Delivery
	// traits are the faults of the file and its rows, and details their descriptions.
	traits  []sim.Kind
	details []string
	// run is the number of the run that first saw it: its day, unless [Options.Runs] says otherwise.
	run int
	// number counts deliveries in the month's order.
	number int
	// age is how much older the file is than the newest of earlier runs.
	age time.Duration
	// resent is the last day on which the same bytes came again.
	resent int
	// known is set if its path had come before.
	known               bool
	firstLine, lastLine int
	// brought counts the rows of the truth that it was the first to deliver, and doubled those
	// of them that the table has twice.
	brought, doubled int
	// alone counts the rows of the truth that no other file delivered, and carried also those that
	// it shares with another.
	alone, carried share
}

// share counts some rows, and how many of them the table has, right or not.
type share struct{ rows, landed int }

func (s *share) count(k *key) {
	if s.rows++; k.right || k.altered() {
		s.landed++
	}
}

// lost allows for 5% of the rows, since a lookback window can pick them up later.
func (s share) lost() bool { return s.rows > 0 && s.landed*20 <= s.rows }

// Traits that the month's faults imply without naming them.
const (
	rewritten sim.Kind = "rewritten"
	tiedTime  sim.Kind = "tied time"
	allQuoted sim.Kind = "all quoted"
	aliased   sim.Kind = "aliased"
)

// keptTraits are those of a file's layout and values, which its later versions share.
var keptTraits = []sim.Kind{
	sim.ColumnAdded, sim.ColumnReordered, sim.ColumnDropped, sim.ColumnRenamed,
	sim.Dialect, sim.Spelling, allQuoted, aliased, sim.AwkwardText, sim.ExtremeValue,
}

func (d *delivery) has(traits ...sim.Kind) bool {
	return slices.ContainsFunc(traits, func(trait sim.Kind) bool { return slices.Contains(d.traits, trait) })
}

// lost reports whether the pipeline skipped the file.
func (d *delivery) lost() bool { return d.alone.lost() || d.carried.lost() }

func newEvidence(month *sim.Month, table *Table, files *fileorder.Order, options Options) *evidence {
	e := &evidence{
		Table: table, Options: options, marks: NewMarks(table.source), files: files,
		byArrival: map[arrival]*delivery{}, badRows: map[string]*sim.Fault{}, hints: map[Cause]string{},
	}
	latest := map[string]*delivery{}
	runsOf := map[string][]int{}
	for i, paths := range e.Runs {
		for _, path := range paths {
			runsOf[path] = append(runsOf[path], i+1)
		}
	}
	for day := 1; day <= e.Day; day++ {
		for _, arrived := range month.Deliveries(day) {
			if arrived.Source == table.source.Name && arrived.Waits && day == e.Day {
				e.waiting = append(e.waiting, arrived.Path)
			}
			if arrived.Source != table.source.Name || arrived.Marker || arrived.Waits {
				continue
			}
			d := &delivery{Delivery: arrived, run: day, number: len(e.deliveries)}
			if runs := runsOf[d.Path]; len(runs) > 0 {
				d.run, runsOf[d.Path] = runs[0], runs[1:]
			}
			e.deliveries, e.byArrival[arrival{day, d.Path}], e.lastRun = append(e.deliveries, d), d, max(e.lastRun, d.run)
		}
	}
	for i, fault := range month.Faults {
		d := e.byArrival[arrival{fault.Day, fault.File}]
		if fault.Source != table.source.Name || d == nil {
			continue
		}
		switch d.traits = append(d.traits, fault.Kind); fault.Kind { //nolint:exhaustive // the others need nothing more
		case sim.BadRow:
			for _, key := range fault.Keys {
				e.badRows[joinKey(key)] = &month.Faults[i]
			}
		case sim.Dialect:
			d.details = strings.Split(fault.Detail, ", ")
		case sim.Spelling:
			if strings.Contains(fault.Detail, "every cell quoted") {
				d.traits = append(d.traits, allQuoted)
			}
			if strings.Contains(fault.Detail, " is called ") {
				d.traits = append(d.traits, aliased)
			}
		}
	}
	for _, d := range e.deliveries {
		var newest time.Time
		for _, other := range e.deliveries {
			if other.run < d.run && other.ModTime.After(newest) {
				newest = other.ModTime
			}
		}
		d.age = newest.Sub(d.ModTime)
		d.follow(latest)
	}
	return e
}

// follow records whether a delivery resends or rewrites an earlier one. Latest holds the
// last delivery of each path.
func (d *delivery) follow(latest map[string]*delivery) {
	if d.age == 0 && !d.has(sim.SilentRewrite) {
		d.traits = append(d.traits, tiedTime)
	}
	before := latest[d.Path]
	switch d.known = before != nil; {
	case before == nil:
	case d.has(sim.Resend):
		before.resent = d.Day
		return
	case d.has(sim.Correction, sim.SilentRewrite) || before.has(sim.PartialFile) || before.Rows == 0:
		d.traits, d.details = append(d.traits, rewritten), append(d.details, before.details...)
		for _, trait := range keptTraits {
			if before.has(trait) {
				d.traits = append(d.traits, trait)
			}
		}
	}
	latest[d.Path] = d
}

// Origin returns the first delivery of an event's row: rewrites and copies repeat it.
func Origin(h sim.History, event *sim.Event) *sim.Event {
	for i := range h.Events {
		if other := &h.Events[i]; other.Day < event.Day && slices.Equal(other.Row, event.Row) {
			event = other
		}
	}
	return event
}

// observe adds a key to the evidence, whether the table has it right or not.
func (e *evidence) observe(k *key) {
	winner := k.Winner(e.Day)
	for i := range k.Events {
		event := &k.Events[i]
		if event.Day > e.Day {
			continue
		}
		v := &version{Event: event, in: e.byArrival[arrival{event.Day, event.File}], rank: i, counts: event.Counts(e.Day)}
		if k.versions = append(k.versions, v); event == winner {
			k.winner = v
		}
		if v.observeIn(e.marks); v.in.firstLine == 0 || v.Line < v.in.firstLine {
			v.in.firstLine = v.Line
		}
		v.in.lastLine = max(v.in.lastLine, v.Line)
	}
	for _, v := range k.versions {
		v.origin = v
		for _, other := range k.versions {
			if other.in.run < v.origin.in.run && slices.Equal(other.Row, v.Row) {
				v.origin = other
			}
		}
	}
	if len(k.rows) > 0 {
		k.held = e.delivered(k, k.rows[0])
	}
	if e.keys = append(e.keys, k); !k.right {
		e.wrong = append(e.wrong, k)
	}
	if k.want == nil {
		return
	}
	d := k.winner.origin.in
	if d.brought++; len(k.rows) > 1 {
		d.doubled++
	}
	// A row that came again may have loaded from either delivery.
	if d.carried.count(k); k.winner.origin == k.winner {
		d.alone.count(k)
	} else {
		k.winner.in.carried.count(k)
	}
}

// delivered finds the last delivery of a row.
func (e *evidence) delivered(k *key, row sim.Row) (found *version) {
	for _, v := range k.versions {
		if e.sameRow(row, v.Row) && (found == nil || v.in.run >= found.in.run) {
			found = v
		}
	}
	return found
}
