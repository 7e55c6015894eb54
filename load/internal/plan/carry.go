package plan

import (
	"slices"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load/internal/carry"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
)

// This file decides which versions follow an edit of the manifest from the history, since no file gives them again.

// carriedFingerprint matches no manifest, so that a file which comes back is read again.
const carriedFingerprint = "carried"

// keepUnread ends a full reload that keeps the versions which it did not read, as far as they would still count.
func (b *Batch) keepUnread() error {
	migration := b.before.Migration
	for _, v := range b.Ledger.Where(func(v ledger.Version) bool { return b.Stored(v) && v.WasRead() }) {
		latest := b.Ledger.Entry(v.Path).Latest()
		if migration.NeedsReload && v.Hash != "" {
			if why := b.whyNotKept(v, latest); why != "" {
				return refusal.Errorf("--keep-missing cannot take %s from the history, since %s: restore the file, or undo the edit, "+
					"or use --forget-missing to keep only what the folder holds now", v.Path, why)
			}
		}
		switch {
		case !b.source.Appends() && v.ID != latest.ID:
			// The later version now replaces it.
			if b.Ledger.Remove(v); decidesRows(b.source, v) {
				b.findings.forgotten = append(b.findings.forgotten, v)
			}
			continue
		case v.State == ledger.Applied && !b.counted(v):
			v.State = ledger.Superseded
			b.Ledger.Update(v)
		}
		if v.Accepted+v.Rejected > 0 && (b.needsHistory(v) || keepsPast(b.source) && onTimeline(v)) {
			v.Floor = b.asStored(v).Floor // A new type of mark has cleared it.
			b.findings.kept = append(b.findings.kept, v)
			b.findings.keptEdited = b.findings.keptEdited || b.edited(v)
		}
	}
	return nil
}

// whyNotKept says why the history cannot stand in for a version's file after the edit, or is empty.
func (b *Batch) whyNotKept(v, latest ledger.Version) string {
	undated := b.plan.undated(v.Path)
	switch {
	case undated != nil:
		return undated.Error()
	case v.State == ledger.Superseded && v.ID == latest.ID && (v.Accepted > 0 || b.source.Snapshot) && !b.plan.supersedes(b.snapshot, v.Path):
		return "it would now count, and the rows of a snapshot that was superseded are not stored"
	case b.source.Snapshot && !keepsPast(b.source) && onTimeline(v) && !b.counted(v):
		return "the past snapshots that scd2 has stored follow an edit only while scd2 is set"
	case b.source.Snapshot && onTimeline(v) && !b.needsHistory(v) && len(b.before.Migration.CarryPast.Stored) == 0:
		return "the table that had the past snapshots is gone"
	case b.plan.reshuffled[v.Path] && !b.needsHistory(v):
		return "the parts of its snapshot have changed places, and of a past snapshot only the winners are stored"
	case v.Accepted == 0 || !b.needsHistory(v):
	case len(b.before.Migration.Carry.Stored) == 0:
		return "the history's table is gone"
	case !b.source.Appends() && b.asStored(v).Floor.Valid && v.Skipped > 0 && len(b.before.Ledger.Entry(v.Path).Read) > 1:
		return "it would now replace its earlier versions, and the watermark skipped some of its rows"
	case !b.source.Snapshot && len(b.before.moved) > 0 && len(b.source.LaterFiles) > 0 && !GlobsOf(b.source).Matches(v.Path):
		return "no glob gives it a place in the new file order"
	}
	return ""
}

// counted reports whether an applied version would give rows under the manifest as it is now.
func (b *Batch) counted(v ledger.Version) bool {
	return (b.source.Appends() || v.ID == b.Ledger.Entry(v.Path).Latest().ID) &&
		(!b.source.Snapshot || b.plan.order.SameSnapshot(v.Path, b.snapshot.Path()))
}

// needsHistory reports whether the history has a stored version's rows, and they
// are still wanted: for the table, or else for the past of scd2.
func (b *Batch) needsHistory(v ledger.Version) bool {
	return b.asStored(v).State == ledger.Applied &&
		(v.State == ledger.Applied && b.counted(v) || keepsPast(b.source) && !b.group.Trial && v.ID == b.Ledger.Entry(v.Path).Latest().ID)
}

// asStored returns a version that was read as the database has it, or the zero value.
func (b *Batch) asStored(v ledger.Version) ledger.Version {
	read := b.before.Ledger.Entry(v.Path).Read
	if i := slices.IndexFunc(read, func(was ledger.Version) bool { return was.ID == v.ID }); i >= 0 {
		return read[i]
	}
	return ledger.Version{}
}

// edited reports whether a stored version was read by another manifest.
func (b *Batch) edited(v ledger.Version) bool {
	return b.before.Migration.NeedsReload || v.Fingerprint != b.plan.settings.Fingerprint
}

// ToSave returns the versions whose rows must be copied before the migration drops the history.
func (b *Batch) ToSave() []ledger.Version {
	if migration := b.before.Migration; !b.mode.KeepMissing || migration.Rebuild == migrate.NoRebuild || len(migration.Carry.Stored) == 0 {
		return nil
	}
	return b.before.Ledger.InState(ledger.Applied)
}

// ToCarry returns, once the reading has ended, the versions whose stored rows must be converted.
func (b *Batch) ToCarry() []ledger.Version {
	migration := b.before.Migration
	fills := len(migration.Carry.Added) > 0 && migration.Rebuild == migrate.NoRebuild
	if !b.mode.KeepMissing && !fills || len(migration.Carry.Stored) == 0 || b.Sample.Len() > 0 {
		return nil
	}
	// A commit fills the files of its backlog too, since they may leave the folder before their turn.
	leftOut := map[int64]bool{}
	for _, d := range b.group.Backlog {
		for _, part := range d.Parts {
			leftOut[b.Ledger.Entry(part.Path).Latest().ID] = b.group.Trial
		}
	}
	return b.Ledger.Where(func(v ledger.Version) bool {
		switch {
		case v.Accepted == 0 || !b.needsHistory(v) || leftOut[v.ID]:
			return false
		case b.mode.KeepMissing:
			return b.edited(v)
		}
		return carry.Fills(b.source, migration.Carry, carry.HasRescued(v.Notices))
	})
}

// Converter returns what converts the versions of [Batch.ToCarry].
func (b *Batch) Converter() (*carry.Converter, error) {
	return carry.New(b.source, b.before.Migration.Carry, b.mode.KeepMissing)
}

// Carried takes a version, with its new notices, whose rows are staged again.
// The old ones must be in the history under the negative of its ID.
func (b *Batch) Carried(v ledger.Version, doubts []csvfile.Notice) {
	if b.mode.KeepMissing {
		// Its ties are counted again.
		v.Notices = slices.DeleteFunc(slices.Clone(v.Notices), func(n csvfile.Notice) bool { return n.Kind == noticeDuplicates })
	}
	b.converted = append(b.converted, v)
	v.Storage, v.Segments = ledger.Storage{RankLag: v.Storage.RankLag}, nil
	v.Fingerprint, b.carried[v.ID] = carriedFingerprint, true
	b.Ledger.Update(v)
	b.findings.notice(v.Path, doubts...)
}

// renewedRows reports whether all of a version's rows were worked out in this batch, from its file or from the history.
func (b *Batch) renewedRows(v ledger.Version) bool {
	return b.Staged(v) || b.mode.KeepMissing && b.carried[v.ID]
}

// mergeCarried lets the converted rows take the place of the old ones.
func (b *Batch) mergeCarried(m *Merge) {
	if len(b.carried) == 0 {
		return
	}
	stay := map[int64]bool{}
	for _, v := range b.Ledger.Where(func(v ledger.Version) bool { return b.carried[v.ID] }) {
		// A superseded one was converted only for scd2, and is withdrawn already.
		if m.Withdrawn = append(m.Withdrawn, -v.ID); v.State == ledger.Applied {
			m.Added, stay[v.ID] = append(m.Added, v.ID), true
		}
	}
	m.Withdrawn = slices.DeleteFunc(m.Withdrawn, func(id int64) bool { return stay[id] })
}

// warnOfKept says what a full reload took on trust, and what only the files could have told.
func (f Findings) warnOfKept(w *warnings) {
	if len(f.kept) == 0 {
		return
	}
	var rejected, skipped int64
	for _, v := range f.kept {
		if rejected += v.Rejected; v.Floor.Valid {
			skipped += v.Skipped
		}
	}
	caveats := ""
	if f.keptEdited {
		caveats = "; their values were parsed, and their empty cells given defaults, by the manifest of their day"
	}
	if f.keptEdited && rejected > 0 {
		caveats += "; the " + words.PluralUngrouped(rejected, "row") + " rejected then can be judged again only if the files are restored"
	}
	if skipped > 0 {
		caveats += "; the history lacks the " + words.PluralUngrouped(skipped, "row") + " that the watermark skipped"
	}
	w.addf("kept from the history %s%s", describeLoss(f.kept), caveats)
}
