package outcome_test

import (
	"slices"
	"testing"
	"time"

	"seglift/analysis/datafile"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/table"
)

func TestEachBuyerCountsOnceADay(t *testing.T) {
	const orders = "customer_id,timestamp,order_id|a,2026-03-06T04:00:00Z,1|a,2026-03-05T12:00:00Z,2|123,2026-03-05,3|" +
		"a,2026-03-06T05:00:00Z,4|stranger,2026-03-07,5|a,2026-02-20,6"
	got := collect(t, planOf("time_zone: America/New_York"), outcome.Rules{}, orders, orders).Log.Days
	if want := []outcome.Day{{Date: "2026-02-20", Buyers: 1}, {Date: "2026-03-05", Buyers: 2}, {Date: "2026-03-06", Buyers: 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnAddressFindsOnlyItsOneHolder(t *testing.T) {
	p := planOf()
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, "id,segment,arm|a,s1,generic|b,s1,generic|c,s1,generic|d,s1,generic"), p.Protocol(), datafile.Columns{}))
	enrolment.IDs, enrolment.Index = table.StringsOf("a", "b", "c", ""), nil // the last is erased
	enrolment.Aliases = outcome.NewAliases(table.StringsOf("a@x.com", "home@x.com", "home@x.com", "d@x.com"), []int32{0, 1, 2, 3})
	c := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
	must(datafile.AddEvents(t.Context(), c, fileOf(t, "email,timestamp|A@x.com,2026-03-05|home@x.com,2026-03-05|d@x.com,2026-03-05"), eventfile.Source{}))
	if o := must(c.Outcomes(t.Context())); !slices.Equal(o.Converted, []bool{true, false, false, false}) || o.Log.UnknownForms != nil {
		t.Errorf("converted %v, unknown forms %v", o.Converted, o.Log.UnknownForms)
	}
}

func TestEventsAddOnlyWhatThePastLacks(t *testing.T) {
	p := planOf()
	enrolment := must(datafile.ReadAssignments(t.Context(), fileOf(t, assignments), p.Protocol(), datafile.Columns{}))
	enrolment.Past = &outcome.Past{
		Converted: []bool{true, true, false, false}, Spend: []float64{10, 7, 0, 0}, Until: time.Date(2026, 2, 25, 0, 0, 0, 0, time.UTC),
	}
	c := outcome.NewCollector(p.Protocol(), enrolment, outcome.Rules{})
	must(datafile.AddEvents(t.Context(), c, fileOf(t, "id,timestamp,value|a,2026-02-20,10|a,2026-02-27,5|ann@example.com,2026-03-01,3"), eventfile.Source{}))
	o := must(c.Outcomes(t.Context()))
	if !slices.Equal(o.PreSpend, []float64{15, 7, 3, 0}) || !slices.Equal(o.PreConverted, []bool{true, true, true, false}) {
		t.Errorf("spend %v, converted %v", o.PreSpend, o.PreConverted)
	}
}

func TestAListsOwnTimesAreUsed(t *testing.T) {
	c := collectorOf(t, planOf(), outcome.Rules{})
	report := must(datafile.AddRecipients(t.Context(), c, fileOf(t, "customer_id,Sent At|a,2026-03-07 09:00|123,"), "tailored", eventfile.Source{}))
	o := must(c.Outcomes(t.Context()))
	if o.Log.SentLate != 1 || o.Log.FirstSent.Day() != 7 || o.Sends[1] != outcome.NotSent || report.Used != 1 {
		t.Errorf("%+v\nsends %v; %v", o.Log, o.Sends, report)
	}
}
