package app_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/storage"
)

const week = 7 * Day

// The year's economics, which every plan registers.
const (
	yearMargin      = 0.4
	yearGenericCost = 0.05
	yearExtraCost   = 0.3
	yearOfferCost   = 1
)

// year is a team that does what its slots say, and customers who respond to that.
type year struct {
	*Shop
	// customers counts all who have ever been listed, and gone those of the first who have left.
	customers, gone int
	isMember        func(id string) bool
	// habits draws the orders that would have come anyway, and responses those that a message causes. The first does not
	// depend on any test's seed, and the truth counts the second, so Impact's error is nearly the same in every run.
	habits, responses *rand.Rand

	// sends counts those of each slot that has had a test.
	sends map[string]int
	// flow is the id of the cart test while customers can enter it, and entered holds those who have.
	flow    string
	entered map[string]bool
	// These are the planted truth.
	orders, revenue, cost float64
}

func TestAYearOfAProgramme(t *testing.T) {
	y := &year{
		Shop: NewShop(t, 3000), customers: 3000, sends: map[string]int{}, entered: map[string]bool{},
		habits: rand.New(rand.NewPCG(1, 1)), responses: rand.New(rand.NewPCG(2, 2)),
	}
	for back := 8; back > 0; back-- {
		y.shopAnyway(SendAt.Add(-time.Duration(back)*week), nil)
	}
	NoError(t, y.DB.AddHoldoutChange(t.Context(), storage.HoldoutChange{Number: 1, At: y.Now(), Share: 0.2, Seed: "a year"}))

	var first, second, third, flow string
	for number := range 52 {
		send := SendAt.Add(time.Duration(number) * week)
		y.Clock.Set(send.Add(-time.Minute))
		if number%4 == 3 {
			y.refresh(number)
		}
		switch number {
		case 0:
			first = y.test("newsletter", send)
		case 3:
			y.CloseTest(first, results.Closing{})
			y.rollOut(first)
		case 12:
			second = y.test("push", send, PerArm(300))
		case 15:
			y.CloseTest(second, results.Closing{})
		case 20:
			y.Suppress("c1000", "c1001", "c1002", "c1003", "c1004")
		case 30: // it takes its sample from under the roll-out
			third = y.test("newsletter", send, PerArm(300))
		case 33:
			y.CloseTest(third, results.Closing{})
		case 36:
			flow = y.Register(yearPlan("cart", send), func(p *design.Plan) {
				p.Trigger, p.Window, p.Sends = &design.Trigger{Event: "cart_abandoned", Until: send.Add(8 * week)}, design.Span{Days: 7}, 1
				p.Segments = append(p.Segments, design.Segment{Name: design.Newcomers, Baseline: 0.1, ExpectedLift: 0.2})
			}).ID
			y.flow = flow
		case 44:
			y.flow = ""
		case 46:
			y.CloseTest(flow, results.Closing{})
		}
		y.Clock.Set(send)
		y.week(send)
	}

	end := SendAt.Add(52 * week)
	y.Clock.Set(end.Add(2 * Day))
	request := Between(SendAt, end)
	request.Sends = maps.Clone(y.sends)
	request.Sends["cart"] = 0 // the flow was switched off after its test
	got := y.ImpactOf(request)
	Same(t, "withheld", CodesOf(got.Withheld), nil)
	Same(t, "people", got.Customers+got.HeldOut, y.customers)
	covers(t, "orders", got.Orders, y.orders)
	covers(t, "revenue", got.Revenue, y.revenue)
	covers(t, "profit", got.Profit, yearMargin*y.revenue-y.cost)
	if math.Abs(got.Cost.Estimate/y.cost-1) > 0.005 { // five customers unsubscribed, at a time that the costs do not know
		t.Errorf("the cost is %.0f, and %.0f was spent", got.Cost.Estimate, y.cost)
	}
	scope, err := y.Impact.Scope(t.Context(), request)
	NoError(t, err)
	Same(t, "tests and roll-outs", len(scope.Findings()), 5)
}

// covers also wants the interval narrow enough to mean something.
func covers(t *testing.T, what string, got *analysis.Interval, truth float64) {
	t.Helper()
	t.Logf("%s: %+v, planted %.0f", what, got, truth)
	if got == nil || truth < got.Low || truth > got.High || got.High-got.Low > truth {
		t.Fatalf("%s is not measured as planted", what)
	}
}

func yearPlan(slot string, at time.Time) PlanEdit {
	return func(p *design.Plan) {
		p.Name, p.Slot, p.SendAt, p.Sends = slot+at.Format(" January"), slot, at, 2
		p.Metric, p.MarginRate = design.Profit, yearMargin
		p.GenericCost, p.ExtraCost, p.OfferCost = yearGenericCost, yearExtraCost, yearOfferCost
	}
}

func (y *year) test(slot string, at time.Time, edits ...PlanEdit) string {
	if _, known := y.sends[slot]; !known {
		y.sends[slot] = 0
	}
	return y.Register(append(edits, yearPlan(slot, at))...).ID
}

func (y *year) rollOut(id string) {
	actions := map[string]design.Action{"loyal": design.Tailored, "lapsed": design.Generic}
	_, err := y.Rollouts.RollOut(y.T.Context(), id, rollouts.Request{Actions: actions, Reason: "Whatever luck said."})
	NoError(y.T, err)
}

// refresh uploads the list's next version: some have left, more have joined, and every tenth has changed segment.
func (y *year) refresh(number int) {
	y.gone, y.customers = y.gone+20, y.customers+50
	lines := strings.Split(ShopCSV(y.gone, y.customers), "\n")
	swap := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal")
	for i := 1 + number%10; i < len(lines); i += 10 {
		lines[i] = swap.Replace(lines[i])
	}
	upload := customers.DatasetUpload{File: apptest.CSV(strings.Join(lines, "\n")), Replaces: y.Segmentation.DatasetID}
	_, err := y.Customers.Upload(y.T.Context(), upload)
	NoError(y.T, err)
}

// week sends every slot once, and stores the orders that follow.
func (y *year) week(send time.Time) {
	period, err := y.Holdout.Current(y.T.Context())
	NoError(y.T, err)
	y.isMember, err = y.Holdout.Membership(y.T.Context(), period)
	NoError(y.T, err)

	var caused []event.Event
	offers := map[string]float64{}
	messages := []map[string]string{y.abandonCarts()}
	for slot := range y.sends {
		y.sends[slot]++
		messages = append(messages, y.oneAnswerEach(slot))
	}
	for _, campaigns := range messages {
		for id, campaign := range campaigns {
			chance := 0.01
			y.cost += yearGenericCost
			if campaign != "generic" {
				y.cost, offers[id] = y.cost+yearExtraCost, offers[id]+yearOfferCost
			}
			if campaign == "loyal" {
				chance = 0.08
			}
			if y.responses.Float64() < chance {
				caused = append(caused, orderIn(week, send, id, y.responses))
			}
		}
	}
	for _, order := range caused {
		y.orders, y.revenue = y.orders+1, y.revenue+order.Value
	}
	for _, order := range y.shopAnyway(send, caused) {
		y.cost += offers[order.Customer]
	}
}

// abandonCarts lets some customers enter the flow, if it is open, and returns who is sent what. Its slot must say the same.
func (y *year) abandonCarts() map[string]string {
	campaigns := map[string]string{}
	for i := y.gone; i < y.customers && y.flow != ""; i++ {
		id := fmt.Sprint("c", i)
		if y.entered[id] || y.responses.Float64() > 0.02 {
			continue
		}
		y.entered[id] = true
		answer, err := y.Delivery.Enter(y.T.Context(), y.flow, id, "")
		NoError(y.T, err)
		if y.LookUpInSlot(delivery.Send{Slot: "cart"}, id).Campaign != answer.Campaign || y.isMember(id) && answer.Send {
			y.T.Fatalf("on %s, the flow's slot differs from %+v, or that is the holdout's", y.Now(), answer)
		}
		if answer.Send {
			campaigns[id] = answer.Campaign
		}
	}
	return campaigns
}

// oneAnswerEach returns who is sent what, and fails unless a slot's export, lists and lookups all say just that.
func (y *year) oneAnswerEach(slot string) map[string]string {
	send, campaigns, answered := delivery.Send{Slot: slot}, map[string]string{}, map[string]bool{}
	for i, row := range y.Served(send) {
		id := row["customer_id"]
		if answered[id] || y.isMember(id) && row["send"] == "true" {
			y.T.Fatalf("on %s, %s answers twice or sends to the holdout: %v", y.Now(), slot, row)
		}
		answered[id] = true
		if row["send"] == "true" {
			campaigns[id] = row["campaign"]
		}
		if i%25 == 0 && y.LookUpInSlot(send, id).Campaign != campaigns[id] {
			y.T.Fatalf("on %s, the lookup in %s differs from %v", y.Now(), slot, row)
		}
	}
	for i := y.gone; i < y.customers; i++ {
		if !answered[fmt.Sprint("c", i)] {
			y.T.Fatalf("on %s, %s has no answer for c%d", y.Now(), slot, i)
		}
	}
	if !maps.Equal(y.ListedInSlot(send), campaigns) {
		y.T.Fatalf("on %s, the lists of %s differ from its export", y.Now(), slot)
	}
	return campaigns
}

// shopAnyway stores and returns a week's orders: those given, and those of habit. Some customers buy five times as often as others.
func (y *year) shopAnyway(start time.Time, orders []event.Event) []event.Event {
	for i := range y.customers {
		if y.habits.Float64() < 0.015*float64(1+i%5) {
			orders = append(orders, orderIn(week, start, fmt.Sprint("c", i), y.habits))
		}
	}
	if end := start.Add(week - time.Hour); y.Now().Before(end) {
		y.Clock.Set(end)
	}
	NoError(y.T, y.AddEvents(y.T.Context(), orders))
	return orders
}

// orderIn returns an order of a skewed value, well within some time from a start.
func orderIn(within time.Duration, start time.Time, id string, random *rand.Rand) event.Event {
	at := start.Add(time.Minute + time.Duration(random.Float64()*float64(within-2*time.Hour)))
	value := math.Round(50 * math.Exp(0.7*random.NormFloat64()))
	return event.Event{Customer: id, Name: "purchase", Time: event.At(at), Value: value}
}
