package ledger

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/schema"
)

func TestRanksFollowFileOrderAndRarelyMove(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	const files = 400
	for name, path := range map[string]func(int) string{
		"ascending":              func(n int) string { return fmt.Sprintf("z%d", n) },
		"descending":             func(n int) string { return fmt.Sprintf("a%d", files-n) },
		"ascending in a gap":     func(n int) string { return fmt.Sprintf("m%d", n) },
		"descending in a gap":    func(n int) string { return fmt.Sprintf("m%d", files-n) },
		"three folders, by turn": func(n int) string { return fmt.Sprintf("%c/%d", 'c'+n%3, n) },
		"random":                 func(int) string { return fmt.Sprintf("m%d", random.Int64()) },
	} {
		l, moves := New(Version{ID: 1, Path: "b", State: Applied, Rank: rankGap}, Version{ID: 2, Path: "y", State: Applied, Rank: 2 * rankGap}), 0
		for n := range files {
			next := path(n)
			given, moved := l.Rank(nil, []string{next})
			l.Add(Version{ID: l.NewID(), Path: next, State: Applied, Rank: given[next]}, true)
			moves += len(moved)
		}
		ranks := map[string]int64{}
		for v := range l.Read() {
			ranks[v.Path] = v.Rank
		}
		paths := slices.SortedFunc(maps.Keys(ranks), schema.ComparePaths)
		for i := 1; i < len(paths); i++ {
			if ranks[paths[i-1]] >= ranks[paths[i]] {
				t.Fatalf("%s: %s has rank %d, and %s has %d", name, paths[i-1], ranks[paths[i-1]], paths[i], ranks[paths[i]])
			}
		}
		if moves > 2*files {
			t.Errorf("%s: %d moves for %d files", name, moves, files)
		}
	}
}
