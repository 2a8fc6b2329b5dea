package targeting

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/cluster/policy"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

// conclude keeps a policy if it adds anything to the best single action, and fills in what is expected of its parts.
func (s *sample) conclude(f *policy.Forecast, p *policy.Policy, v *valuation) *policy.Policy {
	typical := s.typical()
	prospects := f.Predict(typical)
	l := policy.Learning{
		Test: s.test.Name, Currency: s.test.Currency, Customers: s.len(), Conversions: int(math.Round(s.rate * float64(s.len()))),
		Control: s.test.Actions[0].Name, BestForAll: s.test.Actions[v.single.action].Name, Limited: p.Learning.Limited,
		Gain: v.gain, GainOverBestForAll: v.gainOverSingle, Curve: v.curve, Importance: []policy.Importance{},
	}
	several, rationed := len(p.Parts) > 1, v.single.action != 0 && v.single.reach < 1
	switch {
	case several && v.gainOverSingle.Low > 0:
		l.Finding = policy.Pays
	case several && s.isPromising(&prospects, p.Act(typical), v.gainOverSingle.Estimate):
		l.Finding = policy.Promising
	case several && rationed: // not everyone can have the best single action, so they must be chosen somehow
		l.Finding = policy.Rationed
	case rationed: // and the features set no group apart that is small enough
		p = s.forAll(0)
		l.Finding, l.Gain, l.GainOverBestForAll, l.Limited = policy.AddsNothing, policy.Estimate{}, policy.Estimate{}, true
	default:
		p = s.forAll(v.single.action)
		l.Finding, l.Gain, l.GainOverBestForAll, l.Limited = policy.AddsNothing, v.singleGain, policy.Estimate{}, false
	}
	if len(p.Parts) > 1 {
		l.Importance = s.importance(f)
	}
	l.Spend, l.OfferShare = usage(f, &prospects, p.Act(typical))
	for _, action := range s.test.Actions {
		p.Actions = append(p.Actions, action.Name)
	}
	p.Learning = l
	s.describeParts(f, p)
	return p
}

func (s *sample) forAll(action int) *policy.Policy {
	return &policy.Policy{Axes: s.axes, Rules: new(policy.Rule), Parts: []policy.Part{{Action: action}}}
}

// isPromising weighs two figures for the actions' gain over one action for all. The one that the forecast expects is steady,
// and must reach a tenth of the standard error of an arm's profit. The measured one assumes nothing, but is noisy,
// so it overrules the forecast only when their average is a loss.
func (s *sample) isPromising(p *policy.Prospects, actions []int32, measured float64) bool {
	var targeted float64
	singles := make([]float64, len(p.Profit))
	for i, action := range actions {
		targeted += float64(p.Profit[action][i])
		for single := range singles {
			singles[single] += float64(p.Profit[single][i])
		}
	}
	standardError := s.worth * math.Sqrt(2*s.rate*float64(len(singles))/float64(s.len()))
	expected := (targeted - slices.Max(singles)) / float64(len(actions))
	return expected > standardError/10 && expected+measured > 0
}

// describeParts takes the parts' lifts and profits from the forecast, scaled down if together they promise more than the measured gain.
func (s *sample) describeParts(f *policy.Forecast, p *policy.Policy) {
	grid := s.grid.Slice(0, min(s.len(), 5*typicalRows))
	prospects, parts := f.Predict(grid), p.Place(grid)
	promised := 0.0
	for number := range p.Parts {
		part := &p.Parts[number]
		members := space.RowsWhere(len(parts), func(i int) bool { return int(parts[i]) == number })
		part.Share, part.Rate = float64(len(members))/float64(len(parts)), s.controlRate(members, f, &prospects)
		for action := range f.Responses {
			part.Lifts = append(part.Lifts, average(prospects.Lift[action], members))
			part.Profits = append(part.Profits, average(prospects.Profit[action], members))
		}
		promised += part.Share * part.Profits[part.Action]
	}
	// A measured loss is noise around a small gain, and the interval says so. It does not turn the parts' profits into losses.
	measured := max(p.Learning.Gain.Estimate, promised/4)
	for number := 0; number < len(p.Parts) && promised > max(measured, 0); number++ {
		part := &p.Parts[number]
		for action, r := range f.Responses {
			cut := max(part.Profits[action], 0) * (1 - measured/promised)
			part.Profits[action] -= cut
			part.Lifts[action] -= quality.OrZero(cut / (f.Worth - r.OfferCost))
		}
	}
}

// controlRate is some customers' conversion rate over all arms, less the share of their outcome that the other arms added.
func (s *sample) controlRate(members []int32, f *policy.Forecast, p *policy.Prospects) float64 {
	const least = 0.1 // of the rate over all arms
	conversions, added := 0.0, 0.0
	for _, i := range members {
		if s.converted[i] {
			conversions++
		}
	}
	for action, r := range f.Responses {
		added += r.Share * average(p.Lift[action], members)
	}
	rate := (conversions + 1) / (float64(len(members)) + 1/s.rate) // never 0, nor 1
	return min(rate*max(1-quality.OrZero(added*s.worth/average(s.earned, members)), least), (1+rate)/2)
}

func average(values []float32, rows []int32) (sum float64) {
	for _, row := range rows {
		sum += float64(values[row])
	}
	return sum / float64(max(len(rows), 1))
}

// importance swaps each feature between customers in turn, and sees how far their forecast profits move.
func (s *sample) importance(f *policy.Forecast) []policy.Importance {
	const work, listed, leastShare = 100_000_000, 10, 0.01
	size := min(work/(len(s.axes)*len(s.axes)), 5000, s.len()/2)
	grid := s.grid.Slice(0, size)
	before, moves := f.Predict(grid), make([]float64, len(s.axes))
	for axis := range grid {
		swapped := slices.Clone(grid)
		swapped[axis] = s.grid[axis][size : 2*size]
		for action, profits := range f.Predict(swapped).Profit {
			for i, profit := range profits {
				move := float64(profit - before.Profit[action][i])
				moves[axis] += move * move
			}
		}
	}
	list := []policy.Importance{}
	for axis, move := range moves {
		share := move / floats.Sum(moves)
		if share >= leastShare {
			list = append(list, policy.Importance{Column: s.features.Features[axis].Column, Share: share})
		}
	}
	slices.SortStableFunc(list, func(a, b policy.Importance) int { return cmp.Compare(b.Share, a.Share) })
	return list[:min(listed, len(list))]
}
