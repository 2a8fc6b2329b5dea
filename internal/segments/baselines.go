package segments

import (
	"context"
	"fmt"
	"time"

	"seglift/analysis/history"
	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table"
)

// adjustedSegments is a segmentation's blob, and what a test of it adjusts for.
type adjustedSegments struct {
	blob       storage.Blob
	adjustment string
}

// pastWindow is a window that ends at a time, in microseconds.
type pastWindow struct {
	length design.Span
	end    int64
}

var historyMemo = snapshot.NewMemo[adjustedSegments, pastWindow](func(f *history.Figures) int { return 128 * (1 + len(f.Baselines)) })

// LastWindow measures the window before the as-of time, with a plan's length of window and its adjustment.
// The figures are empty where the order log cannot tell, or there is none. They are shared, so nothing may change them.
func (s *Service) LastWindow(ctx context.Context, segmentationID string, plan *design.Plan) (*history.Figures, error) {
	seg, err := s.readySegmentation(ctx, segmentationID)
	if err != nil {
		return nil, err
	}
	dataset, err := s.db.Dataset(ctx, seg.DatasetID)
	if err != nil || dataset.Orders == 0 {
		return &history.Figures{Baselines: map[string]float64{}}, err
	}
	key := adjustedSegments{seg.BlobID, fmt.Sprintf("%t %q", plan.Adjust, plan.Covariates)}
	window := pastWindow{plan.Window, seg.AsOf.UnixMicro()}
	return historyMemo.Get(ctx, s.store, key, window, func(ctx context.Context) (figures *history.Figures, err error) {
		err = s.store.Bulk(ctx, func(ctx context.Context) error {
			figures, err = s.rehearse(ctx, seg, plan)
			return err
		})
		return figures, err
	})
}

func (s *Service) rehearse(ctx context.Context, seg *storage.Segmentation, plan *design.Plan) (*history.Figures, error) {
	log, err := s.customers.OrderLog(ctx, seg.DatasetID)
	if err != nil {
		return nil, err
	}
	model, err := s.Model(ctx, seg.ID)
	if err != nil {
		return nil, err
	}
	return history.Rehearsal{
		Log: log, Window: plan.Window, End: seg.AsOf, Model: model, Adjust: plan.Adjust, Covariates: plan.Covariates,
		Customers: func(asOf time.Time) (*table.Table, error) {
			return s.customers.FeaturesAt(ctx, seg.DatasetID, log, asOf)
		},
	}.Measure(ctx)
}
