package scenarios

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/load"
	format1 "github.com/tidemark/tidemark/scenarios/testdata/format1/generated"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func fixture(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", "format1", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// continueFormat1 finishes the stored month, on the stored database, with the stored generated code.
func continueFormat1(t *testing.T, db load.Store) {
	stored, err := sim.Open(filepath.Join("testdata", "format1", "month"))
	m := month{newFeed(t, db, ""), stored}
	m.must(err)
	_, m.feed.Sources = parseManifest(t, fixture(t, "tidemark.yaml"))
	// The first run after the upgrade reads the files again, since the reader has changed.
	m.equalsTruth(6).deliver(1, 6).run("files_read=6 files_held=0 inserted=0 updated=0 deleted=0").idle()
	if status := m.status(); len(status.Runs) != 8 || status.Rejects == 0 || status.Watermark.String() == "" {
		t.Errorf("the status is %+v", status)
	}
	m.feed.Sources = format1.Sources
	m.idle()
	m.deliver(7, 10).run("files_held=0")
	m.equalsTruth(10).lawful()
}

func TestFormat1TablesAreContinued(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		db.exec(strings.Split(fixture(t, "generated/orders/"+string(db.dialect)+"_ddl.sql"), "\nGO\n")...)
		db.exec(fixture(t, "rows.sql"))
		continueFormat1(t, db)
	})
}

func TestFormat1DuckDBFileIsContinued(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.DuckDB)
	var content bytes.Buffer
	zipped, err := gzip.NewReader(strings.NewReader(fixture(t, "tidemark.duckdb.gz")))
	if err == nil {
		_, err = io.Copy(&content, zipped)
	}
	if err != nil || db.file.Close() != nil || os.WriteFile(db.url, content.Bytes(), 0o666) != nil {
		t.Fatalf("unpacking the database: %v", err)
	}
	continueFormat1(t, db)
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
