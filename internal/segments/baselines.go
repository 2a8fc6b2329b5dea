package segments

import (
	"context"
	"time"

	"seglift/design"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// fewestForBaseline is the smallest segment whose past rate is worth suggesting.
const fewestForBaseline = 30

// baselines are conversion rates, by the segment's name.
type baselines map[string]float64

// pastWindow is a window that ends at a time, in microseconds.
type pastWindow struct {
	length design.Span
	end    int64
}

var baselinesMemo = snapshot.NewMemo[storage.Blob, pastWindow](func(b baselines) int { return 64 * len(b) })

// SuggestedBaselines returns each segment's conversion rate over the window before the as-of time.
// Customers are placed by what was known when that window began: today's segments would give the
// lapsed 0% by definition. A segment is absent where the order log cannot tell, or there is no log.
func (s *Service) SuggestedBaselines(ctx context.Context, segmentationID string, window design.Span) (map[string]float64, error) {
	seg, err := s.readySegmentation(ctx, segmentationID)
	if err != nil {
		return nil, err
	}
	if dataset, err := s.db.Dataset(ctx, seg.DatasetID); err != nil || dataset.Orders == 0 {
		return baselines{}, err
	}
	return baselinesMemo.Get(ctx, s.store, seg.BlobID, pastWindow{window, seg.AsOf.UnixMicro()}, func(ctx context.Context) (rates baselines, err error) {
		err = s.store.Bulk(ctx, func(ctx context.Context) error {
			rates, err = s.measureBaselines(ctx, seg, window)
			return err
		})
		return rates, err
	})
}

func (s *Service) measureBaselines(ctx context.Context, seg *storage.Segmentation, window design.Span) (baselines, error) {
	log, err := s.customers.OrderLog(ctx, seg.DatasetID)
	if err != nil {
		return nil, err
	}
	start, end := window.Before(seg.AsOf), seg.AsOf
	if first, last := log.Span(); !first.Before(start) || last.Before(end.Add(-max(end.Sub(start)/10, 24*time.Hour))) {
		return baselines{}, nil
	}
	earlier, err := s.customers.FeaturesAt(ctx, seg.DatasetID, log, start)
	if err != nil {
		return nil, err
	}
	model, err := s.Model(ctx, seg.ID)
	if err != nil {
		return nil, err
	}
	members, err := model.Score(ctx, earlier, start)
	if err != nil {
		return nil, err
	}
	converted, _ := log.Activity(earlier.IDs, start, end)
	sizes, conversions := make([]int, len(members.Names)), make([]int, len(members.Names))
	for row, label := range members.Labels {
		if earlier.IDs.At(row) == "" {
			continue
		}
		sizes[label]++
		if converted[row] {
			conversions[label]++
		}
	}
	rates := baselines{}
	for label, name := range members.Names {
		if sizes[label] >= fewestForBaseline && conversions[label] > 0 && conversions[label] < sizes[label] {
			rates[name] = float64(conversions[label]) / float64(sizes[label])
		}
	}
	return rates, nil
}
