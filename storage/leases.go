package storage

import (
	"context"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Job names a piece of background work: what to do, and to what.
type Job struct {
	Kind    string
	Subject string
}

// Lease stands for a job that is not finished, and the leases together are the queue. Anyone may claim one that has
// expired, and its holder keeps renewing it. Leases follow the system's clock, not [Options.Now].
type Lease struct {
	Job
	Holder    string    // empty while the job waits
	ExpiresAt time.Time // for a job that waits, when it is due
	Attempts  int
	Stage     string
	Fraction  float64
}

func (db *DB) lease(ctx context.Context, job Job) *gorm.DB {
	return db.write(ctx).Model(&Lease{}).Where("kind = ? AND subject = ?", job.Kind, job.Subject)
}

// OfferLease makes a job due now, unless it is running or was due already.
func (db *DB) OfferLease(ctx context.Context, job Job) error {
	return db.write(ctx).Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "kind"}, {Name: "subject"}},
		Where:     clause.Where{Exprs: []clause.Expression{gorm.Expr("leases.holder = '' AND leases.expires_at > excluded.expires_at")}},
		DoUpdates: clause.AssignmentColumns([]string{"expires_at"}),
	}).Create(&Lease{Job: job, ExpiresAt: time.Now()}).Error
}

// ClaimLease takes a job that is due or abandoned. It returns nil if someone else has, or the job is over.
func (db *DB) ClaimLease(ctx context.Context, job Job, holder string, until time.Time) (*Lease, error) {
	var claimed []Lease
	err := db.write(ctx).Raw(`UPDATE leases SET holder = ?, expires_at = ?, attempts = attempts + 1, stage = '', fraction = 0
		WHERE kind = ? AND subject = ? AND expires_at <= ? RETURNING kind, subject, holder, attempts`,
		holder, until, job.Kind, job.Subject, time.Now()).Scan(&claimed).Error
	if err != nil || len(claimed) == 0 {
		return nil, err
	}
	return &claimed[0], nil
}

// RenewLease stores a lease's expiry, attempts and progress. It reports false if its holder has lost it.
func (db *DB) RenewLease(ctx context.Context, lease Lease) (bool, error) {
	return changed(db.lease(ctx, lease.Job).Where("holder = ?", lease.Holder).
		Select("expires_at", "attempts", "stage", "fraction").Updates(&lease))
}

// EndLease records that the holder has finished the job. It reports false if the holder had lost it.
func (db *DB) EndLease(ctx context.Context, lease Lease) (bool, error) {
	return changed(db.lease(ctx, lease.Job).Where("holder = ?", lease.Holder).Delete(&Lease{}))
}

// RestLease is [DB.EndLease] for a periodic job, which waits until it is next due.
func (db *DB) RestLease(ctx context.Context, lease Lease, due time.Time) (bool, error) {
	return changed(db.lease(ctx, lease.Job).Where("holder = ?", lease.Holder).
		Select("holder", "expires_at", "attempts", "stage", "fraction").Updates(&Lease{ExpiresAt: due}))
}

// RevokeLease cancels a job, whoever holds it.
func (db *DB) RevokeLease(ctx context.Context, job Job) error {
	return db.lease(ctx, job).Delete(&Lease{}).Error
}

// Leases returns every unfinished job, first those that have been due the longest.
func (db *DB) Leases(ctx context.Context) ([]Lease, error) {
	return all[Lease](db.read(ctx).Order("expires_at"))
}
