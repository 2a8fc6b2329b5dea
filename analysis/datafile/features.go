package datafile

import (
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// TestColumns returns the headers of the columns in a file of results or assignments that tell of the test,
// and not of the customers as they were before it.
func TestColumns(f *tablefile.File, p *design.Protocol, c Columns) ([]string, error) {
	pl, err := newPlacer(f, p, c, false)
	if err != nil {
		return nil, err
	}
	var outcomes []resultColumn
	if HasResults(f, c) {
		if outcomes, err = resultColumns(f, p, c); err != nil {
			return nil, err
		}
	}
	household := f.Find(append([]string{p.Household}, vocabulary.HouseholdNames...)...)
	fields := []*tablefile.Field{pl.arm, pl.wave, f.Find(c.Segment, "segment"), household}
	for _, column := range outcomes {
		if column.header != outcome.PreConvertedHeader && column.header != outcome.PreSpendHeader {
			fields = append(fields, column.field)
		}
	}
	var headers []string
	for _, field := range fields {
		if field != nil {
			headers = append(headers, field.Name)
		}
	}
	return headers, nil
}
