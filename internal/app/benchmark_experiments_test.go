package app_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/cluster"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
	"seglift/internal/intake"
	"seglift/internal/results"
	"seglift/internal/sendlist"
)

var benchmarkCustomers = flag.Int("customers", 1_000_000, "the size of BenchmarkExperiment, in customers and in orders")

// BenchmarkExperiment times each step of one test's life. There is on average one order for each
// customer, over half a year, of which the window is two weeks.
func BenchmarkExperiment(b *testing.B) {
	customers, ctx := *benchmarkCustomers, b.Context()
	random := rand.New(rand.NewPCG(5, 6))
	people, orders := bytes.NewBufferString("customer_id,segment\n"), bytes.NewBufferString("event_id,customer_id,timestamp,value\n")
	for i, id := range random.Perm(customers) {
		at := SendAt.Add(-150*Day + 180*Day/time.Duration(customers)*time.Duration(i))
		fmt.Fprintf(people, "c%09d,%s\n", id, [2]string{"loyal", "lapsed"}[random.IntN(2)])
		fmt.Fprintf(orders, "o%d,c%09d,%s,%.2f\n", i, random.IntN(customers), at.Format(time.RFC3339), 10+60*random.Float64())
	}
	s := apptest.New(b)
	s.Clock.Set(SendAt.Add(-Day))
	draft := drafts.Draft{
		SegmentationID: s.FreezeCSV(b, people.String(), cluster.Config{SegmentColumn: "segment", NoChecks: true}).ID, Plan: ShopPlan(),
	}
	register := func() string {
		e, err := s.Drafts.Save(ctx, "", draft)
		NoError(b, err)
		_, err = s.Drafts.Register(ctx, e.ID)
		NoError(b, err)
		draft.Plan.SendAt = draft.Plan.SendAt.Add(30 * Day) // the next is clear of this one
		return e.ID
	}
	upload := func(id string) *app.EventLoad {
		load, err := s.UploadEvents(ctx, app.EventUpload{ExperimentID: id, File: intake.File{Content: bytes.NewReader(orders.Bytes())}})
		NoError(b, err)
		return load
	}
	runID := register()
	upload(experiments.TestID(runID))
	s.Clock.Set(WindowEnd)

	each := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				NoError(b, work())
			}
		})
	}
	// cold times the first request of a process that has nothing in memory.
	cold := func(name string, work func(*app.App) error) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fresh, err := app.New(s.DB, app.Options{})
				NoError(b, err)
				NoError(b, work(fresh))
			}
		})
	}
	cold("first readout", func(a *app.App) error { _, err := a.Results.Readout(ctx, experiments.TestID(runID), 0); return err })
	cold("first lookup", func(a *app.App) error { _, err := a.Delivery.LookUp(ctx, runID, "c000000007"); return err })
	each("readout after an event", func() error {
		NoError(b, s.AddEvents(ctx, []event.Event{{Customer: "c000000007", Time: event.At(SendAt), Value: 25}}))
		_, err := s.Results.Readout(ctx, experiments.TestID(runID), 0)
		return err
	})
	each("preview", func() error { _, err := s.Drafts.Preview(ctx, draft); return err })
	ids := make([]string, delivery.MaxLookups)
	for i := range ids {
		ids[i] = fmt.Sprintf("c%09d", random.IntN(customers))
	}
	each("lookup", func() error { _, err := s.Delivery.LookUp(ctx, runID, ids[random.IntN(len(ids))]); return err })
	each("10,000 lookups", func() error { _, err := s.Delivery.LookUpMany(ctx, runID, ids); return err })
	each("export", func() error {
		export, err := s.Delivery.ExportAssignments(ctx, runID)
		NoError(b, err)
		return export.Write(io.Discard)
	})
	each("send lists", func() error {
		lists, err := s.Delivery.SendLists(ctx, runID, delivery.SendListOptions{Format: sendlist.Plain})
		NoError(b, err)
		return sendlist.WriteZip(io.Discard, lists.Lists)
	})
	each("upload orders and take them back", func() error { return s.Events.DeleteFile(ctx, upload(experiments.TestID(runID)).ID) })
	each("register", func() error { register(); return nil })
	_, err := s.Results.Close(ctx, experiments.TestID(runID), results.Closing{})
	NoError(b, err)
	each("revise after an event", func() error {
		NoError(b, s.AddEvents(ctx, []event.Event{{Customer: "c000000007", Time: event.At(SendAt), Value: random.Float64()}}))
		_, err := s.Results.Revise(ctx, experiments.TestID(runID))
		return err
	})
	cold("stored readout", func(a *app.App) error { _, err := a.Results.Readout(ctx, experiments.TestID(runID), 0); return err })
	each("bundle", func() error { return s.Results.WriteBundle(ctx, io.Discard, experiments.TestID(runID), 0) })
	each("list", func() error { _, err := s.Experiments.List(ctx); return err })
}

// BenchmarkAddEvents has many senders wait for their events to be durable.
func BenchmarkAddEvents(b *testing.B) {
	for _, size := range []int{1, 100} {
		b.Run(fmt.Sprint(size, " a request"), func(b *testing.B) {
			s := apptest.New(b)
			var sent atomic.Int64
			b.SetParallelism(32)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					events := make([]event.Event, size)
					for i := range events {
						id := fmt.Sprint("c", sent.Add(1))
						events[i] = event.Event{Customer: id, EventID: id, Name: "purchase", Time: event.At(SendAt), Value: 25}
					}
					if err := s.AddEvents(b.Context(), events); err != nil {
						b.Error(err)
					}
				}
			})
			b.ReportMetric(float64(sent.Load())/b.Elapsed().Seconds(), "events/s")
		})
	}
}
