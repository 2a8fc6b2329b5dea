package design

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"seglift/base/human"
	"seglift/base/problem"
)

// SentEvent is the name of the events that make up the send log.
const SentEvent = "sent"

const (
	maxSends  = 1000
	sendsRule = "is how often the campaigns go out within the window, from 1 to 1,000"
)

// Validate reports every fault of the plan at once, each with its field: see [problem.All].
func (p *Plan) Validate() error {
	f := p.faults()
	return f.err()
}

func (p *Plan) faults() faults {
	var f faults
	f.require(p.Version == formatVersion, "version", "must be %d, or left out", formatVersion)
	f.name("name", p.Name, "a short name for the test")
	f.prose("hypothesis", p.Hypothesis)
	p.checkSlot(&f)
	p.checkTimes(&f)
	p.checkTrigger(&f)
	p.checkLevels(&f)
	p.checkMoney(&f)
	p.checkVariants(&f, "variants", p.Variants)
	p.checkEvents(&f)
	p.checkSizing(&f)
	p.checkVarianceReduction(&f)

	f.require(len(p.Segments) > 0, "segments", "is required: at least one segment to test, with its name, baseline and %s",
		problem.Setting("expected_lift"))
	f.require(len(p.Segments) <= MaxSegments, "segments", "a plan may have at most %s; merge some", human.Quantity(MaxSegments, "segment"))
	f.require(len(p.Untested) <= MaxSegments, "untested", "may name at most %s; merge some", human.Quantity(MaxSegments, "segment"))
	if len(p.Segments) > MaxSegments || len(p.Untested) > MaxSegments {
		return f
	}
	for i := range p.Segments {
		p.checkSegment(&f, i)
		p.checkSegmentMoney(&f, i)
		p.checkVariants(&f, segmentField(i, "variants"), p.Segments[i].Variants)
		p.checkCampaigns(&f, i)
	}
	if len(p.Segments) > 0 && p.checkVariantNames(&f) {
		compiled := p.Protocol()
		p.checkShares(&f, "arms", p.Arms, p.variantNames())
		for i := range p.Segments {
			p.checkArms(&f, compiled, i)
			p.checkOffers(&f, compiled, i)
		}
	}
	for i, name := range p.Untested {
		field := fmt.Sprintf("untested[%d]", i)
		f.name(field, name, "the name of a segment")
		f.require(p.SegmentIndex(name) < 0, field, "%q is also listed under segments; keep one of the two", name)
	}
	return f
}

func (p *Plan) checkTimes(f *faults) {
	f.sendTime(p.SendAt)
	f.require(p.Window != Span{}, "window", "is required: how long after the send a conversion counts, such as 14d")
	f.span("window", p.Window)
	_, known := loadZone(p.TimeZone)
	f.require(known, "time_zone",
		"%.60q is not a time zone; write its name with the capitals, as in UTC, Europe/Paris or America/New_York", p.TimeZone)
	f.require(p.Waves.Count >= 1 && p.Waves.Count <= MaxWaves, "waves.count", "must be between 1 and %d", MaxWaves)
	if p.Waves.Every != (Span{}) {
		f.span("waves.every", p.Waves.Every)
		f.require(p.Waves.Count != 1, "waves.count", "must be at least 2 for %s to mean anything",
			problem.Setting("waves.every").Called("a time between waves"))
		f.require(p.Waves.Every.ApproximateDays() >= p.Window.ApproximateDays(), "waves.every",
			"is shorter than the window, so a wave would go out before the look that could stop it; use %s or more", p.Window)
	}
}

func (p *Plan) checkLevels(f *faults) {
	f.fraction("alpha", p.Alpha)
	f.require(p.Alpha >= 1e-6 && p.Alpha <= 0.5, "alpha",
		"is the accepted chance of a false finding, above 0%% and at most 50%%; %v is usual", problem.Fraction(0.05))
	f.require(p.Rule == "" || p.Rule == Proven || p.Rule == BestBet, "rule", "%.40q is not a rule; use proven or best_bet", p.Rule)
	f.require(len(p.BuildsOn) <= MaxBuildsOn, "builds_on", "may name at most %d tests; keep the latest", MaxBuildsOn)
	f.fraction("power", p.Power)
	f.require(p.Power >= 0.5 && p.Power <= 0.9999, "power",
		"is the wanted chance of finding a real lift, from 50%% to 99.99%%; %v is usual", problem.Fraction(0.8))
}

func (p *Plan) checkMoney(f *faults) {
	_, err := currency.ParseISO(p.Currency)
	f.require(err == nil, "currency", "%.20q is not a currency code; use three letters, such as USD or EUR", p.Currency)
	f.margin("margin", p.Margin)
	f.amount("extra_cost", p.ExtraCost)
	f.amount("offer_cost", p.OfferCost)
	f.amount("generic_cost", p.GenericCost)
	f.require(p.Sends >= 0 && p.Sends <= maxSends, "sends", sendsRule)
	f.require(p.PlannedSends >= 1 && p.PlannedSends <= MaxCount, "planned_sends", "must be at least 1")

	var names []string
	for _, metric := range metrics {
		if metric.registrable {
			names = append(names, string(metric.Name))
		}
	}
	known := p.Metric.Traits().registrable
	f.require(known, "metric", "%.40q is not a metric; use %s", p.Metric, human.List(names, "or"))
	if known && p.Metric.InMoney() || p.MarginRate != 0 {
		f.marginRate("margin_rate", p.MarginRate, p.Metric)
	}
}

func (f *faults) margin(field string, value float64) {
	f.require(value >= 1/maxAmount, field, "must be given, and above 0: what one conversion earns on average")
	f.amount(field, value)
}

func (f *faults) marginRate(field string, value float64, metric Metric) {
	f.require(metric.InMoney() || !metric.Traits().registrable, field,
		"is used only by the profit metric; compare profit, or remove it")
	f.require(value > 0, field, "must be given for the profit metric: the share of an order's value that is margin, such as %v",
		problem.Fraction(0.35))
	if value != 1 {
		f.fraction(field, value)
	}
}

func (p *Plan) checkEvents(f *faults) {
	f.name("event", p.Event, "the name of the event that is a conversion")
	f.require(!strings.EqualFold(p.Event, SentEvent), "event",
		"%q is the send log; name the event that is a conversion, such as purchase", p.Event)
	f.require(len(p.Guardrails) <= MaxGuardrails, "guardrails",
		"a plan may have at most %d; keep those that could veto a campaign", MaxGuardrails)
	taken := []string{SentEvent, strings.ToLower(p.Event)}
	for i, guardrail := range p.Guardrails[:min(len(p.Guardrails), MaxGuardrails)] {
		field, event := fmt.Sprintf("guardrails[%d].", i), strings.ToLower(guardrail.Event)
		f.name(field+"event", guardrail.Event, "an event that must not become more common, such as unsubscribe")
		f.require(!slices.Contains(taken, event), field+"event",
			"%q is already the conversion, the send log or another guardrail; remove it", guardrail.Event)
		f.fraction(field+"tolerance", guardrail.Tolerance)
		taken = append(taken, event)
	}
}

func (p *Plan) checkSizing(f *faults) {
	f.require(p.SpendSpread >= 0 && p.SpendSpread <= MaxSpendSpread, "spend_spread",
		"is the standard deviation of a buyer's spend divided by its mean, from 0 to 10; 1 is usual")
	f.fraction("adjust_gain", p.AdjustGain)
	f.require(p.Adjust || len(p.Covariates) > 0 || p.AdjustGain == 0, "adjust_gain",
		"is gained only by regression adjustment; name %s, turn on %s, or remove it",
		problem.Setting("covariates"), problem.Setting("adjust").Called("adjustment for past behaviour"))
	f.optionalName("household", p.Household)
	f.require(p.HouseholdSize >= 1 && p.HouseholdSize <= 1000, "household_size", "must be between 1 and 1,000 customers")
	f.require(p.HouseholdCorrelation >= 0 && p.HouseholdCorrelation <= 1, "household_correlation",
		"must be between 0, for members who buy independently, and 1, for members who always buy together")
}

func (p *Plan) checkSegment(f *faults, i int) {
	s := &p.Segments[i]
	f.name(segmentField(i, "name"), s.Name, "the segment's name")
	f.require(p.SegmentIndex(s.Name) == i, segmentField(i, "name"), "%q is listed twice; keep one", s.Name)
	f.count(segmentField(i, "per_arm"), s.PerArm)
	f.count(segmentField(i, "size"), s.Size)

	f.fraction(segmentField(i, "baseline"), s.Baseline)
	f.require(s.ExpectedLift == 0 || s.ExpectedRelativeLift == 0, segmentField(i, "expected_relative_lift"), bothLifts)
}

func (p *Plan) checkSegmentMoney(f *faults, i int) {
	s := &p.Segments[i]
	f.amount(segmentField(i, "fixed_cost"), s.FixedCost)
	if s.Margin != nil {
		f.margin(segmentField(i, "margin"), *s.Margin)
	}
	if s.MarginRate != nil {
		f.marginRate(segmentField(i, "margin_rate"), *s.MarginRate, p.Metric)
	}
	if s.ExtraCost != nil {
		f.amount(segmentField(i, "extra_cost"), *s.ExtraCost)
	}
	if s.OfferCost != nil {
		f.amount(segmentField(i, "offer_cost"), *s.OfferCost)
	}
}

// CheckSegments compares the plan with the names of a segmentation's segments. Each of those
// must be tested or listed as untested, apart from noise, which is untested by default.
func (p *Protocol) CheckSegments(names []string) error {
	var f faults
	const absent = "the customers have no segment %q; theirs are %s"
	exists := func(name string) bool { return slices.Contains(names, name) || name == Newcomers && p.IsTriggered() }
	for i, s := range p.Segments {
		if !exists(s.Name) {
			f.require(false, segmentField(i, "name"), absent, s.Name, someOf(names))
		}
	}
	for i, name := range p.Untested {
		if !exists(name) {
			f.require(false, fmt.Sprintf("untested[%d]", i), absent, name, someOf(names))
		}
	}
	lacking := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return p.SegmentIndex(name) >= 0 || p.LeavesOut(name) })
	if len(lacking) > 0 {
		f.add(&problem.Error{Kind: problem.Invalid, Field: "segments", Message: fmt.Sprintf(
			"the plan lacks the customers' segment %s; add each to segments, or to untested to leave it out", someOf(lacking))})
	}
	return f.err()
}

// someOf quotes the first few names.
func someOf(names []string) string {
	const shown = 8
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, human.Count(len(names)-shown)+" more")
	}
	return human.List(quoted, "and")
}

// CheckSizable names the figures that a forecast needs and the plan lacks. Counted says that the segments' customers are at hand.
func (p *Protocol) CheckSizable(counted bool) error {
	var f faults
	for i, s := range p.Segments {
		f.require(s.Baseline >= 1e-9, segmentField(i, "baseline"),
			"is needed to size the test: the share of segment %q that converts under the generic campaign, above 0", s.Name)
		hasFixedCost := slices.ContainsFunc(s.Arms, func(arm Arm) bool { return arm.Costs.Fixed > 0 })
		if p.IsTriggered() {
			f.require(!hasFixedCost || s.Size > 0, segmentField(i, "entries_per_day"),
				"is needed to spread the fixed cost over those who enter")
			continue
		}
		f.require(!hasFixedCost || s.Size > 0 || counted, segmentField(i, "size"),
			"is needed to spread the fixed cost: the number of customers in segment %q", s.Name)
	}
	return f.err()
}
