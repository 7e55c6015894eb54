//go:build cgo

package controls

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/load/duckdb"
	"github.com/tidemark/tidemark/load/postgres"
	"github.com/tidemark/tidemark/load/sqlserver"
	"github.com/tidemark/tidemark/scenarios/containers"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func TestReadsATableThatTidemarkNeverLoaded(t *testing.T) {
	source := &schema.Source{Name: "readings", Table: schema.Table{Name: "readings"}, Key: []string{"id"}, Columns: []schema.Column{
		{Name: "id", Type: schema.Int}, {Name: "device", Type: schema.UUID}, {Name: "taken_at", Type: schema.Timestamp},
		{Name: "taken_on", Type: schema.Date}, {Name: "price", Type: schema.Decimal, Precision: 18, Scale: 2},
		{Name: "heat", Type: schema.Float}, {Name: "good", Type: schema.Bool}, {Name: "site"},
	}}
	const values = `('x', 'Oslo', '1', 21.3, 0.5, '2025-07-01', '2025-07-01 10:00:00.25', '6F9619FF-8B86-D011-B42D-00C04FC964FF', 7)`
	full := sim.Row{"7", "6f9619ff-8b86-d011-b42d-00c04fc964ff", "2025-07-01T10:00:00.25Z", "2025-07-01", "0.50", "21.3", "true", "Oslo"}
	want := []sim.Row{full, full, {"8", "", "", "", "", "", "", ""}}

	const usualTypes = "good boolean, heat real, price decimal(20, 4), taken_on date, taken_at timestamp, device uuid"
	for name, engine := range map[string]struct {
		open  func(*testing.T) store.Connector
		types string
	}{
		"duckdb":   {func(t *testing.T) store.Connector { return duckdb.New(filepath.Join(t.TempDir(), "theirs.duckdb")) }, usualTypes},
		"postgres": {func(t *testing.T) store.Connector { return postgres.New(containers.Postgres(t)) }, usualTypes},
		"sqlserver": {func(t *testing.T) store.Connector { return sqlserver.New(containers.SQLServer(t), nil) },
			"good bit, heat real, price money, taken_on date, taken_at datetime2, device uniqueidentifier"},
	} {
		t.Run(name, func(t *testing.T) {
			database := engine.open(t)
			if _, err := grade.ReadDatabase(t.Context(), database, source, 0); !errors.Is(err, sim.ErrRefused) {
				t.Errorf("with no table: got %v, want a refusal", err)
			}
			conn := must(database.Connect(t.Context(), store.Request{Commits: true}))
			must(0, conn.Exec(t.Context(), `CREATE TABLE readings (theirs varchar(9), "Site" char(9), `+engine.types+`, id int)`))
			must(0, conn.Exec(t.Context(), "INSERT INTO readings VALUES "+values+", "+values))
			must(0, conn.Exec(t.Context(), "INSERT INTO readings (id) VALUES (8)"))
			must(0, conn.Close())
			rows := must(grade.ReadDatabase(t.Context(), database, source, 0)).Rows()
			if slices.SortFunc(rows, slices.Compare); !slices.EqualFunc(rows, want, slices.Equal) {
				t.Errorf("got  %q\nwant %q", rows, want)
			}
		})
	}
}
