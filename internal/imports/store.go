package imports

import (
	"context"
	"slices"
	"time"

	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// untestedName is the segment of an import's customers who are in none of its plan's.
const untestedName = "untested"

// customers returns an imported enrolment's rows as segments of their own.
func (t *importedTest) customers() randomize.Customers {
	c := randomize.Customers{IDs: t.enrolment.IDs, Labels: slices.Clone(t.enrolment.Segments)}
	if c.IDs == nil {
		c.IDs = table.RowNumbers(t.enrolment.Len())
	}
	for _, segment := range t.Plan.Segments {
		c.Names = append(c.Names, segment.Name)
	}
	for row, segment := range t.enrolment.Segments {
		if segment < 0 {
			c.Labels[row] = int32(len(t.Plan.Segments))
		}
	}
	if slices.Contains(t.enrolment.Segments, -1) {
		c.Names = append(c.Names, untestedName)
	}
	return c
}

// save writes a test's blobs, and then stores all of it in one transaction.
func (s *Service) save(ctx context.Context, test *importedTest) (err error) {
	e, now := &test.Experiment, s.db.Now()
	if e.BlobID, err = s.putCohort(ctx, test); err != nil {
		return err
	}
	defer s.db.Discard(ctx, e.BlobID)
	e.CreatedAt, e.RegisteredAt, e.Fingerprint = now, &now, e.Plan.Fingerprint(e.Digest)
	record := storage.Import{ExperimentID: e.ID, Source: test.source}
	steps := []func(context.Context) error{func(ctx context.Context) error { return s.db.SaveExperiment(ctx, e) }}

	if test.outcomes != nil {
		blob, err := s.experiments.PutOutcomes(ctx, e.Plan.Protocol(), test.outcomes, nil)
		if err != nil {
			return err
		}
		defer s.db.Discard(ctx, blob)
		steps = append(steps, func(ctx context.Context) error { return s.supplyOutcomes(ctx, test, blob) })
	}
	if test.others != nil {
		asOf := slices.MinFunc([]time.Time{e.Plan.SendAt, now}, time.Time.Compare)
		dataset, err := s.customers.Prepare(ctx, intake.CleanName("Customers of "+e.Plan.Name), asOf, test.others)
		if err != nil {
			return err
		}
		defer s.db.Discard(ctx, dataset.BlobID)
		record.DatasetID = dataset.ID
		steps = append(steps, func(ctx context.Context) error { return s.customers.Publish(ctx, dataset) })
	}
	if test.replaces != nil {
		steps = append(steps, func(ctx context.Context) error { return s.archive(ctx, test.replaces, e.ID) })
	}
	return s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		for _, step := range steps {
			if err := step(ctx); err != nil {
				return err
			}
		}
		if err := s.db.AddImport(ctx, record); err != nil {
			return err
		}
		if err := s.db.Raise(ctx, storage.PeopleEpoch); err != nil {
			return err
		}
		if err := s.db.Raise(ctx, storage.ServingEpoch); err != nil { // its customers may be another test's left-overs
			return err
		}
		return s.db.Audit(ctx, "experiment.import", e.ID, e.Plan.Name+", from "+test.enrolment.Report.String())
	})
}

// putCohort stores the assignments and, unless they are those of frozen segments, the customers. It sets the tallies and the digest.
func (s *Service) putCohort(ctx context.Context, t *importedTest) (storage.Blob, error) {
	assignments := randomize.Given(t.Plan.Protocol(), t.enrolment.Segments, t.enrolment.Placements, t.enrolment.Households)
	t.Tallies = assignments.Segments
	draw := experiments.Draw{Assignments: assignments, Covariates: t.covariates}
	if t.SegmentationID != nil {
		return s.experiments.PutCohort(ctx, draw)
	}
	customers := t.customers()
	seal, err := randomize.NewSeal(ctx, customers)
	if err != nil {
		return "", err
	}
	t.Digest = seal.Digest()
	draw.Own = &experiments.OwnCustomers{Customers: customers, Seal: &seal, Numbered: t.isNumbered()}
	if aliases := t.enrolment.Aliases; aliases != nil {
		draw.Own.Emails = aliases.ByRow(t.enrolment.Len())
	}
	return s.experiments.PutCohort(ctx, draw)
}

// supplyOutcomes stores the outcomes that a file brought, and the unsubscribes among them.
func (s *Service) supplyOutcomes(ctx context.Context, test *importedTest, outcomes storage.Blob) error {
	supplied := storage.SuppliedOutcome{ExperimentID: test.ID, At: test.CreatedAt, Source: test.source.File, BlobID: outcomes}
	if err := s.db.SupplyOutcomes(ctx, supplied); err != nil || test.isNumbered() {
		return err
	}
	refusals := experiments.RefusalsAmong(test.Plan.Protocol(), test.outcomes, test.CreatedAt, test.enrolment.IDs, nil)
	return s.people.ReplaceOutcomes(ctx, test.ID, test.source.File, refusals)
}
