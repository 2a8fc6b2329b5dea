// Package outcome holds what each customer of a test did: one row for each, whatever the source.
//
// A [Roster] says who was assigned what. [Outcomes] follow its rows, and come from events
// through a [Collector], from a file of results through [ReadResults], or from a warehouse.
package outcome

import (
	"math"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/table"
	"seglift/table/testnames"
)

// Outcomes is what each row of a roster did. Any column but Converted is nil if nothing is known of it.
// It holds no customer ids.
type Outcomes struct {
	Converted []bool
	// Revenue is order value in the window, net of refunds.
	Revenue []float64
	// Guardrails says, for each of the plan's guardrails, who had that event in the window.
	Guardrails [][]bool
	// PreConverted and PreSpend are Converted and Revenue for the window before the first send.
	PreConverted []bool
	PreSpend     []float64
	Sends        []Send
	// Log is nil unless the outcomes came from events.
	Log *Log
}

// Send is what a customer was sent. Of several sends, the highest counts.
type Send uint8

const (
	NotSent     Send = iota
	SentUnnamed      // something, but the log does not say which of the plan's campaigns
	SentRight
	SentWrong // something that their arm should not get
)

// Log is what the events say besides each customer's outcomes. Its times are nil if there was no such event.
type Log struct {
	// Latest is the time of the latest event of any kind, anyone's.
	Latest *time.Time `json:"latest"`
	// FirstConversion and LastConversion bound anyone's conversions in or near the test's windows.
	FirstConversion *time.Time `json:"first_conversion"`
	LastConversion  *time.Time `json:"last_conversion"`
	FirstSent       *time.Time `json:"first_sent"`
	// SentEarly counts the customers sent to before their planned time,
	// and SentLate those first sent to after a quarter of their window.
	SentEarly int `json:"sent_early"`
	SentLate  int `json:"sent_late"`

	// Unvalued counts the customers who converted, and none of whose conversions has a value.
	Unvalued int `json:"unvalued"`

	// Matched and Unmatched count the events that concern the test, by whether their customer is in its roster.
	Matched   int `json:"matched"`
	Unmatched int `json:"unmatched"`
	// NearlyMatched estimates the unmatched events whose id differs from a customer's only in leading zeros or letter case.
	NearlyMatched int          `json:"nearly_matched"`
	Report        table.Report `json:"report"`

	// strangers are some ids from the events, if none of theirs is in the roster.
	strangers []string
}

// MatchRate returns the share of events whose customer is in the roster, or 0 if none concern the test.
func (l *Log) MatchRate() float64 { return float64(l.Matched) / float64(max(l.Matched+l.Unmatched, 1)) }

// String gives the counts and the match rate in one line.
func (l *Log) String() string {
	if l.Matched+l.Unmatched == 0 {
		return l.Report.String()
	}
	return l.Report.String() + "; match rate " + human.Percent(l.MatchRate())
}

// RequireMatch refuses the named file, whose events alone were collected, if its ids match nobody.
func (l *Log) RequireMatch(r *Roster, file string) error {
	if len(l.strangers) == 0 {
		return nil
	}
	return matchesNobody(file, l.strangers, "the test", r.IDs)
}

func matchesNobody(file string, theirs []string, other string, ours *table.Strings) error {
	return problem.Invalid.Errorf("%s matches no customer: its ids are like %s, while those of %s are like %s; "+
		"use the same kind of id on both sides, or choose the column that has it", file, quoted(theirs), other, quoted(examples(ours)))
}

// The headers of a results file.
const (
	convertedHeader    = "converted"
	revenueHeader      = "value"
	preConvertedHeader = "pre_converted"
	preSpendHeader     = "pre_spend"
	sentHeader         = "sent"
	wrongHeader        = "wrong_campaign"
	guardrailPrefix    = testnames.GuardrailPrefix
)

// Columns returns the outcomes as number columns, under the headers that [ReadResults] reads.
func (o *Outcomes) Columns(p *design.Plan) []*table.Column {
	var columns []*table.Column
	numbers := func(name string, values []float64) {
		if values != nil {
			columns = append(columns, table.NumberColumn(name, values))
		}
	}
	flags := func(name string, values []bool) { numbers(name, mapped(values, indicator)) }
	flags(convertedHeader, o.Converted)
	numbers(revenueHeader, o.Revenue)
	for i, had := range o.Guardrails {
		flags(guardrailPrefix+p.Guardrails[i].Event, had)
	}
	flags(preConvertedHeader, o.PreConverted)
	numbers(preSpendHeader, o.PreSpend)
	numbers(sentHeader, mapped(o.Sends, func(s Send) float64 { return indicator(s != NotSent) }))
	numbers(wrongHeader, mapped(o.Sends, func(s Send) float64 {
		if s < SentRight {
			return math.NaN()
		}
		return indicator(s == SentWrong)
	}))
	return columns
}

// FromColumns is the inverse of [Outcomes.Columns]. A missing number counts as zero.
func FromColumns(p *design.Plan, columns []*table.Column, log *Log) (*Outcomes, error) {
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
		Converted: flags(convertedHeader), Revenue: amounts(revenueHeader),
		PreConverted: flags(preConvertedHeader), PreSpend: amounts(preSpendHeader), Log: log,
	}
	if o.Converted == nil {
		return nil, problem.Invalid.Errorf("the outcomes have no number column %q; add one with 1 or 0 for each customer", convertedHeader)
	}
	for _, guardrail := range p.Guardrails {
		o.Guardrails = append(o.Guardrails, flags(guardrailPrefix+guardrail.Event))
	}
	o.Sends = mapped(byName[sentHeader], func(x float64) Send { return Send(indicator(x > 0)) })
	for row, wrong := range byName[wrongHeader] {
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
