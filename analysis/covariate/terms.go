package covariate

import "math"

// term is one variable of a regression: a number, or whether a customer has one level of a category or a blank.
type term struct {
	values []float64
	kind   termKind
	// constant is the level that is marked, or the mean that stands in for a blank number.
	constant float64
}

type termKind uint8

const (
	number termKind = iota
	level
	blank
)

func (t *term) at(row int32) float64 {
	value := t.values[row]
	switch {
	case t.kind == number && math.IsNaN(value):
		return t.constant
	case t.kind == number:
		return value
	case t.kind == level && value == t.constant, t.kind == blank && math.IsNaN(value):
		return 1
	default:
		return 0
	}
}

// fewestMarked is how many customers must have a level or a blank for it to get a slope.
const fewestMarked = 10

// termsOf expands a covariate, for some rows. A blank number takes the mean and is marked,
// which keeps every customer in the analysis.
func termsOf(c Column, rows []int32) (terms []term) {
	var levels [mostLevels]int
	known, sum := 0, 0.0
	for _, row := range rows {
		value := c.Values[row]
		if math.IsNaN(value) {
			continue
		}
		known, sum = known+1, sum+value
		if c.Category && 0 <= value && value < mostLevels {
			levels[int(value)]++
		}
	}
	if !c.Category && known > 0 {
		terms = append(terms, term{c.Values, number, sum / float64(known)})
	}
	for code, customers := range levels {
		if customers >= fewestMarked {
			terms = append(terms, term{c.Values, level, float64(code)})
		}
	}
	if len(rows)-known >= fewestMarked {
		terms = append(terms, term{values: c.Values, kind: blank})
	}
	return terms
}
