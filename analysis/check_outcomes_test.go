package analysis_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/table"
)

var unconfirmed = analysis.Conditions{Now: longPast.Now}

// steadyOrders gives each arm of s1 so many buyers on each day of the window, as change leaves them. Day 0 is a Monday.
func (tr *trial) steadyOrders(firstDay, perDay int, change func(e *event.Event, day, buyer int)) *trial {
	for i := range 14 * perDay {
		for _, arm := range []string{"tailored", "generic"} {
			day := i / perDay
			e := event.Event{
				Customer: fmt.Sprint("s1 ", arm, " ", i), Time: event.At(send.AddDate(0, 0, firstDay+day).Add(time.Hour)), Value: 50,
			}
			if change(&e, day, i); e.Customer != "" {
				tr.events.Append(e)
			}
		}
	}
	return tr.log(event.Event{Name: "page_view", Time: event.At(send.AddDate(0, 0, 15))}, "visitor", 1)
}

func unchanged(*event.Event, int, int) {}

func TestMissingDaysFailAndAreNamed(t *testing.T) {
	for _, tc := range []struct {
		missing func(day int) bool
		status  analysis.CheckStatus
		says    string
	}{
		{func(int) bool { return false }, analysis.Pass, "No run of days"},
		{func(day int) bool { return day < 6 }, analysis.Fail, "From Mon 2 Mar 2026 to Sat 7 Mar 2026 nobody converted"},
		{func(day int) bool { return 4 <= day && day < 8 }, analysis.Fail, "From Fri 6 Mar 2026 to Mon 9 Mar 2026"},
		{func(day int) bool { return day >= 7 }, analysis.Fail, "From Mon 9 Mar 2026 to Mon 16 Mar 2026"},
		{func(day int) bool { return day != 3 }, analysis.Fail, "The last purchase event is from 5 Mar"},
		{func(day int) bool { return day%7 >= 5 }, analysis.Pass, "closed or quiet on Sunday and Saturday"},
		{func(day int) bool { return day == 8 }, analysis.Warn, "On Tue 10 Mar 2026 nobody converted"},
	} {
		tr := newTrial(t, planOf(t, 1)).steadyOrders(0, 50, func(e *event.Event, day, _ int) {
			if tc.missing(day) {
				e.Customer = ""
			}
		})
		wantCheck(t, tr.read(t, unconfirmed), analysis.OutcomesCheck, tc.status, tc.says)
		if tr.read(t, longPast).Status != analysis.Final {
			t.Errorf("%s: confirming does not override it", tc.says)
		}
	}
}

func TestALogThatStopsAtOnceFailsHoweverFewItsOrders(t *testing.T) {
	few := func(p *design.Plan) *analysis.Readout {
		return newTrial(t, p).log(purchase, "s1 tailored", 5).log(purchase, "s1 generic", 4).read(t, unconfirmed)
	}
	wantCheck(t, few(planOf(t, 1)), analysis.OutcomesCheck, analysis.Fail, "The last purchase event is from 2 Mar 2026, 10:00")
	rare := planOf(t, 1, func(p *design.Plan) { p.Segments[0].Baseline = 0.0005 })
	wantCheck(t, few(rare), analysis.OutcomesCheck, analysis.Warn, "too few conversions to tell")
	wantCheck(t, newTrial(t, rare).read(t, unconfirmed), analysis.OutcomesCheck, analysis.Fail, "There are no purchase events")
}

func TestOrdersByAddress(t *testing.T) {
	address := func(id string) string { return id + "@example.com" }
	byAddress := newTrial(t, planOf(t, 1)).steadyOrders(0, 50, func(e *event.Event, _, buyer int) {
		if buyer%5 < 2 {
			e.Customer = address(e.Customer)
		}
	})
	wantCheck(t, byAddress.read(t, unconfirmed), analysis.OutcomesCheck, analysis.Fail,
		"560 of the window's 1,400 conversions name their customer by an e-mail")
	byShopID := newTrial(t, planOf(t, 1)).steadyOrders(0, 50, func(e *event.Event, _, buyer int) {
		e.Customer, e.Email = fmt.Sprint(buyer), address(e.Customer)
	})

	addresses := new(table.Strings)
	for row := range byAddress.enrolment.Len() {
		addresses.Append(address(byAddress.enrolment.IDs.At(row)))
	}
	rows := make([]int32, addresses.Len())
	for row := range rows {
		rows[row] = int32(row)
	}
	for _, tr := range []*trial{byAddress, byShopID} {
		tr.enrolment.Aliases = outcome.NewAliases(addresses, rows)
		r := tr.read(t, unconfirmed)
		wantCheck(t, r, analysis.OutcomesCheck, analysis.Pass, "")
		if converted := *r.Segments[0].Arms[design.Generic].Converted; converted != 700 {
			t.Errorf("%d converted, want 700", converted)
		}
	}
}

func TestStrangersAloneNeverFailTheCheck(t *testing.T) {
	withStrangers := func(before, during int) *trial {
		tr := newTrial(t, planOf(t, 1)).steadyOrders(-14, before, unchanged).steadyOrders(0, during, unchanged)
		return tr.steadyOrders(0, 200, func(e *event.Event, _, _ int) { e.Customer = "new " + e.Customer })
	}
	wantCheck(t, withStrangers(50, 50).read(t, unconfirmed), analysis.OutcomesCheck, analysis.Pass, "")
	// A list of recent buyers: all the pre-period's orders match, and the plan's 5% of them return.
	wantCheck(t, withStrangers(200, 36).read(t, unconfirmed), analysis.OutcomesCheck, analysis.Pass, "")
}

func TestChangedIDsFailTheCheck(t *testing.T) {
	changed := func(change func(id string) string, every int) *analysis.Readout {
		return newTrial(t, planOf(t, 1)).steadyOrders(-14, 36, unchanged).steadyOrders(0, 36, func(e *event.Event, _, buyer int) {
			if buyer%every == 0 {
				e.Customer = change(e.Customer)
			}
		}).read(t, unconfirmed)
	}
	prefixed, capital := func(id string) string { return "shop-" + id }, strings.ToUpper
	wantCheck(t, changed(prefixed, 2), analysis.OutcomesCheck, analysis.Fail,
		"Only 50% of the window's conversions match a customer, against 100%")
	wantCheck(t, changed(capital, 200), analysis.OutcomesCheck, analysis.Pass, "")
	wantCheck(t, changed(capital, 10), analysis.OutcomesCheck, analysis.Fail, "leading zeros or letter case")
}

func TestAmountsInAnotherCurrencyAreNeverAdded(t *testing.T) {
	inYen := func(p *design.Plan, every int) *trial {
		return newTrial(t, p).steadyOrders(0, 50, func(e *event.Event, _, buyer int) {
			if buyer%every == 0 {
				e.Value, e.Currency = 6400, "JPY"
			}
		})
	}
	onProfit := planOf(t, 1, func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.5 })
	for _, every := range []int{1, 10} {
		r := inYen(onProfit, every).read(t, longPast)
		wantCheck(t, r, analysis.OutcomesCheck, analysis.Fail, "are in JPY, and the plan is in USD")
		wantVerdicts(t, r, "invalid invalid")
	}

	r := inYen(planOf(t, 1), 10).read(t, unconfirmed)
	near(t, "revenue without a rate", r.Segments[0].Arms[design.Generic].Revenue, 630*50, 0)
	if r.Status != analysis.Final || !has(r.Warnings, "amounts_left_out") {
		t.Errorf("a test of conversion is %s, with %v", r.Status, r.Warnings)
	}

	tr := inYen(onProfit, 10)
	tr.rules.Mapping.Rates = event.Rates{"USD/JPY": 128}
	r = tr.read(t, unconfirmed)
	wantCheck(t, r, analysis.OutcomesCheck, analysis.Pass, "")
	near(t, "revenue with one", r.Segments[0].Arms[design.Generic].Revenue, 700*50, 0)
}

func TestASendLogOfUnknownCampaignsIsNoPass(t *testing.T) {
	tr := winAndLoss(t).sendTo(event.Event{Name: event.Sent, Campaign: "cmp_81"}, 9000, 9000, 9000, 9000)
	r := tr.read(t, longPast)
	wantCheck(t, r, analysis.DeliveryCheck, analysis.Warn, `none of the plan's campaigns, only such as "cmp_81"`)
	wantCheck(t, r, analysis.ContaminationCheck, analysis.NotChecked, "cmp_81")

	tr.method = design.FirstMethod
	wantCheck(t, tr.read(t, longPast), analysis.DeliveryCheck, analysis.Pass, "alike")
}
