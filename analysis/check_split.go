package analysis

import (
	"math"

	"seglift/analysis/reason"
	"seglift/design"
)

// sampleRatio tests the sizes of the arms against the plan's shares.
func (r *reading) sampleRatio() Check {
	found, touched := r.locate(func(segments []int, level float64) finding {
		var observed, expected tally
		for _, segment := range segments {
			drawn := r.drawn(segment)
			observed.add(drawn)
			expected.add(r.planned(segment, drawn))
		}
		inUse := r.armsIn(segments)
		found := chiSquare(observed, expected, inUse, level)
		if found.alarm {
			found.reason = reason.Of(reason.SizesOff)
			for _, arm := range inUse {
				figure := reason.ArmFigure{Arm: r.protocol.Actions[arm], Found: observed[arm], Expected: expected[arm]}
				found.reason.Arms = append(found.reason.Arms, figure)
			}
		}
		return found
	})
	absent := r.namesWhere(func(segment int) bool { return r.wavesFilled(segment) == 0 })

	check := Check{Name: SampleRatioCheck, P: found.p, Statistic: found.statistic}
	switch {
	case found.alarm && r.protocol.IsRollout():
		// Each customer of a roll-out is placed for good by a draw of their own, so a chance imbalance would never go away.
		return check.conclude(Warn, r.union(touched, absent), reason.With(reason.RolloutSharesOff, found.reason.Figures))
	case r.protocol.IsTriggered():
		return r.judgeEntries(check, found, touched, absent)
	case found.alarm:
		return check.conclude(Fail, r.union(touched, absent), found.reason)
	case absent != nil:
		return check.conclude(Fail, absent, reason.With(reason.SegmentsAbsent, reason.Figures{Segments: absent}))
	default:
		return check.conclude(Pass, nil, reason.Of(reason.SizesAsPlanned))
	}
}

// judgeEntries concludes the sample-ratio check of a triggered test, in which a segment may well have no entrants.
func (r *reading) judgeEntries(check Check, found finding, touched, absent []string) Check {
	nobody := r.everyone().total.Assigned == 0
	switch {
	case found.alarm:
		return check.conclude(Fail, touched, reason.With(reason.EntriesUneven, found.reason.Figures))
	case nobody && r.waiting:
		return check.conclude(NotChecked, nil, reason.With(reason.NobodyEntered, reason.Figures{Names: []string{r.protocol.Trigger.Event}}))
	case nobody:
		return check.conclude(Fail, absent, reason.With(reason.NobodyEntered, reason.Figures{Names: []string{r.protocol.Trigger.Event}}))
	case absent != nil && !r.waiting:
		return check.conclude(Warn, absent, reason.With(reason.SegmentsNotEntered, reason.Figures{Segments: absent}))
	default:
		return check.conclude(Pass, nil, reason.Of(reason.SizesAsPlanned))
	}
}

// drawn counts the units that a segment's arms drew: households if there are any, or else customers.
func (r *reading) drawn(segment int) (units tally) {
	everyone := r.everyone()
	for arm, cell := range everyone.cells[segment] {
		if units[arm] = float64(cell.Assigned); everyone.total.Households > 0 {
			units[arm] = float64(cell.Households)
		}
	}
	return units
}

// planned returns the counts that the shares give for so many units. Counts that
// differ from those only by rounding are an exact split, and so are the planned ones.
func (r *reading) planned(segment int, drawn tally) tally {
	var shares tally
	for arm := range r.protocol.Actions {
		shares[arm] = r.protocol.Segments[segment].Fraction(arm)
	}
	exact := shares.spread(drawn.sum())
	for arm := range exact {
		if math.Abs(drawn[arm]-exact[arm]) > 0.999 {
			return exact
		}
	}
	return drawn
}

// balance compares what the arms did before the send.
func (r *reading) balance() Check {
	check := Check{Name: BalanceCheck}
	var measures []measure
	if r.everyone().total.PreConverted > 0 {
		measures = append(measures, measure{kind: preConverted})
	}
	if r.everyone().total.PreSpenders > 0 {
		measures = append(measures, measure{kind: preSpend})
	}
	switch {
	case r.protocol.IsRollout():
		return check.conclude(NotChecked, nil, reason.Of(reason.PastTreated))
	case measures == nil:
		return check.conclude(NotChecked, nil, reason.Of(reason.PastUnknown))
	}

	found, touched := r.locate(func(segments []int, level float64) finding { return r.leastBalanced(measures, segments, level) })
	check.P, check.Statistic = found.p, found.statistic
	switch {
	case found.p == nil:
		return check.conclude(NotChecked, nil, reason.Of(reason.TooFewToCompare))
	case found.alarm:
		return check.conclude(Warn, touched, found.reason)
	default:
		return check.conclude(Pass, nil, reason.Of(reason.Balanced))
	}
}

// leastBalanced compares every arm with the control, and returns the comparison with the smallest p.
func (r *reading) leastBalanced(measures []measure, segments []int, level float64) (worst finding) {
	everyone, control := r.everyone(), r.protocol.Control
	level /= float64(r.variants)
	for _, m := range measures {
		for _, arm := range r.armsIn(segments) {
			if arm == control {
				continue
			}
			e := gap(m, segments, arms{arm, control}, func(int) *sample { return everyone })
			if e.empty || worst.p != nil && e.p() >= *worst.p {
				continue
			}
			standardized := 0.0
			if spread := math.Sqrt((everyone.variance(m, segments, arm) + everyone.variance(m, segments, control)) / 2); spread > 0 {
				standardized = (e.treated - e.control) / spread
			}
			worst = finding{alarm: e.p() < level, p: new(e.p()), statistic: &standardized}
			if worst.alarm {
				worst.reason = r.imbalance(m, arm, e, standardized)
			}
		}
	}
	return worst
}

func (r *reading) imbalance(m measure, arm int, e estimate, standardized float64) reason.Reason {
	code := reason.ConversionImbalanced
	if m.kind == preSpend {
		code = reason.SpendImbalanced
	}
	names := both(r.protocol.Actions, arms{arm, r.protocol.Control})
	compared := []reason.ArmFigure{{Arm: names[0], Found: e.treated}, {Arm: names[1], Found: e.control}}
	return reason.With(code, reason.Figures{Arms: compared, Value: standardized})
}

// variance is that of a measure among one arm's customers in some segments.
func (s *sample) variance(m measure, segments []int, arm int) float64 {
	var total Cell
	for _, segment := range segments {
		total.merge(&s.cells[segment][arm])
	}
	return m.over(&total, design.Economics{}).variance(total.Assigned)
}

// gap compares two arms for a health check, weighting segments by the customers that they have in those arms.
// at gives the sample in which each segment is taken.
func gap(m measure, segments []int, compared arms, at func(segment int) *sample) estimate {
	first := at(segments[0])
	if len(segments) == 1 {
		return first.single(first.pair(m, segments[0], compared))
	}
	pairs, sizes := make([]pair, len(first.cells)), make([]int, len(first.cells))
	empty := true
	for _, segment := range segments {
		if pairs[segment] = at(segment).pair(m, segment, compared); !pairs[segment].empty {
			cells := at(segment).cells[segment]
			sizes[segment], empty = cells[compared[0]].Assigned+cells[compared[1]].Assigned, false
		}
	}
	if empty {
		return estimate{empty: true}
	}
	return first.pool(pairs, sharesOf(sizes), compared, first.fits[m])
}
