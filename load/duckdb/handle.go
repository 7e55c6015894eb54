//go:build cgo

package duckdb

import (
	"errors"
	"reflect"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// handleField is the private field in which the driver keeps a connection's C
// handle. It is a variable so that tests can force the fallback.
var handleField = "conn"

// chunkField is where it keeps that of a table function's chunk.
const chunkField = "chunk"

// errNoHandle means that this version of the driver keeps its handle elsewhere.
// Callers then fall back to the driver's public API, which is slower.
var errNoHandle = errors.New("the DuckDB driver's C handle cannot be reached")

// withHandle calls use with the connection's C handle, or returns errNoHandle.
// The C API moves whole vectors, where the driver moves one value at a time,
// which costs more than parsing the file. The driver does not export the handle.
func (c *conn) withHandle(use func(mapping.Connection) error) error {
	return c.SQL.Raw(func(driverConn any) error {
		handle, reachable := handleOf[mapping.Connection](driverConn, handleField)
		if !reachable {
			return errNoHandle
		}
		return use(handle)
	})
}

// handleOf reads a private field of the struct that owner points to.
func handleOf[T any](owner any, name string) (handle T, reachable bool) {
	value := reflect.Indirect(reflect.ValueOf(owner))
	if value.Kind() != reflect.Struct {
		return handle, false
	}
	field := value.FieldByName(name)
	if !field.CanAddr() || field.Type() != reflect.TypeFor[T]() {
		return handle, false
	}
	return *(*T)(field.Addr().UnsafePointer()), true
}
