package plan

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/load/internal/ledger"
	"github.com/tidemark/tidemark/schema"
)

// relatedSources reads "c>p>q=t" as a source c that references p and q, and fills the table t.
func relatedSources(text string) (sources []*schema.Source) {
	for word := range strings.FieldsSeq(text) {
		word, table, _ := strings.Cut(word, "=")
		names := strings.Split(word, ">")
		if table == "" {
			table = names[0]
		}
		source := &schema.Source{Name: names[0], Files: "*", Table: schema.Table{Name: table}, DeleteWhen: schema.DeleteWhen{Column: "op"}}
		for _, parent := range names[1:] {
			source.References = append(source.References, schema.Reference{Source: parent})
		}
		sources = append(sources, source)
	}
	return sources
}

func TestFamilies(t *testing.T) {
	for text, want := range map[string]string{
		"b a":               "b | a",
		"c>p x p":           "p c | x",
		"g>c c>p p":         "p c g",
		"l>o>i i x o>c c":   "i c o l | x",
		"a>absent b>absent": "a | b",
		"a>p=t p b>p=T x":   "p a | b | x",
		"a>b b>a":           "a b",
	} {
		sources := relatedSources(text)
		var got []string
		for _, family := range Families(sources) {
			var names []string
			for _, i := range family {
				names = append(names, sources[i].Name)
			}
			got = append(got, strings.Join(names, " "))
		}
		equal(t, strings.Join(got, " | "), want)
	}
}

// keyedTables is a database with a foreign key for each reference. A file is a
// list of rows: "1" is a key, "1:2" also names the parent 2, and "-1" is a delete.
type keyedTables struct {
	sources []*schema.Source
	// files holds each file's rows under its path, which starts with its source's name.
	files         map[string]string
	applied, held []string
	// largest is the most files that a commit had, and staged counts those of all transactions.
	largest, staged int
}

func (db *keyedTables) table(source *schema.Source, paths []string) map[string]string {
	rows := map[string]string{}
	for _, path := range slices.SortedFunc(slices.Values(paths), schema.ComparePaths) {
		if !strings.HasPrefix(path, source.Name) {
			continue
		}
		if source.Snapshot {
			clear(rows)
		}
		for row := range strings.FieldsSeq(db.files[path]) {
			if key, parent, _ := strings.Cut(row, ":"); key[0] == '-' {
				delete(rows, key[1:])
			} else {
				rows[key] = parent
			}
		}
	}
	return rows
}

// try makes the steps of a transaction, and checks the foreign keys after each.
func (db *keyedTables) try(shares []Share, paths []string) Objection {
	tables := make([]map[string]string, len(db.sources))
	for i, source := range db.sources {
		tables[i] = db.table(source, db.applied)
	}
	broken := func() bool {
		for c, child := range db.sources {
			for p, parent := range db.sources {
				for _, named := range tables[c] {
					if _, found := tables[p][named]; !found && Refers(child, parent) {
						return true
					}
				}
			}
		}
		return false
	}
	refused := &Violation{Err: errors.New("foreign key")}
	for _, s := range shares {
		if next := db.table(db.sources[s.Member], paths); s.DeletesLast(Merge{}) {
			maps.Copy(tables[s.Member], next)
		} else {
			tables[s.Member] = next
		}
		if broken() {
			return Objection{Violation: refused, Member: s.Member}
		}
	}
	for _, s := range slices.Backward(shares) {
		if tables[s.Member] = db.table(db.sources[s.Member], paths); broken() {
			return Objection{Violation: refused, Member: s.Member, Deleting: true}
		}
	}
	return Objection{}
}

// plans delivers every file that is not applied, each of one byte.
func (db *keyedTables) plans(t *testing.T, mode Mode) (plans []*Plan) {
	for _, source := range db.sources {
		in := Input{Source: source, Mode: mode, Stored: State{Ledger: ledger.New()}}
		for _, path := range slices.SortedFunc(maps.Keys(db.files), schema.ComparePaths) {
			if strings.HasPrefix(path, source.Name) && !slices.Contains(db.applied, path) {
				in.Listing.Files = append(in.Listing.Files, ledger.File{Path: path, Size: 1})
			}
		}
		p, err := Make(in)
		if err != nil {
			t.Fatal(err)
		}
		plans = append(plans, p)
	}
	return plans
}

func (db *keyedTables) load(t *testing.T, mode Mode, limit int64) {
	t.Helper()
	plans := db.plans(t, mode)
	s, lastCommits := ScheduleFamily(plans, limit), 0
	for shares := s.Next(); len(shares) > 0; shares = s.Next() {
		var paths, held []string
		ending := 0
		for _, share := range shares {
			for _, d := range share.Deliveries {
				if d.Hold != nil {
					held = append(held, d.Path())
				} else {
					paths = append(paths, d.Path())
				}
			}
			if len(share.Backlog) == 0 {
				ending++
			}
		}
		db.staged += len(paths)
		o := db.try(shares, slices.Concat(db.applied, paths))
		if o.Violation == nil && !shares[0].Trial {
			db.applied, db.held, db.largest = append(db.applied, paths...), append(db.held, held...), max(db.largest, len(paths))
			lastCommits += ending
		}
		if err := s.Report(o); err != nil {
			t.Fatal(err)
		}
	}
	slices.Sort(db.held)
	equal(t, lastCommits, len(plans))
	equal(t, len(db.applied)+len(db.held), len(db.files))
}

func TestRelatedSourcesHoldOnlyTheFilesAtFault(t *testing.T) {
	for name, c := range map[string]struct {
		sources  string
		snapshot bool
		// Files numbered 0 are loaded already.
		files, held string
	}{
		"each needs the other": {"p c>p", true, "p0=1 2,c0=1:1,p1=2 3,c1=1:3", ""},
		"a chain":              {"p c>p g>c", true, "p0=1,c0=1:1,g0=1:1,p1=2,c1=2:2,g1=1:2", ""},
		"an orphan":            {"p c>p", false, "p1=1,c1=1:1,c2=2:9,c3=3:1", "c2"},
		"a parent in use":      {"p c>p", false, "p0=1,c0=1:1,p1=2,p2=-1,p3=3,c1=2:2 3:3", "p2"},
		"before a pair":        {"p c>p", false, "p0=1 2,c0=1:1 2:2,p1=-2,p2=-1 3,c2=1:3", "p1"},
		"between a pair":       {"p c>p", false, "p0=1,c0=1:1,p1=-1 2,c1=2:2,c2=3:9,c3=-1", "c2"},
		"a cured orphan":       {"p c>p", false, "p0=1,c0=1:1,p1=-1 2,c1=1:2 2:9,c2=2:2", ""},
		"two bad siblings":     {"p a>p b>p c>p", false, "p0=1,c0=1:1,p1=-1 2,a1=1:9,b1=1:9,c1=1:2", "a1 b1"},
		"what waits for it":    {"p c>p", true, "p0=1,c0=1:1,p1=2,c1=1:2 2:9", "c1 p1"},
		"a bad last snapshot":  {"p c>p", true, "p0=1,c0=1:1,p1=2,c1=1:2,c2=1:9", "c2"},
		"a parent a day ahead": {"p c>p", true, "p0=1,c0=1:1,p1=2,c1=1:2,p2=3", "p2"},
		"a superseded orphan":  {"p c>p", true, "p0=1,c0=1:1,p1=2,c1=1:9,c2=1:2", ""},
		"an idle parent":       {"p c>p", false, "p0=1,c1=1:9,c2=2:1", "c1"},
	} {
		for _, mode := range []Mode{{}, {DryRun: true}} {
			for _, limit := range []int64{1, 3, 100} {
				t.Run(fmt.Sprint(name, mode.DryRun, limit), func(t *testing.T) {
					db := &keyedTables{sources: relatedSources(c.sources), files: map[string]string{}}
					for _, source := range db.sources {
						source.Snapshot = c.snapshot
					}
					for file := range strings.SplitSeq(c.files, ",") {
						path, rows, _ := strings.Cut(file, "=")
						if db.files[path] = rows; strings.HasSuffix(path, "0") {
							db.applied = append(db.applied, path)
						}
					}
					db.load(t, mode, limit)
					equal(t, strings.Join(db.held, " "), c.held)
				})
			}
		}
	}
}

// movingFamily has days on which the parent is replaced, and the child follows in one of up to three files.
func movingFamily(days int, random *rand.Rand) *keyedTables {
	db := &keyedTables{sources: relatedSources("p c>p"), files: map[string]string{"p0": "0", "c0": "1:0"}, applied: []string{"p0", "c0"}}
	for day := 1; day <= days; day++ {
		db.files[fmt.Sprint("p", day)] = fmt.Sprintf("%d -%d", day, day-1)
		for i := range 1 + random.IntN(3) {
			db.files[fmt.Sprintf("c%d_%d", day, i)] = fmt.Sprint("1:", day)
		}
	}
	return db
}

func TestRelatedBacklogCommitsInConsistentPieces(t *testing.T) {
	for seed := range uint64(5) {
		db := movingFamily(30, rand.New(rand.NewPCG(seed, 0)))
		db.load(t, Mode{}, 8)
		if len(db.held) > 0 || db.largest > 12 || db.staged > 12*len(db.files) {
			t.Errorf("seed %d: held %v, committed %d files at once, and staged %d for %d", seed, db.held, db.largest, db.staged, len(db.files))
		}
	}
}

func TestManyOrphansAreFoundInLinearTime(t *testing.T) {
	for _, count := range []int{50, 200} {
		db := &keyedTables{sources: relatedSources("p c>p"), files: map[string]string{}}
		for i := range count {
			db.files[fmt.Sprint("p", i)], db.files[fmt.Sprint("c", i)] = fmt.Sprint(i), fmt.Sprintf("%d:%d", i, i)
			if i%10 == 7 {
				db.files[fmt.Sprint("c", i)] += " x:none"
			}
		}
		if db.load(t, Mode{}, 1<<20); len(db.held) != count/10 || db.staged > 20*len(db.files) {
			t.Errorf("of %d files, %d are held, after staging %d", len(db.files), len(db.held), db.staged)
		}
	}
}

// churningChain has days on which rows come, go and move in all three sources. The last day has an orphan.
func churningChain(days int, snapshot bool, random *rand.Rand) *keyedTables {
	db := &keyedTables{sources: relatedSources("p c>p g>c"), files: map[string]string{}, applied: []string{"p0", "c0", "g0"}}
	tables := []map[string]string{{}, {}, {}}
	for day := range days + 1 {
		var parents []string
		for i, source := range db.sources {
			var rows []string
			table := tables[i]
			for _, key := range append(slices.Sorted(maps.Keys(table)), fmt.Sprint(day)) {
				parent, old := table[key]
				if old && random.IntN(3) == 0 {
					delete(table, key)
					rows = append(rows, "-"+key)
					continue
				}
				if i > 0 && !slices.Contains(parents, parent) {
					parent, old = parents[random.IntN(len(parents))], false
				}
				if table[key] = parent; snapshot || !old {
					rows = append(rows, key+":"+parent)
				}
			}
			source.Snapshot, db.files[fmt.Sprint(source.Name, day)], parents = snapshot, strings.Join(rows, " "), slices.Sorted(maps.Keys(table))
		}
	}
	db.files[fmt.Sprint(db.sources[1+random.IntN(2)].Name, days)] += " x:none"
	return db
}

func TestAnOrphanHoldsNoEarlierDay(t *testing.T) {
	for _, snapshot := range []bool{false, true} {
		for seed := range uint64(30) {
			db := churningChain(4, snapshot, rand.New(rand.NewPCG(seed, 0)))
			db.load(t, Mode{}, 100)
			if slices.ContainsFunc(db.held, func(path string) bool { return !strings.HasSuffix(path, "4") }) {
				t.Errorf("snapshot %v, seed %d: held %v of %q", snapshot, seed, db.held, db.files)
			}
		}
	}
}

func TestARefusedRefillEndsTheSearch(t *testing.T) {
	db := &keyedTables{sources: relatedSources("p c>p"), files: map[string]string{"p1": "1", "p2": "2"}}
	plans := db.plans(t, Mode{})
	plans[1].Start.Migration.Refill = true
	s := ScheduleFamily(plans, 100)
	var err error
	for err == nil {
		equal(t, len(s.Next()), 2)
		err = s.Report(Objection{Violation: &Violation{Err: errors.New("no")}, Member: 1})
	}
	equal(t, err.Error(), "the database refuses the change even without any new file: no")
}
