package experiments

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/analysis/datafile"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/intake"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
	"seglift/table/tablefile"
)

// Import is a test that was randomized elsewhere.
type Import struct {
	Plan *design.Plan
	// File has a row for each customer with their arm. If it also has their outcomes, the test is
	// read from those. Otherwise it is read from the event log, like any other.
	File    intake.File
	Options tablefile.Options
	Columns datafile.Columns
	// SegmentationID may name frozen segments, for a file with outcomes that has none of its own.
	SegmentationID string
}

// Import stores a test run elsewhere, labelled retrospective. It returns its id, and what became of the file's rows.
func (s *Service) Import(ctx context.Context, request Import) (id string, rows table.Report, err error) {
	if err := request.Plan.Validate(); err != nil {
		return "", rows, err
	}
	id = storage.NewID("exp")
	err = request.File.Read(ctx, s.store, request.Options, func(ctx context.Context, file *tablefile.File) error {
		test, err := s.readImport(ctx, request, file)
		if err != nil {
			return err
		}
		test.ID, rows = id, test.enrolment.Report
		return s.storeImport(ctx, test, file.Name)
	})
	return id, rows, err
}

// importedTest is an import that has been read, and not yet stored.
type importedTest struct {
	storage.Experiment
	enrolment  *outcome.Enrolment
	outcomes   *outcome.Outcomes // nil if the file has none
	covariates []covariate.Column
	// numbered says that the file has no ids.
	numbered bool
}

func (s *Service) readImport(ctx context.Context, request Import, file *tablefile.File) (test *importedTest, err error) {
	plan, protocol := request.Plan, request.Plan.Protocol()
	test = &importedTest{Experiment: storage.Experiment{Plan: plan, Imported: true}}
	var known *randomize.Customers
	var ofDataset []covariate.Column
	if request.SegmentationID != "" {
		segments, err := s.segments.Frozen(ctx, request.SegmentationID)
		if err != nil {
			return nil, err
		}
		if err := CheckSendFollows(plan.SendAt, segments.AsOf); err != nil {
			return nil, err
		}
		if ofDataset, err = s.datasetCovariates(ctx, segments, plan); err != nil {
			return nil, err
		}
		known = new(segments.Rows())
		test.SegmentationID, test.Digest = &segments.ID, segments.Digest
	}
	switch {
	case datafile.HasResults(file, request.Columns):
		test.enrolment, test.outcomes, err = datafile.ReadResults(ctx, file, protocol, request.Columns, known)
	case known != nil:
		return nil, problem.Fieldf("outcome_column", "%s has no column of outcomes; name it, or leave out the segmentation and give each customer's segment in the file", file.Name)
	default:
		test.enrolment, err = datafile.ReadAssignments(ctx, file, protocol, request.Columns)
	}
	if err != nil {
		return nil, err
	}
	datafile.FillSizes(plan, test.enrolment.Sizes)
	idField, err := file.IDField(request.Columns.ID)
	if err != nil {
		return nil, err
	}
	test.numbered = idField == nil
	// What could never be read out must not be stored, since it could never be changed.
	outcomes := cmp.Or(test.outcomes, &outcome.Outcomes{Converted: make([]bool, test.enrolment.Len())})
	covariates := datafile.NewCovariates(protocol, test.enrolment, ofDataset...)
	if err := covariates.AddOwn(ctx, file, request.Columns); err != nil {
		return nil, err
	}
	if test.covariates, err = covariates.Finish(outcomes.Converted); err != nil {
		return nil, err
	}
	_, err = analysis.Analyze(ctx, plan.Protocol(), test.enrolment, outcomes, analysis.Conditions{Now: plan.Period().End})
	return test, err
}

// untestedName is the segment of an import's customers who are in none of its plan's.
const untestedName = "untested"

// customers returns an imported enrolment's rows as segments of their own.
func (t *importedTest) customers() randomize.Customers {
	c := randomize.Customers{IDs: t.enrolment.IDs, Labels: make([]int32, t.enrolment.Len())}
	if c.IDs == nil {
		c.IDs = table.RowNumbers(t.enrolment.Len())
	}
	for _, segment := range t.Plan.Segments {
		c.Names = append(c.Names, segment.Name)
	}
	for row, segment := range t.enrolment.Segments {
		if c.Labels[row] = segment; segment < 0 {
			c.Labels[row] = int32(len(t.Plan.Segments))
		}
	}
	if slices.Contains(t.enrolment.Segments, -1) {
		c.Names = append(c.Names, untestedName)
	}
	return c
}

func (s *Service) storeImport(ctx context.Context, test *importedTest, fileName string) (err error) {
	e := &test.Experiment
	protocol := e.Plan.Protocol()
	assignments := randomize.Given(protocol, test.enrolment.Segments, test.enrolment.Placements, test.enrolment.Households)
	e.Tallies = assignments.Segments
	e.BlobID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		err := errors.Join(putAssignments(ctx, w, assignments), putCovariates(ctx, w, test.covariates))
		if err != nil || e.SegmentationID != nil {
			return err
		}
		customers := test.customers()
		seal, err := randomize.NewSeal(ctx, customers)
		if err != nil {
			return err
		}
		e.Digest = seal.Digest()
		if err := sealPart.Put(ctx, w, seal); err != nil {
			return err
		}
		if aliases := test.enrolment.Aliases; aliases != nil {
			if err := emailsPart.Put(ctx, w, aliases.ByRow(test.enrolment.Len())); err != nil {
				return err
			}
		}
		if test.numbered {
			if err := numberedPart.Put(ctx, w, []byte{1}); err != nil {
				return err
			}
		}
		return putCustomers(ctx, w, customers)
	})
	if err != nil {
		return err
	}
	defer s.db.Discard(ctx, e.BlobID)
	supplied := storage.SuppliedOutcome{ExperimentID: e.ID, At: s.db.Now(), Source: fileName}
	if test.outcomes != nil {
		if supplied.BlobID, err = s.db.PutBlob(ctx, func(w *storage.BlobWriter) error { return PutOutcomes(ctx, w, protocol, test.outcomes) }); err != nil {
			return err
		}
		defer s.db.Discard(ctx, supplied.BlobID)
	}
	e.CreatedAt, e.RegisteredAt, e.Fingerprint = supplied.At, &supplied.At, e.Plan.Fingerprint(e.Digest)
	return s.db.WriteLocked(ctx, storage.RegistrationLock, func(ctx context.Context) error {
		if err := s.db.SaveExperiment(ctx, e); err != nil {
			return err
		}
		if test.outcomes != nil {
			if err := s.db.SupplyOutcomes(ctx, supplied); err != nil {
				return err
			}
		}
		if test.outcomes != nil && !test.numbered {
			if err := s.people.ReplaceOutcomes(ctx, e.ID, fileName, s.refusalsAmong(e.Plan.Protocol(), test.outcomes, test.enrolment.IDs, nil)); err != nil {
				return err
			}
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
