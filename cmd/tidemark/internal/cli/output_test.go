package cli

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cmd/tidemark/internal/redact"
	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
)

func TestEveryCommandHasHelp(t *testing.T) {
	a := &app{stderr: &console{}}
	for _, command := range a.root("").Commands() {
		if command.Short == "" || !strings.Contains(command.Example, "tidemark "+command.Name()) {
			t.Errorf("%s lacks a summary or an example", command.Name())
		}
	}
}

func TestGravestExitCodeWins(t *testing.T) {
	failure, refused := errors.New("down"), fmt.Errorf("sales: %w", refusal.Errorf("no"))
	for want, err := range []error{
		nil,
		errors.Join(exitHeld, errors.Join(refused, failure)),
		errors.Join(exitHeld, refused),
		errors.Join(nil, exitHeld),
	} {
		if got := exitCodeOf(err); int(got) != want {
			t.Errorf("%q: got %d, want %d", err, got, want)
		}
	}
}

func TestOnlyATerminalGetsDataEscaped(t *testing.T) {
	const data = "a\x1b[2J\u009b\u202e\r,\tb\n"
	for terminal, want := range map[bool]string{false: data, true: `a\u001b[2J\u009b\u202e\u000d` + ",\tb\n"} {
		var out bytes.Buffer
		fmt.Fprint(&printer{w: &out, terminal: terminal}, data)
		if out.String() != want {
			t.Errorf("terminal=%v: got %q, want %q", terminal, out.String(), want)
		}
	}
}

func TestTableAlignsWideAndColouredText(t *testing.T) {
	var out bytes.Buffer
	(&printer{w: &out, colour: true}).table("", [][]any{{"東京", 1}, {red("a\n"), words.Count(-123456)}})
	if want := "東京  1\n\x1b[31ma\\n\x1b[0m   -123,456\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestFloodOfWarningsIsSummedUp(t *testing.T) {
	var out bytes.Buffer
	c := newConsole(&out, &redact.Secrets{})
	log := slog.New(&logHandler{console: c})
	for range maxWarnings + 1200 {
		log.With("source", "noisy").Warn("again")
	}
	log.Warn("once", "source", "quiet")
	c.endWarnings()
	got := out.String()
	if strings.Count(got, "again") != maxWarnings || !strings.Contains(got, "quiet: once") || !strings.Contains(got, "noisy: 1,200 more warnings") {
		t.Errorf("got:\n%s", got)
	}
}

func TestMessageErasesTheBar(t *testing.T) {
	var out bytes.Buffer
	c := newConsole(&out, &redact.Secrets{})
	c.drawBar("a\x1b")
	c.printLine(slog.LevelInfo, "", "hello")
	if want := "\ra\\u001b\r       \rhello\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestLostOutputFailsTheCommand(t *testing.T) {
	var stderr bytes.Buffer
	if code := run(t.Context(), "", []string{"completion", "bash"}, fullDisk{}, &stderr); code != 1 || !strings.Contains(stderr.String(), "no space") {
		t.Errorf("exit code %d: %s", code, &stderr)
	}
}
