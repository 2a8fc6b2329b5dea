package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"seglift/cluster"
	"seglift/table/tablefile"
)

func scoreCommand() *cobra.Command {
	var (
		asOfText      string
		probabilities bool
	)
	cmd := &cobra.Command{
		Use:   "score MODEL FILE",
		Short: "Put customers in the segments of a saved model",
		Long: `Prints customer_id,segment for each customer in FILE, which needs the columns that MODEL was
fitted on. They are encoded as they were then. A missing number takes the usual value, and a
level that the model has not seen is scored and reported.`,
		Example: `  seglift score out/model.json new-customers.csv > new-segments.csv
  seglift score out/model.json export.csv --as-of 2026-06-01`,
		Args: operands("MODEL", "FILE"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&asOfText, "as-of", "", "count dates back from this `date` or time (default: the model's, or the file's latest if later)")
	flags.BoolVar(&probabilities, "probabilities", false, "add each segment's probability, for a Gaussian mixture")
	input := addCustomerInput(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		asOf, err := input.parseAsOf(asOfText)
		if err != nil {
			return err
		}
		model, err := readModel(args[0])
		if err != nil {
			return err
		}
		customers, err := input.read(cmd, args[1], tablefile.Want{Columns: model.Columns(), Kinds: model.Kinds()})
		if err != nil {
			return err
		}
		scores, err := model.Score(cmd.Context(), customers, asOf)
		if err != nil {
			return err
		}
		var columns [][]float32
		if probabilities {
			if columns, err = model.Probabilities(cmd.Context(), customers, asOf); err != nil {
				return err
			}
		}
		printWarnings(cmd, scores.Warnings)
		return cluster.WriteSegments(stdout(cmd), customers, scores.Names, scores.Labels, columns)
	}
	return cmd
}

func readModel(path string) (*cluster.Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w; name the model.json that \"seglift segment\" or \"seglift learn\" wrote", path, errors.Unwrap(err))
	}
	defer file.Close()
	model, err := cluster.Load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}
