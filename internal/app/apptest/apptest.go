// Package apptest gives a test a running App on a real database, with a clock that it can move.
package apptest

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"seglift/internal/app"
	"seglift/storage"
	"seglift/storage/storagetest"
)

// Clock runs like the system's, from wherever it was last set.
type Clock struct{ offset atomic.Int64 }

// Now reads the clock.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Set moves the clock to t.
func (c *Clock) Set(t time.Time) { c.offset.Store(int64(time.Until(t))) }

// Advance moves the clock forward.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// Service is a started App and what it runs on. It stops when the test ends.
type Service struct {
	*app.App
	DB       *storage.DB
	Clock    *Clock
	Location string
}

// New starts an App on a fresh database.
func New(t testing.TB) *Service {
	t.Helper()
	return Open(t, storagetest.Location(t), &Clock{})
}

// Replica starts another App on the same database and clock, with nothing cached.
func (s *Service) Replica(t testing.TB) *Service {
	t.Helper()
	return Open(t, s.Location, s.Clock)
}

// Open starts an App on the database at a location.
func Open(t testing.TB, location string, clock *Clock) *Service {
	t.Helper()
	db := storagetest.Open(t, location, storage.Options{Now: clock.Now})
	a, err := app.New(db, app.Options{Log: slog.New(slog.NewTextHandler(t.Output(), nil))})
	if err != nil {
		t.Fatal(err)
	}
	if err := a.Start(t.Context()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(a.Close)
	return &Service{App: a, DB: db, Clock: clock, Location: location}
}
