package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/spf13/cobra"

	"seglift/analysis"
	"seglift/analysis/datafile"
	"seglift/analysis/estimate"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/design"
	"seglift/internal/report/wording"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
	"seglift/targeting"
	"seglift/targeting/learn"
)

func learnCommand() *cobra.Command {
	var (
		data       analyzeFlags
		config     targeting.Config
		columns    columnFlags
		conditions analysis.Conditions
		draftPath  string
	)
	cmd := &cobra.Command{
		Use:   "learn PLAN (--results FILE | --assignments FILE --events FILE --customers FILE) --out DIR",
		Short: "Learn from a finished test who responds, and make segments of them",
		Long: `Reads a test as "analyze" does, and finds up to eight segments, each with the action that earns most from it.
It says what that is worth on customers that it did not learn from, and gives one segment if targeting adds nothing.
Like "segment", it writes segments.csv, model.json and report.html.

Features come from --customers, or else from the other columns of --results. They must be from before the send.
The segments are a hypothesis: confirm them in a new test, which --next-plan drafts.`,
		Example: `  seglift learn plan.yaml --results test.csv --out learnt --next-plan confirm.yaml
  seglift learn plan.yaml --assignments assignments.csv --events orders.csv --customers customers.csv --out learnt --budget 5000`,
		Args: operands("PLAN"),
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	output := addSegmentOutput(cmd)
	flags.StringSliceVar(&config.Features, "features", nil, "the `columns` to learn from, with commas between (default: suggested)")
	flags.StringSliceVar(&columns.ignored, "ignore", nil, "leave these `columns` out of the suggested features")
	flags.StringSliceVar(&columns.roles, "role", nil, "`column=role`, which is number, ordered, category, flag or date")
	flags.Float64Var(&config.Budget, "budget", 0, "the `amount` that one send may cost beyond the control, offers included")
	flags.IntVar(&config.MaxContacts, "max-contacts", 0, "the most `customers` who may get an offer")
	flags.Int64Var(&config.Seed, "seed", 0, "the same `number` gives the same segments")
	flags.StringVar(&draftPath, "next-plan", "", "draft the test that would confirm the segments, in this new YAML `file`")
	flags.BoolVar(&conditions.ConfirmComplete, "confirm-complete", false, "confirm that no outcomes are missing, whatever the check suspects")
	data.register(cmd)
	flags.Lookup("customers").Usage = "`file` of what was known of each customer before the send"
	flags.Lookup("counts").Hidden, flags.Lookup("assigned-column").Hidden = true, true

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		config.Columns, err = columns.choices()
		if err != nil {
			return err
		}
		source := cmp.Or(data.customers, data.results)
		err = cmp.Or(data.validateForLearning(), refuseZeros(cmd, "budget", "max-contacts"), asFlags(config.Validate()),
			output.check(source), output.check(data.segments), refuseExisting(draftPath))
		if err != nil {
			return err
		}
		plan, err := design.Load(args[0])
		if err != nil {
			return err
		}
		customers, err := data.readFeatures(cmd, source, plan.Protocol(), config)
		if err != nil {
			return err
		}
		finished, err := data.readFinished(cmd, plan, conditions)
		if err != nil {
			return err
		}
		learnt, err := learn.From(cmd.Context(), finished, customers, config)
		if err != nil {
			return asFlags(err)
		}
		if err := output.write(cmd, customers, learnt); err != nil || draftPath == "" {
			return err
		}
		return writeDraft(cmd, draftPath, finished.Protocol, learnt.Result)
	}
	return cmd
}

func (f *analyzeFlags) validateForLearning() error {
	switch {
	case f.counts != "" || (f.results == "") == (f.assignments == ""):
		return errors.New("give a row for each customer in one way: --results, or --assignments with --events")
	case f.results == "" && f.customers == "":
		return errors.New("--customers is missing; give the file of what was known of each customer before the send")
	}
	return f.validate()
}

func refuseExisting(draftPath string) error {
	if _, err := os.Stat(draftPath); err == nil {
		return fmt.Errorf("--next-plan: %s exists, and may have been edited; remove it, or name another file", draftPath)
	}
	return nil
}

// readFeatures reads the customers. From a file of results it leaves out the test's own columns, unless they were asked for.
func (f *analyzeFlags) readFeatures(cmd *cobra.Command, path string, p *design.Protocol, c targeting.Config) (*table.Table, error) {
	var customers *table.Table
	err := f.withFile(path, func(file *tablefile.File) (err error) {
		want := tablefile.Want{ID: ifPresent(file, f.columns.ID), Columns: cluster.Config{Features: c.Features, Columns: c.Columns}.Reads()}
		customers, err = readCustomers(cmd, file, want)
		if err != nil {
			return err
		}
		if path != f.results {
			printReport(cmd, customers.Report)
			if f.columns.Email == "" && file.Find(vocabulary.EmailNames...) == nil {
				f.customers = "" // it has no addresses by which events could name customers
			}
			return nil
		}
		own, err := datafile.TestColumns(file, p, f.columns)
		if len(c.Features) == 0 {
			customers.Columns = slices.DeleteFunc(customers.Columns, func(column *table.Column) bool {
				return slices.Contains(own, column.Name) && !vocabulary.IsConsent(column.Name) // who unsubscribed must reach segments.csv
			})
		}
		return err
	})
	return customers, err
}

func (f *analyzeFlags) readFinished(cmd *cobra.Command, plan *design.Plan, c analysis.Conditions) (test learn.Finished, err error) {
	if err := f.loadMeanings(plan); err != nil {
		return test, err
	}
	test.Enrolment, test.Outcomes, err = f.readOutcomes(cmd, plan)
	if err != nil {
		return test, err
	}
	test.Protocol = plan.Protocol()
	summary, err := estimate.Summarize(cmd.Context(), test.Protocol, test.Enrolment, test.Outcomes)
	if err != nil {
		return test, err
	}
	c.Now = time.Now()
	test.Readout, err = analysis.NewReadout(test.Protocol, summary, c)
	if err == nil {
		wording.Word(test.Readout)
	}
	return test, err
}

func writeDraft(cmd *cobra.Command, path string, earlier *design.Protocol, learnt *segmentation.Result) error {
	draft, err := learn.Confirm(earlier, learnt, time.Now().AddDate(0, 0, 7).Truncate(time.Hour))
	if problem.KindOf(err) == problem.Conflict {
		cmd.PrintErrf("warning: %s was not written: %v\n", path, err)
		return nil
	}
	if err != nil {
		return err
	}
	text, err := yaml.JSONToYAML(draft.Canonical())
	if err != nil {
		return err
	}
	return table.WriteFile(path, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "# A draft. Set send_at to the time of your send, and check the costs.\n%s", text)
		return err
	})
}
