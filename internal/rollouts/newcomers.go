package rollouts

import (
	"context"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/internal/experiments"
	"seglift/randomize"
	"seglift/table"
)

// Placed reports on adding a later dataset to a roll-out.
type Placed struct {
	Placed int `json:"placed" doc:"New customers."`
	Known  int `json:"known" doc:"Customers who were placed before, and stay where they are."`

	Suppressed int `json:"suppressed" doc:"Customers whom the dataset marks as not consenting, and who are on the suppression list."`

	Warnings []problem.Warning `json:"warnings"`
}

// PlaceCustomers scores a later dataset with the frozen model, and places in the roll-out those who are not in it yet.
func (s *Service) PlaceCustomers(ctx context.Context, id, datasetID string) (placed *Placed, err error) {
	err = s.experiments.Change(ctx, id, func(ctx context.Context, _ *experiments.Record) error {
		run, err := s.experiments.Run(ctx, experiments.RolloutID(id))
		if err != nil {
			return err
		}
		r := run.Test
		if r.SegmentationID == nil {
			return problem.Conflict.Errorf("%q was imported with its own segments, so there is no model to score new customers with", r.Plan.Name)
		}
		placed, err = s.placeCustomers(ctx, r, datasetID)
		return err
	})
	return placed, err
}

func (s *Service) placeCustomers(ctx context.Context, r *experiments.Record, datasetID string) (*Placed, error) {
	dataset, err := s.customers.Dataset(ctx, datasetID)
	if err != nil {
		return nil, err
	}
	if dataset.IDColumn == "" {
		return nil, problem.Fieldf("dataset_id", "%s has no id column, so its customers cannot be told from those already placed; "+
			"upload it with one", dataset.Name)
	}
	scored, err := s.segments.Score(ctx, *r.SegmentationID, datasetID, false)
	if err != nil {
		return nil, err
	}
	placed, err := s.placeNewcomers(ctx, r, datasetID, randomize.Customers{IDs: scored.IDs, Labels: scored.Labels, Names: scored.Names}, "")
	return &Placed{
		Placed: placed, Known: scored.IDs.Len() - placed, Suppressed: dataset.Suppressed,
		Warnings: append([]problem.Warning{}, scored.Warnings...),
	}, err
}

// placeNewcomers adds a cohort of those in a scored dataset whom the roll-out lacks, and returns how many they are.
// The cohort of a refresh is added even if it is empty, since it records what the roll-out follows.
func (s *Service) placeNewcomers(
	ctx context.Context, r *experiments.Record, datasetID string, scored randomize.Customers, refreshID string,
) (int, error) {
	earlier, err := s.experiments.Enrolment(ctx, r.RolloutRun())
	if err != nil {
		return 0, err
	}
	rows, err := s.newcomersAmong(ctx, r, datasetID, earlier, scored.IDs)
	if err != nil || len(rows) == 0 && refreshID == "" {
		return 0, err
	}
	c := &experiments.OwnCustomers{Customers: randomize.Customers{IDs: scored.IDs.Take(rows), Names: scored.Names}}
	group, err := s.people.Group(ctx, datasetID)
	if err != nil {
		return 0, err
	}
	uncontactable := group.Suppressed()
	for _, row := range rows {
		c.Labels, c.Suppressed = append(c.Labels, scored.Labels[row]), append(c.Suppressed, uncontactable[row])
	}
	if !r.Imported {
		households, err := s.customers.Households(ctx, datasetID, r.Plan)
		if err != nil {
			return 0, err
		}
		if households != nil {
			c.Households = households.Take(rows)
		}
	}
	c.Emails = group.AddressesAt(rows)
	return len(rows), s.addCohort(ctx, r, earlier, c, refreshID)
}

// newcomersAmong returns the rows of a dataset whose people a roll-out does not have yet, under any id.
func (s *Service) newcomersAmong(
	ctx context.Context, r *experiments.Record, datasetID string, earlier experiments.Enrolment, ids *table.Strings,
) ([]int32, error) {
	files, err := s.experiments.Files(ctx, r.RolloutRun())
	if err != nil {
		return nil, err
	}
	group, err := s.people.Group(ctx, files...)
	if err != nil {
		return nil, err
	}
	if group.IsNumbered() {
		return nil, problem.Conflict.Errorf("the customers of %q go by row numbers, which would be confused with newcomers' ids; "+
			"test on a file with an id column", r.Plan.Name)
	}
	known, err := s.people.Join(ctx, []string{datasetID}, files)
	if err != nil {
		return nil, err
	}
	var rows []int32
	for row, sameID := range earlier.Index.Rows(ids) {
		if sameID < 0 && known[row] < 0 && ids.At(row) != "" {
			rows = append(rows, int32(row))
		}
	}
	return rows, nil
}

func (s *Service) addCohort(
	ctx context.Context, r *experiments.Record, earlier experiments.Enrolment, c *experiments.OwnCustomers, refreshID string,
) error {
	assignments, err := randomize.Assign(ctx, r.RolloutRun().Protocol, c.Customers, r.Rollout.Rule.Seed)
	if err != nil {
		return err
	}
	if err := s.numberHouseholds(ctx, r, earlier, c.Customers, assignments); err != nil {
		return err
	}
	cohort := newCohort(r, assignments.Placements)
	cohort.RefreshID = refreshID
	if cohort.BlobID, err = s.experiments.PutCohort(ctx, experiments.Draw{Assignments: assignments, Own: c}); err != nil {
		return err
	}
	defer s.db.Discard(ctx, cohort.BlobID)
	detail := r.Plan.Name + ", " + human.Quantity(cohort.Customers, "customer")
	return s.experiments.Commit(ctx, r, "experiment.place", detail, func(ctx context.Context) error {
		cohort.At = s.db.Now()
		return s.db.AddCohort(ctx, cohort)
	})
}

// numberHouseholds makes the newcomers' leads rows of the whole roll-out. One who joins a household
// that is already there takes its lead, so that the errors stay clustered by household.
func (s *Service) numberHouseholds(
	ctx context.Context, r *experiments.Record, earlier experiments.Enrolment, c randomize.Customers, placed *randomize.Assignments,
) error {
	if earlier.Leads == nil {
		return nil
	}
	first := int32(len(earlier.Leads))
	if c.Households == nil { // after an import, whose households have no ids to join them by
		for row := range placed.Placements {
			placed.Households = append(placed.Households, first+int32(row))
		}
		return nil
	}
	households, err := s.experiments.Households(ctx, r.RolloutRun())
	if err != nil {
		return err
	}
	var enrolled []int32
	for row, placement := range earlier.Placements {
		if placement.Enrolled() {
			enrolled = append(enrolled, int32(row))
		}
	}
	for row, member := range table.NewIndex(households.Take(enrolled)).Rows(c.Households) {
		placed.Households[row] += first
		if member >= 0 && placed.Placements[row].Enrolled() {
			placed.Households[row] = earlier.Leads[enrolled[member]]
		}
	}
	return nil
}
