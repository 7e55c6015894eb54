package cli

import (
	"io"

	"github.com/spf13/cobra"
)

func (a *app) schemaCommand() *cobra.Command {
	var flags loaderFlags
	command := &cobra.Command{
		Use:   "schema [SOURCE...]",
		Short: "Print the pending DDL and the least grants",
		Long: `Print the DDL that the next load would execute, and the least grants that a
load needs after that. Once a DBA has run both, "load --no-ddl" needs no right
to create or alter anything.`,
		Example:           `  tidemark schema --db "sqlserver://etl@db?database=sales" > setup.sql`,
		ValidArgsFunction: a.completeSources,
		RunE: func(command *cobra.Command, args []string) error {
			loader, err := a.loader(&flags, args...)
			if err != nil {
				return err
			}
			script, err := loader.PendingDDL(command.Context())
			if err != nil {
				return err
			}
			_, err = io.WriteString(a.out, script)
			return err
		},
	}
	flags.addDatabase(command)
	return command
}
