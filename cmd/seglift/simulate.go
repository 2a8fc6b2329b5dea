package main

import (
	"strings"

	"github.com/spf13/cobra"

	"seglift/analysis/simulation"
	"seglift/internal/report/terminal"
)

func simulateCommand() *cobra.Command {
	var (
		config          simulation.Config
		truth, segments string
		asJSON          bool
	)
	cmd := &cobra.Command{
		Use:   "simulate PLAN",
		Short: "Run the real analysis on thousands of made-up trials",
		Long: `Draws trials at the sizes that "seglift design" shows, reads each out with the real analysis, and
reports how often each verdict came and how often the intervals held the truth.

With the expected lifts as the truth, roll-outs measure the test's power. At break-even, every
roll-out is a false one.`,
		Example: `  seglift simulate plan.yaml
  seglift simulate plan.yaml --truth break_even --trials 20000`,
		Args: operands("PLAN"),
	}
	flags := cmd.Flags()
	flags.IntVar(&config.Trials, "trials", 5000, "how many trials to draw")
	flags.Uint64Var(&config.Seed, "seed", 1, "the same `number` gives the same trials")
	flags.StringVar(&truth, "truth", string(simulation.Expected), "the true lifts: `expected|break_even|none`")
	flags.Float64Var(&config.GuardrailRate, "guardrail-rate", 0, "give every arm each guardrail event at this `rate`, to count false vetoes")
	flags.StringVar(&segments, "segments", "", "count the eligible customers in this `file` of customer_id,segment")
	flags.BoolVar(&asJSON, "json", false, "print one JSON object")
	source := addListingFlags(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		plan, headcounts, err := source.planAndHeadcounts(cmd, args[0], segments)
		if err != nil {
			return err
		}
		config.Truth = simulation.Truth(strings.ReplaceAll(truth, "-", "_"))
		result, err := simulation.Run(cmd.Context(), plan, headcounts, config)
		if err != nil {
			return err
		}
		defer printWarnings(cmd, result.Warnings)
		if asJSON {
			return printJSON(cmd, result)
		}
		return terminal.Simulation(stdout(cmd), result)
	}
	return cmd
}
