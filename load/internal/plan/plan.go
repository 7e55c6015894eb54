// Package plan makes every decision of a run, and does no I/O.
//
// [Make] compares a listing with the ledger, and says which files to open. A
// [Batch] then follows one transaction: told what each file turned out to hold,
// it says what to apply, hold, merge and record.
package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// Input is what a run knows before it opens a file.
type Input struct {
	Source  *schema.Source
	Mode    Mode
	RunID   string
	Started time.Time
	Listing Listing
	// Folder stands for the landing folder's location, if that is known.
	Folder string
	// DefaultSchema is the connection's.
	DefaultSchema string
	Rivals        []Rival
	Window        ledger.Window
	// Stored is what the database has. After a lost connection, its record and
	// findings are those of what this run has committed.
	Stored State
}

// Delivery is a file that has to be opened.
type Delivery struct {
	File ledger.File
	// Reread parses it even if its content is the one in the ledger.
	Reread bool
	// Hold, if set, is a reason to hold it that is known beforehand.
	Hold *ledger.Hold

	// former is why the database would not take it when it was last tried.
	former ledger.Hold
}

// Plan is what a run has to do, as far as the listing tells.
type Plan struct {
	// Deliveries are in the order in which to read them.
	Deliveries []Delivery
	// Start is the state before the first transaction.
	Start State
	// Warnings say what the folder and the manifest leave out.
	Warnings []string

	in Input
	// settings are the ones that each commit stores.
	settings migrate.Settings
	// sourceDigest stands for every setting of the source.
	sourceDigest string
	// atomic is set if the run must commit all at once, or not at all.
	atomic bool
}

func newPlan(in Input) *Plan {
	p := &Plan{Start: in.Stored, in: in, settings: in.Stored.Migration.Settings, sourceDigest: digestOf(in.Source)}
	p.settings.Folder, p.settings.DefaultSchema = in.Folder, in.DefaultSchema
	if was := in.Stored.Control.Settings; !in.Mode.loads() {
		// The next load still has to follow any edit.
		p.settings.Fingerprint, p.settings.Files, p.settings.Folder = was.Fingerprint, was.Files, was.Folder
	}
	// Whether a rival's keys may be delivered is known only once every file has been read.
	p.atomic = in.Mode.oneTransaction() || slices.ContainsFunc(in.Rivals, func(r Rival) bool { return !p.covers(r, in.Stored.Ledger) })
	p.Start.planned, p.Start.skipped = in.Stored.Ledger.Clone(), ledger.Arrivals{}
	counts := &p.Start.Record.Counts
	counts.FilesUnchanged, counts.FilesSkipped, counts.BytesTotal = 0, 0, 0
	return p
}

// Make plans a run, or refuses one that would lose rows.
func Make(in Input) (*Plan, error) {
	p := newPlan(in)
	if damage := in.Stored.Migration.Damage; damage != "" {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the table %s %s, and is filled again from the history", in.Source.Table, damage))
	}
	if !in.Mode.loads() {
		return p, p.planMaintenance()
	}
	p.warnAboutListing()
	// A missing snapshot is judged after the reading, since a later one may make it needless.
	if in.Mode.Kind == FullReload && !in.Mode.ForgetMissing && !in.Source.Snapshot {
		if lost := in.Listing.archived(in.Source, in.Stored.Ledger); len(lost) > 0 {
			return p, p.refuseLoss(lost)
		}
	}
	p.planDeliveries()
	return p, nil
}

// markChanged reports whether the manifest makes the mark follow something else.
func (p *Plan) markChanged() bool { return p.in.Stored.Control.Settings.Mark != p.settings.Mark }

func (p *Plan) planDeliveries() {
	in, files, counts := p.in, p.Start.planned, &p.Start.Record.Counts
	present := in.Listing.paths()
	for _, v := range files.Where(func(v ledger.Version) bool { return !v.WasRead() && !present[v.Path] }) {
		p.Start.Findings.vanish(v)
		files.ClearUnread(v.Path)
	}
	if p.markChanged() {
		files.ClearFloors()
	}

	var snapshot ledger.Version
	if in.Source.Snapshot {
		snapshot = files.Last(ledger.Applied)
	}
	counts.BytesTotal = in.Listing.bytes()
	for _, file := range in.Listing.Files {
		e := files.Entry(file.Path)
		switch latest := e.Latest(); {
		case in.Mode.readsAll() || (latest.Exists() && p.stale(latest, snapshot)):
			p.Deliveries = append(p.Deliveries, Delivery{File: file, Reread: true})
		case sameStamp(file, latest):
			files.ClearUnread(file.Path)
			// After a lost connection, what this run has committed is already counted as read.
			if latest.RunID != in.RunID {
				counts.FilesUnchanged++
			}
		case p.tooOld(file, e):
			p.skip(file)
		default:
			p.Deliveries = append(p.Deliveries, Delivery{File: file})
		}
	}
	p.sort(p.Deliveries)
}

// sameStamp reports whether the folder vouches that a file still has a version's content.
func sameStamp(file ledger.File, v ledger.Version) bool {
	return file.Stamp != "" && file.Stamp == v.Stamp
}

// stale reports whether a version must be read again though its file is
// unchanged. Snapshot is the applied one, if the source has snapshots.
func (p *Plan) stale(v, snapshot ledger.Version) bool {
	if v.State == ledger.Superseded {
		// The snapshot that superseded it has been withdrawn.
		return !snapshot.Exists() || ledger.ByPath(v, snapshot) > 0
	}
	return v.Fingerprint != p.settings.Fingerprint || (v.Skipped > 0 && p.in.Window.Backfilled(v.Floor) != v.Floor)
}

// tooOld reports whether strategy file_time leaves a new or changed file unread.
func (p *Plan) tooOld(file ledger.File, e ledger.Entry) bool {
	if latest := e.Latest(); p.in.Source.Strategy != schema.StrategyFileTime || e.Due() || (latest.Exists() && latest.Stamp == "") {
		return false
	}
	oldest := p.in.Window.FloorBelow(p.in.Window.StartValue())
	return oldest.Valid && file.Modified.UnixMicro() < oldest.V
}

// skip counts a file in every run, but its lateness only in the first.
func (p *Plan) skip(file ledger.File) {
	start := &p.Start
	start.Record.Counts.FilesSkipped++
	if start.planned.Entry(file.Path).Unread.State == ledger.Skipped {
		return
	}
	// Files from before a watermark.json were another pipeline's, and are not late.
	if start.Control.Mark.Set {
		p.in.Window.Observe(&start.skipped, file.Modified.UnixMicro())
	}
	start.planned.SetUnread(ledger.Version{Path: file.Path, State: ledger.Skipped, Size: file.Size, RunID: p.in.RunID, At: p.in.Started})
}

// sort puts deliveries in file order. Snapshots go last to first, so that only one of them need be stored.
func (p *Plan) sort(deliveries []Delivery) {
	slices.SortFunc(deliveries, func(a, b Delivery) int { return schema.ComparePaths(a.File.Path, b.File.Path) })
	if p.in.Source.Snapshot {
		slices.Reverse(deliveries)
	}
}
