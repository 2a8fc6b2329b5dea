package segments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/cluster/segmentation"
	"seglift/internal/customers"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// followVersion is the [customers.Follower]: it scores a new version with every frozen model of its list.
func (s *Service) followVersion(ctx context.Context, version *storage.Dataset, t *table.Table) (sequel customers.Sequel, err error) {
	originals, err := s.db.Followers(ctx, version.ListID)
	if err != nil {
		return sequel, err
	}
	var refreshes []*refresh
	for _, original := range originals {
		progress.Report(ctx, "Placing the customers in "+original.Name, 0)
		prepared, err := s.prepareRefresh(ctx, &original, version, t)
		if problem.KindOf(err) == problem.Invalid {
			err = problem.Invalid.Errorf("%s cannot place these customers, so nothing has changed: %v. "+
				"If those segments are no longer used, stop them following the list", original.Name, err)
		}
		if err != nil {
			return sequel, err
		}
		refreshes = append(refreshes, prepared)
		sequel.Blobs = append(sequel.Blobs, prepared.BlobID, prepared.SealID)
		doubts, err := s.doubtsOf(ctx, &original, prepared.result)
		if err != nil {
			return sequel, err
		}
		sequel.Doubts = append(sequel.Doubts, doubts...)
	}
	version.Segmentations = len(refreshes)
	sequel.Store = func(ctx context.Context) error { return s.storeRefreshes(ctx, version, refreshes) }
	return sequel, nil
}

// storeRefreshes stores refreshes, provided that their originals are still the ones to follow the list.
func (s *Service) storeRefreshes(ctx context.Context, version *storage.Dataset, refreshes []*refresh) error {
	present, err := s.db.Followers(ctx, version.ListID)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(present, refreshes, func(original storage.Segmentation, r *refresh) bool { return original.ID == r.OriginalID() }) {
		return problem.Conflict.Errorf("the frozen segmentations of %s changed just now; send this version again", version.Name)
	}
	for _, prepared := range refreshes {
		if err := s.storeRefresh(ctx, prepared); err != nil {
			return err
		}
	}
	return nil
}

// refresh is a segmentation whose blobs are written, and not yet published.
type refresh struct {
	storage.Segmentation
	result *segmentation.Result
}

// prepareRefresh scores a version with an original's model. The caller discards the two blobs.
func (s *Service) prepareRefresh(
	ctx context.Context, original *storage.Segmentation, version *storage.Dataset, t *table.Table,
) (*refresh, error) {
	fitted, err := s.fitted(ctx, original)
	if err != nil {
		return nil, err
	}
	scored, err := fitted.Refresh(ctx, t, version.AsOf)
	if err != nil {
		return nil, err
	}
	asOf, err := knownUpTo(scored.Result, version.AsOf)
	if err != nil {
		return nil, err
	}
	seal, err := randomize.NewSeal(ctx, randomize.Customers{IDs: t.IDs, Labels: scored.Labels, Names: scored.Result.Names()})
	if err != nil {
		return nil, err
	}
	r := &refresh{result: scored.Result, Segmentation: storage.Segmentation{
		ID: storage.NewID("seg"), DatasetID: version.ID, RefreshOf: &original.ID, Name: original.Name, Recipe: original.Recipe,
		Status: StatusReady, Method: original.Method, K: original.K, Structure: original.Structure, AsOf: asOf, Digest: seal.Digest(),
	}}
	r.BlobID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		return errors.Join(resultPart.Put(ctx, w, scored.Result), labelsPart.Put(ctx, w, scored.Labels))
	})
	if err != nil {
		return nil, err
	}
	r.SealID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return sealPart.Put(ctx, w, seal) })
	if err != nil {
		s.db.Discard(ctx, r.BlobID)
		return nil, err
	}
	return r, nil
}

// knownUpTo returns the time after which refreshed segments know nothing. Dates may run up to a day past
// the as-of time, as local times do that were written without their zone.
func knownUpTo(result *segmentation.Result, asOf time.Time) (time.Time, error) {
	latest := result.LatestActivity
	switch {
	case latest == nil || !latest.Time.After(asOf):
		return asOf, nil
	case latest.Time.After(asOf.AddDate(0, 0, 1)):
		return asOf, problem.Invalid.Errorf("the feature %q has a date, %s, after the as-of time, %s; correct the one or the other",
			latest.Column, human.Time(latest.Time), human.Time(asOf))
	default:
		return latest.Time, nil
	}
}

func (s *Service) storeRefresh(ctx context.Context, r *refresh) error {
	r.CreatedAt = s.db.Now()
	r.FrozenAt = &r.CreatedAt
	return s.db.CreateRefresh(ctx, &r.Segmentation)
}

// doubtsOf questions a version that puts many more customers in no segment, as one does whose segments were renamed.
func (s *Service) doubtsOf(ctx context.Context, original *storage.Segmentation, next *segmentation.Result) ([]string, error) {
	latest, err := s.latestOf(ctx, original)
	if err != nil {
		return nil, err
	}
	last, err := s.result(ctx, latest)
	if err != nil {
		return nil, err
	}
	now := unplaced(next)
	if now.Share-unplaced(last).Share <= customers.DoubtfulShare {
		return nil, nil
	}
	return []string{fmt.Sprintf("%s has no segment for %s", original.Name, human.Quantity(now.Size, "customer"))}, nil
}

func unplaced(result *segmentation.Result) segmentation.Segment {
	if i := slices.IndexFunc(result.Segments, func(segment segmentation.Segment) bool { return segment.Noise }); i >= 0 {
		return result.Segments[i]
	}
	return segmentation.Segment{}
}

// catchUp runs update, which makes an original follow its list, and scores the list's current version in the same
// transaction if that is yet to be done. It fails with [problem.Invalid] if the model cannot score that version.
func (s *Service) catchUp(ctx context.Context, original *storage.Segmentation, update func(context.Context) error) error {
	current, err := s.db.CurrentVersion(ctx, original.DatasetID)
	if err != nil {
		return err
	}
	family, err := s.db.Family(ctx, original.ID)
	if err != nil {
		return err
	}
	var prepared *refresh
	if !slices.ContainsFunc(family, func(member storage.Segmentation) bool { return member.DatasetID == current.ID }) {
		t, err := s.customers.Table(ctx, current.ID)
		if err != nil {
			return err
		}
		if prepared, err = s.prepareRefresh(ctx, original, current, t); err != nil {
			return err
		}
		defer s.db.Discard(ctx, prepared.BlobID)
		defer s.db.Discard(ctx, prepared.SealID)
	}
	return s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		still, err := s.db.CurrentVersion(ctx, original.DatasetID)
		if err != nil {
			return err
		}
		if still.ID != current.ID {
			return storage.ErrChanged
		}
		if err := update(ctx); err != nil || prepared == nil {
			return err
		}
		return s.storeRefresh(ctx, prepared)
	})
}

// Follow says whether a frozen segmentation's model scores its list's new versions, as it does from freezing on.
// One that does not stays on the last version that it scored, and no longer holds up a file that lacks its columns.
func (s *Service) Follow(ctx context.Context, id string, follow bool) (*Segmentation, error) {
	err := s.store.Bulk(ctx, func(ctx context.Context) error {
		if _, err := s.FrozenSegmentation(ctx, id); err != nil {
			return err
		}
		original, err := s.original(ctx, id)
		if err != nil || original.LeftBehind != follow {
			return err
		}
		next := *original
		next.LeftBehind = !follow
		if !follow {
			return s.updateSegmentation(ctx, original, &next, "segmentation.stop_following")
		}
		return s.catchUp(ctx, original, func(ctx context.Context) error {
			return s.updateSegmentation(ctx, original, &next, "segmentation.follow")
		})
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, id)
}
