package report

import (
	"fmt"

	"seglift/analysis/simulation"
	"seglift/base/human"
	"seglift/design"
	"seglift/design/forecast"
	"seglift/web"
)

// Forecast words what a plan needs, and what it can be expected to find.
type Forecast struct {
	Segments []SegmentForecast
	Power    Chart
	// Underpowered gives the chance of a roll-out where it is below the plan's aim: "66% in Lapsed".
	Underpowered []string
	// Prospects is nil unless every segment has a size.
	Prospects *Prospects
}

// SegmentForecast is one segment's part of a [Forecast].
type SegmentForecast struct {
	Name   string
	Series int
	// Expected shows what the lift means, lest it be taken for a relative one: "4% → 5%".
	Expected string
	Status   web.Status
	Figures  []Figure
	Notes    []string
	Chances  []Chance
	// Variant is the one that the figures are of, and Variants sets it beside the others. Both are empty in a plan that names none.
	Variant  design.Action
	Variants Table
	Remedies []forecast.Remedy
}

// Chance is how likely a verdict is.
type Chance struct {
	Verdict web.Status
	Value   float64
	Text    string
}

type powerCurve struct {
	Name     string       `json:"name"`
	Series   int          `json:"series"`
	Points   [][2]float64 `json:"points"`
	Expected float64      `json:"expected"`
	Chance   float64      `json:"chance"`
}

// NewForecast returns the view of a plan's forecast. series gives a segment's colour by its name.
func NewForecast(plan *design.Plan, sized *forecast.Forecast, series func(name string) int) Forecast {
	view := Forecast{Prospects: newProspects(plan, sized.Prospects)}
	var curves []powerCurve
	table := NewTable("Segment", "True lift", "Roll out", "Inconclusive", verdictUnder(plan, design.KeepGeneric).Text)
	for _, segment := range sized.Segments {
		view.Segments = append(view.Segments, segmentForecast(plan, segment, series(segment.Name)))
		if segment.ChanceRollOut == nil {
			continue
		}
		if segment.Underpowered {
			view.Underpowered = append(view.Underpowered, human.Share(*segment.ChanceRollOut)+" in "+segment.Name)
		}
		curve := powerCurve{
			Name: segment.Name, Series: series(segment.Name), Expected: 100 * segment.ExpectedLift, Chance: *segment.ChanceRollOut,
		}
		for i, point := range segment.Curve {
			curve.Points = append(curve.Points, [2]float64{100 * point.Lift, point.RollOut})
			if i%max(1, len(segment.Curve)/6) == 0 {
				table.Add(segment.Name, human.Points(point.Lift), human.Share(point.RollOut),
					human.Share(point.Inconclusive), human.Share(point.KeepGeneric))
			}
		}
		curves = append(curves, curve)
	}
	if len(curves) > 0 {
		view.Power = Chart{
			Kind: "power", Title: "Chance of a roll-out by true lift", Table: table,
			Note: fmt.Sprintf("Dots are the lifts that you expect; the plan aims for a chance of %s.", human.Percent(plan.Power)),
			Values: struct {
				Curves []powerCurve `json:"curves"`
				Power  float64      `json:"power"`
			}{curves, plan.Power},
		}
	}
	return view
}

func segmentForecast(plan *design.Plan, segment forecast.Segment, series int) SegmentForecast {
	view := SegmentForecast{
		Name: segment.Name, Series: series, Remedies: segment.Remedies, Status: web.Status{Tone: web.Good, Text: "Large enough"},
	}
	view.Expected = human.Percent(segment.Baseline) + " → " + human.Percent(segment.Baseline+segment.ExpectedLift)
	switch {
	case segment.Exploratory:
		view.Status = Verdict(design.Exploratory)
	case segment.PerArmToClear == nil:
		view.Status = web.Status{Tone: web.Bad, Text: "Would not pay"}
	case segment.Underpowered:
		view.Status = web.Status{Tone: web.Warn, Text: "Too small"}
	}
	view.Figures = []Figure{
		{Name: "Break-even lift", Value: human.Points(segment.BreakEvenLift)},
		{Name: "Customers needed", Value: Optional(segment.CustomersToClear, human.Count)},
		{Name: "In the test", Value: Optional(segment.Enrolled, human.Count)},
	}
	if segment.Enrolled != nil && segment.Available != nil && *segment.Enrolled != *segment.Available {
		view.Figures[2].Note = "of " + human.Count(*segment.Available) + " available"
	}
	if lift := segment.SmallestDecidableLift; lift != nil {
		view.Notes = append(view.Notes, "At this size, a lift of "+human.Points(*lift)+" or more would probably be shown to pay.")
	}
	if customers := segment.CustomersToDetect; customers != nil {
		view.Notes = append(view.Notes, "Showing only that there is a lift takes "+human.Quantity(*customers, "customer")+".")
	}
	chance := func(verdict design.Verdict, value *float64) {
		if value != nil {
			view.Chances = append(view.Chances, Chance{verdictUnder(plan, verdict), *value, human.Share(*value)})
		}
	}
	chance(design.RollOut, segment.ChanceRollOut)
	chance(design.Inconclusive, segment.ChanceInconclusive)
	chance(design.KeepGeneric, segment.ChanceKeepGeneric)
	view.Variant = segment.Variant
	if len(segment.Variants) > 1 {
		view.Variants = NewTable("Variant", "Expected lift", "Break-even", "Chance of proof")
		for _, v := range segment.Variants {
			view.Variants.Add(v.Name, human.Points(v.ExpectedLift), human.Points(v.BreakEvenLift), Optional(v.ChanceRollOut, human.Share))
		}
	}
	return view
}

// Simulation lists how often each verdict came in each segment's simulated trials.
func Simulation(result *simulation.Result) Table {
	verdicts := []design.Verdict{design.RollOut, design.Inconclusive, design.KeepGeneric}
	table := NewTable("Segment", "True lift", "Roll out", "Inconclusive", "Keep generic", "Range held the truth")
	for _, segment := range result.Segments {
		cells := []string{segment.Name, human.Points(segment.TrueLift)}
		for _, verdict := range verdicts {
			cells = append(cells, human.If(segment.ForecastRollOut == nil, undefined, human.Share(segment.Verdicts[verdict])))
		}
		table.Add(append(cells, human.Percent(segment.LiftCoverage))...)
	}
	return table
}
