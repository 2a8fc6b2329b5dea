package segments

import (
	"context"
	"errors"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// Freeze fixes a segmentation's model, membership and as-of time for good, so that it can be
// tested. A zero asOf keeps the segmentation's own. Freezing again changes nothing.
// If its list has a later version, the model scores that at once.
func (s *Service) Freeze(ctx context.Context, id string, asOf time.Time) (*Segmentation, error) {
	err := s.store.Bulk(ctx, func(ctx context.Context) error {
		err := s.freeze(ctx, id, asOf)
		if errors.Is(err, storage.ErrChanged) { // two requests raced, and the other has probably frozen it
			return s.freeze(ctx, id, asOf)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}

func (s *Service) freeze(ctx context.Context, id string, asOf time.Time) error {
	seg, err := s.readySegmentation(ctx, id)
	if err != nil {
		return err
	}
	if asOf, err = s.customers.SettleAsOf(asOf, seg.AsOf); err != nil {
		return err
	}
	if seg.FrozenAt != nil {
		if !asOf.Equal(seg.AsOf) {
			return problem.Conflict.Errorf("%s is already frozen as of %s; segment the dataset again for another time",
				seg.Name, human.Time(seg.AsOf))
		}
		return nil
	}
	if err := s.checkAsOf(ctx, seg, asOf); err != nil {
		return err
	}
	members, err := s.withIDs(ctx, seg)
	if err != nil {
		return err
	}
	seal, err := randomize.NewSeal(ctx, members.Rows())
	if err != nil {
		return err
	}
	frozen := *seg
	frozen.AsOf, frozen.FrozenAt, frozen.Digest = asOf, new(s.db.Now()), seal.Digest()
	frozen.SealID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return sealPart.Put(ctx, w, seal) })
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, frozen.SealID)
	update := func(ctx context.Context) error { return s.updateSegmentation(ctx, seg, &frozen, "segmentation.freeze") }
	err = s.catchUp(ctx, &frozen, update)
	if problem.KindOf(err) == problem.Invalid { // the segments still hold for their own version
		frozen.LeftBehind = true
		return update(ctx)
	}
	return err
}

// checkAsOf makes sure that the segments know nothing from after their as-of time,
// which could be an effect of the very campaign that they are to test.
func (s *Service) checkAsOf(ctx context.Context, seg *storage.Segmentation, asOf time.Time) error {
	dataset, err := s.db.Dataset(ctx, seg.DatasetID)
	if err != nil {
		return err
	}
	if dataset.Orders > 0 && !asOf.Equal(dataset.AsOf) {
		return errAsOfFromOrders
	}
	result, err := s.result(ctx, seg)
	if err != nil || result.LatestActivity == nil {
		return err
	}
	if latest := result.LatestActivity; latest.Time.After(asOf) {
		return errLaterDate(*latest, asOf)
	}
	if !asOf.Equal(seg.AsOf) {
		return problem.Fieldf("as_of", "the feature %q was counted in days before %s; segment again with the as-of time that you want",
			result.LatestActivity.Column, human.Time(seg.AsOf))
	}
	return nil
}

func errLaterDate(latest feature.Activity, asOf time.Time) error {
	return problem.Fieldf("as_of", "the feature %q has a date, %s, after the as-of time, %s; "+
		"segment without that column, or as of a later time", latest.Column, human.Time(latest.Time), human.Time(asOf))
}

// hasDatesAfter reads a dataset's columns of dates, and no others.
func (s *Service) hasDatesAfter(ctx context.Context, datasetID string, asOf time.Time) (bool, error) {
	stored, err := s.customers.Stored(ctx, datasetID)
	if err != nil {
		return false, err
	}
	dataset, err := s.customers.Dataset(ctx, datasetID)
	if err != nil {
		return false, err
	}
	for _, listed := range dataset.Columns {
		if listed.Kind != table.Date {
			continue
		}
		column, err := stored.Column(ctx, listed.Name)
		if err != nil {
			return false, err
		}
		if slices.ContainsFunc(column.Numbers, func(seconds float64) bool { return seconds > float64(asOf.Unix()) }) {
			return true, nil
		}
	}
	return false, nil
}

// membership is a segmentation's division of its dataset's rows.
type membership struct {
	Labels []int32 // by row, an index into Names
	Names  []string
	Noise  []bool // by label
}

var membershipMemo = snapshot.NewMemo[storage.Blob, snapshot.Fixed](func(m *membership) int { return 4 * len(m.Labels) })

func (s *Service) membership(ctx context.Context, seg *storage.Segmentation) (*membership, error) {
	return membershipMemo.Get(ctx, s.store, seg.BlobID, snapshot.Fixed{}, func(ctx context.Context) (*membership, error) {
		result, err := s.result(ctx, seg)
		if err != nil {
			return nil, err
		}
		m := &membership{}
		for _, segment := range result.Segments {
			m.Names, m.Noise = append(m.Names, segment.Name), append(m.Noise, segment.Noise)
		}
		m.Labels, err = labelsPart.Get(ctx, s.db, seg.BlobID)
		return m, err
	})
}

// Frozen is what an experiment is drawn from. An erased customer keeps a row, with a blank id.
type Frozen struct {
	*storage.Segmentation
	*membership
	IDs *table.Strings
}

// Rows returns the customers as a split takes them.
func (f *Frozen) Rows() randomize.Customers {
	return randomize.Customers{IDs: f.IDs, Labels: f.Labels, Names: f.Names}
}

// Frozen returns a frozen segmentation. Its customers come from the cache.
func (s *Service) Frozen(ctx context.Context, id string) (*Frozen, error) {
	seg, err := s.FrozenSegmentation(ctx, id)
	if err != nil {
		return nil, err
	}
	return s.withIDs(ctx, seg)
}

// FrozenSegmentation is [Service.Frozen] without the customers.
func (s *Service) FrozenSegmentation(ctx context.Context, id string) (*storage.Segmentation, error) {
	seg, err := s.readySegmentation(ctx, id)
	if err == nil && seg.FrozenAt == nil {
		return nil, problem.Conflict.Errorf("%s is not frozen, and only frozen segments can be tested; freeze it first", seg.Name)
	}
	return seg, err
}

func (s *Service) withIDs(ctx context.Context, seg *storage.Segmentation) (*Frozen, error) {
	members, err := s.membership(ctx, seg)
	if err != nil {
		return nil, err
	}
	ids, err := s.customers.IDs(ctx, seg.DatasetID)
	return &Frozen{seg, members, ids}, err
}

// Seal returns what was recorded of a segmentation's customers when it was frozen.
func (s *Service) Seal(ctx context.Context, id string) (randomize.Seal, error) {
	seg, err := s.FrozenSegmentation(ctx, id)
	if err != nil {
		return randomize.Seal{}, err
	}
	return sealPart.Get(ctx, s.db, seg.SealID)
}
