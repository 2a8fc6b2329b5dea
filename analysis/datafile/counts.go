package datafile

import (
	"context"
	"math"
	"slices"

	"seglift/analysis/estimate"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
)

// Counts is what a file of counts holds.
type Counts struct {
	Summary *estimate.Summary
	// Sizes counts each segment's customers, if the file has a group that the plan leaves out. See [FillSizes].
	Sizes  []int
	Report table.Report
}

// ReadCounts reads a file of segment, arm, assigned and converted. It may also have
// a wave column, and one for each guardrail with the number of customers who had that event.
func ReadCounts(ctx context.Context, f *tablefile.File, p *design.Protocol, c Columns) (*Counts, error) {
	if p.Household != "" || p.Metric().InMoney() {
		return nil, problem.Invalid.Errorf("%s has only counts, which cannot give the errors of a test by household or on profit; "+
			"give results with one row for each customer", f.Name)
	}
	if len(p.Covariates) > 0 {
		return nil, problem.Fieldf("covariates",
			"%s has only counts, which cannot be adjusted; give results with one row for each customer", f.Name)
	}
	r, err := newCountsReader(f, p, c)
	if err != nil {
		return nil, err
	}
	blocks, err := tablefile.Scan(ctx, f, append(append(r.fields(), r.assigned, r.converted), r.guardrails...), r.read)
	if err != nil {
		return nil, r.advise(ctx, err)
	}
	rows := slices.Concat(blocks...)
	if len(rows) == 0 {
		return nil, f.NoRows()
	}
	s, seen := estimate.NewSummary(p), map[*estimate.Cell]int{}
	sizes, report := newSizes(p), f.Report(len(rows))
	for i, row := range rows {
		sizes.add(row.segment, row.placement, row.Assigned)
		if row.placement == noArm {
			report.Skip("with a blank arm", 1)
		}
		if !row.placement.Enrolled() {
			continue
		}
		if err := strayArm(f, i, p, row.segment, row.placement); err != nil {
			return nil, err
		}
		cell := s.Cell(int(row.segment), row.placement.Wave(), row.placement.Arm())
		if first, repeated := seen[cell]; repeated {
			return nil, f.Errorf(nil, i, "the %s arm of %q is repeated from line %d; give each arm of a segment one row",
				p.Action(row.placement.Arm()), p.Segments[row.segment].Name, f.Line(first))
		}
		*cell, seen[cell] = row.Cell, i
	}
	if len(seen) == 0 {
		return nil, problem.Invalid.Errorf("%s has no row for an arm of the plan's segments; check its arm and segment columns", f.Name)
	}
	report.Skip("in no arm of a tested segment", report.Used-len(seen))
	return &Counts{Summary: s, Sizes: sizes.beyondEnrolled(), Report: report}, nil
}

type countsReader struct {
	*placer
	assigned, converted *tablefile.Field
	guardrails          []*tablefile.Field // nil where the file has none
}

type countsRow struct {
	segment   int32
	placement randomize.Placement
	estimate.Cell
}

func newCountsReader(f *tablefile.File, p *design.Protocol, c Columns) (r countsReader, err error) {
	if r.placer, err = newPlacer(f, p, c, true); err != nil {
		return r, err
	}
	r.assigned, err = f.Choose("assigned_column", c.Assigned, "assigned", "customers", "users", "n", "recipients", "visitors")
	if err != nil {
		return r, err
	}
	for _, guardrail := range p.Guardrails {
		r.guardrails = append(r.guardrails, guardrailField(f, guardrail))
	}
	r.converted, err = f.Choose("outcome_column", c.Outcome, "converted", "conversions", "converters")
	return r, err
}

func (r countsReader) read(b *tablefile.Block) ([]countsRow, error) {
	var block placed
	err := r.place(b, &block)
	segments, placements := block.Segments, block.Placements
	rows := make([]countsRow, len(placements))
	count := func(field *tablefile.Field, row int, most float64) int {
		if field == nil || err != nil {
			return 0
		}
		var n float64
		switch n, err = b.Number(field, row); {
		case err != nil:
		case n != math.Trunc(n) || n < 0:
			err = b.Errorf(field, row, "%q is not a number of customers; write a whole number, not a rate", b.Bytes(field, row))
		case n > most:
			err = b.Errorf(field, row, "%s is more than the arm can have, which is %s; count each customer once",
				human.Number(n), human.Number(most))
		}
		return int(n)
	}
	const mostCustomers = 1e12
	for row := range rows {
		if placements[row] == noArm && err == nil {
			if !b.Missing(r.assigned, row) {
				return nil, b.Errorf(r.arm, row, "the arm is blank; fill it in or remove the row")
			}
			continue
		}
		cell := estimate.Cell{Assigned: count(r.assigned, row, mostCustomers)}
		cell.Converted = count(r.converted, row, float64(cell.Assigned))
		for _, field := range r.guardrails {
			cell.Guardrails = append(cell.Guardrails, count(field, row, float64(cell.Assigned)))
		}
		rows[row] = countsRow{segments[row], placements[row], cell}
	}
	return rows, err
}
