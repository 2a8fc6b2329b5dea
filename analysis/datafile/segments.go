package datafile

import (
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	segmentfile "seglift/randomize/listing"
	"seglift/table"
	"seglift/table/tablefile"
)

// joinSegments moves the listing onto the rows of a segmentation.
func (l *listing) joinSegments(p *design.Protocol, c *randomize.Customers) error {
	if err := p.CheckSegments(c.Names); err != nil {
		return err
	}
	if l.id == nil && l.Len() != c.IDs.Len() {
		return problem.Invalid.Errorf("%s has no id column, so its %s are matched to the segments' %s by position; add ids, "+
			"or give the file that was segmented",
			l.file.Name, human.Quantity(l.Len(), "row"), human.Quantity(c.IDs.Len(), "customer"))
	}
	joined := &outcome.Enrolment{IDs: c.IDs, Index: table.NewIndex(c.IDs), Segments: outcome.PlanSegments(p, *c), Report: l.Report}
	rows := joined.Index.Rows(l.IDs)
	if len(rows) > 0 && slices.Max(rows) < 0 {
		return outcome.MatchesNobody(l.file.Name, l.IDs, "the segments", c.IDs)
	}
	joined.Placements = slices.Repeat([]randomize.Placement{noArm}, c.IDs.Len())
	listed, fileRows := slices.Repeat([]int32{-1}, c.IDs.Len()), slices.Repeat([]int32{-1}, c.IDs.Len())
	for i, row := range rows {
		if row < 0 {
			if !l.Placements[i].Enrolled() {
				continue
			}
			return l.file.Errorf(l.id, l.fileRow(i), "customer %q is in none of the segments; segment everyone who was in the test",
				l.IDs.At(i))
		}
		listed[row], fileRows[row] = int32(i), int32(l.fileRow(i))
		if joined.Segments[row] >= 0 {
			joined.Placements[row] = l.Placements[i]
		}
	}
	l.fileRows = fileRows
	if l.householdIDs != nil {
		l.householdIDs = l.householdIDs.Take(listed)
	} else if p.Household != "" {
		l.householdIDs = c.Households
	}
	l.Enrolment = joined
	return nil
}

// ReadSegments reads a file of customer_id and segment, for [ReadResults].
func ReadSegments(ctx context.Context, f *tablefile.File, p *design.Protocol) (*randomize.Customers, error) {
	p = p.Clone()
	if f.Find(p.Household) == nil {
		p.Household = "" // the results may have them
	}
	segments, err := segmentfile.Read(ctx, p, f, nil, segmentfile.Columns{})
	if err != nil {
		return nil, err
	}
	return &segments.Customers, nil
}
