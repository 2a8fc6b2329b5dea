// Package demo fills a database with a made-up shop that has a test at every stage. It calls the
// use cases that a marketer would, on a clock that starts some months back.
package demo

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"seglift/base/progress"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/segments"
	"seglift/storage"
)

// Visitor is the account in whose name the shop is set up, and as which the demo signs in.
const Visitor = "demo@example.com"

const day = 24 * time.Hour

// Fill sets the shop up in a new database.
func Fill(ctx context.Context, location string) error {
	s := &story{shop: newShop(), today: time.Now().UTC().Truncate(day)}
	db, err := storage.Open(ctx, location, storage.Options{Now: s.now})
	if err != nil {
		return err
	}
	defer db.Close()
	if s.app, err = app.New(db, app.Options{}); err != nil {
		return err
	}
	// With random splits, one start in some hundreds would fail a health check by chance, and have nothing to learn from.
	s.app.Drafts.DrawSeedsWith(func() string { return strconv.FormatUint(s.shop.random.Uint64(), 36) })
	quiet := progress.Listen(storage.WithActor(ctx, Visitor), nil)
	if err := s.app.Start(quiet); err != nil {
		return err
	}
	defer s.app.Close()

	chapters := []func(context.Context) error{s.segment, s.finishedTest, s.learnAndConfirm, s.runningTest, s.draftTest}
	for i, chapter := range chapters {
		progress.Report(ctx, "Setting up the sample shop", float64(i)/float64(len(chapters)))
		if err := chapter(quiet); err != nil {
			return err
		}
	}
	return nil
}

type story struct {
	app          *app.App
	shop         *shop
	today        time.Time
	behind       atomic.Int64 // how far the story's clock is behind the real one
	segmentation string
	finished     string // the first test
}

func (s *story) now() time.Time { return time.Now().Add(-time.Duration(s.behind.Load())) }

// morning returns nine o'clock so many days from today.
func (s *story) morning(days int) time.Time { return s.today.AddDate(0, 0, days).Add(9 * time.Hour) }

func (s *story) skipTo(days int) { s.behind.Store(int64(time.Since(s.morning(days)))) }

func (s *story) segment(ctx context.Context) error {
	s.skipTo(-75)
	dataset, err := s.app.Customers.Upload(ctx, customers.DatasetUpload{Name: "Sample shop", File: s.shop.customerFile()})
	if err != nil {
		return err
	}
	request := segments.Request{DatasetID: dataset.ID, Name: "Shopping habits", Config: cluster.Config{K: len(kinds)}}
	fit, err := s.app.Segments.Start(ctx, request)
	if err != nil {
		return err
	}
	if err := s.await(ctx, fit); err != nil {
		return err
	}
	s.segmentation = fit.ID
	if err := s.nameSegments(ctx); err != nil {
		return err
	}
	_, err = s.app.Segments.Freeze(ctx, fit.ID, time.Time{})
	return err
}

// await returns once a segmentation is ready, or has failed.
func (s *story) await(ctx context.Context, fit *segments.Segmentation) (err error) {
	for err == nil && fit.Status == segments.StatusRunning {
		time.Sleep(20 * time.Millisecond)
		fit, err = s.app.Segments.Get(ctx, fit.ID)
	}
	if err == nil && fit.Status != segments.StatusReady {
		return errors.New(fit.Failure)
	}
	return err
}

// nameSegments calls each segment after the kind of customer that it mostly holds.
func (s *story) nameSegments(ctx context.Context) error {
	members, err := s.app.Segments.Members(ctx, s.segmentation)
	if err != nil {
		return err
	}
	names := map[string]string{}
	for label, name := range members.Names {
		counts := make([]int, len(kinds))
		for customer, k := range s.shop.kinds {
			if int(members.Labels[customer]) == label {
				counts[k]++
			}
		}
		names[name] = kinds[slices.Index(counts, slices.Max(counts))].name
	}
	_, err = s.app.Segments.Rename(ctx, s.segmentation, names)
	return err
}

func (s *story) finishedTest(ctx context.Context) error {
	s.skipTo(-73)
	plan := s.plan("Tailored newsletter", "A newsletter written for each segment sells more than the one that everyone gets.", -70)
	test, err := s.draft(ctx, plan)
	if err != nil {
		return err
	}
	if err := s.run(ctx, test, -55); err != nil {
		return err
	}
	s.finished = test.ID
	_, err = s.app.Results.Close(ctx, test.ID, results.Closing{})
	return err
}

func (s *story) runningTest(ctx context.Context) error {
	s.skipTo(-8)
	plan := s.plan("Product picks", "Products picked for each segment sell more than this week's best sellers.", -6)
	for i := range plan.Segments {
		plan.Segments[i].PerArm = 4500 // which leaves customers free for the visitor's own test
	}
	test, err := s.draft(ctx, plan)
	if err != nil {
		return err
	}
	return s.run(ctx, test, -1)
}

func (s *story) draftTest(ctx context.Context) error {
	s.behind.Store(0)
	plan := s.plan("Coupon for each segment", "A small coupon on what each segment likes pays for itself.", 14)
	plan.OfferCost = 2
	_, err := s.draft(ctx, plan)
	return err
}

func (s *story) draft(ctx context.Context, plan *design.Plan) (*experiments.Experiment, error) {
	return s.app.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: s.segmentation, Plan: plan})
}

func (s *story) plan(name, hypothesis string, sendDay int) *design.Plan {
	plan := design.Defaults()
	plan.Name, plan.Hypothesis, plan.GenericCampaign = name, hypothesis, "Newsletter"
	plan.SendAt, plan.Window = s.morning(sendDay), design.Span{Days: 14}
	plan.Margin, plan.ExtraCost = 40, 0.30
	for _, k := range kinds {
		plan.Segments = append(plan.Segments, design.Segment{
			Name: k.name, Campaign: k.campaign, Baseline: k.baseline, ExpectedLift: k.expectedLift,
		})
	}
	return &plan
}

// run registers a test, sends its campaigns, and on a later day uploads what has happened.
func (s *story) run(ctx context.Context, test *experiments.Experiment, uploadDay int) error {
	if _, err := s.app.Drafts.Register(ctx, test.ID); err != nil {
		return err
	}
	var assignments []delivery.Assignment
	for batch := range slices.Chunk(s.shop.ids, delivery.MaxLookups) {
		told, err := s.app.Delivery.LookUpMany(ctx, test.ID, batch)
		if err != nil {
			return err
		}
		assignments = append(assignments, told...)
	}
	s.skipTo(uploadDay)
	_, err := s.app.UploadEvents(ctx, app.EventUpload{File: s.shop.eventFile(test.Plan, assignments, s.now()), ExperimentID: test.ID})
	return err
}
