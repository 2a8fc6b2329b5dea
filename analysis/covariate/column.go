// Package covariate adjusts a test's estimates for what was known of its customers before the send.
//
// A [Column] holds one such fact. [Screen] refuses those that cannot have been known then, and [Fit] regresses on the rest.
package covariate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/table"
)

// Column is one covariate of every row of an enrolment. It holds no text, so nothing in it names a person.
type Column struct {
	// Name is the plan's.
	Name string
	// Values are NaN where nothing is known. Those of a category number its levels from 0, the commonest first.
	Values   []float64
	Category bool
}

// mostLevels is how many of a category's levels are told apart. The rarer ones share the last number.
const mostLevels = 20

// From turns a file's column into the named covariate. A date becomes the days before the send, and one after it is refused.
func From(name string, c *table.Column, send time.Time) (Column, error) {
	switch {
	case c.Fault != "":
		return Column{}, problem.Invalid.Errorf("%s", c.Fault)
	case c.Kind == table.Text:
		return Column{Name: name, Values: rankLevels(c), Category: true}, nil
	case c.Kind != table.Date:
		return Column{Name: name, Values: c.Numbers}, nil
	}
	const day = 24 * 60 * 60
	daysBefore := make([]float64, len(c.Numbers))
	for row, seconds := range c.Numbers {
		if seconds > float64(send.Unix()) {
			return Column{}, Refuse(name, "has dates after the send, such as "+human.Time(time.Unix(int64(seconds), 0).UTC()))
		}
		daysBefore[row] = math.Floor((float64(send.Unix()) - seconds) / day)
	}
	return Column{Name: name, Values: daysBefore}, nil
}

// Refuse returns the refusal of a covariate that was not known before the send. Evidence follows its name.
func Refuse(name, evidence string) error {
	return problem.Fieldf("covariates", "%q %s, and adjusting for what the campaign can change would hide or invent a lift; "+
		"remove it from the plan's covariates, or give its values as they were before the send", name, evidence)
}

func rankLevels(c *table.Column) []float64 {
	counts, levels := make([]int, c.Levels.Len()), make([]int, c.Levels.Len())
	for _, code := range c.Codes {
		if code >= 0 {
			counts[code]++
		}
	}
	for level := range levels {
		levels[level] = level
	}
	slices.SortFunc(levels, func(a, b int) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(c.Levels.At(a), c.Levels.At(b))) })
	ranks := make([]float64, len(levels))
	for rank, level := range levels {
		ranks[level] = float64(min(rank, mostLevels-1))
	}
	values := make([]float64, len(c.Codes))
	for row, code := range c.Codes {
		values[row] = math.NaN()
		if code >= 0 {
			values[row] = ranks[code]
		}
	}
	return values
}

// The starts of the headers under which covariates are stored beside outcomes.
const numberPrefix, categoryPrefix = "covariate_", "category_"

// Stored returns covariates as number columns, which [Restore] reads back.
func Stored(covariates []Column) (columns []*table.Column) {
	for _, c := range covariates {
		prefix := numberPrefix
		if c.Category {
			prefix = categoryPrefix
		}
		columns = append(columns, table.NumberColumn(prefix+c.Name, c.Values))
	}
	return columns
}

// Restore returns those of the named covariates that are among stored columns.
func Restore(names []string, columns []*table.Column) (covariates []Column) {
	for _, name := range names {
		for _, c := range columns {
			if c.Name == numberPrefix+name || c.Name == categoryPrefix+name {
				covariates = append(covariates, Column{Name: name, Values: c.Numbers, Category: c.Name == categoryPrefix+name})
			}
		}
	}
	return covariates
}
