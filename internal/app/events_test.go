package app_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/internal/app"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/events"
	"seglift/internal/results"
	"seglift/internal/tracking"
)

func TestRepeatsCountOnceByEveryRoute(t *testing.T) {
	s, ctx := NewShop(t, 200), t.Context()
	id, at := s.Register().ID, WindowEnd.Add(-time.Hour)
	order := func(id string, value float64) event.Event {
		return event.Event{Customer: "c1", Name: "purchase", Time: event.At(at), EventID: id, Value: value}
	}
	NoError(t, s.AddEvents(ctx, []event.Event{order("a", 10), order("a", 10)}))
	NoError(t, s.AddEvents(ctx, []event.Event{order("a", 10), order("b", 20)}))
	for range 2 {
		s.AddEventFile(id, "event_id,customer_id,timestamp,value\nb,c1,2026-03-16T08:00:00Z,20")
		_, err := s.Events.AddSegmentCall(ctx, strings.NewReader(
			`{"messageId": "b", "userId": "c1", "event": "Order Completed", "timestamp": "2026-03-16T08:00:00Z", "properties": {"revenue": 20, "order_id": 1001}}`), tracking.TrackCall)
		NoError(t, err)
	}
	s.Clock.Set(WindowEnd)
	converted, revenue := Totals(s.CloseTest(id, results.Closing{}))
	Same(t, "converters and revenue", []float64{float64(converted), revenue}, []float64{1, 30})

	_, err := s.Events.AddSegmentCall(ctx, strings.NewReader(
		`{"messageId": "c", "userId": "c2", "event": "Order Completed", "timestamp": "2026-03-16T08:00:00Z", "properties": {"revenue": 5, "order_id": 1002}}`), tracking.TrackCall)
	NoError(t, err)
	s.AddEventFile(id, "order_id,customer_id,timestamp,value\n#1002,c2,2026-03-16T08:00:02Z,5")
	_, revenue = Totals(s.Readout(id, 0))
	Same(t, "revenue with an order from two sources", revenue, 35)
}

func TestEventFilesAreMatchedAndRefusedWhole(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	for text, want := range map[string]string{
		"customer_id,timestamp\nnobody1@example.com,2026-03-05":                  `like "nobody1@example.com", while those of the test are like "c0"`,
		"customer_id,timestamp\nc1,2026-03-05\nc2,the day after":                 "line 3",
		"customer_id,timestamp,event,experiment_id\nc1,2026-03-05,sent,exp_none": "exp_none",
	} {
		_, err := s.UploadEvents(t.Context(), app.EventUpload{ExperimentID: id, File: apptest.CSV(text)})
		WantRefusal(t, err, problem.Invalid, want)
	}
	Same(t, "loads", CountRows(t, s.Service, "event_loads"), 0)

	load := s.AddEventFile(id, "Customer ID;Order Date;Total\nc1;05.03.2026 10:00;12,50\nc2;13.03.2026 10:00;8,00\nc3;13.03.2026 10:00;1,00\nguest;13.03.2026 11:00;3,00\n;13.03.2026 11:00;3,00")
	Same(t, "read, stored and match rate", []float64{float64(load.Read), float64(load.Events), *load.MatchRate}, []float64{5, 4, 0.75})
}

func TestRecipientListsAreTheSendLogAndCanBeTakenBack(t *testing.T) {
	s, ctx := NewShop(t, 400), t.Context()
	id := s.Register().ID
	rows := s.Assignments(id)
	send := func(listed, campaign string) *app.EventLoad {
		t.Helper()
		list := apptest.CSV(strings.Join(IdsWhere(rows, "campaign", listed), "\n"))
		load, err := s.UploadRecipients(ctx, app.EventUpload{ExperimentID: id, File: list}, campaign)
		NoError(t, err)
		return load
	}
	checks := func() []analysis.CheckStatus {
		readout := s.Readout(id, 0)
		return []analysis.CheckStatus{readout.Check(analysis.DeliveryCheck).Status, readout.Check(analysis.ContaminationCheck).Status}
	}
	s.Clock.Set(SendAt.Add(Day))
	send("generic", "Generic")
	send("loyal", "loyal")
	mistake := send("lapsed", "loyal")
	Same(t, "after a mix-up", checks(), []analysis.CheckStatus{analysis.Pass, analysis.Fail})
	NoError(t, s.Events.DeleteFile(ctx, mistake.ID))
	addresses := "Email Address\nperson" + strings.Join(IdsWhere(rows, "campaign", "lapsed"), "@example.com\nperson") + "@example.com"
	_, err := s.UploadRecipients(ctx,
		app.EventUpload{ExperimentID: id, File: apptest.CSV(strings.ReplaceAll(addresses, "personc", "Person"))}, "lapsed")
	NoError(t, err)
	Same(t, "corrected", checks(), []analysis.CheckStatus{analysis.Pass, analysis.Pass})

	_, err = s.UploadRecipients(ctx, app.EventUpload{ExperimentID: id, File: apptest.CSV("c1")}, "autumn")
	WantRefusal(t, err, problem.Invalid, "generic, loyal or lapsed")
	WantRefusal(t, s.AddEvents(ctx, []event.Event{{Customer: "c1", Name: "Sent"}}), problem.Invalid, "which test")
}

func TestMappingAppliesToEventsThatHaveArrived(t *testing.T) {
	s := NewShop(t, 200)
	id := s.Register().ID
	s.AddEventFile("", "customer_id,timestamp,event\nc1,2026-03-15,Checked Out")
	s.Clock.Set(WindowEnd)
	before, _ := Totals(s.Readout(id, 0))
	NoError(t, s.SaveEventMapping(t.Context(), event.Mapping{Events: map[string]string{"Checked Out": "purchase"}}))
	after, _ := Totals(s.Readout(id, 0))
	Same(t, "converted", []int{before, after}, []int{0, 1})
	summary, err := s.Events.Summary(t.Context())
	NoError(t, err)
	Same(t, "names", summary.Names, []events.Name{{Name: "Checked Out", Means: "purchase", Events: 1}})

	mapped := func(to string) event.Mapping {
		return event.Mapping{Campaigns: map[string]event.Campaign{"01HV7K": {Campaign: "loyal", Experiment: to}}}
	}
	NoError(t, s.SaveEventMapping(t.Context(), mapped(id+"/rollout")))
	WantRefusal(t, s.SaveEventMapping(t.Context(), mapped("exp_typo")), problem.Invalid, "no experiment has that id")
}

func TestOrdersFindTheirCustomersByAddress(t *testing.T) {
	s := NewShop(t, 200)
	load := s.AddEventFile(s.Register().ID, "Email,Order Date,Total\nPerson1@example.com,2026-03-05,10\nguest@example.com,2026-03-05,10")
	Same(t, "match rate", *load.MatchRate, 0.5)
}

func TestALateListOfRecipientsIsNoPass(t *testing.T) {
	late := SendAt.Add(5 * Day).Format(time.RFC3339)
	for _, inFile := range []bool{true, false} {
		t.Run(fmt.Sprint("times in the file: ", inFile), func(t *testing.T) {
			s := NewShop(t, 200)
			id := s.Register().ID
			s.Clock.Set(WindowEnd)
			for _, campaign := range []string{"generic", "loyal", "lapsed"} {
				ids := IdsWhere(s.Assignments(id), "campaign", campaign)
				upload := app.EventUpload{ExperimentID: id, SentAt: late, File: apptest.CSV("customer_id\n" + strings.Join(ids, "\n"))}
				if inFile {
					upload.SentAt, upload.File = "", apptest.CSV("customer_id,sent_at\n"+strings.Join(ids, ","+late+"\n")+","+late)
				}
				_, err := s.UploadRecipients(t.Context(), upload, campaign)
				NoError(t, err)
			}
			check := s.Readout(id, 0).Check(analysis.DeliveryCheck)
			Same(t, check.Message, []any{check.Status, strings.Contains(check.Message, "after a quarter")}, []any{analysis.Warn, true})
		})
	}
}
