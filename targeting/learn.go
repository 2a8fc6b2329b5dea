// Package targeting learns from a finished test which customers respond to which action, and makes segments of them.
//
// [Learn] takes plain columns, and package learn fills them in from a readout. The steps, a file each, are:
//
//   - sample: put the test's customers in an order that only their data and the seed decide, and deal them into folds.
//   - leaks: refuse a feature that knows the outcome or the arm.
//   - forecast: predict each customer's outcome without their own fold, and from the residuals each action's lift.
//   - decide: give each customer their most profitable action, by short rules if those keep nearly all of the gain.
//   - value: repeat all that without each fold, and measure on that fold what the result earns.
//
// The segments are a hypothesis. Package learn also drafts the test that would prove it.
package targeting

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/cluster/segmentation"
	"seglift/cluster/space"
	"seglift/table"
)

// Learn returns segments of the customers, each with the action that is expected to earn most from it. The result is an
// ordinary segmentation, whose Result also holds a [policy.Learning]. Every column of customers that may become a feature
// must be from before the send. The same data and seed give the same result at any thread count and in any order of rows.
//
// It reports progress through the context, and stops when that ends.
func Learn(ctx context.Context, customers *table.Table, test *Test, c Config) (*segmentation.Segmentation, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	progress.Report(ctx, "Preparing the features", 0)
	test, err := test.withEnoughConversions()
	if err != nil {
		return nil, err
	}
	rows := cluster.Present(customers, space.RowsWhere(customers.Len(), func(row int) bool { return test.Arm[row] != NoArm }))
	settings := c.clustering(cmp.Or(c.AsOf, test.SentAt))
	features, err := fitFeatures(ctx, customers, rows, settings)
	if err != nil {
		return nil, err
	}
	s, err := newSample(ctx, test, features, rows, uint64(c.Seed))
	if err != nil {
		return nil, err
	}
	if err := s.refuseLeaks(ctx); err != nil {
		return nil, err
	}
	limit, err := s.newLimit(ctx, customers, c)
	if err != nil {
		return nil, err
	}
	learnt, err := s.learn(ctx, limit)
	if err != nil {
		return nil, err
	}
	placed, err := cluster.Adopt(ctx, customers, settings, features, learnt, test.Warnings)
	if err != nil {
		return nil, err
	}
	return segmentation.Report(ctx, customers, placed)
}

func fitFeatures(ctx context.Context, customers *table.Table, rows []int32, c cluster.Config) (*feature.Fitted, error) {
	features, err := feature.Fit(ctx, customers, rows, feature.Options{
		Features: c.Features, Choices: c.Columns, AsOf: c.AsOf, Layout: feature.Mixed, CategoryWeight: 1, KeepExtremes: true,
	})
	switch {
	case err != nil:
		return nil, err
	case len(features.Features) == 0:
		return nil, feature.NoneUsable(customers, features.Ignored)
	case len(features.Features) > MaxFeatures:
		return nil, problem.TooLarge.Errorf("%s has %s, and learning takes up to %d; name the %s to use",
			customers.Name, human.Quantity(len(features.Features), "usable column"), MaxFeatures, problem.Setting("features"))
	}
	return features, nil
}

// withEnoughConversions returns the test without the arms that are too small to learn from, or refuses it.
func (t *Test) withEnoughConversions() (*Test, error) {
	sizes, customers, conversions := make([]int, len(t.Actions)), 0, 0
	for row, arm := range t.Arm {
		if arm == NoArm {
			continue
		}
		sizes[arm]++
		customers++
		if t.Converted[row] {
			conversions++
		}
	}
	const remedy = "run a larger test, or count a commoner event such as a visit"
	if conversions < MinConversions {
		return nil, ErrTooFewConversions.Mark(problem.Invalid.Errorf("the test has %s, and learning who responds needs at least %d; %s",
			human.Quantity(conversions, "conversion"), MinConversions, remedy))
	}
	// Going by an arm's own conversions would drop the arms that did badly.
	small := func(action int) bool { return sizes[action]*conversions < MinArmConversions*customers }
	for action, v := range slices.Backward(t.Actions) {
		if !small(action) {
			continue
		}
		cause := fmt.Sprintf("the %s arm has %s, too few to expect %d conversions",
			v.Name, human.Quantity(sizes[action], "customer"), MinArmConversions)
		if action == 0 || len(t.Actions) == 2 {
			return nil, ErrTooFewConversions.Mark(problem.Invalid.Errorf("%s; %s", cause, remedy))
		}
		t = t.without(action)
		t.Warnings = append(slices.Clone(t.Warnings), problem.Warningf("small_arm", "One action was not considered: %s.", cause))
	}
	return t, nil
}

func (t *Test) without(action int) *Test {
	rest := *t
	rest.Actions, rest.Segments, rest.Arm = slices.Delete(slices.Clone(t.Actions), action, action+1), nil, slices.Clone(t.Arm)
	for _, segment := range t.Segments {
		segment.Arms = slices.Delete(slices.Clone(segment.Arms), action, action+1)
		rest.Segments = append(rest.Segments, segment)
	}
	for row, arm := range rest.Arm {
		if int(arm) == action {
			rest.Arm[row] = NoArm
		} else if int(arm) > action {
			rest.Arm[row]--
		}
	}
	return &rest
}

// learn fits a policy to all the customers, values it by those fitted without each fold, and keeps it if it adds anything.
func (s *sample) learn(ctx context.Context, limit limit) (*policy.Policy, error) {
	forecasts, err := s.forecasts(ctx)
	if err != nil {
		return nil, err
	}
	progress.Report(ctx, "Valuing the segments", 0)
	policies := make([]*policy.Policy, len(forecasts))
	err = parallel.Each(ctx, len(policies), func(i int) error {
		policies[i] = s.decide(forecasts[i], s.typical(), limit)
		return nil
	})
	if err != nil {
		return nil, err
	}
	whole := len(s.folds)
	v, err := s.value(ctx, forecasts[:whole], policies[:whole], limit)
	if err != nil {
		return nil, err
	}
	return s.conclude(forecasts[whole], policies[whole], v), nil
}
