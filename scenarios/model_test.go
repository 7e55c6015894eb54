package scenarios

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/chaos"
	"github.com/tidemark/tidemark/internal/modeltest"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

func TestDatabasesFollowTheModel(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		system := newModelled(t, db)
		newSystem := func() modeltest.System { return system.reset() }
		modeltest.Replay(t, newSystem)
		steps := 250
		if db.dialect == schema.DuckDB {
			steps = 50 // Each of its statements takes several times as long.
		}
		modeltest.Check(t, steps, newSystem)
	})
}

// modelled is the loader on a real database, as a [modeltest.System].
type modelled struct {
	*feed
	db *database
	// conn serves to look at tables, since connecting takes longer than that does.
	conn store.Conn
}

func newModelled(t *testing.T, db *database) modelled {
	m := modelled{feed: newFeed(t, db, ""), db: db}
	m.Logger = slog.New(slog.DiscardHandler)
	if db.dialect != schema.DuckDB { // There an open connection would keep the loader out.
		m.conn = db.connect()
		t.Cleanup(func() { m.conn.Close() })
	}
	return m
}

// reset clears away whatever an earlier sequence left.
func (m modelled) reset() modelled {
	m.must(os.RemoveAll(m.landing))
	m.must(os.Mkdir(m.landing, 0o777))
	var statements []string
	for table := range strings.FieldsSeq(m.db.tables("tidemark%") + " " + m.db.tables("model%")) {
		statements = append(statements, "DROP TABLE "+table)
	}
	m.db.exec(append(statements, fmt.Sprintf("CREATE TABLE %s (id bigint PRIMARY KEY, part bigint, v %s CHECK (v <> '%s'))",
		modeltest.CheckedTable, m.db.pick("text", "text", "nvarchar(max)"), modeltest.BadValue))...)
	return m
}

func (m modelled) Put(name, content string) { m.write(name, content) }
func (m modelled) Remove(name string)       { m.remove(name) }

func (m modelled) Damage(table string, d modeltest.Damage) {
	m.db.exec(strings.NewReplacer("$table", table, "$of", d.Of).Replace(map[string]string{
		"truncate":    "TRUNCATE TABLE $table",
		"drop-table":  "DROP TABLE $table",
		"drop-column": "ALTER TABLE $table DROP COLUMN $of",
		"edit":        "UPDATE $table SET v = 'z' WHERE id = '$of'",
		"delete":      "DELETE FROM $table WHERE id = '$of'",
		"insert":      "INSERT INTO $table (id, part) VALUES ('" + modeltest.StrangerID + "', 1)",
	}[d.Kind]))
}

// Table reads with SQL of its own, since an export would follow the manifest.
func (m modelled) Table(name string) (table modeltest.Table) {
	conn := m.conn
	if conn == nil {
		conn = m.db.connect()
		defer conn.Close()
	}
	var columns, casts []string
	types := map[string]string{}
	m.must(conn.Query(m.t.Context(), func(rows *sql.Rows) error {
		var column, sqlType string
		err := rows.Scan(&column, &sqlType)
		if types[column] = "string"; strings.EqualFold(sqlType, "bigint") {
			types[column] = "int"
		}
		columns, casts = append(columns, column), append(casts, "coalesce(CAST("+column+" AS varchar(20)), '')")
		return err
	}, "SELECT column_name, data_type FROM information_schema.columns WHERE table_name = '"+name+"'"))
	if len(columns) == 0 {
		return table
	}
	table.Types = types
	m.must(conn.Query(m.t.Context(), func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		row := modeltest.Row{}
		for i, value := range strings.Split(text, ",") {
			row[columns[i]] = value
		}
		table.Rows = append(table.Rows, row)
		return err
	}, "SELECT concat_ws(',', "+strings.Join(casts, ", ")+") FROM "+name))
	return table
}

func (m modelled) Run(manifest modeltest.Manifest, c modeltest.Command) modeltest.Outcome {
	loader, killer := *m.Loader, &chaos.Store{Database: m.Store, FailAt: c.KillAt}
	_, loader.Sources = parseManifest(m.t, manifest.YAML())
	if c.KillAt > 0 {
		loader.Store = killer
	}
	if c.SmallGroups {
		loader.CommitBytes = 1
	}
	out := command(m.t.Context(), &loader, manifest.Name, c)
	_, refused := errors.AsType[*load.RefusedError](out.Err)
	switch {
	case killer.Failed():
		out.End = modeltest.Killed
	case out.Err == nil:
		out.End = modeltest.Done
	case refused:
		out.End = modeltest.Refused
	case store.Is(out.Err, store.Violation):
		out.End = modeltest.Violated
	default:
		out.End = modeltest.Failed
	}
	// The scripted MERGE counts nothing.
	if _, scripted := m.Store.(mergingBy); scripted && c.Verb != "verify" {
		out.Changes = nil
	}
	return out
}

func command(ctx context.Context, loader *load.Loader, source string, c modeltest.Command) modeltest.Outcome {
	options := load.Options{DryRun: c.DryRun, FullReload: c.Verb == "reload", ForgetMissing: c.ForgetMissing, SameSource: c.SameSource}
	var r load.Result
	var err error
	switch c.Verb {
	case "withdraw":
		r, err = loader.Withdraw(ctx, source, c.File, options)
	case "repair":
		r, err = loader.Repair(ctx, source, options)
	case "verify":
		var all []load.Verification
		if all, err = loader.Verify(ctx); err == nil {
			r.Held, r.Inserted, r.Updated, r.Deleted = all[0].Held, all[0].Missing, all[0].Changed, all[0].Extra
		}
	default:
		var all []load.Result
		if all, err = loader.Run(ctx, options); err == nil {
			r = all[0]
		}
	}
	out := modeltest.Outcome{Err: err, RowsMerged: r.RowsMerged, Changes: &modeltest.Changes{Inserted: r.Inserted, Updated: r.Updated, Deleted: r.Deleted}}
	for _, held := range r.Held {
		out.Held = append(out.Held, held.File)
	}
	return out
}

// withoutEdits keeps a sequence to the initial manifest.
func withoutEdits(ops modeltest.Sequence) modeltest.Sequence {
	return slices.DeleteFunc(ops, func(op modeltest.Op) bool { return op[0] == "set" || op[0] == "rename" })
}
