package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/load/duckdb"
)

func TestStatusHidesNoKindOfDoubt(t *testing.T) {
	status := load.Status{Source: "s", Runs: []load.RunRecord{{Outcome: load.Stopped}, {Outcome: load.Failed, Error: "no folder"}}}
	for i := range 30 {
		for _, kind := range []string{"column_added", "duplicate_keys"} {
			status.Drift = append(status.Drift, load.Drift{File: "new.csv", Notice: csvfile.Notice{Kind: kind, Message: fmt.Sprint(kind, i)}})
		}
	}
	status.Drift = append(status.Drift, load.Drift{File: "old.csv", Notice: csvfile.Notice{Kind: "total_row", Line: 7, Message: "a total"}})
	var out strings.Builder
	(&app{out: newPrinter(&out)}).printStatus(status)
	for _, want := range []string{"last run failed, 31 warnings", "no folder", "warning old.csv:7: a total", "25 more warnings", "drift new.csv: column_added0"} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("no %q in:\n%s", want, &out)
		}
	}
}

func TestStatusOfABusyFileIsUnknown(t *testing.T) {
	if !hasCgo() {
		t.Skip("DuckDB needs cgo")
	}
	manifest, file := filepath.Join(t.TempDir(), "tidemark.yaml"), filepath.Join(t.TempDir(), "busy.duckdb")
	if err := os.WriteFile(manifest, []byte("version: 1\nsources: {s: {files: '*.csv', key: [id], columns: [{name: id, type: int}]}}"), 0o644); err != nil {
		t.Fatal(err)
	}
	writer, err := duckdb.New(file).Connect(t.Context(), store.Request{Commits: true})
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	for flag, want := range map[string]string{"--check": "", "--json": "", "--prometheus": `tidemark_up{source="s"} 0`} {
		var out, messages strings.Builder
		code := run(t.Context(), "", []string{"status", flag, "-m", manifest, "--db", "duckdb:" + file, "--lock-timeout", "0"}, &out, &messages)
		if code != int(exitBusy) || !strings.Contains(messages.String(), "unknown") || !strings.Contains(out.String(), want) || (want == "") != (out.Len() == 0) {
			t.Errorf("%s: exit %d\n%s%s", flag, code, &out, &messages)
		}
	}
}
