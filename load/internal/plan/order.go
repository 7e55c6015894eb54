package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// Where file order decides the winner, a name that sorts in the wrong place
// gives a wrong table that no verification can see. This file looks for the two
// signs of that, and leaves a notice on the version that shows one.
const (
	// noticeDates is for names whose dates do not sort in file order.
	noticeDates = "file_date"
	// noticeLoses is for a new file whose rows lose to those of an older one.
	noticeLoses = "file_order"
)

// Pair is two file versions that share a key, in file order.
type Pair struct{ Earlier, Later int64 }

// OrderCheck says which versions to ask the history about. For ordinary
// deliveries both lists are empty.
type OrderCheck struct {
	// Misdated needs the pairs that follow each other among the versions of its keys.
	Misdated []int64
	// Outranked needs the pairs in which one of its rows loses to a different row.
	Outranked []int64

	batch    *Batch
	calendar calendar
	// versions are those that were read and have rows, in file order.
	versions []*ledger.Version
	// modified holds the times of the listed files that this run has read, in microseconds.
	modified map[string]int64
}

// CheckOrder judges what the names and times alone can tell.
func (b *Batch) CheckOrder() *OrderCheck {
	c := &OrderCheck{batch: b}
	// With the path in the key, no two files share one.
	rowsCompete := len(b.source.SequenceBy) == 0 && !keyedBy(b.source, schema.OriginFile)
	if b.group.Trial || len(b.accepted) == 0 || (!rowsCompete && !b.source.Snapshot) {
		return c
	}
	c.modified = map[string]int64{}
	for v := range b.Ledger.Read() {
		if v.Accepted > 0 {
			c.versions = append(c.versions, v)
		}
		if v.RunID == b.plan.in.RunID {
			c.modified[v.Path] = 0
		}
	}
	for _, file := range b.plan.in.Listing.Files {
		if _, read := c.modified[file.Path]; read {
			c.modified[file.Path] = file.Modified.UnixMicro()
		}
	}
	versions := c.versions
	slices.SortFunc(versions, func(x, y *ledger.Version) int { return cmp.Or(cmp.Compare(x.Rank, y.Rank), cmp.Compare(x.ID, y.ID)) })
	paths := make([]string, len(versions))
	for i, v := range versions {
		if paths[i] = v.Path; c.staged(v) {
			b.noteDoubtfulDates(*v)
		}
	}
	var dates []nameDate
	c.calendar, dates = newCalendar(paths)

	var inversions []Pair
	var newlyDated []int64
	var earlier *ledger.Version
	var earlierDate nameDate
	for i, v := range versions {
		date := dates[i]
		if !date.exists() {
			continue
		}
		if c.calendar.compare(earlierDate, date) > 0 && c.misdated(earlier.Path, v.Path) {
			inversions = append(inversions, Pair{earlier.ID, v.ID})
		}
		if earlier, earlierDate = v, date; c.staged(v) {
			newlyDated = append(newlyDated, v.ID)
		}
	}
	if b.source.Snapshot {
		// Only one snapshot's rows are stored, but snapshots stand for the same table.
		var losing []Pair
		for _, v := range versions {
			if v.State == ledger.Superseded && len(b.snapshot) == 1 && v.Hash != b.snapshot[0].Hash && len(b.source.SequenceBy) == 0 {
				losing = append(losing, Pair{v.ID, b.snapshot[0].ID})
			}
		}
		if len(losing) > 0 {
			c.versions = append(slices.Clip(versions), &b.snapshot[0])
		}
		if c.Report(inversions, losing); rowsCompete {
			c.findOutranked(slices.DeleteFunc(slices.Clone(versions), func(v *ledger.Version) bool { return v.State != ledger.Applied }))
		}
		return c
	}
	if len(inversions) > 0 {
		c.Misdated = newlyDated
	}
	c.findOutranked(versions)
	return c
}

func (c *OrderCheck) staged(v *ledger.Version) bool {
	_, staged := c.batch.accepted[v.ID]
	return staged
}

// noteDoubtfulDates warns of what one file's names show: a two-digit year that
// may be of the last century, or members whose dates do not sort in file order.
func (b *Batch) noteDoubtfulDates(v ledger.Version) {
	if date := b.source.FileDate; date.Pattern != "" {
		shortYear := strings.Contains(strings.ReplaceAll(date.Format, "yyyy", ""), "yy")
		if at, _ := b.plan.order.Date(v.Path); shortYear && b.source.CSV.CenturyStart == 0 && at.Year() >= 2050 {
			b.note(v.Path, csvfile.Notice{Kind: "century", Message: "file_date finds a two-digit year of 50 or more, which is read as 20yy; " +
				"set csv.century_start to say which century is meant"})
		}
		return
	}
	if len(v.Members) < 2 || b.source.Snapshot {
		return
	}
	members, _ := newCalendar(v.Members)
	for i, later := range v.Members[1:] {
		if members.mayBeAfter(v.Members[i], later) {
			b.note(v.Path, csvfile.Notice{Kind: noticeDates, Message: fmt.Sprintf("its member %s comes after %s in file order, and so its rows win, "+
				"but its name seems to have the earlier date; set file_date, or name files as yyyy-MM-dd", later, v.Members[i])})
			return
		}
	}
}

// misdated reports whether the names of two files, in file order, seem to have
// their dates the other way round, and the manifest does not say that this is meant.
func (c *OrderCheck) misdated(earlier, later string) bool {
	return c.batch.source.FileDate.Pattern == "" && !c.batch.plan.order.Declared(earlier, later) && c.calendar.mayBeAfter(earlier, later)
}

// findOutranked lists the new files that come before an older one, unless dates or the manifest explain that.
func (c *OrderCheck) findOutranked(versions []*ledger.Version) {
	first := slices.IndexFunc(versions, c.staged)
	if first < 0 {
		return
	}
	oldestLater, datesExplain := int64(math.MaxInt64), true
	for i := len(versions) - 2; i >= first; i-- {
		v, next := *versions[i], *versions[i+1]
		if c.batch.plan.order.Declared(v.Path, next.Path) {
			oldestLater, datesExplain = math.MaxInt64, true
		} else if v.Path != next.Path {
			oldestLater, datesExplain = min(oldestLater, c.age(next)), datesExplain && c.calendar.surelyBefore(v.Path, next.Path)
		}
		if !datesExplain && oldestLater < c.arrival(v) {
			c.Outranked = append(c.Outranked, v.ID)
		}
	}
}

// age returns when a version was modified; one from an earlier run is older than any other.
func (c *OrderCheck) age(v ledger.Version) int64 {
	if replaced, fresh := c.batch.accepted[v.ID]; v.RunID != c.batch.plan.in.RunID || (fresh && replaced.Hash == v.Hash) {
		return math.MinInt64
	}
	return c.modified[v.Path]
}

// arrival returns the time before which a file that beats this version is in
// doubt. Only a new file raises the doubt, and its later versions inherit it.
func (c *OrderCheck) arrival(v ledger.Version) int64 {
	switch replaced, fresh := c.batch.accepted[v.ID]; {
	case fresh && !replaced.Exists():
		return c.modified[v.Path]
	case fresh && hasNotice(replaced, noticeLoses):
		return math.MaxInt64
	}
	return math.MinInt64
}

// Report takes the history's answers for Misdated and for Outranked.
func (c *OrderCheck) Report(successive, losing []Pair) {
	if len(successive)+len(losing) == 0 {
		return
	}
	byID := make(map[int64]*ledger.Version, len(c.versions))
	for _, v := range c.versions {
		byID[v.ID] = v
	}
	find := func(id int64) ledger.Version { return *cmp.Or(byID[id], &ledger.Version{}) }
	b, noted := c.batch, map[int64]bool{}
	note := func(v ledger.Version, kind, message string) {
		if b.Staged(v) && !noted[v.ID] {
			noted[v.ID] = true
			b.note(v.Path, csvfile.Notice{Kind: kind, Message: message})
		}
	}
	for _, pair := range sortedPairs(successive, find) {
		earlier, later := find(pair.Earlier), find(pair.Later)
		if !c.misdated(earlier.Path, later.Path) {
			continue
		}
		message := fmt.Sprintf("%s comes after %s in file order, and so its rows win, but its name seems to have the earlier date; "+
			"set file_date, or name files as yyyy-MM-dd", later.Path, earlier.Path)
		if note(earlier, noticeDates, message); !noted[earlier.ID] {
			note(later, noticeDates, message)
		}
	}
	cure := "set file_date or sequence_by, or give files a list of globs"
	if b.source.FileDate.Pattern != "" {
		cure = "give it a later date or name, or set sequence_by"
	}
	for _, pair := range sortedPairs(losing, find) {
		loser, winner := find(pair.Earlier), find(pair.Later)
		// The calendar has only the names of files with rows.
		datesExplain := winner.Accepted > 0 && c.calendar.surelyBefore(loser.Path, winner.Path)
		if c.age(winner) < c.arrival(loser) && !datesExplain && !b.plan.order.Declared(loser.Path, winner.Path) {
			note(loser, noticeLoses, fmt.Sprintf("its rows lose to different rows of %s, which is older but comes later in file order; "+
				"if this file should win, %s", winner.Path, cure))
		}
	}
}

// sortedPairs puts them in the order of reading, since only a version's first pair is reported.
func sortedPairs(pairs []Pair, find func(int64) ledger.Version) []Pair {
	return slices.SortedFunc(slices.Values(pairs), func(x, y Pair) int {
		return cmp.Or(ledger.ByReading(find(x.Earlier), find(y.Earlier)), ledger.ByReading(find(x.Later), find(y.Later)))
	})
}

func hasNotice(v ledger.Version, kind string) bool {
	return slices.ContainsFunc(v.Notices, func(n csvfile.Notice) bool { return n.Kind == kind })
}
