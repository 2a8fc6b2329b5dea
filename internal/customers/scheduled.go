package customers

import (
	"context"
	"errors"
	"time"

	"seglift/base/problem"
	"seglift/internal/jobs"
	"seglift/internal/snapshot"
	"seglift/storage"
)

const loadJob = "load_list"

// Jobs returns the package's background work.
func (s *Service) Jobs() []jobs.Kind {
	return []jobs.Kind{
		{Name: "find_due_lists", Every: time.Minute, Work: func(ctx context.Context, _ string) error { return s.StartDueLoads(ctx) }},
		{Name: loadJob, Work: s.loadOnSchedule, Failed: s.recordTry},
	}
}

// StartDueLoads queues a load of each list whose time has come. The service does so every minute.
func (s *Service) StartDueLoads(ctx context.Context) error {
	schedules, err := s.db.ListSchedules(ctx)
	for _, schedule := range schedules {
		err = errors.Join(err, s.enqueueIfDue(ctx, &schedule))
	}
	return err
}

func (s *Service) isDue(schedule *storage.ListSchedule) bool {
	return schedule != nil && !schedule.NextAt.After(s.db.Now())
}

func (s *Service) enqueueIfDue(ctx context.Context, schedule *storage.ListSchedule) error {
	if !s.isDue(schedule) {
		return nil
	}
	return s.store.Jobs.Enqueue(ctx, loadJob, schedule.ListID)
}

// loadOnSchedule may run twice for one time. The schedule moves on with the version that it brings, so the second finds nothing due.
func (s *Service) loadOnSchedule(ctx context.Context, listID string) error {
	schedule, err := s.db.ListSchedule(ctx, listID)
	if err != nil || !s.isDue(schedule) {
		return err
	}
	versions, err := s.db.Versions(ctx, listID)
	if err != nil || len(versions) == 0 {
		return err
	}
	_, err = s.load(ctx, SourceLoad{SourceID: schedule.SourceID, Replaces: versions[0].ID})
	if problem.KindOf(err) == problem.Unavailable { // or the queue would ask the warehouse again every few seconds, and tell nobody
		return s.recordTry(ctx, listID, err)
	}
	return err
}

// recordTry moves a list's schedule on, if it has one. After a failure the next try is a day later at most.
func (s *Service) recordTry(ctx context.Context, listID string, failure error) error {
	return s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		schedule, err := s.db.ListSchedule(ctx, listID)
		if err != nil || schedule == nil {
			return err
		}
		timetable, now := scheduleView(schedule).Timetable, s.db.Now()
		schedule.Failure = ""
		if failure != nil {
			schedule.Failure, timetable.Every = snapshot.FailureText(failure), Daily
		}
		schedule.TriedAt, schedule.NextAt = &now, timetable.after(now)
		return s.db.SaveListSchedule(ctx, schedule)
	})
}
