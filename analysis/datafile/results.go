package datafile

import (
	"context"
	"math"
	"slices"

	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/testnames"
)

// ReadResults reads a file with one row for each customer of a test: segment, arm and converted, and optionally
// customer_id, value, window_orders, household, wave, pre_converted, pre_spend, sent, wrong_campaign and a column for each guardrail.
// The plan's covariates are for [Covariates] to read.
//
// If segments is not nil, it supplies each customer's segment, and the rows returned are its rows.
func ReadResults(ctx context.Context, f *tablefile.File, p *design.Protocol, c Columns,
	segments *randomize.Customers) (*outcome.Enrolment, *outcome.Outcomes, error) {
	wanted, err := resultColumns(f, p, c)
	if err != nil {
		return nil, nil, err
	}
	l, err := readListing(ctx, f, p, c, segments == nil)
	if err != nil {
		return nil, nil, err
	}
	if segments != nil {
		err = l.joinSegments(p, segments)
	} else if l.id == nil {
		l.Report.Warnings = f.Report(0).Warnings // nothing is matched by id, so row numbers do no harm
	}
	if err == nil {
		err = l.finish(p)
	}
	if err != nil {
		return nil, nil, err
	}
	o, err := l.readOutcomes(ctx, p, wanted)
	return l.Enrolment, o, err
}

// HasResults reports whether a file is one for [ReadResults], and not only for [ReadAssignments].
func HasResults(f *tablefile.File, c Columns) bool {
	return c.Outcome != "" || f.Find(testnames.Converted...) != nil
}

// resultColumn is a column of a file, and the header that [outcome.FromColumns] knows it by.
type resultColumn struct {
	header string
	field  *tablefile.Field
	read   cellReader
}

type cellReader func(b *tablefile.Block, field *tablefile.Field, row int) (float64, error)

// resultColumns finds the outcomes that a file has.
// The first is whether the customer converted, and under the profit metric the second is the value.
func resultColumns(f *tablefile.File, p *design.Protocol, c Columns) ([]resultColumn, error) {
	converted, err := f.Choose("outcome_column", c.Outcome, testnames.Converted...)
	if err != nil {
		return nil, err
	}
	value := f.Find(testnames.Value...)
	if c.Value != "" || p.Metric().InMoney() && value == nil {
		if value, err = f.Choose("value_column", c.Value, outcome.RevenueHeader); err != nil {
			return nil, err
		}
	}
	flag, number := (*tablefile.Block).Flag, amountReader(f, p, c.Rates)
	columns := []resultColumn{
		{outcome.ConvertedHeader, converted, flag}, {outcome.RevenueHeader, value, number},
		{outcome.PreConvertedHeader, f.Find(outcome.PreConvertedHeader), flag},
		{outcome.PreSpendHeader, f.Find(outcome.PreSpendHeader), number},
		{outcome.OrdersHeader, f.Find(outcome.OrdersHeader), (*tablefile.Block).Number},
		{outcome.SentHeader, f.Find(outcome.SentHeader), flag}, {outcome.WrongHeader, f.Find(outcome.WrongHeader), flag},
	}
	for _, guardrail := range p.Guardrails {
		columns = append(columns, resultColumn{outcome.GuardrailPrefix + guardrail.Event, guardrailField(f, guardrail), flag})
	}
	return slices.DeleteFunc(columns, func(column resultColumn) bool { return column.field == nil }), nil
}

func currencyField(f *tablefile.File) *tablefile.Field { return f.Find("currency", "currency_code") }

// amountReader reads amounts into the plan's currency, and refuses one that has no rate.
func amountReader(f *tablefile.File, p *design.Protocol, rates event.Rates) cellReader {
	currency := currencyField(f)
	if currency == nil {
		return (*tablefile.Block).Number
	}
	return func(b *tablefile.Block, field *tablefile.Field, row int) (float64, error) {
		amount, err := b.Number(field, row)
		if err != nil || amount == 0 || math.IsNaN(amount) || b.Missing(currency, row) {
			return amount, err
		}
		written := string(b.Bytes(currency, row))
		rate := rates.Between(written, p.Currency)
		if rate == event.NoRate {
			return 0, b.Errorf(currency, row, "this amount is in %.20q, and the plan is in %s; convert the amounts, or give the %s",
				written, p.Currency, problem.Setting("rate"))
		}
		return amount * float64(rate), nil
	}
}

// guardrailField returns a file's column for a guardrail, or nil.
func guardrailField(f *tablefile.File, g design.Guardrail) *tablefile.Field {
	return f.Find(outcome.GuardrailPrefix+g.Event, g.Event, g.Event+"d", g.Event+"s")
}

func (l *listing) readOutcomes(ctx context.Context, p *design.Protocol, wanted []resultColumn) (*outcome.Outcomes, error) {
	var fields []*tablefile.Field
	for _, column := range wanted {
		fields = append(fields, column.field)
	}
	fields = append(fields, currencyField(l.file))
	blocks, err := tablefile.Scan(ctx, l.file, fields, func(b *tablefile.Block) (values [][]float64, err error) {
		for _, column := range wanted {
			numbers := make([]float64, b.Len())
			for row := range numbers {
				if numbers[row], err = column.read(b, column.field, row); err != nil {
					return nil, err
				}
			}
			values = append(values, numbers)
		}
		return values, nil
	})
	if err != nil {
		return nil, err
	}
	columns := make([]*table.Column, len(wanted))
	for i, column := range wanted {
		parts := make([][]float64, len(blocks))
		for block, values := range blocks {
			parts[block] = values[i]
		}
		columns[i] = table.NumberColumn(column.header, l.byEnrolmentRow(slices.Concat(parts...)))
	}
	for row, converted := range columns[0].Numbers {
		switch {
		case !l.Placements[row].Enrolled():
		case math.IsNaN(converted):
			return nil, l.file.Errorf(fields[0], l.fileRow(row), "the outcome is missing; write 1 if the customer converted, and 0 if not")
		case p.Metric().InMoney() && converted > 0 && math.IsNaN(columns[1].Numbers[row]):
			return nil, l.file.Errorf(fields[1], l.fileRow(row), "the customer converted, but the value that profit needs is missing; "+
				"fill it in, with 0 if nothing was paid")
		}
	}
	o, err := outcome.FromColumns(p, columns, nil)
	if err != nil {
		return nil, err
	}
	for row, send := range o.Sends {
		if send != outcome.NotSent && p.Silent(l.Placements[row].Arm()) {
			o.Sends[row] = outcome.SentWrong
		}
	}
	return o, nil
}

func (l *listing) byEnrolmentRow(byFileRow []float64) []float64 {
	if l.fileRows == nil {
		return byFileRow
	}
	values := make([]float64, len(l.fileRows))
	for row, fileRow := range l.fileRows {
		values[row] = math.NaN()
		if fileRow >= 0 {
			values[row] = byFileRow[fileRow]
		}
	}
	return values
}
