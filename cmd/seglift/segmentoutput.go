package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/segmentation"
	"seglift/internal/report/segmentreport"
	"seglift/internal/report/terminal"
	"seglift/table"
)

// segmentOutput writes a segmentation's folder and prints its summary.
type segmentOutput struct {
	dir  string
	json bool
}

// segmentFiles are all that a folder may get. One left by an earlier run would not match the others, and is removed.
var segmentFiles = []string{"segments.csv", "model.json", "report.html", "linkage.csv", "probabilities.csv", "extremes.csv"}

func addSegmentOutput(cmd *cobra.Command) *segmentOutput {
	output := new(segmentOutput)
	cmd.Flags().StringVar(&output.dir, "out", "", "write the files to this `folder` (required)")
	cmd.Flags().BoolVar(&output.json, "json", false, "print the summary as JSON")
	return output
}

// check refuses, before any long work, a folder that cannot be used.
func (o *segmentOutput) check(inputPath string) error {
	if o.dir == "" {
		return errors.New("--out is missing; name a folder for the results, such as --out out")
	}
	if info, err := os.Stat(o.dir); err == nil && !info.IsDir() {
		return fmt.Errorf("--out: %s is a file; name a folder for the results", o.dir)
	}
	input, _ := os.Stat(inputPath) // reading it will say what is wrong
	for _, name := range segmentFiles {
		if existing, err := os.Stat(filepath.Join(o.dir, name)); err == nil && os.SameFile(input, existing) {
			return fmt.Errorf("--out: the results would replace %s; name another folder", inputPath)
		}
	}
	return nil
}

func (o *segmentOutput) write(cmd *cobra.Command, customers *table.Table, s *segmentation.Segmentation) error {
	progress.Report(cmd.Context(), "Writing "+o.dir, 0)
	names, title := s.Result.Names(), "Segments of "+filepath.Base(customers.Name)
	if s.Result.Learning != nil {
		title = "Who responds in “" + s.Result.Test + "”"
	}
	files := map[string]func(io.Writer) error{
		"segments.csv": func(w io.Writer) error { return cluster.WriteSegments(w, customers, names, s.Labels, nil) },
		"model.json":   s.Model.Save,
		"report.html": func(w io.Writer) error {
			return segmentreport.HTML(w, s.Result, title)
		},
	}
	if s.Result.Tree != nil {
		files["linkage.csv"] = s.Model.WriteLinkage
	}
	if s.Result.BIC != nil {
		files["probabilities.csv"] = func(w io.Writer) error {
			probabilities, err := s.Model.Probabilities(cmd.Context(), customers, s.Result.AsOf)
			if err != nil {
				return err
			}
			return cluster.WriteSegments(w, customers, names, s.Labels, probabilities)
		}
	}
	if rows := s.Model.ExtremeRows(); len(rows) > 0 {
		files["extremes.csv"] = customers.Take(rows).WriteCSV
	}
	if err := writeFolder(o.dir, files); err != nil {
		return fmt.Errorf("cannot write to %s: %w; choose another folder with --out", o.dir, err)
	}
	printWarnings(cmd, s.Result.Warnings)
	if !o.json {
		return terminal.Segmentation(stdout(cmd), s.Result)
	}
	s.Result.Warnings = slices.Insert(s.Result.Warnings, 0, customers.Report.Warnings...)
	return printJSON(cmd, s.Result)
}

// writeFolder writes the files side by side under other names, and puts them in place only when all are whole.
func writeFolder(dir string, files map[string]func(io.Writer) error) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	drafts, err := os.MkdirTemp(dir, ".seglift-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(drafts)
	var writers errgroup.Group
	for name, write := range files {
		writers.Go(func() error { return table.WriteFile(filepath.Join(drafts, name), write) })
	}
	if err := writers.Wait(); err != nil {
		return err
	}
	for _, name := range segmentFiles {
		if path := filepath.Join(dir, name); files[name] != nil {
			err = os.Rename(filepath.Join(drafts, name), path)
		} else {
			err = os.Remove(path)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
