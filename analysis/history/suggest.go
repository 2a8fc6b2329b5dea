package history

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat"

	"seglift/design"
)

// Suggestion is a value for one field of a plan.
type Suggestion struct {
	Field string `json:"field" enum:"baseline,expected_lift,margin,spend_spread,adjust_gain"`
	// Segment and Variant say whose field it is, if not the plan's own.
	Segment string        `json:"segment,omitempty"`
	Variant design.Action `json:"variant,omitempty"`
	Value   float64       `json:"value"`
	// Stated says that the plan has a value of its own there.
	Stated bool `json:"stated"`

	set func(float64)
}

// Apply writes the value into the plan that it was suggested for.
func (s Suggestion) Apply() { s.set(s.Value) }

func rounded(x float64, decimals int) float64 {
	return math.Round(x*math.Pow10(decimals)) / math.Pow10(decimals)
}

func into(field *float64) func(float64) { return func(value float64) { *field = value } }

// Suggest lists what the figures say of a plan's fields.
func (f *Figures) Suggest(plan *design.Plan) (all []Suggestion) {
	add := func(s Suggestion) {
		if s.Value > 0 {
			all = append(all, s)
		}
	}
	for i := range plan.Segments {
		s := &plan.Segments[i]
		name := s.Name
		if _, unplaced := f.Baselines[""]; unplaced && len(plan.Segments)+len(plan.Untested) == 1 {
			name = ""
		}
		add(Suggestion{Field: "baseline", Segment: s.Name, Value: rounded(f.Baselines[name], 4), Stated: s.Baseline != 0, set: into(&s.Baseline)})
		// Only under the profit metric does a plan say how much of an order is margin.
		if plan.Metric.InMoney() && len(plan.Segments) > 1 {
			marginRate := *cmp.Or(s.MarginRate, &plan.MarginRate)
			add(Suggestion{Field: "margin", Segment: s.Name, Value: rounded(f.Spend[name]*marginRate, 2), Stated: s.Margin != nil,
				set: func(margin float64) { s.Margin = &margin }})
		}
	}
	add(Suggestion{Field: "margin", Value: rounded(f.SpendPerBuyer*plan.MarginRate, 2), Stated: plan.Margin != 0, set: into(&plan.Margin)})
	if plan.Metric.InMoney() {
		add(Suggestion{Field: "spend_spread", Value: min(rounded(f.SpendSpread, 2), design.MaxSpendSpread),
			Stated: plan.SpendSpread != design.Defaults().SpendSpread, set: into(&plan.SpendSpread)})
	}
	// Rounded down, since a gain that does not come leaves the test too small.
	const mostGain = 0.9
	add(Suggestion{Field: "adjust_gain", Value: min(math.Floor(100*f.AdjustGain)/100, mostGain), Stated: plan.AdjustGain != 0,
		set: into(&plan.AdjustGain)})
	return all
}

// Suggest lists the lifts that a plan could expect. A variant of the whole plan has one, the mean of its segments'.
func (l Lifts) Suggest(plan *design.Plan) (all []Suggestion) {
	ofVariant := func(segment string, v *design.Offer, lift float64, statedAbove bool) {
		all = append(all, Suggestion{
			Field: "expected_lift", Segment: segment, Variant: v.Name, Value: rounded(lift, 4),
			Stated: statedAbove || v.ExpectedLift != nil || v.ExpectedRelativeLift != nil,
			set:    func(lift float64) { v.ExpectedLift, v.ExpectedRelativeLift = &lift, nil },
		})
	}
	shared, someStated := map[design.Action][]float64{}, false
	for i := range plan.Segments {
		s := &plan.Segments[i]
		stated := s.ExpectedLift != 0 || s.ExpectedRelativeLift != 0
		for j := range s.Variants {
			if lift, known := l[s.Variants[j].Name][s.Name]; known {
				ofVariant(s.Name, &s.Variants[j], lift, stated)
			}
		}
		if len(s.Variants) > 0 {
			continue
		}
		someStated = someStated || stated
		for variant, bySegment := range l {
			if lift, known := bySegment[s.Name]; known {
				shared[variant] = append(shared[variant], lift)
			}
		}
		if lift, known := l[design.Tailored][s.Name]; known && len(plan.Variants) == 0 {
			all = append(all, Suggestion{Field: "expected_lift", Segment: s.Name, Value: rounded(lift, 4), Stated: stated,
				set: func(lift float64) { s.ExpectedLift, s.ExpectedRelativeLift = lift, 0 }})
		}
	}
	for i := range plan.Variants {
		if lifts := shared[plan.Variants[i].Name]; lifts != nil {
			ofVariant("", &plan.Variants[i], stat.Mean(lifts, nil), someStated)
		}
	}
	return all
}
