package cli

import (
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/load"
)

func (a *app) exportCommand() *cobra.Command {
	var flags loaderFlags
	var format string
	command := &cobra.Command{
		Use:   "export SOURCE",
		Short: "Print a source's table, sorted by key",
		Long: `Print a source's table, sorted by key.

csv and jsonl are exact. spreadsheet is CSV in which no text can run as a formula.`,
		Example: `  tidemark export transactions > transactions.csv
  tidemark export --format jsonl transactions`,
		Args:              arguments("SOURCE"),
		ValidArgsFunction: a.completeSource,
		RunE: func(command *cobra.Command, args []string) error {
			loader, err := a.loader(&flags, args[0])
			if err != nil {
				return err
			}
			return loader.Export(command.Context(), a.out, args[0], load.Format(format))
		},
	}
	flags.addDatabase(command)
	choiceFlag(command, command.Flags(), &format, "format", "how to print the rows", string(load.CSV), string(load.JSONL), string(load.Spreadsheet))
	return command
}
