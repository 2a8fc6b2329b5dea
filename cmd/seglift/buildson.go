package main

import (
	"encoding/json"
	"fmt"
	"os"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/design"
)

// buildOn adds the evidence of earlier readouts, each in a JSON file, to the conditions.
func buildOn(conditions *analysis.Conditions, p *design.Protocol, paths []string) error {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return problem.Invalid.Errorf("--builds-on: %v", err)
		}
		var earlier analysis.Readout
		err = json.NewDecoder(file).Decode(&earlier)
		file.Close()
		if err != nil {
			return problem.Invalid.Errorf("--builds-on %s is not a readout (%.200v); give the file that --out readout.json wrote", path, err)
		}
		if err := conditions.BuildOn(p, &earlier); err != nil {
			return fmt.Errorf("--builds-on %s: %w", path, err)
		}
	}
	return nil
}
