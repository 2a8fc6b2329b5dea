package orders

import (
	"cmp"

	"seglift/base/problem"
)

// Columns says how to read a log of orders or events. A column that is left empty is recognised by its header.
// One that is called [None] is not read, though the file has such a header.
type Columns struct {
	ID        string `json:"id,omitempty"`
	Email     string `json:"email,omitempty"`
	Time      string `json:"time,omitempty"`
	Event     string `json:"event,omitempty"`
	EventID   string `json:"event_id,omitempty"`
	Order     string `json:"order,omitempty"`
	Value     string `json:"value,omitempty"`
	Quantity  string `json:"quantity,omitempty"`
	Price     string `json:"price,omitempty"`
	Currency  string `json:"currency,omitempty"`
	Status    string `json:"status,omitempty"`
	Refunded  string `json:"refunded,omitempty"`
	Cancelled string `json:"cancelled,omitempty"`

	// Amounts is [PerLine] or [PerOrder]. If it is empty, the file must show which.
	Amounts string `json:"amounts,omitempty"`
	// Refunds says the same of a refunded amount that stands on all of an order's rows.
	Refunds string `json:"refunds,omitempty"`
	// Rates is for a table of customers, which has no plan to take them from: "JPY=0.0067,EUR=1.08".
	Rates string `json:"rates,omitempty"`
}

// None stands in [Columns] for no column at all.
const None = "none"

// What the amount on each of an order's rows can be.
const (
	PerLine  = "line"  // that line's own, so the rows are summed
	PerOrder = "order" // the whole order's, so it counts once
)

// Input is a field of [Columns], as every front end offers it.
type Input struct {
	Name  string // in the API and in forms; a flag has dashes for its underscores
	Help  string
	Value *string
}

// Inputs lists what can be said of any log, whatever it is read for.
func (c *Columns) Inputs() []Input {
	return []Input{
		{"id", "column of customer ids", &c.ID},
		{"email_column", "column of addresses, which find a customer whom the id does not", &c.Email},
		{"time", "column of times", &c.Time},
		{"event_column", "column of event names", &c.Event},
		{"event_id_column", "column of event ids, by which repeats are known", &c.EventID},
		{"order", "column of order ids, by which lines are summed", &c.Order},
		{"value", "column of amounts", &c.Value},
		{"quantity", "column of quantities, to multiply by the price in place of a value", &c.Quantity},
		{"price", "column of unit prices", &c.Price},
		{"currency_column", "column of the amounts' currencies", &c.Currency},
		{"status_column", "column of statuses, such as paid or cancelled", &c.Status},
		{"refunded_column", "column of what was paid back of each order", &c.Refunded},
		{"cancelled_column", "column that marks cancelled orders, by a time or a yes", &c.Cancelled},
		{"amounts", "what the amount on an order's rows is: line for each line's own, or order for the whole order's", &c.Amounts},
		{"refunds", "what a refunded amount on all of an order's rows is: line for each line's own, or order for the order's", &c.Refunds},
	}
}

// Within returns the columns without those that a file lacks, for settings that were given with another file.
func (c Columns) Within(has func(column string) bool) Columns {
	for _, input := range c.Inputs() {
		if input.Value != &c.Amounts && input.Value != &c.Refunds && *input.Value != None && !has(*input.Value) {
			*input.Value = ""
		}
	}
	return c
}

func (c *Columns) validate() error {
	if c.Value != "" && c.Value != None && c.Quantity+c.Price != "" {
		return problem.Invalid.Errorf("an order's amount is either a value, or a quantity times a price; name only one of the two")
	}
	return cmp.Or(validateBasis("amounts", c.Amounts), validateBasis("refunds", c.Refunds))
}

func validateBasis(setting problem.Setting, answer string) error {
	if answer != "" && answer != PerLine && answer != PerOrder {
		return problem.Invalid.Errorf("%.20q does not say what the %s are; choose %s or %s", answer, setting, PerLine, PerOrder)
	}
	return nil
}
