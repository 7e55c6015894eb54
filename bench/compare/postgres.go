package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib" // registers the driver
)

// postgres is a server in which each contender gets a new database.
type postgres struct{ admin url.URL }

// absentPostgres stands in for a server that cannot be had.
type absentPostgres struct {
	*postgres
	why string
}

func (*postgres) name() string { return "PostgreSQL" }

func (p *postgres) create(ctx context.Context, _ string) (string, error) {
	name := "tidemark_bench_" + strings.ToLower(rand.Text())
	created := p.admin
	created.Path = "/" + name
	return created.String(), execute(ctx, p.admin.String(), "CREATE DATABASE "+name)
}

func (p *postgres) drop(database string) {
	created, err := url.Parse(database)
	if err == nil {
		err = execute(context.Background(), p.admin.String(), "DROP DATABASE "+created.Path[1:]+" WITH (FORCE)")
	}
	if err != nil {
		log.Print("a database is left behind: ", err)
	}
}

func (*postgres) rest(ctx context.Context, database string) error {
	if err := execute(ctx, database, "VACUUM ANALYZE"); err != nil {
		return err
	}
	const insufficientPrivilege = "42501"
	err := execute(ctx, database, "CHECKPOINT")
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege {
		return nil
	}
	return err
}

func (*postgres) rowHash(values string) string { return "hash_record_extended(ROW(" + values + "), 0)" }

func (*postgres) storage(ctx context.Context, database string) (target, own int64, err error) {
	err = queryRow(ctx, database, `SELECT pg_total_relation_size('transactions'), sum(pg_total_relation_size(oid))::bigint
		FROM pg_class WHERE relkind = 'r' AND starts_with(relname, 'tidemark_')`, &target, &own)
	return target, own, err
}

func (*postgres) bytesOnDisk(ctx context.Context, database string) (size int64, err error) {
	err = queryRow(ctx, database, "SELECT pg_database_size(current_database())", &size)
	return size, err
}

// bytesWritten is the length of the write-ahead log, which all of the server's databases share.
func (p *postgres) bytesWritten(ctx context.Context) (written int64, err error) {
	err = queryRow(ctx, p.admin.String(), "SELECT (pg_current_wal_lsn() - '0/0')::bigint", &written)
	return written, err
}

func (b *bench) startPostgres(ctx context.Context) (server engine, stop func(), err error) {
	address, stop := b.postgresURL, func() {}
	if address == "" {
		bin := postgresBinaries()
		if bin == "" {
			return absentPostgres{why: "install PostgreSQL, or give -postgres URL"}, stop, nil
		}
		if address, stop, err = startPrivateServer(ctx, bin, filepath.Join(b.work, "postgres")); err != nil {
			return nil, nil, err
		}
	}
	admin, err := url.Parse(address)
	if err != nil || admin.Host == "" {
		return nil, nil, errors.New("-postgres must look like postgres://USER:PASSWORD@HOST/DATABASE")
	}
	var settings string
	if err := queryRow(ctx, address, `SELECT string_agg(name || ' ' || current_setting(name), ', ') FROM unnest(
		ARRAY['server_version', 'fsync', 'shared_buffers', 'max_wal_size', 'work_mem']) AS name`, &settings); err != nil {
		stop()
		return nil, nil, err
	}
	b.note("PostgreSQL: %s. It is vacuumed and checkpointed between runs, untimed. "+
		"\"Machine\" is the CPU time of all processes, a local server among them.", settings)
	return &postgres{*admin}, stop, nil
}

// postgresBinaries looks on PATH, then where Debian keeps them.
func postgresBinaries() string {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		return filepath.Dir(path)
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	return ""
}

// startPrivateServer starts a durable server, sized for bulk loads on a small machine.
func startPrivateServer(ctx context.Context, bin, dir string) (address string, stop func(), err error) {
	data, passwordFile, password := filepath.Join(dir, "data"), filepath.Join(dir, "password"), rand.Text()
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(passwordFile, []byte(password), 0o600)); err != nil {
		return "", nil, err
	}
	var asOwner []string
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		asOwner = []string{"runuser", "-u", "postgres", "--"}
		if _, err := (command{args: []string{"chown", "-R", "postgres", dir}}).run(ctx); err != nil {
			return "", nil, err
		}
	}
	call := func(ctx context.Context, program string, args ...string) error {
		_, err := command{args: append(append(asOwner, filepath.Join(bin, program), "-D", data), args...)}.run(ctx)
		return err
	}
	if err := call(ctx, "initdb", "-U", "postgres", "-A", "scram-sha-256", "--pwfile", passwordFile, "-E", "UTF8", "--locale=C", "--no-sync"); err != nil {
		return "", nil, err
	}
	port, err := freePort()
	if err != nil {
		return "", nil, err
	}
	stop = func() {
		if err := call(context.Background(), "pg_ctl", "-m", "immediate", "stop"); err != nil {
			log.Print(err)
		}
	}
	settings := fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c timezone=UTC -c shared_buffers=1GB -c max_wal_size=8GB", port)
	if err := call(ctx, "pg_ctl", "-l", filepath.Join(dir, "log"), "-o", settings, "start"); err != nil {
		stop()
		return "", nil, err
	}
	return fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", password, port), stop, nil
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
