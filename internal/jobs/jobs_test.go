package jobs

import (
	"context"
	"errors"
	"log/slog"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/base/progress"
	"seglift/storage"
	"seglift/storage/storagetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, db *storage.DB, kind Kind) *Runner {
	t.Helper()
	return startWithTerm(t, db, kind, 300*time.Millisecond)
}

func startWithTerm(t *testing.T, db *storage.DB, kind Kind, leaseTerm time.Duration) *Runner {
	t.Helper()
	kind.Name = "test"
	r, err := New(db, slog.New(slog.DiscardHandler), kind)
	must(t, err)
	r.leaseTerm = leaseTerm
	must(t, r.Start(t.Context()))
	t.Cleanup(r.Stop)
	return r
}

func receive[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(30 * time.Second):
		t.Fatal("nothing happened")
		panic("unreachable")
	}
}

func reporting(subjects chan<- string) Kind {
	return Kind{Work: func(_ context.Context, subject string) error {
		subjects <- subject
		return nil
	}}
}

// blocking reports that it has begun, and again when its context ends.
func blocking(events chan<- string) Kind {
	return Kind{Heavy: true, Work: func(ctx context.Context, _ string) error {
		progress.Report(ctx, "Fitting", 0.25)
		events <- "begun"
		<-ctx.Done()
		events <- "ended"
		return ctx.Err()
	}}
}

func TestJobExistsOnlyIfItsTransactionCommits(t *testing.T) {
	t.Parallel()
	db, done := storagetest.New(t), make(chan string, 4)
	r := start(t, db, reporting(done))
	_ = db.Write(t.Context(), func(ctx context.Context) error {
		must(t, r.Enqueue(ctx, "test", "rolled back"))
		return errors.New("changed my mind")
	})
	must(t, r.Enqueue(t.Context(), "test", "committed"))
	if got := receive(t, done); got != "committed" {
		t.Errorf("ran %q", got)
	}
}

func TestAnotherReplicaSeesProgressAndCancels(t *testing.T) {
	t.Parallel()
	location, events := storagetest.Location(t), make(chan string, 4)
	worker := start(t, storagetest.Open(t, location, storage.Options{}), blocking(events))
	watcher, err := New(storagetest.Open(t, location, storage.Options{}), worker.log)
	must(t, err)
	must(t, worker.Enqueue(t.Context(), "test", "fit"))
	receive(t, events)
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
		all, err := watcher.Progress(t.Context(), "test")
		must(t, err)
		if all["fit"] == (Progress{"Fitting", 0.25}) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("progress is %v", all)
		}
	}
	must(t, watcher.Cancel(t.Context(), "test", "fit"))
	if got := receive(t, events); got != "ended" {
		t.Errorf("got %q", got)
	}
}

func TestStoppedWorkIsHandedOn(t *testing.T) {
	t.Parallel()
	db, events, done := storagetest.New(t), make(chan string, 4), make(chan string, 4)
	first := start(t, db, blocking(events))
	must(t, first.Enqueue(t.Context(), "test", "fit"))
	receive(t, events)
	first.Stop()
	start(t, db, reporting(done))
	if got := receive(t, done); got != "fit" {
		t.Errorf("ran %q", got)
	}
}

func TestDeadHoldersWorkIsFinished(t *testing.T) {
	t.Parallel()
	db, done := storagetest.New(t), make(chan string, 4)
	job := storage.Job{Kind: "test", Subject: "fit"}
	must(t, db.OfferLease(t.Context(), job))
	_, err := db.ClaimLease(t.Context(), job, "dead replica", time.Now().Add(200*time.Millisecond))
	must(t, err)
	start(t, db, reporting(done))
	if got := receive(t, done); got != "fit" {
		t.Errorf("ran %q", got)
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		work     func() error
		want     string
		attempts int32
	}{
		"refusal": {func() error { return problem.Invalid.Errorf("k is too large") }, "k is too large", 1},
		"panic":   {func() error { panic("a bug") }, "a bug", 1},
		"outage":  {func() error { return problem.Unavailable.Errorf("the disk is full") }, "cut short 5 times", maxAttempts},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var attempts atomic.Int32
			failures := make(chan error, 4)
			r := start(t, storagetest.New(t), Kind{
				Work: func(context.Context, string) error {
					attempts.Add(1)
					return test.work()
				},
				Failed: func(_ context.Context, _ string, cause error) error {
					failures <- cause
					return nil
				},
			})
			must(t, r.Enqueue(t.Context(), "test", "fit"))
			if got := receive(t, failures); !strings.Contains(got.Error(), test.want) || attempts.Load() != test.attempts {
				t.Errorf("got %v after %d attempts", got, attempts.Load())
			}
		})
	}
}

func TestPeriodicWorkRepeats(t *testing.T) {
	t.Parallel()
	done := make(chan string, 100)
	kind := reporting(done)
	kind.Every = 200 * time.Millisecond
	start(t, storagetest.New(t), kind)
	if receive(t, done)+receive(t, done) != "" {
		t.Error("periodic work has no subject")
	}
}

func TestReplicasShareTheQueueAndRunEachJobOnce(t *testing.T) {
	t.Parallel()
	location, done := storagetest.Location(t), make(chan string, 100)
	var replicas []*Runner
	for range 3 {
		replicas = append(replicas, startWithTerm(t, storagetest.Open(t, location, storage.Options{}), reporting(done), time.Minute))
	}
	const jobs = 30
	for i := range jobs {
		must(t, replicas[i%3].Enqueue(t.Context(), "test", strconv.Itoa(i)))
	}
	ran := map[string]bool{}
	for range jobs {
		ran[receive(t, done)] = true
	}
	for _, r := range replicas {
		r.Stop()
	}
	if len(ran) != jobs || len(done) > 0 {
		t.Errorf("%d different jobs ran, and %d more runs", len(ran), len(done))
	}
}

func TestHeavyWorkWaitsForAPlaceInOrder(t *testing.T) {
	t.Parallel()
	begun, finish := make(chan string, 9), make(chan struct{})
	r := startWithTerm(t, storagetest.New(t), Kind{Heavy: true, Work: func(ctx context.Context, subject string) error {
		begun <- subject
		select {
		case <-finish:
		case <-ctx.Done():
		}
		return nil
	}}, time.Hour) // so that nothing is found by polling
	for _, subject := range []string{"a", "b", "a", "z", "c", "z"} {
		must(t, r.db.Write(t.Context(), func(ctx context.Context) error { return r.Enqueue(ctx, "test", subject) }))
	}
	first := receive(t, begun) + receive(t, begun)
	all, err := r.Progress(t.Context(), "test")
	must(t, err)
	if first != "ab" && first != "ba" || len(all) != 4 || all["z"].Stage != "Waiting to start" {
		t.Fatalf("%s began, and progress is %v", first, all)
	}
	finish <- struct{}{}
	if got := receive(t, begun); got != "z" {
		t.Errorf("%s was next", got)
	}
}

func TestPeriodicWorkCanBeAskedForEarly(t *testing.T) {
	t.Parallel()
	done := make(chan string, 4)
	kind := reporting(done)
	kind.Every = time.Hour
	r := start(t, storagetest.New(t), kind)
	receive(t, done)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	for len(done) == 0 { // a request made while it still runs is dropped
		must(t, r.Enqueue(t.Context(), "test", ""))
		if !tick(ctx, 10*time.Millisecond) {
			t.Fatal("it did not run again")
		}
	}
}
