package snapshot

import (
	"context"
	"errors"
	"testing"
	"time"
)

func TestLargeWorkTakesTurns(t *testing.T) {
	t.Parallel()
	store, nothing := New(nil, nil, 0), func() error { return nil }
	err := store.Alone(t.Context(), func() error {
		impatient, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		return store.Alone(impatient, nothing)
	})
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the second did not wait: %v", err)
	}
	if err := store.Alone(t.Context(), nothing); err != nil {
		t.Error(err)
	}
}
