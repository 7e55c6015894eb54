package grade

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tidemark/tidemark/schema"
	"github.com/tidemark/tidemark/sim"
)

func withoutAccents(text string) string {
	if onlyASCII(text) == text {
		return text
	}
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFD.String(text))
}

// keyFolds are the ways in which a comparison takes different keys for one, narrowest first.
var keyFolds = []struct {
	ignoring string
	fold     func(string) string
}{
	{"letter case", strings.ToLower},
	{"accents", withoutAccents},
	{"letter case or accents", func(cell string) string { return strings.ToLower(withoutAccents(cell)) }},
	{"leading zeros", func(cell string) string { return strings.TrimLeft(cell, "0") }},
	{"how a number is written, or digits that a float cannot hold", func(cell string) string {
		if f, err := strconv.ParseFloat(cell, 64); err == nil {
			return formatFloat(f)
		}
		return cell
	}},
}

// mergedKeys supposes that keys which are alike share one row.
func (e *evidence) mergedKeys() (all []*hypothesis) {
	add := func(cause Cause, hint string, fold func([]string) string) {
		alike := make(map[string][]*key, len(e.keys))
		for _, k := range e.keys {
			if len(k.versions) > 0 {
				id := fold(k.Key)
				alike[id] = append(alike[id], k)
			}
		}
		outcomes := map[*key]outcome{}
		for _, group := range alike {
			if len(group) == 1 {
				continue
			}
			present := 0
			for _, k := range group {
				present += min(1, len(k.rows)+len(k.stray))
			}
			for _, k := range group {
				switch {
				case present > 1 && k.right:
					outcomes[k] = refutes
				case !k.right && (present == 1 || present == 0 && slices.ContainsFunc(group, func(k *key) bool { return k.want == nil })):
					outcomes[k] = confirms
				}
			}
		}
		all = append(all, &hypothesis{cause: cause, hint: hint, test: func(k *key) outcome { return outcomes[k] }})
	}
	for _, f := range keyFolds {
		add(KeysMerged, " These differ only in "+f.ignoring+".", func(cells []string) string { return joinKey(mapped(cells, f.fold)) })
	}
	if len(e.source.Key) > 1 {
		add(KeysMerged, " These read the same when their parts are joined.", func(cells []string) string { return strings.Join(cells, "") })
		for i, name := range e.source.Key {
			add(KeysMerged, " These differ only in "+name+".", func(cells []string) string { return joinKey(slices.Delete(slices.Clone(cells), i, i+1)) })
		}
	}
	return all
}

// adopt gives the rows under keys that no file has to the missing keys whose other cells
// they share, since it is then the key that was altered. It returns each row's owner.
func (e *evidence) adopt(strays map[string][]sim.Row) map[string]*key {
	owners := map[string]*key{}
	if len(strays) == 0 {
		return owners
	}
	// What spoils a key's cell may spoil the other cells of its type too.
	var types []schema.Type
	for _, column := range e.source.Pick(e.source.Key) {
		types = append(types, column.Type)
	}
	for _, left := range []func(int) bool{
		func(i int) bool { return slices.Contains(e.key, i) },
		func(i int) bool { return slices.Contains(types, e.source.Columns[i].Type) },
	} {
		rest := func(row sim.Row) string {
			var cells []string
			for i, cell := range row {
				if !left(i) && !e.sameCell(cell, "") {
					cells = append(cells, cell)
				}
			}
			return joinKey(cells)
		}
		missing := map[string][]*key{}
		for _, k := range e.wrong {
			if len(k.rows) == 0 && k.stray == nil {
				missing[rest(k.want)] = append(missing[rest(k.want)], k)
			}
		}
		for id, rows := range strays {
			if found := missing[rest(rows[0])]; len(found) == 1 && owners[id] == nil && rest(rows[0]) != "" {
				if owners[id] = found[0]; found[0].stray == nil || slices.Compare(rows[0], found[0].stray) < 0 {
					found[0].stray = rows[0]
				}
			}
		}
	}
	return owners
}
