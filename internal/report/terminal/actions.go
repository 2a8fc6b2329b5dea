package terminal

import (
	"slices"

	"seglift/analysis"
	"seglift/base/human"
	"seglift/design"
)

// bets writes what each action is expected to earn in each segment, beside what is proven.
func (p *page) bets(r *analysis.Readout) {
	if !slices.ContainsFunc(r.Segments, func(s analysis.Segment) bool { return s.Bets != nil }) {
		return
	}
	rows := [][]string{{"Segment", "Send", "Proven", "Best bet", "Chance that it is best", "Expected profit each"}}
	for _, s := range r.Segments {
		row := []string{s.Name, actionName(s.Action), actionName(s.Proven), none, none, none}
		for _, bet := range s.Bets {
			if bet.Action == s.BestBet {
				row = append(row[:3], actionName(bet.Action), chance(bet.ChanceBest), human.Money(bet.Profit, r.Plan.Currency))
			}
		}
		rows = append(rows, row)
	}
	p.line("")
	p.line("What to send, by the plan's rule (%s). A best bet is expected to earn most, and is not proof.", r.Decision.Rule)
	p.table(rows)
}

func actionName(action design.Action) string {
	if action == design.Holdout {
		return "nothing"
	}
	return string(action)
}
