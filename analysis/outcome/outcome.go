// Package outcome holds what each customer of a test did: one row for each, whatever the source.
//
// An [Enrolment] says who was assigned what. [Outcomes] follow its rows, and come from events
// through a [Collector], from a file of results, or from a warehouse.
package outcome

import (
	"math"

	"seglift/analysis/covariate"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
	"seglift/table/testnames"
)

// Outcomes is what each row of an enrolment did. Any column but Converted is nil if nothing is known of it.
// It holds no customer ids.
type Outcomes struct {
	Converted []bool
	// Revenue is order value in the window, net of refunds.
	Revenue []float64
	// Orders counts each customer's conversions in the window.
	Orders []float64
	// Guardrails says, for each of the plan's guardrails, who had that event in the window.
	Guardrails [][]bool
	// PreConverted and PreSpend are Converted and Revenue for the window before the first send.
	PreConverted []bool
	PreSpend     []float64
	Sends        []Send
	// Covariates are the plan's, or none if the source has none.
	Covariates []covariate.Column
	// Log is nil unless the outcomes came from events.
	Log *Log
}

// HasSendLog reports whether anything is known of the test's own sends.
func (o *Outcomes) HasSendLog() bool { return o.Sends != nil && (o.Log == nil || !o.Log.OnlyStrays) }

// Send is what a customer was sent. Of several sends, the highest counts.
type Send uint8

const (
	NotSent     Send = iota
	SentUnnamed      // something, but the log does not say which of the plan's campaigns
	SentRight
	SentWrong // something that their arm should not get
)

// The headers of a results file.
const (
	ConvertedHeader    = "converted"
	RevenueHeader      = "value"
	OrdersHeader       = "window_orders"
	PreConvertedHeader = "pre_converted"
	PreSpendHeader     = "pre_spend"
	SentHeader         = "sent"
	WrongHeader        = "wrong_campaign"
	GuardrailPrefix    = testnames.GuardrailPrefix
)

// Columns returns the outcomes as number columns, under the headers of a results file.
func (o *Outcomes) Columns(p *design.Protocol) []*table.Column {
	var columns []*table.Column
	numbers := func(name string, values []float64) {
		if values != nil {
			columns = append(columns, table.NumberColumn(name, values))
		}
	}
	flags := func(name string, values []bool) { numbers(name, mapped(values, indicator)) }
	flags(ConvertedHeader, o.Converted)
	numbers(RevenueHeader, o.Revenue)
	for i, had := range o.Guardrails {
		flags(GuardrailPrefix+p.Guardrails[i].Event, had)
	}
	flags(PreConvertedHeader, o.PreConverted)
	numbers(PreSpendHeader, o.PreSpend)
	numbers(SentHeader, mapped(o.Sends, func(s Send) float64 { return indicator(s != NotSent) }))
	numbers(WrongHeader, mapped(o.Sends, func(s Send) float64 {
		if s < SentRight {
			return math.NaN()
		}
		return indicator(s == SentWrong)
	}))
	numbers(OrdersHeader, o.Orders)
	return append(columns, covariate.Stored(o.Covariates)...)
}

// FromColumns is the inverse of [Outcomes.Columns]. A missing outcome counts as zero.
func FromColumns(p *design.Protocol, columns []*table.Column, log *Log) (*Outcomes, error) {
	byName := map[string][]float64{}
	for _, column := range columns {
		byName[column.Name] = column.Numbers
	}
	flags := func(name string) []bool { return mapped(byName[name], func(x float64) bool { return x > 0 }) }
	amounts := func(name string) []float64 {
		return mapped(byName[name], func(x float64) float64 {
			if math.IsNaN(x) {
				return 0
			}
			return x
		})
	}
	o := &Outcomes{
		Converted: flags(ConvertedHeader), Revenue: amounts(RevenueHeader), Orders: amounts(OrdersHeader),
		PreConverted: flags(PreConvertedHeader), PreSpend: amounts(PreSpendHeader),
		Covariates: covariate.Restore(p.Covariates, columns), Log: log,
	}
	if o.Converted == nil {
		return nil, problem.Invalid.Errorf("the outcomes have no number column %q; add one with 1 or 0 for each customer", ConvertedHeader)
	}
	for _, guardrail := range p.Guardrails {
		o.Guardrails = append(o.Guardrails, flags(GuardrailPrefix+guardrail.Event))
	}
	o.Sends = mapped(byName[SentHeader], func(x float64) Send { return Send(indicator(x > 0)) })
	for row, wrong := range byName[WrongHeader] {
		if o.Sends != nil && o.Sends[row] != NotSent && !math.IsNaN(wrong) {
			o.Sends[row] = SentRight + Send(indicator(wrong > 0))
		}
	}
	return o, nil
}

// mapped converts a column, and keeps a nil one nil.
func mapped[From, To any](column []From, convert func(From) To) []To {
	if column == nil {
		return nil
	}
	converted := make([]To, len(column))
	for i, value := range column {
		converted[i] = convert(value)
	}
	return converted
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
