package forecast

import (
	"maps"
	"math"
	"slices"

	"seglift/design"
	"seglift/design/internal/numeric"
)

// enrolledWithHouseholds returns how many of a segment's customers can be expected in the test, when some live with
// customers of other segments. Each follows their household, which is drawn in its lead's segment, and that may be only sampled.
func enrolledWithHouseholds(p *design.Protocol, segment int, headcounts []design.Headcount) int {
	enrolled := 0.0
	for _, drawnIn := range slices.Sorted(maps.Keys(headcounts[segment].DrawnIn)) {
		customers, counted := headcounts[segment].DrawnIn[drawnIn], headcounts[drawnIn]
		runs, _ := p.RunLengths(drawnIn, counted.Units(), counted.Customers) // a segment that is too small gets its own warning
		enrolled += float64(customers) * min(float64(numeric.Sum(runs))/float64(counted.Units()), 1)
	}
	return int(math.Round(enrolled))
}
