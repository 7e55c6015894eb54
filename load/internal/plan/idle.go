package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/load/internal/migrate"
	"github.com/tidemark/tidemark/schema"
)

// Unchanged reports whether the folder and the manifest are just as a run left
// them when it had nothing more to do.
func Unchanged(source *schema.Source, mode Mode, control Control, found Listing) bool {
	return mode.Routine() && control.Settings.Settled == digest(source, found)
}

// Idle plans a run for which [Unchanged] holds, unless the tables need work.
// It needs no ledger, which takes several times as long to read as the listing.
func Idle(in Input) (*Plan, bool) {
	if len(in.Stored.Migration.DDL()) > 0 {
		return nil, false
	}
	in.Stored.Ledger = ledger.New()
	p := newPlan(in)
	p.settings.Settled = in.Stored.Control.Settings.Settled
	p.Start.Record.Counts.FilesUnchanged, p.Start.Record.Counts.BytesTotal = int64(len(in.Listing.Files)), in.Listing.bytes()
	return p, true
}

// digest stands for the folder's files together with the settings that they are loaded by.
func digest(source *schema.Source, found Listing) string {
	digest := sha256.New()
	_ = json.NewEncoder(digest).Encode([]any{migrate.SettingsOf(source), source.Files}) // Neither can fail.
	var line []byte
	for _, file := range found.Files {
		line = append(append(line[:0], file.Path...), 0)
		line = append(append(line, file.Stamp...), 0)
		digest.Write(line)
	}
	return hex.EncodeToString(digest.Sum(nil)[:16])
}

// settled reports whether a ledger leaves nothing to do for the listing. An
// empty folder is never settled, so that each run warns of it.
func (p *Plan) settled(files *ledger.Ledger) bool {
	for _, file := range p.in.Listing.Files {
		if e := files.Entry(file.Path); e.Unread.Exists() || !sameStamp(file, e.Latest()) {
			return false
		}
	}
	return len(p.in.Listing.Files) > 0
}
