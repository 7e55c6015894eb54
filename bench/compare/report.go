package main

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/words"
)

type row struct{ work, ours, against, ratio, target, verdict string }

func (r row) String() string {
	return "| " + strings.Join([]string{r.work, r.ours, r.against, r.ratio, r.target, r.verdict}, " | ") + " |"
}

// report is the table, and the facts that a reader needs to judge it.
// Each row is printed at once, so that a run that is stopped loses none.
type report struct {
	out   io.Writer
	notes []string
}

func (r *report) printHeader() {
	r.add(row{"Work", "Tidemark", "Against", "Ratio", "Target", "Holds"})
	fmt.Fprintln(r.out, "|---|---|---|---|---|---|")
}

func (r *report) add(next row) { fmt.Fprintln(r.out, next) }

func (r *report) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(r.notes, text) {
		r.notes = append(r.notes, text)
	}
}

func (r *report) printNotes() {
	fmt.Fprintln(r.out)
	for _, note := range r.notes {
		fmt.Fprintln(r.out, "-", note)
	}
}

func (b *bench) describeMachine() {
	b.note("%s, %s; %s/%s; %s.", cmp.Or(procValue("/proc/cpuinfo", "model name"), "Unknown processor"),
		words.Plural(runtime.NumCPU(), "core"), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if load, _, ok := strings.Cut(procValue("/proc/loadavg", ""), " "); ok {
		b.note("%s of memory; load average %s at the start.", mebibytes(procBytes("/proc/meminfo", "MemTotal")), load)
	}
	b.note("Scale %g. Times are wall times of whole processes: the best of %d, or one run if it takes over 10 s. "+
		"The ratio is Tidemark's figure over the other, unless it says \"faster\".", b.scale, b.repeat)
}

func verdict(holds bool) string {
	if holds {
		return "yes"
	}
	return "**no**"
}

// atMost returns the target and the verdict for a ratio with an upper limit.
func atMost(cost, limit float64) (target, holds string) {
	return fmt.Sprintf("at most %g×", limit), verdict(cost <= limit)
}

const needsLinux = "not measured: needs Linux"

func seconds(d time.Duration) string {
	if d < 10*time.Millisecond {
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	} else if d < time.Second {
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func mebibytes(bytes int64) string { return words.Count((bytes+1<<19)>>20) + " MiB" }

func times(ratio float64) string { return fmt.Sprintf("%.2f×", ratio) }

func ratio[N ~int64 | ~float64](a, b N) float64 { return float64(a) / float64(b) }

// on spells the times of a run on an engine, or on none, and what it wrote.
func (u usage) on(e engine) string {
	text := fmt.Sprintf("%s (CPU %s", seconds(u.wall), seconds(u.cpu))
	if _, served := e.(*postgres); served && u.machine > 0 {
		text += "; machine " + seconds(u.machine)
	}
	if u.written > 0 {
		return fmt.Sprintf("%s), %.1f MiB written", text, float64(u.written)/(1<<20))
	}
	return text + ")"
}
