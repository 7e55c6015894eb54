//go:build !windows

package command

import (
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func pipeline(t *testing.T, line string) *Pipeline {
	hide := strings.NewReplacer("hunter2", "xxxxx").Replace
	return &Pipeline{Command: Command{Line: line, Env: os.Environ(), Hide: hide}, Dir: t.TempDir()}
}

func TestOutputIsPlainAndHasNoSecrets(t *testing.T) {
	err := pipeline(t, `printf '\033[31mred\033[0m\r\n\033]0;title\007hun\033[1mter2\n' >&2; exit 3`).Run(t.Context(), Call{Source: "s"})
	failure, ok := errors.AsType[*Failure](err)
	if !ok || !strings.Contains(failure.Reason, "exit status 3") || !slices.Equal(failure.Output, []string{"red", "xxxxx"}) {
		t.Errorf("got %#v", err)
	}
}

func TestATimeoutIsAFailure(t *testing.T) {
	p := pipeline(t, "sleep 60")
	p.Timeout = 50 * time.Millisecond
	if failure, ok := errors.AsType[*Failure](p.Run(t.Context(), Call{Source: "s"})); !ok || !failure.TimedOut {
		t.Errorf("got %#v", failure)
	}
}

// The child holds a pipe open for as long as it lives. Where there is setsid, it leaves the group.
func TestAKillReachesEveryChild(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	closed := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		closed <- err
	}()
	p := pipeline(t, `$(command -v setsid) sh -c ': >"$TIDEMARK_STATE/step"; sleep 60' >'`+path+`' & wait`)
	if killed, err := p.Crash(t.Context(), Call{Source: "s"}, 1); !killed || err != nil {
		t.Fatal(killed, err)
	}
	select {
	case err := <-closed:
		if err != nil {
			t.Fatal(err)
		}
	case <-time.After(30 * time.Second):
		t.Error("the child is alive")
	}
}

func TestTheRelayWithholdsAMessage(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	var steps atomic.Int64
	address, err := relay(t.Context(), "postgres://me:pw@"+server.Addr().String()+"/db", func() bool { return steps.Add(1) < 2 })
	u, parseErr := url.Parse(address)
	if err != nil || parseErr != nil {
		t.Fatal(err, parseErr)
	}
	client, err := net.Dial("tcp", u.Host)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := server.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, _ = io.WriteString(client, "one")
	if _, err := io.ReadFull(conn, make([]byte, 3)); err != nil {
		t.Fatal(err)
	}
	_, _ = io.WriteString(client, "two")
	_ = client.Close()
	if rest, _ := io.ReadAll(conn); len(rest) > 0 {
		t.Errorf("the server got %q", rest)
	}
}

func TestAScratchURLNeverNamesTheRealDatabase(t *testing.T) {
	for address, want := range map[string]string{
		"postgres://me:p%40@db/real?sslmode=require":           "postgres://me:p%40@db/new?sslmode=require",
		"postgres://db?dbname=real&options=-c%20a":             "postgres://db/new?options=-c%20a",
		"sqlserver://me@db/instance?Database=real&encrypt=yes": "sqlserver://me@db/instance?encrypt=yes&database=new",
		"sqlserver://db?Initial+Catalog=real":                  "sqlserver://db?database=new",
	} {
		if got, err := withDatabase(address, "new"); got != want {
			t.Errorf("%s: got %s, %v", address, got, err)
		}
	}
}
