package ledger

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/internal/fileorder"
)

// A rank stands for a path's place in file order, so that the database sorts
// by a number. Ranks leave gaps, and a late file takes the middle of one.
const (
	rankGap = 1 << 32
	// minRenumberedGap is the least gap that a renumbering leaves, so that renumbering is rare.
	minRenumberedGap = 1 << 16
)

type place struct {
	path   string
	rank   int64
	ranked bool
}

// rankPaths returns a rank for each new path, and for each ranked path that
// has to move to make room.
func rankPaths(order *fileorder.Order, ranked map[string]int64, fresh []string) map[string]int64 {
	places := make([]place, 0, len(ranked)+len(fresh))
	for path, rank := range ranked {
		places = append(places, place{path, rank, true})
	}
	for _, path := range fresh {
		places = append(places, place{path: path})
	}
	slices.SortFunc(places, func(a, b place) int { return order.Compare(a.path, b.path) })

	for i := range places {
		if !places[i].ranked {
			spread(places, i)
		}
	}
	changed := map[string]int64{}
	for _, p := range places {
		if was, known := ranked[p.path]; !known || was != p.rank {
			changed[p.path] = p.rank
		}
	}
	return changed
}

// spread ranks the unranked places that start at from. If they do not fit
// between their neighbours, it takes in more neighbours until there is room,
// so the work stays near the crowded spot.
func spread(places []place, from int) {
	to := from
	for least := int64(1); ; least = minRenumberedGap {
		for to < len(places) && !places[to].ranked {
			to++
		}
		count := int64(to - from)
		below, step := int64(0), int64(rankGap)
		switch {
		case from > 0 && to < len(places):
			below = places[from-1].rank
			step = (places[to].rank - below) / (count + 1)
		case from > 0:
			below = places[from-1].rank
		case to < len(places):
			below = places[to].rank - (count+1)*step
		}
		if step >= least {
			for i := from; i < to; i++ {
				places[i].rank, places[i].ranked = below+int64(i-from+1)*step, true
			}
			return
		}
		from, to = from-1, to+1
	}
}

// Rank gives a rank to each of the paths, and returns the ranks by path. It
// also returns the applied versions whose rank moved to make room.
func (l *Ledger) Rank(order *fileorder.Order, paths []string) (ranks map[string]int64, moved []Version) {
	if len(paths) == 0 {
		return nil, nil
	}
	ranks = l.ranks()
	var fresh []string
	for _, path := range paths {
		if _, known := ranks[path]; !known {
			fresh = append(fresh, path)
		}
	}
	for path, rank := range rankPaths(order, ranks, fresh) {
		ranks[path], moved = rank, append(moved, l.move(path, rank)...)
	}
	return ranks, moved
}

// Reorder deals the ranks out again, for a file order that has changed. It
// returns the applied versions whose rank moved.
func (l *Ledger) Reorder(order *fileorder.Order) (moved []Version) {
	ranks := l.ranks()
	places := slices.Sorted(maps.Values(ranks))
	for i, path := range slices.SortedFunc(maps.Keys(ranks), order.Compare) {
		if ranks[path] != places[i] {
			moved = append(moved, l.move(path, places[i])...)
		}
	}
	return moved
}

func (l *Ledger) ranks() map[string]int64 {
	ranks := make(map[string]int64, len(l.entries))
	for path, e := range l.entries {
		if v := e.Latest(); v.Exists() {
			ranks[path] = v.Rank
		}
	}
	return ranks
}

// move gives a path's versions a rank, and returns the applied ones.
func (l *Ledger) move(path string, rank int64) (applied []Version) {
	for _, v := range l.entries[path].Read {
		v.Rank, v.Storage.RankLag = rank, 0
		if l.Update(v); v.State == Applied {
			applied = append(applied, v)
		}
	}
	return applied
}
