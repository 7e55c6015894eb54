package scenarios

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/store"
)

// tallied counts the statements that a database is sent.
type tallied struct {
	store.Connector
	statements *int
}

func (s tallied) Connect(ctx context.Context, request store.Request) (store.Conn, error) {
	conn, err := s.Connector.Connect(ctx, request)
	return talliedConn{conn, s.statements}, err
}

type talliedConn struct {
	store.Conn
	statements *int
}

func (c talliedConn) Exec(ctx context.Context, statement string, args ...any) error {
	*c.statements++
	return c.Conn.Exec(ctx, statement, args...)
}

func (c talliedConn) Query(ctx context.Context, each func(*sql.Rows) error, query string, args ...any) error {
	*c.statements++
	return c.Conn.Query(ctx, each, query, args...)
}

func TestSmallFilesShareTheirStatements(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		// Each round rewrites five files that have the same three keys, and gives each another fate.
		rewrites := []string{"id,v 1,b 2,b", "id,v 1,b 4,b 5,b", "id,v 1,b x,b y,b", "id,v", "id,other 1,b"}
		statementsFor := func(rounds int) (statements int) {
			d := newDaily(t, tallied{db.Store, &statements}, "key: [id], columns: [{name: id, type: int}, {name: v, type: string, required: true}]")
			d.inScratch()
			var held []string
			for i := range rounds * len(rewrites) {
				d.put(fmt.Sprintf("%02d.csv", i), "id,v 1,a 2,a 3,a")
			}
			d.next().run("inserted=3")
			for i := range rounds * len(rewrites) {
				name := fmt.Sprintf("%02d.csv", i)
				if d.put(name, rewrites[i%len(rewrites)]); i%len(rewrites) > 0 {
					held = append(held, name)
				}
			}
			statements = 0
			d.next().run(fmt.Sprintf("files_read=%d files_held=%d rows_rejected=0", rounds, len(held)))
			sent := statements

			d.warned("held 01.csv: this rewrite drops 2 of the file's 3 keys").warned("held 03.csv: this rewrite drops 3 of the file's 3 keys")
			for i := 1; i < 8; i++ {
				if strings.Index(d.log.String(), "held "+held[i-1]) > strings.Index(d.log.String(), "held "+held[i]) {
					t.Errorf("the holds are not in file order:\n%s", &d.log)
				}
			}
			var replaced []string
			for i := range rounds {
				replaced = append(replaced, fmt.Sprintf("%02d.csv:replaced:1-2", i*len(rewrites)))
			}
			d.withdrawn(strings.Join(replaced, " "), "3")
			d.withdrawn("", "2")
			d.table("1,a 2,a 3,a").verified()
			return sent
		}
		if few, many := statementsFor(2), statementsFor(6); many != few {
			t.Errorf("10 files take %d statements, and 30 take %d", few, many)
		}
	})
}

func TestRewritesAreGuardedWhileTheirRanksMove(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db *database) {
		f := newFeed(t, db, idV)
		f.put("a.csv", "id,v 1,a 2,a 3,a").put("b.csv", "id,v 4,a 5,a 6,a").run("inserted=6")
		// Neighbours that leave no gap, as after many late files.
		db.exec("UPDATE tidemark_files SET file_rank = version", "UPDATE "+db.tables("tidemark_h%")+" SET _tm_rank = _tm_version")
		f.put("a.csv", "id,v 1,b 2,b").put("aa.csv", "id,v 7,b").put("b.csv", "id,v 4,b")
		f.run("files_read=2 files_held=1").warned("held b.csv: this rewrite drops 2 of the file's 3 keys")
		f.table("1,b 2,b 4,a 5,a 6,a 7,b").verified()
	})
}
