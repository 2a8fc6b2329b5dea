package experiments

import (
	"context"

	"seglift/randomize"
)

// Entered counts a triggered test's entrants by segment and arm. The tallies of its registration count those who could enter.
func (s *Service) Entered(ctx context.Context, id string) ([]randomize.Tally, error) {
	r, err := s.Registered(ctx, id)
	if err != nil {
		return nil, err
	}
	entered, err := s.EnrolmentFor(ctx, r.Run(), r.Current)
	if err != nil {
		return nil, err
	}
	tallies := randomize.Given(r.Current, entered.Segments, entered.Placements, nil).Segments
	for i, tally := range tallies { // those whom the plan expected and who never came were not left over
		tallies[i].Eligible, tallies[i].NotSampled = tally.Eligible-tally.NotSampled, 0
	}
	return tallies, nil
}
