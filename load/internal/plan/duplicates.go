package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/patch"
	"github.com/tidemark/tidemark/schema"
)

const noticeDuplicates = "duplicate_keys"

// Ties describes the rows of one file version that lose to a later line with
// the same key and sequence_by. In a zip, only rows of one member tie.
type Ties struct {
	Version int64
	Merged  int64
	// Loser is the first stored line that differs from its winner, or 0 if none does.
	Loser, Winner int64
}

// mayTie reports whether a version's ties can and should be counted.
func (b *Batch) mayTie(v ledger.Version) bool {
	unique := keyedBy(b.source, schema.OriginFile) && keyedBy(b.source, schema.OriginLine)
	return (v.State == ledger.Applied || b.KeepsRows(v)) && v.Accepted > 1 && b.Sample.Len() == 0 && !unique
}

// TiesMayHold reports whether [Batch.JudgeTies] must see a version before it is accepted.
func (b *Batch) TiesMayHold(v ledger.Version) bool {
	return b.source.DuplicateKeys == schema.DuplicateKeysHold && b.mayTie(v)
}

// JudgeTies returns nil if a version with these ties may be applied.
func (b *Batch) JudgeTies(v ledger.Version, t Ties) *ledger.Hold {
	if t.Loser == 0 {
		return nil
	}
	member, line := v.Place(t.Loser)
	return &ledger.Hold{Cause: ledger.Malformed, Member: member, Line: line, Reason: describeTie(b.source, v, t) +
		", and duplicate_keys is hold; remove one, add the column that tells them apart to key or sequence_by, or set duplicate_keys: last"}
}

// NeedTies returns the accepted versions whose ties [Batch.CountTies] needs.
func (b *Batch) NeedTies() []ledger.Version {
	return b.NeedTiesOf(b.Ledger.WhereChanged(b.renewedRows))
}

// NeedTiesOf returns those of them among some versions.
func (b *Batch) NeedTiesOf(staged []ledger.Version) []ledger.Version {
	if b.group.Trial || b.mode.Kind == Verify {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(staged), func(v ledger.Version) bool { return !b.mayTie(v) })
}

// KnownTies returns the ties that were found while some versions were read, and the versions to ask the database about.
func (b *Batch) KnownTies(versions []ledger.Version) (known []Ties, unknown []ledger.Version) {
	for _, v := range versions {
		if t := b.ties[v.ID]; t == nil {
			unknown = append(unknown, v)
		} else if t.Merged > 0 {
			known = append(known, *t)
		}
	}
	return known, unknown
}

// CountTies counts the merged rows, and warns of those that differ from their winner.
// Stored rows cannot be held, so it refuses those that duplicate_keys would hold.
func (b *Batch) CountTies(all []Ties) error {
	if len(all) == 0 {
		return nil
	}
	staged := map[int64]ledger.Version{}
	for _, v := range b.Ledger.WhereChanged(b.renewedRows) {
		staged[v.ID] = v
	}
	for _, t := range all {
		b.counts.RowsMerged += t.Merged
		v := staged[t.Version]
		if v.Storage.Digest != (patch.Digest{}) {
			v.Storage.Merged = t.Merged
			b.Ledger.Update(v)
		}
		if hold := b.JudgeTies(v, t); hold != nil && b.TiesMayHold(v) && !b.Staged(v) {
			return refusal.Errorf("--keep-missing cannot take the stored rows through the edit: %s", hold.At(v.Path))
		}
		if t.Loser != 0 && b.source.DuplicateKeys == schema.DuplicateKeysWarn {
			b.noteOn(v, tieNotice(b.source, v, t))
		}
	}
	return nil
}

func tieNotice(source *schema.Source, v ledger.Version, t Ties) csvfile.Notice {
	member, _ := v.Place(t.Loser)
	return csvfile.Notice{Kind: noticeDuplicates, Member: member, Message: fmt.Sprintf(
		"%s, so only the later counts (%d merged in all); if both are meant, add the column that tells them apart to key; "+
			"otherwise set duplicate_keys: last, or hold", describeTie(source, v, t), t.Merged)}
}

// TieNoticeAt returns the place of a version's notice of its own ties, or -1.
func TieNoticeAt(v ledger.Version) int {
	return slices.IndexFunc(v.Notices, func(n csvfile.Notice) bool {
		return n.Kind == noticeDuplicates && strings.HasPrefix(n.Message, "lines ")
	})
}

// Retie brings that notice up to date, given the ties that are left after an erasure.
func Retie(source *schema.Source, v ledger.Version, left []Ties) ledger.Version {
	var now []csvfile.Notice
	if i := slices.IndexFunc(left, func(t Ties) bool { return t.Version == v.ID && t.Loser != 0 }); i >= 0 {
		now = append(now, tieNotice(source, v, left[i]))
	}
	at := TieNoticeAt(v)
	v.Notices = slices.Concat(v.Notices[:at], now, v.Notices[at+1:])
	return v
}

func describeTie(source *schema.Source, v ledger.Version, t Ties) string {
	same := "key"
	if len(source.SequenceBy) > 0 {
		same = "key and sequence_by"
	}
	_, loser := v.Place(t.Loser)
	_, winner := v.Place(t.Winner)
	return fmt.Sprintf("lines %d and %d differ but have the same %s", loser, winner, same)
}
