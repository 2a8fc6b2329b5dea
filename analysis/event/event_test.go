package event_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/base/problem"
	"seglift/table/tablefile"
)

func eventsOf(b *event.Batch) (events []event.Event) {
	for i := range b.Len() {
		events = append(events, b.At(i))
	}
	return events
}

func TestChunksKeepEverything(t *testing.T) {
	var b event.Batch
	for i := range 3000 {
		b.Append(event.Event{
			Customer: fmt.Sprint("c", i%7), Name: []string{"", "sent"}[i%2], Time: event.Time{Micros: int64(i * i), Kind: event.TimeKind(i % 3)},
			Value: []float64{1.5, event.NoValue()}[i%2], EventID: strings.Repeat("e", i%4), OrderID: fmt.Sprint(i), Total: i%5 == 0,
			Campaign: "spring", Experiment: "exp", Refunded: float64(i % 3), Cancelled: i%11 == 0, Load: 1<<62 + int64(i/10),
			Email: strings.Repeat("a@x.com", i%2), Currency: []string{"", "JPY"}[i%2], Route: event.Route(i % 3), Newest: int64(i / 1000),
		})
	}
	for _, original := range []*event.Batch{&b, {}} {
		chunk, err := original.Encode()
		if err != nil {
			t.Fatal(err)
		}
		decoded, err := event.Decode(chunk)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(eventsOf(original), eventsOf(decoded), cmpopts.EquateNaNs()); diff != "" {
			t.Error(diff)
		}
	}
	if span := b.Span(); span != (event.Span{From: 0, To: 2999 * 2999}) {
		t.Errorf("span = %v", span)
	}
	if rest := b.Without(func(i int) bool { return b.At(i).Customer == "c6" }); rest.Len() != 2572 || rest.At(6).Customer != "c0" {
		t.Errorf("%d left", rest.Len())
	}
	if _, err := event.Decode([]byte("no chunk")); err == nil {
		t.Error("junk was decoded")
	}
}

func TestReadKeepsTimesAsWritten(t *testing.T) {
	f, err := tablefile.OpenReader(strings.NewReader("Email,Sent At,Campaign\nA@x.com,2026-03-02 09:00,spring\nb@x.com,2026-03-02,spring\n"+
		"c@x.com,2026-03-02T10:00:00+01:00,\n,,spring\n"), "sends.csv", tablefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	var got []string
	report, err := eventfile.Read(t.Context(), f, eventfile.Source{Experiment: "exp"}, func(b *event.Batch) error {
		for _, e := range eventsOf(b) {
			got = append(got, fmt.Sprint(e.Customer, " ", e.Name, " ", e.Experiment, " ", time.UnixMicro(e.Time.Micros).UTC().Hour(), e.Time.Kind))
		}
		return nil
	})
	if diff := cmp.Diff([]string{"a@x.com sent exp 9 1", "b@x.com sent exp 0 2", "c@x.com sent exp 9 0"}, got); err != nil || diff != "" || report.Used != 3 {
		t.Errorf("%v, %v\n%s", err, report, diff)
	}
}

func TestBadMappingsAreRefused(t *testing.T) {
	for _, text := range []string{"event: {a: b}", "events: {Placed: ''}", "events: {placed_order: purchase, Placed Order: refund}", "campaigns: {c1: {}}", "[1"} {
		if _, err := event.ParseMapping([]byte(text)); problem.KindOf(err) != problem.Invalid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func ExampleMapping() {
	names := event.Mapping{Events: map[string]string{"Placed Order": "purchase"}}.Translator()
	fmt.Println(names.Meaning("placed_order"), names.Meaning("Order Completed"), names.Meaning("Order Refunded"))
	// Output: purchase purchase refund
}

func TestVersion1ChunksDecode(t *testing.T) {
	chunk, err := os.ReadFile("testdata/chunk-v1.parquet")
	if err != nil {
		t.Fatal(err)
	}
	b, err := event.Decode(chunk)
	if err != nil {
		t.Fatal(err)
	}
	want := []event.Event{
		{Time: event.Time{Micros: 1000}, Value: 50, EventID: "e1", Refunded: 5, Load: 1},
		{Time: event.Time{Micros: 2000, Kind: event.Local}, Value: 70, EventID: "e2", Total: true, Load: 2},
	}
	for i := range want {
		want[i].Customer, want[i].Name, want[i].OrderID, want[i].Route = "a", "purchase", "o1", event.ViaUnknown
	}
	if diff := cmp.Diff(want, eventsOf(b)); diff != "" {
		t.Error(diff)
	}
}
