// Package urlcheck finds URLs whose password may not be percent-encoded. A
// parser takes the parts of such a password for a host, a port or a path, which
// then reach a name server and the error message.
package urlcheck

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

// Cure ends a refusal, which must quote nothing of the URL.
const Cure = "percent-encode the password's special characters, and any other @ (@ is %40, / is %2F, ? is %3F, # is %23, % is %25)"

// Syntax is the way in which a URL will be parsed.
type Syntax uint8

const (
	// Postgres is libpq's: the password ends at the first @, and may hold ? and #.
	Postgres Syntax = iota
	// SQLServer is net/url's: the password ends at the last @ before any /, ? or #.
	SQLServer
	// Web is net/url's too, but an @ is at home in any query value, and in a path.
	Web
)

// textSetting matches the drivers' settings whose value may hold an @.
var textSetting = regexp.MustCompile(`(?i)^(user( id)?|uid|(ssl|change )?password|pwd|role|session_authorization|host|dbname|database|` +
	`initial catalog|search_path|options|service|(fallback_)?app(lication)?[ _]name|workstation id|` +
	`ssl\w+|krb[\w-]+|\w*(file|path|spn|certificate|token|assertion)|\w+\.\w+)$`)

// Ambiguous reports whether an @ after the start of the host could be the one that ends a password.
func Ambiguous(address string, syntax Syntax) bool {
	scheme, text, isURL := strings.Cut(address, "://")
	if !isURL || strings.Contains(scheme, "=") {
		return false
	}
	user, rest := cutUser(text, syntax)
	if syntax == Postgres && startsQuery(user) {
		return true
	}
	last := strings.LastIndex(rest, "@")
	if last < 0 {
		return false
	}
	host := rest[:strings.IndexAny(rest+"/", "/?")]
	if strings.Contains(host, "@") {
		return true
	}
	// A password needs a user's name and a colon before it.
	if !strings.Contains(user+host, ":") || (user == "" && surelyHost(host, syntax)) {
		return false
	}
	path, query, _ := strings.Cut(rest, "?")
	if _, fragment, _ := strings.Cut(rest, "#"); strings.Contains(path, "@") || (syntax != Postgres && strings.Contains(fragment, "@")) {
		return true
	}
	for setting := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(setting, "=")
		if strings.Contains(name, "@") || (strings.Contains(value, "@") && syntax != Web && !takesText(name)) {
			return true
		}
	}
	return false
}

// cutUser splits off what the parser takes for the user and the password.
func cutUser(text string, syntax Syntax) (user, rest string) {
	end := strings.LastIndex(text[:strings.IndexAny(text+"/", "/?#")], "@")
	if syntax == Postgres {
		end = strings.Index(text[:strings.Index(text+"/", "/")], "@")
	}
	return text[:max(end, 0)], text[end+1:]
}

// startsQuery spots host?password=p@ss, where libpq finds a user, and the host "ss".
func startsQuery(user string) bool {
	_, query, _ := strings.Cut(user, "?")
	name, _, found := strings.Cut(query[strings.LastIndex(query, "&")+1:], "=")
	return found && takesText(name)
}

// surelyHost reports whether host:port cannot be user:digits. Database users often have a dot in their name.
func surelyHost(hostPort string, syntax Syntax) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	return net.ParseIP(host) != nil || host == "localhost" || (syntax == Web && strings.Contains(host, ".") && !strings.Contains(host, ":"))
}

func takesText(setting string) bool {
	name, err := url.QueryUnescape(setting)
	return err == nil && textSetting.MatchString(name)
}
