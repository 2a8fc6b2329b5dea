package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"seglift/base/human"
	"seglift/internal/app"
	"seglift/storage"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
)

func forgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "forget [CUSTOMER...]",
		Short: "Erase customers from the database, for good",
		Long: `Erase customers' ids and attributes from every dataset, model, experiment, event and list.
Name each by an id or an e-mail address; their other ids and addresses go too. Closed readouts
keep their counts, and the audit log records the erasure without naming anyone. Those erased
stay suppressed, should a later upload have them again.

This cannot be undone, so look first with --dry-run. It works beside a running server. Backups
and files that were downloaded earlier are not changed. Each run rewrites the database's bulk
data, so erase many customers in one run.`,
		Example: `  seglift forget name@example.com 10482
  seglift forget --file requests.csv --dry-run`,
	}
	var request app.ErasureRequest
	list := cmd.Flags().String("file", "", "a `file` that lists customers, one to a row; - is standard input")
	idColumn := cmd.Flags().String("id", "", "the `column` of the file that holds them")
	cmd.Flags().StringVar(&request.DatasetID, "dataset-id", "", "the `dataset` whose ids are meant, where unrelated ones use the same")
	dryRun := cmd.Flags().Bool("dry-run", false, "show who would be erased, and change nothing")
	asJSON := cmd.Flags().Bool("json", false, "print one JSON object")
	options, database := addFileFlags(cmd), databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, customers []string) (err error) {
		if len(customers) == 0 && *list == "" {
			return fmt.Errorf("name the customers to erase, or list them with --file; usage: %s", cmd.UseLine())
		}
		request.Typed = customers
		if *list != "" {
			if request.File, err = readCustomerList(cmd, *list, *options, *idColumn); err != nil {
				return err
			}
		}
		return database.use(cmd, storage.Options{MustExist: true}, func(ctx context.Context, db *storage.DB) error {
			a, err := app.New(db, app.Options{})
			if err != nil {
				return err
			}
			forget, describe := a.Erase, (*app.Erasure).String
			if *dryRun {
				forget, describe = a.PreviewErasure, describePreview
			}
			erasure, err := forget(ctx, request)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(cmd, erasure)
			}
			printWarnings(cmd, erasure.Warnings)
			_, err = fmt.Fprintln(stdout(cmd), describe(erasure))
			return err
		})
	}
	return cmd
}

func describePreview(e *app.Erasure) string {
	lines := []string{"Would erase " + human.Quantity(e.People, "customer") + ", in " + human.Quantity(e.Records, "record") + "."}
	for _, person := range e.Found {
		lines = append(lines, "  "+strings.Join(append(person.IDs, person.Addresses...), ", "))
	}
	return strings.TrimSpace(strings.Join(append(lines, e.Missing()), "\n"))
}

func readCustomerList(cmd *cobra.Command, path string, options tablefile.Options, idColumn string) (*contactfile.List, error) {
	file, err := tablefile.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contacts, err := contactfile.Read(cmd.Context(), file, idColumn)
	if err != nil {
		return nil, err
	}
	printReport(cmd, contacts.Report)
	return contacts, nil
}
