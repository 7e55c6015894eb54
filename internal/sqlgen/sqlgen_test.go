package sqlgen

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/tsqlcheck"
	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/templates"
)

var samples = []*schema.Source{
	{
		Name: "it's", Table: schema.Table{Schema: "a]b", Name: "order"}, StateSchema: "state's", Snapshot: true,
		Key: []string{"k]'\"", "u"}, SequenceBy: []string{"at", "u2"}, LoadTimeColumn: "loaded]at",
		Columns: []schema.Column{
			{Name: "k]'\""}, {Name: "u", Type: schema.UUID}, {Name: "u2", Type: schema.UUID}, {Name: "at", Type: schema.Timestamp},
			{Name: "line\nbreak", MaxLength: 9}, {Name: "m", Type: schema.Decimal, Precision: 9, Scale: 2},
			{Name: "f", Type: schema.Float}, {Name: "b", Type: schema.Bool}, {Name: "d", Type: schema.Date},
			{Name: "path", From: schema.OriginFile}, {Name: "day", Type: schema.Date, FromFile: "(.+)"},
		},
		FileDate: schema.FileDate{Pattern: "(.+)"}, SCD2: schema.SCD2{Table: schema.Table{Name: "order's"}},
	},
	{Name: "keys", Table: schema.Table{Schema: "dbo", Name: "keys"}, Key: []string{"id"}, Columns: []schema.Column{{Name: "id", Type: schema.Int}}},
}

// statementNames lists a dialect's templates, less those that only others use.
func statementNames(t *testing.T, dialect schema.Target) (names []string) {
	var all strings.Builder
	for _, folder := range []string{"shared", string(dialect)} {
		files, _ := fs.Glob(templates.SQL(), folder+"/*")
		for _, file := range files {
			text, err := fs.ReadFile(templates.SQL(), file)
			if err != nil {
				t.Fatal(err)
			}
			all.Write(text)
		}
	}
	for _, match := range regexp.MustCompile(`{{define "([^"]+)"`).FindAllStringSubmatch(all.String(), -1) {
		name := match[1]
		if slices.Contains([]string{"read-own", "delete-own", "delete-versions", "add-column"}, name) || !strings.Contains(all.String(), `template "`+name+`"`) {
			names = append(names, name)
		}
	}
	return names
}

func definedIn(t *testing.T, files ...string) (names []string) {
	for _, file := range files {
		text, err := fs.ReadFile(templates.SQL(), file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`{{define "([^"]+)"`).FindAllSubmatch(text, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}

// feedVersions returns the statements of scd2 for rows that are dated by a column, and by their file.
func feedVersions(dialect schema.Target) map[string]string {
	scripts := map[string]string{}
	for name, sequence := range map[string][]string{"by column": {"at"}, "by file": nil} {
		source := *samples[0]
		source.Snapshot, source.SequenceBy = false, sequence
		s := For(dialect, &source, Naming{})
		scripts["scd2 "+name] = Script(dialect, slices.Concat(s.UpdateSCD2(false), s.UpdateSCD2(true), []string{s.SQL("scd2-differences", nil)})...)
	}
	return scripts
}

func everyStatement(t *testing.T, dialect schema.Target) map[string]string {
	scripts, ofSCD2 := feedVersions(dialect), definedIn(t, "shared/scd2.sql.tmpl", "shared/changes.sql.tmpl")
	for i, source := range samples {
		s := For(dialect, source, Naming{})
		rows := []Args{{"Table": s.History, "Versions": []int64{1, 2}}, {"Table": s.Reload, "Versions": []int64{3}}}
		args := Args{
			"table": s.Target, "from": s.History, "to": s.Reload, "column": s.Key[0], "key": s.Key, "name": "pk]", "versions": []int64{1, 2}, "version": 1, "rank": -1,
			"old": rows, "new": rows, "first": 1, "last": 2, "number": 1, "format": 2, "heir": s,
			"histories": []*Table{s.History, s.Reload}, "among": []*Table{s.Reload, nil}[i], "own": i == 0, "countNew": i == 0,
			"retyped": i == 0, "update": i == 0, "ofKey": i == 0, "zips": i == 0, "wholeTable": i == 0,
			"stored": rows, "keysOf": [][]int64{{1, 2}, nil}[i], "time": s.Sequence, "spared": []int64{1, 2},
			"changes": s.Changes, "rows": rows, "onePath": true, "since": EndOfTime, "at": EndOfTime, "next": EndOfTime,
			"lines": []int64{2, 3}, "columns": s.Key, "ddl": i == 0, "parent": []*Source{s, nil}[i],
		}
		args["successors"], args["all"] = []int64{3}, i == 0
		args["byRank"], args["lastOld"] = i == 0, 2
		args["entries"] = []map[int64]int64{{-1: 5, 2: 4}, nil}[i]
		args["kept"], args["past"] = args["keysOf"], s.RowsOfKeys(s.History, []int64{1})
		for _, name := range statementNames(t, dialect) {
			if name == "read-own" || name == "read-runs" {
				args["table"] = s.Runs
			}
			if args["keysOf"] = args["kept"]; name == "rows-of-changed-keys" {
				args["keysOf"] = args["versions"]
			}
			if source.HasSCD2() || !slices.Contains(ofSCD2, name) {
				scripts[source.Name+"/"+name] = s.SQL(name, args)
			}
			args["table"] = s.Target
		}
		for _, subquery := range []string{"rows-of-changed-keys", "as-one-version"} {
			scripts[source.Name+"/"+subquery] = "SELECT 1 FROM " + scripts[source.Name+"/"+subquery]
		}
		scripts[source.Name+"/merge without deletes"] = s.WithoutDeletes().SQL("merge", nil)
		if first := s.FirstLoad(); first != nil {
			scripts[source.Name+"/first load"] = Script(dialect, first.Statements()...)
		}
		if dialect == schema.SQLServer {
			scripts[source.Name+"/apply-winners without deletes"] = s.WithoutDeletes().SQL("apply-winners", nil)
		}
		scripts[source.Name+"/ddl"] = Script(dialect, append(DDL(dialect, source), s.Create(s.Reload), s.Create(s.Counted))...)
	}
	return scripts
}

func TestEveryStatementRenders(t *testing.T) {
	for dialect := range dialects {
		scripts := everyStatement(t, dialect)
		if !strings.Contains(scripts["keys/merge"], "MERGE INTO") {
			t.Errorf("%s has no MERGE among %d statements", dialect, len(scripts))
		}
		for name, text := range scripts {
			if strings.Contains(text, "<no value>") || strings.Contains(text, "%!") {
				t.Errorf("%s %s:\n%s", dialect, name, text)
			}
		}
	}
}

func TestAllTSQLParses(t *testing.T) { tsqlcheck.Parse(t, everyStatement(t, schema.SQLServer)) }

func TestLiteralKeepsABackslashBeforeALineBreak(t *testing.T) {
	if got, want := Literal(schema.SQLServer, "it's\\\nx"), "N'it''s\\' + N'\nx'"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLongSourceNamesGetDistinctShortTables(t *testing.T) {
	history := func(name string) string {
		source := *samples[1]
		source.Name = name
		return For(schema.Postgres, &source, Naming{}).History.Name.Name
	}
	long := strings.Repeat("é", 60)
	if a, b := history(long+"a"), history(long+"b"); a == b || len(a) > longestOwnName {
		t.Errorf("got %q and %q", a, b)
	}
}
