package feature

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/testnames"
)

// Reasons to leave out the columns of a test. Segments made from them would describe the test, and not the customers.
const (
	testArm      = "looks like the arm of a test"
	testOutcome  = "looks like the outcome of a test"
	testDelivery = "records how a test was sent"
)

// armLevel matches a value that only the arm of a test has.
var armLevel = regexp.MustCompile(`^(control|holdout|hold out|tailored|treated|untreated|placebo|psa)( group| arm)?$|` +
	`^no (e ?mail|mailing|campaign|offer|promo|promotion|treatment)$|^(variant|variation) [a-z\d]$`)

// testColumns finds the columns of t that belong to a test, and says of each what it looks like.
func testColumns(columns []contents) map[*table.Column]string {
	found, hasArm := map[*table.Column]string{}, false
	var outcomes []contents
	for _, c := range columns {
		switch {
		case c.isArm():
			found[c.Column], hasArm = testArm, true
		case c.isConverted():
			found[c.Column], outcomes = testOutcome, append(outcomes, c)
		}
	}
	// Without arms this is no test, and what goes with a column such as "purchased" is the customers' history.
	if !hasArm {
		return found
	}
	for _, c := range columns {
		follows := func(outcome contents) bool { return outcome.binary() && Reveals(c.Numbers, outcome.Numbers) }
		switch {
		case found[c.Column] != "":
		case c.named(testnames.Delivery):
			found[c.Column] = testDelivery
		case strings.HasPrefix(table.Fold(c.Name), testnames.GuardrailPrefix), slices.ContainsFunc(outcomes, follows):
			found[c.Column] = testOutcome
		}
	}
	return found
}

func (c contents) named(names []string) bool {
	key := table.Key(c.Name)
	return slices.ContainsFunc(names, func(name string) bool { return table.Key(name) == key })
}

// isArm goes by the header and the values together: a count of promotions is no arm, and "control" is one under any header.
func (c contents) isArm() bool {
	if c.distinct > maxLevels || !c.whole || c.Kind == table.Date {
		return false
	}
	for level := 0; c.Kind == table.Text && level < c.distinct; level++ {
		if armLevel.MatchString(Words(c.Levels.At(level))) {
			return true
		}
	}
	return c.named(testnames.Arm)
}

// isConverted is false for an amount that is headed "purchase".
func (c contents) isConverted() bool { return c.distinct <= 2 && c.named(testnames.Converted) }

// Reveals reports whether a column was evidently filled in after the outcome, whose values are 0 and 1. Either it is zero or
// blank for all who did not convert, as what they spent is; or it is for none who did, as a visit to the shop is.
func Reveals(numbers, converted []float64) bool {
	var rows, set [2]float64 // by outcome
	for row, x := range numbers {
		outcome := 0
		if converted[row] > 0 {
			outcome = 1
		}
		rows[outcome]++
		if x != 0 && !math.IsNaN(x) {
			set[outcome]++
		}
	}
	// Each is the log of the chance that a column which knew nothing would show the pattern.
	onlyConverters := set[1] * math.Log(rows[1]/(rows[0]+rows[1]))
	allConverters := rows[1] * math.Log(set[0]/rows[0])
	const unlikely = -14 // about one in a million
	return set[0] == 0 && onlyConverters < unlikely || set[1] == rows[1] && 2*set[0] < rows[0] && allConverters < unlikely
}
