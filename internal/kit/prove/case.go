package prove

import (
	"path"
	"slices"
	"time"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

// Case is all that is needed to put a loader through some runs and judge it.
type Case struct {
	Sources []*schema.Source `json:"sources"`
	Runs    []Run            `json:"runs"`
}

// Run is some deliveries, and the load that follows them.
type Run struct {
	Now time.Time `json:"now"`
	// Day is the day of the month, from 1. Format 1 has none.
	Day        int        `json:"day,omitzero"`
	Deliveries []Delivery `json:"deliveries,omitempty"`
	// Crashes are attempts that come first, each killed at the given step. They
	// end with the first that finishes before its step.
	Crashes []int `json:"crashes,omitempty"`
	// Kills are more attempts, each killed after the given percentage of the time that the
	// run takes. They follow the crashes, unless KillsFirst is set.
	Kills      []int `json:"kills,omitempty"`
	KillsFirst bool  `json:"kills_first,omitzero"`
	// Disconnect is the step at which the load loses its connection, or 0.
	Disconnect int `json:"disconnect,omitzero"`
	// Rivals is how many more loads start at the same moment.
	Rivals int `json:"rivals,omitzero"`
}

// Delivery is one version of a file.
type Delivery struct {
	Source  string    `json:"source"`
	Path    string    `json:"path"`
	ModTime time.Time `json:"mod_time"`
	Content []byte    `json:"-"`
	// Waits is set if the file comes without its source's ready_file. Any other brings
	// that along, so that no reordering or shrinking can part the two.
	Waits bool `json:"waits,omitzero"`
	// Records are the data rows, in line order.
	Records []Record `json:"records"`

	// faults are those that the whole file came with. A saved case has none.
	faults []sim.Fault
	// spoiled is set if cutting lines out has changed how the rest is read.
	spoiled bool
}

// marker returns the path of the ready_file that comes with the file, or "".
func (d Delivery) marker(source *schema.Source) string {
	if source.ReadyFile == "" || d.Waits {
		return ""
	}
	return path.Join(path.Dir(d.Path), source.ReadyFile)
}

// Record is a data row of a file.
type Record struct {
	Line int `json:"line"`
	// Row is nil if the record is to be rejected.
	Row sim.Row `json:"row"`
}

// Size counts the deliveries and their rows.
func (c *Case) Size() (files, rows int) {
	for _, run := range c.Runs {
		for _, d := range run.Deliveries {
			files, rows = files+1, rows+len(d.Records)
		}
	}
	return files, rows
}

func (c *Case) source(name string) *schema.Source {
	return (&schema.Manifest{Sources: c.Sources}).Source(name)
}

func (c *Case) hasKills() bool {
	return slices.ContainsFunc(c.Runs, func(run Run) bool { return len(run.Kills) > 0 })
}

func (c *Case) deliveries() (all []Delivery) {
	for _, run := range c.Runs {
		all = append(all, run.Deliveries...)
	}
	return all
}

// fullReload is one run over what the landing folder holds in the end.
func (c *Case) fullReload() *Case {
	last := c.Runs[len(c.Runs)-1]
	return &Case{Sources: c.Sources, Runs: []Run{{Now: last.Now, Day: last.Day, Deliveries: c.deliveries()}}}
}

// landed returns the run's deliveries for a source, less those that another of them overwrites.
func (r Run) landed(source string) []Delivery {
	var files []Delivery
	for _, d := range r.Deliveries {
		if d.Source == source {
			files = append(slices.DeleteFunc(files, func(old Delivery) bool { return old.Path == d.Path }), d)
		}
	}
	return files
}
