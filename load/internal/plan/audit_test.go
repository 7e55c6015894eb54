package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/fileorder"
	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// spelledLedger reads versions such as "1a=x", which has the ID 1, the path a and the hash x. A tilde marks a superseded one.
func spelledLedger(text string) *ledger.Ledger {
	var versions []ledger.Version
	for word := range strings.FieldsSeq(text) {
		v := ledger.Version{ID: int64(word[0] - '0'), Path: word[1:2], Hash: word[3:], State: ledger.Applied, Accepted: 1}
		if word[2] == '~' {
			v.State = ledger.Superseded
		}
		versions = append(versions, v)
	}
	return ledger.New(versions...)
}

func TestAuditTellsWhatCeasesToCount(t *testing.T) {
	plain, snapshots := schema.Source{}, schema.Source{Snapshot: true}
	keyedByName := schema.Source{Snapshot: true, Key: []string{"k"}, Columns: []schema.Column{{Name: "k", From: schema.OriginFile}}}
	for name, c := range map[string]struct {
		source        schema.Source
		kind          Kind
		before, after string
		// want has the endings with their runs, the versions whose keys are compared, and the rereads.
		want string
	}{
		"a new file":           {plain, Incremental, "1a=x", "1a=x 2b=y", ""},
		"a reread":             {plain, Incremental, "1a=x", "2a=x", "2 from 1"},
		"a rewrite":            {plain, Incremental, "1a=x", "2a=y", "1 replaced(run), [1] to [2]"},
		"two rewrites":         {plain, Incremental, "1a=x 2b=x", "3a=y 4b=y", "1 replaced(run), 2 replaced(run), [1 2] to [3 4]"},
		"two forgotten files":  {plain, FullReload, "1a=x 2b=x", "", "1 withdrawn(run), 2 withdrawn(run), [1] to [], [2] to []"},
		"an appended rewrite":  {plain, Incremental, "1a=x", "1a=x 2a=y", ""},
		"forgotten appendings": {plain, FullReload, "1a=x 2a=y", "3a=y", "1 withdrawn(run), [1] to [3], 3 from 2"},
		"a withdrawal":         {plain, Withdraw, "1a=x 2a=y", "", "1 withdrawn(run), 2 withdrawn(run), [1 2] to []"},
		"a later snapshot":     {snapshots, Incremental, "1a=x", "1a~x 2b=y", "1 superseded(run), [1] to [2]"},
		"one in a reload":      {snapshots, FullReload, "1a=x", "2b=y 3a~x", "1 superseded(run), [1] to [2], 3 from 1"},
		"an archived one":      {snapshots, FullReload, "1a=x", "2b=y", "1 superseded(run), [1] to [2]"},
		"a late snapshot":      {snapshots, Incremental, "1b=y", "1b=y 2a~x", "2 superseded(run)"},
		"a bad late snapshot":  {snapshots, Incremental, "1b=y", "1b=y 2a~", ""},
		"an old one forgotten": {snapshots, FullReload, "1a~x 2b=y", "3b=y", "1 superseded(), 3 from 2"},
		"an old one withdrawn": {snapshots, Withdraw, "1a~x 2b=y", "2b=y", "1 withdrawn(run)"},
		"going back":           {snapshots, FullReload, "1a~x 2b=y", "3a=x", "2 withdrawn(run), [2] to [3], 3 from 1"},
		"keys from the name":   {keyedByName, Incremental, "1a=x", "1a~x 2b=y", "1 superseded(run)"},
	} {
		order, err := fileorder.New(&c.source)
		if err != nil {
			t.Fatal(err)
		}
		b := &Batch{
			Ledger: spelledLedger(c.after), before: State{Ledger: spelledLedger(c.before)},
			plan: &Plan{in: Input{RunID: "run"}, order: order}, source: &c.source, mode: Mode{Kind: c.kind},
		}
		var got []string
		audit := b.Audit()
		for _, e := range audit.Endings {
			got = append(got, fmt.Sprintf("%d %s(%s)", e.Origin.ID, e.State, e.RunID))
		}
		for _, loss := range audit.Losses {
			got = append(got, fmt.Sprint(slices.Sorted(maps.Keys(loss.Entries)), " to ", loss.New))
		}
		for _, v := range b.Ledger.Where(func(v ledger.Version) bool { return v.First.ID != 0 }) {
			got = append(got, fmt.Sprint(v.ID, " from ", v.First.ID))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}
