// Package forecast says, before a test is run, how many customers it needs and how likely each verdict is.
package forecast

import (
	"cmp"
	"math"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/internal/numeric"
)

// Forecast says what a plan needs and what it can be expected to find.
type Forecast struct {
	Name     string `json:"name"`
	Currency string `json:"currency"`
	// Level is that of each variant's test in each segment.
	Level float64 `json:"level"`
	// Bounds are the critical values of z at that level, one for each look.
	Bounds []float64 `json:"bounds"`
	// ChanceFalseRollOut is the chance that some segment is rolled out when every true lift is exactly break-even.
	ChanceFalseRollOut float64   `json:"chance_false_roll_out"`
	Segments           []Segment `json:"segments"`
	// Prospects is nil unless every segment has a size, and some lift is expected.
	Prospects *Prospects        `json:"prospects"`
	Warnings  []problem.Warning `json:"warnings"`
	// Duration is nil unless the test is triggered.
	Duration *Duration `json:"duration,omitempty"`

	// sized collects the variants that have a size.
	sized []sizedVariant
}

// Segment is one segment's part of a [Forecast]. Its figures are those of the variant that is expected
// to earn most, and sizes per arm count the customers of that variant's arm.
type Segment struct {
	Name          string  `json:"name"`
	Exploratory   bool    `json:"exploratory"`
	Baseline      float64 `json:"baseline"`
	ExpectedLift  float64 `json:"expected_lift"`
	BreakEvenLift float64 `json:"break_even_lift"`
	// ExpectedProfit is per customer.
	ExpectedProfit float64 `json:"expected_profit"`
	// HouseholdSize is that of the average customer's household, and DesignEffect how many times larger that makes the sample.
	HouseholdSize float64 `json:"household_size"`
	DesignEffect  float64 `json:"design_effect"`

	// These tell the expected lift from none, and from break-even. They are nil when no size does.
	PerArmToDetect *int `json:"per_arm_to_detect"`
	PerArmToClear  *int `json:"per_arm_to_clear"`
	// The same two, over all arms together.
	CustomersToDetect *int `json:"customers_to_detect"`
	CustomersToClear  *int `json:"customers_to_clear"`
	// Available is the number of eligible customers, if known.
	Available *int `json:"available"`
	// EntryDays is how long CustomersToClear take to enter a triggered test, whose Available are those expected to enter.
	EntryDays *int `json:"entry_days_needed,omitempty"`

	// PerArm is the planned size: per_arm, or what the segment holds. When neither is known it
	// is the size to clear, or failing that to detect. Everything below is at this size.
	PerArm *int `json:"per_arm"`
	// Enrolled is the same over all arms together.
	Enrolled *int `json:"enrolled"`
	// ChanceDetect is that of a significant difference, if the expected lift is true.
	ChanceDetect *float64 `json:"chance_detect"`
	// The chances of the verdicts, if the expected lift is true. An exploratory segment has none.
	ChanceRollOut      *float64 `json:"chance_roll_out"`
	ChanceKeepGeneric  *float64 `json:"chance_keep_generic"`
	ChanceInconclusive *float64 `json:"chance_inconclusive"`
	// SmallestDecidableLift is the least true lift that ends in a roll-out with the plan's power.
	SmallestDecidableLift *float64     `json:"smallest_decidable_lift"`
	Underpowered          bool         `json:"underpowered"`
	Remedies              []Remedy     `json:"remedies"`
	Curve                 []CurvePoint `json:"curve"`

	// With several variants, Variant says whose figures those are, and Variants has each one's, under its name.
	Variant  design.Action `json:"variant,omitempty"`
	Variants []Segment     `json:"variants,omitempty"`
}

// CurvePoint gives the chances of the verdicts if this lift is the true one.
type CurvePoint struct {
	Lift         float64 `json:"lift"`
	RollOut      float64 `json:"roll_out"`
	KeepGeneric  float64 `json:"keep_generic"`
	Inconclusive float64 `json:"inconclusive"`
}

// New sizes a plan. headcounts, if not nil, has an entry for each of its segments, and
// replaces their stated sizes. The chances assume that no check fails and no guardrail is breached.
func New(plan *design.Plan, headcounts []design.Headcount) (*Forecast, error) {
	if err := plan.Validate(); err != nil {
		return nil, err
	}
	return Of(plan.Protocol(), headcounts)
}

// Of is [New] for a plan that is already compiled.
func Of(p *design.Protocol, headcounts []design.Headcount) (*Forecast, error) {
	if p.IsTriggered() {
		headcounts = nil // they count who could enter, and the plan says how many will
	}
	if err := p.CheckSizable(headcounts != nil); err != nil {
		return nil, err
	}
	f := &Forecast{
		Name: p.Plan.Name, Currency: p.Currency, Level: p.SegmentLevel(), Bounds: design.Bounds(p.SegmentLevel(), p.Waves.Count),
		Warnings: []problem.Warning{},
	}
	var leading []outlook
	for i := range p.Segments {
		counted, known := statedHeadcount(p, i), p.Segments[i].Size > 0
		if headcounts != nil {
			counted, known = headcounts[i], true
		}
		var enrolled *int
		if counted.DrawnIn != nil {
			enrolled = new(enrolledWithHouseholds(p, i, headcounts))
		}
		leading = append(leading, f.addSegment(p, i, counted, known, enrolled))
	}
	for i, o := range leading {
		f.adviseOnSegment(o, &f.Segments[i])
	}
	f.adviseOnPlan(p)
	if p.IsTriggered() {
		f.timeEntries(p)
	}
	f.Prospects = newProspects(p, f.sized)
	return f, nil
}

func statedHeadcount(p *design.Protocol, segment int) design.Headcount {
	counted := design.Headcount{Customers: p.Segments[segment].Size}
	if p.Household != "" {
		counted.Households = int(math.Round(float64(counted.Customers) / p.Plan.HouseholdSize))
		counted.Crowding = p.Plan.HouseholdSize
	}
	return counted
}

// addSegment forecasts each of a segment's variants, and returns the outlook of the one that is expected to earn most.
// enrolled is nil unless households that are drawn in other segments settle the segment's size.
func (f *Forecast) addSegment(p *design.Protocol, segment int, counted design.Headcount, known bool, enrolled *int) outlook {
	var outlooks []outlook
	var variants []Segment
	best := 0
	for i, arm := range p.Segments[segment].Variants() {
		outlooks = append(outlooks, newOutlook(p, segment, arm, counted))
		variants = append(variants, outlooks[i].needs(counted, known))
		if variants[i].ExpectedProfit > variants[best].ExpectedProfit {
			best = i
		}
	}
	if known {
		if _, err := p.RunLengths(segment, counted.Units(), counted.Customers); err != nil {
			f.warn("too_small", "%s.", human.Capitalized(problem.All(err)[0].Message))
		}
	}

	sizes := outlooks[best].plannedSizes(&variants[best])
	if enrolled != nil {
		sizes = design.Apportion(*enrolled, p.Segments[segment].Shares())
	}
	for i, o := range outlooks {
		if sizes == nil || sizes[o.arm] == 0 {
			continue
		}
		v := &variants[i]
		v.PerArm, v.Enrolled = &sizes[o.arm], new(numeric.Sum(sizes))
		v.computeChances(o)
		f.sized = append(f.sized, o.sized(v))
		if !v.Exploratory {
			// Variants share their control, so their errors tend to come together, and this is a little too high.
			f.ChanceFalseRollOut += (1 - f.ChanceFalseRollOut) * o.falseRollOut(*v.PerArm)
		}
	}
	s := variants[best]
	s.Name = p.Segments[segment].Name
	if p.HasVariants() {
		s.Variant, s.Variants = p.Actions[outlooks[best].arm], variants
	}
	f.Segments = append(f.Segments, s)
	return outlooks[best]
}

// needs fills in the part of a variant's forecast that does not depend on the planned size.
func (o outlook) needs(counted design.Headcount, known bool) Segment {
	planned := &o.protocol.Segments[o.segment]
	lift := planned.Arms[o.arm].ExpectedLift
	s := Segment{
		Name: string(planned.Arms[o.arm].Name), Exploratory: planned.Exploratory, Baseline: o.baseline, ExpectedLift: lift,
		BreakEvenLift: o.economics.BreakEven(o.baseline), ExpectedProfit: o.profit(lift).Value,
		HouseholdSize: max(counted.Crowding, 1), DesignEffect: o.designEffect, Remedies: []Remedy{}, Curve: []CurvePoint{},
		PerArmToDetect: o.costless().sampleFor(lift),
	}
	if s.ExpectedProfit > 0 {
		s.PerArmToClear = o.sampleFor(lift)
	}
	s.CustomersToDetect, s.CustomersToClear = o.allArms(s.PerArmToDetect), o.allArms(s.PerArmToClear)
	if known {
		s.Available = &counted.Customers
	}
	return s
}

// allArms returns how many customers the segment enrols when the variant's arm has so many.
func (o outlook) allArms(perArm *int) *int {
	if perArm == nil {
		return nil
	}
	return new(numeric.Sum(o.protocol.Segments[o.segment].Following(o.arm, *perArm)))
}

// plannedSizes returns the size of each arm, or nil if nothing settles it. See [Segment.PerArm].
func (o outlook) plannedSizes(needs *Segment) []int {
	planned := &o.protocol.Segments[o.segment]
	stated, needed := planned.Following(planned.Variants()[0], planned.PerArm), cmp.Or(needs.PerArmToClear, needs.PerArmToDetect)
	switch {
	case planned.PerArm > 0 && (needs.Available == nil || numeric.Sum(stated) <= *needs.Available):
		return stated
	case needs.Available != nil:
		return design.Apportion(*needs.Available, planned.Shares())
	case needed != nil:
		return planned.Following(o.arm, *needed)
	default:
		return nil
	}
}

func (s *Segment) computeChances(o outlook) {
	detect := o.costless().chances(s.ExpectedLift, *s.PerArm)
	s.ChanceDetect = new(min(detect.above+detect.below, 1))
	if !s.Exploratory {
		c := o.chances(s.ExpectedLift, *s.PerArm)
		s.ChanceRollOut, s.ChanceKeepGeneric, s.ChanceInconclusive = &c.above, &c.below, new(c.inconclusive())
	}

	widest := max(s.ExpectedLift, s.BreakEvenLift)
	if lift, ok := o.liftFor(o.protocol.Power, *s.PerArm); ok {
		s.SmallestDecidableLift = &lift
		widest = max(widest, lift)
	}
	const steps = 30
	lo, hi := min(s.ExpectedLift, 0), min(1.5*widest, 1-s.Baseline)
	for step := range steps + 1 {
		lift := lo + (hi-lo)*float64(step)/steps
		c := o.chances(lift, *s.PerArm)
		s.Curve = append(s.Curve, CurvePoint{lift, c.above, c.below, c.inconclusive()})
	}
}
