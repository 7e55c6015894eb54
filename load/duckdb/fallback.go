//go:build cgo

package duckdb

import (
	"database/sql/driver"
	"fmt"
	"math/big"
	"strings"
	"time"

	duck "github.com/duckdb/duckdb-go/v2"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/schema"
)

// rowAppender is the fallback: it passes one row at a time to the driver's appender.
type rowAppender struct {
	columns []sqlgen.Column
	driver  *duck.Appender
}

// newRowAppender appends through an INSERT, so that DuckDB casts a value whose
// column in the table has a wider type, as it does on the fast path.
func (c *conn) newRowAppender(table *sqlgen.Table) (_ appender, err error) {
	types, err := typeInfos(table.Columns)
	if err != nil {
		return nil, err
	}
	const buffer = "tidemark_appended"
	a := &rowAppender{columns: table.Columns}
	err = c.SQL.Raw(func(driverConn any) (err error) {
		a.driver, err = duck.NewQueryAppender(driverConn.(driver.Conn), insertFrom(table, buffer), buffer, types, nil)
		return err
	})
	return a, err
}

func typeInfos(columns []sqlgen.Column) (types []duck.TypeInfo, err error) {
	types = make([]duck.TypeInfo, len(columns))
	for i, column := range columns {
		if column.Type == schema.Decimal {
			types[i], err = duck.NewDecimalInfo(uint8(column.Precision), uint8(column.Scale))
		} else {
			types[i], err = duck.NewTypeInfo(typeIDs[column.Type])
		}
		if err != nil {
			return nil, err
		}
	}
	return types, nil
}

func insertFrom(table *sqlgen.Table, source string) string {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Quoted
	}
	return fmt.Sprintf("INSERT INTO %s (%s) SELECT * FROM %s", table, strings.Join(names, ", "), source)
}

func (a *rowAppender) append(vectors []cell.Vector) error {
	values := make([]driver.Value, len(vectors))
	for row := range vectors[0].Len() {
		for i, column := range a.columns {
			values[i] = driverValue(column, &vectors[i], row)
		}
		if err := a.driver.AppendRow(values...); err != nil {
			return err
		}
	}
	return nil
}

func (a *rowAppender) close() error { return a.driver.Close() }

func driverValue(column sqlgen.Column, v *cell.Vector, row int) driver.Value {
	if v.Null[row] {
		return nil
	}
	switch column.Type {
	case schema.String:
		return string(v.Bytes(row))
	case schema.Int:
		return v.Ints[row]
	case schema.Float:
		return v.Floats[row]
	case schema.Bool:
		return v.Ints[row] != 0
	case schema.Date:
		return time.Unix(v.Ints[row]*24*60*60, 0).UTC()
	case schema.Timestamp:
		return time.UnixMicro(v.Ints[row]).UTC()
	case schema.UUID:
		return duck.UUID(v.UUIDs[row])
	case schema.Decimal:
		digits := big.NewInt(v.Decimals[row].Hi)
		digits.Lsh(digits, 64).Add(digits, new(big.Int).SetUint64(v.Decimals[row].Lo))
		return duck.Decimal{Width: uint8(column.Precision), Scale: uint8(column.Scale), Value: digits}
	}
	panic(fmt.Sprintf("duckdb: no driver value for the type %s", column.Type))
}
