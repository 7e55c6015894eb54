package platforms

import (
	"encoding/csv"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tidemark/tidemark/scenarios/containers"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/templates/adf"
)

// factory stands in for the pipelines: it lists and copies files, and calls the
// generated procedures, translated, on PostgreSQL.
type factory struct {
	t       *testing.T
	db      *pgx.Conn
	landing string
	// marks are the sources' watermark files.
	marks map[string]string
	runs  int
}

func newFactory(t *testing.T, m *schema.Manifest, sabotages ...sabotage) *factory {
	files := generate(t, adf.Files, m)
	for _, s := range sabotages {
		files["adf/3_sources.sql"] = s.apply(t, files["adf/3_sources.sql"])
	}
	script := toPostgres(t, files)
	db, err := pgx.Connect(t.Context(), containers.Postgres(t))
	must(t, err)
	t.Cleanup(func() { db.Close(t.Context()) })
	f := &factory{t: t, db: db, landing: t.TempDir(), marks: map[string]string{}}
	must(t, f.exec("SET jit = off;"+script))
	return f
}

func (f *factory) exec(statement string, arguments ...any) error {
	_, err := f.db.Exec(f.t.Context(), statement, append([]any{pgx.QueryExecModeSimpleProtocol}, arguments...)...)
	return err
}

func (f *factory) call(procedure string, arguments ...any) error {
	var places []string
	for i := range arguments {
		places = append(places, fmt.Sprint("$", i+1))
	}
	return f.exec("CALL dbo.tidemark_adf_"+procedure+"("+strings.Join(places, ", ")+")", arguments...)
}

// query returns rows as text, with "" for NULL.
func (f *factory) query(statement string, arguments ...any) (table [][]string) {
	f.t.Helper()
	rows, err := f.db.Query(f.t.Context(), statement, append([]any{pgx.QueryExecModeSimpleProtocol}, arguments...)...)
	must(f.t, err)
	for rows.Next() {
		var row []string
		for _, value := range rows.RawValues() {
			row = append(row, string(value))
		}
		table = append(table, row)
	}
	must(f.t, rows.Err())
	return table
}

// run does what tidemark_load_source does, and returns the error of its last step.
func (f *factory) run(source string) error {
	f.t.Helper()
	f.runs++
	run := fmt.Sprint("run-", f.runs)
	must(f.t, f.call("begin_run", run, source))
	f.list(source)
	if f.marks[source] == "" {
		f.marks[source] = "1970-01-01T00:00:00Z"
	}
	must(f.t, f.call("list_files", run, source, f.marks[source]))
	for _, file := range f.query("SELECT folder || name, stamp, since FROM result") {
		info, err := os.Stat(filepath.Join(f.landing, file[0]))
		must(f.t, err)
		since, err := time.Parse(time.RFC3339, file[2])
		must(f.t, err)
		modified := info.ModTime().UTC().Format(time.RFC3339)
		if stamp := fmt.Sprint(modified, " ", info.Size()); !info.ModTime().Before(since) && stamp != file[1] {
			if err := f.load(run, source, file[0], modified, stamp); err != nil {
				must(f.t, f.call("hold_file", run, source, file[0], err.Error()))
			}
		}
	}
	must(f.t, f.call("next_watermark", run, source))
	f.marks[source] = f.query("SELECT * FROM result")[0][0]
	return f.call("finish_run", run, source)
}

func (f *factory) list(source string) {
	pattern := regexp.MustCompile(f.query("SELECT file_pattern FROM dbo.tidemark_adf_sources WHERE source = $1", source)[0][0])
	must(f.t, f.exec("DELETE FROM dbo.tidemark_adf_listing WHERE source = $1", source))
	must(f.t, fs.WalkDir(os.DirFS(f.landing), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !pattern.MatchString(file) {
			return err
		}
		folder, name := path.Split(file)
		return f.exec("INSERT INTO dbo.tidemark_adf_listing VALUES ($1, $2, $3)", source, folder, name)
	}))
}

func (f *factory) load(run, source, file, modified, stamp string) error {
	content, err := os.ReadFile(filepath.Join(f.landing, file))
	must(f.t, err)
	text := strings.ToValidUTF8(strings.TrimPrefix(string(content), "\uFEFF"), "\uFFFD")
	firstLine, _, _ := strings.Cut(text, "\n")
	if err := f.call("open_file", run, source, file, modified, stamp, strings.TrimSuffix(firstLine, "\r")); err != nil {
		return err
	}
	opened := f.query("SELECT load_id, delimiter, translator FROM result")[0]
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = rune(opened[1][0]), -1
	records, err := reader.ReadAll()
	if err != nil {
		return err
	}
	// Copy fails on a row of the wrong width, which holds its file. The stand-in
	// leaves such rows out, so that the month's other bad rows reach the procedures.
	records = slices.DeleteFunc(records, func(row []string) bool { return len(row) != len(records[0]) })
	mappings := at[[]any](decode(f.t, opened[2]), "mappings")
	var columns []string
	for _, mapping := range mappings {
		columns = append(columns, at[string](mapping, "sink", "name"))
	}
	copied, err := f.db.CopyFrom(f.t.Context(), pgx.Identifier{"dbo", "tidemark_adf_stage"}, columns,
		pgx.CopyFromSlice(len(records), func(i int) (cells []any, _ error) {
			for _, mapping := range mappings {
				cells = append(cells, records[i][int(at[float64](mapping, "source", "ordinal"))-1])
			}
			return cells, nil
		}))
	must(f.t, err)
	return f.call("merge_"+source, opened[0], fmt.Sprint(copied))
}

// table returns a source's rows in export's spelling, sorted as text.
func (f *factory) table(source *schema.Source) []string {
	spellings := map[schema.Type]string{schema.Bool: "%q::text", schema.Timestamp: "replace(%q::text, ' ', 'T') || 'Z'"}
	var columns, rows []string
	for _, c := range source.Columns {
		spelling, special := spellings[c.Type]
		if !special {
			spelling = "%q"
		}
		columns = append(columns, fmt.Sprintf(spelling, c.Name))
	}
	for _, row := range f.query(fmt.Sprintf("SELECT %s FROM dbo.%q", strings.Join(columns, ", "), source.Table.Name)) {
		rows = append(rows, strings.Join(row, "|"))
	}
	slices.Sort(rows)
	return rows
}
