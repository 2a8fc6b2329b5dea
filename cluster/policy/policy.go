// Package policy is the saved form of segments that were learnt from a test: how a customer's features put
// them in a part, which action each part gets, and what that was found to be worth. Package targeting learns one.
package policy

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"seglift/base/parallel"
	"seglift/cluster/feature"
)

// MaxParts is the most parts that a policy has.
const MaxParts = 8

// Policy puts customers in parts, each with one action. It holds nothing of any one customer.
type Policy struct {
	Axes    []Axis   `json:"axes"`    // by feature
	Actions []string `json:"actions"` // the control first
	Parts   []Part   `json:"parts"`

	// One of these two finds a customer's part.
	Rules *Rule  `json:"rules,omitempty"`
	Bands *Bands `json:"bands,omitempty"`

	Learning Learning `json:"learning"`
}

// Part is some customers who get one action.
type Part struct {
	Action int `json:"action"`
	// Share is of the test's customers, and Rate their expected conversion rate under the control.
	Share float64 `json:"share"`
	Rate  float64 `json:"rate"`
	// By action, against the control: the expected lift in conversions, and the expected profit for each customer and send.
	Lifts   []float64 `json:"lifts"`
	Profits []float64 `json:"profits"`
}

// Score returns the part of each of the given rows.
func (p *Policy) Score(ctx context.Context, values []*feature.Values, rows []int32) ([]int32, error) {
	grid, err := NewGrid(ctx, p.Axes, values, rows)
	if err != nil {
		return nil, err
	}
	parts := make([]int32, len(rows))
	return parts, parallel.Blocks(ctx, len(rows), blockRows, func(_, lo, hi int) {
		copy(parts[lo:], p.Place(grid.Slice(lo, hi)))
	})
}

// Place returns each customer's part.
func (p *Policy) Place(grid Grid) []int32 {
	parts := make([]int32, grid.Len())
	if p.Rules != nil {
		for i := range parts {
			parts[i] = p.Rules.Leaf(grid, i).Part
		}
		return parts
	}
	prospects := p.Bands.Forecast.Predict(grid)
	for i := range parts {
		parts[i] = p.Bands.part(&prospects, i)
	}
	return parts
}

// Act returns each customer's action.
func (p *Policy) Act(grid Grid) []int32 {
	actions := p.Place(grid)
	for i, part := range actions {
		actions[i] = int32(p.Parts[part].Action)
	}
	return actions
}

// Merged returns the given parts as one, with the most profitable of their actions.
func (p *Policy) Merged(parts []int32) Part {
	merged := Part{Action: p.Parts[parts[0]].Action, Lifts: make([]float64, len(p.Actions)), Profits: make([]float64, len(p.Actions))}
	for _, number := range parts {
		merged.Share += p.Parts[number].Share
	}
	for _, number := range parts {
		part, weight := &p.Parts[number], 1/float64(len(parts))
		if merged.Share > 0 {
			weight = part.Share / merged.Share
		}
		merged.Rate += weight * part.Rate
		floats.AddScaled(merged.Lifts, weight, part.Lifts)
		floats.AddScaled(merged.Profits, weight, part.Profits)
	}
	for _, number := range parts {
		action := p.Parts[number].Action
		if merged.Profits[action] > merged.Profits[merged.Action] {
			merged.Action = action
		}
	}
	return merged
}

// Validate refuses a policy that is damaged, or was learnt on other features.
func (p *Policy) Validate(features []feature.Feature) error {
	if len(p.Axes) != len(features) || len(features) == 0 {
		return errors.New("its bins do not match its features")
	}
	for i, axis := range p.Axes {
		category := features[i].Role == feature.Category
		if axis.Bins() > MaxBins || category == axis.Ordered() || category && axis.Levels != features[i].LevelCount() {
			return errors.New("the bins of its feature " + features[i].Column + " are incomplete")
		}
	}
	for _, part := range p.Parts {
		if part.Action < 0 || part.Action >= len(p.Actions) || len(part.Profits) != len(p.Actions) || len(part.Lifts) != len(p.Actions) {
			return errors.New("one of its segments has no action")
		}
	}
	if (p.Rules == nil) == (p.Bands == nil) || p.Rules != nil && !p.Rules.fits(p) || p.Bands != nil && !p.Bands.fits(p) {
		return errors.New("its way of placing customers is incomplete")
	}
	return nil
}
