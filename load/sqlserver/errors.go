package sqlserver

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/tidemark/tidemark/internal/store"
)

const (
	// cannotOpenDatabase comes during a failover, and for a misspelled name.
	cannotOpenDatabase = 4060
	serviceBusy        = 40501
	// firstUserError starts the numbers that THROW and RAISERROR use, as in a trigger.
	firstUserError = 50000
)

var (
	// Microsoft's list for Azure SQL, then deadlock and lock timeout. 40613 is
	// also what a paused serverless database answers while it resumes.
	transientNumbers = []int32{
		64, 233, 4221, 10053, 10054, 10060, 10928, 10929, 40020, 40143, 40166, 40197, serviceBusy, 40540, 40613,
		42108, 42109, 49918, 49919, 49920, 1205, 1222,
	}
	// Overflow, NULL, constraint, duplicate key, truncation, an oversized index entry or row, a trigger's rollback.
	refusalNumbers = []int32{220, 242, 8115, 515, 547, 2601, 2627, 2628, 8152, 1946, 511, 3609}
	// No permission on an object, on a column or in the database; a read-only database.
	deniedNumbers = []int32{229, 230, 262, 3906}
)

func explain(err error) error {
	if errors.Is(err, context.Canceled) {
		return err
	}
	if known, ok := errors.AsType[mssql.Error](err); ok {
		// The telling error is often followed by "The statement has been terminated".
		for _, each := range slices.Concat(known.All, []mssql.Error{known}) {
			if explained := explainNumber(each); explained != nil {
				return explained
			}
		}
	}
	if connectionLost(err) {
		return &store.Error{Kind: store.Unreachable, Err: err}
	}
	return err
}

func explainNumber(err mssql.Error) error {
	switch {
	case err.Number == serviceBusy:
		return &store.Error{Kind: store.Transient, Wait: 10 * time.Second, Err: err}
	case slices.Contains(transientNumbers, err.Number):
		return &store.Error{Kind: store.Transient, Err: err}
	case slices.Contains(deniedNumbers, err.Number):
		return &store.Error{Kind: store.Denied, Err: err}
	case err.Number == cannotOpenDatabase:
		return &store.Error{Kind: store.Unreachable, Err: err}
	case slices.Contains(refusalNumbers, err.Number), err.Number >= firstUserError && err.ProcName != "":
		return &store.Error{Kind: store.Violation, Err: errors.New(err.Message)}
	}
	return nil
}

func connectionLost(err error) bool {
	_, network := errors.AsType[net.Error](err)
	_, stream := errors.AsType[mssql.StreamError](err)
	_, fatal := errors.AsType[mssql.ServerError](err)
	// The driver flattens the cause of a failed dial into its message.
	return network || stream || fatal || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, driver.ErrBadConn) || strings.Contains(err.Error(), "unable to open tcp connection")
}
