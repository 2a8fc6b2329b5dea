package report

import (
	"fmt"
	"slices"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
)

// silenceHeadline opens a readout in which sending nothing is shown to earn most somewhere.
func (r Readout) silenceHeadline() Headline {
	var gain analysis.Interval
	customers := 0
	for _, s := range r.Segments {
		if slices.Contains(r.Decision.Silenced, s.Name) {
			gain.Low, gain.High = gain.Low+s.Silence.Low*float64(s.Customers), gain.High+s.Silence.High*float64(s.Customers)
			customers += s.Customers
		}
	}
	gain = rounded(gain)
	action := "Send nothing to " + some(r.Decision.Silenced)
	ground := fmt.Sprintf("silence earns %s to %s more per %s than the best proven campaign, across %s",
		r.money(gain.Low), r.money(gain.High), r.Per(), human.Quantity(customers, "customer"))
	if len(r.Decision.Winners) == 0 {
		return headline(design.KeepGeneric, action, ground)
	}
	won := r.winningHeadline()
	return headline(design.RollOut, won.Text+", and send nothing to "+some(r.Decision.Silenced), won.Ground+", and "+ground)
}
