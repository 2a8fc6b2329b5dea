package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"seglift/base/human"
	"seglift/storage/backup"
)

func moveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move URL",
		Short: "Move an installation from SQLite to PostgreSQL",
		Long: `Copy everything in a SQLite database or backup to an empty PostgreSQL database:
customers, experiments, events, readouts, people, keys and the audit log. Either all of
it arrives or none, and the file is left as it is. Stop the server first.

To keep the password off the command line, put it in PGPASSWORD or ~/.pgpass.`,
		Example: `  seglift move --db seglift.db postgres://seglift@db.example.com/seglift`,
		Args:    operands("URL"),
	}
	database := databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rows, err := backup.Move(cmd.Context(), database.location, args[0])
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(stdout(cmd), "Moved %s. Serve with that URL as --db; %s still holds your customers, so delete it once all is well.\n",
			human.Quantity(rows, "row"), database.location)
		return err
	}
	return cmd
}
