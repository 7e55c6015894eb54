package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/internal/words"
)

// parseResult is the best round of one of BenchmarkParse's parsers.
type parseResult struct {
	time        time.Duration
	allocations int
}

var parseLine = regexp.MustCompile(`(?m)^BenchmarkParse/([a-z_]+/[a-z]+)\S*\s+\d+\s+(\d+) ns/op.*\s(\d+) allocs/op`)

// parse runs BenchmarkParse, which itself checks that the parsers agree.
func (b *bench) parse(ctx context.Context, _ engine) error {
	rows := b.scaled(1_000_000)
	used, err := command{args: []string{"go", "test", "-C", b.root, "./bench", "-run", "^$",
		"-bench", "^BenchmarkParse$/^(plain|quoted|crlf|quoted_crlf)$", "-benchtime", "1x", "-count", strconv.Itoa(3*b.repeat - 2),
		"-args", "-rows", strconv.Itoa(rows)}}.run(ctx)
	if err != nil {
		return err
	}
	best := map[string]parseResult{}
	for _, match := range parseLine.FindAllStringSubmatch(used.stdout, -1) {
		var r parseResult
		if _, err := fmt.Sscan(match[2]+" "+match[3], &r.time, &r.allocations); err != nil {
			return err
		}
		if known, ok := best[match[1]]; !ok || r.time < known.time {
			best[match[1]] = r
		}
	}
	const forms, parsers = 4, 3
	if len(best) != forms*parsers {
		return fmt.Errorf("a parser is missing from:\n%s", used.stdout)
	}
	stdlib, generated, dynamic := best["plain/stdlib"], best["plain/generated"], best["plain/dynamic"]
	gain, cost := ratio(stdlib.time, generated.time), ratio(dynamic.time, generated.time)
	b.add(row{"Generated parser and validator, " + words.Count(rows) + " rows in memory, one core", seconds(generated.time),
		"`encoding/csv`, `strconv`, `time.Parse`: " + seconds(stdlib.time), times(gain) + " faster", "5× faster", verdict(gain >= 5)})
	b.add(row{"Its allocations", words.Count(generated.allocations), words.Count(stdlib.allocations), "", "none per row", verdict(generated.allocations < rows/100)})
	b.add(row{"The CLI's interpreter", seconds(dynamic.time), "generated: " + seconds(generated.time), times(cost), "at most 1.5×", verdict(cost <= 1.5)})
	for _, form := range []struct{ name, work string }{
		{"quoted", "every cell quoted"}, {"crlf", "CRLF"}, {"quoted_crlf", "every cell quoted and CRLF"},
	} {
		theirs, ours := best[form.name+"/stdlib"].time, best[form.name+"/generated"].time
		gain := ratio(theirs, ours)
		b.add(row{"Generated parser and validator, with " + form.work, seconds(ours),
			"`encoding/csv`, `strconv`, `time.Parse`: " + seconds(theirs), times(gain) + " faster", "3× faster", verdict(gain >= 3)})
	}
	return nil
}

// sim counts the rows that were asked for, not the truth that is written with them.
func (b *bench) sim(ctx context.Context, _ engine) error {
	simulate := func(days, rows int, watchMemory bool, env ...string) (usage, error) {
		args := []string{"sim", "--days", strconv.Itoa(days), "--rows", strconv.Itoa(rows)}
		return b.writeFrom(ctx, transactionsManifest, command{args: args, env: env, watchMemory: watchMemory})
	}
	const days = 30
	daily, small, large := b.scaled(50_000), b.scaled(500_000), b.scaled(5_000_000)
	speed, err := b.bestOf(func() (usage, error) { return simulate(days, daily, false, "GOMAXPROCS=1") })
	if err != nil {
		return err
	}
	rate := int(float64(days*daily) / max(speed.wall, speed.cpu).Seconds())
	b.add(row{work: fmt.Sprintf("`sim`, %d days of %s transactions, one core", days, words.Count(daily)),
		ours: words.Count(rate) + " rows a second; " + speed.on(nil), target: "500,000 a second", verdict: verdict(rate >= 500_000)})

	smallRun, smallErr := simulate(2, small, true)
	largeRun, largeErr := simulate(2, large, true)
	if err := errors.Join(smallErr, largeErr); err != nil {
		return err
	}
	b.addMemory(row{work: fmt.Sprintf("Peak memory of `sim --days 2 --rows %d`", large),
		against: fmt.Sprintf("`--rows %d`: ", small), target: "bounded: under 256 MiB"}, largeRun, smallRun, true)
	return nil
}

func (b *bench) gen(ctx context.Context, _ engine) error {
	var manifest strings.Builder
	manifest.WriteString("version: 1\ntargets: [sqlserver, duckdb, postgres, spark, dataflow, adf]\nsources:\n")
	for i := range 50 {
		name := fmt.Sprint("shop", i)
		manifest.WriteString("  " + name + ":" + strings.Replace(transactionsSource, "transactions", name, 1))
	}
	used, err := b.bestOf(func() (usage, error) { return b.writeFrom(ctx, manifest.String(), command{args: []string{"gen"}}) })
	if err == nil {
		b.add(row{work: "`gen`, 50 sources, all six targets", ours: used.on(nil), target: "under a second", verdict: verdict(used.wall < time.Second)})
	}
	return err
}

// writeFrom runs a subcommand of tidemark that fills a new folder from a manifest.
func (b *bench) writeFrom(ctx context.Context, manifest string, c command) (usage, error) {
	path, out := filepath.Join(b.dir, "tidemark.yaml"), filepath.Join(b.dir, "out")
	defer os.RemoveAll(out)
	if err := os.WriteFile(path, []byte(manifest), 0o644); err != nil {
		return usage{}, err
	}
	c.args = append([]string{b.tidemark, "-m", path, "--out", out}, c.args...)
	return c.run(ctx)
}
