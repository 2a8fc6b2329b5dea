package tracking

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis/event"
	"seglift/base/problem"
)

func receive(t *testing.T, call Call, body string, now time.Time) *Received {
	t.Helper()
	received, err := ReadSegment(strings.NewReader(body), call, now)
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return received
}

func TestTheWebhookDestinationMayPostAnyShapeToOneAddress(t *testing.T) {
	const message = `{"type": "track", "userId": "c1", "event": "Viewed"}`
	bodies := map[string]int{message: 1, ` [` + message + `,` + message + `]`: 2, `{"batch": [` + message + `]}`: 1, `[]`: 0}
	for _, call := range Calls() {
		for body, want := range bodies {
			if got := len(receive(t, call, body, noon).Events); got != want {
				t.Errorf("%s of %s: got %d events, want %d", call, body, got, want)
			}
		}
	}
}

func TestAFaultyMessageThatComesAloneIsRefused(t *testing.T) {
	for _, c := range []struct {
		call       Call
		body, want string
	}{
		{TrackCall, `{"userId": "c1"}`, "event: is required"},
		{TrackCall, `{"userId": "c1", "event": 5}`, "event: cannot be a JSON number"},
		{TrackCall, `"track"`, "cannot be a JSON string"},
		{BatchCall, `{"messages": []}`, "batch: is required"},
		{IdentifyCall, `{"userId": "c1", "traits": {"email": "` + strings.Repeat("x", 2000) + `"}}`, "email: is longer"},
	} {
		_, err := ReadSegment(strings.NewReader(c.body), c.call, noon)
		if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want a refusal with %q", c.body, err, c.want)
		}
	}
}

func TestABatchsContextIsMergedWithEachMessagesOwn(t *testing.T) {
	got := receive(t, BatchCall, `{"context": {"traits": {"email": "ann@example.com"}}, "batch": [
		{"event": "Viewed", "context": {"library": "custom", "traits": {"plan": "gold"}}},
		{"event": "Viewed", "context": {"traits": {"email": "bob@example.com"}}},
		{"event": "Viewed"}]}`, noon)
	var customers []string
	for _, e := range got.Events {
		customers = append(customers, e.Customer)
	}
	if diff := cmp.Diff([]string{"ann@example.com", "bob@example.com", "ann@example.com"}, customers); diff != "" {
		t.Error(diff)
	}
}

func TestADevicesClockIsCorrected(t *testing.T) {
	// Each arrives at noon. The slow clock says that it is 09:00, and that the event was at 08:00.
	const slow = `"sentAt": "2026-03-05T09:00:00Z"`
	for name, c := range map[string]struct {
		batch, message string
		hour           int
	}{
		"by the batch's sentAt":      {slow + `,`, `"timestamp": "2026-03-05T08:00:00Z"`, 11},
		"by the message's":           {``, slow + `, "originalTimestamp": "2026-03-05T08:00:00Z"`, 11},
		"not without a sentAt":       {``, `"timestamp": "2026-03-05T08:00:00Z"`, 8},
		"not by the time in transit": {`"sentAt": "2026-03-05T11:59:30Z",`, `"timestamp": "2026-03-05T08:00:00Z"`, 8},
		"not the time of arrival":    {slow + `,`, `"messageId": "m1"`, 12},
		"not a second time":          {``, slow + `, "receivedAt": "2026-03-05T10:00:00Z", "timestamp": "2026-03-05T09:00:00Z"`, 9},
		"by when Segment got it":     {``, slow + `, "receivedAt": "2026-03-05T10:00:00Z", "originalTimestamp": "2026-03-05T08:00:00Z"`, 9},
		"not a server's replay":      {slow + `, "context": {"library": {"name": "analytics-go"}},`, `"timestamp": "2026-03-05T08:00:00Z"`, 8},
	} {
		got := receive(t, BatchCall, `{`+c.batch+`"batch": [{"userId": "c1", "event": "Viewed", `+c.message+`}]}`, noon).Events[0].Time
		if want := time.Date(2026, 3, 5, c.hour, 0, 0, 0, time.UTC); got != event.At(want) {
			t.Errorf("%s: got %v, want %v", name, time.UnixMicro(got.Micros).UTC(), want)
		}
	}
}

func TestARetryOfACorrectedMessageIsStillARepeat(t *testing.T) {
	const body = `{"userId": "c1", "event": "Signed Up", "timestamp": "2026-03-05T08:00:00Z", "sentAt": "2026-03-05T09:00:00Z"}`
	first, retry := receive(t, TrackCall, body, noon).Events[0], receive(t, TrackCall, body, noon.Add(time.Hour)).Events[0]
	if first.EventID == "" || first.EventID != retry.EventID {
		t.Errorf("the event ids are %q and %q, want one", first.EventID, retry.EventID)
	}
}

func TestARefundWithoutAnAmountIsWorthItsProducts(t *testing.T) {
	for properties, want := range map[string]struct {
		value  float64
		warned bool
	}{
		`"products": [{"price": 19}, {"price": "3", "quantity": 2}]`: {25, false},
		`"products": [{"price": 19}], "total": 21`:                   {21, false},
		`"products": [{"product_id": "p1", "quantity": 1}]`:          {event.NoValue(), true},
		`"total": "$1,200.50"`:                                       {1200.5, false},
		`"total": "12,50 €"`:                                         {12.5, false},
		`"products": ["p1"]`:                                         {event.NoValue(), true},
		`"products": []`:                                             {event.NoValue(), false},
	} {
		got := receive(t, TrackCall, `{"userId": "c1", "event": "Order Refunded", "properties": {"order_id": 1, `+properties+`}}`, noon)
		if !cmp.Equal(got.Events[0].Value, want.value, cmpopts.EquateNaNs()) || want.warned != (len(got.Report.Warnings) > 0) ||
			want.warned != got.Events[0].Unpriced {
			t.Errorf("%s: got %v with warnings %v, want %+v", properties, got.Events[0].Value, got.Report.Warnings, want)
		}
	}
}

func TestIdentifyGivesLinksAndUnsubscribes(t *testing.T) {
	got := receive(t, IdentifyCall, `[
		{"userId": 7, "traits": {"email": "Ann@example.com", "unsubscribed": false}, "timestamp": "2026-03-05T11:00:00Z"},
		{"anonymousId": "a", "traits": {"email": "bob@example.com", "unsubscribed": "True"}},
		{"userId": "c3", "traits": {"unsubscribed": true}},
		{"userId": "c4", "traits": {"plan": "gold"}},
		{"anonymousId": "a"}]`, noon)
	want := []Profile{
		{CustomerID: "7", Email: "ann@example.com", At: noon.Add(-time.Hour)},
		{Email: "bob@example.com", Unsubscribed: true, At: noon},
		{CustomerID: "c3", Unsubscribed: true, At: noon},
	}
	if diff := cmp.Diff(want, got.Profiles); diff != "" || len(got.Events) > 0 || got.Report.Used != 3 {
		t.Errorf("%d events, %d used\n%s", len(got.Events), got.Report.Used, diff)
	}
}

func TestAFormattedAmountKeepsItsCurrency(t *testing.T) {
	got := receive(t, TrackCall, `{"userId": "c1", "event": "Order Completed", "properties": {"revenue": "£7.50"}}`, noon).Events[0]
	if got.Value != 7.5 || got.Currency != "GBP" {
		t.Errorf("got %v %s", got.Value, got.Currency)
	}
}
