package outcome_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

const assignments = "customer_id,segment,arm|a,s1,tailored|123,s1,generic|Ann@example.com,s2,holdout|007,s2,"

func collectorOf(t *testing.T, p *design.Plan, rules outcome.Rules) *outcome.Collector {
	return outcome.NewCollector(p.Protocol(), must(datafile.ReadAssignments(t.Context(), fileOf(t, assignments), p.Protocol(), datafile.Columns{})), rules)
}

// collect loads files in turn. In them, T stands for a time in the window and U for a later one.
func collect(t *testing.T, p *design.Plan, rules outcome.Rules, files ...string) *outcome.Outcomes {
	t.Helper()
	c := collectorOf(t, p, rules)
	times := strings.NewReplacer(",T", ",2026-03-05T12:00:00Z", ",U", ",2026-03-06T12:00:00Z")
	for i, text := range files {
		header, rows, _ := strings.Cut(text, "|")
		if _, err := datafile.AddEvents(t.Context(), c, fileOf(t, header+"|"+times.Replace(rows)), eventfile.Source{Load: int64(i)}); err != nil {
			t.Fatal(err)
		}
	}
	return must(c.Outcomes(t.Context()))
}

func TestRepeatsRefundsAndCancellations(t *testing.T) {
	const (
		plain   = "customer_id,timestamp,value|"
		byEvent = "customer_id,timestamp,value,event_id|"
		byOrder = "customer_id,timestamp,value,order_id|"
		full    = "customer_id,timestamp,value,event_id,order_id,event|"
		export  = "customer_id,timestamp,value,order_id,refunded_amount,status|"
		shopify = "Name,Email,Financial Status,Total,Created at,Cancelled at,Refunded Amount|"
	)
	for _, tc := range []struct {
		name      string
		files     []string
		converted bool
		revenue   float64
	}{
		{"the same event again", []string{byEvent + "a,T,10,e1|a,T,10,e1|a,U,20,e2"}, true, 30},
		{"again, with its order id", []string{full + "a,T,10,e1,o1,|a,T,10,e1,o1,|a,U,20,e2,o2,"}, true, 30},
		{"the first copy stands", []string{byEvent + "a,T,10,e1", byEvent + "a,U,99,e1"}, true, 10},
		{"a later load has the value", []string{byOrder + "a,T,,o1", byOrder + "a,T,99,o1", byOrder + "a,T,30,o1"}, true, 30},
		{"a retry that crosses the send", []string{byEvent + "a,2026-03-02T08:59:00Z,10,e1", byEvent + "a,2026-03-02T09:01:00Z,10,e1"}, false, 0},
		{"identical rows of one file", []string{plain + "a,T,10|a,T,10"}, true, 20},
		{"overlapping exports", []string{plain + "a,T,10|a,T,10", plain + "a,T,10|a,T,10|a,T,10|a,U,5"}, true, 35},
		{"order lines", []string{byOrder + "a,T,10,o1|a,T,10,o1|a,T,-3,o1", byOrder + "a,T,10,o1|a,T,10,o1|a,T,-3,o1"}, true, 17},
		{"lines under one event id", []string{full + "a,T,10,e1,o1,|a,T,5,e1,o1,"}, true, 15},
		{"quantity and price", []string{"CustomerID,InvoiceDate,InvoiceNo,Quantity,UnitPrice|a,T,1,2,2.5|a,T,1,1,4"}, true, 9},
		{"a total on each line", []string{"customer_id,timestamp,order_total,order_id|a,T,30,o1|a,T,30,o1"}, true, 30},
		{"an exchange for less", []string{byOrder + "a,T,10,o1|a,T,-30,o1"}, false, -20},
		{"a refund alone", []string{plain + "a,T,-30"}, false, -30},
		{"a refund is no repeat", []string{full + "a,T,30,o1,o1,|a,U,-30,o1,o1,"}, true, 0},
		{"two refunds", []string{byOrder + "a,T,30,o1", byOrder + "a,T,-5,o1|a,U,-5,o1", byOrder + "a,U,-5,o1"}, true, 20},
		{"Segment's names", []string{full + "a,T,30,m1,o1,Order Completed|a,U,12,m2,o1,order_refunded"}, true, 18},
		{"a whole refund", []string{full + "a,T,30,m1,o1,Order Completed|a,U,,m2,o1,Order Refunded"}, true, 0},
		{"a cancellation event", []string{full + "a,T,30,m1,o1,purchase|a,U,5,m2,o1,refund", full + "a,U,,m3,o1,Order Cancelled"}, false, 0},
		{"one order by two routes", []string{full + "a,T,30,m1,1001,Order Completed", byOrder + "a,U,30,#1001"}, true, 30},
		{"one refund by two routes", []string{full + "a,U,12,m2,o1,refund", export + "a,T,30,o1,12,paid"}, true, 18},
		{"a later export refunds", []string{export + "a,T,30,o1,0,paid", export + "a,T,30,o1,10,paid", export + "a,T,30,o1,0,paid"}, true, 20},
		{"a later export cancels", []string{export + "a,T,30,o1,0,paid", export + "a,T,30,o1,0,cancelled"}, false, 0},
		{"and without order ids", []string{export + "a,T,30,,0,paid|a,T,30,,0,paid", export + "a,T,30,,0,paid|a,T,30,,0,cancelled"}, true, 30},
		{"one line cancelled", []string{export + "a,T,30,o1,0,cancelled|a,T,8,o1,0,paid"}, true, 8},
		{"Shopify", []string{shopify + "#1,a,paid,50,T,,5|#1,a,,,T,,|#2,a,voided,70,T,U,0|#3,,paid,9,T,,0"}, true, 45},
	} {
		t.Run(tc.name, func(t *testing.T) {
			for _, files := range [][]string{tc.files, slices.Concat(tc.files, tc.files)} {
				o := collect(t, planOf(), outcome.Rules{}, files...)
				if o.Converted[0] != tc.converted || o.Revenue[0] != tc.revenue {
					t.Errorf("from %d files: converted %v with revenue %v, want %v with %v", len(files), o.Converted[0], o.Revenue[0], tc.converted, tc.revenue)
				}
			}
		})
	}
}

func TestOpensAreNoPurchasesUnderAnotherHeader(t *testing.T) {
	for _, file := range []string{
		"customer_id,timestamp,Action|a,T,open|123,T,purchase",
		"customer_id,timestamp,type,value|a,T,open,0|123,T,online,20",
	} {
		if o := collect(t, planOf(), outcome.Rules{}, file); o.Converted[0] || !o.Converted[1] {
			t.Errorf("%s: converted %v", file, o.Converted)
		}
	}
}

func TestGuardedRefundsStillLowerRevenue(t *testing.T) {
	o := collect(t, planOf("guardrails: [refund, Order Cancelled]"), outcome.Rules{},
		"customer_id,timestamp,event,value,order_id|a,T,purchase,30,o1|a,U,Order Refunded,10,o1|123,T,purchase,5,o2|123,U,cancellation,,o2")
	if o.Revenue[0] != 20 || o.Converted[1] || !o.Guardrails[0][0] || !o.Guardrails[1][1] {
		t.Errorf("%+v", o)
	}
}

func TestWindow(t *testing.T) {
	// New York moves its clocks on 8 March, so 14 days are 335 hours.
	p := planOf("time_zone: America/New_York")
	for written, want := range map[string]string{
		"2026-03-02T14:00:00Z": "in", "2026-03-02T13:59:59Z": "before", "2026-03-02 09:00:00": "in", "2026-03-02 08:59:59": "before",
		"2026-03-16T12:59:59Z": "in", "2026-03-16T13:00:00Z": "out", "2026-03-16 08:59": "in", "2026-03-16 09:00": "out",
		"2026-03-02": "in", "2026-03-01": "before", "2026-03-15": "in", "2026-03-16": "out",
		"2026-02-16 09:00": "before", "2026-02-16 08:59": "out", "2020-01-01": "out",
	} {
		o, got := collect(t, p, outcome.Rules{}, "customer_id,timestamp|a,"+written), "out"
		if o.Converted[0] {
			got = "in"
		} else if o.PreConverted != nil && o.PreConverted[0] {
			got = "before"
		}
		if got != want {
			t.Errorf("%s is %s, want %s", written, got, want)
		}
	}

	for zone, rows := range map[string]string{"Asia/Tokyo": "a,2026-03-02 22:59|123,2026-03-02", "UTC": "a,2026-03-02 13:59|123,2026-03-02"} {
		c := collectorOf(t, p, outcome.Rules{})
		must(datafile.AddEvents(t.Context(), c, fileIn(t, zone, "customer_id,timestamp|"+rows), eventfile.Source{}))
		if o := must(c.Outcomes(t.Context())); o.Converted[0] || !o.Converted[1] {
			t.Errorf("in a file said to be in %s: %v", zone, o.Converted)
		}
	}
}

func TestEachWaveHasItsWindow(t *testing.T) {
	p := planOf("waves: {count: 2}")
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, "id,segment,arm,wave|a,s1,tailored,1|b,s1,tailored,2|c,s1,generic,2"), p.Protocol(), datafile.Columns{}))
	c := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
	must(datafile.AddEvents(t.Context(), c, fileOf(t, "customer_id,timestamp,event|a,2026-03-16,|b,2026-03-16,|c,2026-03-05,|b,2026-03-16,sent|c,2026-03-02,sent"), eventfile.Source{}))
	o := must(c.Outcomes(t.Context()))
	if !slices.Equal(o.Converted, []bool{false, true, false}) || o.PreConverted != nil {
		t.Errorf("converted %v, before %v", o.Converted, o.PreConverted)
	}
	if !slices.Equal(o.Sends, []outcome.Send{outcome.NotSent, outcome.SentUnnamed, outcome.NotSent}) || o.Log.SentEarly != 1 {
		t.Errorf("sends %v, %d early", o.Sends, o.Log.SentEarly)
	}
}

func TestReport(t *testing.T) {
	o := collect(t, planOf(), outcome.Rules{}, "customer_id,timestamp,event,event_id|"+
		"123.0,T,Purchase,1|123,T,purchase,1|ANN@example.com,T,unsubscribed,2|007,T,,3|7,T,,4|a,T,page_view,5|a,2025-01-01T00:00:00Z,,6|,T,,7")
	want := `events: 7 rows read, 2 used; set aside: 1 outside the window and the one before it, 1 named "page_view", ` +
		`2 of customers who are not in the test, 1 that repeat another; match rate 80%`
	if got := o.Log.String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !o.Converted[1] || !o.Guardrails[0][2] || o.Guardrails[1] != nil || o.Revenue != nil || o.Log.Report.Warnings[0].Code != "ids_nearly_match" {
		t.Errorf("%+v\n%+v", o, o.Log)
	}
}

func TestIDsThatMatchNobody(t *testing.T) {
	add := func(rows string) error {
		_, err := datafile.AddEvents(t.Context(), collectorOf(t, planOf(), outcome.Rules{}), fileOf(t, "customer_id,timestamp|"+rows), eventfile.Source{})
		return err
	}
	wantRefusal(t, add("shop-2,2026-03-05|shop-1,2026-03-05"), `like "shop-1" and "shop-2", while those of the test are like "a", "123" and "ann@example.com"`)
	wantRefusal(t, add("shop-1,2020-03-05"), "matches no customer")
	wantRefusal(t, add("a,yesterday"), `line 2, column "timestamp"`)
	if err := add("shop-1,2026-03-05|a,2020-01-01"); err != nil {
		t.Errorf("an old order shows that the ids are right, yet: %v", err)
	}
}

func TestMappingAndSendLog(t *testing.T) {
	mapping := must(event.ParseMapping([]byte(`
events: {Placed Order: purchase, Bounced Back: refund, Order Completed: ignore}
campaigns: {cmp_1: {campaign: s1, experiment_id: exp_1}, cmp_2: {campaign: s1, experiment_id: exp_2}}`)))
	o := collect(t, planOf(), outcome.Rules{Mapping: mapping, Experiment: "exp_1"}, "customer_id,timestamp,event,value,campaign,experiment_id|"+
		"a,T,placed order,30,,|a,U,Bounced Back,10,,|123,T,Order Completed,5,,|"+
		"a,T,Email Delivered,,cmp_1,|123,T,Email Delivered,,cmp_2,|123,T,Email Delivered,,weekly,|123,T,sent,,,|ann@example.com,T,sent,,,exp_1")
	if o.Revenue[0] != 20 || o.Converted[1] || !slices.Equal(o.Sends, []outcome.Send{outcome.SentRight, outcome.NotSent, outcome.SentWrong, outcome.NotSent}) {
		t.Errorf("%+v", o)
	}

	c := collectorOf(t, planOf(), outcome.Rules{})
	must(datafile.AddRecipients(t.Context(), c, fileOf(t, "customer_id|a|123"), "generic", eventfile.Source{}))
	o = must(c.Outcomes(t.Context()))
	if !slices.Equal(o.Sends[:2], []outcome.Send{outcome.SentWrong, outcome.SentRight}) || o.Log.Latest != nil || o.Log.FirstSent != nil {
		t.Errorf("from a list: %v, %+v", o.Sends, o.Log)
	}
}

func TestAMistypedYearDoesNotCompleteTheLog(t *testing.T) {
	c, source := collectorOf(t, planOf(), outcome.Rules{}), eventfile.Source{Horizon: outcome.Horizon(planOf().Protocol(), time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC))}
	report := must(datafile.AddEvents(t.Context(), c, fileOf(t, "customer_id,timestamp|a,2026-03-05|123,2062-03-05"), source))
	if latest := must(c.Outcomes(t.Context())).Log.Latest; latest.Year() != 2026 || report.Used != 1 {
		t.Errorf("the log reaches %v: %v", latest, report)
	}
}

func TestSkippedChunksStillDateTheLog(t *testing.T) {
	c, later := collectorOf(t, planOf(), outcome.Rules{}), time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	if c.Needs(event.Span{From: later.UnixMicro(), To: later.UnixMicro()}) || !c.Needs(event.AllTime()) {
		t.Error("the wrong chunks are asked for")
	}
	if latest := must(c.Outcomes(t.Context())).Log.Latest; !latest.Equal(later) {
		t.Errorf("latest = %v", latest)
	}
}

func TestOrderBatchingAndReloadingChangeNothing(t *testing.T) {
	p := planOf()
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, assignments), p.Protocol(), datafile.Columns{}))
	reduce := func(events []event.Event, batchRows int) *outcome.Outcomes {
		c := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
		for part := range slices.Chunk(events, batchRows) {
			var b event.Batch
			for _, e := range part {
				b.Append(e)
			}
			c.Add(must(event.Decode(must(b.Encode()))))
		}
		return must(c.Outcomes(t.Context()))
	}
	rapid.Check(t, func(rt *rapid.T) {
		events := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) event.Event {
			pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(rt, "") }
			return event.Event{
				Customer: pick("a", "a", "123"), Name: pick("", "", "refund", "cancellation"), EventID: pick("", "e1", "e2"), OrderID: pick("", "o1", "o2"),
				Time:  event.At(p.SendAt.Add(time.Duration(rapid.IntRange(-1, 1).Draw(rt, "")) * time.Hour)),
				Value: rapid.SampledFrom([]float64{0.1, 0.7, 0, -0.3, event.NoValue()}).Draw(rt, ""), Refunded: rapid.SampledFrom([]float64{0, 0, 0.05}).Draw(rt, ""),
				Cancelled: rapid.IntRange(0, 7).Draw(rt, "") == 0, Load: rapid.Int64Range(0, 2).Draw(rt, ""), Route: event.ViaFile,
			}
		}), 1, 10).Draw(rt, "events")
		want := reduce(events, len(events))
		if diff := cmp.Diff(want, reduce(rapid.Permutation(events).Draw(rt, "order"), 3), cmpopts.IgnoreUnexported(outcome.Log{})); diff != "" {
			rt.Fatalf("in another order:\n%s", diff)
		}
		for _, e := range events {
			e.Load += 10
			events = append(events, e)
		}
		if diff := cmp.Diff(want, reduce(events, len(events)), cmpopts.IgnoreFields(outcome.Outcomes{}, "Log")); diff != "" {
			rt.Fatalf("loaded twice:\n%s", diff)
		}
	})
}

func ExampleCollector() {
	plan := planOf()
	enrolment := &outcome.Enrolment{IDs: table.StringsOf("ann@example.com"), Segments: []int32{0}, Placements: []randomize.Placement{randomize.Place(0, 0)}}

	var batch event.Batch
	order := event.Event{Customer: "Ann@example.com", Time: event.At(plan.SendAt.Add(time.Hour)), Value: 30, EventID: "e1"}
	batch.Append(order)
	batch.Append(order)

	collector := outcome.NewCollector(plan.Protocol(), enrolment, outcome.Rules{})
	collector.Add(&batch)
	outcomes, _ := collector.Outcomes(context.Background())
	fmt.Println(outcomes.Converted, outcomes.Revenue)
	// Output: [true] [30]
}

func TestRecurringSendsCountOnlyInTheWindow(t *testing.T) {
	const before = "customer_id,timestamp,event|a,2026-03-01T12:00:00Z,sent"
	if o := collect(t, planOf(), outcome.Rules{Recurring: true}, before); o.Sends != nil {
		t.Errorf("a send before the window gave %v", o.Sends)
	}
	o := collect(t, planOf(), outcome.Rules{Recurring: true}, before+"|123,2026-03-15T12:00:00Z,sent")
	if o.Sends[0] != outcome.NotSent || o.Sends[1] != outcome.SentUnnamed || o.Log.SentEarly+o.Log.SentLate > 0 {
		t.Errorf("got %v, %d early and %d late", o.Sends, o.Log.SentEarly, o.Log.SentLate)
	}
}
