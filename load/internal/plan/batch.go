package plan

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// Group is the work of one transaction.
type Group struct {
	Deliveries []Delivery
	// Backlog is left for later transactions.
	Backlog []Delivery
	// Trial asks only whether the database takes the rows, and is rolled back.
	Trial bool
	// Sample, if set, limits a trial to these lines of its one file.
	Sample ledger.Lines
}

// Batch keeps the books of one transaction. For each delivery the caller asks
// [Batch.Begin] whether to parse it, and then reports with [Batch.Accept],
// [Batch.Hold] or [Batch.Gone]. It ends with [Batch.EndReading], [Batch.Merge]
// and [Batch.Commit].
type Batch struct {
	// Ledger is the one that results.
	Ledger *ledger.Ledger
	// Window decides which rows are too old.
	Window ledger.Window
	// Sample, if set, holds the only lines to stage.
	Sample ledger.Lines
	// Unopened lists the loaded, unchanged files that could not be opened to be read again.
	Unopened []string
	// Moved are the applied versions whose rows need their new rank.
	Moved []ledger.Version

	plan   *Plan
	source *schema.Source
	mode   Mode
	before State
	group  Group
	ranks  map[string]int64

	// snapshot is the one that counts so far; those before it are superseded.
	snapshot ledger.Version
	// forgettable is the applied snapshot while --forget-missing lets an earlier
	// one take its place. Its file is still there, so later ones are guarded against it.
	forgettable ledger.Version

	// accepted holds, by the ID of each version that was accepted, the path's version before it.
	accepted map[int64]ledger.Version
	// displaced lists the snapshots that were accepted, and then superseded in this same batch.
	displaced []int64
	// judgedAgainst holds, by path, the snapshot that each was last compared with.
	judgedAgainst map[string]string
	reconsidered  map[string]Delivery

	counts     Counts
	arrivals   ledger.Arrivals
	newContent bool
	findings   Findings
}

// NewBatch begins a transaction's books. It leaves the state as it is.
func (p *Plan) NewBatch(before State, group Group) *Batch {
	b := &Batch{
		Ledger: before.planned.Clone(), plan: p, source: p.in.Source, mode: p.in.Mode, Window: p.in.Window,
		before: before, group: group, arrivals: before.skipped, Sample: group.Sample, accepted: map[int64]ledger.Version{},
		judgedAgainst: map[string]string{}, reconsidered: map[string]Delivery{},
	}
	if b.source.Snapshot {
		last := b.Ledger.Last(ledger.Applied)
		if b.mode.Kind != FullReload || !b.mode.ForgetMissing {
			b.snapshot = last
		} else if _, listed := p.in.Listing.find(last.Path); listed && before.Migration.Rebuild != migrate.LoseVersions {
			b.forgettable = last
		}
	}
	paths := make([]string, len(group.Deliveries))
	for i, d := range group.Deliveries {
		paths[i] = d.File.Path
	}
	b.ranks, b.Moved = b.Ledger.Rank(paths)
	return b
}

// NeedsHash reports whether [Batch.Begin] must know the file's hash, because
// its stamp cannot tell whether it has changed.
func (b *Batch) NeedsHash(d Delivery) bool {
	e := b.Ledger.Entry(d.File.Path)
	latest := e.Latest()
	if e.Unread.Hash != "" && sameStamp(d.File, e.Unread) {
		return false
	}
	return d.Hold != nil || b.mayInheritHold(e) ||
		(!b.holdStands(d.File, e) && latest.Exists() && !sameStamp(d.File, latest) && !b.mode.readsAll() && d.File.Size == latest.Size)
}

// Begin returns the version to read the file as. If there is no need to parse
// it, Begin settles the file, and returns false.
func (b *Batch) Begin(d Delivery, hash string) (next ledger.Version, parse bool) {
	e := b.Ledger.Entry(d.File.Path)
	latest := e.Latest()
	if hash == "" && sameStamp(d.File, e.Unread) {
		hash = e.Unread.Hash
	}
	same := sameStamp(d.File, latest) || (hash != "" && hash == latest.Hash)
	switch {
	case b.holdStands(d.File, e):
		return next, false
	case b.mayInheritHold(e) && hash == e.Unread.Hash:
		b.Hold(d.File, e.Unread.Hold, hash)
		return next, false
	case d.Hold != nil:
		b.Hold(d.File, *d.Hold, hash)
		return next, false
	case same && !d.Reread:
		latest.Stamp = d.File.Stamp
		b.Ledger.Update(latest)
		b.Ledger.ClearUnread(latest.Path)
		b.counts.FilesUnchanged++
		b.newContent = b.newContent || b.resent(d.File, latest)
		return next, false
	}

	next = b.newVersion(d.File.Path, ledger.Applied)
	next.ID, next.Rank, next.Stamp, next.Floor = b.Ledger.NewID(), b.ranks[next.Path], d.File.Stamp, b.Window.FloorBelow(b.markFor(e))
	if same && next.Floor.Valid {
		// The same content must yield at least the rows that it did before.
		next.Floor = b.Window.Backfilled(latest.Floor)
	}
	if b.snapshot.Exists() && ledger.ByPath(next, b.snapshot) < 0 {
		next.State = ledger.Superseded
	}
	return next, true
}

// resent reports whether a file is the applied snapshot, delivered again. Its
// content may be the same, but it is news that the table still looks like this.
func (b *Batch) resent(file ledger.File, v ledger.Version) bool {
	return b.source.Snapshot && v.State == ledger.Applied && file.Modified.After(b.before.Control.LastContent)
}

func (b *Batch) newVersion(path string, state ledger.State) ledger.Version {
	return ledger.Version{Path: path, State: state, Fingerprint: b.plan.settings.Fingerprint, RunID: b.plan.in.RunID, At: b.plan.in.Started}
}

// markFor returns the mark that new content of a file is judged against, if any is.
func (b *Batch) markFor(e ledger.Entry) ledger.Floor {
	switch {
	case b.mode.readsAll() || b.source.Strategy != schema.StrategyWatermark:
		return ledger.Floor{}
	case e.Due():
		return e.Unread.Floor
	}
	return b.Window.StartValue()
}

// Reading is what a file turned out to hold.
type Reading struct {
	// Version is the one from [Batch.Begin], with its hash, size, counts and notices.
	Version  ledger.Version
	Arrivals ledger.Arrivals
	Findings Findings
}

// Accept puts a version that was read whole into the ledger.
func (b *Batch) Accept(file ledger.File, r Reading) {
	next := r.Version
	replaced := b.Ledger.Entry(file.Path).Latest()
	same := replaced.Hash == next.Hash
	b.accepted[next.ID] = replaced
	if b.source.Snapshot && next.State == ledger.Applied {
		for _, v := range b.Ledger.InState(ledger.Applied) {
			v.State = ledger.Superseded
			if b.Ledger.Update(v); b.Staged(v) {
				b.displaced = append(b.displaced, v.ID)
			}
		}
		b.snapshot = next
	}
	b.Ledger.Add(next, same || !b.source.Appends())

	if b.source.Strategy == schema.StrategyFileTime {
		b.Window.Observe(&r.Arrivals, file.Modified.UnixMicro())
	}
	if same || b.mode.readsAll() || b.source.Snapshot {
		r.Arrivals.Late, r.Arrivals.Worst = 0, 0 // Old rows that come again are not late.
	}
	if next.State == ledger.Superseded && !same && b.snapshot.RunID != next.RunID {
		r.Findings.outranked = append(r.Findings.outranked, file.Path)
	}
	r.Findings.notice(next.Path, next.Notices...)
	b.arrivals, b.findings = b.arrivals.Plus(r.Arrivals), b.findings.plus(r.Findings)
	b.newContent = b.newContent || !same || b.resent(file, next)
	b.counts.FilesRead++
	b.counts.RowsRead += next.Accepted + next.Rejected + next.Skipped
	b.counts.RowsRejected += next.Rejected
	b.counts.RowsSkipped += next.Skipped
}

// Staged reports whether this batch has accepted a version.
func (b *Batch) Staged(v ledger.Version) bool {
	_, staged := b.accepted[v.ID]
	return staged
}

// note adds a notice to a path's latest version.
func (b *Batch) note(path string, notice csvfile.Notice) {
	v := b.Ledger.Entry(path).Latest()
	v.Notices = append(slices.Clone(v.Notices), notice)
	b.Ledger.Update(v)
	b.findings.notice(path, notice)
}

// EndReading follows the last delivery. It refuses a full reload or a
// withdrawal that would lose rows unasked.
func (b *Batch) EndReading() error {
	b.supersedeHeld()
	switch {
	case b.group.Trial:
	case b.mode.Kind == FullReload:
		return b.forgetUnread()
	case b.mode.Kind == Withdraw && len(b.group.Deliveries) > 0 && !b.snapshot.Exists() && !b.mode.ForgetMissing:
		return refuseEmptying(b.mode.File, b.group.Deliveries[0].File.Path)
	}
	return nil
}

// forgetUnread drops the versions that a full reload did not read, if it may.
func (b *Batch) forgetUnread() error {
	unread := b.Ledger.Where(func(v ledger.Version) bool { return v.ID <= b.before.Ledger.LastID() && v.WasRead() })
	lost := slices.DeleteFunc(slices.Clone(unread), func(v ledger.Version) bool { return !decidesRows(b.source, v) })
	if len(lost) > 0 && !b.mode.ForgetMissing {
		return b.plan.refuseLoss(lost)
	}
	b.findings.forgotten = lost
	for _, v := range unread {
		b.Ledger.Remove(v)
	}
	return nil
}

func describeLoss(lost []ledger.Version) string {
	var rows int64
	for _, v := range lost {
		rows += v.Accepted
	}
	return fmt.Sprintf("%s of %s that cannot be read again (gone, held or since appended to), first %s",
		words.PluralUngrouped(rows, "row"), words.PluralUngrouped(len(lost), "file version"), lost[0].Path)
}

// refuseLoss offers --forget-missing only where a reload is the one way on.
func (p *Plan) refuseLoss(lost []ledger.Version) error {
	if !p.in.Stored.Migration.NeedsReload {
		return refusal.Errorf("a full reload would lose %s: to make the table agree with the history, run tidemark repair %s, which needs no file; "+
			"tidemark withdraw takes a file's rows out", describeLoss(lost), p.in.Source.Name)
	}
	return refusal.Errorf("a full reload would lose %s: restore the files that are gone or held, or add --forget-missing to keep only what the folder holds now",
		describeLoss(lost))
}
