package plan

import (
	"fmt"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// guarded reports whether a source holds a file that would remove most of the rows that it stands for.
func guarded(source *schema.Source) bool {
	return source.Rewrites == schema.RewritesGuarded && !source.Appends()
}

// Baseline returns the version whose keys a new one must be compared with, or
// the zero value if the new one is not guarded.
func (b *Batch) Baseline(next ledger.Version) ledger.Version {
	if !guarded(b.source) || next.State != ledger.Applied {
		return ledger.Version{}
	}
	var old ledger.Version
	switch {
	case b.forgettable.Exists() && ledger.ByPath(next, b.forgettable) > 0:
		old = b.forgettable
	case b.mode.ForgetMissing || b.mode.Kind == Withdraw || b.before.Migration.Rebuild == migrate.LoseVersions:
	case b.source.Snapshot:
		old = b.snapshot
	default:
		old = b.Ledger.Entry(next.Path).Latest()
	}
	if old.State != ledger.Applied || old.Accepted == 0 || old.Hash == next.Hash {
		return ledger.Version{}
	}
	return old
}

// Guard judges a new version by how many keys its baseline had, and how many
// of them it drops. It returns nil if the version may be applied.
func (b *Batch) Guard(had, dropped int64) *ledger.Hold {
	if had == 0 || 2*dropped <= had {
		return nil
	}
	reason := "this rewrite drops %d of the file's %d keys; set rewrites: replace if it corrects the earlier version, " +
		"or rewrites: append if each version holds new changes"
	if b.source.Snapshot {
		reason = "this snapshot would delete %d of the table's %d rows; set rewrites: replace if it is complete"
	}
	return &ledger.Hold{Cause: ledger.Guarded, Reason: fmt.Sprintf(reason, dropped, had)}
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
	}
	// The rebuild has dropped the history that the guard compares with.
	return b.before.Migration.Rebuild == migrate.LoseVersions && !b.mode.ForgetMissing && guarded(b.source) &&
		(len(e.Read) > 0 || b.source.Snapshot)
}
