package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/segmentation"
	"seglift/table"
	"seglift/table/contactfile"
	"seglift/table/tablefile"
)

func segmentCommand() *cobra.Command {
	var (
		config  cluster.Config
		columns columnFlags
		asOf    string
	)
	cmd := &cobra.Command{
		Use:   "segment FILE --out DIR",
		Short: "Divide a table of customers into segments, and judge whether they are real",
		Long: `Reads one row for each customer and writes segments.csv, model.json and report.html.
Trees also write linkage.csv and mixtures probabilities.csv. Customers too extreme to steer
the fit still get a segment, and are listed in extremes.csv.

Without --features, every column is used except ids, contact details, free text and constants.
Leave out the outcome that you will measure later.

Methods:` + methodHelp(),
		Example: `  seglift segment customers.csv --out out
  seglift segment customers.csv --out out --features recency_days,orders,spend,plan --k 4
  seglift segment customers.csv --out out --method auto --order 'plan=Basic<Plus<Pro' --weight spend=2
  seglift segment customers.csv --out out --segment-column tier`,
		Args: operands("FILE"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	output := addSegmentOutput(cmd)
	flags.StringSliceVar(&config.Features, "features", nil, "the `columns` to segment on, with commas between (default: suggested)")
	flags.IntVar(&config.K, "k", 0, "`number` of segments (default: suggested)")
	flags.StringVar(&config.Method, "method", "", "`name` of a method above (default: kmeans)")
	flags.Int64Var(&config.Seed, "seed", 0, "the same `number` gives the same segments")
	flags.IntVar(&config.Restarts, "restarts", 0, "`number` of starts, of which the best is kept (default: 10 for k-means)")
	flags.BoolVar(&config.Plain, "plain", false, "take no logs, merge no levels and set no outliers aside, as in a textbook")
	flags.BoolVar(&config.NoChecks, "no-checks", false, "fit and label only, without judging the segments")
	flags.StringVar(&config.SegmentColumn, "segment-column", "", "take the segments from this `column` instead of fitting them")
	flags.StringVar(&asOf, "as-of", "", "count dates back from this `date` or time (default: the latest among the features)")
	columns.add(cmd)
	flags.StringVar((*string)(&config.Scale), "scale", "", "`standard|minmax|robust|none` (default: standard)")
	categoryWeight := flags.Float64("category-weight", 1, "this `number` multiplies one-hot columns; for k-prototypes, the cost of a mismatch")
	flags.StringVar(&config.Distance, "distance", "", "`euclidean|gower` (default: euclidean)")
	flags.Float64Var(&config.Height, "height", 0, "cut a tree at this `distance` instead of into k segments")
	flags.Float64Var(&config.Eps, "eps", 0, "DBSCAN's `radius`, in scaled units (default: from the k-distance curve)")
	flags.IntVar(&config.MinSamples, "min-samples", 0, "DBSCAN's `number` of customers in a crowd, the middle one included")
	input := addCustomerInput(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if config.Columns, err = columns.choices(); err != nil {
			return err
		}
		if config.AsOf, err = input.parseAsOf(asOf); err != nil {
			return err
		}
		config.Method, config.Distance = strings.ToLower(config.Method), strings.ToLower(config.Distance)
		config.CategoryWeight = categoryWeight
		if err := refuseZeros(cmd, "k", "restarts", "eps", "min-samples", "height"); err != nil {
			return err
		}
		if err := config.Validate(); err != nil {
			return asFlags(err)
		}
		if err := output.check(args[0]); err != nil {
			return err
		}
		customers, err := input.read(cmd, args[0], tablefile.Want{Columns: config.Reads()})
		if err != nil {
			return err
		}
		fitted, err := segmentation.Fit(cmd.Context(), customers, config)
		if err != nil {
			return asFlags(err)
		}
		return output.write(cmd, customers, fitted)
	}
	return cmd
}

func methodHelp() string {
	var help strings.Builder
	for _, method := range cluster.Methods() {
		fmt.Fprintf(&help, "\n  %-12s %s", method.Name, method.Use)
	}
	return help.String()
}

// refuseZeros refuses a 0 that was typed, which the library would take for "choose for me".
func refuseZeros(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0; leave it out for the default", name)
		}
	}
	return nil
}

// asFlags rewords refusals of a request's fields as refusals of the flags that set them.
func asFlags(err error) error {
	for _, refusal := range problem.All(err) {
		switch refusal.Field {
		case "names":
			refusal.Field = "--rename"
		case "segments", "into":
			refusal.Field = "--merge"
		default:
			if refusal.Field == "" || strings.HasPrefix(refusal.Field, "columns") {
				refusal.Field = ""
			} else {
				refusal.Field = "--" + strings.ReplaceAll(refusal.Field, "_", "-")
			}
		}
	}
	return err
}

// columnFlags correct what is suggested for single columns.
type columnFlags struct{ roles, orders, weights, logs, unlogged, ignored []string }

func (f *columnFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.ignored, "ignore", nil, "leave these `columns` out of the suggested features")
	flags.StringSliceVar(&f.roles, "role", nil, "`column=role`, which is number, ordered, category, flag or date")
	flags.StringArrayVar(&f.orders, "order", nil, "`column=low<middle<high` ranks a category's levels; may be repeated")
	flags.StringSliceVar(&f.weights, "weight", nil, "`column=number` multiplies a feature after scaling")
	flags.StringSliceVar(&f.logs, "log", nil, "take log(1+x) of these `columns` (default: the skewed ones)")
	flags.StringSliceVar(&f.unlogged, "no-log", nil, "take no logs of these `columns`")
}

func (f *columnFlags) choices() ([]feature.Choice, error) {
	var choices []feature.Choice
	for _, column := range f.logs {
		choices = append(choices, feature.Choice{Column: column, Log: new(true)})
	}
	for _, column := range f.unlogged {
		choices = append(choices, feature.Choice{Column: column, Log: new(false)})
	}
	for _, setting := range f.roles {
		column, role, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("--role: write column=role, such as region=category, not %q", setting)
		}
		choices = append(choices, feature.Choice{Column: column, Role: feature.Role(table.Fold(role))})
	}
	for _, setting := range f.orders {
		column, levels, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("--order: write column=levels, lowest first, such as 'plan=Basic<Plus<Pro', not %q", setting)
		}
		choices = append(choices, feature.Choice{Column: column, Levels: feature.SplitLevels(levels)})
	}
	for _, setting := range f.weights {
		column, text, _ := strings.Cut(setting, "=")
		weight, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil {
			return nil, fmt.Errorf("--weight: write column=number, such as spend=2, not %q", setting)
		}
		choices = append(choices, feature.Choice{Column: column, Weight: &weight})
	}
	for _, column := range f.ignored {
		choices = append(choices, feature.Choice{Column: column, Role: feature.Ignored})
	}
	return choices, nil
}

// customerInput reads a command's table of customers.
type customerInput struct {
	id      string
	options *tablefile.Options
}

func addCustomerInput(cmd *cobra.Command) *customerInput {
	input := new(customerInput)
	cmd.Flags().StringVar(&input.id, "id", "", "`column` of customer ids (default: recognised by its header, or else row numbers)")
	input.options = addFileFlags(cmd)
	return input
}

func (in *customerInput) parseAsOf(text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	asOf, err := in.options.ParseTime(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("--as-of: %w", err)
	}
	return asOf.Time(), nil
}

func (in *customerInput) read(cmd *cobra.Command, path string, want tablefile.Want) (*table.Table, error) {
	file, err := tablefile.Open(path, *in.options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	want.ID = in.id
	customers, err := readCustomers(cmd, file, want)
	if err == nil {
		printReport(cmd, customers.Report)
	}
	return customers, err
}

// readCustomers reads the wanted columns, and those that say who may be contacted and who never ordered.
func readCustomers(cmd *cobra.Command, file *tablefile.File, want tablefile.Want) (*table.Table, error) {
	if want.Columns != nil {
		want.Columns = append(want.Columns, contactfile.ConsentColumns(file)...)
		if file.Find(table.NeverOrdered) != nil {
			want.Columns = append(want.Columns, table.NeverOrdered)
		}
	}
	return file.Read(cmd.Context(), want)
}
