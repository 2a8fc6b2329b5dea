package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seglift/analysis/covariate"
	"seglift/analysis/datafile"
	"seglift/analysis/estimate"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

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

func (f *analyzeFlags) summarize(cmd *cobra.Command, plan *design.Plan) (summary *estimate.Summary, err error) {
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
	enrolment, outcomes, err := f.readOutcomes(cmd, plan)
	if err != nil {
		return nil, err
	}
	if outcomes.Covariates, err = f.readCovariates(cmd, plan.Protocol(), enrolment, outcomes); err != nil {
		return nil, err
	}
	return estimate.Summarize(cmd.Context(), plan.Protocol(), enrolment, outcomes)
}

// readOutcomes reads what each customer did, and gives the plan the segments' sizes where the file tells them.
func (f *analyzeFlags) readOutcomes(cmd *cobra.Command, plan *design.Plan) (*outcome.Enrolment, *outcome.Outcomes, error) {
	read := f.readEvents
	if f.results != "" {
		read = f.readResults
	}
	enrolment, outcomes, err := read(cmd, plan.Protocol())
	if err == nil {
		datafile.FillSizes(plan, enrolment.Sizes)
	}
	return enrolment, outcomes, err
}

// readCovariates takes each of the plan's covariates from --customers, or else from the file that has the arms.
func (f *analyzeFlags) readCovariates(cmd *cobra.Command, plan *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes) (
	[]covariate.Column, error,
) {
	if len(plan.Covariates) == 0 {
		return nil, nil
	}
	found := datafile.NewCovariates(plan, r)
	if f.customers != "" {
		err := f.withFile(f.customers, func(file *tablefile.File) error {
			return found.Add(cmd.Context(), file, ifPresent(file, f.columns.ID))
		})
		if err != nil {
			return nil, err
		}
	}
	err := f.withFile(cmp.Or(f.results, f.assignments), func(file *tablefile.File) error {
		columns := f.columns
		columns.ID = ifPresent(file, columns.ID)
		return found.AddOwn(cmd.Context(), file, columns)
	})
	if err != nil {
		return nil, err
	}
	return found.Finish(o.Converted)
}

func (f *analyzeFlags) readResults(cmd *cobra.Command, plan *design.Protocol) (
	enrolment *outcome.Enrolment, outcomes *outcome.Outcomes, err error,
) {
	var segments *randomize.Customers
	if f.segments != "" {
		err = f.withFile(f.segments, func(file *tablefile.File) error {
			segments, err = datafile.ReadSegments(cmd.Context(), file, plan)
			return err
		})
	}
	if err == nil {
		err = f.withFile(f.results, func(file *tablefile.File) error {
			enrolment, outcomes, err = datafile.ReadResults(cmd.Context(), file, plan, f.columns, segments)
			return err
		})
	}
	if err == nil {
		printReport(cmd, enrolment.Report)
	}
	return enrolment, outcomes, err
}

func (f *analyzeFlags) readEvents(cmd *cobra.Command, plan *design.Protocol) (
	enrolment *outcome.Enrolment, outcomes *outcome.Outcomes, err error,
) {
	err = f.withFile(f.assignments, func(file *tablefile.File) error {
		columns := f.columns
		columns.ID = ifPresent(file, columns.ID)
		if f.customers != "" {
			columns.Email = ifPresent(file, columns.Email)
		}
		enrolment, err = datafile.ReadAssignments(cmd.Context(), file, plan, columns)
		return err
	})
	if err == nil && f.customers != "" {
		err = f.withFile(f.customers, func(file *tablefile.File) error {
			if len(plan.Covariates) > 0 && f.columns.Email == "" && file.Find(vocabulary.EmailNames...) == nil {
				return nil // it is there for the covariates
			}
			columns := datafile.Columns{ID: ifPresent(file, f.columns.ID), Email: f.columns.Email}
			return datafile.AddAddresses(cmd.Context(), enrolment, file, columns)
		})
	}
	if err != nil {
		return nil, nil, err
	}
	printReport(cmd, enrolment.Report)

	rules := outcome.Rules{Mapping: f.meanings, Experiment: f.experiment}
	if plan.IsTriggered() {
		if enrolment, err = f.admit(cmd, plan, enrolment, rules); err != nil {
			return nil, nil, err
		}
	}
	collector := outcome.NewCollector(plan, enrolment, rules)
	if err := f.collect(cmd, collector, outcome.Horizon(plan, time.Now())); err != nil {
		return nil, nil, err
	}
	if outcomes, err = collector.Outcomes(cmd.Context()); err == nil {
		cmd.PrintErrln(outcomes.Log)
	}
	return enrolment, outcomes, err
}

// admit reads the events a first time, to find who of those with an arm entered a triggered test.
func (f *analyzeFlags) admit(cmd *cobra.Command, plan *design.Protocol, assigned *outcome.Enrolment, rules outcome.Rules) (
	*outcome.Enrolment, error,
) {
	gate := outcome.NewGate(plan, assigned, rules)
	for i, path := range f.events {
		err := f.withFile(path, func(file *tablefile.File) error {
			return datafile.AddTriggers(cmd.Context(), gate, file, f.eventSource(i, file))
		})
		if err != nil {
			return nil, err
		}
	}
	unlisted := 0
	entrants := gate.Entrants(func(string) randomize.Placement {
		unlisted++
		return randomize.Absent
	})
	cmd.PrintErrf("%s entered.\n", human.Quantity(len(entrants), "customer"))
	if unlisted > 0 {
		cmd.PrintErrf("%s more had the trigger, but no arm in %s. To analyse them, list them there in the segment %s.\n",
			human.Count(unlisted), f.assignments, design.Newcomers)
	}
	return assigned.Admit(plan, entrants), nil
}

// eventSource describes one of the files of events. The flags describe the first, and hold for later ones that have such columns.
func (f *analyzeFlags) eventSource(i int, file *tablefile.File) eventfile.Source {
	source := eventfile.Source{Columns: f.eventColumns, Load: int64(i), Alone: len(f.events) == 1, Now: time.Now()}
	source.Columns.ID, source.Columns.Value = f.columns.ID, f.columns.Value
	if i > 0 {
		source.Columns = source.Columns.Within(func(column string) bool { return file.Find(column) != nil })
	}
	source.Columns.Email = ifPresent(file, f.columns.Email)
	return source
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
		err := add(path, func(file *tablefile.File) (table.Report, error) {
			source := f.eventSource(i, file)
			source.Horizon = horizon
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
			return datafile.AddRecipients(cmd.Context(), collector, file, campaign, eventfile.Source{Experiment: f.experiment})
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
