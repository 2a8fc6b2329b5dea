package serving

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAValueIsReusedUntilTheEpochRisesOrItsLifetimeEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		builds := 0
		recent := Recent[string, int]{Build: func(context.Context, string) (int, error) {
			builds++
			return builds, nil
		}}
		want := func(what, key string, epoch int64, build int) {
			t.Helper()
			if got, err := recent.Get(t.Context(), key, epoch); got != build || err != nil {
				t.Errorf("%s: got build %d and %v, want %d", what, got, err, build)
			}
		}
		want("at first", "a", 1, 1)
		want("again", "a", 1, 1)
		want("another key", "b", 1, 2)
		want("after a change", "a", 2, 3)
		want("for a request that began before the change", "a", 1, 3)
		time.Sleep(lifetime + time.Millisecond)
		want("after its lifetime", "a", 2, 4)
	})
}

func TestCallersShareABuildThatOutlivesTheFirstOfThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var builds atomic.Int32
		finish := make(chan struct{})
		recent := Recent[string, int32]{Build: func(ctx context.Context, _ string) (int32, error) {
			<-finish
			return builds.Add(1), ctx.Err()
		}}
		gone, cancel := context.WithCancel(t.Context())
		cancel()
		var callers sync.WaitGroup
		call := func(ctx context.Context) {
			callers.Go(func() {
				if got, err := recent.Get(ctx, "a", 1); got != 1 || err != nil {
					t.Errorf("got build %d and %v", got, err)
				}
			})
		}
		call(gone)
		synctest.Wait()
		for range 8 {
			call(t.Context())
		}
		close(finish)
		callers.Wait()
	})
}

func TestAFailedBuildIsNotKept(t *testing.T) {
	failure := errors.New("the database is away")
	recent := Recent[string, string]{Build: func(context.Context, string) (string, error) { return "sheet", failure }}
	if _, err := recent.Get(t.Context(), "a", 1); !errors.Is(err, failure) {
		t.Fatalf("got %v", err)
	}
	failure = nil
	if got, err := recent.Get(t.Context(), "a", 1); got != "sheet" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}
