package ledger

import (
	"cmp"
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
// has to move to make room. The ranked places must be in order.
func rankPaths(order *fileorder.Order, ranked []place, fresh []string) map[string]int64 {
	places, rest := make([]place, 0, len(ranked)+len(fresh)), ranked
	for _, path := range slices.SortedFunc(slices.Values(fresh), order.Compare) {
		// Ranks follow file order, so only a few paths need be compared.
		at, _ := slices.BinarySearchFunc(rest, path, func(p place, path string) int { return order.Compare(p.path, path) })
		places, rest = append(append(places, rest[:at]...), place{path: path}), rest[at:]
	}
	places = append(places, rest...)

	for i := range places {
		if !places[i].ranked {
			spread(places, i)
		}
	}
	changed := map[string]int64{}
	for _, p := range places {
		known := len(ranked) > 0 && ranked[0].path == p.path
		if !known || ranked[0].rank != p.rank {
			changed[p.path] = p.rank
		}
		if known {
			ranked = ranked[1:]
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
	ranks = make(map[string]int64, len(paths))
	var fresh []string
	for _, path := range paths {
		if v := l.Entry(path).Latest(); v.Exists() {
			ranks[path] = v.Rank
		} else {
			fresh = append(fresh, path)
		}
	}
	if len(fresh) == 0 {
		return ranks, nil
	}
	for path, rank := range rankPaths(order, l.places(), fresh) {
		ranks[path], moved = rank, append(moved, l.move(path, rank)...)
	}
	return ranks, moved
}

// Reorder deals the ranks out again, for a file order that has changed. It
// returns the applied versions whose rank moved.
func (l *Ledger) Reorder(order *fileorder.Order) (moved []Version) {
	places := l.places()
	for i, p := range slices.SortedFunc(slices.Values(places), func(a, b place) int { return order.Compare(a.path, b.path) }) {
		if p.rank != places[i].rank {
			moved = append(moved, l.move(p.path, places[i].rank)...)
		}
	}
	return moved
}

// places returns those of the paths that have been read, by rank.
func (l *Ledger) places() []place {
	places := make([]place, 0, len(l.base.read)+len(l.changed))
	for read := range l.readings() {
		latest := &read[len(read)-1]
		places = append(places, place{latest.Path, latest.Rank, true})
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.rank, b.rank) })
	return places
}

// move gives a path's versions a rank, and returns the applied ones.
func (l *Ledger) move(path string, rank int64) (applied []Version) {
	for _, v := range l.Entry(path).Read {
		v.Rank, v.Storage.RankLag = rank, 0
		if l.Update(v); v.State == Applied {
			applied = append(applied, v)
		}
	}
	return applied
}
