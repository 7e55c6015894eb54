package cli

import (
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/load"
)

func (a *app) withdrawCommand() *cobra.Command {
	var flags loaderFlags
	var options load.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "withdraw --from DIR SOURCE FILE",
		Short: "Remove the rows of a file that has left the folder",
		Long: `Remove the rows of a file that has left the landing folder. Each key that the
file had won falls back to its next-best row, or leaves the table.

FILE is relative to the landing folder. A file that the next run would load
again is refused.`,
		Example: `  tidemark withdraw --from landing --dry-run transactions transactions/07-03.csv
  tidemark withdraw --from landing transactions transactions/07-03.csv`,
		Args:              arguments("SOURCE", "FILE"),
		ValidArgsFunction: a.completeSource,
		RunE: func(command *cobra.Command, args []string) error {
			loader, err := a.loader(&flags, args[0])
			if err != nil {
				return err
			}
			file := path.Clean(filepath.ToSlash(args[1]))
			result, err := loader.Withdraw(command.Context(), args[0], file, options)
			switch {
			case err != nil:
				return err
			case asJSON:
				a.out.json(result)
			case options.DryRun:
				a.out.printf("%s: withdrawing %s would give %s (dry run: nothing was written)\n", bold(args[0]), file, changes(result.Counts))
			default:
				a.out.printf("%s: withdrew %s: %s\n", bold(args[0]), file, changes(result.Counts))
			}
			return nil
		},
	}
	flags.addFolder(command)
	flags.addDatabase(command)
	flags.addWriting(command)
	command.Flags().BoolVar(&options.DryRun, "dry-run", false, "report what would change, and write nothing")
	command.Flags().BoolVar(&options.ForgetMissing, "forget-missing", false, "withdraw a snapshot although the one before it is gone too")
	command.Flags().BoolVar(&asJSON, "json", false, "print a line of JSON")
	return command
}
