// Package duckdb is the embedded database of package load: a DuckDB file, with
// no server to set up.
//
// It needs cgo. Without it the package still builds, and its store says so
// when it is first used.
package duckdb

import "github.com/tidemark/tidemark/load"

// New returns the database in a file, which the first run creates. DuckDB's
// settings may follow the path, as in "sales.duckdb?memory_limit=1GB".
//
// The file is open, and locked against other processes, only while one of the
// loader's methods is running.
func New(path string) load.Store { return database(path) }

type database string
