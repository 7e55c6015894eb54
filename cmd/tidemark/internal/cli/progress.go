package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load"
)

const (
	barDelay   = 500 * time.Millisecond // quick work shows no bar
	barRefresh = 100 * time.Millisecond
	barCells   = 20
)

// showProgress draws the loader's progress on a terminal until stop is called.
func (a *app) showProgress(loader *load.Loader) (stop func()) {
	var latest atomic.Pointer[load.Progress]
	loader.Progress = func(p load.Progress) { latest.Store(&p) }
	return a.showActivity(func() string {
		p := latest.Load()
		if p == nil {
			return "waiting for the database"
		}
		return fmt.Sprintf("%s %s %s of %s  %s", p.Source, bar(p.Bytes, p.TotalBytes), words.Bytes(p.Bytes), words.Bytes(p.TotalBytes), cmp.Or(p.File, "merging"))
	})
}

func bar(done, total int64) string {
	share := min(float64(done)/float64(max(total, 1)), 1)
	return fmt.Sprintf("[%-*s] %3.0f%%", barCells, strings.Repeat("=", int(share*barCells)), share*100)
}

// showActivity keeps one line of a terminal up to date until stop is called.
// It calls describe from another goroutine.
func (a *app) showActivity(describe func() string) (stop func()) {
	c := a.stderr
	if !c.out.terminal || c.format == "json" {
		return func() {}
	}
	done, started := make(chan struct{}), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for wait := barDelay; ; wait = barRefresh {
			select {
			case <-done:
				c.drawBar("")
				return
			case <-time.After(wait):
				c.drawBar(fmt.Sprintf("%s  %s", time.Since(started).Truncate(time.Second), describe()))
			}
		}
	})
	return func() {
		close(done)
		drawing.Wait()
	}
}

func (c *console) drawBar(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line == "" {
		c.eraseBar()
		return
	}
	columns := 80
	if file, ok := c.out.w.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 1 {
			columns = width
		}
	}
	line = runewidth.Truncate(escapeControls(line, ""), columns-1, "…")
	c.barWidth = min(max(c.barWidth, runewidth.StringWidth(line)), columns-1)
	c.out.write("\r" + runewidth.FillRight(line, c.barWidth))
}

func (c *console) eraseBar() {
	if c.barWidth > 0 {
		c.out.write("\r" + strings.Repeat(" ", c.barWidth) + "\r")
		c.barWidth = 0
	}
}
