package cli

import (
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/load"
)

func (a *app) repairCommand() *cobra.Command {
	var flags loaderFlags
	var options load.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "repair SOURCE",
		Short: "Make a table agree with its history again",
		Long: `Make a source's table agree with its history, after somebody changed it. Changed
and deleted rows are restored, and the rows that verify calls extra are removed.

It reads no file, so it works when the files have been archived.`,
		Example: `  tidemark repair --dry-run transactions
  tidemark repair transactions`,
		Args:              arguments("SOURCE"),
		ValidArgsFunction: a.completeSource,
		RunE: func(command *cobra.Command, args []string) error {
			loader, err := a.loader(&flags, args[0])
			if err != nil {
				return err
			}
			result, err := loader.Repair(command.Context(), args[0], options)
			switch {
			case err != nil:
				return err
			case asJSON:
				a.out.json(result)
			case options.DryRun:
				a.out.printf("%s: a repair would give %s (dry run: nothing was written)\n", bold(args[0]), changes(result.Counts))
			default:
				a.out.printf("%s: repaired: %s\n", bold(args[0]), changes(result.Counts))
			}
			return nil
		},
	}
	flags.addDatabase(command)
	flags.addWriting(command)
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would change, and write nothing")
	command.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON")
	return command
}
