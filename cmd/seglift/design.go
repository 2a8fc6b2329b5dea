package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"seglift/analysis/history"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/forecast"
	"seglift/internal/report/terminal"
	"seglift/randomize"
)

// designed is a forecast, with what the past suggested for its plan.
type designed struct {
	*forecast.Forecast
	Suggestions   []history.Suggestion `json:"suggestions,omitempty"`
	SpendPerBuyer float64              `json:"spend_per_buyer,omitzero"`
}

func designCommand() *cobra.Command {
	var (
		segments string
		asJSON   bool
	)
	cmd := &cobra.Command{
		Use:   "design PLAN",
		Short: "Size a test, and see how likely each verdict is",
		Long: `Checks a plan, in YAML or JSON, and shows for each segment its break-even lift, the customers
needed to detect the expected lift and to show that it pays, and the chance of each verdict.
Then it shows what each rule for choosing actions, proven and best_bet, can be expected to earn and risk.

The smallest plan:

  name: spring-offers
  send_at: 2026-03-02T09:00:00Z
  window: 14d
  margin: 40          # earned per conversion
  extra_cost: 0.30    # what tailoring adds per customer
  segments:
    - {name: s1, baseline: 0.03, expected_lift: 0.015}

To test several offers, add:

  variants: [{name: shipping, offer_cost: 4}, {name: gift, extra_cost: 1.5}]
  arms: {shipping: 30, gift: 30, generic: 30, holdout: 10}`,
		Example: `  seglift design plan.yaml
  seglift design plan.yaml --segments out/segments.csv --json
  seglift design plan.yaml --orders orders.csv --model out/model.json`,
		Args: operands("PLAN"),
	}
	cmd.Flags().StringVar(&segments, "segments", "", "count the eligible customers in this `file` of customer_id,segment")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	source := addListingFlags(cmd)
	past := addHistoryFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, headcounts, err := source.planAndHeadcounts(cmd, args[0], segments)
		if err != nil {
			return err
		}
		// The flags on layout and ids describe the customers' files, if there are any.
		options := source.options.WithoutLayout()
		if segments == "" {
			options, past.columns.ID = *source.options, source.columns.ID
		}
		suggestions, spend, err := past.suggest(cmd, plan, options)
		if err != nil {
			return err
		}
		for _, suggestion := range suggestions {
			if !suggestion.Stated {
				suggestion.Apply()
			}
		}
		sized, err := forecast.New(plan, headcounts)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		defer printWarnings(cmd, sized.Warnings)
		if asJSON {
			return printJSON(cmd, designed{sized, suggestions, spend})
		}
		if err := terminal.Suggestions(stdout(cmd), suggestions, spend, plan.Currency); err != nil {
			return err
		}
		return terminal.Forecast(stdout(cmd), sized)
	}
	return cmd
}

// planAndHeadcounts loads a plan and, given a segments file, counts who is eligible for it.
func (f *listingFlags) planAndHeadcounts(cmd *cobra.Command, planPath, segments string) (*design.Plan, []design.Headcount, error) {
	if segments == "" && (f.customers != "" || len(f.suppress)+len(f.exclude) > 0) {
		return nil, nil, problem.Invalid.Errorf("--customers, --suppress and --exclude need --segments")
	}
	plan, err := design.Load(planPath)
	if err != nil || segments == "" {
		return plan, nil, err
	}
	protocol := plan.Protocol()
	listed, err := f.read(cmd, protocol, segments)
	if err != nil {
		return nil, nil, err
	}
	headcounts, err := randomize.Count(protocol, listed.Customers)
	if err != nil {
		return nil, nil, fmt.Errorf("%s and %s: %w", planPath, segments, err)
	}
	return plan, headcounts, nil
}
