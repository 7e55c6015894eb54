package scenarios

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/chaos"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/load"
	format1 "github.com/tidemark/tidemark/scenarios/testdata/format1/generated"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func fixture(t *testing.T, format int, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", fmt.Sprint("format", format), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// storedMonth opens the month of which each format's fixture has the first six days.
func storedMonth(t *testing.T, db load.Store) month {
	stored, err := sim.Open(filepath.Join("testdata", "format1", "month"))
	m := month{newFeed(t, db, ""), stored}
	m.must(err)
	_, m.feed.Sources = parseManifest(t, fixture(t, 1, "tidemark.yaml"))
	return m.deliver(1, 6)
}

// continueMonth finishes the stored month, on the stored database, with the stored generated code.
func continueMonth(t *testing.T, format int, db load.Store) {
	m := storedMonth(t, db)
	m.equalsTruth(6).verified()
	if status := m.status(); len(status.Runs) != 6 || status.Rejects == 0 || status.Watermark.String() == "" || len(status.Held) != format-1 {
		t.Errorf("the status is %+v", status)
	}
	if m.run("files_held=0 inserted=0 updated=0 deleted=0"); format == 1 {
		m.expect(m.status().Runs[0], "files_read=6 rows_merged=1") // The reader has changed since.
	}
	m.feed.Sources = format1.Sources
	m.idle()
	m.deliver(7, 10).run("files_held=0")
	m.equalsTruth(10).lawful()
}

func (db *database) restore(format int) {
	db.exec(strings.Split(fixture(db.t, format, "generated/orders/"+string(db.dialect)+"_ddl.sql"), "\nGO\n")...)
	db.exec(fixture(db.t, format, "rows.sql"))
}

func eachFormat(t *testing.T, test func(t *testing.T, format int)) {
	t.Parallel()
	for format := 1; format <= sqlgen.FormatVersion; format++ {
		t.Run(fmt.Sprint(format), func(t *testing.T) { test(t, format) })
	}
}

func TestStoredTablesAreContinued(t *testing.T) {
	eachFormat(t, func(t *testing.T, format int) {
		eachDatabase(t, func(t *testing.T, db *database) {
			db.restore(format)
			continueMonth(t, format, db)
		})
	})
}

func TestStoredDuckDBFileIsContinued(t *testing.T) {
	eachFormat(t, func(t *testing.T, format int) {
		db := newDatabase(t, schema.DuckDB)
		var content bytes.Buffer
		zipped, err := gzip.NewReader(strings.NewReader(fixture(t, format, "tidemark.duckdb.gz")))
		if err == nil {
			_, err = io.Copy(&content, zipped)
		}
		if err != nil || db.file.Close() != nil || os.WriteFile(db.url, content.Bytes(), 0o666) != nil {
			t.Fatalf("unpacking the database: %v", err)
		}
		continueMonth(t, format, db)
	})
}

func TestUpgradeByADBA(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		db.restore(1)
		m := storedMonth(t, db)
		m.NoDDL = true
		m.verified().refuses(load.Options{}, "upgrade to format 2", "tidemark schema").expect(m.status().Runs[0], "outcome=failed")
		script, err := m.PendingDDL(t.Context())
		m.must(err)
		db.exec(strings.Split(script, "\nGO\n")...)
		m.run("files_read=6").idle()
	})
}

func TestUpgradeIsKilledAtEveryStep(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		db.restore(1)
		m := storedMonth(t, db)
		for step := 1; db.column("SELECT format_version FROM tidemark_control") == "1"; step++ {
			m.Store = &chaos.Store{Database: db, FailAt: step}
			if _, err := m.Run(t.Context(), load.Options{}); !errors.Is(err, chaos.ErrCrash) {
				t.Fatalf("step %d: got %v", step, err)
			}
		}
		m.Store = db
		m.run("files_read=6")
		m.equalsTruth(6).lawful()
	})
}

func TestNewerFormatIsRefused(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, idV).put("1.csv", "id,v 1,a").run("")
		db.exec("UPDATE tidemark_control SET format_version = 3")
		f.put("2.csv", "id,v 2,b").refuses(load.Options{}, "format 3", "upgrade Tidemark")
		if got := db.column("SELECT count(*) FROM tidemark_runs") + db.column("SELECT v FROM s"); got != "1a" {
			t.Errorf("the refused run wrote something: %s", got)
		}
	})
}
