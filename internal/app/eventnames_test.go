package app_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/tracking"
	"seglift/storage/storagetest"
)

func countsSignUps(p *design.Plan) { p.Name, p.Event = "sign-ups", "signup" }

func (s *shop) converted(id string) int {
	s.t.Helper()
	converted, _ := totals(s.readout(id, 0))
	return converted
}

func TestAFileMeansTheSameToEveryTest(t *testing.T) {
	s := newShop(t, 1000)
	signups := s.register(perArm(45), countsSignUps).ID
	purchases := s.register().ID
	everyone := func(header, rest string) string {
		return header + "\n" + strings.Join(idsWhere(s.assignments(signups)), rest+"\n") + rest
	}
	s.Clock.Set(windowEnd)

	orders := s.upload(signups, everyone("customer_id,timestamp,value", ",2026-03-15,20"))
	same(t, "signed up, and bought", []int{s.converted(signups), s.converted(purchases)}, []int{0, 800})
	same(t, "what the orders count for", orders.Tests, []app.TestCount{
		{ExperimentID: signups, Name: "sign-ups", Event: "signup"},
		{ExperimentID: purchases, Name: "spring", Event: "purchase", Events: 800, Converted: 800},
	})
	same(t, "the orders are idle for their test", orders.Idle(), true)
	noError(t, s.TakeBackEvents(t.Context(), orders.ID))

	bare := apptest.CSV(everyone("customer_id,timestamp", ",2026-03-15"))
	named, err := s.UploadEvents(t.Context(), app.EventUpload{Event: "signup", File: bare})
	noError(t, err)
	same(t, "signed up, and bought", []int{s.converted(signups), s.converted(purchases)}, []int{200, 0})
	same(t, "the sign-ups are idle", named.Idle(), false)
}

func TestRowsThatCouldBeAnythingAreAskedAbout(t *testing.T) {
	s := newShop(t, 200)
	id := s.register().ID
	for _, text := range []string{
		"customer_id,timestamp\nc1,2026-03-05",
		"id,customer_id,timestamp\n1,c1,2026-03-05",
		"customer_id,timestamp,campaign\nc1,2026-03-05,generic",
		"customer_id,timestamp,value\nc1,2026-03-05,0\nc2,2026-03-05,",
		"customer_id,timestamp,event\nc1,2026-03-05,purchase\nc2,2026-03-05,",
	} {
		for _, test := range []string{"", id} {
			_, err := s.UploadEvents(t.Context(), app.EventUpload{ExperimentID: test, File: apptest.CSV(text)})
			wantRefusal(t, err, problem.Invalid, "event: ")
		}
	}
	same(t, "loads", countRows(t, s.Service, "event_loads"), 0)

	s.upload("", "customer_id,timestamp,order_id\nc1,2026-03-05,o1")
	s.upload("", "customer_id,timestamp,value,campaign\nc2,2026-03-05,5,generic\nc3,2026-03-05,,generic")
	s.Clock.Set(windowEnd)
	same(t, "converted", s.converted(id), 3)
}

func TestAFileThatNoTestReadsIsNoSuccess(t *testing.T) {
	s := newShop(t, 200)
	s.register()
	for text, idle := range map[string]bool{
		"customer_id,timestamp,value\nc1,2026-03-05,5":           false,
		"customer_id,timestamp,value\nc1,2024-03-05,5":           true,
		"customer_id,timestamp,value\nstranger,2026-03-05,5":     true,
		"customer_id,timestamp,event\nc1,2026-03-05,viewed":      true,
		"customer_id,timestamp,event\nc1,2024-03-05,unsubscribe": false,
	} {
		same(t, text, s.upload("", text).Idle(), idle)
	}
}

func TestACallWithoutANameIsAPurchase(t *testing.T) {
	s := newShop(t, 200)
	id := s.register(countsSignUps).ID
	unnamed := event.Event{Customer: "c1", Time: event.At(sendAt.Add(time.Hour)), Value: event.NoValue()}
	noError(t, s.AddEvents(t.Context(), []event.Event{unnamed}))
	unnamed.Experiment = id
	wantRefusal(t, s.AddEvents(t.Context(), []event.Event{unnamed}), problem.Invalid, "events[0].event")
	s.Clock.Set(windowEnd)
	summary, err := s.Events.Summary(t.Context())
	noError(t, err)
	same(t, "its name", summary.Names[0].Name, "purchase")
	same(t, "signed up", s.converted(id), 0)
}

func TestAListOfRecipientsKeepsItsOwnTimes(t *testing.T) {
	s := newShop(t, 400)
	id := s.register().ID
	s.Clock.Set(windowEnd)
	late := "," + sendAt.Add(5*day).Format(time.RFC3339)
	for _, campaign := range []string{"generic", "loyal", "lapsed"} {
		list := "customer_id,sent_at\n" + strings.Join(idsWhere(s.assignments(id), "campaign", campaign), late+"\n") + late
		load, err := s.UploadRecipients(t.Context(), app.EventUpload{ExperimentID: id, File: apptest.CSV(list)}, campaign)
		noError(t, err)
		same(t, "the list's campaign", load.Campaign, campaign)
	}
	if check := s.readout(id, 0).Check(analysis.DeliveryCheck); check.Status == analysis.Pass {
		t.Errorf("sends that are five days late pass: %s", check.Message)
	}
}

func TestSegmentsRefundsTakeBackNoMoreThanTheyShould(t *testing.T) {
	s := newShop(t, 200)
	id := s.register().ID
	s.Clock.Set(windowEnd)
	_, err := s.Events.AddSegmentCall(t.Context(), strings.NewReader(`[
		{"userId": "c1", "event": "Order Completed", "timestamp": "2026-03-05", "properties": {"order_id": 1, "revenue": 22.5, "total": 27.5}},
		{"userId": "c1", "event": "Order Refunded", "timestamp": "2026-03-06", "properties": {"order_id": 1, "total": 27.5}},
		{"userId": "c2", "event": "Order Completed", "timestamp": "2026-03-05", "properties": {"order_id": 2, "revenue": 100}},
		{"userId": "c2", "event": "Order Refunded", "timestamp": "2026-03-06", "properties": {"order_id": 2, "products": [{"price": 19}]}}]`),
		tracking.TrackCall)
	noError(t, err)
	_, revenue := totals(s.readout(id, 0))
	same(t, "revenue", revenue, 81)
}

func TestUnnamedEventsOfTheFirstReleaseCountOnlyForItsTests(t *testing.T) {
	s := newShop(t, 1000)
	earlier := s.register(perArm(45), countsSignUps).ID
	later := s.register().ID
	// The first release stored events so, and the upgrade lists the tests that it found.
	var unnamed []event.Event
	for _, id := range idsWhere(s.assignments(earlier)) {
		unnamed = append(unnamed, event.Event{Customer: id, Time: event.At(sendAt.Add(day)), Value: event.NoValue()})
	}
	noError(t, s.Events.Log.Append(t.Context(), unnamed))
	_, err := storagetest.SQL(t, s.Location).ExecContext(t.Context(), "INSERT INTO tests_of_unnamed_events VALUES ($1)", earlier)
	noError(t, err)
	s.Clock.Set(windowEnd)
	same(t, "converted in the earlier test, and in the later", []int{s.converted(earlier), s.converted(later)}, []int{200, 0})
}

func TestOrdersWithoutIDsThatMayBeRepeatsAreWarnedOf(t *testing.T) {
	s := newShop(t, 200)
	for _, c := range []struct {
		text   string
		warned bool
	}{
		{"customer_id,timestamp,value\nc1,2026-03-05,500", false},
		{"customer_id,timestamp,value\nc1,2026-03-05,500\nc2,2026-03-06,700", false}, // a longer export
		{"customer_id,timestamp,value\nc1,2026-03-07,300", false},                    // the next one
		{"customer_id,timestamp,value,order_id\nc3,2026-03-05,9,o1", false},
		{"customer_id,timestamp,value\nc1,2026-03-05,5", true}, // no longer in cents
	} {
		warned := slices.ContainsFunc(s.upload("", c.text).Warnings, func(w problem.Warning) bool { return w.Code == "may_count_twice" })
		same(t, c.text, warned, c.warned)
	}
}
