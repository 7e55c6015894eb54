package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/testenv"
)

// probe opens a file in Chromium, and returns the page's body once it has loaded.
func probe(t *testing.T, path string, flags ...string) []byte {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("TIDEMARK_TEST_BROWSER"), "chromium"))
	if err != nil {
		testenv.Missing(t, "browser", "install chromium, or name a Chrome or Edge in TIDEMARK_TEST_BROWSER")
	}
	flags = append(flags, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir(), "--dump-dom")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // as root, Chromium does not start with one
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, browser, append(flags, address.String())...)
	command.Stderr = &stderr
	page, err := command.Output()
	body := regexp.MustCompile(`<body>(\{.*\})</body>`).FindSubmatch(page)
	if err != nil || body == nil {
		t.Fatalf("the probe gave no answer (%v):\n%s", err, &stderr)
	}
	return body[1]
}

func TestInABrowser(t *testing.T) {
	testenv.Slow(t)
	path := filepath.Join(t.TempDir(), "new folder", "report.html")
	if err := WriteFile(path, fullPage(t)); err != nil {
		t.Fatal(err)
	}
	// The page's policy would block the probe, and would hide a failure to escape.
	html := strings.Replace(string(must(os.ReadFile(path))), "Content-Security-Policy", "", 1)
	html = strings.Replace(html, "</body>", "<script>"+string(must(os.ReadFile("testdata/probe.js")))+"</script></body>", 1)
	if err := os.WriteFile(path, []byte(html), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, flags := range map[string][]string{
		"light and wide":  {"--window-size=1200,900", "--blink-settings=preferredColorScheme=1"},
		"dark and narrow": {"--window-size=500,900", "--blink-settings=preferredColorScheme=0"},
	} {
		t.Run(name, func(t *testing.T) {
			var seen struct {
				Problems     []string
				Dark         bool
				Days, Charts int
			}
			if err := json.Unmarshal(probe(t, path, flags...), &seen); err != nil {
				t.Fatal(err)
			}
			if len(seen.Problems) > 0 || seen.Dark != strings.HasPrefix(name, "dark") || seen.Days != 60 || seen.Charts != 4 {
				t.Errorf("want no problems, 60 days and 4 charts; the browser saw %+v", seen)
			}
		})
	}
}
