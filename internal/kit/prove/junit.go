package prove

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/internal/kit/report"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     string      `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	Time    string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes results in the XML form that CI servers read.
func WriteJUnit(path string, results []Result) error {
	suite := junitSuite{Name: "tidemark prove", Tests: len(results)}
	var seconds float64
	for _, r := range results {
		seconds += r.Duration.Seconds()
		c := junitCase{Name: r.Name(), Class: "tidemark.prove", Time: fmt.Sprintf("%.3f", r.Duration.Seconds())}
		first, _, _ := strings.Cut(r.Detail, "\n")
		switch r.Outcome {
		case report.Failed:
			c.Failure = &junitNote{first, r.Detail}
			suite.Failures++
		case report.NotApplicable:
			c.Skipped = &junitNote{Message: first}
			suite.Skipped++
		case report.Passed:
		}
		suite.Cases = append(suite.Cases, c)
	}
	suite.Time = fmt.Sprintf("%.3f", seconds)
	text, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, text))
}
