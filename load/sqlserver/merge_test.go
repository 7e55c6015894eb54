package sqlserver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"testing"

	"github.com/tidemark/tidemark/generated/transactions"
	"github.com/tidemark/tidemark/internal/sqlgen"
	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/schema"
)

var errRecorded = errors.New("recorded")

// recorder is a database/sql driver that keeps the statements it is given, and runs none.
type recorder struct{ statements []string }

func (r *recorder) Connect(context.Context) (driver.Conn, error) { return r, nil }
func (*recorder) Driver() driver.Driver                          { return nil }
func (*recorder) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (*recorder) Close() error                                   { return nil }

func (r *recorder) Prepare(statement string) (driver.Stmt, error) {
	r.statements = append(r.statements, statement)
	return nil, errRecorded
}

// This needs no server. With one, TestEmittedMergeIsTheOneThatRuns in scenarios checks a whole run.
func TestDriverIsGivenTheGeneratedMerge(t *testing.T) {
	var r recorder
	session, err := store.Pin(t.Context(), sql.OpenDB(&r), explain)
	if err != nil {
		t.Fatal(err)
	}
	c := &conn{Session: session}
	defer c.Close()
	_, err = c.Merge(t.Context(), sqlgen.For(schema.SQLServer, transactions.Source.Schema, sqlgen.Naming{}))
	if !errors.Is(err, errRecorded) || len(r.statements) != 1 || r.statements[0] != transactions.SQLServerMerge {
		t.Errorf("got %v and %q, want\n%s", err, r.statements, transactions.SQLServerMerge)
	}
}
