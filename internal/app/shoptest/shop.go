// Package shoptest gives the service's tests one small shop to run experiments in. Tests import it with a dot, and read as prose.
package shoptest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"seglift/analysis/datafile"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/imports"
	"seglift/internal/people"
	"seglift/internal/segments"
)

// Day is 24 hours.
const Day = 24 * time.Hour

// SendAt is when a plan is sent, unless an edit moves it.
var SendAt = time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)

// WindowEnd is the end of that send's window.
var WindowEnd = SendAt.Add(14 * Day)

// Shop is a service with frozen segments, on the day before [SendAt].
type Shop struct {
	*apptest.Service
	T            *testing.T
	Segmentation *segments.Segmentation
}

// ShopCSV returns the customers c<from> to c<to-1>, alternately loyal and lapsed, four to a home.
func ShopCSV(from, to int) string {
	lines := []string{"customer_id,email,segment,home"}
	for i := from; i < to; i++ {
		lines = append(lines, fmt.Sprintf("c%d,person%[1]d@example.com,%s,h%d", i, [2]string{"loyal", "lapsed"}[i%2], i/8*2+i%2))
	}
	return strings.Join(lines, "\n")
}

// NewShop opens a shop with the customers of [ShopCSV], and has the test run in parallel.
func NewShop(t *testing.T, customers int) *Shop { return ShopOf(t, ShopCSV(0, customers)) }

// ShopOf is [NewShop] for a file with a column "segment".
func ShopOf(t *testing.T, text string) *Shop {
	t.Parallel()
	s := &Shop{Service: apptest.New(t), T: t}
	s.Clock.Set(SendAt.Add(-Day))
	s.Segmentation = s.FreezeCSV(t, text, cluster.Config{SegmentColumn: "segment"})
	return s
}

// OnReplica returns the same shop on another replica, with nothing cached.
func (s *Shop) OnReplica() *Shop { return &Shop{s.Replica(s.T), s.T, s.Segmentation} }

// OrdersEnd is when [OrdersCSV] ends.
var OrdersEnd = time.Date(2025, 7, 1, 0, 0, 0, 0, time.UTC)

// OrdersCSV returns a year in which each of n customers orders in a fortnight with a chance of 0.2, whatever they did before.
func OrdersCSV(n int) string {
	random := rand.New(rand.NewPCG(3, 4))
	text := []string{"order_id,customer_id,order_date,total"}
	for customer := range n {
		for fortnight := range 26 {
			if random.Float64() < 0.2 {
				at := OrdersEnd.AddDate(0, 0, -14*fortnight).Add(-time.Duration(1+random.IntN(14*24)) * time.Hour)
				text = append(text, fmt.Sprintf("o%d-%d,c%[1]d,%[3]s,%d", customer, fortnight, at.Format(time.RFC3339), 20+random.IntN(60)))
			}
		}
	}
	return strings.Join(text, "\n")
}

// ResultsCSV returns a test run elsewhere, in which Promo converts at 50% among the loyal and everyone else at 10%.
func ResultsCSV(n int) string {
	lines := []string{"Customer ID,Segment,Group,Bought"}
	for i := range n {
		promo, bought := i/2%2 == 0, i/4%10 == 0
		if promo && i%2 == 0 {
			bought = i/4%2 == 0
		}
		lines = append(lines,
			fmt.Sprintf("c%d,%s,%s,%t", i, [2]string{"loyal", "lapsed"}[i%2], map[bool]string{true: "Promo", false: "Control"}[promo], bought))
	}
	return strings.Join(lines, "\n")
}

// ImportOf asks to import a file under the shop's plan.
func ImportOf(text string) imports.Request {
	return imports.Request{
		Plan: ShopPlan(func(p *design.Plan) { p.Arms = design.Shares{Tailored: 1, Generic: 1} }), File: apptest.CSV(text),
		Columns: datafile.Columns{ArmNames: map[string]design.Action{"Promo": design.Tailored, "Control": design.Generic}},
	}
}

// HoldOut starts a period of the global holdout.
func (s *Shop) HoldOut(share float64) {
	s.T.Helper()
	NoError(s.T, s.Holdout.Set(s.T.Context(), share))
}

// Suppress puts customers on the do-not-contact list.
func (s *Shop) Suppress(customers ...string) {
	s.T.Helper()
	_, err := s.People.Suppress(s.T.Context(), people.Naming{Typed: customers})
	NoError(s.T, err)
}
