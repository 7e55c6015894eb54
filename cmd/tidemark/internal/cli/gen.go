package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/gen"
	"github.com/tidemark/tidemark/internal/refusal"
)

func (a *app) genCommand() *cobra.Command {
	var options gen.Options
	var check bool
	command := &cobra.Command{
		Use:   "gen --out DIR",
		Short: "Write Go, SQL and platform files",
		Long: `Write the Go code, SQL and platform files for the manifest's targets.
A file that gen did not write is never changed or deleted.`,
		Example: `  tidemark gen --out generated
  tidemark gen --out generated --check`,
		Args: arguments(),
		RunE: func(*cobra.Command, []string) error {
			if options.Out == "" {
				return refusal.Errorf("name the folder to write with --out DIR")
			}
			m, err := a.manifest()
			if err != nil {
				return err
			}
			return gen.Run(m, options, check, slog.NewLogLogger(a.log.Handler(), slog.LevelInfo).Writer())
		},
	}
	command.Flags().StringVar(&options.Out, "out", "", "the `DIR` to write")
	command.Flags().BoolVar(&check, "check", false, "write nothing; exit 1 if a file is stale, missing or orphaned")
	return command
}
