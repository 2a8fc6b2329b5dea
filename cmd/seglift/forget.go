package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"seglift/internal/app"
	"seglift/storage"
	"seglift/table/tablefile"
)

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget [CUSTOMER...]",
		Short: "Erase customers from the database, for good",
		Long: `Erase customers' ids and attributes from every dataset, model, experiment, event and list.
Name each by id, or by the e-mail address that a dataset holds for them. Closed readouts
keep their counts, and the audit log records the erasure without naming anyone.

This cannot be undone. It works beside a running server. Backups and files that were
downloaded earlier are not changed. Each run compacts the database, so erase many
customers in one run.`,
		Example: `  seglift forget name@example.com 10482
  seglift forget --file requests.csv`,
	}
	list := cmd.Flags().String("file", "", "a `file` that lists customers, one to a row; - is standard input")
	idColumn := cmd.Flags().String("id", "", "the `column` of the file that holds them")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	database := databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, customers []string) error {
		if *list != "" {
			listed, err := readCustomerList(cmd, *list, *idColumn)
			if err != nil {
				return err
			}
			customers = append(customers, listed...)
		}
		if len(customers) == 0 {
			return fmt.Errorf("name the customers to erase, or list them with --file; usage: %s", cmd.UseLine())
		}
		return database.use(cmd, storage.Options{MustExist: true}, func(ctx context.Context, db *storage.DB) error {
			a, err := app.New(db, app.Options{})
			if err != nil {
				return err
			}
			erasure, err := a.Forget(ctx, customers)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd, erasure)
			}
			_, err = fmt.Fprintln(stdout(cmd), erasure)
			return err
		})
	}
	return cmd
}

func readCustomerList(cmd *cobra.Command, path, idColumn string) ([]string, error) {
	file, err := tablefile.Open(path, tablefile.Options{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	ids, report, err := file.ReadIDs(cmd.Context(), idColumn)
	if err != nil {
		return nil, err
	}
	printReport(cmd, report)
	customers := make([]string, ids.Len())
	for row := range customers {
		customers[row] = ids.At(row)
	}
	return customers, nil
}
