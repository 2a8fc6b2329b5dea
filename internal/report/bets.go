package report

import (
	"fmt"
	"slices"

	"seglift/analysis"
	"seglift/design"
	"seglift/web"
)

// bets reports whether the segments' actions are their best bets.
func (r Readout) bets() bool {
	return r.Decision != nil && r.Decision.Rule == design.BestBet &&
		slices.ContainsFunc(r.Segments, func(s analysis.Segment) bool { return s.BestBet != "" })
}

// expected is what some segments are expected to earn from an action each, over the control.
func expected(segments []analysis.Segment, actionOf func(analysis.Segment) design.Action) (total float64) {
	for _, s := range segments {
		for _, bet := range s.Bets {
			if bet.Action == actionOf(s) {
				total += bet.Profit * float64(s.Customers)
			}
		}
	}
	return total
}

// betHeadline opens a readout whose rule is the best bet, and in which some segment leaves the control.
func (r Readout) betHeadline() Headline {
	departing := r.segmentsWhere(r.departs)
	proven := segmentNames(r.segmentsWhere(r.isProven))
	unproven := segmentNames(slices.DeleteFunc(slices.Clone(departing), r.isProven))
	status := web.Status{Tone: web.Info, Symbol: "compass"}
	footing := "it is proven to pay for " + some(proven) + ", and only a bet for " + some(unproven)
	switch {
	case unproven == nil:
		status, footing = Verdict(design.RollOut), "it is proven to pay"
	case proven == nil:
		footing = "it is a bet, and not proven"
	}
	status.Text = "Send " + offers(departing, func(s analysis.Segment) string { return sent(s.Action) })
	return r.doubtingSilence(Headline{status, fmt.Sprintf("this is expected to earn about %s more per %s than %s; %s",
		r.money(roughly(expected(departing, r.ChosenAction))), r.Per(), r.control(), footing)})
}

// Wager says where the best bet differs from the plan's rule, and what following it is expected to add.
func (r Readout) Wager() string {
	differing := r.segmentsWhere(func(s analysis.Segment) bool { return s.BestBet != "" && s.BestBet != s.Action })
	if len(differing) == 0 || r.Invalid() {
		return ""
	}
	gain := expected(differing, func(s analysis.Segment) design.Action { return s.BestBet }) - expected(differing, r.ChosenAction)
	return fmt.Sprintf("The best bet, which is not proven, is to send %s. That is expected to add about %s per %s.",
		offers(differing, func(s analysis.Segment) string { return sent(s.BestBet) }), r.money(roughly(gain)), r.Per())
}

// roughly keeps three digits of an amount that is only expected.
func roughly(amount float64) float64 { return rounded(analysis.Interval{Estimate: amount}).Estimate }
