// Package datafile reads the files that tell of a test: who was assigned what, what each
// customer did, the counts of each arm, and the events. What they mean is for package analysis.
package datafile

import (
	"strings"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
)

// Columns names a file's columns, and its arms, where they are not the usual ones.
type Columns struct {
	ID      string `json:"id,omitempty"`
	Segment string `json:"segment,omitempty"`
	Arm     string `json:"arm,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Value   string `json:"value,omitempty"`
	Email   string `json:"email,omitempty"`
	// Assigned is the column of a file of counts that says how many customers an arm has.
	Assigned string `json:"assigned,omitempty"`
	// Rates convert the values of a results file that has a column of currencies.
	Rates event.Rates `json:"-"`
	// ArmNames maps the file's names for arms to ours. Those mapped to "" are left out.
	ArmNames map[string]design.Action `json:"arm_names,omitempty"`
}

// ParseArmNames reads a list such as "Promo=tailored,Control=generic". The arm "none" leaves a group out.
func ParseArmNames(text string) (map[string]design.Action, error) {
	names := map[string]design.Action{}
	for rest := strings.TrimSpace(text); rest != ""; {
		// A name ends at the equals sign, so it may hold commas.
		theirs, after, paired := strings.Cut(rest, "=")
		ours, after, _ := strings.Cut(after, ",")
		theirs, ours = strings.TrimSpace(theirs), strings.TrimSpace(ours)
		arm := design.Action(ours)
		if strings.EqualFold(ours, "none") {
			arm = ""
		}
		if !paired || ours == "" {
			return nil, problem.Fieldf("arm_names", "%.60q does not pair a name with one of the plan's arms, or none; "+
				"write it as Promo=tailored,Control=generic", rest)
		}
		if earlier, seen := names[theirs]; seen && earlier != arm {
			return nil, problem.Fieldf("arm_names", "%.60q is given two arms; keep one", theirs)
		}
		names[theirs], rest = arm, strings.TrimSpace(after)
	}
	return names, nil
}
