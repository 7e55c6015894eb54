package main

import (
	"bufio"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// export is the content of a file that holds a whole table.
type export []exportRow

// exportRow decides every cell of a row.
type exportRow struct{ key, revision int32 }

// newExport has even keys in rising order, which leaves room for inserts between them.
func newExport(rows int) export {
	e := make(export, rows)
	for i := range e {
		e[i].key = int32(2 * (i + 1))
	}
	return e
}

func onePercent(rows int) int { return max(rows/100, 1) }

// edited changes 1% of the rows, chosen at random. A tenth of the changes are
// inserts and a tenth are deletes, so that the lines after them shift.
func (e export) edited(seed int) (export, counts) {
	random := rand.New(rand.NewPCG(2, uint64(seed)))
	changes := onePercent(len(e))
	made := counts{Inserted: changes / 10, Deleted: changes / 10, Updated: changes - changes/10*2}
	chosen := map[int]int{} // from a row's index to the number of its change
	for len(chosen) < changes {
		i := random.IntN(len(e))
		inserts := len(chosen) < made.Inserted
		crowded := i+1 < len(e) && e[i+1].key == e[i].key+1
		if _, taken := chosen[i]; !taken && (!inserts || !crowded) {
			chosen[i] = len(chosen)
		}
	}
	next := make(export, 0, len(e)+made.Inserted)
	for i, r := range e {
		switch n, changed := chosen[i]; {
		case !changed:
			next = append(next, r)
		case n < made.Inserted:
			next = append(next, r, exportRow{key: r.key + 1})
		case n < made.Inserted+made.Updated:
			next = append(next, exportRow{r.key, r.revision + 1})
		} // and the other changes leave the row out
	}
	return next, made
}

func (e export) shuffled() export {
	next := slices.Clone(e)
	rand.New(rand.NewPCG(3, 0)).Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
	return next
}

// revised changes every row.
func (e export) revised() export {
	next := slices.Clone(e)
	for i := range next {
		next[i].revision++
	}
	return next
}

// write dates the sales in the order of their keys, so that a watermark loses none of those added at the end.
func (e export) write(path string) error {
	return writeInput(path, len(e), func(out *bufio.Writer) {
		seed := new(rand.PCG)
		random := rand.New(seed)
		for _, r := range e {
			seed.Seed(uint64(r.key), uint64(r.revision))
			sold := feedStart + int64(r.key)
			updated := sold + int64(r.revision)*hour + random.Int64N(hour)
			_, _ = out.Write(appendTransaction(out.AvailableBuffer(), random, int(r.key), sold, updated, "IU"[min(r.revision, 1)]))
		}
	})
}

// writeInput writes the header, and then the rows that fill gives.
func writeInput(path string, rows int, fill func(*bufio.Writer)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<16)
	_, _ = out.WriteString(transactionsHeader) // Flush reports any error
	fill(out)
	if err = out.Flush(); err == nil && rows >= 100_000 {
		err = file.Sync() // or the disk would write it during a timed run
	}
	return errors.Join(err, file.Close())
}
