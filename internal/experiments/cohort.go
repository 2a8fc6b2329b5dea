package experiments

import (
	"cmp"
	"context"
	"time"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/internal/snapshot"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// Cohort is the customers whom a run placed at one time.
type Cohort struct {
	At          time.Time
	assignments storage.Blob
	customers   origin
}

// origin says where a cohort's customers are kept: they are the rows of frozen segments, or
// else have a blob, as an imported test's and a roll-out's newcomers do.
type origin struct {
	segmentationID string
	blob           storage.Blob
}

// The parts of a cohort's blob.
var (
	cohortRows = &snapshot.Layout{}

	placementsPart = snapshot.AnonymousDocument(cohortRows, "placements", snapshot.Codes[randomize.Placement]())
	leadsPart      = snapshot.AnonymousNumbers[int32](cohortRows, "leads")

	// These are there only if the cohort brings its own customers.
	idsPart        = snapshot.Strings(cohortRows, "ids")
	emailsPart     = snapshot.Strings(cohortRows, "emails")
	householdsPart = snapshot.Strings(cohortRows, "households")
	labelsPart     = snapshot.AnonymousNumbers[int32](cohortRows, "labels")
	namesPart      = snapshot.AnonymousDocument(cohortRows, "names", snapshot.JSON[[]string]())
	// numberedPart has a byte if the ids are row numbers, as those of an import without an id column are.
	numberedPart = snapshot.AnonymousDocument(cohortRows, "numbered", snapshot.Codes[byte]())
	sealPart     = snapshot.AnonymousDocument(cohortRows, "seal", snapshot.JSON[randomize.Seal]())
)

// Draw is all that is stored of a new cohort. Whatever does not apply to it is nil.
type Draw struct {
	Assignments *randomize.Assignments
	// Covariates and Past are what is known of a test's customers beforehand.
	Covariates []covariate.Column
	Past       *outcome.Past
	// Own is nil if the customers are the rows of frozen segments.
	Own *OwnCustomers
}

// OwnCustomers are those whom a cohort brings with it, as an import does. Emails and Seal may be nil.
type OwnCustomers struct {
	randomize.Customers
	Emails *table.Strings
	Seal   *randomize.Seal
	// Numbered says that the ids are row numbers.
	Numbered bool
}

// PutCohort stores a draw as a pending blob.
func (s *Service) PutCohort(ctx context.Context, draw Draw) (storage.Blob, error) {
	return s.db.PutBlob(ctx, func(w *storage.BlobWriter) error {
		faults := []error{placementsPart.Put(ctx, w, draw.Assignments.Placements), leadsPart.Put(ctx, w, draw.Assignments.Households)}
		if draw.Covariates != nil {
			faults = append(faults, covariatesPart.Put(ctx, w, covariate.Stored(draw.Covariates)))
		}
		if draw.Past != nil {
			faults = append(faults, putPast(ctx, w, draw.Past))
		}
		if draw.Own != nil {
			faults = append(faults, draw.Own.put(ctx, w))
		}
		return cmp.Or(faults...)
	})
}

func (c *OwnCustomers) put(ctx context.Context, w *storage.BlobWriter) error {
	faults := []error{idsPart.Put(ctx, w, c.IDs), labelsPart.Put(ctx, w, c.Labels), namesPart.Put(ctx, w, c.Names)}
	if c.Households != nil {
		faults = append(faults, householdsPart.Put(ctx, w, c.Households))
	}
	if c.Emails != nil {
		faults = append(faults, emailsPart.Put(ctx, w, c.Emails))
	}
	if c.Seal != nil {
		faults = append(faults, sealPart.Put(ctx, w, *c.Seal))
	}
	if c.Numbered {
		faults = append(faults, numberedPart.Put(ctx, w, []byte{1}))
	}
	return cmp.Or(faults...)
}

var assignmentsMemo = snapshot.NewMemo[storage.Blob, snapshot.Fixed](func(a *randomize.Assignments) int {
	return len(a.Placements) + 4*len(a.Households)
})

func (s *Service) assignments(ctx context.Context, blob storage.Blob) (*randomize.Assignments, error) {
	return assignmentsMemo.Get(ctx, s.store, blob, snapshot.Fixed{}, func(ctx context.Context) (*randomize.Assignments, error) {
		placements, placementsErr := placementsPart.Get(ctx, s.db, blob)
		leads, leadsErr := leadsPart.Get(ctx, s.db, blob)
		return &randomize.Assignments{Placements: placements, Households: leads}, cmp.Or(placementsErr, leadsErr)
	})
}

var ownCustomersMemo = snapshot.NewMemo[storage.Blob, snapshot.Fixed](Enrolment.size)

// customersOf returns a cohort's customers, without their placements.
func (s *Service) customersOf(ctx context.Context, from origin) (Enrolment, error) {
	if from.segmentationID == "" {
		return ownCustomersMemo.Get(ctx, s.store, from.blob, snapshot.Fixed{}, func(ctx context.Context) (Enrolment, error) {
			ids, idsErr := idsPart.Get(ctx, s.db, from.blob)
			labels, labelsErr := labelsPart.Get(ctx, s.db, from.blob)
			names, namesErr := namesPart.Get(ctx, s.db, from.blob)
			if err := cmp.Or(idsErr, labelsErr, namesErr); err != nil {
				return Enrolment{}, err
			}
			return Enrolment{Customers: randomize.Customers{IDs: ids, Labels: labels, Names: names}, Index: table.NewIndex(ids)}, nil
		})
	}
	frozen, err := s.segments.Frozen(ctx, from.segmentationID)
	if err != nil {
		return Enrolment{}, err
	}
	index, err := s.customers.Index(ctx, frozen.DatasetID)
	return Enrolment{Customers: frozen.Rows(), Index: index}, err
}

// datasetOf returns the dataset that holds some customers, or "" if they have a blob of their own.
func (s *Service) datasetOf(ctx context.Context, from origin) (string, error) {
	if from.segmentationID == "" {
		return "", nil
	}
	segmentation, err := s.segments.FrozenSegmentation(ctx, from.segmentationID)
	if err != nil {
		return "", err
	}
	return segmentation.DatasetID, nil
}

// Seal returns what was recorded of a test's customers when they were frozen or imported.
func (s *Service) Seal(ctx context.Context, r *Record) (randomize.Seal, error) {
	if r.SegmentationID == nil {
		return sealPart.Get(ctx, s.db, r.BlobID)
	}
	return s.segments.Seal(ctx, *r.SegmentationID)
}
