package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/words"
)

// keepNewest follows a plain append. It leaves the newest row of each key, and then declares the key.
func keepNewest(on engine, table string) string {
	statements := fmt.Sprintf(`DELETE FROM %[1]s AS t
USING (SELECT transaction_id, max(updated_at) AS newest FROM %[1]s GROUP BY transaction_id HAVING count(*) > 1) AS r
WHERE t.transaction_id = r.transaction_id AND t.updated_at < r.newest;
ALTER TABLE %[1]s ADD PRIMARY KEY (transaction_id)`, table)
	if on == (duck{}) {
		return statements
	}
	return "SET work_mem = '2GB'; SET maintenance_work_mem = '1GB'; SET jit = off;\n" + statements
}

// keyedRace measures a first load that must end with a primary key and the newest row of each key.
func (b *bench) keyedRace(ctx context.Context, on engine) error {
	peers := b.peers(ctx, on, true)
	if len(peers) == 0 {
		return nil
	}
	keys := b.scaled(5_000_000)
	c := course{on: on, first: filepath.Join(b.work, "repeats.csv"), rows: []int{keys}, titles: []string{
		fmt.Sprintf("First load of %s keys, 1%% of them twice, with a key and deduplication, %s", words.Count(keys), on.name()),
	}}
	if _, err := os.Stat(c.first); err != nil { // or it was written for the other database
		if err := writeRepeats(c.first, keys); err != nil {
			return errors.Join(err, os.Remove(c.first))
		}
	}
	return b.compete(ctx, c, peers)
}

// writeRepeats gives one key of each hundred a second row. That row is newer
// and older by turns, so that neither the first line nor the last always wins.
func writeRepeats(path string, keys int) error {
	random := rand.New(rand.NewPCG(4, 0))
	older, usual, newer := feed{files: 0}, feed{files: 1}, feed{files: 2}
	return writeInput(path, keys, func(out *bufio.Writer) {
		for key := 1; key <= keys; key++ {
			_, _ = out.Write(usual.appendRow(out.AvailableBuffer(), random, key, 'I'))
			if key%100 == 0 {
				_, _ = out.Write(newer.appendRow(out.AvailableBuffer(), random, key-random.IntN(100), 'U'))
				older, newer = newer, older
			}
		}
	})
}

func expectPrimaryKey(ctx context.Context, url string) error {
	var keys int
	err := queryRow(ctx, url, `SELECT count(*) FROM information_schema.table_constraints
		WHERE table_name = 'transactions' AND constraint_type = 'PRIMARY KEY'`, &keys)
	if err == nil && keys != 1 {
		err = errors.New("the table has no primary key")
	}
	return err
}
