package cli

import (
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/load"
)

func (a *app) rejectsCommand() *cobra.Command {
	var flags loaderFlags
	var format string
	command := &cobra.Command{
		Use:   "rejects SOURCE",
		Short: "Print the rejected rows of a source's current files",
		Long: `Print the rejected rows of a source's current files, with file, line and reason.
Fixing the file or the manifest makes the next load try them again.

In csv no text can run as a spreadsheet formula. jsonl is exact.`,
		Example: `  tidemark rejects transactions > rejects.csv
  tidemark rejects --format jsonl transactions`,
		Args:              arguments("SOURCE"),
		ValidArgsFunction: a.completeSource,
		RunE: func(command *cobra.Command, args []string) error {
			loader, err := a.loader(&flags, args[0])
			if err != nil {
				return err
			}
			return loader.ExportRejects(command.Context(), a.out, args[0], load.Format(format))
		},
	}
	flags.addDatabase(command)
	choiceFlag(command, command.Flags(), &format, "format", "how to print the rows", string(load.CSV), string(load.JSONL))
	return command
}
