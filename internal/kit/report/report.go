// Package report writes the outcome of grade, demo or prove as one HTML page.
// The page needs no network and no script, and follows the reader's light or
// dark theme.
package report

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/sim"
)

// Page is what a report shows. Parts that are empty are left out.
type Page struct {
	// Title names the occasion, such as "Demo".
	Title string
	// Month gives the calendar and the charts of each source that has a verdict.
	Month *sim.Month
	// Verdicts and Checks decide whether the page says that all passed.
	Verdicts []*grade.Verdict
	Checks   []Check
	// Work is what runs were measured to read. A source with none is charted
	// by the size of its deliveries.
	Work []Work
	// Controls are the verdicts of the usual watermark recipe, for contrast.
	Controls []*grade.Verdict
}

// Work is what one run read of one source.
type Work struct {
	Source    string
	Day       int
	BytesRead int64
}

// Check is the outcome of one scenario.
type Check struct {
	Source, Name string
	Outcome      Outcome
	// Detail may have several lines.
	Detail string
}

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed        Outcome = "passed"
	Failed        Outcome = "failed"
	NotApplicable Outcome = "not applicable"
)

//go:embed page.html.tmpl source.html.tmpl style.css
var files embed.FS

// WriteFile writes a page, and any folder that it needs. The month's folder
// must still exist.
func WriteFile(path string, page Page) error {
	content, err := render(page)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, content, 0o666)
	}
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}

func render(page Page) ([]byte, error) {
	v, err := newView(page)
	if err != nil {
		return nil, err
	}
	templates, err := template.New("page.html.tmpl").Funcs(template.FuncMap{
		"count":  words.Count[int],
		"plural": words.Plural[int],
		"bytes":  words.Bytes,
		"spaced": func(kind sim.Kind) string { return strings.ReplaceAll(string(kind), "_", " ") },
		"px":     func(n float64) string { return fmt.Sprintf("%.1f", n) },
		"share":  func(part, whole int) int { return max(1, 100*part/whole) },

		"rerunCure": func() string { return grade.RerunCure },
	}).ParseFS(files, "*")
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = templates.Execute(&out, v)
	return out.Bytes(), err
}
