package plan

import (
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
)

// Hold leaves a file unapplied. The hash is its content's if the reason lies in
// what the file would do to the table, and is otherwise empty.
func (b *Batch) Hold(file ledger.File, why ledger.Hold, hash string) {
	e := b.Ledger.Entry(file.Path)
	if latest := e.Latest(); why.Cause == ledger.Unreadable && sameStamp(file, latest) {
		// It is loaded and unchanged, and so is left as an archived file would be.
		b.Ledger.ClearUnread(file.Path)
		b.counts.FilesUnchanged++
		b.Unopened = append(b.Unopened, file.Path)
		return
	}
	v := b.newVersion(file.Path, ledger.Held)
	v.Size, v.Stamp, v.Hash, v.Floor, v.Hold = file.Size, file.Stamp, hash, b.markFor(e), why
	v.Hold.Basis = b.basis(v)
	b.Ledger.SetUnread(v)
}

// Gone is for a file that left the folder after it was listed.
func (b *Batch) Gone(path string) {
	b.findings.vanish(b.Ledger.Entry(path).Unread)
	b.Ledger.ClearUnread(path)
}

// basis stands for what a held version's verdict depends on besides the file.
// It is empty if the verdict may change although nothing here does.
func (b *Batch) basis(held ledger.Version) string {
	if !b.mode.Routine() {
		return ""
	}
	switch held.Hold.Cause {
	case ledger.Malformed:
		return digestOf(b.plan.sourceDigest, b.plan.settings.Fingerprint)
	case ledger.Guarded:
		held.State = ledger.Applied
		if old := b.Baseline(held); old.Exists() && (!b.source.Snapshot || ledger.ByPath(held, old) >= 0) {
			return digestOf(b.plan.sourceDigest, b.plan.settings.Fingerprint, old.Hash, old.Fingerprint)
		}
	case ledger.Unreadable, ledger.Unsteady, ledger.Violation:
	}
	return ""
}

// holdStands reports whether a held file is sure to be held again, so that it need not be opened.
func (b *Batch) holdStands(file ledger.File, e ledger.Entry) bool {
	return e.Unread.Hold.Basis != "" && sameStamp(file, e.Unread) && e.Unread.Hold.Basis == b.basis(e.Unread)
}

// supersedeHeld lets go of the bad snapshots that come before the applied one, since they could change nothing.
func (b *Batch) supersedeHeld() {
	if !b.snapshot.Exists() || !b.mode.loads() {
		return
	}
	for _, held := range b.Ledger.InState(ledger.Held) {
		if isFolder(held.Path) || ledger.ByPath(held, b.snapshot) >= 0 {
			continue
		}
		if before := b.Ledger.Entry(held.Path).Latest(); !before.Exists() || before.Hash != "" || before.Stamp != held.Stamp {
			b.findings.passedOver = append(b.findings.passedOver, held)
		}
		ranks, moved := b.Ledger.Rank([]string{held.Path})
		v := b.newVersion(held.Path, ledger.Superseded)
		v.ID, v.Rank, v.Size, v.Stamp = b.Ledger.NewID(), ranks[held.Path], held.Size, held.Stamp
		b.Ledger.Add(v, true)
		b.Moved = append(b.Moved, moved...)
	}
}

// mayInheritHold reports whether the last run's verdict on a file stands if its
// content is unchanged, because this run has no way to test it again.
func (b *Batch) mayInheritHold(e ledger.Entry) bool {
	held := e.Unread
	switch {
	case held.State != ledger.Held || held.Hash == "":
		return false
	case b.mode.Kind == Verify:
		// Only a merge can tell what the database takes.
		return held.Hold.Cause == ledger.Violation && held.Fingerprint == b.plan.settings.Fingerprint
	case held.Hold.Cause != ledger.Guarded || b.Staged(b.snapshot):
		return false // The database can be asked again, and a new snapshot can be compared with.
	}
	// The rebuild has dropped the history that the guard compares with.
	return b.before.Migration.Rebuild == migrate.LoseVersions && !b.mode.ForgetMissing && guarded(b.source) &&
		(len(e.Read) > 0 || b.source.Snapshot)
}
