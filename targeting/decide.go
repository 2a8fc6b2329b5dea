package targeting

import (
	"slices"

	"seglift/cluster/policy"
	"seglift/cluster/quality"
	"seglift/cluster/space"
)

// smallestShare is the least share of the customers that is worth an action, or a rule, of its own.
const smallestShare = 0.01

// decide turns a forecast into a policy whose parts have only their actions so far.
func (s *sample) decide(forecast *policy.Forecast, typical policy.Grid, limit limit) *policy.Policy {
	prospects := forecast.Predict(typical)
	bands := usefulBands(forecast, &prospects)
	p := &policy.Policy{Axes: s.axes}
	p.Rules = findRules(s.axes, typical, &prospects, bands)
	if p.Rules != nil {
		p.Parts = numberLeaves(p.Rules, nil)
	} else {
		p.Bands, p.Parts = bands, cutBands(bands, &prospects)
	}
	if limit.everyone == nil {
		return p
	}
	prospects = forecast.Predict(limit.everyone)
	if limit.allows(forecast, &prospects, p.Act(limit.everyone)) {
		return p
	}
	bands = limit.ration(forecast, &prospects)
	return &policy.Policy{Axes: s.axes, Bands: bands, Parts: cutBands(bands, &prospects), Learning: policy.Learning{Limited: true}}
}

func allBands(f *policy.Forecast) *policy.Bands {
	bands := &policy.Bands{Forecast: *f}
	for action := range f.Responses {
		bands.Bands = append(bands.Bands, policy.Band{Action: action})
	}
	return bands
}

// usefulBands gives a band to each action that is the best for enough customers.
func usefulBands(f *policy.Forecast, p *policy.Prospects) *policy.Bands {
	bands := allBands(f)
	for {
		sizes := actionSizes(bands, p)
		action := rarest(bands.Bands, sizes)
		if len(bands.Bands) <= policy.MaxParts && float64(sizes[action]) >= smallestShare*float64(p.Len()) {
			return bands
		}
		drop(bands, action)
	}
}

func rarest(bands []policy.Band, sizes []int) (action int) {
	return slices.MinFunc(bands, func(a, b policy.Band) int { return sizes[a.Action] - sizes[b.Action] }).Action
}

func drop(bands *policy.Bands, action int) {
	bands.Bands = slices.DeleteFunc(bands.Bands, func(b policy.Band) bool { return b.Action == action })
}

func bestActions(bands *policy.Bands, p *policy.Prospects) []int32 {
	actions := make([]int32, p.Len())
	for i := range actions {
		actions[i] = int32(bands.Best(p, i))
	}
	return actions
}

func actionSizes(bands *policy.Bands, p *policy.Prospects) []int {
	return space.CountLabels(bestActions(bands, p), len(p.Profit))
}

// cutBands halves the band of each widely given offer, so that the next test can tell its surest customers from the marginal ones.
func cutBands(bands *policy.Bands, p *policy.Prospects) (parts []policy.Part) {
	const worthHalving = 0.2
	actions := bestActions(bands, p)
	for _, band := range slices.Clone(bands.Bands) {
		profits := quality.Pick(p.Profit[band.Action], space.RowsWhere(len(actions), func(i int) bool { return int(actions[i]) == band.Action }))
		wide := float64(len(profits)) >= worthHalving*float64(len(actions))
		if !wide || !bands.Forecast.Responses[band.Action].Offer || len(bands.Bands) == policy.MaxParts {
			continue
		}
		middle := quality.Median(profits)
		if profits[len(profits)/4] < middle { // or most of them are alike
			bands.Bands = slices.Insert(bands.Bands, slices.Index(bands.Bands, band), policy.Band{Action: band.Action, From: &middle})
		}
	}
	for _, band := range bands.Bands {
		parts = append(parts, policy.Part{Action: band.Action})
	}
	return parts
}
