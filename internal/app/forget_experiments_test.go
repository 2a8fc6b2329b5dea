package app_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"seglift/cluster"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage/engine"
)

func TestErasureReachesEverywhereAndKeepsTheCounts(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	id := s.won()
	_, err := s.Rollouts.RollOut(ctx, id, rollouts.Request{})
	noError(t, err)
	_, err = s.Rollouts.PlaceCustomers(ctx, id, s.UploadCSV(t, "customer_id,email,segment\nzq-newcomer,zq@example.com,loyal\nstays,,loyal").ID)
	noError(t, err)
	_, err = s.ImportExperiment(ctx, importOf(resultsCSV(400)+"\nzq-imported,loyal,Promo,true"))
	noError(t, err)
	buyer := idsWhere(s.assignments(id), "segment", "loyal", "arm", "tailored")[0]
	s.suppress("zq-suppressed", "stays")
	s.buy(windowEnd, "zq-inbox", "stays")
	s.upload("", "customer_id,timestamp,event\nzq-file,2026-03-20,purchase\nstays,2026-03-20,purchase")
	original := s.readout(id, 0)

	gone := []string{"zq-newcomer", "zq-imported", "zq-suppressed", "zq-inbox", "zq-file", buyer}
	erasure, err := s.Forget(ctx, gone)
	noError(t, err)
	same(t, "records", erasure.Records, 9) // the newcomer is in a dataset too, and the buyer in that, the import and an event
	erasure, err = s.Forget(ctx, gone)
	noError(t, err)
	same(t, "records left", erasure.Records, 0)
	if !engine.IsPostgres(s.Location) {
		file, err := os.ReadFile(s.Location)
		noError(t, err)
		same(t, "traces in the file", strings.Contains(string(file), "zq-") || strings.Contains(string(file), "zq@"), false)
	}

	same(t, "the stored readout", s.readout(id, 0), original)
	late := s.changes(id).Any()
	_, report := s.verify(id, 0)
	same(t, "late events, erased, and exported", []any{late, report.Erased, slices.Contains(idsWhere(s.assignments(id)), buyer)}, []any{false, 1, false})
}

func TestErasedCustomersStaySuppressed(t *testing.T) {
	s, ctx := newShop(t, 200), t.Context()
	s.suppress("c1", "person2@example.com", "c3")
	_, err := s.Forget(ctx, []string{"c1", "c2", "c4"})
	noError(t, err)
	s.suppress("c1")
	var download strings.Builder
	noError(t, s.People.WriteKeys(ctx, &download))
	same(t, "the download", download.String(), "customer_id\nc3\n")

	s = s.replica()
	s.segmentation = s.FreezeCSV(t, shopCSV(0, 200), cluster.Config{SegmentColumn: "segment"})
	same(t, "left out of a later upload's test", idsWhere(s.assignments(s.register().ID), "reason", "suppressed"), []string{"c1", "c2", "c3", "c4"})

	list, err := s.People.Unsuppress(ctx, people.Naming{Typed: []string{"Person2@example.com"}})
	noError(t, err)
	same(t, "after one has consented again", []int{list.Customers, list.Changed}, []int{3, 1})
}

func TestAnErasedCustomerWhoComesBackIsNotSentTheRollout(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	runID := s.rolledOut()
	s.suppress("person0@example.com")
	_, err := s.Forget(ctx, []string{"c0"})
	noError(t, err)
	_, err = s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID), s.UploadCSV(t, shopCSV(0, 10)).ID)
	noError(t, err)
	answer, err := s.Delivery.LookUp(ctx, runID, "c0")
	noError(t, err)
	same(t, "the reason", answer.Reason, randomize.Suppressed)
}

func TestANewcomersAddressErasesTheirEventsOnceTheirDatasetIsGone(t *testing.T) {
	s, ctx := newShop(t, 2000), t.Context()
	runID, later := s.rolledOut(), s.UploadCSV(t, shopCSV(2000, 2010))
	_, err := s.Rollouts.PlaceCustomers(ctx, experiments.TestID(runID), later.ID)
	noError(t, err)
	noError(t, s.Customers.Delete(ctx, later.ID))
	s.buy(windowEnd, "c2001")
	erasure, err := s.Forget(ctx, []string{"person2001@example.com"})
	noError(t, err)
	same(t, "their row and their order", erasure.Records, 2)
}
