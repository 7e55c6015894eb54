package infer

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

const (
	// maxKeyParts bounds the search for a key, and maxKeyText a part's bytes.
	maxKeyParts, maxKeyText = 10, 100
	// tolerance is the share of rows that may contradict a proposal: real files have a few.
	tolerance = 0.02
)

// keySearch counts the rows that a key would merge. Equal rows count as one.
type keySearch struct {
	*source
	rows int
	// hashes holds a hash of each cell, by column; the nil column is the file.
	hashes map[*column][]uint64
	// distinct counts the different rows of each file, summed.
	distinct int
}

func newKeySearch(s *source) *keySearch {
	k := &keySearch{source: s, hashes: map[*column][]uint64{}}
	for i, f := range s.files {
		k.rows += len(f.rows)
		k.hashes[nil] = append(k.hashes[nil], slices.Repeat([]uint64{uint64(i)}, len(f.rows))...)
	}
	seed := maphash.MakeSeed()
	for _, c := range s.columns {
		hashes := make([]uint64, 0, k.rows)
		for text := range s.cells(c) {
			hashes = append(hashes, maphash.String(seed, text))
		}
		k.hashes[c] = hashes
	}
	k.distinct = k.countKeys(append([]*column{nil}, s.columns...))
	return k
}

func (k *keySearch) countKeys(parts []*column) int {
	keys := make([]uint64, k.rows)
	for _, part := range parts {
		for row, hash := range k.hashes[part] {
			keys[row] = keys[row]*0x9E3779B97F4A7C15 + hash
		}
	}
	slices.Sort(keys)
	return len(slices.Compact(keys))
}

// merged counts the rows that share their key with a different row of their file.
func (k *keySearch) merged(parts ...*column) int {
	return k.distinct - k.countKeys(append([]*column{nil}, parts...))
}

// recurring counts the rows whose key an earlier file has too.
func (k *keySearch) recurring(parts ...*column) int {
	return k.distinct - k.merged(parts...) - k.countKeys(parts)
}

func (k *keySearch) few(rows int) bool { return float64(rows) <= tolerance*float64(k.rows) }

// empties counts the rows in which a column is NULL.
func (s *source) empties(c *column) int {
	return s.countCells(c, func(text string) bool {
		return text == "" || slices.Contains(s.csv.Nulls, text) || c.Type != schema.String && isNull(text)
	})
}

func (s *source) isFull(c *column) bool { return s.negligible(s.empties(c)) }

func (s *source) proposeKey() {
	k := newKeySearch(s)
	s.sequenceBy = s.find(func(c *column) bool { return c.isTime() && c.nameHasWord(changeWords) && s.isFull(c) })
	if id := k.findID(); id != nil {
		s.key = []*column{id}
	} else {
		s.key = k.findComposite()
	}
	k.addPeriod()
	slices.SortFunc(s.key, func(a, b *column) int { return cmp.Compare(slices.Index(s.columns, a), slices.Index(s.columns, b)) })
	if slices.Contains(s.key, s.sequenceBy) {
		s.sequenceBy = nil
	}
	for _, c := range s.key {
		if empties := s.empties(c); empties > 0 && c.Type == schema.String && len(s.key) > 1 {
			c.Default = new("")
			c.note("Empty in %s; the default lets it be part of the key.", words.PluralUngrouped(empties, "row"))
		}
	}
	k.explain()
	s.proposeWatermark()
	s.suggestDeleteColumn()
}

func (s *source) find(fits func(*column) bool) *column {
	if i := slices.IndexFunc(s.columns, fits); i >= 0 {
		return s.columns[i]
	}
	return nil
}

func (c *column) isID() bool { return c.Type == schema.UUID || c.nameHasWord(idWords) }

// mayIdentify reports whether a column's values could be part of a key.
func (k *keySearch) mayIdentify(c *column) bool {
	if c.FromFile != "" || c.Type == schema.Float || c.Type == schema.Decimal || c.Type != schema.String && !k.few(k.empties(c)) {
		return false
	}
	for text := range k.cells(c) {
		if len(text) > maxKeyText {
			return false
		}
	}
	return true
}

// findID returns a column that is unique by itself or, in a change feed, together with the
// time of the change.
func (k *keySearch) findID() *column {
	usable := func(c *column) bool { return k.mayIdentify(c) && k.few(k.empties(c)) }
	leading := k.find(func(c *column) bool { return c.isID() && usable(c) })
	if leading != nil && k.sequenceBy != nil && k.few(k.merged(leading, k.sequenceBy)) && !k.hasLineNumbers(leading) {
		return leading
	}
	if id := k.find(func(c *column) bool { return c.isID() && usable(c) && k.merged(c) == 0 }); id != nil {
		return id
	}
	if first := k.find(func(c *column) bool { return c.FromFile == "" }); leading == nil && !first.isTime() && usable(first) && k.merged(first) == 0 {
		return first
	}
	return nil
}

// hasLineNumbers reports whether rows with one ID are its parts, not its versions.
func (k *keySearch) hasLineNumbers(id *column) bool {
	return k.merged(id) > 0 && k.find(func(c *column) bool { return c != id && c.nameHasWord(partWords) && k.merged(id, c) == 0 }) != nil
}

// findComposite looks for a key of several columns. It starts from all descriptive
// columns, and drops each that is not needed to keep rows distinct. Measures are a last
// resort.
func (k *keySearch) findComposite() []*column {
	ranked := slices.DeleteFunc(slices.Clone(k.columns), func(c *column) bool { return !k.mayIdentify(c) })
	rank := func(c *column) int {
		switch {
		case c == k.sequenceBy:
			return 2
		case (c.isID() || c.nameHasWord(partWords) || c.isTime()) && len(c.positions) == len(k.files):
			return 0
		case c.Type == schema.String:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(ranked, func(a, b *column) int { return cmp.Compare(rank(a), rank(b)) })
	ranked = ranked[:min(len(ranked), maxKeyParts)]
	key := ranked[:countFunc(ranked, func(c *column) bool { return rank(c) < 2 })]
	if len(key) == 0 || !k.few(k.merged(key...)) {
		key = ranked
	}
	if len(key) == 0 {
		return []*column{k.find(func(c *column) bool { return c.FromFile == "" })}
	}
	least := k.merged(key...)
	// An ID that leads the file stays, even if some time happens to be unique too.
	for i := len(key) - 1; len(key) > 1 && (i > 0 || i == 0 && !key[0].isID()); i-- {
		if without := slices.Delete(slices.Clone(key), i, i+1); k.merged(without...) == least {
			key = without
		}
	}
	return key
}

// addPeriod extends a key that comes back in file after file by the date that
// tells its rows apart, unless later rows are plainly updates.
func (k *keySearch) addPeriod() {
	recurring := k.recurring(k.key...)
	if 4*recurring < k.rows || recurring == 0 || k.sequenceBy != nil && len(k.key) == 1 && k.key[0].isID() {
		return
	}
	period := k.find(func(c *column) bool {
		return (c.isTime() || c.FromFile != "") && c != k.sequenceBy && k.isFull(c) && k.few(k.recurring(append([]*column{c}, k.key...)...))
	})
	if period == nil {
		k.note("key", "Most keys come back in later files, whose rows win. If each file is the whole table, add snapshot: true.")
		return
	}
	k.note("key", "Does each %s have rows of its own? To keep only the latest, move it from the key to the front of sequence_by.", period.Name)
	k.key = append(k.key, period)
}

func (k *keySearch) explain() {
	switch merged := k.merged(k.key...); {
	case k.rows == 0:
		k.note("key", "The files have no rows to tell by. Which columns identify a row?")
	case merged == 0:
		k.note("key", "Does this identify a row? No file has two different rows with one key.")
	default:
		k.note("key", "Does this identify a row? Within their files, %s would give way to another with the same key.", words.PluralUngrouped(merged, "row"))
	}
	if k.sequenceBy != nil {
		k.note("sequence_by", "Of two rows with one key, the one that is later by this wins. Is that right?")
	} else {
		k.note("key", "Of two rows with one key, the later file's wins. If a column says which is newer, add sequence_by.")
	}
}

// proposeWatermark prefers the time of the event, then of the change, then a numeric ID.
func (s *source) proposeWatermark() {
	s.watermark = cmp.Or(s.find(func(c *column) bool { return c.isTime() && c != s.sequenceBy && s.isFull(c) }), s.sequenceBy)
	if s.watermark == nil && len(s.key) == 1 && s.key[0].Type == schema.Int && s.key[0].isID() {
		s.watermark = s.key[0]
	}
	if s.watermark != nil {
		s.note("watermark", "For monitoring only: late rows load all the same.")
	}
}

// suggestDeleteColumn points out a column that looks like a change feed's operation.
// The draft does not act on it, since a wrong guess would delete rows.
func (s *source) suggestDeleteColumn() {
	operations := strings.Fields("i u c r insert update upsert create d delete deleted")
	const firstDelete = 8
	for _, c := range s.columns {
		if c.Type != schema.String {
			continue
		}
		values := s.values(c)
		place := func(text string) int { return slices.Index(operations, strings.ToLower(text)) }
		if !slices.ContainsFunc(values, func(text string) bool { return place(text) < 0 }) {
			if deletes := slices.DeleteFunc(values, func(text string) bool { return place(text) < firstDelete }); len(deletes) > 0 {
				s.note("delete_when", "Does %s mark deleted rows? If so, add:", c.Name)
				s.note("delete_when", "delete_when: {column: %s, values: %s}", scalar(c.Name), list(deletes))
				return
			}
		}
	}
}
