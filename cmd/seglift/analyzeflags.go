package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seglift/analysis"
	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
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
	flags.StringVar(&f.customers, "customers", "", "`file` of the customers' ids and e-mail addresses, by either of which events may name them")
	flags.StringArrayVar(&f.sent, "sent", nil, "`campaign=file`: a plain list of those who were sent a campaign, or an arm's campaign")
	flags.StringVar(&f.mapping, "mapping", "", "YAML `file` that gives the events' own names and campaign ids their meaning")
	flags.StringArrayVar(&f.rates, "rate", nil, "`currency=worth` of one unit in the plan's currency, as in JPY=0.0067; repeat it for several")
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

// withFile opens a file for the length of a call.
func (f *analyzeFlags) withFile(path string, use func(*tablefile.File) error) error {
	options := *f.options
	if path != f.counts && path != f.results && !slices.Contains(f.events, path) {
		options = options.WithoutLayout()
	}
	file, err := tablefile.Open(path, options)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

func (f *analyzeFlags) summarize(cmd *cobra.Command, plan *design.Plan) (summary *analysis.Summary, err error) {
	if err := f.loadMeanings(plan); err != nil {
		return nil, err
	}
	if f.counts != "" {
		err = f.withFile(f.counts, func(file *tablefile.File) error {
			counts, err := datafile.ReadCounts(cmd.Context(), file, plan.Protocol(), f.columns)
			if err == nil {
				printReport(cmd, counts.Report)
				datafile.FillSizes(plan, counts.Sizes)
				summary = counts.Summary
			}
			return err
		})
		return summary, err
	}
	roster, outcomes, err := f.readOutcomes(cmd, plan)
	if err != nil {
		return nil, err
	}
	return analysis.Summarize(cmd.Context(), plan.Protocol(), roster, outcomes)
}

// readOutcomes reads what each customer did, and gives the plan the segments' sizes where the file tells them.
func (f *analyzeFlags) readOutcomes(cmd *cobra.Command, plan *design.Plan) (*outcome.Roster, *outcome.Outcomes, error) {
	read := f.readEvents
	if f.results != "" {
		read = f.readResults
	}
	roster, outcomes, err := read(cmd, plan.Protocol())
	if err == nil {
		datafile.FillSizes(plan, roster.Sizes)
	}
	return roster, outcomes, err
}

func (f *analyzeFlags) readResults(cmd *cobra.Command, plan *design.Protocol) (roster *outcome.Roster, outcomes *outcome.Outcomes, err error) {
	var segments *randomize.Customers
	if f.segments != "" {
		err = f.withFile(f.segments, func(file *tablefile.File) error {
			segments, err = datafile.ReadSegments(cmd.Context(), file, plan)
			return err
		})
	}
	if err == nil {
		err = f.withFile(f.results, func(file *tablefile.File) error {
			roster, outcomes, err = datafile.ReadResults(cmd.Context(), file, plan, f.columns, segments)
			return err
		})
	}
	if err == nil {
		printReport(cmd, roster.Report)
	}
	return roster, outcomes, err
}

func (f *analyzeFlags) readEvents(cmd *cobra.Command, plan *design.Protocol) (roster *outcome.Roster, outcomes *outcome.Outcomes, err error) {
	err = f.withFile(f.assignments, func(file *tablefile.File) error {
		columns := f.columns
		columns.ID = ifPresent(file, columns.ID)
		if f.customers != "" {
			columns.Email = ifPresent(file, columns.Email)
		}
		roster, err = datafile.ReadRoster(cmd.Context(), file, plan, columns)
		return err
	})
	if err == nil && f.customers != "" {
		err = f.withFile(f.customers, func(file *tablefile.File) error {
			return datafile.AddAddresses(cmd.Context(), roster, file, datafile.Columns{ID: ifPresent(file, f.columns.ID), Email: f.columns.Email})
		})
	}
	if err != nil {
		return nil, nil, err
	}
	printReport(cmd, roster.Report)

	collector := outcome.NewCollector(plan, roster, outcome.Rules{Mapping: f.meanings, Experiment: f.experiment})
	if err := f.collect(cmd, collector, outcome.Horizon(plan, time.Now())); err != nil {
		return nil, nil, err
	}
	if outcomes, err = collector.Outcomes(cmd.Context()); err == nil {
		cmd.PrintErrln(outcomes.Log)
	}
	return roster, outcomes, err
}

func (f *analyzeFlags) collect(cmd *cobra.Command, collector *outcome.Collector, horizon time.Time) error {
	add := func(path string, read func(*tablefile.File) (table.Report, error)) error {
		return f.withFile(path, func(file *tablefile.File) error {
			report, err := read(file)
			if err == nil {
				printReport(cmd, report)
			}
			return err
		})
	}
	for i, path := range f.events {
		source := event.Source{Columns: f.eventColumns, Load: int64(i), Horizon: horizon, Alone: len(f.events) == 1, Now: time.Now()}
		source.Columns.ID, source.Columns.Value = f.columns.ID, f.columns.Value
		err := add(path, func(file *tablefile.File) (table.Report, error) {
			// The flags describe the first file. They hold for later ones where those have such columns.
			if i > 0 {
				source.Columns = source.Columns.Within(func(column string) bool { return file.Find(column) != nil })
			}
			source.Columns.Email = ifPresent(file, f.columns.Email)
			return datafile.AddEvents(cmd.Context(), collector, file, source)
		})
		if err != nil {
			return err
		}
	}
	for _, list := range f.sent {
		campaign, path, paired := strings.Cut(list, "=")
		if !paired {
			return fmt.Errorf("--sent %s does not say what was sent; write it as --sent generic=%s", list, list)
		}
		err := add(path, func(file *tablefile.File) (table.Report, error) {
			return datafile.AddRecipients(cmd.Context(), collector, file, campaign, event.Source{Experiment: f.experiment})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ifPresent returns a column's name if the file has it, and otherwise leaves the choice to the usual names.
func ifPresent(file *tablefile.File, column string) string {
	if file.Find(column) == nil {
		return ""
	}
	return column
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
