package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// transactionsSource is the example's first source, less its name.
const transactionsSource = `
    files: transactions/*.csv
    key: [transaction_id]
    sequence_by: [updated_at]
    delete_when: {column: op, values: [D]}
    watermark: {column: transaction_date, lookback: 7d}` + transactionsColumns

const transactionsColumns = `
    columns:
      - {name: transaction_id, type: int}
      - {name: transaction_date, type: timestamp, required: true}
      - {name: updated_at, type: timestamp}
      - {name: amount, type: decimal, precision: 18, scale: 2, min: 0}
      - {name: customer, type: string, max_length: 100, aliases: [Client], fake: name}
      - {name: op, type: string, enum: [I, U, D], default: I}
`

const (
	transactionsManifest = "version: 1\nsources:\n  transactions:" + transactionsSource
	transactionsHeader   = "transaction_id,transaction_date,updated_at,amount,customer,op\n"
)

// snapshotManifest takes the same rows as a full export each day.
const snapshotManifest = `version: 1
sources:
  transactions:
    files: transactions/*.csv
    file_date: {pattern: '(\d{4}-\d\d-\d\d)'}
    key: [transaction_id]
    snapshot: true` + transactionsColumns

var (
	firstNames = []string{"Ana", "Benjamin", "Chloe", "Dmitri", "Eve", "Farah", "Gustavo", "Hannah", "Inês", "Jack", "Kenji", "Leila"}
	lastNames  = []string{"Adams", "Brown", "Costa", "Dubois", "Eriksson", "Fernandez", "Gupta", "Ho", "Ivanova", "Johnson", "Müller"}
)

// supplier delivers a source's files, one for each call.
type supplier interface {
	next(inserts, updates int) (path string, err error)
}

// feed writes the successive files of a change feed, the same on every run.
// No key is twice in a file and none is deleted, so that a tool which can only
// upsert arrives at the same table.
type feed struct {
	dir         string
	files, keys int
}

// next writes new keys in rising order, then one update in each of as many
// equal stretches of the older keys.
func (f *feed) next(inserts, updates int) (path string, err error) {
	f.files++
	path = filepath.Join(f.dir, fmt.Sprintf("part-%05d.csv", f.files))
	random := rand.New(rand.NewPCG(1, uint64(f.files)))
	updates = min(updates, f.keys)
	err = writeInput(path, inserts, func(out *bufio.Writer) {
		for i := range inserts {
			_, _ = out.Write(f.appendRow(out.AvailableBuffer(), random, f.keys+i+1, 'I'))
		}
		for i := range updates {
			_, _ = out.Write(f.appendRow(out.AvailableBuffer(), random, f.keyIn(random, i, updates), 'U'))
		}
	})
	f.keys += inserts
	return path, err
}

// keyIn draws a key from the ith of n equal stretches of the keys so far.
func (f *feed) keyIn(random *rand.Rand, i, n int) int {
	return i*f.keys/n + random.IntN(f.keys/n) + 1
}

// Times are in seconds since 1970.
const feedStart, hour = 1_577_836_800, 3600 // 2020-01-01

// appendRow dates each file's changes an hour after those of the one before.
func (f *feed) appendRow(line []byte, random *rand.Rand, key int, op byte) []byte {
	updated := feedStart + int64(f.files)*hour + random.Int64N(hour)
	return appendTransaction(line, random, key, updated-random.Int64N(30*24*hour), updated, op)
}

func appendTransaction(line []byte, random *rand.Rand, key int, sold, updated int64, op byte) []byte {
	line = append(strconv.AppendInt(line, int64(key), 10), ',')
	line = append(time.Unix(sold, 0).UTC().AppendFormat(line, time.RFC3339), ',')
	line = append(time.Unix(updated, 0).UTC().AppendFormat(line, time.RFC3339), ',')
	line = strconv.AppendInt(line, random.Int64N(1000), 10)
	line = append(line, '.', '0'+byte(random.IntN(10)), '0'+byte(random.IntN(10)), ',')
	line = append(append(line, firstNames[random.IntN(len(firstNames))]...), ' ')
	line = append(line, lastNames[random.IntN(len(lastNames))]...)
	return append(line, ',', op, '\n')
}

// snapshots writes the whole table that a feed's changes give, in a file for each day.
type snapshots struct {
	feed
	// lines holds each key's row, in the order of the keys.
	lines [][]byte
}

func (s *snapshots) next(inserts, updates int) (path string, err error) {
	s.files++
	random := rand.New(rand.NewPCG(1, uint64(s.files)))
	for i := range updates {
		key := s.keyIn(random, i, updates)
		s.lines[key-1] = s.appendRow(nil, random, key, 'U')
	}
	for range inserts {
		s.keys++
		s.lines = append(s.lines, s.appendRow(nil, random, s.keys, 'I'))
	}
	if err := os.MkdirAll(s.dir, 0o755); err != nil {
		return "", err
	}
	date := time.Date(2020, time.January, s.files, 0, 0, 0, 0, time.UTC)
	path = filepath.Join(s.dir, date.Format(time.DateOnly)+".csv")
	return path, os.WriteFile(path, append([]byte(transactionsHeader), slices.Concat(s.lines...)...), 0o644)
}
