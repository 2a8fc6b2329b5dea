package covariate

import (
	"cmp"
	"math"
	"slices"
)

// Trial is a test's enrolled customers, with one of each household, since its members were not drawn apart.
type Trial struct {
	// Segments lists the rows of each.
	Segments  [][]int32
	Arms      int
	Arm       func(row int32) int
	Converted []bool
}

// Screen refuses a covariate whose values show that it was measured after the send. It cannot prove that one was not.
func Screen(c Column, t Trial) error {
	rows := slices.Concat(t.Segments...)
	for _, term := range termsOf(c, rows) {
		if t.givesAwayOutcome(&term, rows) {
			return Refuse(c.Name, "gives away who converted")
		}
		if t.differsByArm(&term) {
			return Refuse(c.Name, "differs between the arms by far more than a random split allows")
		}
	}
	return nil
}

// givesAwayOutcome reports whether a term sorts those who converted from the rest all but perfectly, which no history does.
func (t Trial) givesAwayOutcome(term *term, rows []int32) bool {
	// Of the pairs of one who converted and one who did not, this share may be tied or in the wrong order.
	const fewest, misplaced = 30, 0.005
	var buyers []float64
	for _, row := range rows {
		if t.Converted[row] {
			buyers = append(buyers, term.at(row))
		}
	}
	others := len(rows) - len(buyers)
	if min(len(buyers), others) < fewest {
		return false
	}
	slices.Sort(buyers)
	allowed := misplaced * float64(len(buyers)) * float64(others)
	var notAbove, notBelow float64
	for _, row := range rows {
		if t.Converted[row] {
			continue
		}
		value := term.at(row)
		below, _ := slices.BinarySearch(buyers, value)
		upTo, _ := slices.BinarySearchFunc(buyers, value, func(buyer, value float64) int { return cmp.Or(cmp.Compare(buyer, value), -1) })
		notAbove, notBelow = notAbove+float64(upTo), notBelow+float64(len(buyers)-below)
		if min(notAbove, notBelow) > allowed {
			return false
		}
	}
	return true
}

// differsByArm compares each arm's total of a term with what drawing the arm at random within each segment would give.
func (t Trial) differsByArm(term *term) bool {
	// A random split passes this many standard errors about twice in a billion tries, if no few customers outweigh the rest.
	const bound, fewestInArm = 6, 100
	const rounding = 1e-6 // the share of a constant by which its computed mean may miss it
	excess, variance, customers := make([]float64, t.Arms), make([]float64, t.Arms), make([]float64, t.Arms)
	largest := 0.0
	for _, rows := range t.Segments {
		n := float64(len(rows))
		var mean, squares float64
		for _, row := range rows {
			mean += term.at(row) / n
		}
		inArm := make([]float64, t.Arms)
		for _, row := range rows {
			deviation, arm := term.at(row)-mean, t.Arm(row)
			excess[arm] += deviation
			inArm[arm]++
			squares, largest = squares+deviation*deviation, max(largest, math.Abs(deviation))
		}
		for arm, drawn := range inArm {
			variance[arm] += drawn * (n - drawn) / max(n*(n-1), 1) * squares
			customers[arm] += drawn
		}
	}
	for arm := range excess {
		// A small arm that happens to draw the two most extreme customers must not be enough.
		beyondChance := math.Abs(excess[arm])-2*largest > bound*math.Sqrt(variance[arm])
		if beyondChance && customers[arm] >= fewestInArm && largest > rounding*math.Abs(term.constant) {
			return true
		}
	}
	return false
}
