// Package lessons holds the tests of "tidemark practice": every starter fails
// for its lesson's reason and every solution passes, on DuckDB and in the
// notebook on local Spark. It has no code of its own.
package lessons
