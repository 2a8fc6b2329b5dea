package app_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/reason"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/results"
	"seglift/internal/tracking"
	"seglift/storage/storagetest"
)

func countsSignUps(p *design.Plan) { p.Name, p.Event = "sign-ups", "signup" }

func convertedIn(s *Shop, id string) int {
	s.T.Helper()
	converted, _ := Totals(s.Readout(id, 0))
	return converted
}

func TestAFileMeansTheSameToEveryTest(t *testing.T) {
	s := NewShop(t, 1000)
	signups := s.Register(PerArm(45), countsSignUps).ID
	purchases := s.Register().ID
	everyone := func(header, rest string) string {
		return header + "\n" + strings.Join(IdsWhere(s.Assignments(signups)), rest+"\n") + rest
	}
	s.Clock.Set(WindowEnd)

	orders := s.AddEventFile(signups, everyone("customer_id,timestamp,value", ",2026-03-15,20"))
	Same(t, "signed up, and bought", []int{convertedIn(s, signups), convertedIn(s, purchases)}, []int{0, 800})
	Same(t, "what the orders count for", orders.Tests, []app.TestCount{
		{ExperimentID: signups, Name: "sign-ups", Event: "signup"},
		{ExperimentID: purchases, Name: "spring", Event: "purchase", Events: 800, Converted: 800},
	})
	Same(t, "the orders are idle for their test", orders.Idle(), true)
	NoError(t, s.TakeBackEvents(t.Context(), orders.ID))

	bare := apptest.CSV(everyone("customer_id,timestamp", ",2026-03-15"))
	named, err := s.UploadEvents(t.Context(), app.EventUpload{Event: "signup", File: bare})
	NoError(t, err)
	Same(t, "signed up, and bought", []int{convertedIn(s, signups), convertedIn(s, purchases)}, []int{200, 0})
	Same(t, "the sign-ups are idle", named.Idle(), false)
}

func TestRowsThatCouldBeAnythingAreAskedAbout(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	for _, text := range []string{
		"customer_id,timestamp\nc1,2026-03-05",
		"id,customer_id,timestamp\n1,c1,2026-03-05",
		"customer_id,timestamp,campaign\nc1,2026-03-05,generic",
		"customer_id,timestamp,value\nc1,2026-03-05,0\nc2,2026-03-05,",
		"customer_id,timestamp,event\nc1,2026-03-05,purchase\nc2,2026-03-05,",
	} {
		for _, test := range []string{"", id} {
			_, err := s.UploadEvents(t.Context(), app.EventUpload{ExperimentID: test, File: apptest.CSV(text)})
			WantRefusal(t, err, problem.Invalid, "event: ")
		}
	}
	Same(t, "loads", CountRows(t, s.Service, "event_loads"), 0)

	s.AddEventFile("", "customer_id,timestamp,order_id\nc1,2026-03-05,o1")
	s.AddEventFile("", "customer_id,timestamp,value,campaign\nc2,2026-03-05,5,generic\nc3,2026-03-05,,generic")
	s.Clock.Set(WindowEnd)
	Same(t, "converted", convertedIn(s, id), 3)
}

func TestAFileThatNoTestReadsIsNoSuccess(t *testing.T) {
	s := NewShop(t, 200)
	s.Register()
	for text, idle := range map[string]bool{
		"customer_id,timestamp,value\nc1,2026-03-05,5":           false,
		"customer_id,timestamp,value\nc1,2024-03-05,5":           true,
		"customer_id,timestamp,value\nstranger,2026-03-05,5":     true,
		"customer_id,timestamp,event\nc1,2026-03-05,viewed":      true,
		"customer_id,timestamp,event\nc1,2024-03-05,unsubscribe": false,
	} {
		Same(t, text, s.AddEventFile("", text).Idle(), idle)
	}
}

func TestACallWithoutANameIsAPurchase(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register(countsSignUps).ID
	unnamed := event.Event{Customer: "c1", Time: event.At(SendAt.Add(time.Hour)), Value: event.NoValue()}
	NoError(t, s.AddEvents(t.Context(), []event.Event{unnamed}))
	unnamed.Experiment = id
	WantRefusal(t, s.AddEvents(t.Context(), []event.Event{unnamed}), problem.Invalid, "events[0].event")
	s.Clock.Set(WindowEnd)
	summary, err := s.Events.Summary(t.Context())
	NoError(t, err)
	Same(t, "its name", summary.Names[0].Name, "purchase")
	Same(t, "signed up", convertedIn(s, id), 0)
}

func TestAListOfRecipientsKeepsItsOwnTimes(t *testing.T) {
	s := NewShop(t, 400)
	id := s.Register().ID
	s.Clock.Set(WindowEnd)
	late := "," + SendAt.Add(5*Day).Format(time.RFC3339)
	for _, campaign := range []string{"generic", "loyal", "lapsed"} {
		list := "customer_id,sent_at\n" + strings.Join(IdsWhere(s.Assignments(id), "campaign", campaign), late+"\n") + late
		load, err := s.UploadRecipients(t.Context(), app.EventUpload{ExperimentID: id, File: apptest.CSV(list)}, campaign)
		NoError(t, err)
		Same(t, "the list's campaign", load.Campaign, campaign)
	}
	if check := s.Readout(id, 0).Check(analysis.DeliveryCheck); check.Status == analysis.Pass {
		t.Errorf("sends that are five days late pass: %s", check.Message)
	}
}

func TestSegmentsRefundsTakeBackNoMoreThanTheyShould(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	s.Clock.Set(WindowEnd)
	_, err := s.Events.AddSegmentCall(t.Context(), strings.NewReader(`[
		{"userId": "c1", "event": "Order Completed", "timestamp": "2026-03-05", "properties": {"order_id": 1, "revenue": 22.5, "total": 27.5}},
		{"userId": "c1", "event": "Order Refunded", "timestamp": "2026-03-06", "properties": {"order_id": 1, "total": 27.5}},
		{"userId": "c2", "event": "Order Completed", "timestamp": "2026-03-05", "properties": {"order_id": 2, "revenue": 100}},
		{"userId": "c2", "event": "Order Refunded", "timestamp": "2026-03-06", "properties": {"order_id": 2, "products": [{"price": 19}]}}]`),
		tracking.TrackCall)
	NoError(t, err)
	_, revenue := Totals(s.Readout(id, 0))
	Same(t, "revenue", revenue, 81)
}

func TestUnnamedEventsOfTheFirstReleaseCountOnlyForItsTests(t *testing.T) {
	s := NewShop(t, 1000)
	earlier := s.Register(PerArm(45), countsSignUps).ID
	later := s.Register().ID
	// The first release stored events so, and the upgrade lists the tests that it found.
	var unnamed []event.Event
	for _, id := range IdsWhere(s.Assignments(earlier)) {
		unnamed = append(unnamed, event.Event{Customer: id, Time: event.At(SendAt.Add(Day)), Value: event.NoValue()})
	}
	NoError(t, s.Events.Log.Append(t.Context(), unnamed))
	_, err := storagetest.SQL(t, s.Location).ExecContext(t.Context(), "INSERT INTO tests_of_unnamed_events VALUES ($1)", earlier)
	NoError(t, err)
	s.Clock.Set(WindowEnd)
	Same(t, "converted in the earlier test, and in the later", []int{convertedIn(s, earlier), convertedIn(s, later)}, []int{200, 0})
}

func TestALogOfOnesIsAskedAbout(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	const ones = "customer_id,timestamp,value\nc1,2026-03-05,1\nc2,2026-03-05,1"
	_, err := s.UploadEvents(t.Context(), app.EventUpload{File: apptest.CSV(ones)})
	WantRefusal(t, err, problem.Invalid, "could be sends")
	_, err = s.UploadEvents(t.Context(), app.EventUpload{File: apptest.CSV(ones), Event: "sent", ExperimentID: id})
	NoError(t, err)
	s.Clock.Set(WindowEnd)
	Same(t, "converted", convertedIn(s, id), 0)
}

func TestACorrectionWithoutOrderIDsIsToldOfUntilTheWrongFileIsTakenBack(t *testing.T) {
	for header, code := range map[string]string{"note": reason.OrdersDoubled, "event_id": reason.AmountsUncorrected} {
		t.Run(code, func(t *testing.T) {
			s := NewShop(t, 200)
			id := s.Register(func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.5 }).ID
			ofConversion := s.Register(InSlot("push")).ID
			upload := func(amount string) *app.EventLoad {
				return s.AddEventFile("", "customer_id,timestamp,"+header+",value\nc1,2026-03-05,e1,"+amount+"\nc2,2026-03-15,e2,"+amount)
			}
			inCents, corrected := upload("5000"), upload("50")
			Same(t, "warnings of the first upload", len(inCents.Warnings), 0)
			Same(t, "the second's warning", corrected.Warnings[0].Code, code)

			s.Clock.Set(WindowEnd)
			warned := s.Readout(ofConversion, 0)
			isMiscount := func(found reason.Reason) bool { return found.Code == code }
			Same(t, "a test of conversion fails, and warns",
				[]bool{warned.Status == analysis.Invalid, slices.ContainsFunc(warned.Warnings, isMiscount)}, []bool{false, true})
			check := s.Readout(id, 0).Check(analysis.OutcomesCheck)
			Same(t, "the check", []string{string(check.Status), check.Reasons[0].Code}, []string{string(analysis.Fail), code})
			_, err := s.Results.Close(t.Context(), id, results.Closing{})
			WantRefusal(t, err, problem.Conflict, check.Message)
			Same(t, "confirming is offered", errors.Is(err, results.ErrUnconfirmed), false)

			NoError(t, s.TakeBackEvents(t.Context(), inCents.ID))
			readout := s.Readout(id, 0)
			_, revenue := Totals(readout)
			Same(t, "revenue", revenue, 100)
			Same(t, "the check fails", readout.Check(analysis.OutcomesCheck).Status == analysis.Fail, false)
		})
	}
}

func TestRefundsWithoutPricesWithholdAVerdictOnProfit(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register(func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.5 }).ID
	s.Clock.Set(WindowEnd)
	isWithheldAfter := func(message string) bool {
		_, err := s.Events.AddSegmentCall(t.Context(), strings.NewReader(message), tracking.TrackCall)
		NoError(t, err)
		check := s.Readout(id, 0).Check(analysis.OutcomesCheck)
		return check.Status == analysis.Fail && check.Reasons[0].Code == reason.RefundsUnpriced
	}
	const refund = `{"userId": "c1", "event": "Order Refunded", "messageId": "m2", "timestamp": "2026-03-15", "properties": {"order_id": 1, `
	Same(t, "withheld", []bool{
		isWithheldAfter(`{"userId": "c1", "event": "Order Completed", "timestamp": "2026-03-14", "properties": {"order_id": 1, "total": 50}}`),
		isWithheldAfter(refund + `"products": [{"product_id": "p1"}]}}`),
		isWithheldAfter(refund + `"total": 19}}`),
	}, []bool{false, true, false})
}
