package jobs

import (
	"context"
	"errors"
	"time"

	"seglift/storage"
)

// dispatch starts the jobs that are due: at once if they were queued here, and otherwise within a fifth of a lease's term.
func (r *Runner) dispatch(ctx context.Context) {
	scheduled, failing := false, false
	for {
		var err error
		if !scheduled {
			err = r.schedulePeriodic(ctx)
			scheduled = err == nil
		}
		err = errors.Join(err, r.startDue(ctx))
		if err != nil && !failing && ctx.Err() == nil {
			r.log.Warn("cannot start background jobs", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-r.wake:
		case <-time.After(r.leaseTerm / 5):
		}
	}
}

func (r *Runner) lookAgain() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

func (r *Runner) schedulePeriodic(ctx context.Context) error {
	for _, kind := range r.kinds {
		if kind.Every == 0 {
			continue
		}
		if err := r.db.OfferLease(ctx, storage.Job{Kind: kind.Name}); err != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) startDue(ctx context.Context) error {
	leases, err := r.db.Leases(ctx)
	if err != nil {
		return err
	}
	for _, due := range leases {
		kind, known := r.kinds[due.Kind] // during an upgrade, a newer replica will take the others
		if !known || due.ExpiresAt.After(time.Now()) || !r.reserve(due.Job, kind) {
			continue
		}
		lease, err := r.db.ClaimLease(ctx, due.Job, storage.NewID("run"), r.expiry())
		if lease == nil {
			r.release(due.Job)
			if err != nil {
				return err
			}
			continue
		}
		r.workers.Go(func() {
			r.work(ctx, kind, *lease)
			r.release(lease.Job)
			r.lookAgain()
		})
	}
	return nil
}

// reserve takes a place for a job, unless all of its weight are taken or it is running here.
// A long write can delay a renewal, but work in this process is plainly alive.
func (r *Runner) reserve(job storage.Job, kind Kind) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	places := lightAtOnce
	if kind.Heavy {
		places = HeavyAtOnce
	}
	for other, its := range r.running {
		if other == job {
			return false
		}
		if its.Heavy == kind.Heavy {
			places--
		}
	}
	if places > 0 {
		r.running[job] = kind
	}
	return places > 0
}

func (r *Runner) release(job storage.Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.running, job)
}
