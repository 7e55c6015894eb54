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

// errNoHandle means that this version of the driver keeps its handle elsewhere.
// Callers then fall back to the driver's public API, which is slower.
var errNoHandle = errors.New("the DuckDB driver's connection handle cannot be reached")

// withHandle calls use with the connection's C handle, or returns errNoHandle.
// The C API moves whole vectors, where the driver moves one value at a time,
// which costs more than parsing the file. The driver does not export the handle.
func (c *conn) withHandle(use func(mapping.Connection) error) error {
	return c.SQL.Raw(func(driverConn any) error {
		value := reflect.Indirect(reflect.ValueOf(driverConn))
		if value.Kind() != reflect.Struct {
			return errNoHandle
		}
		field := value.FieldByName(handleField)
		if !field.CanAddr() || field.Type() != reflect.TypeFor[mapping.Connection]() {
			return errNoHandle
		}
		return use(*(*mapping.Connection)(field.Addr().UnsafePointer()))
	})
}
