package outcome

import (
	"context"
	"math"
	"slices"

	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/testnames"
)

// ReadResults reads a file with one row for each customer of a test: segment, arm and converted, and optionally
// customer_id, value, household, wave, pre_converted, pre_spend, sent, wrong_campaign and a column for each guardrail.
//
// If segments is not nil, it supplies each customer's segment, and the rows returned are its rows.
func ReadResults(ctx context.Context, f *tablefile.File, p *design.Plan, c Columns, segments *randomize.Customers) (*Roster, *Outcomes, error) {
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
	return l.Roster, o, err
}

// HasResults reports whether a file is one for [ReadResults], and not only for [ReadRoster].
func HasResults(f *tablefile.File, c Columns) bool {
	return c.Outcome != "" || f.Find(testnames.Converted...) != nil
}

// resultColumn is a column of a file, and the header that [FromColumns] knows it by.
type resultColumn struct {
	header string
	field  *tablefile.Field
	read   func(*tablefile.Block, *tablefile.Field, int) (float64, error)
}

// resultColumns finds the outcomes that a file has. The first is whether the customer converted, and under the profit metric the second is the value.
func resultColumns(f *tablefile.File, p *design.Plan, c Columns) ([]resultColumn, error) {
	converted, err := f.Choose("outcome_column", c.Outcome, testnames.Converted...)
	if err != nil {
		return nil, err
	}
	value := f.Find(testnames.Value...)
	if c.Value != "" || p.Metric == design.Profit && value == nil {
		if value, err = f.Choose("value_column", c.Value, revenueHeader); err != nil {
			return nil, err
		}
	}
	flag, number := (*tablefile.Block).Flag, (*tablefile.Block).Number
	columns := []resultColumn{
		{convertedHeader, converted, flag}, {revenueHeader, value, number},
		{preConvertedHeader, f.Find(preConvertedHeader), flag}, {preSpendHeader, f.Find(preSpendHeader), number},
		{sentHeader, f.Find(sentHeader), flag}, {wrongHeader, f.Find(wrongHeader), flag},
	}
	for _, guardrail := range p.Guardrails {
		columns = append(columns, resultColumn{guardrailPrefix + guardrail.Event, GuardrailField(f, guardrail), flag})
	}
	return slices.DeleteFunc(columns, func(column resultColumn) bool { return column.field == nil }), nil
}

// GuardrailField returns a file's column for a guardrail, or nil.
func GuardrailField(f *tablefile.File, g design.Guardrail) *tablefile.Field {
	return f.Find(guardrailPrefix+g.Event, g.Event, g.Event+"d", g.Event+"s")
}

func (l *listing) readOutcomes(ctx context.Context, p *design.Plan, wanted []resultColumn) (*Outcomes, error) {
	fields := mapped(wanted, func(column resultColumn) *tablefile.Field { return column.field })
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
		columns[i] = table.NumberColumn(column.header, l.byRosterRow(slices.Concat(mapped(blocks, func(values [][]float64) []float64 { return values[i] })...)))
	}
	for row, converted := range columns[0].Numbers {
		switch {
		case !l.Placements[row].Enrolled():
		case math.IsNaN(converted):
			return nil, l.file.Errorf(fields[0], l.fileRow(row), "the outcome is missing; write 1 if the customer converted, and 0 if not")
		case p.Metric == design.Profit && converted > 0 && math.IsNaN(columns[1].Numbers[row]):
			return nil, l.file.Errorf(fields[1], l.fileRow(row), "the customer converted, but the value that profit needs is missing; fill it in, with 0 if nothing was paid")
		}
	}
	o, err := FromColumns(p, columns, nil)
	if err != nil {
		return nil, err
	}
	for row, send := range o.Sends {
		if send != NotSent && l.Placements[row].Arm() == design.Holdout {
			o.Sends[row] = SentWrong
		}
	}
	return o, nil
}

func (l *listing) byRosterRow(byFileRow []float64) []float64 {
	if l.fileRows == nil {
		return byFileRow
	}
	return mapped(l.fileRows, func(row int32) float64 {
		if row < 0 {
			return math.NaN()
		}
		return byFileRow[row]
	})
}
