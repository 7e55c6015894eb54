package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// engine is a kind of database. A database is named by a URL, as --db takes it.
type engine interface {
	name() string
	// create returns an empty database, which may keep its files in dir.
	create(ctx context.Context, dir string) (url string, err error)
	drop(url string)
	// rest does, untimed, what a server would do by itself between two runs.
	rest(ctx context.Context, url string) error
	// rowHash is an SQL expression for the hash of a list of values.
	rowHash(values string) string
	// storage returns the bytes of the target and of Tidemark's own tables, with indexes.
	storage(ctx context.Context, url string) (target, own int64, err error)
	// bytesOnDisk returns the size of all the database's files, free space included.
	bytesOnDisk(ctx context.Context, url string) (int64, error)
	// bytesWritten reads a counter that every write to a database raises.
	bytesWritten(ctx context.Context) (int64, error)
}

func (b *bench) startEngines(ctx context.Context) (engines []engine, stop func(), err error) {
	needed := slices.ContainsFunc(experiments, func(e experiment) bool {
		return e.onDatabase && slices.ContainsFunc(strings.Split(e.rows, ","), b.wants)
	})
	if needed && lists(b.databases, "duckdb") {
		var version string
		if err := queryRow(ctx, duckPrefix, "SELECT version()", &version); err != nil {
			return nil, nil, fmt.Errorf("DuckDB, which needs cgo: %w", err)
		}
		b.note("DuckDB %s.", version)
		engines = append(engines, duck{})
	}
	if !needed || !lists(b.databases, "postgres") {
		return engines, func() {}, nil
	}
	server, stop, err := b.startPostgres(ctx)
	return append(engines, server), stop, err
}

func open(url string) (*sql.DB, error) {
	if path, ok := strings.CutPrefix(url, duckPrefix); ok {
		return sql.Open("duckdb", path)
	}
	return sql.Open("pgx", url)
}

func queryRow(ctx context.Context, url, query string, into ...any) error {
	db, err := open(url)
	if err != nil {
		return err
	}
	return errors.Join(db.QueryRowContext(ctx, query).Scan(into...), db.Close())
}

func execute(ctx context.Context, url, statement string) error {
	db, err := open(url)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, statement)
	return errors.Join(err, db.Close())
}

// digest identifies a table's content, in any order, within one engine.
type digest struct {
	rows int
	hash string
}

// digestOf casts the columns, since each tool has its own idea of their types.
func digestOf(ctx context.Context, on engine, url, table string) (d digest, err error) {
	hash := on.rowHash(`transaction_id::bigint, extract(epoch FROM transaction_date), extract(epoch FROM updated_at),
		amount::decimal(18, 2), customer::text, op::text`)
	err = queryRow(ctx, url, fmt.Sprintf("SELECT count(*), coalesce(sum(%s), 0)::text FROM %s", hash, table), &d.rows, &d.hash)
	return d, err
}

const duckPrefix = "duckdb:"

type duck struct{}

func (duck) name() string { return "DuckDB" }

func (duck) create(_ context.Context, dir string) (string, error) {
	return duckPrefix + filepath.Join(dir, "db.duckdb"), nil
}

func (duck) drop(url string) { _ = os.Remove(strings.TrimPrefix(url, duckPrefix)) }

// rest lets a new file age: Tidemark waits for one that changed this instant.
func (duck) rest(context.Context, string) error {
	time.Sleep(30 * time.Millisecond)
	return nil
}

func (duck) rowHash(values string) string { return "hash(" + values + ")" }

// storage counts the blocks of the history's columns. The rest of the file is
// the target with its index, and a few blocks of ledger.
func (duck) storage(ctx context.Context, url string) (target, own int64, err error) {
	err = queryRow(ctx, url, `
		SELECT (used_blocks - blocks) * block_size, blocks * block_size
		FROM pragma_database_size(), (
			SELECT count(DISTINCT block) AS blocks
			FROM pragma_storage_info('tidemark_history_transactions'), unnest([block_id] || additional_block_ids) AS b(block)
			WHERE block >= 0)`, &target, &own)
	return target, own, err
}

// bytesWritten relies on Linux, which adds the writes of a process that has
// ended to those of its parent. Elsewhere it stays 0.
func (duck) bytesWritten(context.Context) (int64, error) {
	written, _ := strconv.ParseInt(procValue("/proc/self/io", "wchar"), 10, 64)
	return written, nil
}

// bytesOnDisk counts the write-ahead log too, if a run left one.
func (duck) bytesOnDisk(_ context.Context, url string) (size int64, err error) {
	for _, ending := range []string{"", ".wal"} {
		if info, err := os.Stat(strings.TrimPrefix(url, duckPrefix) + ending); err == nil {
			size += info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	return size, nil
}
