package main

import (
	"encoding/json"
	"fmt"
	"os"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// buildOn adds the evidence of earlier readouts to the conditions. A plan that names earlier tests needs a readout of each.
func buildOn(conditions *analysis.Conditions, p *design.Protocol, paths []string) error {
	if named := p.Plan.BuildsOn; len(named) > 0 && len(named) != len(paths) {
		return problem.Invalid.Errorf("the plan builds on %s; give one --builds-on readout.json for each", human.List(named, "and"))
	}
	_, err := readEarlier(conditions, p, paths)
	return err
}

// readEarlier reads readouts, each in a JSON file, and adds their evidence to the conditions.
func readEarlier(conditions *analysis.Conditions, p *design.Protocol, paths []string) (readouts []*analysis.Readout, err error) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, problem.Invalid.Errorf("--builds-on: %v", err)
		}
		var earlier analysis.Readout
		err = json.NewDecoder(file).Decode(&earlier)
		file.Close()
		if err != nil {
			return nil, problem.Invalid.Errorf("--builds-on %s is not a readout (%.200v); give the file that --out readout.json wrote", path, err)
		}
		if err := conditions.BuildOn(p, &earlier); err != nil {
			return nil, fmt.Errorf("--builds-on %s: %w", path, err)
		}
		readouts = append(readouts, &earlier)
	}
	return readouts, nil
}
