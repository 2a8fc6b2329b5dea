package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"seglift/analysis"
	"seglift/analysis/history"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// historyFlags name the past from which a plan's figures are suggested.
type historyFlags struct {
	orders, model, asOf string
	columns             orders.Columns
	earlier             []string
}

func addHistoryFlags(cmd *cobra.Command) *historyFlags {
	f, flags := &historyFlags{}, cmd.Flags()
	flags.StringVar(&f.orders, "orders", "", "suggest baselines, the margin, the spread of spend and the gain from covariates from this order `log`")
	flags.StringVar(&f.model, "model", "", "place the log's customers with this `model.json`, for figures by segment")
	flags.StringVar(&f.asOf, "as-of", "", "measure the window before this `date` or time (default: the log's end, or the send if earlier)")
	flags.StringArrayVar(&f.earlier, "builds-on", nil, "suggest expected lifts from an earlier test's `readout.json`; may be repeated")
	addLogFlags(cmd, &f.columns)
	return f
}

// suggest lists what the past says of a plan, and what a buyer spends.
func (f *historyFlags) suggest(cmd *cobra.Command, plan *design.Plan, options tablefile.Options) ([]history.Suggestion, float64, error) {
	figures, err := f.measure(cmd, plan, options)
	if err != nil {
		return nil, 0, err
	}
	earlier, err := readEarlier(&analysis.Conditions{}, plan.Protocol(), f.earlier)
	if err != nil {
		return nil, 0, err
	}
	return append(figures.Suggest(plan), history.EarlierLifts(plan.Protocol(), earlier).Suggest(plan)...), figures.SpendPerBuyer, nil
}

func (f *historyFlags) measure(cmd *cobra.Command, plan *design.Plan, options tablefile.Options) (*history.Figures, error) {
	if f.orders == "" && cmp.Or(f.model, f.asOf) != "" {
		return nil, problem.Invalid.Errorf("--model and --as-of need --orders")
	}
	if f.orders == "" {
		return &history.Figures{}, nil
	}
	log, err := readOrders(cmd.Context(), f.orders, options, f.columns)
	if err != nil {
		return nil, err
	}
	printReport(cmd, log.Report)
	past := history.Rehearsal{
		Log: log, Window: plan.Window, End: log.CoversUntil().Add(time.Microsecond), Adjust: plan.Adjust, Covariates: plan.Covariates,
		Customers: func(asOf time.Time) (*table.Table, error) { return log.Features(asOf, nil), nil },
	}
	if plan.SendAt.Before(past.End) {
		past.End = plan.SendAt
	}
	if f.asOf != "" {
		if past.End, err = design.ParseTime(f.asOf, plan.Location()); err != nil {
			return nil, fmt.Errorf("--as-of: %w", err)
		}
	}
	if f.model != "" {
		if past.Model, err = readModel(f.model); err != nil {
			return nil, err
		}
	}
	figures, err := past.Measure(cmd.Context())
	if err == nil && len(figures.Baselines) == 0 {
		err = problem.Invalid.Errorf("%s has too few orders in and before the window up to %s to suggest anything; "+
			"give a longer log, or another --as-of", f.orders, past.End.Format(time.DateOnly))
	}
	return figures, err
}
