package plan

import (
	"slices"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/load/internal/ledger"
)

// planMaintenance plans a run that looks for no new file: a withdrawal or a repair.
func (p *Plan) planMaintenance() error {
	if p.in.Mode.Kind == Withdraw {
		if err := p.planWithdrawal(); err != nil {
			return err
		}
	} else if !p.in.Stored.Control.Settings.Exist() {
		return refusal.Errorf("it has not been loaded into this database: check --db, or run load first")
	}
	if p.markChanged() {
		return refusal.Errorf("the watermark setting has changed since the last run: run load first")
	}
	return nil
}

func (p *Plan) planWithdrawal() error {
	in, name := p.in, p.in.Mode.File
	latest := in.Stored.Ledger.Entry(name).Latest()
	if !latest.Exists() {
		return refusal.Errorf("no file %s has been loaded; give its path relative to the landing folder, as tidemark explain prints it", name)
	}
	if file, listed := in.Listing.find(name); listed && !p.tooOld(file, ledger.Entry{}) {
		return refusal.Errorf("%s is still in the landing folder, so the next run would load it again: move it away first", name)
	}
	p.Start.planned.RemovePath(name)
	if !in.Source.Snapshot || latest.State != ledger.Applied {
		return nil
	}

	// Only the applied snapshot's rows are stored, so the one before it is read again.
	var previous ledger.Version
	if earlier := p.Start.planned.Where(func(v ledger.Version) bool { return v.State == ledger.Superseded && v.Hash != "" }); len(earlier) > 0 {
		previous = slices.MaxFunc(earlier, ledger.ByPath)
	}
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
