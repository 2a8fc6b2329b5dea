package targeting

import (
	"context"
	"math"
	"slices"

	"seglift/base/parallel"
	"seglift/cluster/policy"
)

// curveSteps is how many equal steps a gain curve takes from nobody to everybody.
const curveSteps = 10

// ranking holds each customer's best offer, and the step of the curve at which they get it.
type ranking struct{ offer, step []uint8 }

// rank fills in the customers from the first on.
func (r *ranking) rank(f *policy.Forecast, grid policy.Grid, first int) {
	p := f.Predict(grid)
	profits := slices.Repeat([]float32{float32(math.Inf(-1))}, p.Len())
	for action, response := range f.Responses {
		for i := 0; i < len(profits) && response.Offer; i++ {
			if p.Profit[action][i] > profits[i] {
				profits[i], r.offer[first+i] = p.Profit[action][i], uint8(action)
			}
		}
	}
	// The customers are in a random order, so their place breaks ties fairly.
	keys := make([]uint64, len(profits))
	for i, profit := range profits {
		keys[i] = uint64(descending(profit))<<32 | uint64(i)
	}
	slices.Sort(keys)
	for place, key := range keys {
		r.step[first+int(uint32(key))] = uint8(place * curveSteps / len(keys))
	}
}

// descending returns a whole number that falls as x rises.
func descending(x float32) uint32 {
	if math.Signbit(float64(x)) {
		return math.Float32bits(x)
	}
	return math.MaxInt32 - math.Float32bits(x)
}

func (a *appraiser) curve(ctx context.Context, r *ranking) ([]policy.CurvePoint, error) {
	curve := make([]policy.CurvePoint, curveSteps+1)
	return curve, parallel.Each(ctx, len(curve), func(steps int) error {
		gain := a.gain(func(i int) int {
			if int(r.step[i]) < steps {
				return int(r.offer[i])
			}
			return 0
		}, rival{})
		curve[steps] = policy.CurvePoint{Share: float64(steps) / curveSteps, Gain: gain.interval(1)}
		return nil
	})
}
