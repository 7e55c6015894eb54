package sqlserver

import (
	"context"
	"time"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/schema"
)

func (c *conn) Copy(ctx context.Context, table *sqlgen.Table, vectors []cell.Vector) error {
	names := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		names[i] = column.Name
	}
	return c.Wrap(c.SQL.Raw(func(driverConn any) error {
		bulk := driverConn.(*mssql.Conn).CreateBulkContext(ctx, table.String(), names)
		// A bulk copy that skips constraints or triggers needs the ALTER permission.
		bulk.Options = mssql.BulkOptions{KeepNulls: true, CheckConstraints: true, FireTriggers: true}
		values := make([]any, len(vectors))
		for row := range vectors[0].Len() {
			for i := range vectors {
				values[i] = bulkValue(&vectors[i], row)
			}
			if err := bulk.AddRow(values); err != nil {
				return err
			}
		}
		_, err := bulk.Done()
		return err
	}))
}

// bulkValue picks the one Go type that the driver encodes faithfully for each column type.
func bulkValue(v *cell.Vector, row int) any {
	if v.Null[row] {
		return nil
	}
	switch v.Type {
	case schema.String:
		return string(v.Bytes(row)) // Bytes would be sent as they are, not as UTF-16.
	case schema.Decimal:
		return string(v.AppendCanonical(nil, row)) // An integer would not be scaled.
	case schema.Float:
		return v.Floats[row]
	case schema.Bool:
		return v.Ints[row] != 0
	case schema.Date:
		return time.Unix(v.Ints[row]*86400, 0).UTC()
	case schema.Timestamp:
		return time.UnixMicro(v.Ints[row]).UTC()
	case schema.UUID:
		return mssql.UniqueIdentifier(v.UUIDs[row])
	case schema.Int:
	}
	return v.Ints[row]
}
