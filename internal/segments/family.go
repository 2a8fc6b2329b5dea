package segments

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seglift/storage"
)

// Refresh is one member of a family: a segmentation as it was found, or its frozen model's scoring of another version of its list.
// Every member is an ordinary frozen segmentation, which [Service.Frozen] reads and a test can be drawn from. All have the
// original's segments in the original's order, and one more comes last in a version that has the first customers to fit none.
type Refresh struct {
	SegmentationID string     `json:"segmentation_id"`
	DatasetID      string     `json:"dataset_id"`
	Version        int        `json:"version"`
	Customers      int        `json:"customers"`
	Original       bool       `json:"original" doc:"The segments were found on this version."`
	At             time.Time  `json:"at" doc:"When it was stored."`
	AsOf           time.Time  `json:"as_of"`
	TakenBackAt    *time.Time `json:"taken_back_at,omitempty" doc:"From when it no longer counts."`
}

func refreshView(s *storage.Segmentation) Refresh {
	return Refresh{s.ID, s.DatasetID, s.Version, s.Customers, s.RefreshOf == nil, s.CreatedAt, s.AsOf, s.TakenBackAt}
}

// History returns the family of any of its members, oldest version first, with those that were taken back.
func (s *Service) History(ctx context.Context, id string) ([]Refresh, error) {
	seg, err := s.db.Segmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	family, err := s.db.Family(ctx, seg.OriginalID())
	history := make([]Refresh, len(family))
	for i := range family {
		history[i] = refreshView(&family[i])
	}
	return history, err
}

// Latest returns the member of a segmentation's family that says where customers are now. That is the segmentation
// itself until its list has another version. Whatever changes the answer raises [storage.ServingEpoch] in its own transaction.
func (s *Service) Latest(ctx context.Context, id string) (Refresh, error) {
	seg, err := s.db.Segmentation(ctx, id)
	if err != nil {
		return Refresh{}, err
	}
	latest, err := s.latestOf(ctx, seg)
	if err != nil {
		return Refresh{}, err
	}
	return refreshView(latest), nil
}

func (s *Service) latestOf(ctx context.Context, seg *storage.Segmentation) (*storage.Segmentation, error) {
	family, err := s.db.Family(ctx, seg.OriginalID())
	if err != nil {
		return nil, err
	}
	return new(slices.MaxFunc(append(family, *seg), byCurrency)), nil
}

// byCurrency orders a family's members by version, after those that were taken back.
func byCurrency(a, b storage.Segmentation) int {
	stands := func(s storage.Segmentation) int {
		if s.TakenBackAt != nil {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(stands(a), stands(b)), cmp.Compare(a.Version, b.Version))
}

// latestOfEach keeps the latest member of each family, in the order given.
func latestOfEach(rows []storage.Segmentation) []storage.Segmentation {
	latest := map[string]storage.Segmentation{}
	for _, row := range rows {
		best, seen := latest[row.OriginalID()]
		if !seen || byCurrency(row, best) > 0 {
			latest[row.OriginalID()] = row
		}
	}
	return slices.DeleteFunc(rows, func(row storage.Segmentation) bool { return latest[row.OriginalID()].ID != row.ID })
}

// original returns the ready segmentation that holds the model of the given one: itself, unless it is a refresh.
func (s *Service) original(ctx context.Context, id string) (*storage.Segmentation, error) {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil || seg.RefreshOf == nil {
		return seg, err
	}
	return s.db.Segmentation(ctx, *seg.RefreshOf)
}
