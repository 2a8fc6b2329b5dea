package bet

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/stat/distuv"
)

// MaxActions is the most actions that [Chances] compares, besides the control.
const MaxActions = len(primes) - 1

// Chances returns the chance that each of a segment's actions earns most, and that the control does, whose profit is 0.
// Profits are taken as normal, with their shared errors moving together.
func Chances(profits []Effect) (actions []float64, control float64) {
	actions = make([]float64, len(profits))
	if len(profits) == 1 && profits[0].Variance() > 0 {
		actions[0] = distuv.UnitNormal.CDF(profits[0].Mean / math.Sqrt(profits[0].Variance()))
		return actions, 1 - actions[0]
	}
	var own, shared [MaxActions]float64
	for i, profit := range profits {
		own[i], shared[i] = math.Sqrt(profit.Own), math.Sqrt(profit.Shared)
	}
	all := scenarios()
	for n := range all {
		errors, winner, most := &all[n], &control, 0.0
		for i, profit := range profits {
			if earned := profit.Mean + shared[i]*errors[0] + own[i]*errors[i+1]; earned > most {
				winner, most = &actions[i], earned
			}
		}
		*winner += 1.0 / scenarioCount
	}
	return actions, control
}

// So many scenarios give a chance to within about half a point.
const scenarioCount = 8192

var primes = [...]float64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}

// scenarios are normal errors that cover their space evenly, by the multiples of the primes' roots (Richtmyer, 1951).
// Each has one for the control, and one for each action.
var scenarios = sync.OnceValue(func() [][len(primes)]float64 {
	all := make([][len(primes)]float64, scenarioCount)
	for n := range all {
		for i, prime := range primes {
			_, fraction := math.Modf(float64(n+1) * math.Sqrt(prime))
			all[n][i] = distuv.UnitNormal.Quantile(fraction)
		}
	}
	return all
})
