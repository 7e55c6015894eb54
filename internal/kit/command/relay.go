package command

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
)

// relayAddress returns the host and port of a PostgreSQL URL whose connections can go through
// a relay. It is empty if a setting names the server in another way, or checks its name.
func relayAddress(u *url.URL) string {
	settings := u.Query()
	if !strings.HasPrefix(u.Scheme, "postgres") || u.Hostname() == "" || strings.Contains(u.Host, ",") ||
		settings.Has("host") || settings.Has("hostaddr") || settings.Has("port") || settings.Has("service") ||
		cmp.Or(settings.Get("sslmode"), os.Getenv("PGSSLMODE")) == "verify-full" || settings.Get("sslrootcert") == "system" {
		return ""
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), os.Getenv("PGPORT"), "5432"))
}

// relay makes a step of each message to a database. It returns a URL on this machine, whose
// connections it passes on until ctx ends; a message for which proceed is false is withheld.
// Where that could change how the command connects, it returns the URL as it is.
func relay(ctx context.Context, address string, proceed func() bool) (string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return address, nil //nolint:nilerr // A DuckDB path need not be a URL.
	}
	server := relayAddress(u)
	// A password file is searched by host and port, so it would not answer for the relay.
	if _, has := u.User.Password(); server == "" || !has && os.Getenv("PGPASSWORD") == "" && hasPasswordFile() {
		return address, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go passOn(ctx, client, server, proceed)
		}
	}()
	u.Host = listener.Addr().String()
	return u.String(), nil
}

func hasPasswordFile() bool {
	home, _ := os.UserHomeDir()
	for _, path := range []string{os.Getenv("PGPASSFILE"), home + "/.pgpass", os.Getenv("APPDATA") + "/postgresql/pgpass.conf"} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

func passOn(ctx context.Context, client net.Conn, address string, proceed func() bool) {
	defer client.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	for message := make([]byte, 1<<16); ; {
		n, err := client.Read(message)
		if err != nil {
			return
		}
		if !proceed() {
			// The command must die by the kill, and not of a broken connection.
			_, _ = io.Copy(io.Discard, client)
			return
		}
		if _, err := server.Write(message[:n]); err != nil {
			return
		}
	}
}
