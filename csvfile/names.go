package csvfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidemark/tidemark/internal/records"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/schema"
)

// absent stands for no position in a file, or no column in a manifest.
const absent = -1

// names finds the columns that a header cell may mean.
type names struct {
	columns       []schema.Column
	exact, folded map[string][]int
	// wanted lists the names of the columns that files hold: all but from and from_file.
	wanted []string
	// longest is a length that no spelling of a name exceeds.
	longest int
}

func newNames(source *schema.Source) *names {
	n := &names{columns: source.Columns, exact: map[string][]int{}, folded: map[string][]int{}}
	add := func(index map[string][]int, name string, column int) {
		if name != "" && !slices.Contains(index[name], column) {
			index[name] = append(index[name], column)
		}
	}
	for i, column := range source.Columns {
		if !column.InFile() {
			continue
		}
		n.wanted = append(n.wanted, column.Name)
		for _, name := range append([]string{column.Name}, column.Aliases...) {
			add(n.exact, string(records.Trim([]byte(name))), i)
			add(n.folded, records.Fold(name), i)
			n.longest = max(n.longest, 4*len(name)+256)
		}
	}
	return n
}

// lookUp appends to dst, for each cell, a column that it names, or absent.
func (n *names) lookUp(dst []int, cells [][]byte, scratch []byte) ([]int, []byte) {
	for position, text := range cells {
		column := absent
		if len(text) <= n.longest {
			columns := n.exact[string(text)]
			if columns == nil {
				scratch = records.AppendFolded(scratch[:0], text)
				columns = n.folded[string(scratch)]
			}
			if columns != nil {
				column = n.likeliest(columns, position)
			}
		}
		dst = append(dst, column)
	}
	return dst, scratch
}

// likeliest picks, of the columns that a name fits, the one placed there, or else one with no position.
func (n *names) likeliest(columns []int, position int) int {
	for _, want := range [...]int{position + 1, 0} {
		if i := slices.IndexFunc(columns, func(column int) bool { return n.columns[column].Position == want }); i >= 0 {
			return columns[i]
		}
	}
	return columns[0]
}

// fits reports whether a header is a spelling of a column's name or aliases.
func (n *names) fits(name string, column int) bool {
	return slices.Contains(n.exact[name], column) || slices.Contains(n.respelled(name), column)
}

// place settles the columns that have a position. It holds a file whose header has such a column elsewhere only.
func (n *names) place(header []string, line int64, positions []int, taken []bool) error {
	for i, column := range n.columns {
		if column.Position == 0 {
			continue
		}
		position := column.Position - 1
		if position < len(header) {
			if positions[i], taken[position] = position, true; n.fits(header[position], i) {
				continue
			}
		}
		if other := slices.IndexFunc(header, func(name string) bool {
			return n.fits(name, i) && !slices.ContainsFunc(n.folded[records.Fold(name)], func(j int) bool { return j != i && position >= len(header) })
		}); other >= 0 {
			return hold(line, "column %s has position %d, but the header has %s as cell %d; correct the file, or change position",
				column.Name, column.Position, words.Quote(header[other]), other+1)
		}
	}
	return nil
}

// count returns how many columns a row names.
func (n *names) count(cells [][]byte) int {
	columns, _ := n.lookUp(make([]int, 0, len(cells)), cells, make([]byte, 0, 64))
	slices.Sort(columns)
	return len(slices.DeleteFunc(slices.Compact(columns), func(column int) bool { return column == absent }))
}

// match returns each column's position in the header, or absent. Declared positions
// are settled first, then exact names, and other spellings among what they leave.
func (n *names) match(header []string, line int64) ([]int, error) {
	positions := slices.Repeat([]int{absent}, len(n.columns))
	taken := make([]bool, len(header))
	if err := n.place(header, line, positions, taken); err != nil {
		return nil, err
	}
	for _, candidates := range []func(string) []int{func(name string) []int { return n.exact[name] }, n.respelled} {
		settled := slices.Clone(positions)
		for position, name := range header {
			if taken[position] {
				continue
			}
			columns := slices.DeleteFunc(slices.Clone(candidates(name)), func(column int) bool { return settled[column] != absent || n.columns[column].Position != 0 })
			if len(columns) == 0 {
				continue
			}
			column := n.columns[columns[0]].Name
			if len(columns) > 1 {
				return nil, hold(line, "the header %s fits both %s and %s; add it, spelled exactly so, to the aliases of one",
					words.Quote(name), column, n.columns[columns[1]].Name)
			}
			if other := positions[columns[0]]; other != absent {
				return nil, hold(line, "the headers %s and %s (cells %d and %d) fit column %s equally well; "+
					"rename one, or let only the right one match the column's name or aliases exactly",
					words.Quote(header[other]), words.Quote(name), other+1, position+1, column)
			}
			positions[columns[0]], taken[position] = position, true
		}
	}
	return positions, nil
}

// respelled returns the columns that a name fits loosely. "Price ($)" fits
// price, but is no spelling of "Price (€)".
func (n *names) respelled(name string) []int {
	folded, currency := records.Fold(name), currencySigns(name)
	return slices.DeleteFunc(slices.Clone(n.folded[folded]), func(i int) bool {
		return currency != "" && !slices.ContainsFunc(append([]string{n.columns[i].Name}, n.columns[i].Aliases...), func(known string) bool {
			signs := currencySigns(known)
			return records.Fold(known) == folded && (signs == "" || signs == currency)
		})
	})
}

func currencySigns(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Sc, r) {
			return r
		}
		return -1
	}, name)
}
