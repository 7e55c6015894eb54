package scenarios

import (
	"crypto/rand"
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

// triggerThat runs a PL/pgSQL statement for each new row of s whose v is long.
func triggerThat(statement string) string {
	return "CREATE OR REPLACE FUNCTION no() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE n int; BEGIN IF length(new.v) > 9 THEN " + statement +
		"; END IF; RETURN new; END $$; CREATE OR REPLACE TRIGGER no BEFORE INSERT ON s FOR EACH ROW EXECUTE FUNCTION no()"
}

// incompressible returns text that PostgreSQL cannot squeeze into an index entry.
func incompressible() string {
	var text strings.Builder
	for range 400 {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestARefusedRowHoldsItsFileAlone(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		dialect schema.Target
		rule    string
	}{
		"index":      {schema.Postgres, "CREATE INDEX ON s (v)"},
		"own code":   {schema.Postgres, triggerThat("RAISE 'no' USING errcode = 'ZZ001'")},
		"deferred":   {schema.Postgres, "CREATE TABLE p (v text PRIMARY KEY); INSERT INTO p VALUES ('a'); ALTER TABLE s ADD FOREIGN KEY (v) REFERENCES p INITIALLY DEFERRED"},
		"expression": {schema.DuckDB, `CREATE INDEX i ON s (id, (length(replace(v, '", ''\', '')) * 1000000000000000000)); CREATE INDEX j ON s (v)`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, c.dialect)
			f := newFeed(t, db, idV).put("1.csv", "id,v 1,a").run("")
			db.exec(c.rule)
			f.put("2.csv", "id,v 2,"+incompressible()).put("3.csv", "id,v 3,a").run("files_held=1").table("1,a 3,a")
		})
	}
}

func TestARowTooBigForTheHistoryHoldsItsFileAlone(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	columns, header := "{name: id, type: int}", "id"
	for i := range 500 {
		columns, header = fmt.Sprintf("%s, {name: c%d, type: string}", columns, i), fmt.Sprintf("%s,c%d", header, i)
	}
	newFeed(t, db, "key: [id], columns: ["+columns+"]").put("1.csv", header+" 1"+strings.Repeat(",12345678901234567890", 500)).
		put("2.csv", header+" 2"+strings.Repeat(",a", 500)).run("files_held=1 inserted=1")

	// A first load builds the history's index after its rows are in.
	newFeed(t, db, "key: [id], sequence_by: [v], columns: [{name: id, type: int}, {name: v, type: string}]").inScratch().
		put("1.csv", "id,v 1,"+incompressible()).put("2.csv", "id,v 2,a").run("files_held=1").table("2,a")
}

func TestPostgresTellsARefusedRowFromAnOutage(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	db.exec("CREATE TABLE s (v text); CREATE TABLE parted (v text) PARTITION BY LIST (v); CREATE VIEW short AS SELECT v FROM s WHERE v = '' WITH CHECK OPTION")
	const asWriter, insert = "SET LOCAL ROLE pg_write_all_data; ", "; INSERT INTO s VALUES ('0123456789')"
	conn := db.connect()
	defer conn.Close()
	for statement, refused := range map[string]bool{
		triggerThat("ASSERT false") + insert:                             true,
		triggerThat("RAISE insufficient_privilege") + insert:             true,
		triggerThat("SELECT 1 INTO STRICT n WHERE false") + insert:       true,
		triggerThat("n := (SELECT generate_series(1, 2))") + insert:      true,
		"ALTER TABLE s ENABLE ROW LEVEL SECURITY; " + asWriter + insert:  true,
		"INSERT INTO short VALUES ('long')":                              true,
		"INSERT INTO parted VALUES ('a')":                                true,
		"SET LOCAL ROLE pg_read_all_data" + insert:                       false,
		"SET TRANSACTION READ ONLY" + insert:                             false,
		triggerThat("PERFORM count(*) FROM s") + ";" + asWriter + insert: false,

		triggerThat("PERFORM pg_cancel_backend(pg_backend_pid()), pg_sleep(9)") + insert:                          false,
		"SET LOCAL temp_file_limit = 0; " + triggerThat("PERFORM count(*) FROM generate_series(1, 1e6)") + insert: false,
	} {
		if err := conn.Exec(t.Context(), statement); err == nil || store.Is(err, store.Violation) != refused {
			t.Errorf("%s: got %v, want a refused row: %v", statement, err, refused)
		}
	}
}
