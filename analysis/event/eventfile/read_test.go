package eventfile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/design"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

func open(t *testing.T, text string) *tablefile.File {
	t.Helper()
	f, err := tablefile.OpenReader(strings.NewReader(strings.ReplaceAll(text, "|", "\n")), "orders.csv", tablefile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func readAll(t *testing.T, text string, s eventfile.Source) ([]event.Event, table.Report, error) {
	var all event.Batch
	report, err := eventfile.Read(t.Context(), open(t, text), s, func(b *event.Batch) error {
		for i := range b.Len() {
			all.Append(b.At(i))
		}
		return nil
	})
	var events []event.Event
	for i := range all.Len() {
		events = append(events, all.At(i))
	}
	return events, report, err
}

func TestReadGivesAddressesAndCurrencies(t *testing.T) {
	const day = "2026-03-05"
	for text, want := range map[string]string{
		"customer_id,email,date,amount|7,A@x.io,D,1|,b@x.io,D,2|8,none,D,3|,,D,4":                                "7 a@x.io 1 ;b@x.io  2 ;8  3 ;",
		"customer_id,date,amount,currency|7,D,1,jpy|7,D,2,":                                                      "7  1 JPY;7  2 ;",
		"customer_id,date,Amount (EUR)|7,D,1":                                                                    "7  1 EUR;",
		"customer_id,date,total_gbp|7,D,1":                                                                       "7  1 GBP;",
		"customer_id,date,amount,Paid In|7,D,1,JPY|7,D,2,|7,D,3,USD":                                             "7  1 JPY;7  2 ;7  3 USD;",
		"customer_id,date,amount,country|7,D,1,CHF|7,D,2,USA":                                                    "7  1 ;7  2 ;",
		"customer_id,date,amount,product,paid_currency|7,D,1,Cup,jpy":                                            "7  1 JPY;",
		"customer_id,date,amount,local_total,local_currency|7,D,50,7500,JPY":                                     "7  50 ;",
		"customer_id,date,amount,fee_currency|7,D,1,JPY":                                                         "7  1 ;",
		"customer_id,date,value,currency,USD Amount|7,D,7500,JPY,50":                                             "7  50 USD;",
		"customer_id,date,value,moneda,Value in USD|7,D,7500,JPY,50":                                             "7  50 USD;",
		"customer_id,date,value,currency,total,total_usd|7,D,7500,JPY,9000,60":                                   "7  7500 JPY;",
		"customer_id,date,amount|7,D,€1.50":                                                                      "7  1.5 EUR;",
		"customer_id,date,Amount,Currency,Converted Amount,Converted Currency|7,D,7500,jpy,50,usd|7,D,900,jpy,,": "7  50 USD;7  900 JPY;",
	} {
		events, _, err := readAll(t, strings.ReplaceAll(text, ",D,", ","+day+","), eventfile.Source{})
		var got strings.Builder
		for _, e := range events {
			fmt.Fprintf(&got, "%s %s %v %s;", e.Customer, e.Email, e.Value, e.Currency)
		}
		if err != nil || got.String() != want {
			t.Errorf("%s: got %q, %v; want %q", text, got.String(), err, want)
		}
	}
}

func TestAMistypedYearIsNotTheNewestOrder(t *testing.T) {
	const log = "customer_id,date,order_id,amount|a,2026-03-05,1,5|a,2062-03-06,2,5|,2026-03-07,3,5|a,2026-03-08,,"
	events, _, err := readAll(t, log, eventfile.Source{Now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)})
	if want := time.Date(2026, 3, 7, 0, 0, 0, 0, time.UTC).UnixMicro(); err != nil || events[0].Newest != want {
		t.Errorf("got %+v, %v", events, err)
	}
}

func TestFeaturesAndEventsAskAndWarnAlike(t *testing.T) {
	for _, text := range []string{
		"customer_id,date,order_id,amount" + strings.Repeat("|a,2026-03-05,1,5", 6),
		"customer_id,date,sku,order_total" + strings.Repeat("|a,2026-03-05,mug,5", 6),
		"Customer,date,amount|John Smith,2026-03-05,5",
		"customer_id,date,amount|a,2026-03-05,1e200",
		"customer_id,date,amount,status|a,2026-03-05,5,Mystery",
		"customer_id,date,amount,event|a,2026-03-05,5,Order|a,2026-03-05,5,Payment",
	} {
		_, report, err := readAll(t, text, eventfile.Source{})
		ofEvents := fmt.Sprint(report.Warnings, err)
		log, err := orders.Read(t.Context(), open(t, text), orders.Columns{})
		if err != nil {
			log = new(orders.Log)
		}
		if ofFeatures := fmt.Sprint(log.Report.Warnings, err); ofEvents != ofFeatures || ofEvents == "[] <nil>" {
			t.Errorf("%s:\n%s\n%s", text, ofEvents, ofFeatures)
		}
	}
}

func TestAFilesPaymentsArePurchases(t *testing.T) {
	payment := event.Label{Name: "Payment", Route: event.ViaFile}
	for _, c := range []struct {
		names event.Translator
		label event.Label
		want  string
	}{
		{event.Mapping{}.Translator(), payment, "purchase"},
		{event.Mapping{}.Translator((&design.Plan{Event: "payment"}).Protocol()), payment, "payment"},
		{event.Mapping{Events: map[string]string{"payment": event.Ignore}}.Translator(), payment, event.Ignore},
		{event.Mapping{}.Translator(), event.Label{Name: "Payment", Route: event.ViaUnknown}, "payment"},
	} {
		if got := c.names.Translate(c.label).Name; got != c.want {
			t.Errorf("%+v means %q, want %q", c.label, got, c.want)
		}
	}
}

func TestABareIDIsAnOrdersOnlyBesideAnAmount(t *testing.T) {
	for text, want := range map[string]string{
		"id,customer_id,date,amount|9,a,2026-03-05,5": "order 9, event ",
		"id,customer_id,date|9,a,2026-03-05":          "order , event 9",
	} {
		events, _, err := readAll(t, text, eventfile.Source{})
		if err != nil || fmt.Sprintf("order %s, event %s", events[0].OrderID, events[0].EventID) != want {
			t.Errorf("%s: got %+v, %v; want %s", text, events, err, want)
		}
	}
}

func TestAListOfRecipientsKeepsItsTimesUnderUsualHeaders(t *testing.T) {
	for header, want := range map[string]event.TimeKind{"Delivered At": event.Date, "timestamp": event.Date, "joined": event.Undated} {
		var got event.TimeKind
		list := open(t, "customer_id,"+header+"|a,2026-03-05")
		_, err := eventfile.ReadRecipients(t.Context(), list, "generic", eventfile.Source{}, func(b *event.Batch) error {
			got = b.Time(0).Kind
			return nil
		})
		if err != nil || got != want {
			t.Errorf("%s: got %v, %v", header, got, err)
		}
	}
}
