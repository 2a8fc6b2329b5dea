package targeting

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/table"
)

// balanceLevel is the chance of refusing some feature of a test in which all were known before the send.
const balanceLevel = 0.001

// refuseLeaks refuses the features that were evidently recorded after the send. Segments made from
// them would look splendid on this test, and could not be formed before the next.
func (s *sample) refuseLeaks(ctx context.Context) error {
	converted := make([]float64, s.len())
	for i, did := range s.converted {
		if did {
			converted[i] = 1
		}
	}
	causes := make([]string, len(s.axes))
	err := parallel.Each(ctx, len(causes), func(axis int) error {
		switch {
		case s.followsSend(axis):
			causes[axis] = "has dates after the send"
		case s.givesOutcomeAway(axis, converted):
			causes[axis] = "gives the outcome away"
		case s.balance(axis) < balanceLevel/float64(len(s.axes)):
			causes[axis] = "differs between the arms by more than chance allows"
		}
		return nil
	})
	var found []string
	for axis, cause := range causes {
		if cause != "" {
			found = append(found, fmt.Sprintf("%q %s", s.features.Features[axis].Column, cause))
		}
	}
	if err != nil || len(found) == 0 {
		return err
	}
	return ErrLeakingFeature.Mark(problem.Invalid.Errorf(
		"%s. Only what was known before the send can be learnt from: use an export from before it, or leave such columns out of the %s",
		human.List(found, "and"), problem.Setting("features")))
}

func (s *sample) followsSend(axis int) bool {
	const day = 24 * 60 * 60 // of leeway, for dates without a time or a zone
	source := s.features.Values[axis].Source
	if source.Kind != table.Date || s.test.SentAt.IsZero() {
		return false
	}
	return slices.ContainsFunc(s.rows, func(row int32) bool { return source.Numbers[row] > float64(s.test.SentAt.Unix()+day) })
}

// givesOutcomeAway looks for a feature that settles the outcome for a group, or mostly for everyone.
func (s *sample) givesOutcomeAway(axis int, converted []float64) bool {
	const (
		mostExplained = 0.6 // of the outcome's entropy; recency and the like explain a tenth
		certain       = 30  // customers in a bin who all converted, where most customers do not
	)
	f := &s.features.Features[axis]
	if (f.Role == feature.Number || f.Role == feature.Flag) && feature.Reveals(s.features.Values[axis].Gather(s.rows, nil), converted) {
		return true
	}
	var sizes, conversions [policy.MaxBins]float64
	for i, bin := range s.grid[axis] {
		sizes[bin]++
		conversions[bin] += converted[i]
	}
	entropy := func(rate float64) float64 { return stat.Entropy([]float64{rate, 1 - rate}) }
	remaining := 0.0
	for bin, size := range sizes {
		if size >= certain && conversions[bin] == size && s.rate < 0.25 {
			return true
		}
		if size > 0 {
			remaining += size / float64(s.len()) * entropy(conversions[bin]/size)
		}
	}
	return remaining < (1-mostExplained)*entropy(s.rate)
}

// balance returns the p-value of a feature's being alike in all arms, within the test's own segments. It is the lesser of two
// tests, doubled: Pearson's on all bins, and Mantel's for a shift along them. One member stands for each household.
func (s *sample) balance(axis int) float64 {
	const fewestExpected = 10 // below it, the chi-square's far tail is too thin
	actions, trend := len(s.test.Actions), s.shapes[axis].Trend[:]
	type bins = [policy.MaxBins]float64
	bySegment, observed, expected := make([]bins, len(s.chances)), make([]bins, actions), make([]bins, actions)
	armSizes := make([]float64, len(s.chances)*actions)
	for i, bin := range s.grid[axis] {
		if s.leads[i] {
			bySegment[s.segment[i]][bin]++
			observed[s.arm[i]][bin]++
			armSizes[int(s.segment[i])*actions+int(s.arm[i])]++
		}
	}
	variances := make([]float64, actions)
	for segment := range bySegment {
		counts := bySegment[segment][:]
		size := floats.Sum(counts)
		for action := 0; action < actions && size > 0; action++ {
			share := armSizes[segment*actions+action] / size
			floats.AddScaled(expected[action][:], share, counts)
			variances[action] += size * share * (1 - share) * stat.PopVariance(trend, counts)
		}
	}

	var pearson, shift float64
	freedom := -float64(actions - 1) // the arms' sizes are given
	for bin := range policy.MaxBins {
		if slices.ContainsFunc(expected, func(e bins) bool { return e[bin] < fewestExpected }) {
			continue
		}
		for action := range actions {
			excess := observed[action][bin] - expected[action][bin]
			pearson += excess * excess / expected[action][bin]
		}
		freedom += float64(actions - 1)
	}
	for action, variance := range variances {
		if variance > fewestExpected {
			shift = max(shift, math.Abs(floats.Dot(trend, observed[action][:])-floats.Dot(trend, expected[action][:]))/math.Sqrt(variance))
		}
	}
	p := 2 * float64(actions) * distuv.UnitNormal.Survival(shift)
	if freedom > 0 {
		p = min(p, distuv.ChiSquared{K: freedom}.Survival(pearson))
	}
	return 2 * p
}
