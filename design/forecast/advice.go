package forecast

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/internal/numeric"
)

// Remedy is one way out for an under-powered segment.
type Remedy struct {
	// Kind is larger_sample, merge, fewer_variants, best_bet or exploratory.
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

const (
	// powerSlack is how far under the plan's power a segment may fall unremarked: the sizes are approximations too.
	powerSlack = 0.02
	// falseRollOutSlack is how far over alpha/2 the chance of a false roll-out may be unremarked.
	falseRollOutSlack = 0.003
)

func (f *Forecast) warn(code, format string, args ...any) {
	f.Warnings = append(f.Warnings, problem.Warningf(code, format, args...))
}

func (f *Forecast) adviseOnSegment(o outlook, s *Segment) {
	subject := fmt.Sprintf("Segment %q", s.Name)
	if s.Variant != "" {
		subject = fmt.Sprintf("In segment %q, %s", s.Name, s.Variant)
	}
	f.questionLifts(o.protocol, o.segment)
	if s.Exploratory || s.ChanceRollOut != nil && *s.ChanceRollOut >= o.protocol.Power-powerSlack {
		return
	}
	s.Underpowered = true
	switch {
	case s.PerArmToClear != nil && s.PerArm != nil:
		var advice string
		s.Remedies, advice = f.sampleRemedies(o, s)
		f.warn("underpowered", "%s ends in a roll-out only %s of the time at %s per arm, even if its expected lift is true. %s",
			subject, wholePercent(*s.ChanceRollOut), human.Count(*s.PerArm), advice)
	case s.ExpectedLift == 0:
		s.Underpowered = false
		f.warn("unsized", "%s breaks even at a lift of %s. To see whether the test is large enough, say what lift you hope for.",
			subject, human.Points(s.BreakEvenLift))
		return
	case s.PerArmToClear == nil:
		f.warn("below_break_even", "%s expects a lift of %s, which does not exceed its break-even lift of %s, "+
			"so no sample can show that tailoring pays. Lower the cost, or make the segment exploratory.",
			subject, human.Points(s.ExpectedLift), human.Points(s.BreakEvenLift))
	}
	exploratory := "Make it exploratory: it is still measured, but gets no verdict."
	if o.protocol.Confirmatory() > 1 {
		exploratory += " The other segments then need fewer customers."
	}
	s.Remedies = append(s.Remedies, Remedy{"exploratory", exploratory})
}

// questionLifts warns of a difference of rates that was probably meant as a share of the baseline: one that more than doubles
// the rate, and is large enough to pass for a relative lift.
func (f *Forecast) questionLifts(p *design.Protocol, segment int) {
	planned := &p.Plan.Segments[segment]
	for _, v := range p.Plan.VariantsOf(planned) {
		lift := *cmp.Or(v.ExpectedLift, &planned.ExpectedLift)
		if v.ExpectedRelativeLift == nil && lift > planned.Baseline && lift >= 0.05 {
			f.warn("large_lift", "Segment %q expects its rate to go from %s to %s, which is %s more. "+
				"If you mean %s more, state that as the %s.",
				planned.Name, human.Percent(planned.Baseline), human.Percent(planned.Baseline+lift), wholePercent(lift/planned.Baseline),
				human.Percent(lift), problem.Setting("expected_relative_lift"))
			return
		}
	}
}

// sampleRemedies returns the ways to a large enough sample that the customers can supply, and a sentence on what is needed.
func (f *Forecast) sampleRemedies(o outlook, s *Segment) (remedies []Remedy, advice string) {
	// With small counts or a skewed profit, the formula's size can fall short of the power.
	perArm := max(*s.PerArmToClear, *s.PerArm)
	for perArm < design.MaxCount && o.chances(s.ExpectedLift, perArm).above < o.protocol.Power-powerSlack {
		perArm += 1 + perArm/20
	}
	planned := &o.protocol.Segments[o.segment]
	sizes, deciding := planned.Following(o.arm, perArm), 0
	for _, arm := range planned.Deciding() {
		deciding += sizes[arm]
	}
	size := fmt.Sprintf("%s per arm, %s in all", human.Count(sizes[planned.Variants()[0]]), human.Quantity(numeric.Sum(sizes), "customer"))
	if perDay := o.protocol.Plan.Segments[o.segment].EntriesPerDay; perDay > 0 {
		advice = fmt.Sprintf("It needs %s: let them enter for %s.", size, human.Quantity(daysToEnter(numeric.Sum(sizes), perDay), "day"))
		return []Remedy{{"larger_sample", advice}}, advice
	}
	if s.Available == nil || numeric.Sum(sizes) <= *s.Available {
		advice = "Enrol " + size + "."
		return []Remedy{{"larger_sample", advice}}, advice
	}

	remedies, advice = []Remedy{}, fmt.Sprintf("It needs %s, and has %s.", size, human.Count(*s.Available))
	if deciding <= *s.Available {
		remedies = append(remedies, Remedy{"larger_sample", advice + " Shrink the arms that get no verdict, such as the holdout."})
	}
	if lacking := numeric.Sum(sizes) - *s.Available; f.othersCouldSupply(s, lacking) {
		remedies = append(remedies, Remedy{"merge",
			fmt.Sprintf("Merge it with similar segments of at least %s, and write one campaign for them all.",
				human.Quantity(lacking, "customer"))})
	}
	if len(planned.Variants()) > 1 {
		remedies = append(remedies, Remedy{"fewer_variants", "Test fewer variants: each then gets more customers, and a narrower range."})
	}
	if o.protocol.Rule != design.BestBet {
		remedies = append(remedies, Remedy{"best_bet", "Register the best bet as the rule: it proves nothing, but decides at any size."})
	}
	return remedies, advice
}

// othersCouldSupply reports whether the segments besides this one are known to hold that many customers.
func (f *Forecast) othersCouldSupply(s *Segment, customers int) bool {
	for _, other := range f.Segments {
		if other.Name != s.Name && other.Available != nil {
			customers -= *other.Available
		}
	}
	return customers <= 0
}

func (f *Forecast) adviseOnPlan(p *design.Protocol) {
	if !slices.ContainsFunc(p.Segments, func(s design.SegmentProtocol) bool { return !s.Exploratory }) {
		f.warn("all_exploratory",
			"Every segment is exploratory, so only the pooled lift gets a decision. Make confirmatory the segments that you want one for.")
	}
	if p.Silent(p.Control) && slices.ContainsFunc(p.Guardrails, func(g design.Guardrail) bool { return g.Tolerance == 0 }) {
		f.warn("guardrail_against_silence", "With no generic arm, guardrails compare each variant with customers who are sent nothing, "+
			"and who hardly ever unsubscribe or complain. A tolerance of 0 then vetoes nearly any campaign. "+
			"Set it to the rate that you accept.")
	}
	if f.ChanceFalseRollOut > p.Alpha/2+falseRollOutSlack {
		remedy := "Enrol more customers."
		for _, s := range p.Segments {
			for _, arm := range s.Variants() {
				if s.Arms[p.Control].Share < s.Arms[arm].Share {
					remedy = fmt.Sprintf("Make the %s arm as large as the %s one.", p.Actions[p.Control], p.Actions[arm])
				}
			}
		}
		f.warn("false_roll_out",
			"If every segment only broke even, this design would still roll one out %s of the time, rather than %s. %s",
			human.Percent(math.Round(1000*f.ChanceFalseRollOut)/1000), human.Percent(p.Alpha/2), remedy)
	}
}

func wholePercent(chance float64) string { return human.Percent(math.Round(100*chance) / 100) }
