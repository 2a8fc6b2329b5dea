package drafts

import (
	"context"
	"errors"
	"slices"

	"seglift/analysis"
	"seglift/analysis/history"
	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/segments"
	"seglift/storage"
)

// kinship tells which earlier tests were run on a plan's segments, or on another version of them.
type kinship struct {
	// own is nil for an imported test that brings its own segments.
	own    *storage.Segmentation
	family []segments.Refresh
}

func (s *Service) kinshipOf(ctx context.Context, segmentationID string) (k kinship, err error) {
	if segmentationID == "" {
		return k, nil
	}
	if k.own, err = s.segments.FrozenSegmentation(ctx, segmentationID); err != nil {
		return k, err
	}
	k.family, err = s.segments.History(ctx, segmentationID)
	return k, err
}

// check refuses a test that cannot inform one on these segments, whatever its plan.
func (k kinship) check(earlier *experiments.Record) error {
	name := earlier.Plan.Name
	related := earlier.SegmentationID != nil &&
		slices.ContainsFunc(k.family, func(r segments.Refresh) bool { return r.SegmentationID == *earlier.SegmentationID })
	switch {
	case earlier.State() != experiments.Closed:
		return problem.Invalid.Errorf("%q is not closed, so it has no result to build on; close it first, or leave it out", name)
	case earlier.Archival != nil:
		return problem.Invalid.Errorf("%q was archived as a mistaken import; leave it out, or name the test that corrects it", name)
	case earlier.LatestReadout().Status == analysis.Invalid:
		return problem.Invalid.Errorf("%q failed a health check, so its figures cannot be trusted; leave it out", name)
	case related || k.own == nil:
		return nil
	case k.own.Method == cluster.LearntMethod:
		return problem.Invalid.Errorf("%q was not run on these segments, which were learnt from a test; "+
			"counting that test again would flatter them, so leave it out", name)
	case earlier.SegmentationID != nil && earlier.Digest != k.own.Digest:
		return problem.Invalid.Errorf("%q was run on other segments, whatever their names; leave it out", name)
	}
	return nil
}

// Forerunners lists the closed tests that a draft could build on, newest first. Whether their plans agree is checked with the draft.
func (s *Service) Forerunners(ctx context.Context, draft Draft) ([]*experiments.Record, error) {
	kin, err := s.kinshipOf(ctx, draft.SegmentationID)
	if err != nil {
		return nil, err
	}
	records, err := s.experiments.Records(ctx)
	return slices.DeleteFunc(records, func(r *experiments.Record) bool {
		shared := func(segment design.Segment) bool { return r.Plan.SegmentIndex(segment.Name) >= 0 }
		return kin.check(r) != nil || !slices.ContainsFunc(draft.Plan.Segments, shared)
	}), err
}

// EarlierTests returns the evidence of the tests that a plan builds on, as their latest readouts have it.
func (s *Service) EarlierTests(ctx context.Context, segmentationID string, plan *design.Plan) ([]analysis.EarlierTest, error) {
	if len(plan.BuildsOn) == 0 {
		return nil, nil
	}
	kin, err := s.kinshipOf(ctx, segmentationID)
	if err != nil {
		return nil, err
	}
	var conditions analysis.Conditions
	for _, id := range plan.BuildsOn {
		_, err := s.buildOn(ctx, &conditions, kin, plan.Protocol(), id)
		if kind := problem.KindOf(err); err != nil && (kind == problem.Invalid || kind == problem.NotFound) {
			return nil, problem.Fieldf("builds_on", "%v", err)
		}
		if err != nil {
			return nil, err
		}
	}
	return conditions.BuildsOn, nil
}

// buildOn adds one test to the conditions, and returns its readout.
func (s *Service) buildOn(
	ctx context.Context, conditions *analysis.Conditions, kin kinship, p *design.Protocol, id string,
) (*analysis.Readout, error) {
	earlier, err := s.experiments.Record(ctx, id)
	if err != nil {
		return nil, err
	}
	if err := kin.check(earlier); err != nil {
		return nil, err
	}
	readout, err := experiments.ReadoutPart.Get(ctx, s.db, earlier.LatestReadout().BlobID)
	if err != nil {
		return nil, err
	}
	return readout, conditions.BuildOn(p, readout)
}

// Suggestions are what the past says of a draft's figures.
type Suggestions struct {
	Suggestions []history.Suggestion `json:"suggestions"`
	// SpendPerBuyer helps with the margin, of which an order log says no more.
	SpendPerBuyer float64 `json:"spend_per_buyer,omitzero" doc:"In the last window of the order log."`
}

// Suggest draws on the order log, and for lifts on the tests that the draft builds on, or else on all that it could.
// The draft may be unfinished. Applying a suggestion changes its plan.
func (s *Service) Suggest(ctx context.Context, draft Draft) (*Suggestions, error) {
	figures, figuresErr := s.segments.LastWindow(ctx, draft.SegmentationID, draft.Plan)
	lifts, liftsErr := s.earlierLifts(ctx, draft)
	if err := errors.Join(figuresErr, liftsErr); err != nil {
		return nil, err
	}
	all := append([]history.Suggestion{}, slices.Concat(figures.Suggest(draft.Plan), lifts.Suggest(draft.Plan))...)
	return &Suggestions{all, figures.SpendPerBuyer}, nil
}

func (s *Service) earlierLifts(ctx context.Context, draft Draft) (history.Lifts, error) {
	forerunners, err := s.Forerunners(ctx, draft)
	if err != nil {
		return nil, err
	}
	protocol := draft.Plan.Protocol()
	var readouts []*analysis.Readout
	for _, r := range forerunners {
		if named := draft.Plan.BuildsOn; len(named) > 0 && !slices.Contains(named, r.ID) {
			continue
		}
		readout, err := s.buildOn(ctx, &analysis.Conditions{}, kinship{}, protocol, r.ID)
		switch {
		case err == nil:
			readouts = append(readouts, readout)
		case problem.KindOf(err) != problem.Invalid: // an Invalid one only says that the test is not comparable
			return nil, err
		}
	}
	return history.EarlierLifts(protocol, readouts), nil
}
