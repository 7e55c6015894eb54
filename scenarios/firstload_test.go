package scenarios

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/generated/transactions"
	"github.com/tidemark/tidemark/internal/kit/chaos"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// A run refuses a table that has no key, so each later run shows that the one before added it.
func TestANewTableGetsItsRowsAndItsKey(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, "rewrites: replace, "+sequenced).run("inserted=0")
		f.put("1.csv", "id,v,n,op 1,a,2,U 1,old,1,U 2,b,1,U 3,c,1,U").put("2.csv", "id,v,n,op 2,b,2,D 4,d,1,U 5,e,1,U").run("inserted=4")
		db.exec("DROP TABLE s")
		f.put("2.csv", "id,v,n,op 2,b,2,D 4,D,1,U").run("inserted=3 updated=0 deleted=0")
		f.table("1,a,2,U 3,c,1,U 4,D,1,U").put("3.csv", "id,v,n,op 1,A,3,U").run("updated=1").lawful()
	})
}

func TestRelatedSourcesCreateOneTableUnderTwoNames(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	const child = "references: [{source: p, columns: [v]}], " + idV
	f := newFeed(t, db, "")
	_, f.Sources = parseManifest(t, "version: 1\nsources:\n  a: {files: a.csv, table: c, "+child+"}\n  b: {files: b.csv, table: public.c, "+child+"}\n"+
		"  p: {files: p.csv, key: [v], columns: [{name: v, type: string}]}")
	f.put("p.csv", "v x").put("a.csv", "id,v 1,x").put("b.csv", "id,v 2,x").loads("+1 ~0 -0 | +1 ~0 -0 | +1 ~0 -0")
	db.answers("SELECT id FROM c ORDER BY id", "1 2")
}

func TestEmittedFirstLoadIsTheOneThatRuns(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		if !sqlgen.DialectOf(db.dialect).AddsKeyAfterRows {
			t.Skip("this database merges into a new table too")
		}
		watched := &chaos.Store{Database: db}
		f := newFeed(t, watched, "")
		f.Sources = []load.Source{transactions.Source}
		f.put("transactions/1.csv", "transaction_id,transaction_date,updated_at 1,2026-07-01,2026-07-01").run("inserted=1")
		script := strings.Split(strings.TrimSpace(emitted(t, "transactions", db.dialect, "first_load")[0]), "\n\n")[1:]
		create, _, _ := strings.Cut(script[0], "\n")
		if len(script) != 3 || !slices.Contains(watched.Steps, create) || !slices.Contains(watched.Steps, script[2]) {
			t.Fatalf("the script is %q, but the run sent %q", script, watched.Steps)
		}
		db.exec("DROP TABLE transactions")
		db.exec(script...)
		db.answers("SELECT transaction_id FROM transactions", "1")
	})
}

// PostgreSQL takes the keys above all old ones in one pass, and looks up the others.
func TestKeysAroundTheGreatestOldOne(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, "key: [v, id], sequence_by: [n], rewrites: replace, delete_when: {column: n, values: ['9']}, "+
			"columns: [{name: v, type: string}, {name: id, type: int}, {name: n, type: int}]")
		f.put("1.csv", "v,id,n B,5,2 B,7,2").run("inserted=2")
		f.put("2.csv", "v,id,n A,9,1 B,5,3 B,6,1 B,7,1 B,8,2 B,8,1 a,1,1 a,1,9 a,2,1").run("inserted=4 updated=1 deleted=0")
		f.table("A,9,1 B,5,3 B,6,1 B,7,2 B,8,2 a,2,1")
		// The greatest old key is withdrawn, and a new one lies above it.
		f.put("2.csv", "v,id,n A,9,1 B,5,3 B,6,1 B,8,2 a,3,1").run("inserted=1 updated=0 deleted=1")
		f.table("A,9,1 B,5,3 B,6,1 B,7,2 B,8,2 a,3,1").lawful()
	})
}
