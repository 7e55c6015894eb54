package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// printer writes to a stream that may be a terminal. It shows the control
// characters in its arguments as escapes, since they may come from users' files.
type printer struct {
	w                io.Writer
	terminal, colour bool
	// err is the first error in writing; it fails the command.
	err error
}

func newPrinter(w io.Writer) *printer {
	file, ok := w.(*os.File)
	terminal := ok && term.IsTerminal(int(file.Fd()))
	// The old Windows console prints colour codes as text.
	capable := os.Getenv("TERM") != "dumb" && (runtime.GOOS != "windows" || os.Getenv("WT_SESSION")+os.Getenv("TERM") != "")
	return &printer{w: w, terminal: terminal, colour: terminal && capable && os.Getenv("NO_COLOR") == ""}
}

// styled is text with a colour, for printf and table.
type styled struct{ code, text string }

func bold(text string) styled   { return styled{"1", text} }
func red(text string) styled    { return styled{"31", text} }
func green(text string) styled  { return styled{"32", text} }
func yellow(text string) styled { return styled{"33", text} }

// Write passes data on unchanged, except that it escapes control characters for a
// terminal.
func (p *printer) Write(data []byte) (int, error) {
	if p.terminal {
		p.write(escapeControls(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n\t"))
	} else if p.err == nil {
		_, p.err = p.w.Write(data)
	}
	if p.err != nil {
		return 0, p.err
	}
	return len(data), nil
}

func (p *printer) write(text string) {
	if p.err == nil {
		_, p.err = io.WriteString(p.w, text)
	}
}

// printf trusts its format, and escapes its text arguments.
func (p *printer) printf(format string, args ...any) {
	shown := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case string, styled, error, fmt.Stringer:
			shown[i], _ = p.show(arg)
		default:
			shown[i] = arg
		}
	}
	p.write(fmt.Sprintf(format, shown...))
}

// show returns a value as it is printed, and the columns that it takes.
func (p *printer) show(value any) (text string, width int) {
	style, ok := value.(styled)
	if !ok {
		style.text = fmt.Sprint(value)
	}
	text = escapeControls(style.text, "")
	width = runewidth.StringWidth(text)
	if p.colour && style.code != "" {
		text = "\x1b[" + style.code + "m" + text + "\x1b[0m"
	}
	return text, width
}

// table prints aligned rows, each after indent.
func (p *printer) table(indent string, rows [][]any) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, value := range row {
			_, width := p.show(value)
			widths[i] = max(widths[i], width)
		}
	}
	for _, row := range rows {
		line := indent
		for i, value := range row {
			text, width := p.show(value)
			line += text + strings.Repeat(" ", widths[i]-width+2)
		}
		p.write(strings.TrimRight(line, " ") + "\n")
	}
}

// json prints a value on one line.
func (p *printer) json(value any) {
	encoder := json.NewEncoder(p)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil && p.err == nil {
		p.err = err
	}
}

// escapeControls spells control characters as JSON does, so that JSON stays valid.
func escapeControls(text, except string) string {
	var b strings.Builder
	for len(text) > 0 {
		c, size := utf8.DecodeRuneInString(text)
		switch {
		case !unicode.In(c, unicode.Cc, unicode.Bidi_Control) || strings.ContainsRune(except, c):
			b.WriteString(text[:size])
		case c == '\n':
			b.WriteString(`\n`)
		default:
			fmt.Fprintf(&b, `\u%04x`, c)
		}
		text = text[size:]
	}
	return b.String()
}
