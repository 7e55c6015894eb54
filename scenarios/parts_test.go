package scenarios

import (
	"testing"

	"github.com/tidemark/tidemark/load"
)

func TestFileOrderAndParts(t *testing.T) {
	runCases(t, map[string]func(*feed){
		"a snapshot in parts waits for its marker, and is guarded as a whole": func(f *feed) {
			f.edit("snapshot: true, ready_file: _SUCCESS, file_date: {pattern: '^(.+)/'}, " + idV)
			f.CommitBytes = 1
			f.put("2026-03-01/0.csv", "id,v 1,a").put("2026-03-01/1.csv", "id,v 2,a 3,a").write("2026-03-01/_SUCCESS", "")
			f.put("2026-03-02/0.csv", "id,v 1,b").put("2026-03-02/1.csv", "id,v 2,b 3,b 4,b").write("2026-03-02/_SUCCESS", "")
			f.put("2026-03-03/0.csv", "id,v 1,c").run("inserted=4 files_waiting=1").quiet()
			f.expect(f.status(), `waiting=["2026-03-03/0.csv"]`)
			f.write("2026-03-03/_SUCCESS", "").run("files_held=1 deleted=0")
			f.put("2026-03-03/1.csv", "id,v 2,c 3,c").run("files_read=2 updated=3 deleted=1").quiet()
			// The guard and verify must count the keys of a part that only the history has.
			f.remove("2026-03-03/1.csv").put("2026-03-03/0.csv", "id,v 5,d").expect(f.verify(), "missing=1 extra=1 trusted_rows=2")
			f.run("files_held=0 inserted=1 deleted=1").verified()
		},
		"a list of globs has several bases, and its edit ranks the rows again": func(f *feed) {
			globs := func(list string) {
				_, f.Sources = parseManifest(f.t, "version: 1\nsources: {s: {files: ["+list+"], "+idV+"}}")
			}
			globs("'new/*.csv', 'old/*.csv', '**/fix*.csv', 'none/*.csv'")
			f.put("old/1.csv", "id,v 1,old").put("new/1.csv", "id,v 1,new").put("new/fix.csv", "id,v 2,new").put("old/2.CSV", "id,v 3,x")
			f.run("files_read=3").warned("no subfolder none").warned("letter case (old/2.CSV)").remove("old/2.CSV")
			globs("'old/*.csv', 'new/*.csv'")
			f.expect(f.verify(), "changed=1")
			f.run("files_read=0 updated=1").quiet().lawful()
		},
		"parts that share a key are warned of": func(f *feed) {
			f.edit("snapshot: true, file_date: {pattern: '^(.+)/'}, " + idV)
			f.put("2026-03-01/0.csv", "id,v 1,a 2,a").put("2026-03-01/1.csv", "id,v 3,a").run("inserted=3").quiet()
			f.put("2026-03-01/2.csv", "id,v 1,b 3,a").run("updated=1").warned("share 2 keys")
		},
		"with no key, a file that is moved or compressed is warned of": func(f *feed) {
			f.edit("columns: [{name: v, type: string}]")
			f.put("a.csv", "v x").put("day2/a.csv", "v x").run("inserted=2").quiet()
			f.put("b.csv", "v y").run("inserted=1").remove("b.csv").put("done/b.csv", "v y").run("inserted=1").warned("copy of b.csv")
			_, f.Sources = parseManifest(f.t, "version: 1\nsources: {s: {files: '**', columns: [{name: v, type: string}]}}")
			f.put("a.csv.gz", "v x").run("inserted=1").warned("copy of a.csv")
		},
		"a two-digit year in file_date is in doubt, and a key's from cannot change": func(f *feed) {
			const dated = "file_date: {pattern: '(\\d{6})', format: ddMMyy}, key: [v, n], columns: [{name: v, type: string}, {name: n, type: int, from: "
			f.edit(dated + "line}]")
			f.put("010100.csv", "v x").run("inserted=1").quiet().put("311299.csv", "v x").run("files_read=1").warned("century_start")
			f.edit(dated + "occurrence}]")
			f.refuses(load.Options{}, "from", "--full-reload")
		},
		"a path that lacks a column is held under missing_columns": func(f *feed) {
			f.edit("missing_columns: hold, key: [id], columns: [{name: id, type: int}, {name: r, type: string, from_file: 'r=(.)'}]")
			f.put("r=1.csv", "id 1").put("b.csv", "id 2").run("inserted=1 files_held=1")
		},
		"rows do not differ by where they stand": func(f *feed) {
			f.edit("duplicate_keys: hold, key: [id], columns: [{name: id, type: int}, {name: v, type: string}, " +
				"{name: path, type: string, from: file}, {name: at, type: int, from: line}]")
			f.put("b.csv", "id,v 1,a 1,a").run("rows_merged=1").quiet().put("a.csv", "id,v 1,a").run("files_read=1").quiet()
		},
		"with no key, snapshots and rewrites are guarded by their numbers of rows": func(f *feed) {
			f.edit("snapshot: true, columns: [{name: v, type: string}]")
			f.put("1.csv", "v a b c").put("2.csv", "v a b c").run("inserted=3").quiet()
			f.put("3.csv", "v a").run("files_held=1").put("3.csv", "v a a b").run("files_held=0").quiet().lawful()
		},
		"file_date needs a full reload, and then ends the doubt": func(f *feed) {
			f.put("31-01-2026.csv", "id,v 1,january").put("01-02-2026.csv", "id,v 1,february").run("").warned("file_date")
			f.edit(`file_date: {pattern: '(.+)\.csv', format: dd-MM-yyyy}, ` + idV)
			f.refuses(load.Options{}, "file_date has changed").runWith(load.Options{FullReload: true}, "updated=1").quiet().doubts("")
			f.put("30-01-2026.csv", "id,v 1,late").run("updated=0").quiet().lawful()
		},
	})
}
