package demo

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"seglift/design"
	"seglift/internal/delivery"
	"seglift/internal/intake"
)

// A kind of customer, planted in the shop for clustering to find and for the tests to measure.
type kind struct {
	name, campaign string
	customers      int
	// Typical values of the customer file's columns.
	recency, orders, basket, discountShare float64
	// The chance of buying in a window after the generic campaign, and what tailoring truly adds.
	baseline, lift float64
	// What the shop's marketer hopes tailoring adds.
	expectedLift float64
}

var kinds = []kind{
	{"Loyal regulars", "Early access", 20_000, 18, 16, 85, 0.10, 0.08, 0.030, 0.025},
	{"Lapsed", "We miss you", 24_000, 260, 3, 48, 0.20, 0.015, -0.001, 0.015},
	{"Bargain hunters", "Outlet picks", 16_000, 55, 7, 30, 0.70, 0.05, 0.008, 0.025},
	{"Newcomers", "Starter guide", 12_000, 14, 1.3, 60, 0.30, 0.04, 0.031, 0.025},
}

// shop makes up customers and what they do.
type shop struct {
	random *rand.Rand
	ids    []string
	kinds  []int // by customer
	events int   // so far, to number them
}

func newShop() *shop {
	s := &shop{random: rand.New(rand.NewPCG(1, 2))}
	for k, kind := range kinds {
		for range kind.customers {
			s.kinds = append(s.kinds, k)
			s.ids = append(s.ids, fmt.Sprintf("C%06d", len(s.kinds)))
		}
	}
	s.random.Shuffle(len(s.kinds), func(i, j int) { s.kinds[i], s.kinds[j] = s.kinds[j], s.kinds[i] })
	return s
}

// around draws from a log-normal distribution with the given median.
func (s *shop) around(median, spread float64) float64 {
	return median * math.Exp(spread*s.random.NormFloat64())
}

// CustomerFile returns the file that the shop uploaded, for a visitor to take the same steps with.
func CustomerFile() intake.File { return newShop().customerFile() }

func (s *shop) customerFile() intake.File {
	file := bytes.NewBufferString("customer_id,email,days_since_order,orders,average_order,discount_share\n")
	for customer, id := range s.ids {
		k := kinds[s.kinds[customer]]
		fmt.Fprintf(file, "%s,customer%d@example.com,%.0f,%.0f,%.2f,%.2f\n", id, customer+1,
			s.around(k.recency, 0.5), max(1, s.around(k.orders, 0.3)), s.around(k.basket, 0.25),
			min(max(k.discountShare+0.09*s.random.NormFloat64(), 0), 1))
	}
	return intake.File{Name: "sample-shop-customers.csv", Content: file}
}

// eventFile plays out a campaign up to a time: the orders before it, the send, and what followed.
func (s *shop) eventFile(plan *design.Plan, assignments []delivery.Assignment, until time.Time) intake.File {
	const delivered, unsubscribing, complaining = 0.99, 0.004, 0.0004
	window := plan.Period()
	length := window.End.Sub(window.Start)
	file := bytes.NewBufferString("event_id,customer_id,event,timestamp,value,campaign\n")
	for customer, told := range assignments {
		happen := func(chance float64, name string, from time.Time, within time.Duration, value, campaign string) {
			if at := from.Add(time.Duration(s.random.Int64N(int64(within)))); s.random.Float64() < chance && at.Before(until) {
				s.events++
				fmt.Fprintf(file, "e%d,%s,%s,%s,%s,%s\n", s.events, told.CustomerID, name, at.Format(time.RFC3339), value, campaign)
			}
		}
		k := kinds[s.kinds[customer]]
		unprompted := 0.8 * k.baseline
		buying := unprompted
		if told.Send {
			buying = k.baseline
			if told.Campaign != plan.GenericCampaign {
				buying += k.lift
			}
			happen(delivered, "sent", window.Start, 20*time.Minute, "", told.Campaign)
			happen(unsubscribing, "unsubscribe", window.Start, length/4, "", "")
			happen(complaining, "complaint", window.Start, length/4, "", "")
		}
		happen(unprompted, plan.Event, window.Start.Add(-length), length, fmt.Sprintf("%.2f", s.around(k.basket, 0.4)), "")
		happen(buying, plan.Event, window.Start, length, fmt.Sprintf("%.2f", s.around(k.basket, 0.4)), "")
	}
	return intake.File{Name: "sample-shop-events-" + until.Format(time.DateOnly) + ".csv", Content: file}
}
