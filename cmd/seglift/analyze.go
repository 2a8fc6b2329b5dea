package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/report"
	"seglift/internal/report/terminal"
	"seglift/internal/report/wording"
	"seglift/table"
)

func analyzeCommand() *cobra.Command {
	var (
		f            analyzeFlags
		conditions   analysis.Conditions
		out, earlier []string
		asJSON       bool
	)
	cmd := &cobra.Command{
		Use:   "analyze PLAN (--assignments FILE --events FILE | --results FILE | --counts FILE)",
		Short: "Read out a test: where does tailoring pay?",
		Long: `Executes a plan on a test's data: health checks first, then each segment's lift, profit and verdict.
Until the window has ended it shows the checks and no comparison of arms. The data is one of:

  --assignments  customer_id,segment,arm, as "seglift assign" prints it, together with
  --events       customer_id,timestamp and optionally event, value, event_id, order_id and campaign,
                 or an order log such as Shopify's export. Repeats and overlapping exports count once.
                 They may name a customer by the e-mail address in --assignments or --customers.
  --results      one row per customer: segment,arm,converted and optionally customer_id, value,
                 household, wave, pre_converted, pre_spend, sent and a column for each guardrail
  --counts       segment,arm,assigned,converted and optionally wave and a column for each guardrail

In a triggered test the events say who entered, and results or counts must be those of entrants only.
A plan with one segment needs no segment column.
An invalid readout is a result, so it exits 0.`,
		Example: `  seglift analyze plan.yaml --assignments assignments.csv --events orders.csv --events sends.csv --out readout.html
  seglift analyze plan.yaml --results test.csv --segments out/segments.csv --arm-column group --arm-names 'Promo=tailored,Control=generic'
  seglift analyze plan.yaml --counts counts.csv --json`,
		Args: operands("PLAN"),
	}
	f.register(cmd)
	cmd.Flags().BoolVar(&conditions.ConfirmComplete, "confirm-complete",
		false, "confirm that no outcomes are missing, although the outcomes check suspects it")
	cmd.Flags().StringArrayVar(&out, "out",
		nil, "also write the readout to this .html, .xlsx, .csv or .json `file`, or all four to this folder")
	cmd.Flags().StringArrayVar(&earlier, "builds-on",
		nil, "let the best bets draw on this JSON `readout` of an earlier test; may be repeated")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.validate(); err != nil {
			return err
		}
		files, err := readoutFiles(out)
		if err != nil {
			return err
		}
		plan, err := design.Load(args[0])
		if err != nil {
			return err
		}
		if err := buildOn(&conditions, plan.Protocol(), earlier); err != nil {
			return err
		}
		summary, err := f.summarize(cmd, plan)
		if err != nil {
			return err
		}
		conditions.Now = time.Now().Truncate(time.Second)
		if f.armNames != "" || f.segments != "" {
			conditions.Retrospective = plan.Retrospective(time.Time{}, true, nil)
		}
		readout, err := analysis.NewReadout(plan.Protocol(), summary, conditions)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		wording.Word(readout)
		for _, path := range files {
			if err := writeReadout(path, readout); err != nil {
				return err
			}
		}
		if asJSON {
			return printJSON(cmd, readout)
		}
		printWarnings(cmd, report.NewReadout(readout).OtherWarnings())
		return terminal.Readout(stdout(cmd), readout)
	}
	return cmd
}

var readoutWriters = map[string]func(io.Writer, *analysis.Readout) error{
	".html": report.ReadoutHTML,
	".xlsx": report.ReadoutExcel,
	".csv":  report.ReadoutCSV,
	".json": func(w io.Writer, readout *analysis.Readout) error { return json.NewEncoder(w).Encode(readout) },
}

// readoutFiles returns the files that --out asks for: the one that a path's extension names or, in a folder, all of them.
func readoutFiles(paths []string) (files []string, err error) {
	for _, path := range paths {
		existing, err := os.Stat(path)
		switch extension := extensionOf(path); {
		case extension == "" || err == nil && existing.IsDir():
			for extension := range readoutWriters {
				files = append(files, filepath.Join(path, "readout"+extension))
			}
		case readoutWriters[extension] != nil:
			files = append(files, path)
		default:
			return nil, problem.Invalid.Errorf("cannot write a readout as %s; name a .html, .xlsx, .csv or .json file, or a folder",
				extension)
		}
	}
	return files, nil
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func writeReadout(path string, readout *analysis.Readout) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return problem.Invalid.Errorf("cannot write %s: %v; choose another folder", path, err)
	}
	return table.WriteFile(path, func(w io.Writer) error { return readoutWriters[extensionOf(path)](w, readout) })
}
