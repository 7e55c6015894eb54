//go:build cgo

package demo

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidemark/tidemark/sim"
)

func TestARowThatNoEventExplainsFailsTheDemo(t *testing.T) {
	dir := t.TempDir()
	d, err := Start(t.Context(), dir, nil, sim.Options{Days: 1, MinRows: 20})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := d.LoadDay(t.Context(), 1); err != nil {
		t.Fatal(err)
	}
	const stray = "transaction_id,transaction_date,updated_at,op\n-123456,2025-07-01,2025-07-01,I\n"
	if err := os.WriteFile(filepath.Join(dir, Landing, "transactions", "stray.csv"), []byte(stray), 0o666); err != nil {
		t.Fatal(err)
	}
	e, err := d.End(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if e.Passed() || e.Steady() || !e.Incremental[0].Passed() || e.Reloaded[0].Extra != 1 {
		t.Errorf("day by day %+v; reloaded %+v; rerun %+v", e.Incremental[0], e.Reloaded[0], e.Rerun)
	}
	if err := d.Close(t.Context()); err != nil {
		t.Fatal(err)
	}
}
