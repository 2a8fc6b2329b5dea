package terminal

import "seglift/internal/report"

// actions writes what each segment is to get, and what each action is expected to earn there.
func (p *page) actions(view report.Readout) {
	choices := view.Choices()
	if choices == nil {
		return
	}
	chosen := [][]string{{"Segment", "Send", "Footing"}}
	bets := [][]string{{"Action", "Expected profit per " + view.Per(), "Chance of being best", ""}}
	for _, choice := range choices {
		chosen = append(chosen, []string{choice.Segment, choice.Send, choice.Footing.Text})
		for _, bet := range choice.Bets {
			bets = append(bets, []string{choice.Segment + ": " + bet.Title, bet.Total, bet.Chance, bet.Remark})
		}
	}
	p.line("")
	p.line("%s", view.RuleInWords())
	p.table(chosen)
	if len(bets) > 1 {
		p.table(bets)
	}
}
