package simulation

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/estimate"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/forecast"
	"seglift/table"
)

// world is the truth from which trials are drawn.
type world struct {
	Config
	// protocol expects the true lifts, and states every segment's size.
	protocol *design.Protocol
	forecast *forecast.Forecast
	// warnings are those of the plan as it was given.
	warnings []problem.Warning
	segments []segment
	// pooled is by arm.
	pooled []truth
	// people is set when the analysis needs each customer, and counts will not do.
	people *people
}

type segment struct {
	arms  []arm
	spend distuv.LogNormal
	// leading is the variant that truly earns most.
	leading int
}

type arm struct {
	truth
	economics design.Economics
	rate      float64
	sizes     []int // by wave
}

// truth is what a comparison estimates: the lift in the metric's units, and the profit per customer.
type truth struct{ lift, profit float64 }

// sampler draws one trial. It may reuse its memory, so each goroutine needs its own.
type sampler func(context.Context, *rand.Rand) (*estimate.Summary, error)

func (w *world) sampler() sampler {
	if w.people != nil {
		return w.people.sampler(w)
	}
	return w.drawCounts
}

func newWorld(plan *design.Plan, headcounts []design.Headcount, c Config) (*world, error) {
	sized, err := forecast.New(plan, headcounts)
	if err != nil {
		return nil, err
	}
	p := plan.Protocol()
	w := &world{Config: c, protocol: p, warnings: sized.Warnings}
	enrolled := 0
	for i, s := range sized.Segments {
		if err := w.settle(i, s); err != nil {
			return nil, err
		}
		w.segments = append(w.segments, newSegment(p, i, *s.Enrolled))
		enrolled += *s.Enrolled
	}
	w.forecast, err = forecast.Of(p, headcounts)
	if err != nil {
		return nil, err
	}
	for arm := range p.Actions {
		w.pooled = append(w.pooled, w.pool(arm))
	}

	crowded := slices.ContainsFunc(sized.Segments, func(s forecast.Segment) bool { return s.HouseholdSize > 1 })
	hasHouseholds := crowded || p.Household != ""
	if (hasHouseholds || p.Adjusts() || p.Metric().InMoney()) && enrolled > table.MaxCustomers {
		return nil, problem.TooLarge.Errorf("each trial would draw %s one by one, over the limit of %s; set a smaller per_arm",
			human.Quantity(enrolled, "customer"), human.Count(table.MaxCustomers))
	}
	if hasHouseholds || p.Adjusts() {
		w.people = newPeople(w, hasHouseholds)
	}
	return w, nil
}

// forecastsOf returns the forecast of each of a segment's variants.
func forecastsOf(s forecast.Segment) []forecast.Segment {
	if s.Variants == nil {
		return []forecast.Segment{s}
	}
	return s.Variants
}

// settle writes a segment's size and true lifts into the protocol.
func (w *world) settle(i int, sized forecast.Segment) error {
	s, forecasts := &w.protocol.Segments[i], forecastsOf(sized)
	if slices.ContainsFunc(forecasts, func(v forecast.Segment) bool { return v.PerArm == nil }) || *sized.Enrolled > 1e9 {
		return problem.Fieldf(fmt.Sprintf("segments[%d].per_arm", i),
			"is needed to simulate %q, whose size does not follow from its expected lift", s.Name)
	}
	s.PerArm, s.Size = *forecasts[0].PerArm, *cmp.Or(sized.Available, sized.Enrolled)
	for n, variant := range s.Variants() {
		lift := &s.Arms[variant].ExpectedLift
		switch w.Truth {
		case BreakEven:
			*lift = forecasts[n].BreakEvenLift
		case None:
			*lift = 0
		}
		if s.Baseline+*lift > 1 {
			return problem.Fieldf(fmt.Sprintf("segments[%d]", i),
				"cannot break even, even if everyone converts; lower the costs of %q", s.Name)
		}
	}
	return nil
}

// newSegment gives the arms that are no variants the baseline.
func newSegment(p *design.Protocol, i, enrolled int) segment {
	planned := &p.Segments[i]
	s := segment{leading: planned.Variants()[0]}
	for number, size := range design.Apportion(enrolled, planned.Shares()) {
		lift := planned.Arms[number].ExpectedLift
		a := arm{economics: p.Economics(i, number, planned.Size), rate: planned.Baseline + lift}
		a.sizes = design.Apportion(size, slices.Repeat([]float64{1}, p.Waves.Count))
		a.truth = truth{lift, a.economics.Profit(design.Mean{Value: a.rate}, design.Mean{Value: planned.Baseline}).Value}
		if p.Metric().InMoney() {
			a.lift = a.profit
		}
		s.arms = append(s.arms, a)
	}
	for _, variant := range planned.Variants() {
		if s.pays(variant, s.arms[s.leading].profit) {
			s.leading = variant
		}
	}
	meanSpend := planned.Margin
	if p.Metric().InMoney() {
		meanSpend /= planned.MarginRate
	}
	s.spend = forecast.SpendOf(p.Plan, meanSpend)
	return s
}

// pays reports whether an arm truly earns more than some profit. At break-even its own is zero but for rounding.
func (s *segment) pays(arm int, over float64) bool {
	return s.arms[arm].profit > over+1e-12*s.arms[arm].economics.Margin
}

// earns returns what an action truly earns for all of a segment's eligible customers.
func (w *world) earns(segment int, action design.Action) float64 {
	return w.segments[segment].arms[w.protocol.ArmNamed(action)].profit * float64(w.protocol.Segments[segment].Size)
}

// possible returns what the best action of every segment earns.
func (w *world) possible() (total float64) {
	for i, planned := range w.protocol.Segments {
		most := 0.0
		for _, arm := range planned.ArmsInUse() {
			most = max(most, w.earns(i, w.protocol.Actions[arm]))
		}
		total += most
	}
	return total
}

// pool weighs an arm's truth over the segments that have it.
func (w *world) pool(arm int) (pooled truth) {
	customers := 0.0
	for i, planned := range w.protocol.Segments {
		if planned.Uses(arm) {
			size, own := float64(planned.Size), w.segments[i].arms[arm]
			pooled, customers = truth{pooled.lift + size*own.lift, pooled.profit + size*own.profit}, customers+size
		}
	}
	return truth{pooled.lift / customers, pooled.profit / customers}
}

func (s *segment) drawSpend(random *rand.Rand) float64 {
	return math.Exp(s.spend.Mu + s.spend.Sigma*random.NormFloat64())
}

// drawCounts draws each cell's totals directly.
func (w *world) drawCounts(_ context.Context, random *rand.Rand) (*estimate.Summary, error) {
	summary := estimate.NewSummary(w.protocol)
	for i := range w.segments {
		s := &w.segments[i]
		for arm := range s.arms {
			for wave, size := range s.arms[arm].sizes {
				cell := summary.Cell(i, wave, arm)
				cell.Assigned, cell.Converted = size, binomial(random, size, s.arms[arm].rate)
				for g := range cell.Guardrails {
					cell.Guardrails[g] = binomial(random, size, w.GuardrailRate)
				}
				if w.protocol.Metric().InMoney() {
					for range cell.Converted {
						cell.Revenue.Add(s.drawSpend(random))
					}
					cell.BuyerRevenue = cell.Revenue.Sum
				}
			}
		}
	}
	return summary, nil
}

func binomial(random *rand.Rand, n int, rate float64) int {
	if n == 0 || rate == 0 || rate == 1 {
		return n * int(rate)
	}
	return int(distuv.Binomial{N: float64(n), P: rate, Src: random}.Rand())
}
