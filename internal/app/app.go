// Package app wires the service's subjects together, and holds the few use cases that span them, such as erasure.
// Pages and the API both call it, and it knows nothing of HTTP.
package app

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/events"
	"seglift/internal/experiments"
	"seglift/internal/holdout"
	"seglift/internal/impact"
	"seglift/internal/imports"
	"seglift/internal/intake"
	"seglift/internal/jobs"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/internal/segments"
	"seglift/internal/snapshot"
	"seglift/storage"
	"seglift/table/tablefile"
)

// Options adjust [New]. The zero value is ready to use.
type Options struct {
	// Log never receives a customer's id. Nil discards it.
	Log *slog.Logger
	// CacheBytes bounds the customers and assignments kept in memory. Zero means [snapshot.DefaultCacheBytes].
	CacheBytes int64
}

// App is the service on one database. Any number of them can share it.
// Each subject uses only those that are listed before it.
type App struct {
	People      *people.Service
	Holdout     *holdout.Service
	Events      *events.Service
	Customers   *customers.Service
	Segments    *segments.Service
	Experiments *experiments.Service
	Drafts      *drafts.Service
	Imports     *imports.Service
	Rollouts    *rollouts.Service
	Results     *results.Service
	Delivery    *delivery.Service
	Impact      *impact.Service

	db    *storage.DB
	store *snapshot.Store
}

// New returns an App, which takes its clock from the database. Background work waits for [App.Start].
func New(db *storage.DB, options Options) (_ *App, err error) {
	log := cmp.Or(options.Log, slog.New(slog.DiscardHandler))
	store := snapshot.New(db, log, cmp.Or(options.CacheBytes, snapshot.DefaultCacheBytes()))

	a := &App{db: db, store: store, People: people.New(store)}
	a.Holdout = holdout.New(store, a.People)
	a.Events = events.New(store, a.People)
	a.Customers = customers.New(store, a.People, a.Holdout, a.Events)
	a.Segments = segments.New(store, a.Customers)
	a.Experiments = experiments.New(store, a.People, a.Holdout, a.Events, a.Customers, a.Segments)
	a.People.ReadFrom(a.Customers.PeopleFiles, a.Experiments.PeopleFiles)
	a.Drafts = drafts.New(store, a.People, a.Holdout, a.Customers, a.Segments, a.Experiments)
	a.Imports = imports.New(store, a.People, a.Customers, a.Segments, a.Experiments, a.Drafts)
	a.Rollouts = rollouts.New(store, a.People, a.Holdout, a.Customers, a.Segments, a.Experiments)
	a.Results = results.New(store, a.Events, a.Experiments)
	a.Segments.LearnWith(a.learnFrom)
	a.Delivery = delivery.New(store, a.People, a.Holdout, a.Experiments, a.Rollouts, a.Results)
	a.Impact = impact.New(store, impact.Sources{
		People: a.People, Holdout: a.Holdout, Events: a.Events, Customers: a.Customers,
		Segments: a.Segments, Experiments: a.Experiments, Delivery: a.Delivery,
	})

	sweep := jobs.Kind{Name: "sweep", Every: 10 * time.Minute, Work: func(ctx context.Context, _ string) error { return db.SweepBlobs(ctx) }}
	kinds := slices.Concat([]jobs.Kind{sweep}, a.Events.Jobs(), a.Customers.Jobs(), a.Segments.Jobs(),
		a.Experiments.Jobs(), a.Rollouts.Jobs(), a.Results.Jobs())
	store.Jobs, err = jobs.New(db, log, kinds...)
	return a, err
}

// Start begins the background work, which goes on until [App.Close].
func (a *App) Start(ctx context.Context) error {
	// Before any lookup, so that the unsubscribes which an earlier version stored bind from the start.
	if err := a.Events.FindRefusals(ctx); err != nil {
		a.store.Log.ErrorContext(ctx, "the stored events could not be searched for unsubscribes; that is tried again each minute", "error", err)
	}
	if err := a.Experiments.FindRefusals(ctx); err != nil {
		a.store.Log.ErrorContext(ctx, "the stored outcomes could not be searched for unsubscribes; restart to try again", "error", err)
	}
	return a.store.Jobs.Start(ctx)
}

// Close hands unfinished background work to the next start or replica. The database stays open.
func (a *App) Close() { a.store.Jobs.Stop() }

// Now reads the App's clock, in UTC.
func (a *App) Now() time.Time { return a.db.Now() }

// Outline reads what a file holds, so that a form can offer it to choose from.
func (a *App) Outline(ctx context.Context, upload intake.File, options tablefile.Options) ([]intake.OutlineColumn, error) {
	return upload.Outline(ctx, a.store, options)
}
