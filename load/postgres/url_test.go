package postgres

import (
	"strings"
	"testing"
)

// Whatever a password holds, it is either read whole or refused unseen.
func TestNoPartOfAPasswordBecomesTheAddress(t *testing.T) {
	parts := []string{"", "@", "/", "?", "#", ":", "%", "=", "&", ",", "12", "qz"}
	const length = 4
	var try func(password string, left int)
	try = func(password string, left int) {
		if left > 0 {
			for _, part := range parts {
				try(password+part, left-1)
			}
			return
		}
		config, err := parseURL("postgres://etl:" + password + "@db/sales?sslmode=disable")
		if err != nil && strings.Contains(err.Error(), "qz") {
			t.Errorf("%q: %v", password, err)
		} else if err == nil && (config.Host != "db" || config.User != "etl" || config.Database != "sales") {
			t.Errorf("%q gives the user %q at %q, in %q", password, config.User, config.Host, config.Database)
		}
	}
	try("", length)
}

func TestURLsWithOneReadingAreKept(t *testing.T) {
	for _, url := range []string{
		"postgres://etl%40server:p%40s%2Fs@db/sales",
		"postgres://db:5432/sales?user=etl@server&password=p@s/s",
		"host=db user=etl@server password=p@s/s",
	} {
		if config, err := parseURL(url); err != nil || config.User != "etl@server" || config.Password != "p@s/s" {
			t.Errorf("%s: got %v", url, err)
		}
	}
}
