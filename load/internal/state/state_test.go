package state

import (
	"reflect"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

func TestPendingUpgrade(t *testing.T) {
	tables := sqlgen.For(schema.Postgres, &schema.Source{Name: "s"}, sqlgen.Naming{})
	step := func(to int64, statement string) upgrade {
		return upgrade{to, func(*sqlgen.Source, sqlgen.Catalog) []string { return []string{statement} }}
	}
	steps, record := []upgrade{step(2, "two"), step(3, "three")}, tables.SQL("set-format", sqlgen.Args{"format": 3})
	for stored, want := range [][]string{0: {"two", "three"}, 1: {"two", "three", record}, 2: {"three", record}, 3: nil} {
		if got := pendingUpgrade(steps, int64(stored), tables, nil); !slices.Equal(got, want) {
			t.Errorf("from format %d: got %q, want %q", stored, got, want)
		}
	}
}

func TestUpgradesLeadToTheCurrentFormat(t *testing.T) {
	format := int64(1)
	for _, step := range upgrades {
		if format++; step.to != format {
			t.Errorf("a step leads to %d, want %d", step.to, format)
		}
	}
	if format != sqlgen.FormatVersion {
		t.Errorf("the steps end at %d, want %d", format, sqlgen.FormatVersion)
	}
}

func TestNoteRoundTrips(t *testing.T) {
	for _, v := range []ledger.Version{
		{State: ledger.Applied},
		{State: ledger.Applied, Notices: []csvfile.Notice{{Message: "a new column"}}},
		{State: ledger.Held, Hold: ledger.Hold{Cause: ledger.Malformed, Line: 3, Reason: "x: y"}},
		{State: ledger.Held, Hash: "h", Hold: ledger.Hold{Cause: ledger.Guarded, Reason: "12: drops"}},
		{State: ledger.Held, Hash: "h", Hold: ledger.Hold{Cause: ledger.Violation, Reason: "the database refuses it: x"}},
	} {
		v.Path = "a:1: b.csv"
		got := ledger.Version{Path: v.Path, State: v.State, Hash: v.Hash}
		if err := decodeNote(&got, encodeNote(v)); err != nil || !reflect.DeepEqual(got, v) {
			t.Errorf("got %+v, %v; want %+v", got, err, v)
		}
	}
	if decodeNote(&ledger.Version{State: ledger.Applied}, "[{") == nil {
		t.Error("a damaged note was accepted")
	}
}
