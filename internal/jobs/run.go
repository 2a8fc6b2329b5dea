package jobs

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/storage"
)

// maxAttempts ends a job that keeps taking its process down with it.
const maxAttempts = 5

var errKeepsDying = problem.TooLarge.Errorf(
	"the work was cut short %d times, perhaps for want of memory or disk space; free some, or try again with less data",
	maxAttempts)

// run is one attempt at a job, in this process.
type run struct {
	lease    storage.Lease
	progress atomic.Pointer[Progress]
}

func (r *Runner) expiry() time.Time { return time.Now().Add(r.leaseTerm) }

func (r *Runner) work(ctx context.Context, kind Kind, lease storage.Lease) {
	failure := r.attempt(ctx, kind, &run{lease: lease})
	if err := r.settle(ctx, kind, lease, failure); err != nil {
		r.log.Warn("cannot record the end of a job, so it will run again", "job", lease.Kind, "subject", lease.Subject, "error", err)
	}
}

// attempt does the work while keeping its lease. Once the lease is lost, the outcome is no longer ours to report.
func (r *Runner) attempt(ctx context.Context, kind Kind, run *run) (err error) {
	if run.lease.Attempts > maxAttempts {
		return errKeepsDying
	}
	ctx, cancel := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		r.keepLease(ctx, run)
		cancel()
	})
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("panic: %v\n%s", panicked, debug.Stack())
		}
		if ctx.Err() != nil {
			err = nil
		}
		cancel()
		renewer.Wait()
	}()
	listen := func(stage string, fraction float64) { run.progress.Store(&Progress{stage, fraction}) }
	return kind.Work(progress.Listen(ctx, listen), run.lease.Subject)
}

// keepLease renews a lease, with the latest progress, until it is lost or the context ends.
func (r *Runner) keepLease(ctx context.Context, run *run) {
	lease := run.lease
	for tick(ctx, r.leaseTerm/10) {
		lease.ExpiresAt = r.expiry()
		if latest := run.progress.Load(); latest != nil {
			lease.Stage, lease.Fraction = latest.Stage, latest.Fraction
		}
		if held, err := r.db.RenewLease(ctx, lease); err == nil && !held {
			return
		}
	}
}

func (r *Runner) settle(ctx context.Context, kind Kind, lease storage.Lease, failure error) error {
	if ctx.Err() != nil { // shutting down: hand the job on at once, and count no attempt
		lease.ExpiresAt, lease.Attempts = time.Now(), lease.Attempts-1
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), r.leaseTerm)
		defer cancel()
		_, err := r.db.RenewLease(ctx, lease)
		return err
	}
	switch problem.KindOf(failure) {
	case problem.Unavailable:
		r.log.Warn("job will be tried again", "job", lease.Kind, "subject", lease.Subject, "error", failure)
		return nil // by letting the lease expire
	case problem.Internal: // refusals are not logged, since they may quote a customer
		if failure != nil {
			r.log.Error("job failed", "job", lease.Kind, "subject", lease.Subject, "error", failure)
		}
	}
	return r.db.Write(ctx, func(ctx context.Context) error {
		if held, err := r.end(ctx, kind, lease); !held || failure == nil || kind.Failed == nil {
			return err
		}
		return kind.Failed(ctx, lease.Subject, failure)
	})
}

func (r *Runner) end(ctx context.Context, kind Kind, lease storage.Lease) (held bool, err error) {
	if kind.Every > 0 && lease.Subject == "" {
		return r.db.RestLease(ctx, lease, time.Now().Add(kind.Every))
	}
	return r.db.EndLease(ctx, lease)
}

// tick waits, and reports false if the context ended first.
func tick(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
