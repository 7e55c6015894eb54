package scenarios

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// zip writes an archive of names and contents, which alternate. A space stands for a line break.
func (f *feed) zip(name string, members ...string) *feed {
	f.t.Helper()
	members = slices.Clone(members)
	for i := 1; i < len(members); i += 2 {
		members[i] = strings.ReplaceAll(members[i], " ", "\n") + "\n"
	}
	return f.write(name, zipped(f.t, members...))
}

func zipped(t *testing.T, members ...string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for member := range slices.Chunk(members, 2) {
		w, err := archive.Create(member[0])
		if err == nil {
			_, err = io.WriteString(w, member[1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestZips(t *testing.T) {
	runCases(t, map[string]func(*feed){
		"a later member wins, and every place is a member's own": func(f *feed) {
			f.named("", "s", "*.zip", "max_rejected: 50%, "+idV)
			f.zip("a.zip", "d10.csv", "id,v,more 1,ten,x x,bad,x 4,a,x 4,b,x", "d8.csv", "id,v", "d9.csv", "id,v 2,nine 3,nine 1,nine y,bad")
			f.run("files_read=1 inserted=4 rows_merged=1").table("1,ten 2,nine 3,nine 4,b").doubts("a.zip/d10.csv:column_added a.zip/d10.csv:duplicate_keys")
			f.warned("a.zip/d10.csv: lines 4 and 5 differ").warned("first at a.zip/d9.csv:5")

			var rejects strings.Builder
			f.must(f.ExportRejects(f.t.Context(), &rejects, "s", load.CSV))
			if lines := strings.Split(rejects.String(), "\n"); len(lines) != 4 || !strings.HasPrefix(lines[1], "a.zip/d9.csv,5,") || !strings.HasPrefix(lines[2], "a.zip/d10.csv,3,") {
				f.t.Errorf("the rejects are\n%s", &rejects)
			}
			e, err := f.Explain(f.t.Context(), "s", "1")
			f.must(err)
			var places []string
			for _, v := range e.Versions {
				places = append(places, fmt.Sprintf("%s:%d %s", v.File, v.Line, v.Why))
			}
			if want := []string{"a.zip/d10.csv:2 wins by its later member", "a.zip/d9.csv:4 loses by its earlier member"}; !slices.Equal(places, want) {
				f.t.Errorf("explain gives %q, want %q", places, want)
			}
			f.lawful()

			f.zip("a.zip", "d9.csv", "id,v 2,nine 3,nine 1,nine", "d10.csv", "id,v 1,new 4,b")
			f.expect(f.verify().Differences[0], "file=a.zip/d10.csv line=2")
		},
		"members are warned of and withdrawn as one file": func(f *feed) {
			f.named("", "s", "*.zip", idV)
			f.zip("a.zip", "31-01-2026.csv", "id,v 1,old", "01-02-2026.csv", "id,v 1,new").run("inserted=1").warned("set file_date").remove("a.zip")
			_, err := f.Withdraw(f.t.Context(), "s", "a.zip/31-01-2026.csv", load.Options{})
			f.isRefusal(err, "withdraw a.zip,")
			f.named("", "s", "*.zip", "snapshot: true, "+idV)
			f.zip("b.zip", "1.csv", "id,v 1,a", "2.csv", "id,v 1,b").runWith(load.Options{FullReload: true, ForgetMissing: true}, "files_read=1").warned("share 1 key,")
		},
		"members are held together": func(f *feed) {
			f.named("", "s", "*.zip", "duplicate_keys: hold, "+idV)
			f.zip("a.zip", "1.csv", "id,v 1,a", "2.csv", `id,v 2,b 3,"c`).run("files_held=1").warned("held a.zip/2.csv:3: a quote").table("")
			if held := f.status().Held[0]; held.File != "a.zip" || !strings.HasPrefix(held.Reason, "2.csv:3: a quote") {
				f.t.Errorf("got %+v", held)
			}
			f.zip("a.zip", "1.csv", "id,v 1,a", "2.csv", "id,v 2,b 2,c").run("files_held=1").warned("held a.zip/2.csv:2: lines 2 and 3 differ").table("")
			f.zip("a.zip", "1.csv", "id,v 1,a", "2.csv", "id,v 2,b 1,b").run("files_held=0 rows_merged=0").quiet().table("1,b 2,b")
		},
		"occurrence counts per member, and before the window": func(f *feed) {
			f.named("", "s", "*.zip", "strategy: watermark, watermark: {column: at}, key: [v, nth], "+
				"columns: [{name: v, type: string}, {name: at, type: int}, {name: nth, type: int, from: occurrence}]")
			f.zip("a.zip", "1.csv", "v,at tea,5 tea,5", "2.csv", "v,at tea,5 tea,5").run("inserted=2 rows_merged=0").quiet()
			f.zip("b.zip", "1.csv", "v,at pie,1 pie,6").run("inserted=1 rows_skipped=1").table("pie,6,2 tea,5,1 tea,5,2")
		},
	})
}

func TestARefusedZipIsSampledAcrossItsMembers(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.DuckDB)
	db.exec("CREATE TABLE s (id bigint PRIMARY KEY, v varchar CHECK (v <> 'bad'))")
	f := newFeed(t, db, "").named("", "s", "*.zip", idV)
	f.zip("a.zip", "1.csv", numbered(1000, "a"), "2.csv", "id,v 1001,a 1002,bad").run("files_held=1")
	var hold struct{ Sample struct{ First, Last int } }
	f.must(json.Unmarshal([]byte(db.column("SELECT note FROM tidemark_files")), &hold))
	if hold.Sample.First != 502 || hold.Sample.Last != 1002 {
		t.Errorf("the sample is %+v", hold.Sample)
	}
	f.run("files_held=1").table("")
}
