package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// Audit is what a transaction adds to the record of the past.
type Audit struct {
	Endings []ledger.Ending
	Losses  []Loss
	// ForgetKeys is set if the keys on record are those of another key.
	ForgetKeys bool
}

// Loss asks for the keys that have fewer rows in the versions New than in those that they replace.
type Loss struct {
	// Entries holds the entry of each old version's ending, by the version's ID.
	Entries map[int64]int64
	New     []int64
	// Kept has further rows of a snapshot that is a patch. Only those that share a key with an old row matter.
	Kept []int64
	// ByRank is set if the versions are those of several paths, which their rows' ranks tell apart.
	ByRank bool

	// rows counts those of the old versions, and moved is set unless they are sure to have the rank of the new one.
	rows  int64
	moved bool
}

// InOrder reports whether the greater of two old versions' numbers always has the later entry. Patches can upset that.
func (l Loss) InOrder() bool {
	return slices.IsSortedFunc(slices.Sorted(maps.Keys(l.Entries)), func(x, y int64) int { return cmp.Compare(l.Entries[x], l.Entries[y]) })
}

// maxLostRows bounds the memory that the keys of combined losses take.
const maxLostRows = 100_000

// combine joins the losses of rewritten files, so that they take few queries.
func combine(losses []*Loss) (combined []Loss) {
	open := -1
	for _, loss := range losses {
		if len(loss.Entries) == 0 {
			continue // It is a patch that removes no row.
		}
		if loss.moved {
			combined = append(combined, *loss)
		} else if open < 0 || len(combined[open].Entries) >= MaxTogether || combined[open].rows+loss.rows > maxLostRows {
			open, combined = len(combined), append(combined, *loss)
		} else {
			all := &combined[open]
			maps.Copy(all.Entries, loss.Entries)
			all.New, all.rows, all.ByRank = append(all.New, loss.New...), all.rows+loss.rows, true
		}
	}
	return combined
}

// Audit works out which contents cease to count, once the reading has ended. It
// also gives the versions that were only read again their origins, so it is
// called once, and before [Batch.Commit].
func (b *Batch) Audit() (a Audit) {
	if b.group.Trial {
		return a
	}
	stored, next := b.before.Control.Settings, b.plan.settings
	a.ForgetKeys = stored.Exist() && (!slices.Equal(stored.Key, next.Key) || !stored.HasKeyOf(next))

	was, now := b.before.Ledger.Changes(b.Ledger)
	heirs, fresh := b.followRereads(was, now)
	rewritten := map[string]bool{}
	for _, v := range fresh {
		rewritten[v.Path] = true
	}
	last := b.lastSnapshot()
	var losses []*Loss
	byGroup := map[string]*Loss{}
	for _, v := range was {
		heir, stays := heirs[v.ID]
		if v.Hash == "" || heir.State == ledger.Applied || heir.State == v.State {
			continue
		}
		state := ledger.Withdrawn
		if rewritten[v.Path] && !stays {
			state = ledger.Replaced
		} else if stays || (b.mode.Kind != Withdraw && b.plan.supersedes(last, v.Path)) {
			state = ledger.Superseded
		}
		ending := b.end(v, state, last)
		if a.Endings = append(a.Endings, ending); !b.mayLoseKeys(v, state) {
			continue
		}
		// A snapshot's keys may move between its parts, so those are compared all at once.
		group := v.Path
		if b.source.Snapshot {
			group = ""
		}
		loss := byGroup[group]
		if loss == nil {
			loss = &Loss{Entries: map[int64]int64{}, New: b.successors(v, last)}
			byGroup[group], losses = loss, append(losses, loss)
		}
		for _, id := range b.leavingRows(v.ID) {
			loss.Entries[id] = ending.Entry
		}
		loss.rows += v.Accepted
		loss.moved = loss.moved || len(loss.New) == 0 || b.Ledger.Entry(v.Path).Latest().Rank != v.Rank
	}
	if loss := byGroup[""]; loss != nil {
		loss.Kept = b.keptRows()
	}
	a.Losses = combine(losses)
	for _, v := range fresh {
		if v.State == ledger.Superseded && v.Hash != "" {
			a.Endings = append(a.Endings, b.end(v, ledger.Superseded, last))
		}
	}
	return a
}

// end describes a version that reaches a state. Last is the snapshot that counts, if any does.
func (b *Batch) end(v ledger.Version, state ledger.State, last ledger.Snapshot) ledger.Ending {
	e := ledger.EndingOf(v, state)
	if e.Entry = b.Ledger.NewID(); state == v.State && b.Stored(v) {
		return e // An earlier run superseded it, and a full reload merely drops it from the ledger.
	}
	if e.RunID, e.At = b.plan.in.RunID, b.plan.in.Started; state == ledger.Superseded {
		e.Successor = last.Path()
	}
	return e
}

// mayLoseKeys reports whether the keys that lose rows with a version are worth storing. They
// are not if the key comes from the file's name, since each snapshot then loses all of the one before.
func (b *Batch) mayLoseKeys(v ledger.Version, state ledger.State) bool {
	byName := slices.ContainsFunc(b.source.Columns, func(c schema.Column) bool {
		return (c.From == schema.OriginFile || c.FromFile != "") && slices.Contains(b.source.Key, c.Name)
	})
	return v.State == ledger.Applied && v.Accepted > 0 && (!byName || state != ledger.Superseded)
}

// followRereads finds the changed versions whose content stays in the ledger,
// and returns what each has become, by its old ID. The other new versions are fresh.
func (b *Batch) followRereads(was, now []ledger.Version) (heirs map[int64]ledger.Version, fresh []ledger.Version) {
	type content struct{ path, hash string }
	known := map[content]ledger.Version{}
	for _, v := range was {
		known[content{v.Path, v.Hash}] = v
	}
	heirs = map[int64]ledger.Version{}
	for _, v := range now {
		old, found := known[content{v.Path, v.Hash}]
		if !found {
			fresh = append(fresh, v)
			continue
		}
		if old.ID != v.ID {
			v.First = old.Origin()
			b.Ledger.Update(v)
		}
		heirs[old.ID] = v
	}
	return heirs, fresh
}

func (b *Batch) lastSnapshot() ledger.Snapshot {
	if !b.source.Snapshot {
		return nil
	}
	return b.Ledger.AppliedSnapshot(b.plan.order)
}

// successors returns the applied versions that take an old one's place.
func (b *Batch) successors(old ledger.Version, last ledger.Snapshot) []int64 {
	if b.source.Snapshot {
		return ledger.IDs(last)
	}
	if latest := b.Ledger.Entry(old.Path).Latest(); latest.ID > old.ID {
		return []int64{latest.ID}
	}
	return nil
}
