package report

import (
	"fmt"
	"slices"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
	"seglift/web"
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
	ground := fmt.Sprintf("silence earns %s to %s more per %s than the campaign that it replaces, across %s",
		r.money(gain.Low), r.money(gain.High), r.Per(), human.Quantity(customers, "customer"))
	if len(r.Decision.Winners) == 0 {
		return headline(design.KeepGeneric, action, ground)
	}
	won := r.winningHeadline()
	return headline(design.RollOut, won.Text+", and send nothing to "+some(r.Decision.Silenced), won.Ground+", and "+ground)
}

// doubtingSilence qualifies the advice to send a variant where the customers who were sent nothing did better still.
func (r Readout) doubtingSilence(h Headline) Headline {
	doubted := r.segmentsWhere(func(s analysis.Segment) bool {
		return r.taken(s) != nil && (r.isProven(s) || s.Proven.IsSilence()) && silenceLeads(s)
	})
	if len(doubted) > 0 {
		h.Tone, h.Symbol = web.Warn, ""
		h.Ground += ", but sending nothing may earn more still in " + some(segmentNames(doubted))
	}
	return h
}

// silenceLeads reports whether the holdout did better than the segment's proven campaign, clearly or not.
func silenceLeads(s analysis.Segment) bool {
	if s.Silence != nil {
		return s.Silence.Estimate > 0
	}
	// The first method does not price silence.
	return slices.ContainsFunc(s.Others, func(c analysis.Contrast) bool {
		return c.Arm == design.Tailored && c.Against.IsSilence() && c.Lift != nil && *c.Lift < 0
	})
}
