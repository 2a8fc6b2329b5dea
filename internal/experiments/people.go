package experiments

import (
	"cmp"
	"context"
	"iter"
	"time"

	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/internal/people"
	"seglift/internal/people/directory"
	"seglift/storage"
	"seglift/table"
	"seglift/table/vocabulary"
)

// ownCohorts yields the cohorts that brought their own customers, each with its test.
func ownCohorts(records []*Record) iter.Seq2[*Record, Cohort] {
	return func(yield func(*Record, Cohort) bool) {
		for _, r := range records {
			for _, run := range r.runs() {
				for _, cohort := range run.Cohorts {
					if cohort.customers.blob == cohort.assignments && !yield(r, cohort) {
						return
					}
				}
			}
		}
	}
}

// PeopleFiles lists the cohorts that brought their own customers, each under its blob's id.
// They are undated, so that any dataset's address comes before theirs.
func (s *Service) PeopleFiles(ctx context.Context) (files []directory.File, err error) {
	records, err := s.Records(ctx)
	for r, cohort := range ownCohorts(records) {
		blob := cohort.customers.blob
		read := func(ctx context.Context) (directory.Rows, error) {
			return s.readPeople(ctx, blob, r.mayHideRowNumbers())
		}
		files = append(files, directory.File{ID: string(blob), Name: r.Plan.Name, Stored: cohort.At, Read: read})
	}
	return files, err
}

func (s *Service) readPeople(ctx context.Context, blob storage.Blob, mayHideRowNumbers bool) (directory.Rows, error) {
	ids, idsErr := idsPart.Get(ctx, s.db, blob)
	emails, emailsErr := emailsPart.Get(ctx, s.db, blob)
	numbered, numberedErr := numberedPart.Get(ctx, s.db, blob)
	if err := cmp.Or(idsErr, emailsErr, numberedErr); err != nil {
		return directory.Rows{}, err
	}
	rows := directory.Rows{Len: ids.Len(), IDs: ids}
	if len(numbered) > 0 || mayHideRowNumbers && countFromOne(ids) {
		rows.IDs = nil
	}
	if emails.Len() > 0 {
		rows.Addresses = vocabulary.Addresses(emails.Column(""))
	}
	return rows, nil
}

// Files returns the files of people that hold a run's customers, cohort after cohort.
func (s *Service) Files(ctx context.Context, run *Run) ([]string, error) {
	files := make([]string, len(run.Cohorts))
	for i, cohort := range run.Cohorts {
		datasetID, err := s.datasetOf(ctx, cohort.customers)
		if err != nil {
			return nil, err
		}
		files[i] = cmp.Or(datasetID, string(cohort.customers.blob))
	}
	return files, nil
}

// Group says who of a run's enrolment may be contacted, and where.
func (s *Service) Group(ctx context.Context, run *Run) (*people.Group, error) {
	files, err := s.Files(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.people.Group(ctx, files...)
}

// AddressColumn names the column that a run's addresses come from. It is "" if its customers are no dataset's.
func (s *Service) AddressColumn(ctx context.Context, run *Run) (string, error) {
	datasetID, err := s.datasetOf(ctx, run.Test.origin())
	if err != nil || datasetID == "" {
		return "", err
	}
	dataset, err := s.customers.Dataset(ctx, datasetID)
	if err != nil {
		return "", err
	}
	return cmp.Or(dataset.AddressColumn, dataset.IDColumn), nil
}

// heldBy marks which of a run's customers are enrolled with any of the rivals of a period. Those of a roll-out go by where
// it first placed them, since their later segments may be the run's own doing.
func (s *Service) heldBy(ctx context.Context, rivals []*Run, run *Run, period design.Period) ([]bool, error) {
	files, err := s.Files(ctx, run)
	if err != nil {
		return nil, err
	}
	enrolment, err := s.Enrolment(ctx, run)
	if err != nil {
		return nil, err
	}
	return s.heldAs(ctx, rivals, files, enrolment.IDs.Len(), func(ctx context.Context, rival *Run) (Enrolment, error) {
		if rival.IsRollout() {
			return s.Measured(ctx, rival, period.End)
		}
		return s.Enrolment(ctx, rival)
	})
}

// HeldIn marks the rows of some files whom any of the rivals serves now. A person is held under whichever id the rival has for them.
func (s *Service) HeldIn(ctx context.Context, rivals []*Run, files []string, rows int) ([]bool, error) {
	return s.heldAs(ctx, rivals, files, rows, s.Served)
}

func (s *Service) heldAs(
	ctx context.Context, rivals []*Run, files []string, rows int, placed func(context.Context, *Run) (Enrolment, error),
) ([]bool, error) {
	held := make([]bool, rows)
	for _, rival := range rivals {
		theirFiles, err := s.Files(ctx, rival)
		if err != nil {
			return nil, err
		}
		theirs, err := placed(ctx, rival)
		if err != nil {
			return nil, err
		}
		theirRows, err := s.people.Join(ctx, files, theirFiles)
		if err != nil {
			return nil, err
		}
		for row, theirRow := range theirRows {
			held[row] = held[row] || theirRow >= 0 && theirs.Placements[theirRow].Enrolled()
		}
	}
	return held, nil
}

// RefusalsAmong returns those who unsubscribed or complained by outcomes that were counted elsewhere, and so are in no event.
// Either column of keys may be nil.
func RefusalsAmong(p *design.Protocol, outcomes *outcome.Outcomes, counted time.Time, ids, addresses *table.Strings) *people.Refusals {
	at := p.Period().End
	if counted.Before(at) {
		at = counted
	}
	keyOf := func(column *table.Strings, row int) string {
		if column == nil || row >= column.Len() { // a flow's newcomers have no row among the addresses
			return ""
		}
		return column.At(row)
	}
	refusals := &people.Refusals{}
	for i, had := range outcomes.Guardrails {
		reason, refuses := people.ReasonOfEvent(p.Guardrails[i].Event)
		for row := 0; refuses && row < len(had); row++ {
			if id, address := keyOf(ids, row), keyOf(addresses, row); had[row] && id+address != "" {
				refusals.Add(id, address, reason, at)
			}
		}
	}
	return refusals
}

// CountedRefusals is [RefusalsAmong] for a registered test. It returns the step that stores them, inside a transaction.
func (s *Service) CountedRefusals(ctx context.Context, r *Record, ids *table.Strings, outcomes *outcome.Outcomes,
	source string) (func(context.Context) error, error) {
	refusals, err := s.refusalsIn(ctx, r, ids, outcomes, s.db.Now())
	return func(ctx context.Context) error { return s.people.ReplaceOutcomes(ctx, r.ID, source, refusals) }, err
}

func (s *Service) refusalsIn(ctx context.Context, r *Record, ids *table.Strings, outcomes *outcome.Outcomes,
	counted time.Time) (*people.Refusals, error) {
	group, err := s.Group(ctx, r.Run())
	if err != nil {
		return nil, err
	}
	if group.IsNumbered() {
		ids = nil
	}
	return RefusalsAmong(r.Protocol, outcomes, counted, ids, group.Addresses()), nil
}
