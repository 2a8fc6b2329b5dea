package customers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"seglift/base/problem"
	"seglift/storage"
)

// Period is how often a schedule runs.
type Period string

const (
	Daily   Period = "day"
	Weekly  Period = "week"
	Monthly Period = "month"
)

// Timetable says when a warehouse source's query for customers brings the next version of a list.
type Timetable struct {
	SourceID string    `json:"source_id"`
	Every    Period    `json:"every" enum:"day,week,month"`
	FirstAt  time.Time `json:"first_at,omitzero" required:"false" doc:"Later runs keep its day and time. By default, now."`
	TimeZone string    `json:"time_zone,omitempty" doc:"In which the time of day is kept. By default, UTC."`
}

// Schedule is a list's timetable, and how it is faring.
type Schedule struct {
	Timetable
	ListID  string     `json:"list_id"`
	NextAt  time.Time  `json:"next_at"`
	TriedAt *time.Time `json:"tried_at,omitempty"`
	Failure string     `json:"failure,omitempty" doc:"Why the last try brought no version."`
}

func scheduleView(s *storage.ListSchedule) *Schedule {
	return &Schedule{Timetable{s.SourceID, Period(s.Every), s.FirstAt, s.TimeZone}, s.ListID, s.NextAt, s.TriedAt, s.Failure}
}

// Location returns the timetable's zone.
func (t Timetable) Location() *time.Location {
	zone, _ := time.LoadLocation(t.TimeZone) // checked when it was saved
	return cmp.Or(zone, time.UTC)
}

// after returns the first run that is later than a time. A month that is too short has its run on its last day.
func (t Timetable) after(moment time.Time) time.Time {
	first := t.FirstAt.In(t.Location())
	for n := 0; ; n++ {
		var run time.Time
		switch t.Every {
		case Daily:
			run = first.AddDate(0, 0, n)
		case Weekly:
			run = first.AddDate(0, 0, 7*n)
		default:
			run = first.AddDate(0, n, 0)
			if run.Day() != first.Day() {
				run = run.AddDate(0, 0, -run.Day())
			}
		}
		if run.After(moment) {
			return run.UTC()
		}
	}
}

func (t Timetable) validate() error {
	var faults []error
	if !slices.Contains([]Period{Daily, Weekly, Monthly}, t.Every) {
		faults = append(faults, problem.Fieldf("every", "%q is not a period; choose %s, %s or %s", t.Every, Daily, Weekly, Monthly))
	}
	if _, err := time.LoadLocation(t.TimeZone); err != nil {
		faults = append(faults, problem.Fieldf("time_zone", "%q is not a time zone; write it like Europe/Berlin", t.TimeZone))
	}
	return errors.Join(faults...)
}

// SetSchedule has a source keep a dataset's list up to date, in place of any schedule that the list had.
// Runs that the timetable puts in the past are not made up.
func (s *Service) SetSchedule(ctx context.Context, datasetID string, timetable Timetable) (*Schedule, error) {
	if err := timetable.validate(); err != nil {
		return nil, err
	}
	current, err := s.predecessorOf(ctx, datasetID, false)
	if err != nil {
		return nil, err
	}
	source, err := s.customerSource(ctx, timetable.SourceID)
	if problem.KindOf(err) == problem.NotFound {
		return nil, problem.Fieldf("source_id", "%v", err)
	}
	if err != nil {
		return nil, err
	}
	now := s.db.Now()
	if timetable.FirstAt.IsZero() {
		timetable.FirstAt = now.Truncate(time.Minute)
	}
	timetable.FirstAt = timetable.FirstAt.UTC().Truncate(time.Second)
	schedule := &storage.ListSchedule{
		ListID: current.ListID, SourceID: source.ID, Every: string(timetable.Every), FirstAt: timetable.FirstAt, TimeZone: timetable.TimeZone,
		NextAt: timetable.after(now.Add(-time.Minute)), // forms give times to the minute
	}
	err = s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		if err := s.db.SaveListSchedule(ctx, schedule); err != nil {
			return err
		}
		if err := s.enqueueIfDue(ctx, schedule); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.schedule", current.ID, current.Name+", from "+source.Name+" every "+schedule.Every)
	})
	return scheduleView(schedule), err
}

// Schedule returns that of a dataset's list.
func (s *Service) Schedule(ctx context.Context, datasetID string) (*Schedule, error) {
	dataset, err := s.db.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	schedule, err := s.db.ListSchedule(ctx, dataset.ListID)
	if err != nil {
		return nil, err
	}
	if schedule == nil {
		return nil, problem.NotFound.Errorf("%s has no schedule", dataset.Name)
	}
	return scheduleView(schedule), nil
}

// Schedules returns every schedule, by the id of its list.
func (s *Service) Schedules(ctx context.Context) (map[string]*Schedule, error) {
	rows, err := s.db.ListSchedules(ctx)
	schedules := map[string]*Schedule{}
	for i, row := range rows {
		schedules[row.ListID] = scheduleView(&rows[i])
	}
	return schedules, err
}

// StopSchedule ends the schedule of a dataset's list. Its versions stay.
func (s *Service) StopSchedule(ctx context.Context, datasetID string) error {
	return s.db.WriteLocked(ctx, storage.VersionsLock, func(ctx context.Context) error {
		dataset, err := s.db.Dataset(ctx, datasetID)
		if err != nil {
			return err
		}
		if err := s.db.DeleteListSchedule(ctx, dataset.ListID); err != nil {
			return err
		}
		return s.db.Audit(ctx, "dataset.stop_schedule", datasetID, dataset.Name)
	})
}
