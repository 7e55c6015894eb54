package scenarios

import (
	"context"

	"github.com/tidemark/tidemark/internal/store"
)

// patching is a database that stores a file as a patch from another size on than the usual one.
type patching struct {
	store.Connector
	leastRows int64
}

func (p patching) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	conn, err := p.Connector.Connect(ctx, request)
	return patchingConn{conn, p.leastRows}, err
}

type patchingConn struct {
	store.Conn
	leastRows int64
}

func (c patchingConn) Traits() store.Traits {
	traits := c.Conn.Traits()
	traits.LeastPatchRows = c.leastRows
	return traits
}
