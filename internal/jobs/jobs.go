// Package jobs runs background work, so that it survives a restart and any replica can finish what a dead one began.
//
// The queue is a table of leases. A replica claims a job that is due, and keeps renewing its short lease. When a lease
// expires, the job is due again. Work may therefore run more than once, and must store its result in one transaction.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"seglift/storage"
)

// Kind describes one sort of work.
type Kind struct {
	Name string
	// Heavy work, such as a fit, waits in a short queue of its own.
	Heavy bool
	// Every also runs the work periodically, on one replica at a time and with an empty subject:
	// at each start, and this long after it ends.
	Every time.Duration
	// Work does the job, and may report progress through its context. After a failure of the
	// kind problem.Unavailable it is tried again.
	Work func(ctx context.Context, subject string) error
	// Failed records any other failure. It may be nil.
	Failed func(ctx context.Context, subject string, cause error) error
}

// HeavyAtOnce is how many heavy jobs one replica runs together. Each uses every core already,
// so the second is only there to keep a long one from holding up the rest.
const HeavyAtOnce = 2

const lightAtOnce = 4

// Runner queues jobs and, once started, works on them.
type Runner struct {
	db    *storage.DB
	log   *slog.Logger
	kinds map[string]Kind

	leaseTerm time.Duration
	wake      chan struct{} // a job was queued here, or has ended here
	stop      context.CancelFunc
	workers   sync.WaitGroup

	mu      sync.Mutex
	running map[storage.Job]Kind
}

// New returns a runner for the given kinds of work, whose names must differ.
func New(db *storage.DB, log *slog.Logger, kinds ...Kind) (*Runner, error) {
	r := &Runner{
		db: db, log: log, kinds: map[string]Kind{},
		leaseTerm: 5 * time.Second, wake: make(chan struct{}, 1), running: map[storage.Job]Kind{},
	}
	for _, kind := range kinds {
		if _, taken := r.kinds[kind.Name]; taken {
			return nil, fmt.Errorf("two kinds of job are called %q", kind.Name)
		}
		r.kinds[kind.Name] = kind
	}
	return r, nil
}

// Start begins to work on jobs, until [Runner.Stop]. A database that cannot be written to delays the work, and is no error.
func (r *Runner) Start(ctx context.Context) error {
	if r.stop != nil {
		return errors.New("background jobs were started twice")
	}
	ctx, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	r.workers.Go(func() { r.dispatch(ctx) })
	return nil
}

// Stop interrupts the work in hand and leaves it to the next replica or start.
func (r *Runner) Stop() {
	if r.stop != nil {
		r.stop()
		r.workers.Wait()
	}
}

// Enqueue asks for work on a subject, unless it is already waiting or running. Inside a
// transaction, the job exists if and only if the transaction commits.
func (r *Runner) Enqueue(ctx context.Context, kind, subject string) error {
	err := r.db.OfferLease(ctx, storage.Job{Kind: kind, Subject: subject})
	r.db.AfterCommit(ctx, r.lookAgain)
	return err
}

// Cancel withdraws a job. Work in hand, on any replica, sees its context end within a second.
func (r *Runner) Cancel(ctx context.Context, kind, subject string) error {
	return r.db.RevokeLease(ctx, storage.Job{Kind: kind, Subject: subject})
}

// Progress is how far a job has come.
type Progress struct {
	Stage    string  `json:"stage"`
	Fraction float64 `json:"fraction" doc:"Of this stage, from 0 to 1."`
}

// Progress returns the progress of every unfinished job of a kind, by subject.
func (r *Runner) Progress(ctx context.Context, kind string) (map[string]Progress, error) {
	leases, err := r.db.Leases(ctx)
	bySubject := map[string]Progress{}
	for _, lease := range leases {
		if lease.Kind != kind {
			continue
		}
		switch {
		case lease.Holder == "":
			lease.Stage = "Waiting to start"
		case lease.Stage == "":
			lease.Stage = "Starting"
		}
		bySubject[lease.Subject] = Progress{lease.Stage, lease.Fraction}
	}
	return bySubject, err
}
