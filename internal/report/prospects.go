package report

import (
	"cmp"
	"fmt"
	"math"

	"seglift/base/human"
	"seglift/design"
	"seglift/design/forecast"
	"seglift/internal/report/wording"
)

// Prospects words what each rule can be expected to earn and to risk, and the power of the test over all segments.
type Prospects struct {
	Rules Table
	Notes []string
}

var ruleTitles = map[design.Rule]string{design.Proven: "Only what is proven", design.BestBet: "The best bet"}

func newProspects(plan *design.Plan, prospects *forecast.Prospects) *Prospects {
	if prospects == nil {
		return nil
	}
	money := func(amount float64) string { return human.Money(math.Round(roughly(amount)), plan.Currency) }
	view := &Prospects{Rules: NewTable("Rule", "Earns, if the lifts are true", "Loses, if there are none")}
	for _, rule := range prospects.Rules {
		chosen := human.If(rule.Rule == cmp.Or(plan.Rule, design.Proven), " (chosen)", "")
		view.Rules.Add(ruleTitles[rule.Rule]+chosen, money(rule.Earns), money(rule.Risks))
	}
	view.Notes = []string{
		"These are averages for each window like the test’s. Knowing the truth would earn " + money(prospects.Possible) + ".",
	}
	for _, pooled := range prospects.Pooled {
		view.Notes = append(view.Notes,
			fmt.Sprintf("Over all segments, %s is told from no lift %s of the time, and shown to pay %s of the time.",
				wording.Subject(pooled.Variant), human.Share(pooled.ChanceDetect), human.Share(pooled.ChanceRollOut)))
	}
	return view
}
