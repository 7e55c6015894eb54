package azureblob

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/urlcheck"
)

var (
	webSchemes = []string{"https", "http"}
	// These put the container before the host, as Spark does.
	hadoopSchemes = []string{"abfss", "abfs", "wasbs", "wasb"}
)

// IsURL reports whether s is meant for [Open] rather than a folder on disk.
func IsURL(s string) bool {
	scheme, _, found := strings.Cut(strings.ToLower(s), "://")
	return found && (slices.Contains(webSchemes, scheme) || slices.Contains(hadoopSchemes, scheme))
}

// A location is a folder as the Blob API addresses it.
type location struct {
	service   url.URL // has a path only for an emulator: the account
	container string
	prefix    string // empty, or ends in a slash
}

func (l location) containerURL() string {
	return l.service.String() + "/" + url.PathEscape(l.container)
}

func (l location) String() string {
	return l.service.String() + "/" + l.container + "/" + l.prefix
}

var errPassword = errors.New("the URL seems to hold a password: sign in with a SAS, a connection string or Entra ID, and write an @ in a folder's name as %40")

// parseURL splits by hand, since url.Parse quotes its input in errors and
// refuses the spaces that workspace and folder names are pasted with.
func parseURL(raw string) (at location, sas string, err error) {
	if !IsURL(raw) {
		return at, "", errors.New("not an Azure storage URL: it must start with https:// or abfss://")
	}
	if urlcheck.Ambiguous(raw, urlcheck.Web) {
		return at, "", errPassword
	}
	address, sas, _ := strings.Cut(strings.TrimSpace(raw), "?")
	scheme, rest, _ := strings.Cut(address, "://")
	host, path, _ := strings.Cut(rest, "/")
	scheme = strings.ToLower(scheme)
	if slices.Contains(hadoopSchemes, scheme) {
		container, account, found := strings.Cut(host, "@")
		if !found {
			return at, "", fmt.Errorf("the URL names no container: write %s://CONTAINER@HOST/FOLDER", scheme)
		}
		if strings.Contains(container, ":") {
			return at, "", errPassword
		}
		scheme, host, path = "https", account, container+"/"+path
	}
	if parsed, err := url.Parse("//" + host); err != nil || host == "" || parsed.Host != host {
		return at, "", errors.New("the URL's host is not valid: write https://ACCOUNT.blob.core.windows.net/CONTAINER/FOLDER")
	}
	at.service = url.URL{Scheme: scheme, Host: strings.Replace(strings.ToLower(host), ".dfs.", ".blob.", 1)}
	if strings.Contains(path, "&sig=") || strings.Contains(path, "/sig=") {
		return at, "", errors.New(`the URL needs a "?" between the folder and the SAS`)
	}
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	if isEmulator(at.service) {
		var account string
		account, path, _ = strings.Cut(path, "/")
		at.service.Path = "/" + account
	}
	at.container, path, _ = strings.Cut(path, "/")
	if path = strings.Trim(path, "/"); path != "" {
		at.prefix = path + "/"
	}
	sas = strings.TrimPrefix(sas, "?") // some tools print the token with its own
	return at, sas, at.check(sas)
}

func (l location) check(sas string) error {
	query, _ := url.ParseQuery(sas)
	switch {
	case l.container == "":
		return fmt.Errorf("the URL names no container: write %s/CONTAINER/FOLDER", &l.service)
	case l.service.Scheme == "http" && !isEmulator(l.service):
		return fmt.Errorf("%s would send credentials and data unencrypted: use https://", l)
	case sas != "" && query.Get("sig") == "":
		return fmt.Errorf(`%s: the SAS has no signature; in a shell, quote the URL so that "&" does not cut it`, l)
	}
	return nil
}

// isEmulator reports whether the account is named in the path, as Azurite has
// it, instead of in the host.
func isEmulator(service url.URL) bool {
	host := service.Hostname()
	if strings.Contains(host, ".blob.") {
		return false
	}
	return net.ParseIP(host) != nil || !strings.Contains(host, ".") || service.Port() != ""
}
