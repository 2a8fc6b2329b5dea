package imports

import (
	"cmp"
	"context"

	"seglift/analysis"
	"seglift/analysis/covariate"
	"seglift/analysis/datafile"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/customers"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
	"seglift/table/tablefile"
)

// Request is a test that was randomized elsewhere.
type Request struct {
	Plan *design.Plan
	// File has a row for each customer with their arm. If it also has their outcomes, the test is
	// read from those. Otherwise it is read from the event log, like any other.
	File    intake.File
	Options tablefile.Options
	Columns datafile.Columns
	// SegmentationID may name frozen segments, for a file with outcomes that has none of its own.
	SegmentationID string
	// Replaces may name a mistaken import, which is archived as this one is stored.
	Replaces string
}

// Import stores a test run elsewhere, labelled retrospective. It returns its id, and what became of the file's rows.
func (s *Service) Import(ctx context.Context, request Request) (id string, rows table.Report, err error) {
	if request.Plan.Trigger != nil {
		return "", table.Report{}, problem.Fieldf("trigger", "cannot be set for an imported test; "+
			"remove it, and import the results of those who entered")
	}
	if err := request.Plan.Validate(); err != nil {
		return "", rows, err
	}
	id = storage.NewID("exp")
	err = request.File.Read(ctx, s.store, request.Options, func(ctx context.Context, file *tablefile.File) error {
		test, err := s.read(ctx, request, file)
		if err != nil {
			return err
		}
		if test.SegmentationID == nil {
			if err := test.readOtherColumns(ctx, file, request.Columns); err != nil {
				return err
			}
		}
		test.ID, rows = id, test.enrolment.Report
		return s.save(ctx, test)
	})
	return id, rows, err
}

// importedTest is an import that has been read, and not yet stored.
type importedTest struct {
	storage.Experiment
	enrolment  *outcome.Enrolment
	outcomes   *outcome.Outcomes // nil if the file has none
	covariates []covariate.Column
	source     analysis.Source
	others     *table.Table        // the file's other columns, or nil
	replaces   *experiments.Record // or nil
	// trial is the readout that the file would give by itself.
	trial *analysis.Readout
	// dataset is that of the frozen segments that the file is joined to, or nil.
	dataset *customers.DatasetDetail
}

// isNumbered reports whether the customers go by row numbers.
func (t *importedTest) isNumbered() bool {
	return t.source.IDColumn == "" || t.dataset != nil && t.dataset.IDColumn == ""
}

func (s *Service) read(ctx context.Context, request Request, file *tablefile.File) (test *importedTest, err error) {
	plan, protocol := request.Plan, request.Plan.Protocol()
	test = &importedTest{Experiment: storage.Experiment{Plan: plan, Imported: true}}
	if test.replaces, err = s.replaceable(ctx, request.Replaces); err != nil {
		return nil, err
	}
	if test.BuildsOn, err = s.drafts.EarlierTests(ctx, request.SegmentationID, plan); err != nil {
		return nil, err
	}
	var known *randomize.Customers
	var ofDataset []covariate.Column
	if request.SegmentationID != "" {
		frozen, err := s.segments.Frozen(ctx, request.SegmentationID)
		if err != nil {
			return nil, err
		}
		if err := drafts.CheckSendFollows(plan.SendAt, frozen.Segmentation); err != nil {
			return nil, err
		}
		if ofDataset, err = s.drafts.DatasetCovariates(ctx, frozen, plan); err != nil {
			return nil, err
		}
		if test.dataset, err = s.customers.Dataset(ctx, frozen.DatasetID); err != nil {
			return nil, err
		}
		if id, err := file.IDField(request.Columns.ID); err == nil && id == nil && test.dataset.IDColumn != "" {
			return nil, problem.Fieldf("id", "%s has no id column, and its row numbers are not the ids of %s; add them, or name their column",
				file.Name, test.dataset.Name)
		}
		known = new(frozen.Rows())
		test.SegmentationID, test.Digest = &frozen.ID, frozen.Digest
	}
	switch {
	case datafile.HasResults(file, request.Columns):
		test.enrolment, test.outcomes, err = datafile.ReadResults(ctx, file, protocol, request.Columns, known)
	case known != nil:
		return nil, problem.Fieldf("outcome_column", "%s has no column of outcomes; name it, "+
			"or leave out the segmentation and give each customer's segment in the file", file.Name)
	default:
		test.enrolment, err = datafile.ReadAssignments(ctx, file, protocol, request.Columns)
	}
	if err != nil {
		return nil, err
	}
	datafile.FillSizes(plan, test.enrolment.Sizes)
	if test.source, err = datafile.Describe(file, protocol, request.Columns, known == nil); err != nil {
		return nil, err
	}
	// What could never be read out must not be stored, since it could never be changed.
	outcomes := cmp.Or(test.outcomes, &outcome.Outcomes{Converted: make([]bool, test.enrolment.Len())})
	covariates := datafile.NewCovariates(protocol, test.enrolment, ofDataset...)
	if err := covariates.AddOwn(ctx, file, request.Columns); err != nil {
		return nil, err
	}
	if test.covariates, err = covariates.Finish(outcomes.Converted); err != nil {
		return nil, err
	}
	test.trial, err = analysis.Analyze(ctx, plan.Protocol(), test.enrolment, outcomes, analysis.Conditions{Now: plan.Period().End})
	return test, err
}
