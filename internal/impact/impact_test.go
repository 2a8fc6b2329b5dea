package impact_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/programme"
	"seglift/base/problem"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/experiments"
	"seglift/internal/impact"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

// sides returns those of the first so many customers who are outside the holdout, and those in it.
func sides(s *Shop, customers int) (others, members []string) {
	s.T.Helper()
	period, err := s.Holdout.Current(s.T.Context())
	NoError(s.T, err)
	isMember, err := s.Holdout.Membership(s.T.Context(), period)
	NoError(s.T, err)
	for i := range customers {
		if id := fmt.Sprint("c", i); isMember(id) {
			members = append(members, id)
		} else {
			others = append(others, id)
		}
	}
	return others, members
}

func estimates(t *testing.T, what string, got *analysis.Interval, want float64) {
	t.Helper()
	if got == nil || math.Abs(got.Estimate-want) > 1e-6*max(1, math.Abs(want)) {
		t.Errorf("%s is %+v, want %g", what, got, want)
	}
}

// heldOutShop has had a holdout and a test for the test's window, in which 400 others and 50 members each ordered for 25.
func heldOutShop(t *testing.T, edits ...PlanEdit) (s *Shop, others, members []string) {
	s = NewShop(t, 2000)
	s.HoldOut(0.2)
	s.Register(edits...)
	others, members = sides(s, 2000)
	s.Clock.Set(WindowEnd.Add(2 * Day))
	s.BuyUntil(WindowEnd.Add(-time.Hour), others[:400]...)
	s.BuyUntil(WindowEnd.Add(-time.Hour), members[:50]...)
	return s, others, members
}

func TestImpactCountsEveryOrderOnceAndSubtractsATestsCosts(t *testing.T) {
	s, others, members := heldOutShop(t, func(p *design.Plan) {
		p.GenericCost, p.OfferCost, p.Sends, p.Segments[0].FixedCost = 0.1, 2, 2, 100
	})
	records, err := s.Experiments.Records(t.Context())
	NoError(t, err)
	rows := s.Assignments(records[0].ID)
	tailored, generic := IdsWhere(rows, "arm", "tailored"), IdsWhere(rows, "arm", "generic")
	request := Between(SendAt, WindowEnd)
	s.ImpactOf(request) // what is cached now must give way

	again := event.Event{Name: "purchase", Time: event.At(SendAt.Add(Day)), Value: 25, EventID: "7"}
	again.Customer = "person" + others[0][1:] + "@example.com"
	NoError(t, s.AddEvents(t.Context(), []event.Event{again, again}))
	s.Suppress(others[:100]...)
	offers := 0.0
	for _, buyer := range append(others[:400:400], others[0]) {
		if slices.Contains(tailored, buyer) {
			offers += 2
		}
	}
	orders := 401 - 50*float64(len(others))/float64(len(members))
	cost := 2*(0.4*float64(len(tailored))+0.1*float64(len(generic))) + offers + 100

	got := s.ImpactOf(request)
	Same(t, "sides", []int{got.Customers, got.HeldOut, got.LeftOut}, []int{len(others), len(members), 0})
	estimates(t, "orders", got.Orders, orders)
	estimates(t, "revenue", got.Revenue, 25*orders)
	estimates(t, "cost", got.Cost, cost)
	estimates(t, "profit at the plan's margin", got.Profit, 40*orders-cost)
	request.MarginRate = 0.5
	estimates(t, "profit at a stated margin", s.ImpactOf(request).Profit, 12.5*orders-cost)
	secondSend := s.ImpactOf(Between(SendAt.Add(7*Day), WindowEnd)).Costs[0]
	estimates(t, "the second week's sending", &analysis.Interval{Estimate: secondSend.Sending + secondSend.Fixed}, (cost-offers-100)/2)
}

func TestImpactWithholdsWhatWouldBeAGuess(t *testing.T) {
	byProfit := func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.4 }
	order := func(value float64, currency string) func(*Shop, []string) {
		return func(s *Shop, others []string) {
			var events []event.Event
			for _, id := range others[400:420] {
				at := event.At(SendAt.Add(Day))
				events = append(events, event.Event{Customer: id, Name: "purchase", Time: at, Value: value, Currency: currency})
			}
			NoError(s.T, s.AddEvents(s.T.Context(), events))
		}
	}
	another := func(edit PlanEdit) func(*Shop, []string) {
		return func(s *Shop, _ []string) { s.Register(InSlot("push"), byProfit, edit) }
	}
	for code, c := range map[string]struct {
		spoil      func(*Shop, []string)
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
			got := s.ImpactOf(Between(SendAt, WindowEnd))
			Same(t, "withheld", CodesOf(got.Withheld), []string{code})
			Same(t, "orders, revenue, profit", []bool{got.Orders != nil, got.Revenue != nil, got.Profit != nil}, []bool{true, c.hasRevenue, false})
		})
	}
}

func TestImpactWaitsForCompleteOrders(t *testing.T) {
	s, _, _ := heldOutShop(t)
	s.Clock.Set(WindowEnd.Add(12 * Day))
	request := Between(SendAt, WindowEnd.Add(10*Day))
	got := s.ImpactOf(request)
	Same(t, "withheld", CodesOf(got.Withheld), []string{impact.OrdersIncomplete})
	Same(t, "has figures", got.Orders != nil || got.Revenue != nil || got.Profit != nil, false)
	request.ConfirmComplete = true
	Same(t, "once confirmed", s.ImpactOf(request).Profit != nil, true)
	request = Between(SendAt, SendAt.Add(2*Day))
	Same(t, "in two days", CodesOf(s.ImpactOf(request).Withheld), []string{"too_few_buyers"})
}

func TestImpactLeavesOutAnEarlierTestWhileItRuns(t *testing.T) {
	s := NewShop(t, 2000)
	s.Register(PerArm(225))
	s.HoldOut(0.2)
	s.Clock.Set(WindowEnd.Add(20 * Day))
	during := s.ImpactOf(Between(SendAt, WindowEnd))
	Same(t, "left out, and compared", []int{during.LeftOut, during.Customers + during.HeldOut}, []int{1000, 1000})
	estimates(t, "cost", during.Cost, 0)
	Same(t, "left out afterwards", s.ImpactOf(Between(WindowEnd, WindowEnd.Add(14*Day))).LeftOut, 0)
}

func TestImpactAdjustsOnlyForWhatCameBeforeTheHoldout(t *testing.T) {
	s, others, members := heldOutShop(t)
	secondWeek := Between(SendAt.Add(7*Day), WindowEnd)
	Same(t, "adjusted for the first week", s.ImpactOf(secondWeek).Adjusted, false)
	plain := s.ImpactOf(Between(SendAt, WindowEnd)).Orders
	s.BuyUntil(SendAt.Add(-30*Day), slices.Concat(others[:300], members[:40])...)
	adjusted := s.ImpactOf(Between(SendAt, WindowEnd))
	Same(t, "adjusted, and narrower", adjusted.Adjusted && adjusted.Orders.High-adjusted.Orders.Low < 0.7*(plain.High-plain.Low), true)
}

func TestImpactChargesARollOutForTheTimeThatItServed(t *testing.T) {
	s := NewShop(t, 4000)
	id := s.Won(func(p *design.Plan) { p.GenericCost = 0.1 })
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	NoError(t, err)
	s.HoldOut(0.2)
	rows := s.Assignments(experiments.RolloutID(id))
	loyal, generic := float64(len(IdsWhere(rows, "campaign", "loyal"))), float64(len(IdsWhere(rows, "campaign", "generic")))
	start := WindowEnd.Add(Day)
	s.Clock.Set(start.Add(7 * Day))
	s.ChangeRollout(id, randomize.Pause, nil)
	s.Clock.Set(start.Add(30 * Day))

	request := Between(start, start.Add(28*Day))
	got := s.ImpactOf(request)
	Same(t, "asks", slices.Contains(CodesOf(got.Withheld), "sends_unknown") && got.Cost == nil, true)
	Same(t, "about", got.Slots, []programme.SlotSends{{Slot: "default"}})
	request.Sends = map[string]int{"default": 4}
	if got, want := s.ImpactOf(request).Cost.Estimate, 4*0.1*(loyal+generic)+0.3*loyal; math.Abs(got-want) > 0.5 {
		t.Errorf("four sends, one of them before the pause, cost %g; want %g", got, want)
	}

	scope, err := s.Impact.Scope(t.Context(), impact.Request{})
	NoError(t, err)
	Same(t, "findings", len(scope.Findings()), 1)
	Same(t, "their kind", scope.Findings()[0].Kind, programme.Rollout)
}

func TestImpactKeepsWithinOnePeriodOfTheHoldout(t *testing.T) {
	s := NewShop(t, 500)
	refusal := func(request impact.Request) string {
		_, err := s.Impact.Measure(t.Context(), request)
		if err == nil {
			return "none"
		}
		return problem.All(err)[0].Field
	}
	Same(t, "without a holdout", refusal(impact.Request{}), "")
	s.HoldOut(0.1)
	s.Clock.Set(WindowEnd)
	s.HoldOut(0.2)
	s.Clock.Set(WindowEnd.Add(10 * Day))

	across := Between(SendAt, WindowEnd.Add(5*Day))
	Same(t, "across a change", refusal(across), "holdout")
	across.Holdout = 1
	first := s.ImpactOf(across)
	Same(t, "the first ends at the change", first.To.Truncate(time.Minute), WindowEnd)
	Same(t, "and says so", CodesOf(first.Warnings), []string{"period_narrowed"})
	latest := s.ImpactOf(impact.Request{})
	Same(t, "by default", []any{latest.Share, latest.To.UTC()}, []any{0.2, WindowEnd.Add(10 * Day).Truncate(Day)})
	Same(t, "before any", refusal(impact.Request{From: "2020-01-01", To: "2020-02-01"}), "from")
	Same(t, "backwards", refusal(Between(WindowEnd, SendAt)), "to")
	Same(t, "no date", refusal(impact.Request{From: "spring"}), "from")
	Same(t, "a margin in percent", refusal(impact.Request{MarginRate: 40}), "margin_rate")
	Same(t, "a mistyped slot", refusal(impact.Request{Sends: map[string]int{"newsleter": 4}}), "sends")
}

func TestImpactChargesAFlowForItsEntrants(t *testing.T) {
	s := NewShop(t, 2000)
	s.HoldOut(0.2)
	id := s.Register(InSlot("cart"), func(p *design.Plan) {
		p.Trigger, p.Window = &design.Trigger{Event: "cart_abandoned", Until: WindowEnd}, design.Span{Days: 2}
		p.GenericCost, p.OfferCost = 0.1, 2
		p.Segments = append(p.Segments, design.Segment{Name: design.Newcomers, Baseline: 0.1, ExpectedLift: 0.2})
	}).ID
	request, cost := Between(SendAt, WindowEnd), 0.0
	s.Clock.Set(WindowEnd.Add(2 * Day))
	estimates(t, "the cost before any entry", s.ImpactOf(request).Cost, 0)

	var events []event.Event
	for i := range 100 {
		customer := fmt.Sprint("c", i)
		for name, days := range map[string][]time.Duration{"cart_abandoned": {1, 5}, "purchase": {2, 6}} {
			for _, after := range days {
				events = append(events, event.Event{Customer: customer, Name: name, Time: event.At(SendAt.Add(after * Day)), Value: 25})
			}
		}
		cost += map[string]float64{"tailored": 0.4 + 2, "generic": 0.1}[s.LookUp(id, customer).Arm]
		events = append(events, event.Event{Customer: "new" + customer, Name: "cart_abandoned", Time: event.At(SendAt.Add(Day))})
	}
	NoError(t, s.AddEvents(t.Context(), events))
	got := s.ImpactOf(request)
	estimates(t, "the cost of one send, and an offer in the window only", got.Cost, cost)
	Same(t, "warnings", CodesOf(got.Warnings), []string{"entrants_unlisted"})

	s.Clock.Set(WindowEnd.Add(30 * Day))
	request = Between(SendAt, WindowEnd.Add(20*Day))
	Same(t, "after its test, asks about", s.ImpactOf(request).Slots, []programme.SlotSends{{Slot: "cart", IsFlow: true}})
	request.Sends = map[string]int{"cart": 500}
	estimates(t, "with 500 generic messages more", s.ImpactOf(request).Cost, cost+50)
}

func TestImpactIsWithheldWhileOrdersAreDoubled(t *testing.T) {
	s, others, _ := heldOutShop(t)
	for _, amount := range []string{"5000", "50"} {
		s.AddEventFile("", "customer_id,timestamp,value\n"+strings.Join(others, ",2026-03-05,"+amount+"\n")+",2026-03-05,"+amount)
	}
	got := s.ImpactOf(Between(SendAt, WindowEnd))
	Same(t, "withheld", []any{CodesOf(got.Withheld)[0], got.Orders == nil}, []any{"orders_doubled", true})
}
