package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

func featuresCommand() *cobra.Command {
	var (
		columns        orders.Columns
		rates          []string
		asOf, audience string
	)
	cmd := &cobra.Command{
		Use:   "features ORDERS --as-of DATE",
		Short: "Turn an order log into a table of customers",
		Long: `Prints one row for each customer, from their orders before the as-of date:
customer_id, recency_days, orders, spend, average_order and tenure_days.

Shopify's order export is recognised, and so are the usual headers; the flags name any others,
and the name none leaves a column unread.
An order's lines are summed. A return lowers spend and is not an order. A pending order
counts and a cancelled one does not. Rows without a customer id are set aside.`,
		Example: `  seglift features orders_export.csv --as-of 2026-03-01 > customers.csv
  seglift features sales.xlsx --as-of 2026-03-01 --id Buyer --time Sold --order Receipt --quantity Units --price Each
  seglift features orders_export.csv --as-of 2026-03-01 --audience subscribed.csv`,
		Args: operands("ORDERS"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&asOf, "as-of", "", "use only the orders before this `date` or time (required)")
	flags.StringVar(&audience, "audience", "", "keep exactly the subscribed customers of this `file`, those without orders too")
	addLogFlags(cmd, &columns)
	flags.StringArrayVar(&rates, "rate", nil, "`currency=worth` of one unit in the currency to report, as in JPY=0.0067; "+
		"repeat it for several")
	options := addFileFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if asOf == "" {
			return fmt.Errorf("--as-of is missing; give the day after the last orders to use, such as --as-of %s",
				time.Now().Format(time.DateOnly))
		}
		cutoff, err := options.ParseTime(asOf)
		if err != nil {
			return fmt.Errorf("--as-of: %w", err)
		}
		columns.Rates = strings.Join(rates, ",")
		log, err := readOrders(cmd.Context(), args[0], *options, columns)
		if err != nil {
			return err
		}
		subscribers, err := readAudience(cmd, log, audience, options.WithoutLayout())
		if err != nil {
			return err
		}
		customers := log.Features(cutoff.Time(), subscribers)
		printReport(cmd, customers.Report)
		cmd.PrintErrln("Columns read:", log.Columns)
		if customers.Len() == 0 {
			first, _ := log.Span()
			return problem.Invalid.Errorf("%s has no orders that count before %s, and begins on %s; give a later --as-of",
				args[0], asOf, human.Time(first))
		}
		return customers.WriteCSV(stdout(cmd))
	}
	return cmd
}

func readOrders(ctx context.Context, path string, options tablefile.Options, columns orders.Columns) (*orders.Log, error) {
	file, err := tablefile.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return orders.Read(ctx, file, columns)
}

func readAudience(cmd *cobra.Command, log *orders.Log, path string, options tablefile.Options) (*table.Strings, error) {
	if path == "" {
		return nil, nil
	}
	options.Sheet = "" // the sheet named is the order log's
	file, err := tablefile.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	subscribers, report, err := log.ReadAudience(cmd.Context(), file)
	if err == nil {
		printReport(cmd, report)
	}
	return subscribers, err
}
