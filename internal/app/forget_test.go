package app_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"io/fs"

	"seglift/cluster"
	. "seglift/internal/app/shoptest"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage/engine"
)

func TestErasureReachesEverywhereAndKeepsTheCounts(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	id := s.Won()
	_, err := s.Rollouts.RollOut(ctx, id, rollouts.Request{})
	NoError(t, err)
	_, err = s.Rollouts.PlaceCustomers(ctx, id, s.UploadCSV(t, "customer_id,email,segment\nzq-newcomer,zq@example.com,loyal\nstays,,loyal").ID)
	NoError(t, err)
	_, err = s.ImportExperiment(ctx, ImportOf(ResultsCSV(400)+"\nzq-imported,loyal,Promo,true"))
	NoError(t, err)
	buyer := IdsWhere(s.Assignments(id), "segment", "loyal", "arm", "tailored")[0]
	s.Suppress("zq-suppressed", "stays")
	s.Buy(WindowEnd, "zq-inbox", "stays")
	s.AddEventFile("", "customer_id,timestamp,event\nzq-file,2026-03-20,purchase\nstays,2026-03-20,purchase")
	original := s.Readout(id, 0)

	gone := []string{"zq-newcomer", "zq-imported", "zq-suppressed", "zq-inbox", "zq-file", buyer}
	erasure, err := s.Forget(ctx, gone)
	NoError(t, err)
	Same(t, "records", erasure.Records, 9) // the newcomer is in a dataset too, and the buyer in that, the import and an event
	erasure, err = s.Forget(ctx, gone)
	NoError(t, err)
	Same(t, "records left", erasure.Records, 0)
	if !engine.IsPostgres(s.Location) {
		file, err := os.ReadFile(s.Location)
		NoError(t, err)
		Same(t, "traces in the file", strings.Contains(string(file), "zq-") || strings.Contains(string(file), "zq@"), false)
	}

	Same(t, "the stored readout", s.Readout(id, 0), original)
	late := s.Changes(id).Any()
	_, report := s.Verify(id, 0)
	Same(t, "late events, erased, and exported",
		[]any{late, report.Erased, slices.Contains(IdsWhere(s.Assignments(id)), buyer)}, []any{false, 1, false})
}

func TestErasedCustomersStaySuppressed(t *testing.T) {
	s, ctx := NewShop(t, 200), t.Context()
	s.Suppress("c1", "person2@example.com", "c3")
	_, err := s.Forget(ctx, []string{"c1", "c2", "c4"})
	NoError(t, err)
	s.Suppress("c1")
	var download strings.Builder
	NoError(t, s.People.WriteKeys(ctx, &download))
	Same(t, "the download", download.String(), "customer_id\nc3\n")

	s = s.OnReplica()
	s.Segmentation = s.FreezeCSV(t, ShopCSV(0, 200), cluster.Config{SegmentColumn: "segment"})
	Same(t, "left out of a later upload's test",
		IdsWhere(s.Assignments(s.Register().ID), "reason", "suppressed"), []string{"c1", "c2", "c3", "c4"})

	list, err := s.People.Unsuppress(ctx, people.Naming{Typed: []string{"Person2@example.com"}})
	NoError(t, err)
	Same(t, "after one has consented again", []int{list.Customers, list.Changed}, []int{3, 1})
}

func TestAnErasedCustomerWhoComesBackIsNotSentTheRollout(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	runID := s.RolledOut()
	s.Suppress("person0@example.com")
	_, err := s.Forget(ctx, []string{"c0"})
	NoError(t, err)
	_, err = s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID), s.UploadCSV(t, ShopCSV(0, 10)).ID)
	NoError(t, err)
	answer, err := s.Delivery.LookUp(ctx, runID, "c0")
	NoError(t, err)
	Same(t, "the reason", answer.Reason, randomize.Suppressed)
}

func TestANewcomersAddressErasesTheirEventsOnceTheirDatasetIsGone(t *testing.T) {
	s, ctx := NewShop(t, 2000), t.Context()
	runID, later := s.RolledOut(), s.UploadCSV(t, ShopCSV(2000, 2010))
	_, err := s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID), later.ID)
	NoError(t, err)
	NoError(t, s.Customers.Delete(ctx, later.ID))
	s.Buy(WindowEnd, "c2001")
	erasure, err := s.Forget(ctx, []string{"person2001@example.com"})
	NoError(t, err)
	Same(t, "their row and their order", erasure.Records, 2)
}

func TestErasureReachesNewcomersAndKeepsTheCounts(t *testing.T) {
	s := NewShop(t, 200)
	id, buyers := s.RanFlow()
	forget := func(customers ...string) {
		erasure, err := s.Forget(t.Context(), customers)
		NoError(t, err)
		Same(t, "not found", erasure.NotFound, []string{})
		for _, customer := range customers {
			Same(t, "listed", IdsWhere(s.Assignments(id), "customer_id", customer), nil)
			Same(t, "sent to", s.LookUp(id, customer).Send, false)
		}
	}
	forget("new11", "c11")
	forget("new31")
	s.SignUp(SendAt.Add(Day), "new11", "c11") // an old export, uploaded again
	Same(t, "while open", Entered(s.Readout(id, 0)), 1100)

	s.Clock.Set(FlowEnd)
	s.CloseTest(id, results.Closing{})
	forget(buyers[0])
	s.Buy(SendAt.Add(Day+time.Hour), "new51")
	revised, err := s.Results.Revise(t.Context(), id)
	NoError(t, err)
	converted, _ := Totals(revised)
	Same(t, "once closed", []int{Entered(revised), converted}, []int{1100, len(buyers) + 1})
	bundle, report := s.Verify(id, 0)
	Same(t, "erased", report.Erased, 4)
	entries, err := fs.ReadFile(bundle, "entries.csv")
	NoError(t, err)
	Same(t, "in the bundle", strings.Contains(string(entries), ","+buyers[0]+","), false)
}
