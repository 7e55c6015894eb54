package scenarios

import (
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/modeltest"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// A seed gives a manifest, and a sequence of deliveries and commands. Most files are small edits of the one before.
func TestPatchesCannotBeToldFromWholeFiles(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		const stepsPerSeed = 10
		steps := 20
		if db.dialect == schema.DuckDB {
			steps = 3
		}
		first, steps := modeltest.Extent(t, steps)
		other, patches := newDatabase(t, db.dialect), 0
		for seed := first; seed < first+uint64((steps+stepsPerSeed-1)/stepsPerSeed); seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				g := newGame(newTwins(t, other, db), seed)
				for step := range min(steps, stepsPerSeed) {
					g.step()
					g.look(func(keys [][]string) (some [][]string) {
						for i := step; i < len(keys); i += max(stepsPerSeed, len(keys)/2) {
							some = append(some, keys[i])
						}
						return some
					})
				}
				// Each statement takes several times as long on DuckDB.
				if db.dialect != schema.DuckDB {
					g.look(everyKey)
				}
				g.verifyBoth()
				if patches += g.sides[1].patches; g.sides[0].patches > 0 {
					t.Error("the side that should store files whole has patched")
				}
			})
		}
		if t.Logf("%d statements of patches", patches); patches == 0 {
			t.Error("no file was stored as a patch")
		}
	})
}

// layout is how a source's files relate.
type layout int

const (
	snapshotsInParts layout = iota
	competingFiles
	namedSnapshots
	overwrittenSnapshot
	layouts
)

type game struct {
	*twins
	*rand.Rand
	layout layout
	// name is that of the first source, and settings and columns are its manifest's entries, each under a label.
	name              string
	settings, columns map[string]string
	hasChild, checked bool
	// tied allows rows that tie and differ, which often leave nothing to patch.
	tied bool
	// records holds each file's, also once it is archived; listed has the files in the folder.
	records map[string][]string
	listed  map[string]bool
	// day is that of the last snapshot, and lastID the greatest key so far.
	day, lastID int
}

func (g *game) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *game) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func newGame(w *twins, seed uint64) *game {
	g := &game{
		twins: w, Rand: rand.New(rand.NewPCG(seed, 0)), layout: layout(seed % uint64(layouts)), name: "s", day: 4,
		records: map[string][]string{}, listed: map[string]bool{}, columns: map[string]string{},
		settings: map[string]string{"key": "[id]", "load_time_column": "loaded", "max_rejected": "50%"},
	}
	set := g.settings
	if g.layout != competingFiles {
		set["snapshot"] = "true"
	}
	if g.layout == snapshotsInParts || (g.layout != overwrittenSnapshot && g.oneIn(2)) {
		set["file_date"] = `{pattern: '(\d{4}-\d\d-\d\d)'}`
	}
	set["duplicate_keys"], set["rewrites"] = g.oneOf("", "last", "last", "hold"), g.oneOf("", "", "replace")
	set["csv"] = g.oneOf("", "", `{footer: '^total (?P<rows>\d+)'}`)
	g.tied = set["duplicate_keys"] == "last" || g.oneIn(5)
	switch g.IntN(12) {
	case 0:
		set["key"], set["duplicate_keys"] = "", ""
	case 1:
		set["key"], g.columns["place"] = "[id, place]", "type: int, from: "+g.oneOf("line", "occurrence")
	case 2:
		g.columns["place"] = g.oneOf("type: int, from: line", "type: string, from: file", `type: string, from_file: '(\w)\.'`)
	case 3, 4:
		g.hasChild = true
	case 5, 6:
		g.checked = true
		g.execute("CREATE TABLE s (id bigint PRIMARY KEY, v " + w.sides[0].db.pick("text", "text", "nvarchar(max)") + " CHECK (v <> 'bad'))")
	}
	if set["key"] != "" {
		set["sequence_by"], set["delete_when"] = g.oneOf("", "[n]"), g.oneOf("", "{column: op, values: [D]}")
		if set["sequence_by"]+set["file_date"]+set["snapshot"] != "" {
			set["scd2"] = g.oneOf("", "", "true", "{track: [v]}")
		}
	}
	if g.layout == competingFiles {
		switch g.IntN(10) {
		case 0:
			set["strategy"], set["watermark"], set["rewrites"] = "watermark", "{column: n, lookback: 1}", ""
		case 1:
			set["rewrites"] = "append"
		case 2, 3:
			set["watermark"] = "{column: n}"
		}
	}
	g.describe()
	g.deliver()
	g.load(load.Options{})
	if g.hasChild && g.oneIn(2) {
		g.execute("ALTER TABLE child ADD FOREIGN KEY (n) REFERENCES s (id)")
	}
	return g
}

// describe gives the loaders the manifest. Column x is rescued until it is declared.
func (g *game) describe() {
	columns := "columns: [{name: id, type: int}, {name: v, type: string}, {name: n, type: int}, {name: op, type: string, default: U}"
	text := "version: 1\nsources:\n"
	if g.hasChild {
		text += fmt.Sprintf("  child: {files: 'child/*', key: [id], duplicate_keys: last, csv: {footer: ^total}, references: [{source: %s, columns: [n]}], %s]}\n", g.name, columns)
	}
	text += "  " + g.name + ": {files: 's/*', table: s, "
	for _, name := range slices.Sorted(maps.Keys(g.settings)) {
		if value := g.settings[name]; value != "" {
			text += name + ": " + value + ", "
		}
	}
	for _, name := range slices.Sorted(maps.Keys(g.columns)) {
		columns += ", {name: " + name + ", " + g.columns[name] + "}"
	}
	text += columns + "]}"
	g.tell("%s", text)
	_, g.Sources = parseManifest(g.t, text)
}

func (g *game) step() {
	g.CommitBytes = int64(g.IntN(4) / 3)
	switch n := g.IntN(30); {
	case n < 2:
		age := time.Duration(g.IntN(3)) * time.Hour
		g.command(fmt.Sprint("prune ", age), func(ctx context.Context, l *load.Loader) (any, error) { return l.Prune(ctx, age, load.Options{}) })
	case n < 3:
		selection := load.Selection{Column: "id", Value: fmt.Sprint(1 + g.IntN(g.lastID))}
		g.command("erase "+selection.Value, func(ctx context.Context, l *load.Loader) (any, error) {
			return l.Erase(ctx, g.name, selection, load.Options{})
		})
	case n < 5:
		path := g.anyFile()
		g.archive(path)
		g.command("withdraw "+path, func(ctx context.Context, l *load.Loader) (any, error) {
			return l.Withdraw(ctx, g.name, path, load.Options{})
		})
	case n < 7:
		// Verify then names the file and line of every row.
		g.archive(g.anyFile())
		g.execute("UPDATE s SET v = 'by hand'")
		g.verifyBoth()
		if !g.command("repair", func(ctx context.Context, l *load.Loader) (any, error) { return l.Repair(ctx, g.name, load.Options{}) }) {
			g.execute("DELETE FROM s")
		}
	case n < 10:
		g.editManifest()
	default:
		for g.deliver(); g.oneIn(3); {
			g.deliver()
		}
		if g.oneIn(10) {
			g.load(load.Options{DryRun: true})
		}
		g.load(load.Options{})
	}
}

// editManifest takes the edit back if not even --keep-missing can follow it.
func (g *game) editManifest() {
	if g.oneIn(2) {
		g.archive(g.anyFile())
	} else if g.oneIn(2) {
		g.deliver()
	}
	set, settings, columns := g.settings, maps.Clone(g.settings), maps.Clone(g.columns)
	switch n := g.IntN(8); {
	case n == 0:
		g.columns["x"] = "type: string"
	case n == 1:
		g.columns["seen_on"] = "type: int, from: line"
	case n == 2 && g.name == "s":
		g.name, set["renamed_from"], settings["renamed_from"] = "renamed", "s", "s"
	case set["key"] == "":
	case n == 3 && !g.hasChild && !g.checked:
		set["key"], g.columns["nth"] = "[id, nth]", "type: int, from: "+g.oneOf("line", "occurrence")
		delete(g.columns, "place")
	case n == 4:
		set["duplicate_keys"] = g.oneOf("", "last", "hold")
	case n == 5 && set["strategy"] == "" && set["snapshot"] == "":
		set["rewrites"] = g.oneOf("", "replace", "append")
	case n == 5 && set["scd2"] == "" && set["rewrites"] != "append" && set["strategy"] == "":
		set["snapshot"] = ""
	case n == 6 && set["sequence_by"]+set["file_date"]+set["snapshot"] != "":
		set["scd2"] = g.oneOf("", "true", "{track: [v]}")
	case set["scd2"] == "":
		set["sequence_by"] = g.oneOf("", "[n]")
	}
	g.describe()
	if (g.oneIn(4) || !g.load(load.Options{})) && !g.load(load.Options{FullReload: true, KeepMissing: true}) {
		g.settings, g.columns = settings, columns
		g.describe()
	}
}

// files returns the paths with a prefix that have ever been delivered, in order.
func (g *game) files(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g.records)), func(path string) bool { return !strings.HasPrefix(path, prefix) })
}

// anyFile prefers the last ones.
func (g *game) anyFile() string {
	all := g.files("s/")
	if g.oneIn(3) {
		return g.oneOf(all...)
	}
	return g.oneOf(all[max(0, len(all)-2):]...)
}

func (g *game) archive(path string) {
	if g.listed[path] {
		g.tell("remove %s", path)
		g.remove(path)
		g.listed[path] = false
	}
}

func dayPrefix(day int) string {
	return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC).Format("s/2006-01-02")
}

// newPath returns the path that starts with a stem, and otherwise chooses how to pack the file.
func (g *game) newPath(stem string) string {
	return append(g.files(stem+"."), stem+g.oneOf(".csv", ".csv", ".csv", ".csv", ".csv.gz", ".zip"))[0]
}

func (g *game) deliver() {
	if g.hasChild && (len(g.records) == 0 || g.oneIn(2)) {
		defer func() { g.send("child/1.csv", g.records["child/1.csv"]) }()
	}
	last := g.files(dayPrefix(g.day))
	switch {
	case len(last) == 0:
		g.send(g.newPath(dayPrefix(g.day)+"b"), nil)
		if g.layout == snapshotsInParts {
			g.send(g.newPath(dayPrefix(g.day)+"d"), nil)
		}
	case g.layout == overwrittenSnapshot || g.oneIn(4) || (g.layout == competingFiles && !g.oneIn(3)):
		path := g.anyFile()
		g.send(path, g.records[path])
	case g.layout == competingFiles:
		// Without file_date, a name whose date is spelled otherwise sorts in a doubtful place.
		stem := dayPrefix(1+g.IntN(8)) + g.oneOf("a", "b")
		if g.settings["file_date"] == "" && g.oneIn(3) {
			stem = g.oneOf("s/13-02-2026", "s/14-01-2026", "s/fix")
		}
		g.send(g.newPath(stem), g.records[g.anyFile()])
	case g.layout == snapshotsInParts && g.oneIn(4):
		g.send(g.newPath(dayPrefix(g.day)+g.oneOf("a", "c", "e")), [][]string{nil, g.records[last[0]]}[g.IntN(2)])
	default:
		day := g.day - 1 - g.IntN(3)
		if !g.oneIn(5) {
			g.day += 2
			day = g.day
		}
		for i, path := range last {
			if i == 0 || !g.oneIn(6) {
				g.send(g.newPath(dayPrefix(day)+path[len(dayPrefix(day)):][:1]), g.records[path])
			}
		}
	}
}

func (g *game) record(id any) string {
	v := g.oneOf("a", "b", "c", "d", "e", "", "\"two\nlines\"")
	return fmt.Sprintf("%v,%s,%d,%s,%s", id, v, 1+g.IntN(3), g.oneOf("U", "U", "U", "U", "U", "", "D"), g.oneOf("", "", "x", "y"))
}

func (g *game) newRecord() string {
	g.lastID++
	return g.record(g.lastID)
}

// edited returns the records with one change.
func (g *game) edited(records []string) []string {
	at, to := g.IntN(len(records)), g.IntN(len(records)+1)
	id, _, _ := strings.Cut(records[at], ",")
	id = cmp.Or(id, "1")
	if g.oneIn(3) {
		to = len(records)
	}
	switch n := g.IntN(24); {
	case n < 3:
		return append(records, g.newRecord())
	case n < 6:
		return slices.Insert(records, to, g.newRecord())
	case n < 10:
		records[at] = g.record(id)
	case n < 13 && len(records) > 5:
		return slices.Delete(records, at, at+1)
	case n < 15:
		moved := records[at]
		return slices.Insert(slices.Delete(records, at, at+1), min(to, len(records)-1), moved)
	case n == 15:
		g.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	case n == 16:
		return slices.Insert(records, to, records[at])
	case n < 20 && g.tied:
		return slices.Insert(records, to, g.record(g.oneOf(id, id, fmt.Sprint(1+g.IntN(g.lastID)))))
	case n == 20:
		return slices.Insert(records, to, id+",rejected,never,U,")
	case n == 21:
		return slices.Insert(records, to, "")
	case n == 22 && g.oneIn(2):
		// About as many go as the guard allows.
		return records[min(len(records)-1, len(records)/2+g.IntN(3)):]
	case n == 23 && g.checked:
		records[at] = id + ",bad,3,U,"
	}
	return records
}

// send writes a file with a few edits of some records, or with new ones.
func (g *game) send(path string, records []string) {
	records = slices.DeleteFunc(slices.Clone(records), func(r string) bool { return strings.Contains(r, "bad") })
	if len(records) < 5 {
		for range 10 + g.IntN(3) {
			records = append(records, g.newRecord())
		}
	}
	for records = g.edited(records); !g.oneIn(3); {
		records = g.edited(records)
	}
	records = records[:min(len(records), 40)]
	text := func(records []string) string {
		lines := append([]string{"id,v,n,op,x"}, records...)
		if g.settings["csv"] != "" {
			lines = append(lines, fmt.Sprint("total ", len(slices.DeleteFunc(slices.Clone(records), func(r string) bool { return r == "" }))))
		}
		if g.oneIn(60) {
			lines = append(lines, `1,"malformed`)
		}
		return strings.Join(lines, "\n") + g.oneOf("\n", "\n", "")
	}
	members := []string{"1.csv", text(records)}
	switch {
	case strings.HasSuffix(path, ".zip"):
		if cut := g.IntN(len(records)); g.oneIn(3) {
			members = []string{"1.csv", text(records[:cut]), "2.csv", text(records[cut:])}
		}
		g.write(path, zipped(g.t, members...))
	case strings.HasSuffix(path, ".gz"):
		var out strings.Builder
		packer := gzip.NewWriter(&out)
		_, err := io.WriteString(packer, members[1])
		g.must(cmp.Or(err, packer.Close()))
		g.write(path, out.String())
	default:
		g.write(path, members[1])
	}
	g.now = g.now.Add(time.Minute)
	g.date(path, g.now)
	g.records[path], g.listed[path] = records, true
	g.tell("put %s %q", path, members)
}
