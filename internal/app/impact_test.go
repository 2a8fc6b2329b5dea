package app_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/programme"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/impact"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

// sides returns those of the first so many customers who are outside the holdout, and those in it.
func (s *shop) sides(customers int) (others, members []string) {
	s.t.Helper()
	period, err := s.Holdout.Current(s.t.Context())
	noError(s.t, err)
	isMember, err := s.Holdout.Membership(s.t.Context(), period)
	noError(s.t, err)
	for i := range customers {
		if id := fmt.Sprint("c", i); isMember(id) {
			members = append(members, id)
		} else {
			others = append(others, id)
		}
	}
	return others, members
}

func between(from, to time.Time) impact.Request {
	return impact.Request{From: from.Format(time.RFC3339), To: to.Format(time.RFC3339)}
}

func (s *shop) impact(request impact.Request) *programme.Impact {
	s.t.Helper()
	measured, err := s.Impact.Measure(s.t.Context(), request)
	noError(s.t, err)
	return measured
}

func codesOf(warnings []problem.Warning) (codes []string) {
	for _, warning := range warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func estimates(t *testing.T, what string, got *analysis.Interval, want float64) {
	t.Helper()
	if got == nil || math.Abs(got.Estimate-want) > 1e-6*max(1, math.Abs(want)) {
		t.Errorf("%s is %+v, want %g", what, got, want)
	}
}

// heldOutShop has had a holdout and a test for the test's window, in which 400 others and 50 members each ordered for 25.
func heldOutShop(t *testing.T, edits ...planEdit) (s *shop, others, members []string) {
	s = newShop(t, 2000)
	s.holdOut(0.2)
	s.register(edits...)
	others, members = s.sides(2000)
	s.Clock.Set(windowEnd.Add(2 * day))
	s.buyUntil(windowEnd.Add(-time.Hour), others[:400]...)
	s.buyUntil(windowEnd.Add(-time.Hour), members[:50]...)
	return s, others, members
}

func TestImpactCountsEveryOrderOnceAndSubtractsATestsCosts(t *testing.T) {
	s, others, members := heldOutShop(t, func(p *design.Plan) {
		p.GenericCost, p.OfferCost, p.Sends, p.Segments[0].FixedCost = 0.1, 2, 2, 100
	})
	records, err := s.Experiments.Records(t.Context())
	noError(t, err)
	rows := s.assignments(records[0].ID)
	tailored, generic := idsWhere(rows, "arm", "tailored"), idsWhere(rows, "arm", "generic")
	request := between(sendAt, windowEnd)
	s.impact(request) // what is cached now must give way

	again := event.Event{Name: "purchase", Time: event.At(sendAt.Add(day)), Value: 25, EventID: "7"}
	again.Customer = "person" + others[0][1:] + "@example.com"
	noError(t, s.AddEvents(t.Context(), []event.Event{again, again}))
	s.suppress(others[:100]...)
	offers := 0.0
	for _, buyer := range append(others[:400:400], others[0]) {
		if slices.Contains(tailored, buyer) {
			offers += 2
		}
	}
	orders := 401 - 50*float64(len(others))/float64(len(members))
	cost := 2*(0.4*float64(len(tailored))+0.1*float64(len(generic))) + offers + 100

	got := s.impact(request)
	same(t, "sides", []int{got.Customers, got.HeldOut, got.LeftOut}, []int{len(others), len(members), 0})
	estimates(t, "orders", got.Orders, orders)
	estimates(t, "revenue", got.Revenue, 25*orders)
	estimates(t, "cost", got.Cost, cost)
	estimates(t, "profit at the plan's margin", got.Profit, 40*orders-cost)
	request.MarginRate = 0.5
	estimates(t, "profit at a stated margin", s.impact(request).Profit, 12.5*orders-cost)
	secondSend := s.impact(between(sendAt.Add(7*day), windowEnd)).Costs[0]
	estimates(t, "the second week's sending", &analysis.Interval{Estimate: secondSend.Sending + secondSend.Fixed}, (cost-offers-100)/2)
}

func TestImpactWithholdsWhatWouldBeAGuess(t *testing.T) {
	byProfit := func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.4 }
	order := func(value float64, currency string) func(*shop, []string) {
		return func(s *shop, others []string) {
			var events []event.Event
			for _, id := range others[400:420] {
				at := event.At(sendAt.Add(day))
				events = append(events, event.Event{Customer: id, Name: "purchase", Time: at, Value: value, Currency: currency})
			}
			noError(s.t, s.AddEvents(s.t.Context(), events))
		}
	}
	another := func(edit planEdit) func(*shop, []string) {
		return func(s *shop, _ []string) { s.register(inSlot("push"), byProfit, edit) }
	}
	for code, c := range map[string]struct {
		spoil      func(*shop, []string)
		hasRevenue bool
	}{
		"amounts_unconverted": {order(25, "EUR"), false},
		"values_missing":      {order(event.NoValue(), ""), false},
		"mixed_currencies":    {another(func(p *design.Plan) { p.Currency = "EUR" }), false},
		"margin_unknown":      {another(func(p *design.Plan) { p.MarginRate = 0.2 }), true},
	} {
		t.Run(code, func(t *testing.T) {
			s, others, _ := heldOutShop(t, byProfit)
			c.spoil(s, others)
			got := s.impact(between(sendAt, windowEnd))
			same(t, "withheld", codesOf(got.Withheld), []string{code})
			same(t, "orders, revenue, profit", []bool{got.Orders != nil, got.Revenue != nil, got.Profit != nil}, []bool{true, c.hasRevenue, false})
		})
	}
}

func TestImpactWaitsForCompleteOrders(t *testing.T) {
	s, _, _ := heldOutShop(t)
	s.Clock.Set(windowEnd.Add(12 * day))
	request := between(sendAt, windowEnd.Add(10*day))
	got := s.impact(request)
	same(t, "withheld", codesOf(got.Withheld), []string{impact.OrdersIncomplete})
	same(t, "has figures", got.Orders != nil || got.Revenue != nil || got.Profit != nil, false)
	request.ConfirmComplete = true
	same(t, "once confirmed", s.impact(request).Profit != nil, true)
	request = between(sendAt, sendAt.Add(2*day))
	same(t, "in two days", codesOf(s.impact(request).Withheld), []string{"too_few_buyers"})
}

func TestImpactLeavesOutAnEarlierTestWhileItRuns(t *testing.T) {
	s := newShop(t, 2000)
	s.register(perArm(225))
	s.holdOut(0.2)
	s.Clock.Set(windowEnd.Add(20 * day))
	during := s.impact(between(sendAt, windowEnd))
	same(t, "left out, and compared", []int{during.LeftOut, during.Customers + during.HeldOut}, []int{1000, 1000})
	estimates(t, "cost", during.Cost, 0)
	same(t, "left out afterwards", s.impact(between(windowEnd, windowEnd.Add(14*day))).LeftOut, 0)
}

func TestImpactAdjustsOnlyForWhatCameBeforeTheHoldout(t *testing.T) {
	s, others, members := heldOutShop(t)
	secondWeek := between(sendAt.Add(7*day), windowEnd)
	same(t, "adjusted for the first week", s.impact(secondWeek).Adjusted, false)
	plain := s.impact(between(sendAt, windowEnd)).Orders
	s.buyUntil(sendAt.Add(-30*day), slices.Concat(others[:300], members[:40])...)
	adjusted := s.impact(between(sendAt, windowEnd))
	same(t, "adjusted, and narrower", adjusted.Adjusted && adjusted.Orders.High-adjusted.Orders.Low < 0.7*(plain.High-plain.Low), true)
}

func TestImpactChargesARollOutForTheTimeThatItServed(t *testing.T) {
	s := newShop(t, 4000)
	id := s.won(func(p *design.Plan) { p.GenericCost = 0.1 })
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	noError(t, err)
	s.holdOut(0.2)
	rows := s.assignments(experiments.RolloutID(id))
	loyal, generic := float64(len(idsWhere(rows, "campaign", "loyal"))), float64(len(idsWhere(rows, "campaign", "generic")))
	start := windowEnd.Add(day)
	s.Clock.Set(start.Add(7 * day))
	s.changeRollout(id, randomize.Pause, nil)
	s.Clock.Set(start.Add(30 * day))

	request := between(start, start.Add(28*day))
	got := s.impact(request)
	same(t, "asks", slices.Contains(codesOf(got.Withheld), "sends_unknown") && got.Cost == nil, true)
	same(t, "about", got.Slots, []programme.SlotSends{{Slot: "default"}})
	request.Sends = map[string]int{"default": 4}
	if got, want := s.impact(request).Cost.Estimate, 4*0.1*(loyal+generic)+0.3*loyal; math.Abs(got-want) > 0.5 {
		t.Errorf("four sends, one of them before the pause, cost %g; want %g", got, want)
	}

	scope, err := s.Impact.Scope(t.Context(), impact.Request{})
	noError(t, err)
	same(t, "findings", len(scope.Findings()), 1)
	same(t, "their kind", scope.Findings()[0].Kind, programme.Rollout)
}

func TestImpactKeepsWithinOnePeriodOfTheHoldout(t *testing.T) {
	s := newShop(t, 500)
	refusal := func(request impact.Request) string {
		_, err := s.Impact.Measure(t.Context(), request)
		if err == nil {
			return "none"
		}
		return problem.All(err)[0].Field
	}
	same(t, "without a holdout", refusal(impact.Request{}), "")
	s.holdOut(0.1)
	s.Clock.Set(windowEnd)
	s.holdOut(0.2)
	s.Clock.Set(windowEnd.Add(10 * day))

	across := between(sendAt, windowEnd.Add(5*day))
	same(t, "across a change", refusal(across), "holdout")
	across.Holdout = 1
	first := s.impact(across)
	same(t, "the first ends at the change", first.To.Truncate(time.Minute), windowEnd)
	same(t, "and says so", codesOf(first.Warnings), []string{"period_narrowed"})
	latest := s.impact(impact.Request{})
	same(t, "by default", []any{latest.Share, latest.To.UTC()}, []any{0.2, windowEnd.Add(10 * day).Truncate(day)})
	same(t, "before any", refusal(impact.Request{From: "2020-01-01", To: "2020-02-01"}), "from")
	same(t, "backwards", refusal(between(windowEnd, sendAt)), "to")
	same(t, "no date", refusal(impact.Request{From: "spring"}), "from")
	same(t, "a margin in percent", refusal(impact.Request{MarginRate: 40}), "margin_rate")
	same(t, "a mistyped slot", refusal(impact.Request{Sends: map[string]int{"newsleter": 4}}), "sends")
}

func TestImpactChargesAFlowForItsEntrants(t *testing.T) {
	s := newShop(t, 2000)
	s.holdOut(0.2)
	id := s.register(inSlot("cart"), func(p *design.Plan) {
		p.Trigger, p.Window = &design.Trigger{Event: "cart_abandoned", Until: windowEnd}, design.Span{Days: 2}
		p.GenericCost, p.OfferCost = 0.1, 2
		p.Segments = append(p.Segments, design.Segment{Name: design.Newcomers, Baseline: 0.1, ExpectedLift: 0.2})
	}).ID
	request, cost := between(sendAt, windowEnd), 0.0
	s.Clock.Set(windowEnd.Add(2 * day))
	estimates(t, "the cost before any entry", s.impact(request).Cost, 0)

	var events []event.Event
	for i := range 100 {
		customer := fmt.Sprint("c", i)
		for name, days := range map[string][]time.Duration{"cart_abandoned": {1, 5}, "purchase": {2, 6}} {
			for _, after := range days {
				events = append(events, event.Event{Customer: customer, Name: name, Time: event.At(sendAt.Add(after * day)), Value: 25})
			}
		}
		cost += map[string]float64{"tailored": 0.4 + 2, "generic": 0.1}[s.lookUp(id, customer).Arm]
		events = append(events, event.Event{Customer: "new" + customer, Name: "cart_abandoned", Time: event.At(sendAt.Add(day))})
	}
	noError(t, s.AddEvents(t.Context(), events))
	got := s.impact(request)
	estimates(t, "the cost of one send, and an offer in the window only", got.Cost, cost)
	same(t, "warnings", codesOf(got.Warnings), []string{"entrants_unlisted"})

	s.Clock.Set(windowEnd.Add(30 * day))
	request = between(sendAt, windowEnd.Add(20*day))
	same(t, "after its test, asks about", s.impact(request).Slots, []programme.SlotSends{{Slot: "cart", IsFlow: true}})
	request.Sends = map[string]int{"cart": 500}
	estimates(t, "with 500 generic messages more", s.impact(request).Cost, cost+50)
}
