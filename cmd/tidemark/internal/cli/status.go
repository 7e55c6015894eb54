package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/refusal"
	"github.com/tidemark/tidemark/internal/words"
	"github.com/tidemark/tidemark/load"
)

func (a *app) statusCommand() *cobra.Command {
	var flags loaderFlags
	var check, asJSON, prometheus bool
	command := &cobra.Command{
		Use:   "status [SOURCE...]",
		Short: "Show marks, held files, drift, freshness and recent runs",
		Long: `Show each source's mark, held files, rejects, drift, freshness and recent runs.

With --check, the exit code is 1 if a source is overdue or its last run failed,
and otherwise 3 if a file is held.`,
		Example: `  tidemark status
  tidemark status --check > /dev/null || echo "someone must act"
  tidemark status --prometheus > tidemark.prom`,
		ValidArgsFunction: a.completeSources,
		RunE: func(command *cobra.Command, args []string) error {
			if asJSON && prometheus {
				return refusal.Errorf("choose one of --json and --prometheus")
			}
			loader, err := a.loader(&flags, args...)
			if err != nil {
				return err
			}
			statuses, err := loader.Status(command.Context())
			for _, s := range statuses {
				for i := range s.Runs {
					s.Runs[i].Error = a.secrets.Hide(s.Runs[i].Error)
				}
				if asJSON {
					a.out.json(s)
				} else if !prometheus {
					a.printStatus(s)
				}
				err = errors.Join(err, exitIf(check && (s.Failed() || s.Overdue), exitFailed), exitIf(check && len(s.Held) > 0, exitHeld))
			}
			if prometheus {
				a.printMetrics(statuses)
			}
			return err
		},
	}
	flags.addDatabase(command)
	command.Flags().BoolVar(&check, "check", false, "exit non-zero if someone must act")
	command.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON per source")
	command.Flags().BoolVar(&prometheus, "prometheus", false, "print metrics in Prometheus's text format")
	return command
}

func (a *app) printStatus(s load.Status) {
	a.out.printf("%s: %s\n", bold(s.Source), statusVerdict(s))
	if len(s.Runs) == 0 {
		return
	}
	a.out.table("  ", statusRows(s))
	a.printHeld(s.Held)
	a.printDrift(s.Drift)
	runs := [][]any{{"started (UTC)", "outcome", "files", "rows", "rejected", "inserted", "updated", "deleted", "took", "of a full reload"}}
	for _, r := range s.Runs {
		runs = append(runs, []any{r.Started.UTC().Format(time.DateTime), r.Outcome, words.Count(r.FilesRead), words.Count(r.RowsRead), words.Count(r.RowsRejected),
			words.Count(r.Inserted), words.Count(r.Updated), words.Count(r.Deleted), fmt.Sprintf("%.1fs", r.Seconds), fmt.Sprintf("%.0f%%", 100*shareRead(r.Counts))})
	}
	a.out.printf("\n")
	a.out.table("  ", runs)
	a.out.printf("\n")
}

// printDrift puts the rarest notices first, since one that every file has says little.
func (a *app) printDrift(all []load.Drift) {
	const mostDrift = 5
	var kinds []load.Drift
	files := map[string]int{}
	for _, drift := range all {
		if files[drift.Message]++; files[drift.Message] == 1 {
			kinds = append(kinds, drift)
		}
	}
	slices.SortStableFunc(kinds, func(x, y load.Drift) int { return files[x.Message] - files[y.Message] })
	for _, drift := range kinds[:min(len(kinds), mostDrift)] {
		if others := files[drift.Message] - 1; others > 0 {
			drift.File += " and " + words.Plural(others, "earlier file")
		}
		a.out.printf("  drift %s: %s\n", drift.File, drift.Message)
	}
	if rest := len(kinds) - mostDrift; rest > 0 {
		a.out.printf("  and %s of drift; --json lists them\n", words.Plural(rest, "more kind"))
	}
}

func statusVerdict(s load.Status) styled {
	var problems []string
	if s.Failed() {
		problems = append(problems, "last run failed")
	}
	if s.Overdue {
		problems = append(problems, "overdue")
	}
	if len(s.Held) > 0 {
		problems = append(problems, words.Plural(len(s.Held), "file")+" held")
	}
	switch verdict := strings.Join(problems, ", "); {
	case s.Failed() || s.Overdue:
		return red(verdict)
	case verdict != "":
		return yellow(verdict)
	case len(s.Runs) == 0:
		return yellow("never loaded")
	}
	return green("ok")
}

func statusRows(s load.Status) [][]any {
	last := s.Runs[0]
	rows := [][]any{{"last run", fmt.Sprintf("%s, %s, run %s", last.Outcome, ago(last.Started), last.RunID)}}
	if last.Error != "" {
		rows = append(rows, []any{"error", last.Error})
	}
	if mark := s.Watermark.String(); mark != "" {
		rows = append(rows, []any{"watermark", mark})
	}
	rows = append(rows, []any{"new content", ago(s.LastContent)}, []any{"files", words.Count(s.Files)}, []any{"rejects", words.Count(s.Rejects)})
	if s.RowsLate > 0 {
		rows = append(rows, []any{"late", fmt.Sprintf("%s below the mark; a lookback of %s covers all", words.Count(s.RowsLate), s.WindowNeeded)})
	}
	return rows
}

// shareRead is the part of a full reload's bytes that a run read.
func shareRead(c load.Counts) float64 {
	return float64(c.BytesRead) / float64(max(c.BytesTotal, c.BytesRead, 1))
}

func ago(t time.Time) string {
	switch age := time.Since(t); {
	case t.IsZero():
		return "never"
	case age < time.Minute:
		return "just now"
	case age < 2*time.Hour:
		return words.Plural(int(age.Minutes()), "minute") + " ago"
	case age < 48*time.Hour:
		return words.Plural(int(age.Hours()), "hour") + " ago"
	default:
		return words.Plural(int(age.Hours()/24), "day") + " ago"
	}
}
