package plan

import (
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load/internal/ledger"
)

func (p *Plan) planWithdrawal() error {
	in, name := p.in, p.in.Mode.File
	latest := in.Stored.Ledger.Entry(name).Latest()
	if !latest.Exists() {
		return refusal.Errorf("no file %s has been loaded; give its path relative to the landing folder, as tidemark explain prints it", name)
	}
	if file, listed := in.Listing.find(name); listed && !p.tooOld(file, ledger.Entry{}) {
		return refusal.Errorf("%s is still in the landing folder, so the next run would load it again: move it away first", name)
	}
	if p.markChanged() {
		return refusal.Errorf("the watermark setting has changed since the last run: run load first")
	}
	p.Start.planned.RemovePath(name)
	if !in.Source.Snapshot || latest.State != ledger.Applied {
		return nil
	}

	// Only the applied snapshot's rows are stored, so the one before it is read again.
	previous := p.Start.planned.Last(ledger.Superseded)
	if file, listed := in.Listing.find(previous.Path); listed {
		p.Deliveries = []Delivery{{File: file, Reread: true}}
	} else if previous.Exists() && !in.Mode.ForgetMissing {
		return refuseEmptying(name, previous.Path)
	}
	return nil
}

func refuseEmptying(withdrawn, previous string) error {
	return refusal.Errorf("without %s the table goes back to %s, which is gone or cannot be read: restore it, or add --forget-missing to empty the table",
		withdrawn, previous)
}
