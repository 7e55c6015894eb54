package scenarios

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/generated"
	"github.com/tidemark/tidemark/generated/transactions"
	"github.com/tidemark/tidemark/internal/modeltest"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/internal/tsqlcheck"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// mergingBy is a database that runs a given script in place of its own MERGE.
type mergingBy struct {
	store.Connector
	script func(*sqlgen.Source) []string
}

func (m mergingBy) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	conn, err := m.Connector.Connect(ctx, request)
	return scriptedConn{conn, m.script}, err
}

type scriptedConn struct {
	store.Conn
	script func(*sqlgen.Source) []string
}

func (c scriptedConn) Merge(ctx context.Context, source *sqlgen.Source) (store.Changes, error) {
	if source.NewTarget {
		return c.Conn.Merge(ctx, source) // A MERGE would take quadratic time without the key.
	}
	for _, batch := range c.script(source) {
		if err := c.Exec(ctx, batch); err != nil {
			return store.Changes{}, err
		}
	}
	return store.Changes{}, nil
}

func emitted(t *testing.T, source string, dialect schema.Target, kind string) []string {
	text, err := os.ReadFile(filepath.Join("..", "generated", source, string(dialect)+"_"+kind+".sql"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(string(text), "\nGO\n")
}

func TestEmittedSQLFilesRun(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		m := sharedMonth(t, db)
		for _, source := range generated.Sources {
			db.exec(emitted(t, source.Schema.Name, db.dialect, "ddl")...)
			db.exec(emitted(t, source.Schema.Name, db.dialect, "ddl")...) // They can be run again.
		}
		m.NoDDL = true
		if db.dialect != schema.SQLServer || os.Getenv("TIDEMARK_NO_MERGE") != "1" {
			m.Store = mergingBy{db, func(s *sqlgen.Source) []string { return emitted(t, s.Schema.Name, db.dialect, "merge") }}
		}
		m.deliver(1, 6).run("")
		m.deliver(7, 12).run("")
		m.equalsTruth(12).verified()
	})
}

// mergeRecorders make each database itself record the statements that change
// the table transactions: DuckDB in its query log, the servers by a trigger.
var mergeRecorders = map[schema.Target]struct {
	constant    string
	start       []string
	read, clear string
}{
	schema.DuckDB: {
		constant: transactions.DuckDBMerge,
		start:    []string{"CALL enable_logging('QueryLog', storage = 'memory')"},
		// The pattern is split so that this query does not find itself.
		read:  "SELECT DISTINCT message FROM duckdb_logs WHERE type = 'QueryLog' AND contains(message, 'MERGE' || ' INTO')",
		clear: "CALL truncate_duckdb_logs()",
	},
	schema.Postgres: {
		constant: transactions.PostgresMerge,
		start: []string{
			"CREATE TABLE received (batch text)",
			"CREATE FUNCTION record_batch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO received VALUES (current_query()); RETURN NULL; END'",
			"CREATE TRIGGER record_batch AFTER INSERT OR UPDATE OR DELETE ON transactions EXECUTE FUNCTION record_batch()",
		},
		read:  "SELECT DISTINCT batch FROM received",
		clear: "DELETE FROM received",
	},
	schema.SQLServer: {
		constant: transactions.SQLServerMerge,
		start: []string{
			"CREATE TABLE received (batch nvarchar(max))",
			"CREATE TRIGGER record_batch ON transactions AFTER INSERT, UPDATE, DELETE AS " +
				"INSERT INTO received SELECT event_info FROM sys.dm_exec_input_buffer(@@SPID, NULL)",
		},
		read:  "SELECT DISTINCT batch FROM received",
		clear: "DELETE FROM received",
	},
}

func TestEmittedMergeIsTheOneThatRuns(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		if db.dialect == schema.SQLServer && os.Getenv("TIDEMARK_NO_MERGE") == "1" {
			t.Skip("NOT RUN: TIDEMARK_NO_MERGE replaces the MERGE")
		}
		recorder := mergeRecorders[db.dialect]
		merge := recorder.constant
		if _, script, _ := strings.Cut(emitted(t, "transactions", db.dialect, "merge")[0], "\n\n"); strings.TrimSpace(script) != merge {
			t.Errorf("the script is\n%s\nbut the constant is\n%s", script, merge)
		}
		db.exec(emitted(t, "transactions", db.dialect, "ddl")...)
		db.exec(recorder.start...)

		f := newFeed(t, db, "")
		f.Sources = []load.Source{transactions.Source}
		loadSends := func(name, want string) {
			t.Helper()
			db.exec(recorder.clear)
			f.put("transactions/"+name+".csv", "transaction_id,transaction_date,updated_at "+name+",2026-07-01,2026-07-01").run("inserted=1")
			if diff := cmp.Diff(strings.TrimSpace(want), strings.TrimSpace(db.column(recorder.read))); diff != "" {
				t.Errorf("file %s (-generated +received):\n%s", name, diff)
			}
		}
		if db.dialect == schema.DuckDB {
			// DuckDB's log leaves out the comment above a statement.
			merge = merge[strings.Index(merge, "MERGE INTO"):]
		}
		loadSends("1", merge)
		loadSends("2", merge)
	})
}

// This shows the T-SQL MERGE's logic, and nothing of its hints, collations or OUTPUT.
func TestTranslatedTSQLMergeFollowsTheModel(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	db.exec("CREATE FUNCTION is_bit(boolean, integer) RETURNS boolean RETURN $1::integer = $2",
		"CREATE OPERATOR = (FUNCTION = is_bit, LEFTARG = boolean, RIGHTARG = integer)",
		"CREATE OPERATOR + (FUNCTION = textcat, LEFTARG = text, RIGHTARG = text)")
	_, sources := parseManifest(t, modeltest.Initial.YAML())
	_, merge, _ := strings.Cut(sqlgen.Merge(schema.SQLServer, sources[0].Schema), "\nMERGE")
	merge, _, _ = strings.Cut(merge, "OUTPUT $action")
	translated := tsqlcheck.ToPostgres(t, "MERGE"+strings.ReplaceAll(merge, "nvarchar(max)", "text"))
	system := newModelled(t, db).reset()
	system.Store = mergingBy{db, func(*sqlgen.Source) []string { return []string{translated} }}
	system.must(modeltest.Play(system, withoutEdits(modeltest.Generate(0, 150)), modeltest.Tally{}))
}
