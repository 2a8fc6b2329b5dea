package tracking

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/table"
)

var noon = time.Date(2026, 3, 5, 12, 0, 0, 0, time.UTC)

func TestRead(t *testing.T) {
	got, err := Read(strings.NewReader(`{"events": [
		{"customer_id": 12345678901234567890, "timestamp": "2026-03-05T13:00:00+01:00", "event": " purchase", "value": 0, "event_id": 7},
		{"customer_id": 123.0, "timestamp": "2026-03-05", "value": null, "order_id": null}]}`))
	want := []event.Event{
		{Customer: "12345678901234567890", Name: "purchase", Time: event.At(noon), EventID: "7"},
		{Customer: "123", Time: event.Time{Micros: noon.Add(-12 * time.Hour).UnixMicro(), Kind: event.Date}, Value: event.NoValue()},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestReadNamesEachFault(t *testing.T) {
	const good = `{"customer_id": "c1", "timestamp": "2026-03-05"}`
	for body, want := range map[string]string{
		``:                                    "cannot read the request",
		`[]`:                                  "body: cannot be a JSON array",
		`{}`:                                  "events: is required",
		`{"events": []} {}`:                   "more follows",
		`{"events": [` + good:                 "cannot read the request",
		`{"events": [null]}`:                  "events[0].customer_id: is required",
		`{"events": [{"customer_id": true}]}`: "customer_id: cannot be a JSON bool",
		`{"events": [{"amount": 5}]}`:         `unknown field "amount"`,
		`{"events": [{"value": "5"}]}`:        "events.value: cannot be a JSON string",
		`{"events": [{"customer_id": "c1", "value": 1e200}]}`:                "events[0].value",
		`{"events": [` + good + `, {"customer_id": "c2"}]}`:                  "events[1].timestamp",
		`{"events": [{"customer_id": "` + strings.Repeat("x", 2000) + `"}]}`: "longer than 1,024",
	} {
		if _, err := Read(strings.NewReader(body)); problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want a refusal with %q", body, err, want)
		}
	}
}

func TestReadBatchKeepsWhatItCan(t *testing.T) {
	got, err := ReadSegment(strings.NewReader(`{"sentAt": "2026-03-05T12:00:09Z", "batch": [
		{"type": "track", "messageId": "m1", "userId": 123, "event": "Order Completed", "properties": {"order_id": 9, "total": 27.5, "revenue": "25.00", "products": [{}]}},
		{"type": "track", "anonymousId": "a", "context": {"traits": {"email": "Ann@example.com"}}, "event": "Rated", "originalTimestamp": "2026-03-05T11:00:00.000Z", "properties": {"value": {"stars": 5}}},
		{"type": "page", "userId": "c1"},
		{"type": "track", "anonymousId": "a", "event": "Viewed"},
		{"type": "track", "userId": "c1", "event": "Viewed", "timestamp": "soon"},
		{"type": "track", "userId": "c1", "event": "Viewed", "properties": []}]}`), BatchCall, noon)
	if err != nil {
		t.Fatal(err)
	}
	want := &Received{
		Events: []event.Event{
			{Customer: "123", Name: "Order Completed", Time: event.At(noon), Value: 25, EventID: "m1", OrderID: "9", Total: true},
			{Customer: "ann@example.com", Name: "Rated", Time: event.At(noon.Add(-time.Hour)), Value: event.NoValue(), Total: true},
		},
		Report: table.Report{File: "batch", Read: 6, Used: 2, SetAside: []table.SetAside{
			{Reason: "that are not track calls", Rows: 1}, {Reason: "from anonymous visitors", Rows: 1},
			{Reason: "with an unusable timestamp", Rows: 1}, {Reason: "that are not in Segment's format", Rows: 1},
		}},
		Faulty: 2,
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(`{"events": [{"customer_id": 1, "timestamp": "2026-03-05", "value": 2}]}`)
	f.Add(`{"batch": [{"userId": "c1", "event": "Order Completed", "properties": {"total": "2"}}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		_, own := Read(strings.NewReader(body))
		_, batch := ReadSegment(strings.NewReader(body), BatchCall, noon)
		_, track := ReadSegment(strings.NewReader(body), TrackCall, noon)
		for _, err := range []error{own, batch, track} {
			if err != nil && problem.KindOf(err) == problem.Internal {
				t.Errorf("%v is not a refusal", err)
			}
		}
	})
}
