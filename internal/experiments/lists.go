package experiments

import (
	"context"
	"slices"

	"seglift/randomize"
)

// List is the latest version of the list that a test's customers came from.
type List struct {
	DatasetID string
	// SegmentationID has the test's segments on that version. It is empty if they no longer follow the list.
	SegmentationID string
}

// LatestList returns the list of a frozen segmentation.
func (s *Service) LatestList(ctx context.Context, segmentationID string) (List, error) {
	latest, err := s.segments.Latest(ctx, segmentationID)
	if err != nil {
		return List{}, err
	}
	current, err := s.db.CurrentVersion(ctx, latest.DatasetID)
	switch {
	case err != nil:
		return List{}, err
	case current.ID != latest.DatasetID:
		return List{DatasetID: current.ID}, nil
	default:
		return List{current.ID, latest.SegmentationID}, nil
	}
}

// Listed returns a list's customers, with nobody in any arm.
func (s *Service) Listed(ctx context.Context, list List) (listed Enrolment, err error) {
	if list.SegmentationID != "" {
		frozen, err := s.segments.Frozen(ctx, list.SegmentationID)
		if err != nil {
			return listed, err
		}
		listed.Customers = frozen.Rows()
	} else {
		if listed.IDs, err = s.customers.IDs(ctx, list.DatasetID); err != nil {
			return listed, err
		}
		listed.Labels, listed.Names = make([]int32, listed.IDs.Len()), []string{""}
	}
	listed.Placements = slices.Repeat([]randomize.Placement{randomize.LeftOut(randomize.NotSampled)}, listed.IDs.Len())
	return listed, nil
}

// HasUnlisted reports whether a run may have customers who are on no version of a list: those of an import, or placed by hand.
func (r *Run) HasUnlisted() bool {
	for _, cohort := range r.Test.Cohorts {
		if r.IsRollout() && cohort.Number > 0 && cohort.RefreshID == "" {
			return true
		}
	}
	return r.Test.SegmentationID == nil
}
