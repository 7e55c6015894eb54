package plan

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/carry"
	"github.com/tidemark/tidemark/load/internal/ledger"
)

// This file takes the past snapshots of a source with scd2 through an edit of the
// manifest. Each is put together from the table of changes, converted, and spliced in again.

// Replay says where the rows of such a snapshot are.
type Replay struct {
	// Was is its time before the edit.
	Was time.Time
	// Overwritten is set if the ledger no longer has it. [Splice.Parts] is then a later version of its file.
	Overwritten bool
}

// SavesPast reports whether the table of changes must be copied before the batch touches it.
func (b *Batch) SavesPast() bool {
	migration := b.before.Migration
	return keepsPast(b.source) && !b.group.Trial && len(migration.CarryPast.Stored) > 0 &&
		(b.mode.KeepMissing || len(migration.CarryPast.Added) > 0 && !migration.NewChanges)
}

// PastSaved takes whether any row of the copy has rescued values.
func (b *Batch) PastSaved(rescued bool) { b.pastRescued = rescued }

// PastConverter returns what converts the rows of a [Replay].
func (b *Batch) PastConverter() (*carry.Converter, error) {
	return carry.New(b.source, b.before.Migration.CarryPast, b.mode.KeepMissing)
}

// carryPast books the splices of the snapshots that follow an edit without their files.
func (b *Batch) carryPast() error {
	if !keepsPast(b.source) || b.group.Trial {
		return nil
	}
	converted := map[int64]bool{}
	for _, v := range b.ToCarry() {
		converted[v.ID] = true
	}
	if len(converted) == 0 && !b.mode.KeepMissing && !b.SavesPast() {
		return nil
	}
	was := map[time.Time]ledger.Snapshot{}
	for _, v := range b.before.planned.Where(onTimeline) {
		was[v.Date.UTC()] = append(was[v.Date.UTC()], v)
	}
	b.replayOverwritten(was)

	anew := b.mode.KeepMissing && b.before.Migration.NewChanges
	for _, parts := range b.snapshotsRead() {
		stored := slices.DeleteFunc(slices.Clone(parts), b.Staged)
		inHistory := !slices.ContainsFunc(parts, func(v ledger.Version) bool { return v.State != ledger.Applied && !b.needsHistory(v) })
		dated := slices.IndexFunc(stored, onTimeline)
		switch {
		case len(stored) == 0:
		case inHistory:
			if anew || slices.ContainsFunc(parts, func(v ledger.Version) bool { return converted[v.ID] }) {
				b.splice(parts, nil)
			}
		case dated < 0:
		case slices.Equal(ledger.IDs(parts), ledger.IDs(ledger.SnapshotOf(b.plan.order, was[stored[dated].Date.UTC()]...))):
			if b.outdated(parts) {
				b.date(parts, b.book(parts, b.dateOf(parts), &Replay{Was: parts[0].Date}))
			}
		case anew:
			return refuseReplay(stored[dated].Path, "the edit changes which files are one snapshot with it, and past snapshots are not stored file by file")
		}
	}
	return nil
}

// snapshotsRead returns the ledger's snapshots, in file order.
func (b *Batch) snapshotsRead() (all []ledger.Snapshot) {
	read := b.Ledger.Where(func(v ledger.Version) bool { return v.WasRead() && v.Hash != "" })
	for _, v := range ledger.SnapshotOf(b.plan.order, read...) {
		if n := len(all); n == 0 || !b.plan.order.SameSnapshot(all[n-1].Path(), v.Path) {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], v)
	}
	return all
}

// outdated reports whether the edit may change a past snapshot's rows. No parts stand for one that was overwritten.
func (b *Batch) outdated(parts ledger.Snapshot) bool {
	switch migration := b.before.Migration; {
	case !b.SavesPast():
		return false
	case b.mode.KeepMissing:
		return !parts.Exists() || len(migration.CarryPast.Added) > 0 || slices.ContainsFunc(parts, b.edited)
	default:
		rescued := slices.ContainsFunc(parts, func(v ledger.Version) bool { return carry.HasRescued(v.Notices) })
		layout := migration.CarryPast
		layout.Departed = migration.Carry.Departed
		return carry.Fills(b.source, layout, rescued || !parts.Exists() && b.pastRescued)
	}
}

// replayOverwritten is for a source without file_date. Each earlier version of
// a name belongs to the next snapshot that the ledger had, and those are in was.
func (b *Batch) replayOverwritten(was map[time.Time]ledger.Snapshot) {
	if inParts(b.source) || b.before.Control.Settings.FileDate.Pattern != "" || !b.outdated(nil) {
		return
	}
	owners, known := datesOf(b.before.planned), datesOf(b.Ledger)
	for _, at := range inOrder(slices.Concat(b.plan.in.Stored.Timeline, owners)) {
		owner := was[owners.after(at.Add(-time.Nanosecond)).UTC()]
		_, inLedger := slices.BinarySearchFunc(known, at, time.Time.Compare)
		if !inLedger && owner.Exists() && b.Ledger.Entry(owner.Path()).Latest().Exists() {
			b.book(owner, at, &Replay{Was: at, Overwritten: true})
		}
	}
}

// Replayed is what a [Replay] came to.
type Replayed struct {
	// File has converted the rows. It is nil if there were none.
	File *carry.File
	Rows int64
	// Tied is set if rows that differ now have the same key and sequence_by.
	Tied bool
	// Erasures is set if keys have been erased, which may be why rows are missing.
	Erasures bool
}

// ReplayMayTie reports whether [Replayed.Tied] has to be found out.
func (b *Batch) ReplayMayTie() bool { return b.before.Migration.CarryPast.Reordered }

const noticeLosers = "past_losers"

// EndReplay refuses a snapshot whose stored rows cannot tell what its file would give now.
func (b *Batch) EndReplay(s Splice, r Replayed) error {
	first := s.Parts[0].Path
	var doubts []csvfile.Notice
	if r.File != nil {
		doubts = r.File.Doubts()
	}
	switch lost := s.Parts.Rows() - r.Rows; {
	case r.Tied:
		return refuseReplay(first, "some of its rows would now have the same key, and a past snapshot is stored without the lines that say which is later")
	case !b.before.Migration.CarryPast.Regrouped:
	case s.Replay.Overwritten || lost > 0 && r.Erasures:
		doubts = append(doubts, csvfile.Notice{Kind: noticeLosers, Message: "of a past snapshot only the row that won each key is stored, " +
			"so the scd2 table lacks any others that would count after the edit"})
	case lost > 0:
		return refuseReplay(first, fmt.Sprintf("%s of it lost to others of their key or were deletes, and of a past snapshot only the winners are stored",
			words.PluralUngrouped(lost, "row")))
	}
	if s.Replay.Overwritten {
		b.findings.noticeOnce(first, doubts...)
		return nil
	}
	b.findings.notice(first, doubts...)
	for i, part := range s.Parts {
		v := b.Ledger.Entry(part.Path).Latest()
		if v.Fingerprint = carriedFingerprint; r.File != nil {
			v.Notices = r.File.Revise(v.Notices)
		}
		if n := len(doubts); i == 0 && n > 0 && !slices.Contains(v.Notices, doubts[n-1]) {
			v.Notices = append(slices.Clone(v.Notices), doubts[n-1])
		}
		b.Ledger.Update(v)
	}
	return nil
}

func refuseReplay(path, why string) error {
	return refusal.Errorf("--keep-missing cannot take the past snapshot %s through the edit, since %s: restore its files, "+
		"or undo the edit and take it out of the scd2 table with tidemark withdraw", path, why)
}
