package programme

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/design"
)

// Level is the error rate of every interval.
const Level = 0.05

// FewestBuyers is how many each side needs for its intervals to hold.
const FewestBuyers = 10

// The two sides, as arms.
const (
	reached = iota
	heldOut
)

// Groups is the people who are compared. Each side must have at least two.
type Groups struct {
	Rows []int32
	// HeldOut and History go by row. History is from before the holdout began.
	HeldOut []bool
	History []covariate.Column
}

func (g Groups) side(row int32) int {
	if g.HeldOut[row] {
		return heldOut
	}
	return reached
}

// Difference is everyone else's mean less the holdout's.
type Difference struct {
	Estimate float64
	Adjusted bool
	sides    [2]sideErrors
}

// sideErrors sums the squares and cubes of each person's part in the error of a difference.
type sideErrors struct{ people, squares, cubes float64 }

// Compare regresses an outcome on the side and the history, with one slope for both sides and HC2 errors.
func (g Groups) Compare(outcome []float64) Difference {
	var d Difference
	var means [2]float64
	for _, row := range g.Rows {
		d.sides[g.side(row)].people++
		means[g.side(row)] += outcome[row]
	}
	for side := range means {
		means[side] /= d.sides[side].people
	}
	model := covariate.Fit(g.History, covariate.Sample{
		Rows: g.Rows, Arms: len(means), Arm: g.side, Outcome: func(row int32) float64 { return outcome[row] },
	})
	if model != nil {
		means, d.Adjusted = [2]float64{model.Mean(reached), model.Mean(heldOut)}, true
	}
	d.Estimate = means[reached] - means[heldOut]

	for i, row := range g.Rows {
		side := g.side(row)
		sums := &d.sides[side]
		var onMeans [2]float64
		if model != nil {
			model.Influence(g.Rows[i:i+1], onMeans[:])
		} else {
			onMeans[side] = (outcome[row] - means[side]) / math.Sqrt(sums.people*(sums.people-1))
		}
		part := onMeans[reached] - onMeans[heldOut]
		sums.squares += part * part
		sums.cubes += part * part * part
	}
	return d
}

// Interval allows for skewed spend. A small holdout usually lacks its share of the biggest spenders, which makes
// the programme look both better and more certain than it is. The larger group shows what it may lack, so
// the low end is the lower of two: by the holdout's own spread and skew, and by the others' spread.
func (d Difference) Interval() analysis.Interval {
	others, holdout := d.sides[reached], d.sides[heldOut]
	likeOthers := sideErrors{people: holdout.people, squares: others.squares * others.people / holdout.people}

	below, above := reach(others, holdout)
	belowIfAlike, _ := reach(others, likeOthers)
	return analysis.Interval{Estimate: d.Estimate, Low: d.Estimate - max(below, belowIfAlike), High: d.Estimate + above}
}

// reach returns how far an interval goes on each side: Welch's, lengthened on the side that skew makes too short.
func reach(a, b sideErrors) (below, above float64) {
	variance := a.squares + b.squares
	if variance == 0 {
		return 0, 0
	}
	freedom := variance * variance / (a.squares*a.squares/(a.people-1) + b.squares*b.squares/(b.people-1))
	bound := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(1 - Level/2)
	below, above = design.Tolerances{}.SkewMargins(bound, a.cubes+b.cubes, variance)
	return (bound + below) * math.Sqrt(variance), (bound + above) * math.Sqrt(variance)
}
