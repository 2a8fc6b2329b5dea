package experiments

import (
	"cmp"
	"context"
	"slices"
	"time"

	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// servedMemo is keyed by the run's id. Its version is the run's String.
var servedMemo = snapshot.NewMemo[string, string](func(e Enrolment) int { return len(e.Placements) + 4*(len(e.Labels)+len(e.Leads)) })

// Served returns a run's customers as they are served now. For a test that is its [Service.Enrolment]. A roll-out's
// customers are in the segments of the version that it follows, under its present actions.
func (s *Service) Served(ctx context.Context, run *Run) (Enrolment, error) {
	enrolment, err := s.Enrolment(ctx, run)
	if err != nil || !run.IsRollout() || len(run.Test.Changes) == 0 && run.Test.FollowedRefresh() == "" {
		return enrolment, err
	}
	return servedMemo.Get(ctx, s.store, run.ID, run.String(), func(ctx context.Context) (Enrolment, error) {
		return s.serve(ctx, run, enrolment)
	})
}

// Replay returns a function that is [Service.Served] for what [Record.RolloutAt] gives. It reads the roll-out's
// customers and makes their draws only once, and leaves the present answers in the cache. It is for one goroutine.
func (s *Service) Replay(ctx context.Context, r *Record) (func(then *Run) (Enrolment, error), error) {
	all, allErr := s.Enrolment(ctx, r.RolloutRun())
	refreshes, refreshesErr := s.storedRefreshes(ctx, r)
	draws := make([]float64, len(all.Placements))
	return func(then *Run) (Enrolment, error) {
		rows := 0
		for _, cohort := range then.Test.Cohorts {
			rows += cohort.Customers
		}
		customers := randomize.Customers{IDs: all.IDs.Slice(0, rows), Labels: all.Labels[:rows], Names: all.Names, Draws: draws}
		placed := Enrolment{Customers: customers, Placements: all.Placements[:rows]}
		if _, isStored := refreshes[then.Test.FollowedRefresh()]; isStored {
			return s.serve(ctx, then, placed)
		}
		err := s.regroup(ctx, then, &placed) // it followed no version, or one that is deleted, so only the first places are known
		return placed, err
	}, cmp.Or(allErr, refreshesErr)
}

func (s *Service) serve(ctx context.Context, run *Run, enrolment Enrolment) (Enrolment, error) {
	gone, err := s.moveToRefresh(ctx, run, &enrolment)
	if err == nil {
		err = s.regroup(ctx, run, &enrolment)
	}
	if err != nil {
		return enrolment, err
	}
	for _, row := range gone {
		enrolment.Placements[row] = randomize.Absent
	}
	return enrolment, nil
}

// Measured returns a roll-out's customers as a period is measured: those placed by its start, each in the segment in
// which they were first placed. Later segments are a result of the campaign, and would hide its effect.
func (s *Service) Measured(ctx context.Context, run *Run, start time.Time) (Enrolment, error) {
	enrolment, err := s.Enrolment(ctx, run)
	if err == nil && len(run.Test.Changes) > 0 {
		err = s.regroup(ctx, run, &enrolment)
	}
	if err != nil {
		return enrolment, err
	}
	placedInTime := 0
	for _, cohort := range run.Test.Cohorts {
		if !cohort.At.After(start) {
			placedInTime += cohort.Customers
		}
	}
	enrolment.Placements = slices.Clone(enrolment.Placements)
	clear(enrolment.Placements[placedInTime:])
	return enrolment, s.leaveOutMistaken(ctx, run, start, enrolment)
}

// leaveOutMistaken marks absent those who came with a version that no longer stands, unless they are on the one that
// was followed at a time. The strangers of a wrong file are sent nothing, and would otherwise dilute every later period.
func (s *Service) leaveOutMistaken(ctx context.Context, run *Run, at time.Time, enrolment Enrolment) error {
	then := run.Test.RolloutAt(at)
	if then == nil || then.Test.FollowedRefresh() == "" {
		return nil
	}
	followed := origin{segmentationID: then.Test.FollowedRefresh()}
	stands, err := s.storedRefreshes(ctx, run.Test)
	isFallen := func(c storage.Cohort) bool { return c.RefreshID != "" && !stands[c.RefreshID] }
	_, isStored := stands[followed.segmentationID]
	if err != nil || !isStored || !slices.ContainsFunc(then.Test.Cohorts, isFallen) {
		return err
	}
	listed, err := s.customersOf(ctx, followed)
	if err != nil {
		return err
	}
	rows, err := s.rowsInRefresh(ctx, run, enrolment.IDs, followed, listed.Index)
	if err != nil {
		return err
	}
	first := 0
	for _, cohort := range then.Test.Cohorts {
		for row := first; isFallen(cohort) && row < first+cohort.Customers; row++ {
			if rows[row] < 0 {
				enrolment.Placements[row] = randomize.Absent
			}
		}
		first += cohort.Customers
	}
	return nil
}

// storedRefreshes has each version of a test's segments that has not been deleted, and is false for one that was taken back.
func (s *Service) storedRefreshes(ctx context.Context, r *Record) (stands map[string]bool, _ error) {
	if r.SegmentationID == nil {
		return nil, nil
	}
	history, err := s.segments.History(ctx, *r.SegmentationID)
	stands = map[string]bool{}
	for _, refresh := range history {
		stands[refresh.SegmentationID] = refresh.TakenBackAt == nil
	}
	return stands, err
}

// regroup places a roll-out's customers again, under the run's actions. The draw is a hash of the id or the household
// under which each was first placed, so nobody enters or leaves the comparison group.
func (s *Service) regroup(ctx context.Context, run *Run, enrolment *Enrolment) (err error) {
	c := enrolment.Customers
	if c.Households, err = s.RolloutHouseholds(ctx, run); err != nil {
		return err
	}
	c.Suppressed = make([]bool, len(enrolment.Placements))
	for row, placement := range enrolment.Placements {
		c.Suppressed[row] = placement.Reason() == randomize.Suppressed
	}
	placed, err := randomize.Assign(ctx, run.Protocol, c, run.Test.Rollout.Rule.Seed)
	if err != nil {
		return err
	}
	enrolment.Placements, enrolment.Leads = placed.Placements, placed.Households
	return nil
}

// RolloutHouseholds returns what a roll-out hashes in place of each row's id, or nil without households.
// An import knows only who shares a household, so its lead's id stands for it.
func (s *Service) RolloutHouseholds(ctx context.Context, run *Run) (*table.Strings, error) {
	if !run.Test.Imported {
		return s.Households(ctx, run)
	}
	tested, err := s.Enrolment(ctx, run.Test.Run())
	if err != nil || tested.Leads == nil {
		return nil, err
	}
	newcomers := 0
	for _, cohort := range run.Test.Cohorts {
		if cohort.Number > 0 {
			newcomers += cohort.Customers
		}
	}
	return table.Concat(tested.IDs.Take(tested.Leads), blanks(newcomers)), nil
}

// moveToRefresh gives customers their segments in the version that a roll-out follows. It returns the rows of those
// who have left the list. Customers who were placed by hand, from another file, were never on it and stay.
func (s *Service) moveToRefresh(ctx context.Context, run *Run, enrolment *Enrolment) (gone []int, err error) {
	followed := origin{segmentationID: run.Test.FollowedRefresh()}
	if followed.segmentationID == "" {
		return nil, nil
	}
	latest, err := s.customersOf(ctx, followed)
	if err != nil {
		return nil, err
	}
	rows, err := s.rowsInRefresh(ctx, run, enrolment.IDs, followed, latest.Index)
	if err != nil {
		return nil, err
	}
	if len(latest.Names) > len(enrolment.Names) {
		enrolment.Names = latest.Names
	}
	enrolment.Labels = slices.Clone(enrolment.Labels)
	first := 0
	for _, cohort := range run.Test.Cohorts {
		fromTheList := cohort.Number == 0 || cohort.RefreshID != ""
		for row := first; row < first+cohort.Customers; row++ {
			if rows[row] >= 0 {
				enrolment.Labels[row] = latest.Labels[rows[row]]
			} else if fromTheList {
				gone = append(gone, row)
			}
		}
		first += cohort.Customers
	}
	return gone, nil
}

// rowsInRefresh finds each of a run's customers in a version, by their id or else as the same person. It is -1 for one who is not there.
func (s *Service) rowsInRefresh(ctx context.Context, run *Run, ids *table.Strings, refresh origin, index *table.Index) ([]int32, error) {
	files, err := s.Files(ctx, run)
	if err != nil {
		return nil, err
	}
	datasetID, err := s.datasetOf(ctx, refresh)
	if err != nil {
		return nil, err
	}
	samePerson, err := s.people.Join(ctx, files, []string{datasetID})
	if err != nil {
		return nil, err
	}
	rows := index.Rows(ids)
	for row := range rows {
		if rows[row] < 0 {
			rows[row] = samePerson[row]
		}
	}
	return rows, nil
}
