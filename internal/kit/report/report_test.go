package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/kit/grade"
	"github.com/tidemark/tidemark/internal/kit/naive"
	"github.com/tidemark/tidemark/manifest"
	"github.com/tidemark/tidemark/sim"
)

const markup = `"><img class="injected" src="x.png"></style><script class="injected"></script>`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func simulate(t *testing.T, options sim.Options) *sim.Month {
	return must(sim.Write(t.Context(), must(manifest.Load("../../../tidemark.yaml")), t.TempDir(), options))
}

// fullPage has every part, and markup wherever users' text goes.
func fullPage(t *testing.T) Page {
	month := simulate(t, sim.Options{Seed: 1, MinRows: 60, Faults: []string{"all"}})
	judge := func(source string, habits naive.Habit) *grade.Verdict {
		return must(naive.Grade(t.Context(), month, source, habits))
	}
	wrong := judge("transactions", naive.Usual)
	wrong.Findings[0].Samples[0] = grade.Sample{Key: markup, File: markup, Detail: strings.Repeat("long", 100)}
	wrong.Notes, wrong.Unsteady = []string{markup}, []grade.Rerun{{Day: 2, Keys: 1, Sample: markup}}
	month.Faults[0].Detail = markup
	return Page{
		Title: markup, Month: month,
		Verdicts: []*grade.Verdict{wrong, judge("telemetry", naive.None)},
		Controls: []*grade.Verdict{judge("telemetry", naive.Usual)},
		Work:     []Work{{"telemetry", 1, 1000}, {"telemetry", 2, 500}},
		Checks:   []Check{{markup, markup, Failed, markup}, {"a", "b", Passed, ""}, {"a", "c", NotApplicable, "why"}},
	}
}

func TestHeadline(t *testing.T) {
	equal := &grade.Verdict{Equal: true}
	for _, c := range []struct {
		page   Page
		want   string
		passed bool
	}{
		{Page{}, "Nothing was checked", false},
		{Page{Checks: []Check{{Outcome: NotApplicable}}}, "Nothing was checked", false},
		{Page{Checks: []Check{{Outcome: Passed}, {Outcome: NotApplicable}}}, "1 check passed", true},
		{Page{Checks: []Check{{Outcome: Passed}, {Outcome: Failed}}, Verdicts: []*grade.Verdict{equal}}, "1 of 2 checks failed", false},
		{Page{Verdicts: []*grade.Verdict{equal, {Missing: 1000, Duplicate: 1}}}, "1,001 rows differ from the truth", false},
		{Page{Verdicts: []*grade.Verdict{{Equal: true, Unsteady: []grade.Rerun{{}}}}}, "A second run changed the table", false},
		{Page{Verdicts: []*grade.Verdict{equal}, Controls: []*grade.Verdict{{Missing: 5}}}, "The table equals the truth", true},
	} {
		if text, passed := headline(c.page); text != c.want || passed != c.passed {
			t.Errorf("got %q, %v; want %q, %v", text, passed, c.want, c.passed)
		}
		if html := string(must(render(c.page))); !strings.Contains(html, c.want+"</h1>") {
			t.Errorf("the page lacks the headline %q", c.want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	html := string(must(render(fullPage(t))))
	for _, tag := range []string{"<img", "<script", "ZgotmplZ"} {
		if strings.Contains(html, tag) {
			t.Errorf("the page has %s", tag)
		}
	}
	if got := strings.Count(html, "&lt;img class="); got != 9 {
		t.Errorf("the markup is shown %d times, want 9", got)
	}
}

func TestFiguresAgreeWithTheMonth(t *testing.T) {
	month := simulate(t, sim.Options{Seed: 3, Days: 14, MinRows: 200, Faults: []string{"late_row"}})
	page := Page{Month: month, Verdicts: []*grade.Verdict{must(naive.Grade(t.Context(), month, "transactions", naive.NoWindow))}}
	s := must(newView(page)).Sections[0]
	late, drawn := 0, 0
	for _, fault := range month.Faults {
		if fault.Source == "transactions" {
			late += fault.Rows
		}
	}
	for _, dot := range s.Lateness.Dots {
		drawn += dot.Rows
	}
	if late == 0 || drawn != late || s.Lateness.Late != late {
		t.Errorf("%d rows are late, but %d are counted and %d drawn", late, s.Lateness.Late, drawn)
	}
	if last := s.Days[13]; last.Reload != s.Read || s.Files != 14 || s.Measured {
		t.Errorf("%d files of %d bytes arrived, and the last full reload reads %d", s.Files, s.Read, last.Reload)
	}
	page.Work = []Work{{"transactions", 3, 70}, {"transactions", 3, 7}, {"customers", 3, 1}}
	if s = must(newView(page)).Sections[0]; s.Read != 77 || s.Days[2].Read != 77 {
		t.Errorf("measured work comes to %d bytes, want 77", s.Read)
	}
}

func TestEveryKindOfSourceCanBeCharted(t *testing.T) {
	m := must(manifest.Load("../../../sim/testdata/awkward.yaml"))
	month := must(sim.Write(t.Context(), m, t.TempDir(), sim.Options{Days: 4, MinRows: 8}))
	for _, day := range []int{1, 4} {
		page := Page{Month: month}
		for _, source := range month.Sources {
			page.Verdicts = append(page.Verdicts, must(grade.Judge(month, grade.NewTable(source), grade.Options{Day: day})))
		}
		html := string(must(render(page)))
		if slices.ContainsFunc([]string{`"NaN`, `Inf"`, ",NaN"}, func(bad string) bool { return strings.Contains(html, bad) }) {
			t.Errorf("day %d: a chart has a point that is no number", day)
		}
		if last := fmt.Sprintf(`id="source-%d"`, len(month.Sources)-1); !strings.Contains(html, last) {
			t.Errorf("day %d: the page lacks its last source", day)
		}
	}
}
