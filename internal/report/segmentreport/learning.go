package segmentreport

import (
	"fmt"
	"math"
	"strings"

	"seglift/base/human"
	"seglift/cluster/policy"
	"seglift/cluster/segmentation"
	"seglift/design"
	"seglift/internal/report"
	"seglift/web"
)

// Learning is the view of what was learnt from a test, which a learnt segmentation's page, report and summary share.
// It gives money for each 1,000 customers and one send.
type Learning struct {
	Result *segmentation.Result
}

// Learning returns the view of what was learnt, or nil if the segments were not learnt from a test.
func (s Segmentation) Learning() *Learning {
	if s.Result.Learning == nil {
		return nil
	}
	return &Learning{s.Result}
}

const perThousand = 1000

// Gain words money for each customer as a signed amount for each 1,000.
func (l Learning) Gain(each float64) string {
	amount := math.Round(perThousand * each)
	if math.Abs(amount) < 10 {
		amount = math.Round(100*perThousand*each) / 100
	}
	return human.If(amount > 0, "+", "") + human.Money(amount+0, l.Result.Currency) // adding 0 turns -0 into 0
}

func (l Learning) interval(e policy.Estimate) string {
	if e.Low == e.High {
		return ""
	}
	return "likely " + l.Gain(e.Low) + " to " + l.Gain(e.High)
}

// Action words what a segment is to be given.
func (l Learning) Action(name string) string {
	switch name {
	case design.Holdout.String():
		return "nothing"
	case design.Generic.String(), design.Tailored.String():
		return "the " + name + " campaign"
	}
	return "“" + name + "”"
}

// Headline answers "does targeting pay?" in a sentence.
func (l Learning) Headline() report.Headline {
	r := l.Result
	single := "sending everyone " + l.Action(r.BestForAll)
	if r.BestForAll == design.Holdout.String() {
		single = "sending nothing"
	} else if r.Limited && r.BestForAll != r.Control {
		single = "sending " + l.Action(r.BestForAll) + " at random within the limit"
	}
	more := fmt.Sprintf("%s for each 1,000 customers over %s", l.Gain(r.GainOverBestForAll.Estimate), single)
	switch r.Finding {
	case policy.Pays:
		return headline(web.Good, "Targeting paid in this test", more)
	case policy.Promising:
		return headline(web.Warn, "Targeting may pay", "customers seem to differ, but the measured "+more+" could be chance")
	case policy.Rationed:
		return headline(web.Neutral, "The limit forces a choice", "these are the likeliest customers, but they did no better than "+single)
	}
	return headline(web.Neutral, "Targeting adds nothing", "no way was found to beat "+single)
}

// Advice says where the figures come from, and what to do next.
func (l Learning) Advice() string {
	r := l.Result
	source := fmt.Sprintf("Learnt from %s and %s in “%s”.",
		human.Quantity(r.Customers, "customer"), human.Quantity(r.Conversions, "conversion"), r.Test)
	if r.Finding == policy.AddsNothing {
		return source + " Smaller differences between customers may exist: a larger test, or other columns, could show them."
	}
	return source + " The gains were measured on customers that the learning did not see. " +
		"These segments are a hypothesis: confirm them in a new test before you roll them out."
}

// Figures are the gains, with their 95% intervals, and what they take.
func (l Learning) Figures() []report.Figure {
	r := l.Result
	control := human.If(r.Control == design.Holdout.String(), "sending nothing", l.Action(r.Control))
	figures := []report.Figure{{Name: "Over " + control, Value: l.Gain(r.Gain.Estimate), Note: l.interval(r.Gain)}}
	if r.Finding != policy.AddsNothing {
		figures = append(figures, report.Figure{
			Name: "Over the best single action", Value: l.Gain(r.GainOverBestForAll.Estimate), Note: l.interval(r.GainOverBestForAll),
		})
	}
	return append(figures,
		report.Figure{Name: "Get an offer", Value: human.Share(r.OfferShare), Note: human.If(r.Limited, "held back by the limit", "")},
		report.Figure{Name: "Extra spend", Value: strings.TrimPrefix(l.Gain(r.Spend), "+"), Note: "already taken off the gains"})
}

// Charts returns the gain curve and, if features matter, which.
func (l Learning) Charts() []report.Chart {
	r := l.Result
	curve := report.NewTable("Share given an offer", "Gain", "Low", "High")
	var points [][4]float64
	for _, p := range r.Curve {
		curve.Add(human.Share(p.Share), l.Gain(p.Gain.Estimate), l.Gain(p.Gain.Low), l.Gain(p.Gain.High))
		points = append(points, [4]float64{p.Share, perThousand * p.Gain.Estimate, perThousand * p.Gain.Low, perThousand * p.Gain.High})
	}
	charts := []report.Chart{{
		Kind: "gainCurve", Title: "Gain by share of customers contacted", Table: curve,
		Caption: "The most promising customers come first, each with their best offer. " +
			"The dashed line makes the same offers in a random order.",
		Values: struct {
			Points [][4]float64 `json:"points"`
			Share  float64      `json:"share"`
			Label  string       `json:"label"`
		}{points, r.OfferShare, "Gain for each 1,000 customers (" + strings.TrimSpace(human.CurrencySymbol(r.Currency)) + ")"},
	}}
	if len(r.Importance) == 0 {
		return charts
	}
	importance := report.NewTable("Column", "Share")
	for _, f := range r.Importance {
		importance.Add(f.Column, human.Share(f.Share))
	}
	return append(charts, report.Chart{
		Kind: "importance", Title: "What tells who responds", Table: importance, Values: r.Importance,
		Caption: "Each column's share of the differences in expected profit. It predicts the response, and need not cause it.",
	})
}
