package simulation

import (
	"context"
	"math"
	"math/rand/v2"

	"seglift/analysis/covariate"
	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
)

// people is the enrolment that all trials share, with each household's rows together.
type people struct {
	enrolment *outcome.Enrolment
	// persistence is, by segment, the chance that a customer's pre-period has the same cause as their outcome.
	persistence []float64
}

// newPeople gives households uneven sizes. In neighbouring segments, up to half
// of them are joined into one, so that the pooled error has households that span segments.
func newPeople(w *world, hasHouseholds bool) *people {
	p := &people{enrolment: &outcome.Enrolment{}}
	random := rand.New(rand.NewPCG(w.Seed, math.MaxUint64))
	for first := 0; first < len(w.segments); first += 2 {
		for arm := range w.protocol.Actions {
			for wave := range w.protocol.Waves.Count {
				var sizes [2][]int
				for side := range min(2, len(w.segments)-first) {
					sizes[side] = householdSizes(random, w.segments[first+side].arms[arm].sizes[wave],
						w.forecast.Segments[first+side].HouseholdSize)
				}
				p.enrol(first, randomize.Place(arm, wave), sizes)
			}
		}
	}
	if !hasHouseholds {
		p.enrolment.Households = nil
	}
	for i := range w.segments {
		p.persistence = append(p.persistence, persistence(w.protocol, i, &w.segments[i]))
	}
	return p
}

// householdSizes deals customers into households of one plus a Poisson number, such that the average customer's has this size.
func householdSizes(random *rand.Rand, customers int, crowding float64) []int {
	mean := (crowding - 1 + math.Hypot(crowding-1, 2)) / 2
	sizes := make([]int, int(math.Ceil(float64(customers)/mean)))
	for customer := range customers {
		if customer < len(sizes) {
			sizes[customer]++
		} else {
			sizes[random.IntN(len(sizes))]++
		}
	}
	return sizes
}

// enrol adds the households of one arm and wave, in a segment and the next.
func (p *people) enrol(first int, placement randomize.Placement, sizes [2][]int) {
	r := p.enrolment
	joined := min(len(sizes[0]), len(sizes[1])) / 2
	for household := range max(len(sizes[0]), len(sizes[1])) {
		lead := int32(len(r.Placements))
		for side := range sizes {
			if household >= len(sizes[side]) {
				continue
			}
			if household >= joined {
				lead = int32(len(r.Placements))
			}
			for range sizes[side][household] {
				r.Segments, r.Placements = append(r.Segments, int32(first+side)), append(r.Placements, placement)
				r.Households = append(r.Households, lead)
			}
		}
	}
}

// persistence is set so that adjustment removes the share of the variance that the plan expects.
// Pre-period conversion then has slope r on the control's outcome, and r(1-p1)/(1-p0) on the leading variant's.
func persistence(p *design.Protocol, i int, s *segment) float64 {
	p1, p0, economics := s.arms[s.leading].rate, s.arms[p.Control].rate, s.arms[s.leading].economics
	share1, share0 := p.Segments[i].Arms[s.leading].Share, p.Segments[i].Arms[p.Control].Share
	variance := func(variant, control float64) float64 {
		return economics.Profit(design.Mean{Variance: variant / share1}, design.Mean{Variance: control / share0}).Variance
	}
	slope := (1 - p1) / (1 - p0)
	// Where the slopes differ in money, the customers' common past moves the profit, and that cannot be removed.
	gap := economics.Profit(design.Mean{Value: slope}, design.Mean{Value: 1}).Value + economics.ExtraCost
	removable := p0 * (1 - p0) * (variance(slope*slope, 1) - gap*gap/(share1+share0))
	return math.Sqrt(min(p.Plan.AdjustGain*variance(p1*(1-p1), p0*(1-p0))/removable, 1))
}

// fate holds the uniform numbers that decide what a customer does.
type fate struct{ conversion, before, persists, guardrail float64 }

func (p *people) sampler(w *world) sampler {
	n := len(p.enrolment.Placements)
	o := &outcome.Outcomes{Converted: make([]bool, n), Guardrails: make([][]bool, len(w.protocol.Guardrails))}
	if w.protocol.Metric().InMoney() {
		o.Revenue = make([]float64, n)
	}
	if w.protocol.Adjusts() {
		o.PreConverted, o.PreSpend = make([]bool, n), make([]float64, n)
	}
	if len(w.protocol.Covariates) > 0 { // one history stands for them all, and is as telling as the plan expects
		o.Covariates = []covariate.Column{{Values: make([]float64, n)}}
	}
	if w.GuardrailRate > 0 {
		for g := range o.Guardrails {
			o.Guardrails[g] = make([]bool, n)
		}
	}
	// Two members who each share their household's fate with this chance have the plan's correlation.
	conformity := math.Sqrt(w.protocol.Plan.HouseholdCorrelation)

	return func(ctx context.Context, random *rand.Rand) (*estimate.Summary, error) {
		newFate := func() fate { return fate{random.Float64(), random.Float64(), random.Float64(), random.Float64()} }
		var shared fate
		for row := range n {
			if p.enrolment.Household(row) == row {
				shared = newFate()
			}
			own := shared
			if p.enrolment.Households != nil && random.Float64() >= conformity {
				own = newFate()
			}
			p.live(w, o, row, own, random)
		}
		return estimate.Summarize(ctx, w.protocol, p.enrolment, o)
	}
}

// live writes one customer's outcomes.
func (p *people) live(w *world, o *outcome.Outcomes, row int, f fate, random *rand.Rand) {
	segment := p.enrolment.Segments[row]
	s := &w.segments[segment]
	spendIf := func(bought bool) float64 {
		if bought {
			return s.drawSpend(random)
		}
		return 0
	}
	o.Converted[row] = f.conversion < s.arms[p.enrolment.Placements[row].Arm()].rate
	if o.Revenue != nil {
		o.Revenue[row] = spendIf(o.Converted[row])
	}
	if o.PreConverted != nil {
		if f.persists < p.persistence[segment] {
			f.before = f.conversion
		}
		o.PreConverted[row] = f.before < s.arms[w.protocol.Control].rate
		o.PreSpend[row] = spendIf(o.PreConverted[row])
	}
	for _, history := range o.Covariates {
		history.Values[row] = 0
		if o.PreConverted[row] {
			history.Values[row] = 1
		}
	}
	for g, had := range o.Guardrails {
		if had != nil {
			had[row] = int(f.guardrail/w.GuardrailRate) == g
		}
	}
}
