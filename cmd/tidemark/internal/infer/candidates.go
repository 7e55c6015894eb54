package infer

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/schema"
)

const (
	// maxKeyParts bounds the search for a key, and maxKeyText a part's bytes.
	maxKeyParts, maxKeyText = 10, 100
	// tolerance is the share of rows that may contradict a proposal: real files have a few.
	tolerance = 0.02
)

// keySearch picks, from the samples, the keys that are worth a study of all rows.
type keySearch struct {
	*source
	rows int
	// hashes holds a hash of each cell, by column; the nil column is the file.
	hashes map[*column][]uint64
	// event says when a row happened, changed when it was last edited, and operation how. Each may be nil.
	event, changed, operation *column
	// ignored holds the columns that may differ between two sightings of one row.
	ignored []*column
}

func newKeySearch(s *source) *keySearch {
	k := &keySearch{source: s, hashes: map[*column][]uint64{}}
	seed := maphash.MakeSeed()
	for _, f := range s.files {
		k.rows += len(f.rows)
		k.hashes[nil] = append(k.hashes[nil], slices.Repeat([]uint64{maphash.String(seed, f.path)}, len(f.rows))...)
	}
	for _, c := range s.columns {
		hashes := make([]uint64, 0, k.rows)
		for text := range s.cells(c) {
			hashes = append(hashes, maphash.String(seed, text))
		}
		k.hashes[c] = hashes
	}
	k.changed = s.find(func(c *column) bool { return c.isTime() && c.empties == 0 && c.nameHasWord(changeWords) })
	k.operation = s.find(func(c *column) bool { return len(s.operations(c)) > 0 })
	if k.changed == nil && k.operation != nil {
		// A change feed that names no time of change may number or stamp its rows.
		k.changed = s.find(func(c *column) bool {
			return c.empties == 0 && c.InFile() && (c.isTime() || c.Type == schema.Int) && c.nameHasWord(sequenceWords)
		})
	}
	k.event = s.find(func(c *column) bool {
		return c.isTime() && c.empties == 0 && c.InFile() && c != k.changed && !c.isStamp()
	})
	return k
}

// merged counts the sampled rows whose key an earlier row of their file has.
func (k *keySearch) merged(parts ...*column) int {
	keys := slices.Clone(k.hashes[nil])
	for _, part := range parts {
		for row, hash := range k.hashes[part] {
			keys[row] = mix(keys[row], hash)
		}
	}
	slices.Sort(keys)
	return k.rows - len(slices.Compact(keys))
}

// isVaried reports whether two rows seldom share a column's value by chance.
func (k *keySearch) isVaried(c *column) bool {
	counts, most := map[uint64]int{}, 0
	for _, hash := range k.hashes[c] {
		counts[hash]++
		most = max(most, counts[hash])
	}
	return c.Type != schema.Bool && 2*most <= k.rows+1
}

func few[N int | int64](some, rows N) bool { return float64(some) <= tolerance*float64(rows) }

// mayIdentify reports whether a column's values could be part of a key. A default can fill a string's gaps.
func (c *column) mayIdentify() bool {
	return c.InFile() && c.Type != schema.Float && c.Type != schema.Decimal && c.Unit == "" && c.longest <= maxKeyText && (c.empties == 0 || c.Type == schema.String)
}

// candidate is a key, and what its columns' names say for it.
type candidate struct {
	columns []*column
	// named tells that they are called IDs, and own that the ID is this table's rather than another's.
	named, own bool
}

// isOwnID reports whether a column is called id, or after the source.
func (s *source) isOwnID(c *column) bool {
	if !c.isID() {
		return false
	}
	stem := c.idStem()
	// A table such as user_roles only links two others, and has no ID of its own.
	isLink := s.find(func(other *column) bool { return other.InFile() && !other.isID() }) == nil &&
		s.find(func(other *column) bool { return other != c && strings.HasPrefix(s.name, other.idStem()+"_") }) != nil
	return stem == "" && slices.Contains(strongIDWords, c.Name) || stem != "" && !isLink && isNamedAfter(s.name, stem)
}

// leadingID returns the column that most likely identifies a row, whether or not it does.
func (k *keySearch) leadingID() (id *column, own bool) {
	if id = k.find(k.isOwnID); id != nil {
		return id, true
	}
	first := k.find(func(c *column) bool {
		isRecordType := k.csv.NoHeader && !c.varies && c.Type == schema.String && c.longest <= 3
		return c.InFile() && c != k.operation && c != k.changed && c.headers[0] != "" && !isRecordType
	})
	if k.csv.NoHeader {
		if first != nil && (first.Type == schema.Int || first.Type == schema.UUID || first.Type == schema.String && all(k.values(first), digitRun.MatchString)) {
			return first, k.operation != nil
		}
		return nil, false
	}
	if first != nil && first.isID() {
		return first, false
	}
	// Elsewhere a code or a number is seldom the key, and a few rows cannot show that it is.
	const enoughRows = 20
	return cmp.Or(
		k.find(func(c *column) bool { return c.isID() && (c.Type == schema.UUID || c.nameHasWord(strongIDWords)) }),
		k.find(func(c *column) bool { return c.isID() && k.rows >= enoughRows && c.empties == 0 && k.merged(c) == 0 })), false
}

// candidates lists the keys to study, the likeliest first.
func (k *keySearch) candidates() (found []candidate) {
	if id, own := k.leadingID(); id != nil && id.empties == 0 && id.mayIdentify() {
		withLine := k.find(func(c *column) bool {
			return c != id && c.nameHasWord(partWords) && c != k.changed && c.empties == 0 && c.mayIdentify() && k.merged(id, c) == 0
		})
		switch {
		case k.merged(id) == 0:
			found = append(found, candidate{[]*column{id}, true, own})
		case withLine != nil && k.operation == nil:
			found = append(found, candidate{[]*column{id, withLine}, true, own})
		case k.changed != nil || k.operation != nil || own && few(k.merged(id), k.rows):
			found = append(found, candidate{[]*column{id}, true, own})
		default:
			// A table that links two others has their IDs, and no time: with one, the pair may come again.
			other := k.find(func(c *column) bool {
				return c != id && c.isID() && c.empties == 0 && c.mayIdentify() && k.merged(id, c) == 0
			})
			if other != nil && k.merged(other) == 0 && k.rows >= topRows {
				found = append(found, candidate{[]*column{other}, true, false})
			} else if other != nil && k.event == nil {
				found = append(found, candidate{[]*column{id, other}, true, false})
			}
		}
	}
	if natural := k.naturalKey(); natural != nil {
		found = append(found, candidate{columns: natural})
	}
	return found
}

// naturalKey starts from all descriptive columns, and drops each that is not needed to keep rows distinct.
func (k *keySearch) naturalKey() []*column {
	key := slices.DeleteFunc(slices.Clone(k.columns), func(c *column) bool {
		return !c.mayIdentify() || c.isMeasure() || c == k.changed || c == k.operation || c.headers[0] == "" || c.isID() && c.empties > 0
	})
	rank := func(c *column) int {
		switch {
		case (c.isID() || c.nameHasWord(partWords)) && len(c.positions) == len(k.files):
			return 0
		case c.Type == schema.String:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(key, func(a, b *column) int { return cmp.Compare(rank(a), rank(b)) })
	key = key[:min(len(key), maxKeyParts)]
	least := k.merged(key...)
	if len(key) == 0 || !few(least, k.rows) {
		return nil
	}
	for i := len(key) - 1; i >= 0 && len(key) > 1; i-- {
		if without := slices.Delete(slices.Clone(key), i, i+1); k.merged(without...) == least {
			key = without
		}
	}
	if all(key, func(c *column) bool { return c.empties > 0 }) {
		return nil
	}
	return key
}

// restarts reports whether every file numbers its rows from the start.
func (k *keySearch) restarts(id *column) bool {
	return all(k.files, func(f *sample) bool {
		return len(f.rows) == 0 || slices.Contains([]string{"", "1"}, strings.TrimLeft(id.in(f)(f.rows[0].cells), "0"))
	})
}
