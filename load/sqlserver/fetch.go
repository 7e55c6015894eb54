package sqlserver

import (
	"context"

	"github.com/tidemark/tidemark/csvfile/cell"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
)

func (c *conn) Fetch(ctx context.Context, table *sqlgen.Table, version int64, each func([]cell.Vector) error) error {
	return store.FetchByRows(ctx, c, table, version, each)
}
