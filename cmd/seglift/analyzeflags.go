package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

// analyzeFlags are the sources of a readout, and how to read them.
type analyzeFlags struct {
	assignments, results, counts, segments string
	customers                              string
	events, sent, rates                    []string
	mapping, experiment, armNames          string
	columns                                datafile.Columns
	eventColumns                           orders.Columns
	// meanings is the mapping file's content, with the rates of the flags.
	meanings event.Mapping
	options  *tablefile.Options
}

func (f *analyzeFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.assignments, "assignments", "", "`file` of each customer's segment and arm")
	flags.StringArrayVar(&f.events, "events", nil, "`file` of events or orders; repeat it for several, oldest export first")
	flags.StringVar(&f.customers, "customers", "",
		"`file` of customers, with the plan's covariates, or with e-mail addresses by which events may name them")
	flags.StringArrayVar(&f.sent, "sent", nil, "`campaign=file`: a plain list of those who were sent a campaign, or an arm's campaign")
	flags.StringVar(&f.mapping, "mapping", "", "YAML `file` that gives the events' own names and campaign ids their meaning")
	flags.StringArrayVar(&f.rates, "rate",
		nil, "`currency=worth` of one unit in the plan's currency, as in JPY=0.0067; repeat it for several")
	flags.StringVar(&f.experiment, "experiment", "", "count only the sends with this experiment_`id`")
	flags.StringVar(&f.results, "results", "", "`file` with one row per customer")
	flags.StringVar(&f.segments, "segments", "", "take the segments of --results from this segments.csv `file`")
	flags.StringVar(&f.counts, "counts", "", "`file` with one row per segment and arm")

	flags.StringVar(&f.columns.ID, "id", "", "`column` of customer ids, in --results or --events")
	flags.StringVar(&f.columns.Email, "email-column", "", "`column` of e-mail addresses, in --assignments, --customers or --events")
	flags.StringVar(&f.columns.Segment, "segment-column", "", "`column` of segments")
	flags.StringVar(&f.columns.Arm, "arm-column", "", "`column` of arms")
	flags.StringVar(&f.armNames, "arm-names", "", "`names` of the arms in that column, as in 'Promo=tailored,Control=generic,Other=none'")
	flags.StringVar(&f.columns.Outcome, "outcome-column", "", "`column` that says who converted")
	flags.StringVar(&f.columns.Assigned, "assigned-column", "", "`column` of --counts that says how many customers an arm has")
	flags.StringVar(&f.columns.Value, "value", "", "`column` of order values, in --results or --events")
	addLogFlags(cmd, &f.eventColumns)
	f.options = addFileFlags(cmd)
}

func (f *analyzeFlags) validate() (err error) {
	sources := 0
	for _, path := range []string{f.assignments, f.results, f.counts} {
		if path != "" {
			sources++
		}
	}
	switch {
	case f.assignments == "" && len(f.events)+len(f.sent) > 0:
		return errors.New("events need --assignments, the file that says who was in which arm")
	case sources != 1:
		return errors.New("give the data in one way: --assignments with --events, or --results, or --counts")
	case f.assignments != "" && len(f.events) == 0:
		return errors.New("--events is missing; give the orders or events of the window")
	case f.customers != "" && f.counts != "":
		return errors.New("--customers has no use with --counts, which names no customers")
	case f.segments != "" && f.results == "":
		return errors.New("--segments goes with --results; assignments and counts have a segment column of their own")
	}
	f.columns.ArmNames, err = datafile.ParseArmNames(f.armNames)
	return err
}

func (f *analyzeFlags) loadMeanings(plan *design.Plan) (err error) {
	if f.meanings, err = loadMapping(f.mapping); err != nil {
		return err
	}
	for _, rate := range f.rates {
		known := len(f.meanings.Rates)
		if f.meanings.Rates, err = f.meanings.Rates.With(rate, plan.Currency); err != nil {
			return err
		}
		if len(f.meanings.Rates) == known {
			return fmt.Errorf("--rate %s is a second rate for that currency; keep one", rate)
		}
	}
	f.columns.Rates = f.meanings.Rates
	return nil
}

func loadMapping(path string) (event.Mapping, error) {
	if path == "" {
		return event.Mapping{}, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return event.Mapping{}, problem.Invalid.Errorf("cannot read the mapping: %v", err)
	}
	mapping, err := event.ParseMapping(data)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return mapping, err
}
