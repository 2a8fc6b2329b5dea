package history

import (
	"seglift/analysis"
	"seglift/design"
	"seglift/design/bet"
)

// Lifts are lifts in conversion over the control, by variant and then by segment.
type Lifts map[design.Action]map[string]float64

// tally counts an arm's customers and buyers.
type tally struct{ customers, buyers float64 }

func tallyOf(arm analysis.Arm) tally {
	if arm.Converted == nil {
		return tally{}
	}
	return tally{float64(arm.Assigned), float64(*arm.Converted)}
}

// EarlierLifts returns what a protocol's variants did in earlier tests. Segments share their evidence, as they do for a
// best bet, so that one which was lucky does not size the next test too small.
func EarlierLifts(p *design.Protocol, earlier []*analysis.Readout) Lifts {
	lifts := Lifts{}
	for _, variant := range p.Actions[:p.VariantCount()] {
		var names []string
		var effects []bet.Effect
		var base float64
		for _, segment := range p.Segments {
			if effect, rate := combinedLift(earlier, segment.Name, variant); effect.Variance() > 0 {
				names, effects, base = append(names, segment.Name), append(effects, effect), base+rate
			}
		}
		if names == nil {
			continue
		}
		lifts[variant] = map[string]float64{}
		for i, pooled := range bet.Pool(effects, base/float64(len(names))) {
			lifts[variant][names[i]] = pooled.Mean
		}
	}
	return lifts
}

// combinedLift weighs each test's lift by its precision. It also returns the rate in both arms together.
func combinedLift(earlier []*analysis.Readout, segment string, variant design.Action) (effect bet.Effect, rate float64) {
	var precision float64
	for _, readout := range earlier {
		for _, s := range readout.Segments {
			treated, control := tallyOf(s.Arms[variant]), tallyOf(s.Arms[readout.Plan.Control()])
			both := (treated.buyers + control.buyers) / (treated.customers + control.customers)
			if s.Name != segment || treated.customers == 0 || control.customers == 0 || both == 0 || both == 1 {
				continue
			}
			weight := 1 / (both * (1 - both) * (1/treated.customers + 1/control.customers))
			effect.Mean += weight * (treated.buyers/treated.customers - control.buyers/control.customers)
			precision, rate = precision+weight, rate+weight*both
		}
	}
	if precision == 0 {
		return bet.Effect{}, 0
	}
	return bet.Effect{Mean: effect.Mean / precision, Own: 1 / precision}, rate / precision
}
