package command

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"
)

// Failure is a call that did not end well.
type Failure struct {
	Reason   string
	TimedOut bool
	// Output is the end of what the command printed, as plain text without secrets.
	Output []string
}

func (f *Failure) Error() string { return f.Reason }

var word = regexp.MustCompile(`\pL+`)

// Signature tells one way to fail from another, whatever the data: by the exit code,
// and by the first word of the last line, which is often the name of an exception.
func (f *Failure) Signature() string {
	if f.TimedOut || len(f.Output) == 0 {
		return f.Reason
	}
	return f.Reason + " " + word.FindString(f.Output[len(f.Output)-1])
}

const linesKept, bytesKept, longestLine = 20, 64 << 10, 500

// tail keeps the end of a command's output.
type tail struct{ text []byte }

func (t *tail) Write(p []byte) (int, error) {
	if t.text = append(t.text, p...); len(t.text) > 2*bytesKept {
		// Half a line could hold half a secret, which would not be recognised.
		_, whole, _ := bytes.Cut(t.text[len(t.text)-bytesKept:], []byte("\n"))
		t.text = bytes.Clone(whole)
	}
	return len(p), nil
}

// escape matches a terminal's codes: colours and cursor moves, titles and links, and the short ones.
var escape = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(\a|\x1b\\)|[ -/]*[0-~])`)

func (t *tail) lines(hide func(string) string) []string {
	text := strings.Map(func(r rune) rune {
		if r == '\r' {
			return '\n'
		} else if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, escape.ReplaceAllString(string(t.text), ""))
	var lines []string
	for line := range strings.Lines(hide(text)) {
		runes := []rune(strings.TrimRightFunc(line, unicode.IsSpace))
		if len(runes) > longestLine {
			runes = append(runes[:longestLine], '…')
		}
		if len(runes) > 0 {
			lines = append(lines, string(runes))
		}
	}
	return lines[max(0, len(lines)-linesKept):]
}
