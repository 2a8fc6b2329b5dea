package report

import (
	"slices"

	"seglift/base/human"
	"seglift/design"
	"seglift/randomize"
)

// Assignments counts each segment's customers by arm, and those left out if there are any.
func Assignments(plan *design.Plan, tallies []randomize.Tally) Table {
	type column struct {
		title string
		count func(randomize.Tally) int
	}
	var columns []column
	for _, arm := range plan.Protocol().ActionsInUse() {
		columns = append(columns, column{ArmTitle(arm), func(t randomize.Tally) int { return t.Arms[arm] }})
	}
	for _, c := range []column{
		{"Not sampled", func(t randomize.Tally) int { return t.NotSampled }},
		{"Not to be contacted", func(t randomize.Tally) int { return t.Suppressed }},
		{"In another test", func(t randomize.Tally) int { return t.OtherTest }},
		{"In the global holdout", func(t randomize.Tally) int { return t.GlobalHoldout }},
	} {
		if slices.ContainsFunc(tallies, func(t randomize.Tally) bool { return c.count(t) > 0 }) {
			columns = append(columns, c)
		}
	}
	table := NewTable("Segment")
	for _, c := range columns {
		table.Header = append(table.Header, c.title)
	}
	for _, tally := range tallies {
		cells := []string{tally.Name}
		for _, c := range columns {
			cells = append(cells, human.Count(c.count(tally)))
		}
		table.Add(cells...)
	}
	return table
}
