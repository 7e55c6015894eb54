package scenarios

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/store"
	"github.com/tidemark/tidemark/internal/testenv"
	"github.com/tidemark/tidemark/load"
	"github.com/tidemark/tidemark/schema"
)

// behindPool starts a PgBouncer, and returns the database as reached through it.
func behindPool(t *testing.T, db *database, mode string, size int) *database {
	program := os.Getenv("TIDEMARK_TEST_PGBOUNCER")
	if program == "" {
		testenv.Missing(t, "pgbouncer", "set TIDEMARK_TEST_PGBOUNCER to the program's path")
	}
	f := newFeed(t, db, "")
	address, err := url.Parse(db.url)
	f.must(err)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	f.must(err)
	f.must(free.Close())
	server := fmt.Sprintf("host=%s port=%s user=%s", address.Hostname(), address.Port(), address.User.Username())
	if password, given := address.User.Password(); given {
		server += " password=" + password
	}
	f.write("pool.ini", fmt.Sprintf("[databases]\n%s = %s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\nunix_socket_dir =\n"+
		"auth_type = any\npool_mode = %s\ndefault_pool_size = %d\nserver_round_robin = 1\n", address.Path[1:], server, free.Addr().(*net.TCPAddr).Port, mode, size))
	command := exec.CommandContext(t.Context(), program, "pool.ini")
	command.Dir = f.landing
	if os.Getuid() == 0 { // PgBouncer will not run as root.
		command.Args = []string{program, "--user=nobody", "pool.ini"}
	}
	f.must(command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	address.Host = free.Addr().String()
	for try := 0; ; try++ {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address.Host)
		if err == nil {
			f.must(conn.Close())
			return &database{t: t, dialect: db.dialect, url: address.String(), Store: storeAt(address.String())}
		} else if try == 500 {
			t.Fatalf("PgBouncer did not start: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

const advisoryLocks = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"

func TestLoadsThroughAPool(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		mode string
		size int
	}{{"session", 1}, {"transaction", 1}, {"transaction", 3}} {
		t.Run(fmt.Sprint(c.mode, c.size), func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, schema.Postgres)
			pool := behindPool(t, db, c.mode, c.size)
			f := newFeed(t, pool, idV).put("1.csv", "id,v 1,a").run("inserted=1")
			db.exec("ALTER TABLE s ADD CHECK (v <> 'no')")
			f.put("2.csv", "id,v 2,no").put("3.csv", "id,v 3,c").runWith(load.Options{DryRun: true}, "inserted=1").run("inserted=1 files_held=1")
			f.put("2.csv", "id,v 2,b").run("inserted=1").table("1,a 2,b 3,c").lawful()
			if locks := db.column(advisoryLocks); locks != "0" {
				t.Errorf("%s locks are left", locks)
			}
		})
	}
}

func TestATransactionPoolNeitherSharesNorKeepsTheLock(t *testing.T) {
	t.Parallel()
	db := newDatabase(t, schema.Postgres)
	pool := behindPool(t, db, "transaction", 2)
	f := newFeed(t, db, "")
	w := &wire{}
	holder, err := storeAt(w.listen(t, pool.url)).Connect(t.Context(), store.Request{})
	f.must(err)
	defer holder.Close()
	f.must(holder.Lock(t.Context(), "x", time.Second))
	other := pool.connect()
	defer other.Close()
	for _, statement := range strings.Split("BEGIN,COMMIT,SELECT 1/0,SELECT 1,BEGIN,SELECT 1/0,ROLLBACK", ",") {
		if err := holder.Exec(t.Context(), statement); (err != nil) != (statement == "SELECT 1/0") {
			t.Fatalf("%s: got %v", statement, err)
		}
		if err := other.Lock(t.Context(), "x", 0); !errors.Is(err, store.ErrLockTimeout) {
			t.Fatalf("after %s, a second client's lock gives %v", statement, err)
		}
	}
	w.left.Store(1) // The holder vanishes, as a killed run does.
	_ = holder.Exec(t.Context(), "SELECT 1")
	direct := db.connect()
	defer direct.Close()
	f.must(direct.Lock(t.Context(), "x", 30*time.Second))
}

func TestAStatementPoolIsRefused(t *testing.T) {
	t.Parallel()
	newFeed(t, behindPool(t, newDatabase(t, schema.Postgres), "statement", 1), idV).refuses(load.Options{}, "statement mode")
}
