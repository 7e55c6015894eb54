package patch

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/schema"
)

// file has a text for each line; an empty one is no row.
type file []string

func fileOf(letters string) file { return strings.Split(strings.ReplaceAll(letters, ".", ""), " ") }

func (f file) rows() map[int64]string {
	rows := map[int64]string{}
	for i, text := range f {
		if text != "" {
			rows[int64(i+1)] = text
		}
	}
	return rows
}

func batchOf(rows map[int64]string, lines []int64) Rows {
	batch := Rows{Values: []cell.Vector{{Type: schema.String}}, Lines: lines}
	for _, line := range lines {
		batch.Values[0].AppendBytes([]byte(rows[line]))
	}
	return batch
}

// history stands for a database that holds one version.
type history struct {
	t       *testing.T
	random  *rand.Rand
	rows    map[int64]string
	lines   string
	digest  Digest
	window  int64
	ordered bool
	// segments holds the stored fingerprints, oldest first.
	segments []segment
}

type segment struct {
	pages []Page
	shift int64
}

func newHistory(t *testing.T, seed uint64, first file) *history {
	h := &history{t: t, random: rand.New(rand.NewPCG(seed, 1)), window: defaultWindow}
	h.mustApply(Whole(), first)
	return h
}

func (h *history) decodedLines() Lines {
	lines, err := DecodeLines(h.lines)
	if err != nil {
		h.t.Fatal(err)
	}
	return lines
}

func (h *history) appended() *Patch {
	text, _ := h.digest.MarshalText()
	var stored Digest
	if err := stored.UnmarshalText(text); err != nil {
		h.t.Fatal(err)
	}
	return Append(stored, h.decodedLines())
}

func (h *history) compared() *Patch {
	index := NewIndex(h.digest, int64(len(h.rows)), h.decodedLines(), h.ordered, func() (SpillFile, error) {
		spill, err := os.Create(filepath.Join(h.t.TempDir(), "spill"))
		h.t.Cleanup(func() { spill.Close() })
		return spill, err
	})
	index = index.Emptied()
	index.size = h.window
	stored := slices.Sorted(maps.Keys(h.rows))
	h.random.Shuffle(len(stored), func(i, j int) { stored[i], stored[j] = stored[j], stored[i] })
	var err error
	if h.random.IntN(2) == 0 {
		err = index.Add(batchOf(h.rows, stored))
	} else {
		for _, s := range slices.Backward(h.segments) {
			for _, page := range s.pages {
				err = errors.Join(err, index.AddPage(page, s.shift))
			}
		}
	}
	if err := errors.Join(err, index.End()); err != nil {
		h.t.Fatal(err)
	}
	return Against(index)
}

// apply changes nothing if it fails.
func (h *history) apply(p *Patch, next file) error {
	rows, added, all := next.rows(), map[int64]string{}, h.random.IntN(8) == 0
	p.Record(all)
	for lines := range slices.Chunk(slices.Sorted(maps.Keys(rows)), 1+h.random.IntN(3*leastShare)>>h.random.IntN(10)) {
		isAdded, err := p.Sift(batchOf(rows, lines), nil)
		if err != nil {
			return err
		}
		for i, line := range lines {
			if isAdded[i] {
				added[line] = rows[line]
			}
		}
	}
	if err := p.End(); err != nil {
		return err
	}
	if h.digest = p.Digest(); p.Kept == 0 {
		h.rows, h.lines, h.segments = added, "", []segment{{p.TakePages(), p.Offset}}
		return nil
	}
	if all {
		h.segments = nil
	}
	h.segments = append(h.segments, segment{pages: p.TakePages()})
	for line, text := range added {
		if _, used := h.rows[line+p.Offset]; used {
			h.t.Fatalf("line %d is stored over another", line)
		}
		h.rows[line+p.Offset] = text
	}
	for stored := range p.RemovedLines() {
		delete(h.rows, stored)
	}
	lines := p.Lines()
	h.lines = lines.Encode()
	return nil
}

// mustApply also checks that the history then gives the file.
func (h *history) mustApply(p *Patch, next file) {
	h.t.Helper()
	if err := h.apply(p, next); err != nil {
		h.t.Fatal(err)
	}
	h.check(next)
}

func (h *history) check(want file) {
	h.t.Helper()
	lines, got := h.decodedLines(), map[int64]string{}
	moved := maps.Collect(lines.Moved())
	for stored, text := range h.rows {
		line := lines.Line(stored)
		if got[line] = text; lines.Stored(line) != stored || (line != stored && moved[stored] != line) {
			h.t.Fatalf("line %d is stored as %d, but the map also says %d and %d", line, stored, lines.Stored(line), moved[stored])
		}
	}
	if len(got) != len(h.rows) || !maps.Equal(got, want.rows()) {
		h.t.Fatalf("the history gives %v, want %v", got, want.rows())
	}
}

func TestOnlyTheDifferenceIsWritten(t *testing.T) {
	for _, c := range []struct {
		old, next          string
		ordered            bool
		added, removed     int64
		interleaved, plain bool
	}{
		{old: "a b c", next: "a b c", plain: true},
		{old: "a b c", next: "a b c d", added: 1, plain: true},
		{old: "a b c", next: "a . c", removed: 1, plain: true},
		{old: "a b c", next: "a c", removed: 1},
		{old: "a b c", next: "a x c", added: 1, removed: 1, interleaved: true},
		{old: "a b c", next: "x a b c", added: 1, interleaved: true},
		{old: "a b c", next: "c b a"},
		{old: "a b c", next: "b c a", ordered: true, added: 1, removed: 1},
		{old: "a a b a", next: "a a x a a", added: 2, removed: 1, interleaved: true},
		// Were a and c one run, it would have b's stored line too.
		{old: "a b c", next: ". a . c b"},
	} {
		t.Run(c.old+" to "+c.next, func(t *testing.T) {
			h := newHistory(t, 1, fileOf(c.old))
			h.ordered = c.ordered
			p := h.compared()
			h.mustApply(p, fileOf(c.next))
			if p.Added != c.added || p.Removed() != c.removed || p.Interleaved != c.interleaved || (h.lines == "") != c.plain {
				t.Errorf("added %d, removed %d, interleaved %v, map %q; want %+v", p.Added, p.Removed(), p.Interleaved, h.lines, c)
			}
		})
	}
}

func numbered(count int) (f file) {
	for i := range count {
		f = append(f, fmt.Sprint("row", i))
	}
	return f
}

func TestAppendNoticesEveryOtherChange(t *testing.T) {
	old := numbered(3 * headRows)
	for name, next := range map[string]file{
		"a row of the head":      slices.Concat(old[:5], file{"x"}, old[6:], file{"new"}),
		"the last row":           slices.Concat(old[:len(old)-1], file{old[len(old)-1] + "0", "new"}),
		"a line":                 slices.Concat(old[:2*headRows], file{""}, old[2*headRows:]),
		"where one text ends":    slices.Concat(old[:2000], file{"row2000r", "ow2001"}, old[2002:]),
		"the end, which is gone": old[:len(old)-1],
	} {
		h := newHistory(t, 1, old)
		if err := h.apply(h.appended(), next); !errors.Is(err, ErrNotAppended) {
			t.Errorf("a change of %s gives %v", name, err)
		}
	}
	h := newHistory(t, 1, old)
	p := h.appended()
	if h.mustApply(p, append(old, "", "new")); p.Added != 1 || h.lines != "" {
		t.Errorf("an appended row gives %d added ones, and the map %q", p.Added, h.lines)
	}
}

func TestMostlyChangedFileIsStoredWhole(t *testing.T) {
	h := newHistory(t, 1, fileOf("a b c d"))
	if err := h.apply(h.compared(), fileOf("a x y z")); !errors.Is(err, ErrUnfit) {
		t.Errorf("got %v", err)
	}
	h.mustApply(h.compared(), fileOf("w x y z"))
}

func TestWindowFollowsALargeFile(t *testing.T) {
	old := numbered(5000)
	h := newHistory(t, 1, old)
	h.window = 256
	next := slices.Concat(old[250:251], old[:250], old[251:3000], file{"x"}, old[3050:])
	p := h.compared()
	if h.mustApply(p, next); p.Added != 1 || p.Removed() != 50 {
		t.Errorf("added %d and removed %d, want 1 and 50", p.Added, p.Removed())
	}
}

func TestDamagedHistoryIsStoredWhole(t *testing.T) {
	rows := fileOf("a b").rows()
	noSpill := func() (SpillFile, error) { return nil, os.ErrPermission }
	for name, lines := range map[string][]int64{"a row is missing": {1}, "a row is there twice": {1, 1}, "no spill file": {1, 4}} {
		index := NewIndex(Digest{}, 2, Lines{}, false, noSpill)
		index.size = 4
		if err := errors.Join(index.Add(batchOf(rows, lines)), index.End()); !errors.Is(err, ErrUnfit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	for _, text := range []string{"*", "gA==", "AQIA"} {
		if _, err := DecodeLines(text); err == nil || new(Digest).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q passes for a map or a digest", text)
		}
		if index := NewIndex(Digest{}, 2, Lines{}, false, noSpill); index.AddPage(Page{Added: text}, 0) == nil || index.AddPage(Page{Removed: text}, 0) == nil {
			t.Errorf("%q passes for a page", text)
		}
	}
}

func TestHistoryFollowsAnyEdits(t *testing.T) {
	var patched int
	for seed := range uint64(40) {
		f := numbered(60)
		h := newHistory(t, seed, f)
		h.window, h.ordered = 32<<(seed%3), seed%2 == 0
		for range 25 {
			f = edited(h.random, f)
			before := h.decodedLines()
			err := h.apply(h.appended(), f)
			if errors.Is(err, ErrNotAppended) {
				err = h.apply(h.compared(), f)
			}
			if err != nil {
				h.mustApply(Whole(), f)
				continue
			}
			patched++
			h.check(f)
			if h.ordered {
				checkOrderKept(t, h, before)
			}
		}
	}
	if patched < 500 {
		t.Errorf("only %d files were patched", patched)
	}
}

// checkOrderKept looks at the rows that have stayed.
func checkOrderKept(t *testing.T, h *history, before Lines) {
	t.Helper()
	var last int64
	now := h.decodedLines()
	for _, stored := range slices.SortedFunc(maps.Keys(h.rows), func(a, b int64) int { return int(now.Line(a) - now.Line(b)) }) {
		if was := before.Line(stored); was != 0 && !before.Plain() && !now.Plain() {
			if was < last {
				t.Fatalf("the row of line %d has passed that of line %d", last, was)
			}
			last = was
		}
	}
}

func edited(random *rand.Rand, f file) file {
	f = slices.Clone(f)
	for range random.IntN(4) {
		i, j, text := random.IntN(len(f)), random.IntN(len(f)), fmt.Sprint("row", random.IntN(200))
		switch random.IntN(6) {
		case 0:
			f[i] = text
		case 1:
			f = slices.Insert(f, i, text)
		case 2:
			f = slices.Insert(f, i, "")
		case 3:
			f = slices.Delete(f, i, i+1)
		case 4:
			f[i], f[j] = f[j], f[i]
		case 5:
			f = append(f, text)
		}
	}
	return f
}

// Each row differs from the first in one value, or only in being NULL.
func TestEveryValueCounts(t *testing.T) {
	variants := map[string]func(v []cell.Vector){
		"none":             func([]cell.Vector) {},
		"int":              func(v []cell.Vector) { v[0].Ints[0] = 1 << 62 },
		"NULL int":         func(v []cell.Vector) { v[0].Null[0] = true },
		"float":            func(v []cell.Vector) { v[1].Floats[0] = 5e-324 },
		"low decimal":      func(v []cell.Vector) { v[2].Decimals[0].Lo = 1 },
		"high decimal":     func(v []cell.Vector) { v[2].Decimals[0].Hi = 1 },
		"uuid":             func(v []cell.Vector) { v[3].UUIDs[0][15] = 1 },
		"NULL text":        func(v []cell.Vector) { v[4].Null[0] = true },
		"text":             func(v []cell.Vector) { v[4].Text, v[4].Ends[0] = []byte{0}, 1 },
		"the other's text": func(v []cell.Vector) { v[5].Text, v[5].Ends[0] = []byte{0}, 1 },
	}
	h, prints, digests := newHasher(newKey()), map[fingerprint]bool{}, map[Digest]bool{}
	for _, change := range variants {
		rows := Rows{Lines: []int64{1}}
		for _, kind := range []schema.Type{schema.Int, schema.Float, schema.Decimal, schema.UUID, schema.String, schema.String} {
			v := cell.Vector{Type: kind}
			v.AppendNull()
			v.Null[0] = false
			rows.Values = append(rows.Values, v)
		}
		change(rows.Values)
		d := newDigester(h.key)
		d.add(rows, 0, 1)
		prints[h.hash(rows, nil)[0]], digests[d.digest()] = true, true
	}
	if len(prints) != len(variants) || len(digests) != len(variants) {
		t.Errorf("%d rows have %d fingerprints and %d digests", len(variants), len(prints), len(digests))
	}
}
