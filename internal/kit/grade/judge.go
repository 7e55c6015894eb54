package grade

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/sim"
)

// samplesKept is how many rows of a finding a verdict names.
const samplesKept = 5

// Options adjust [Judge] and [Replay].
type Options struct {
	// Day is the last day that the table has seen. Zero is the month's last.
	Day int
	// ExpectLost leaves out of the truth what the source's strategy skips by design.
	ExpectLost bool
}

func (o Options) lastDay(month *sim.Month) (int, error) {
	if o.Day < 0 || o.Day > month.Options.Days {
		return 0, refusal.Errorf("there is no day %d: %s has days 1 to %d", o.Day, month.Dir, month.Options.Days)
	}
	return cmp.Or(o.Day, month.Options.Days), nil
}

// mismatch is a key whose rows in the table are not the truth's.
type mismatch struct {
	sim.History
	// rows has the right one first, if it is there.
	rows []sim.Row
}

// Judge compares a table with the truth, and explains each difference.
func Judge(month *sim.Month, table *Table, options Options) (*Verdict, error) {
	day, err := options.lastDay(month)
	if err != nil {
		return nil, err
	}
	v := &Verdict{Source: table.source.Name, Day: day, TableRows: table.count, Notes: table.notes, Findings: []Finding{}, WrongByDay: map[int]int{}}
	e := newEvidence(month, table, day)
	unknownKeys := maps.Clone(table.rows)
	var mismatches []mismatch
	for history, err := range month.Histories(v.Source) {
		if err != nil {
			return nil, err
		}
		if options.ExpectLost {
			history.Events = slices.DeleteFunc(history.Events, func(event sim.Event) bool { return event.Skipped })
		}
		table.fillIgnoredFrom(history, day)
		id, want := joinKey(history.Key), history.At(day)
		s := mismatch{history, table.matchingRowFirst(table.rows[id], want)}
		delete(unknownKeys, id)
		right := len(s.rows) == 0 && want == nil || len(s.rows) > 0 && table.sameRow(s.rows[0], want)
		if e.observe(s, right); !right || len(s.rows) > 1 {
			mismatches = append(mismatches, s)
		}
		if want != nil {
			v.Rows++
		}
	}
	e.conclude()

	for _, s := range mismatches {
		e.explain(s, v.add)
	}
	for _, id := range slices.Sorted(maps.Keys(unknownKeys)) {
		for _, row := range unknownKeys[id] {
			cause, sample := e.whyUnknownKey(table.keyOf(row))
			v.add(Extra, cause, sample)
		}
	}
	for _, r := range table.unreadable {
		v.add(Unreadable, Malformed, Sample{File: r.file, Line: r.line, Detail: r.why})
	}
	v.finish(e)
	return v, nil
}

func (t *Table) matchingRowFirst(rows []sim.Row, want sim.Row) []sim.Row {
	if len(rows) < 2 {
		return rows
	}
	rows = slices.Clone(rows)
	best := max(0, slices.IndexFunc(rows, func(row sim.Row) bool { return t.sameRow(row, want) }))
	rows[0], rows[best] = rows[best], rows[0]
	return rows
}

// add counts one row.
func (v *Verdict) add(kind Kind, cause Cause, sample Sample) {
	i := slices.IndexFunc(v.Findings, func(f Finding) bool { return f.Kind == kind && f.Cause == cause })
	if i < 0 {
		i, v.Findings = len(v.Findings), append(v.Findings, Finding{Kind: kind, Cause: cause})
	}
	f := &v.Findings[i]
	if f.Rows++; len(f.Samples) < samplesKept && !slices.Contains(f.Samples, sample) {
		f.Samples = append(f.Samples, sample)
	}
	if sample.Day > 0 {
		v.WrongByDay[sample.Day]++
		f.FirstDay, f.LastDay = min(cmp.Or(f.FirstDay, sample.Day), sample.Day), max(f.LastDay, sample.Day)
	}
}

func (v *Verdict) finish(e *evidence) {
	for i := range v.Findings {
		f := &v.Findings[i]
		*v.total(f.Kind) += f.Rows
		f.Text, f.Cure = wording[f.Cause].text, wording[f.Cause].cure+e.hint(f.Cause)
		if slices.Contains(losses, f.Cause) {
			f.Text = map[Kind]string{Changed: "missed an update that ", Extra: "missed a delete that "}[f.Kind] + f.Text
		}
		if f.FirstDay > 0 {
			f.Text += " (" + words.Days(f.FirstDay, f.LastDay) + ")"
		}
	}
	slices.SortStableFunc(v.Findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), b.Rows-a.Rows)
	})
	v.Equal = len(v.Findings) == 0
}
