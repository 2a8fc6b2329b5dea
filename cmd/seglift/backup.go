package main

import (
	"fmt"

	"seglift/storage/backup"

	"github.com/spf13/cobra"
)

func backupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the database to a file, while it is being served",
		Long: `Copy everything, as it is at one instant, to a new file that only you can read.
Servers keep running meanwhile.

The backup is a SQLite database, also when it is taken from PostgreSQL. To restore it,
serve a copy of it with --db, or load it into PostgreSQL with "seglift move".`,
		Example: `  seglift backup "backups/seglift-$(date +%F).db"`,
		Args:    operands("FILE"),
	}
	database := databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := backup.Write(cmd.Context(), database.location, args[0]); err != nil {
			return err
		}
		_, err := fmt.Fprintf(stdout(cmd), "Backed up to %s.\n", args[0])
		return err
	}
	return cmd
}
