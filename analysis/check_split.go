package analysis

import (
	"math"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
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
	case absent != nil && r.protocol.IsRollout() && len(absent) < len(r.protocol.Segments):
		return check.conclude(Warn, absent, reason.With(reason.SegmentsUnserved, reason.Figures{Segments: absent}))
	case absent != nil:
		return check.conclude(Fail, absent, reason.With(reason.SegmentsAbsent, reason.Figures{Segments: absent}))
	default:
		return check.conclude(Pass, nil, reason.Of(reason.SizesAsPlanned))
	}
}

// judgeEntries concludes the sample-ratio check of a triggered test, in which a segment may well have no entrants.
func (r *reading) judgeEntries(check Check, found finding, touched, absent []string) Check {
	nobody := r.everyone().Total.Assigned == 0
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
	for arm, cell := range everyone.Cells[segment] {
		units[arm] = float64(cell.Assigned)
		if everyone.Total.Households > 0 {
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
	var measures []estimate.Measure
	if r.everyone().Total.PreConverted > 0 {
		measures = append(measures, estimate.PreConverted)
	}
	if r.everyone().Total.PreSpenders > 0 {
		measures = append(measures, estimate.PreSpend)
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
func (r *reading) leastBalanced(measures []estimate.Measure, segments []int, level float64) (worst finding) {
	everyone, control := r.everyone(), r.protocol.Control
	level /= float64(r.variants)
	for _, m := range measures {
		for _, arm := range r.armsIn(segments) {
			if arm == control {
				continue
			}
			e := estimate.Gap(m, segments, estimate.Arms{arm, control}, func(int) *estimate.Sample { return everyone })
			if e.Empty || worst.p != nil && e.P() >= *worst.p {
				continue
			}
			standardized := 0.0
			if spread := math.Sqrt((everyone.Variance(m, segments, arm) + everyone.Variance(m, segments, control)) / 2); spread > 0 {
				standardized = e.Lift() / spread
			}
			worst = finding{alarm: e.P() < level, p: new(e.P()), statistic: &standardized}
			if worst.alarm {
				worst.reason = r.imbalance(m, arm, e, standardized)
			}
		}
	}
	return worst
}

func (r *reading) imbalance(m estimate.Measure, arm int, e estimate.Estimate, standardized float64) reason.Reason {
	code := reason.ConversionImbalanced
	if m == estimate.PreSpend {
		code = reason.SpendImbalanced
	}
	names := r.protocol.Actions
	compared := []reason.ArmFigure{{Arm: names[arm], Found: e.Treated}, {Arm: names[r.protocol.Control], Found: e.Control}}
	return reason.With(code, reason.Figures{Arms: compared, Value: standardized})
}
