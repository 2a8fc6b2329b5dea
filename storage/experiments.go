package storage

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"seglift/analysis"
	"seglift/design"
	"seglift/randomize"
)

// Experiment is a draft, or a registered plan with its assignments. Once registered, its row
// never changes: whatever happens later is added beside it.
type Experiment struct {
	ID              string
	SegmentationID  *string // nil for an imported test that brought its own segments
	CreatedAt       time.Time
	Plan            *design.Plan `gorm:"serializer:json"`
	ExcludeRollouts bool

	RegisteredAt *time.Time
	Imported     bool
	Digest       string // of the frozen segments
	Fingerprint  string
	Seed         string
	Tallies      []randomize.Tally `gorm:"serializer:json"`
	BlobID       Blob              // the assignments
	// BuildsOn is the evidence of the tests that the plan names, as it stood at registration.
	BuildsOn []analysis.EarlierTest `gorm:"serializer:json"`

	Amendments   []Amendment
	Cancellation *Cancellation
	Import       *Import
	Archival     *Archival
	Stops        []Stop
	Supplied     *SuppliedOutcome
	Count        *WarehouseCount
	Roster       *Roster
	Readouts     []Readout
	Rollout      *Rollout
	Cohorts      []Cohort
	Changes      []RolloutChange
	Measurements []Measurement
	// Predecessors are the cancelled tests that were registered earlier on the same frozen segments.
	Predecessors []analysis.Predecessor `gorm:"-"`
}

// Amendment is one change of an experiment's send time.
type Amendment struct {
	ExperimentID string           `gorm:"primaryKey"`
	Number       int              `gorm:"primaryKey"`
	Amendment    design.Amendment `gorm:"serializer:json"`
}

// Cancellation records that an experiment was given up.
type Cancellation struct {
	ExperimentID string `gorm:"primaryKey"`
	At           time.Time
	Actor        string
	Reason       string
	WavesSent    int // 0 if nothing had been sent
}

// Stop records that a segment is sent no more than its first waves.
type Stop struct {
	ExperimentID string `gorm:"primaryKey"`
	Segment      string `gorm:"primaryKey"`
	Waves        int
}

// SuppliedOutcome holds per-customer outcomes that stand in for the event log.
type SuppliedOutcome struct {
	ExperimentID string `gorm:"primaryKey"`
	At           time.Time
	Source       string   // for people
	SourceID     string   // empty for a file
	MatchRate    *float64 // nil for those that an imported test brought
	BlobID       Blob
}

// Readout is one stored readout. Its blob holds the document, and the outcomes that it came from.
type Readout struct {
	ExperimentID    string `gorm:"primaryKey"`
	Revision        int    `gorm:"primaryKey"`
	At              time.Time
	Actor           string
	Status          analysis.Status
	Verdict         design.Verdict
	Winners         []string                 `gorm:"serializer:json"`
	Actions         map[string]design.Action `gorm:"serializer:json"` // nil if the readout chose none
	ConfirmComplete bool
	Method          design.Method
	Digest          string // empty since [CountedInput] decides revisions
	BlobID          Blob
}

// Rollout is the rule by which an experiment's customers have standing assignments.
type Rollout struct {
	ExperimentID string `gorm:"primaryKey"`
	At           time.Time
	Actor        string
	Revision     int
	Rule         randomize.Rollout `gorm:"serializer:json"`
}

// Cohort is the customers whom a roll-out placed at one time. Number 0 are those of the test.
type Cohort struct {
	ExperimentID string `gorm:"primaryKey"`
	Number       int    `gorm:"primaryKey"`
	At           time.Time
	Customers    int
	Tailored     int
	Comparison   int
	Generic      int
	RefreshID    string // of the segmentation that the roll-out follows from this cohort on, or empty
	BlobID       Blob
}

// withHistory also loads all that has happened to each experiment, oldest first.
func withHistory(query *gorm.DB) *gorm.DB {
	by := func(column string) func(*gorm.DB) *gorm.DB {
		return func(rows *gorm.DB) *gorm.DB { return rows.Order(column) }
	}
	return query.Preload("Amendments", by("number")).Preload("Cancellation").Preload("Stops", by("segment")).
		Preload("Supplied").Preload("Count").Preload("Readouts", by("revision")).Preload("Rollout").Preload("Cohorts", by("number")).
		Preload("Roster").Preload("Changes", by("number")).Preload("Measurements", by("number")).Preload("Import").Preload("Archival")
}

// Experiment returns an experiment with its history.
func (db *DB) Experiment(ctx context.Context, id string) (e *Experiment, err error) {
	err = db.snapshot(ctx, func(tx *gorm.DB) error {
		e, err = byID[Experiment](withHistory(tx), "experiment", id)
		if err != nil || e.RegisteredAt == nil {
			return err
		}
		cancelled, err := all[*Experiment](tx.Preload("Cancellation").Where("digest = ? AND id IN (SELECT experiment_id FROM cancellations)",
			e.Digest))
		e.findPredecessors(cancelled)
		return err
	})
	return e, err
}

// Experiments returns every experiment with its history, newest first.
func (db *DB) Experiments(ctx context.Context) (list []*Experiment, err error) {
	err = db.snapshot(ctx, func(tx *gorm.DB) error {
		list, err = all[*Experiment](withHistory(tx).Order("created_at DESC, id"))
		return err
	})
	for _, e := range list {
		e.findPredecessors(list)
	}
	return list, err
}

func (e *Experiment) findPredecessors(among []*Experiment) {
	for _, other := range among {
		if c := other.Cancellation; c != nil && other.Digest == e.Digest && other.RegisteredAt.Before(*e.RegisteredAt) {
			e.Predecessors = append(e.Predecessors, analysis.Predecessor{
				Name: other.Plan.Name, CancelledAt: c.At, Reason: c.Reason, Sent: c.WavesSent > 0,
			})
		}
	}
	slices.SortFunc(e.Predecessors, func(a, b analysis.Predecessor) int { return a.CancelledAt.Compare(b.CancelledAt) })
}

// SaveExperiment stores an experiment's own row. It gives [engine.ErrFrozen] if the stored one is registered.
func (db *DB) SaveExperiment(ctx context.Context, e *Experiment) error {
	return db.publishing(ctx, e.BlobID, func(tx *gorm.DB) *gorm.DB { return tx.Omit(clause.Associations).Save(e) })
}

// DeleteExperiment removes a draft. It gives [engine.ErrFrozen] for a registered experiment.
func (db *DB) DeleteExperiment(ctx context.Context, id string) error {
	return db.write(ctx).Delete(&Experiment{ID: id}).Error
}

// AddAmendment stores an amendment. It gives [engine.ErrFrozen] once the experiment is closed.
func (db *DB) AddAmendment(ctx context.Context, amendment Amendment) error {
	return db.write(ctx).Create(&amendment).Error
}

// AddCancellation stores a cancellation.
func (db *DB) AddCancellation(ctx context.Context, cancellation Cancellation) error {
	return db.write(ctx).Create(&cancellation).Error
}

// AddStop stops a segment, unless it is stopped already.
func (db *DB) AddStop(ctx context.Context, stop Stop) error {
	return db.write(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&stop).Error
}

// LiftStop deletes a stop. It gives [engine.ErrFrozen] once the experiment is closed.
func (db *DB) LiftStop(ctx context.Context, stop Stop) error {
	return db.write(ctx).Delete(&stop).Error
}

// SupplyOutcomes publishes an experiment's supplied outcomes, and deletes any earlier ones.
func (db *DB) SupplyOutcomes(ctx context.Context, supplied SuppliedOutcome) error {
	return db.Write(ctx, func(ctx context.Context) error {
		if err := db.WithdrawOutcomes(ctx, supplied.ExperimentID); err != nil {
			return err
		}
		return db.createPublishing(ctx, supplied.BlobID, &supplied)
	})
}

// WithdrawOutcomes deletes the outcomes that were supplied for an experiment, if any were.
func (db *DB) WithdrawOutcomes(ctx context.Context, experimentID string) error {
	return db.deleteWithBlobs(ctx, "DELETE FROM supplied_outcomes WHERE experiment_id = ?", experimentID)
}

// AddReadout publishes a readout. It gives [engine.ErrDuplicate] if that revision exists.
func (db *DB) AddReadout(ctx context.Context, readout Readout) error {
	return db.createPublishing(ctx, readout.BlobID, &readout)
}

// AddRollout stores a roll-out. Add its first cohort in the same transaction.
func (db *DB) AddRollout(ctx context.Context, rollout Rollout) error {
	return db.write(ctx).Create(&rollout).Error
}

// AddCohort publishes a cohort. It gives [engine.ErrDuplicate] if one has that number.
func (db *DB) AddCohort(ctx context.Context, cohort Cohort) error {
	return db.createPublishing(ctx, cohort.BlobID, &cohort)
}
