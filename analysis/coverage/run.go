package coverage

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
)

// These were set by the simulation in this package's tests.
const (
	// neighbours is how many days on one side of a run give its level. As many more give the trend.
	neighbours = 3
	// swing is how much a day's rate differs from its neighbours', beyond chance, as a share of it.
	swing = 0.4
	// steepestDecay is the least that a day keeps of the one before it, as a rush dies down.
	steepestDecay = 0.25
	// alarmLevel is the chance below which a run is too empty. It is low because every run is tried.
	alarmLevel = 2e-4
)

// run is a stretch of days, both ends included, with what its whole days have and should have.
type run struct {
	first, last int
	buyers      int
	expected    float64
	p           float64
}

// findRun returns the run with at least so many whole days that is least likely by chance, if any is too empty.
// A run must be too empty as seen from each side that has buyers: a lull between two rushes is not.
func findRun(days []day, shortest int) (found *run) {
	lo, hi := boundsOfBuyers(days)
	if lo == hi {
		return nil
	}
	ceiling := upperQuartile(days)
	before, after := make([]*trend, len(days)), make([]*trend, len(days))
	for i := range days {
		if i > lo {
			before[i] = trendOf(lookBack(days[lo:i]), ceiling)
		}
		if i+1 < hi {
			after[i] = trendOf(days[i+1:min(hi, i+1+2*neighbours)], ceiling)
		}
	}

	for first := len(days) - count(days, whole) - count(days, partial); first < len(days); first++ {
		// The pre-period can excuse a run but not condemn it: a list is often drawn from those who bought then.
		followsBuyers := before[first] != nil && days[first-1].kind != earlier
		buyers, length := 0, 0
		for last := first; last < len(days); last++ {
			if days[last].kind == whole {
				buyers, length = buyers+days[last].buyers, length+1
			}
			if length < shortest || !followsBuyers && after[last] == nil {
				continue
			}
			candidate := run{first: first, last: last, buyers: buyers}
			// Between two sends a rush only dies down, so a run with days on both sides should match the lower of them.
			enclosed := before[first] != nil && after[last] != nil && days[first-1].sends == days[min(last+neighbours, len(days)-1)].sends
			candidate.test(before[first], length, enclosed)
			candidate.test(after[last], length, enclosed)
			if candidate.p < alarmLevel && (found == nil || candidate.p < found.p) {
				found = &candidate
			}
		}
	}
	if found != nil {
		found.fit(days)
	}
	return found
}

// lookBack returns the last days, nearest first. It stops at a send, since the days before one hide how fast its rush dies down.
func lookBack(days []day) (nearestFirst []day) {
	for _, d := range slices.Backward(days) {
		if len(nearestFirst) == 2*neighbours || d.sends != days[len(days)-1].sends {
			break
		}
		nearestFirst = append(nearestFirst, d)
	}
	return nearestFirst
}

// test lets one side have its say. The side that finds the run less surprising stands.
func (r *run) test(side *trend, length int, steady bool) {
	if side == nil || r.p >= alarmLevel {
		return
	}
	expected, p := side.predict(r.buyers, length, steady)
	if p >= r.p {
		r.expected, r.p = expected, p
	}
}

// fit moves a run's ends to name its days well: past partial days that have buyers, and over neighbours that have none.
func (r *run) fit(days []day) {
	for days[r.first].kind == partial && days[r.first].buyers > 0 {
		r.first++
	}
	for days[r.last].kind == partial && days[r.last].buyers > 0 {
		r.last--
	}
	for r.first > 0 && days[r.first-1].buyers == 0 && days[r.first-1].kind != earlier {
		r.first--
	}
	for r.last+1 < len(days) && days[r.last+1].buyers == 0 {
		r.last++
	}
}

// trend is what the days on one side of a run say of it.
type trend struct {
	// level is the buyers of a day on that side. By the trend, the run's nearest day has next, and each further day keeps decay of that.
	level, next, decay float64
	// uncertainty is the variance of next, relative to its square.
	uncertainty float64
}

// trendOf takes the days nearest first. They may fall toward the run, and then go on falling; they are never taken to rise.
// Medians keep one promotion, one holiday or one half-loaded day from setting the level.
func trendOf(days []day, ceiling float64) *trend {
	near, far := days[:(len(days)+1)/2], days[(len(days)+1)/2:]
	level, decay := median(near), steepestDecay
	if len(far) > 0 {
		further := median(far) - math.Sqrt(median(far)) // less what chance may have added
		decay = math.Pow(level/max(further, level, 0.5), 2/float64(len(days)))
		decay = max(decay, steepestDecay)
	}
	n := float64(len(near))
	return &trend{
		level: min(level, ceiling), next: min(level*math.Pow(decay, (n+1)/2), ceiling), decay: decay,
		uncertainty: swing*swing/n + 1/max(level*n, 1),
	}
}

// predict returns the buyers expected in a run of some days, by the trend or at a steady level, and the chance of no more than it has.
// The count is Poisson about a rate that is itself uncertain, which makes it negative binomial.
func (t *trend) predict(buyers, days int, steady bool) (expected, p float64) {
	worth := float64(days)
	expected = t.level * worth
	if !steady && t.decay < 1 {
		worth = (1 - math.Pow(t.decay, worth)) / (1 - t.decay)
		expected = t.next * worth
	}
	if float64(buyers) >= expected/2 {
		return expected, 1
	}
	shape := 1 / (t.uncertainty + swing*swing/worth)
	return expected, mathext.RegIncBeta(shape, float64(buyers+1), shape/(shape+expected))
}

func median(days []day) float64 {
	sorted := sortedBuyers(days)
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2
}

// upperQuartile is that of the days with any buyers. No prediction exceeds it, so the days after a sale are not held to the sale.
func upperQuartile(days []day) float64 {
	sorted := sortedBuyers(days)[countEmpty(days):]
	return float64(sorted[(len(sorted)-1)*3/4])
}

func sortedBuyers(days []day) []int {
	buyers := make([]int, len(days))
	for i, d := range days {
		buyers[i] = d.buyers
	}
	slices.Sort(buyers)
	return buyers
}
