package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// peers returns those of dlt and Sling that are wanted and can be installed.
// Each is told which file is new, and makes its first load a plain append to a
// table with no key. If keyed, it then runs the statements of keepNewest.
func (b *bench) peers(ctx context.Context, on engine, keyed bool) (peers []contender) {
	for _, peer := range []struct {
		row   string
		setUp func(on engine, keyed bool) (contender, error)
	}{{"dlt", b.dlt}, {"sling", b.sling}} {
		if !b.wants(peer.row) {
			continue
		}
		var who contender
		err := b.installPeers(ctx)
		if err == nil {
			who, err = peer.setUp(on, keyed)
		}
		if err != nil {
			log.Print(err)
			b.add(row{work: peer.row + ", " + on.name(), verdict: "not run: it could not be installed"})
			continue
		}
		who.limit, who.keyed = b.peerLimit, keyed
		peers = append(peers, who)
		b.note("dlt and Sling are told which file is new. Their first load is a plain append, and later runs upsert. For a key and " +
			"deduplication, they run a DELETE and add the key after the append. Their versions are in bench/compare/peers/requirements.txt.")
	}
	return peers
}

func (b *bench) peerFile(name string) string {
	return filepath.Join(b.root, "bench", "compare", "peers", name)
}

func (b *bench) python() string { return filepath.Join(b.venv, "bin", "python") }

// installPeers needs no network once the packages are there.
func (b *bench) installPeers(ctx context.Context) error {
	if _, err := os.Stat(b.python()); err != nil {
		if _, err := (command{args: []string{"python3", "-m", "venv", b.venv}}).run(ctx); err != nil {
			return err
		}
	}
	_, err := command{args: []string{b.python(), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", b.peerFile("requirements.txt")}}.run(ctx)
	return err
}

// packaged finds a program inside an installed package, to spare it Python's start-up.
func (b *bench) packaged(pattern string) (string, error) {
	found, _ := filepath.Glob(filepath.Join(b.venv, "lib", "*", "site-packages", pattern))
	if len(found) == 0 {
		return "", fmt.Errorf("no package in %s has %s", b.venv, pattern)
	}
	return found[0], nil
}

func (b *bench) dlt(on engine, keyed bool) (contender, error) {
	const table = "feed.transactions"
	var afterwards []string
	if keyed {
		afterwards = []string{keepNewest(on, table)}
	}
	return contender{name: "dlt", table: table, load: func(s *site, file string, first bool) command {
		disposition := "merge"
		if first {
			disposition = "append"
		}
		return command{
			args: append([]string{b.python(), b.peerFile("dlt_load.py"), disposition, file}, afterwards...),
			env:  []string{"BENCH_DB=" + s.url, "DLT_DATA_DIR=" + s.dir, "RUNTIME__DLTHUB_TELEMETRY=false"},
		}
	}}, nil
}

// Given as a map, these would be matched with the wrong columns.
const slingColumns = `[{name: transaction_id, type: bigint}, {name: transaction_date, type: datetime}, {name: updated_at, type: datetime},
 {name: amount, type: "decimal(18,2)"}, {name: customer, type: text}, {name: op, type: text}]`

func (b *bench) sling(on engine, keyed bool) (contender, error) {
	program, err := b.packaged("sling_*/bin/sling-*")
	if err != nil {
		return contender{}, err
	}
	duckdb, err := b.packaged("duckdb_cli/duckdb") // or Sling would download one
	table := "public.transactions"
	if on == (duck{}) {
		table = "main.transactions"
	}
	var afterwards []string
	if keyed {
		options, _ := json.Marshal(map[string]string{"post_sql": keepNewest(on, table)}) // strings cannot fail
		afterwards = []string{"--tgt-options", string(options)}
	}
	return contender{name: "Sling", table: table, load: func(s *site, file string, first bool) command {
		mode := []string{"--mode", "incremental", "--primary-key", "transaction_id"}
		if first {
			mode = []string{"--mode", "full-refresh"}
		}
		url := s.url
		if path, ok := strings.CutPrefix(url, duckPrefix); ok {
			url = "duckdb://" + path + "?copy_method=named_pipes" // the default downloads an extension
		}
		return command{
			args: slices.Concat([]string{program, "run", "--src-stream", "file://" + file, "--columns", slingColumns,
				"--tgt-conn", "BENCH_DB", "--tgt-object", table}, mode, afterwards),
			env: []string{
				"BENCH_DB=" + url, "DUCKDB_PATH=" + duckdb, "DUCKDB_USE_INSTALLED_EXTENSIONS=true",
				"SLING_HOME_DIR=" + s.dir, "SLING_TEMP_DIR=" + s.dir, "SLING_DISABLE_TELEMETRY=true",
				"SLING_SHOW_PROGRESS=false", "SLING_PROCESS_BW=false", "SLING_LOADED_AT_COLUMN=false", fmt.Sprint("SLING_DIRECT_INSERT=", first),
			},
		}
	}}, err
}
