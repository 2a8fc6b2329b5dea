package policy

import (
	"math"
	"slices"
)

// Forecast predicts what each action would earn from a customer.
// It counts outcomes in conversions: under the profit metric, in multiples of the average buyer's margin.
type Forecast struct {
	Worth     float64    `json:"worth"` // of one conversion, before any offer
	Baseline  Baseline   `json:"baseline"`
	Responses []Response `json:"responses"` // by action; the first is the control's
}

// Baseline predicts a customer's outcome, averaged over the arms of the test.
type Baseline struct {
	Log     Surface `json:"log"`
	Ceiling float64 `json:"ceiling"`
	// Axis cuts the baseline itself. A response finds it after the features' axes.
	Axis Axis `json:"axis"`
}

// Response is an action's costs, and how it changes the outcome against the control.
type Response struct {
	Share     float64 `json:"share"`      // of the test's customers
	Cost      float64 `json:"cost"`       // for each customer
	OfferCost float64 `json:"offer_cost"` // for each conversion
	Offer     bool    `json:"offer"`      // neither the control nor silence

	// The lift is Fixed plus Relative times the baseline.
	Fixed    Surface `json:"fixed"`
	Relative Surface `json:"relative"`
}

// At returns each customer's baseline.
func (b *Baseline) At(grid Grid) []float32 {
	values := b.Log.At(grid)
	for i, log := range values {
		values[i] = float32(min(math.Exp(float64(log)), b.Ceiling))
	}
	return values
}

// Extend returns the grid with one more axis, which holds the customers' baselines.
func (b *Baseline) Extend(grid Grid, baselines []float32) Grid {
	values, bins := make([]float64, len(baselines)), make([]uint8, len(baselines))
	for i, baseline := range baselines {
		values[i] = float64(baseline)
	}
	b.Axis.Cut(values, bins)
	return append(slices.Clone(grid), bins)
}

// Prospects are what is expected of some customers, by action and then by customer. Each is against the control.
type Prospects struct {
	Lift   [][]float32
	Spend  [][]float32
	Profit [][]float32
}

// Len returns the number of customers.
func (p *Prospects) Len() int { return len(p.Profit[0]) }

// Predict returns the customers' prospects.
func (f *Forecast) Predict(grid Grid) Prospects {
	baselines := f.Baseline.At(grid)
	grid = f.Baseline.Extend(grid, baselines)
	var p Prospects
	underControl := slices.Clone(baselines)
	for _, r := range f.Responses {
		lifts := r.Fixed.At(grid)
		for i, relative := range r.Relative.At(grid) {
			lifts[i] += relative * baselines[i]
			underControl[i] -= float32(r.Share) * lifts[i]
		}
		p.Lift = append(p.Lift, lifts)
	}
	control := f.Responses[0]
	for action, r := range f.Responses {
		spend, profit := make([]float32, len(baselines)), make([]float32, len(baselines))
		for i, lift := range p.Lift[action] {
			// An offer is also paid to those who would have bought anyway.
			anyway := max(underControl[i], 0)
			spend[i] = float32(r.Cost-control.Cost) + float32(r.OfferCost)*max(anyway+lift, 0) - float32(control.OfferCost)*anyway
			profit[i] = float32(f.Worth)*lift - spend[i]
		}
		p.Spend, p.Profit = append(p.Spend, spend), append(p.Profit, profit)
	}
	return p
}

func (f *Forecast) fits(axes int) bool {
	whole := len(f.Responses) > 0 && f.Baseline.Log.fits(axes) && f.Baseline.Axis.Ordered() && f.Baseline.Axis.Bins() <= MaxBins
	return whole && !slices.ContainsFunc(f.Responses, func(r Response) bool { return !r.Fixed.fits(axes+1) || !r.Relative.fits(axes+1) })
}
