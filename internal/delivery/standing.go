package delivery

import (
	"context"
	"slices"

	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/snapshot"
	"seglift/storage"
)

// standing is what a slot serves whatever the time: its roll-outs and its lists, all on the same versions.
type standing struct {
	// rollouts are newest first.
	rollouts []*experiments.Run
	// lists has each once, in the segments of its newest test.
	lists []experiments.List
}

// standingVersion changes with every test, roll-out and list.
type standingVersion struct {
	serving int64
	files   people.Version
}

var standingMemo = snapshot.NewMemo[string, standingVersion](func(s standing) int { return 8192*len(s.rollouts) + 64*len(s.lists) })

func (s *Service) standing(ctx context.Context, slot string) (standing, error) {
	epoch, err := s.db.Epoch(ctx, storage.ServingEpoch)
	if err != nil {
		return standing{}, err
	}
	version, err := s.people.Version(ctx)
	if err != nil {
		return standing{}, err
	}
	return standingMemo.Get(ctx, s.store, slot, standingVersion{epoch, version.OfFiles()}, func(ctx context.Context) (standing, error) {
		h, err := s.history(ctx)
		if err != nil {
			return standing{}, err
		}
		return s.readStanding(ctx, h.in(slot))
	})
}

// readStanding reads the roll-outs again if a list gets a new version meanwhile.
// A roll-out on one version beside its list on another would give answers that are neither the old nor the new.
func (s *Service) readStanding(ctx context.Context, records []*experiments.Record) (found standing, err error) {
	lists, err := s.latestLists(ctx, records)
	for err == nil {
		found.lists = lists
		if found.rollouts, err = s.followedRollouts(ctx, records); err != nil {
			break
		}
		lists, err = s.latestLists(ctx, records)
		if slices.Equal(lists, found.lists) {
			break
		}
	}
	return found, err
}

func (s *Service) followedRollouts(ctx context.Context, records []*experiments.Record) (runs []*experiments.Run, _ error) {
	for _, r := range records {
		if r.Rollout == nil {
			continue
		}
		load := s.experiments.Run
		if isServed(r) {
			load = s.rollouts.Following
		}
		run, err := load(ctx, experiments.RolloutID(r.ID))
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	slices.SortStableFunc(runs, func(a, b *experiments.Run) int { return b.Test.Rollout.At.Compare(a.Test.Rollout.At) })
	return runs, nil
}

func (s *Service) latestLists(ctx context.Context, records []*experiments.Record) (lists []experiments.List, _ error) {
	seen := map[string]bool{}
	for _, r := range slices.Backward(records) {
		if r.SegmentationID == nil || seen[*r.SegmentationID] {
			continue
		}
		list, err := s.experiments.LatestList(ctx, *r.SegmentationID)
		if err != nil {
			return nil, err
		}
		if !seen[list.DatasetID] {
			lists = append(lists, list)
		}
		seen[*r.SegmentationID], seen[list.DatasetID] = true, true
	}
	return lists, nil
}
