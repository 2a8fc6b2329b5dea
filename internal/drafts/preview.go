package drafts

import (
	"context"
	"fmt"
	"slices"

	"seglift/design"
	"seglift/design/forecast"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/randomize"
)

// Preview is what a draft would come to if it were registered now.
type Preview struct {
	*forecast.Forecast
	Suppressed    int      `json:"suppressed" doc:"Customers who must not be contacted, with their households."`
	OtherTest     int      `json:"other_test" doc:"Customers in another test during this one's window."`
	Overlaps      []string `json:"overlaps,omitempty" doc:"Those tests and roll-outs, in words."`
	GlobalHoldout int      `json:"global_holdout" doc:"Customers who get nothing from any slot."`
	Retrospective string   `json:"retrospective,omitempty" doc:"Why the test would carry that label."`
}

// eligibility counts who could be enrolled.
type eligibility struct {
	headcounts []design.Headcount
	leftOut    randomize.Tally
	overlaps   []string
}

// eligibilityKey is all that eligibility depends on, but for who is who and who said no, which is its version.
type eligibilityKey struct{ segmentationID, householdColumn, testedSegments, rivals, holdoutSeed string }

var eligibilityMemo = snapshot.NewMemo[eligibilityKey, people.Version](func(e *eligibility) int { return 32 * len(e.headcounts) })

// Preview forecasts a draft against the real sizes of its segments. It is quick enough for every keystroke.
func (s *Service) Preview(ctx context.Context, draft Draft) (*Preview, error) {
	frozen, err := s.check(ctx, draft)
	if err != nil {
		return nil, err
	}
	counts, err := s.countEligible(ctx, draft, frozen)
	if err != nil {
		return nil, err
	}
	sized, err := forecast.New(draft.Plan, slices.Clone(counts.headcounts))
	if err != nil {
		return nil, err
	}
	return &Preview{
		Forecast: sized, Suppressed: counts.leftOut.Suppressed, OtherTest: counts.leftOut.OtherTest, Overlaps: counts.overlaps,
		GlobalHoldout: counts.leftOut.GlobalHoldout, Retrospective: draft.Plan.Retrospective(s.db.Now(), false, nil),
	}, nil
}

func (s *Service) countEligible(ctx context.Context, draft Draft, frozen *segments.Frozen) (*eligibility, error) {
	others, err := s.experiments.Records(ctx)
	if err != nil {
		return nil, err
	}
	list, err := s.people.Version(ctx)
	if err != nil {
		return nil, err
	}
	withheld, err := s.holdout.Current(ctx)
	if err != nil {
		return nil, err
	}
	rivals := draft.rivals(others)
	var tested []string
	for _, segment := range draft.Plan.Segments {
		tested = append(tested, segment.Name)
	}
	key := eligibilityKey{frozen.ID, draft.Plan.Household, fmt.Sprintf("%q", tested), fmt.Sprint(rivals), withheld.Seed}
	return eligibilityMemo.Get(ctx, s.store, key, list, func(ctx context.Context) (*eligibility, error) {
		customers, err := s.candidates(ctx, frozen, draft.Plan, rivals, withheld)
		if err != nil {
			return nil, err
		}
		counts, protocol := &eligibility{}, draft.Plan.Protocol()
		if counts.headcounts, err = randomize.Count(protocol, customers); err != nil {
			return nil, err
		}
		if counts.leftOut, err = randomize.CountLeftOut(protocol, customers); err != nil || counts.leftOut.OtherTest == 0 {
			return counts, err
		}
		counts.overlaps, err = s.overlaps(ctx, rivals, frozen)
		return counts, err
	})
}

// overlaps names the rivals that hold any customer of some frozen segments.
func (s *Service) overlaps(ctx context.Context, rivals []*experiments.Run, frozen *segments.Frozen) (titles []string, err error) {
	for _, rival := range rivals {
		held, err := s.experiments.HeldIn(ctx, []*experiments.Run{rival}, []string{frozen.DatasetID}, frozen.IDs.Len())
		if err != nil {
			return nil, err
		}
		if slices.Contains(held, true) {
			titles = append(titles, rival.Title())
		}
	}
	return titles, nil
}
