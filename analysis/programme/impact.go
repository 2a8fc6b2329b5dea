// Package programme measures all that a team sends, as everyone else against a global holdout.
package programme

import (
	"time"

	"seglift/analysis"
	"seglift/base/problem"
	"seglift/design"
)

// Impact is what a programme added in a period. A figure is nil if it would rest on a guess, and Withheld then says why.
type Impact struct {
	Holdout  int       `json:"holdout" doc:"The number of the global holdout's period."`
	Share    float64   `json:"share"`
	From     time.Time `json:"from"`
	To       time.Time `json:"to"`
	Event    string    `json:"event" doc:"The name of the events that count as orders."`
	Currency string    `json:"currency,omitempty" doc:"Absent if the plans name several."`

	Customers int  `json:"customers" doc:"Everyone outside the holdout. Totals are theirs."`
	HeldOut   int  `json:"held_out"`
	LeftOut   int  `json:"left_out" doc:"Those of both sides who were in tests that began before the holdout."`
	Adjusted  bool `json:"adjusted" doc:"Whether orders from before the holdout began have narrowed the intervals."`

	OrdersPerCustomer  *analysis.Interval `json:"orders_per_customer,omitempty"`
	RevenuePerCustomer *analysis.Interval `json:"revenue_per_customer,omitempty"`
	CostPerCustomer    *analysis.Interval `json:"cost_per_customer,omitempty" doc:"Costs are recorded, so their interval has no width."`
	ProfitPerCustomer  *analysis.Interval `json:"profit_per_customer,omitempty"`
	Orders             *analysis.Interval `json:"orders,omitempty"`
	Revenue            *analysis.Interval `json:"revenue,omitempty"`
	Cost               *analysis.Interval `json:"cost,omitempty"`
	Profit             *analysis.Interval `json:"profit,omitempty"`

	Margin   *Margin           `json:"margin,omitempty"`
	Costs    []Expense         `json:"costs" doc:"What the cost is made of."`
	Slots    []SlotSends       `json:"slots" doc:"The slots whose cost depends on how often they were sent."`
	Withheld []problem.Warning `json:"withheld"`
	Warnings []problem.Warning `json:"warnings"`
}

// Margin turns what was added into profit. Just one of its figures is set.
type Margin struct {
	Rate     float64 `json:"rate,omitempty" doc:"The share of revenue that is margin."`
	PerOrder float64 `json:"per_order,omitempty"`
	Stated   bool    `json:"stated" doc:"Whether the request gave it, rather than the plans."`
}

// Kind says what sent something.
type Kind string

const (
	Test    Kind = "test"
	Rollout Kind = "rollout"
	Generic Kind = "generic" // a slot's usual campaign
	Flow    Kind = "flow"    // all that a flow sends outside its tests
)

// Expense is what one test, roll-out or generic campaign cost in the period.
type Expense struct {
	Kind         Kind    `json:"kind" enum:"test,rollout,generic,flow"`
	Slot         string  `json:"slot"`
	ExperimentID string  `json:"experiment_id,omitempty"`
	Name         string  `json:"name,omitempty"`
	Sending      float64 `json:"sending"`
	Offers       float64 `json:"offers"`
	Fixed        float64 `json:"fixed"`
}

// Total adds up the kinds of cost.
func (e Expense) Total() float64 { return e.Sending + e.Offers + e.Fixed }

// SlotSends is how often a slot went out in the period.
type SlotSends struct {
	Slot   string `json:"slot"`
	Sends  *int   `json:"sends,omitempty" doc:"Absent until the request gives it."`
	IsFlow bool   `json:"flow,omitempty" doc:"Its sends are single messages: all that it sent outside its tests."`
}

// Finding is what a test, or a measurement of its roll-out, says of itself. Findings must not be added up:
// each is over its own control, and those that were picked for winning overstate.
type Finding struct {
	Kind         Kind      `json:"kind" enum:"test,rollout"`
	ExperimentID string    `json:"experiment_id"`
	Name         string    `json:"name"`
	Slot         string    `json:"slot"`
	From         time.Time `json:"from"`
	To           time.Time `json:"to"`
	Measurement  int       `json:"measurement,omitempty" doc:"The number of a roll-out's stored measurement."`

	Verdict  design.Verdict     `json:"verdict,omitempty" doc:"The pooled one. Absent until a readout is stored."`
	Profit   *analysis.Interval `json:"profit_per_customer,omitempty" doc:"Pooled, over the test's own control."`
	Currency string             `json:"currency"`
}
