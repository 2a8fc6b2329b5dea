package forecast

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"seglift/design"
	"seglift/design/bet"
	"seglift/design/internal/numeric"
	"seglift/design/internal/sequential"
)

// Prospects is what a test's segments can be expected to yield together. Amounts are for all eligible customers, in one window
// after the test, over giving everyone the control. They come from the normal approximation, and leave silence out.
type Prospects struct {
	// Possible is what the best actions earn, if the expected lifts are true.
	Possible float64        `json:"possible"`
	Rules    []RuleProspect `json:"rules"`
	// Pooled has an entry for each variant.
	Pooled []PooledProspect `json:"pooled"`
}

// RuleProspect is what following one rule comes to, on average over the ways in which the test could end.
type RuleProspect struct {
	Rule design.Rule `json:"rule"`
	// Earns is its profit if the expected lifts are true, and Risks its loss if no variant lifts anything.
	Earns float64 `json:"earns"`
	Risks float64 `json:"risks"`
}

// PooledProspect is the power of one variant's test over all segments, if the expected lifts are true.
type PooledProspect struct {
	Variant       design.Action `json:"variant"`
	ChanceDetect  float64       `json:"chance_detect"`
	ChanceRollOut float64       `json:"chance_roll_out"`
}

// sizedVariant is one variant in one segment, at the size that is planned.
type sizedVariant struct {
	outlook
	lift, perArm, customers float64
}

// sized returns the variant as its forecast has it.
func (o outlook) sized(s *Segment) sizedVariant {
	return sizedVariant{o, s.ExpectedLift, float64(*s.PerArm), float64(*cmp.Or(s.Available, s.Enrolled))}
}

// newProspects takes the variants that have a size, segment by segment.
func newProspects(p *design.Protocol, variants []sizedVariant) *Prospects {
	planned := 0
	for _, s := range p.Segments {
		planned += len(s.Variants())
	}
	if len(variants) < planned || !slices.ContainsFunc(variants, func(v sizedVariant) bool { return v.lift != 0 }) {
		return nil
	}
	expected := tryRules(p, variants, func(v sizedVariant) float64 { return v.lift })
	without := tryRules(p, variants, func(sizedVariant) float64 { return 0 })
	prospects := &Prospects{Possible: expected.possible, Rules: []RuleProspect{
		{design.Proven, expected.proven, 0 - without.proven}, {design.BestBet, expected.bestBet, 0 - without.bestBet},
	}}
	test := sequential.For(p.PooledLevel(), p.Waves.Count)
	for arm := range p.VariantCount() {
		var lift, profit design.Mean
		for _, v := range variants {
			if v.arm == arm {
				lift, profit = v.addTo(lift, v.costless().profit(v.lift)), v.addTo(profit, v.profit(v.lift))
			}
		}
		drift := func(m design.Mean) float64 { return m.Value / math.Sqrt(m.Variance) }
		detect := min(test.Power(drift(lift))+test.Power(-drift(lift)), 1)
		prospects.Pooled = append(prospects.Pooled, PooledProspect{p.Actions[arm], detect, test.Power(drift(profit))})
	}
	return prospects
}

// addTo adds to a total, over all eligible customers, an amount for each customer as [outlook.profit] gives it.
func (v sizedVariant) addTo(total, each design.Mean) design.Mean {
	return design.Mean{
		Value:    total.Value + v.customers*each.Value,
		Variance: total.Variance + v.customers*v.customers*each.Variance/v.perArm,
	}
}

type earnings struct{ possible, proven, bestBet float64 }

// ruleTrial is one made-up test. Its estimates are of lifts in conversion, as noisy as the profit that they stand for.
type ruleTrial struct {
	protocol *design.Protocol
	variants []sizedVariant
	// truths hold the true lifts with the variances of their estimates, and profits what those lifts earn.
	truths, estimates []bet.Effect
	profits           []float64
}

// tryRules follows both rules through made-up tests, always the same ones, and returns what they earn on average.
func tryRules(p *design.Protocol, variants []sizedVariant, liftOf func(sizedVariant) float64) (mean earnings) {
	t := ruleTrial{protocol: p, variants: variants, estimates: make([]bet.Effect, len(variants))}
	for _, v := range variants {
		profit, worth := v.profit(liftOf(v)), v.economics.Margin-v.economics.OfferCost
		variance, controlsPart := profit.Variance/v.perArm/(worth*worth), 1/(1+v.controlPerVariant())
		t.truths = append(t.truths, bet.Effect{Mean: liftOf(v), Own: variance * (1 - controlsPart), Shared: variance * controlsPart})
		t.profits = append(t.profits, profit.Value)
	}
	// The totals of many segments vary little, and need fewer trials.
	trials, random := max(2000/len(variants), 10), rand.New(rand.NewPCG(1, 1))
	bound := p.Critical(p.SegmentLevel(), p.Waves.Count-1)
	for range trials {
		t.draw(random)
		mean.proven += t.follow(t.estimates, bound) / float64(trials)
		mean.bestBet += t.follow(t.pool(), 0) / float64(trials)
	}
	mean.possible = t.follow(t.truths, 0)
	return mean
}

func (t *ruleTrial) draw(random *rand.Rand) {
	control := 0.0
	for i, truth := range t.truths {
		if i == 0 || t.variants[i].segment != t.variants[i-1].segment {
			control = random.NormFloat64()
		}
		t.estimates[i] = truth
		t.estimates[i].Mean += math.Sqrt(truth.Own)*random.NormFloat64() + math.Sqrt(truth.Shared)*control
	}
}

func (t *ruleTrial) pool() []bet.Effect {
	posteriors := make([]bet.Effect, len(t.variants))
	for arm := range t.protocol.VariantCount() {
		var places []int
		var estimates []bet.Effect
		base := 0.0
		for i, v := range t.variants {
			if v.arm == arm {
				places, estimates, base = append(places, i), append(estimates, t.estimates[i]), base+v.baseline+t.truths[i].Mean/2
			}
		}
		for n, posterior := range bet.Pool(estimates, base/float64(len(places))) {
			posteriors[places[n]] = posterior
		}
	}
	return posteriors
}

// follow gives each segment the variant that seems to earn most, among those that seem to clear break-even by so many standard
// errors, and returns what that truly earns. An exploratory segment can prove nothing.
func (t *ruleTrial) follow(beliefs []bet.Effect, bound float64) float64 {
	seems, earns := make([]float64, len(t.protocol.Segments)), make([]float64, len(t.protocol.Segments))
	for i, v := range t.variants {
		gap := beliefs[i].Mean - v.economics.BreakEven(v.baseline)
		profit := gap * (v.economics.Margin - v.economics.OfferCost)
		clears := gap > bound*math.Sqrt(beliefs[i].Variance()) && (bound == 0 || !t.protocol.Segments[v.segment].Exploratory)
		if clears && profit > seems[v.segment] {
			seems[v.segment], earns[v.segment] = profit, t.profits[i]*v.customers
		}
	}
	return numeric.Sum(earns)
}
