// Package fileorder puts a source's files in order: by glob, then by
// file_date, then by path. Rows of a later file win ties.
package fileorder

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// Order is one source's file order. It is safe for concurrent use. A nil Order
// goes by path alone.
type Order struct {
	globs   []string
	pattern *regexp.Regexp
	// datedSnapshots puts the date before the glob, since files of one date are one snapshot whatever their globs.
	datedSnapshots bool

	mu    sync.Mutex
	dates *cell.Batch
	// places spares a sort from reading each path's date many times.
	places map[string]place
}

type place struct {
	glob int
	date time.Time
	// undated says why file_date finds no date.
	undated error
}

// New returns the order of a source's files, which is nil if only their paths
// decide it. It fails only for a file_date that no manifest would give.
func New(source *schema.Source) (*Order, error) {
	if len(source.LaterFiles) == 0 && source.FileDate.Pattern == "" {
		return nil, nil
	}
	o := &Order{places: map[string]place{}}
	for _, glob := range source.Globs() {
		o.globs = append(o.globs, strings.TrimPrefix(glob, "./"))
	}
	if source.FileDate.Pattern == "" {
		return o, nil
	}
	o.datedSnapshots = source.Snapshot
	column := schema.Column{Name: "file_date", Type: schema.Timestamp}
	if source.FileDate.Format != "" {
		column.Formats = []string{source.FileDate.Format}
	}
	// The time zone is left out: it would skip an hour of names each spring, and it orders nothing.
	form := schema.CSV{DateOrder: source.CSV.DateOrder, CenturyStart: source.CSV.CenturyStart}
	var err error
	if o.pattern, err = regexp.Compile(source.FileDate.Pattern); err == nil {
		o.dates, err = cell.NewBatch(&schema.Source{CSV: form, Columns: []schema.Column{column}}, ',')
	}
	if err != nil {
		return nil, fmt.Errorf("file_date: %w", err)
	}
	return o, nil
}

// Compare orders two paths. A file with no date comes before those of its glob that have one.
func (o *Order) Compare(a, b string) int {
	if order := o.compareGroups(a, b); order != 0 {
		return order
	}
	return schema.ComparePaths(a, b)
}

// SameSnapshot reports whether two files are parts of one snapshot: they are
// one file, or have the same file_date.
func (o *Order) SameSnapshot(a, b string) bool {
	return a == b || o != nil && o.pattern != nil && o.placeOf(a).undated == nil && o.placeOf(a).date.Equal(o.placeOf(b).date)
}

// CompareSnapshots orders the snapshots of two files. It is 0 for parts of one.
func (o *Order) CompareSnapshots(a, b string) int {
	if o.SameSnapshot(a, b) {
		return 0
	}
	return o.Compare(a, b)
}

// Declared reports whether the manifest orders two files, by glob or by date, and not just their paths.
func (o *Order) Declared(a, b string) bool { return o.compareGroups(a, b) != 0 }

// Date returns a file's file_date, or the zero time if the source has no such
// setting. The error is the reason to hold a file that has no date.
func (o *Order) Date(path string) (time.Time, error) {
	if o == nil {
		return time.Time{}, nil
	}
	p := o.placeOf(path)
	return p.date, p.undated
}

func (o *Order) compareGroups(a, b string) int {
	if o == nil {
		return 0
	}
	x, y := o.placeOf(a), o.placeOf(b)
	if o.datedSnapshots {
		return cmp.Or(x.date.Compare(y.date), cmp.Compare(x.glob, y.glob))
	}
	return cmp.Or(cmp.Compare(x.glob, y.glob), x.date.Compare(y.date))
}

func (o *Order) placeOf(path string) place {
	o.mu.Lock()
	defer o.mu.Unlock()
	p, known := o.places[path]
	if !known {
		// A file belongs to the first glob that matches it. A loaded one that none matches any more ranks with the first.
		p.glob = max(0, slices.IndexFunc(o.globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) }))
		if o.pattern != nil {
			p.date, p.undated = o.readDate(path)
		}
		o.places[path] = p
	}
	return p
}

func (o *Order) readDate(path string) (time.Time, error) {
	groups := o.pattern.FindStringSubmatch(path)
	if len(groups) < 2 || groups[1] == "" {
		return time.Time{}, fmt.Errorf("the pattern of file_date, '%s', finds no date in the path; rename the file, or change the pattern or files", o.pattern)
	}
	canonical, err := o.dates.Canonical(0, groups[1])
	if err != nil || canonical == "" {
		return time.Time{}, fmt.Errorf("file_date finds %s in the path, which it cannot read as one date; rename the file, or give file_date a format that fits, such as dd-MM-yyyy",
			words.Quote(groups[1]))
	}
	return time.Parse(time.RFC3339Nano, canonical)
}
