package drafts

import (
	"context"
	"errors"
	"slices"
	"time"

	"seglift/analysis/simulation"
	"seglift/base/problem"
)

const (
	simulatedTrials = 2000
	// simulationTime bounds designs that are simulated customer by customer, as with households.
	simulationTime = 20 * time.Second
)

// Simulate runs the real analysis over made-up trials of a draft, at the real sizes of its segments.
func (s *Service) Simulate(ctx context.Context, draft Draft, truth simulation.Truth) (result *simulation.Result, err error) {
	frozen, err := s.check(ctx, draft)
	if err != nil {
		return nil, err
	}
	counts, err := s.countEligible(ctx, draft, frozen)
	if err != nil {
		return nil, err
	}
	err = s.store.Bulk(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, simulationTime)
		defer cancel()
		config := simulation.Config{Trials: simulatedTrials, Seed: 1, Truth: truth}
		result, err = simulation.Run(ctx, draft.Plan, slices.Clone(counts.headcounts), config)
		if errors.Is(err, context.DeadlineExceeded) {
			return problem.TooLarge.Errorf("this design takes too long to simulate here; run seglift simulate on its plan")
		}
		return err
	})
	return result, err
}
