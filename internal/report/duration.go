package report

import (
	"fmt"
	"math"

	"seglift/base/human"
	"seglift/design/forecast"
)

// Duration says how long a triggered test takes, as planned and as its expected lifts need.
func Duration(d *forecast.Duration) string {
	days := func(days float64) string { return human.Quantity(int(math.Ceil(days-0.05)), "day") } // a change of the clocks adds no day
	planned := fmt.Sprintf("Customers enter for %s, and the result comes %s after the start.", days(d.Entries), days(d.Entries+d.Window))
	if d.Needed == nil {
		return planned
	}
	return fmt.Sprintf("%s At the expected rates, the test needs %s of entries, and so %s in all.",
		planned, human.Quantity(*d.EntriesNeeded, "day"), human.Quantity(*d.Needed, "day"))
}
