package outcome

import (
	"context"
	"slices"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// ReadRoster reads a file of assignments: customer_id, segment and arm, and wave and household where the test has them.
func ReadRoster(ctx context.Context, f *tablefile.File, p *design.Plan, c Columns) (*Roster, error) {
	l, err := readListing(ctx, f, p, c, true)
	if err != nil {
		return nil, err
	}
	return l.Roster, l.finish(p)
}

// listing is a roster on its way in from a file.
type listing struct {
	*Roster
	file         *tablefile.File
	id           *tablefile.Field // nil if the ids are row numbers
	householdIDs *table.Strings   // nil without households
	// fileRows holds each roster row's place in the file, or -1. It is nil while they are the same.
	fileRows []int32
}

// listedBlock is what one block of a file adds to a listing.
type listedBlock struct {
	Placed
	ids, households table.Strings
}

func readListing(ctx context.Context, f *tablefile.File, p *design.Plan, c Columns, withSegments bool) (*listing, error) {
	placer, err := NewPlacer(f, p, c, withSegments)
	if err != nil {
		return nil, err
	}
	l := &listing{Roster: &Roster{IDs: new(table.Strings)}, file: f}
	if l.id, err = f.IDField(c.ID); err != nil {
		return nil, err
	}
	household := f.Find(append([]string{p.Household}, vocabulary.HouseholdNames...)...)
	if household != nil {
		l.householdIDs = new(table.Strings)
	}
	read := func(b *tablefile.Block, part *listedBlock) error {
		err := placer.Place(b, &part.Placed)
		if err == nil && l.id != nil {
			err = requireIDs(b, l.id, &part.ids)
		}
		if err == nil && household != nil {
			err = b.IDs(household, &part.households)
		}
		return err
	}
	if err := tablefile.Gather(ctx, f, append(placer.Fields(), l.id, household), read, l.extend); err != nil {
		return nil, err
	}
	if l.Len() == 0 {
		return nil, f.NoRows()
	}
	l.Report = f.Report(l.Len())
	if l.id == nil {
		l.IDs = table.RowNumbers(l.Len())
		l.Report.Warnings = append(l.Report.Warnings, f.RowNumbersWarning())
		return l, nil
	}
	l.Index = table.NewIndex(l.IDs)
	return l, l.refuseRepeats()
}

func (l *listing) extend(part *listedBlock, done float64) error {
	if l.Len()+len(part.Placements) > table.MaxCustomers {
		return problem.TooLarge.Errorf("%s has more than %s customers; analyse it in parts, or give counts", l.file.Name, human.Count(table.MaxCustomers))
	}
	l.Segments, l.Placements = table.Extend(l.Segments, part.Segments, done), table.Extend(l.Placements, part.Placements, done)
	l.IDs.Extend(&part.ids, done)
	if l.householdIDs != nil {
		l.householdIDs.Extend(&part.households, done)
	}
	return nil
}

func requireIDs(b *tablefile.Block, field *tablefile.Field, ids *table.Strings) error {
	if err := b.IDs(field, ids); err != nil {
		return err
	}
	if row := ids.FirstBlank(); row >= 0 {
		return b.Errorf(field, row, "the customer id is blank; fill it in or remove the row")
	}
	return nil
}

func (l *listing) refuseRepeats() error {
	repeats := l.Index.Repeats()
	if len(repeats) == 0 {
		return nil
	}
	crossed := slices.IndexFunc(repeats, func(r table.Repeat) bool { return l.Placements[r.Row].Arm() != l.Placements[r.First].Arm() })
	repeat := repeats[max(crossed, 0)]
	id, firstLine := l.IDs.At(repeat.Row), l.file.Line(repeat.First)
	if crossed >= 0 {
		return l.file.Errorf(l.id, repeat.Row, "customer %q is in two arms: %s here and %s on line %d; keep only the arm that they were assigned to",
			id, armOrNone(l.Placements[repeat.Row]), armOrNone(l.Placements[repeat.First]), firstLine)
	}
	return l.file.Errorf(l.id, repeat.Row, "customer %q is repeated from line %d; give each customer one row", id, firstLine)
}

func armOrNone(placement randomize.Placement) string {
	if !placement.Enrolled() {
		return "none"
	}
	return placement.Arm().String()
}

// joinSegments moves the listing onto the rows of a segmentation.
func (l *listing) joinSegments(p *design.Plan, c *randomize.Customers) error {
	if err := p.CheckSegments(c.Names); err != nil {
		return err
	}
	if l.id == nil && l.Len() != c.IDs.Len() {
		return problem.Invalid.Errorf("%s has no id column, so its %s are matched to the segments' %s by position; add ids, or give the file that was segmented",
			l.file.Name, human.Quantity(l.Len(), "row"), human.Quantity(c.IDs.Len(), "customer"))
	}
	joined := &Roster{IDs: c.IDs, Index: table.NewIndex(c.IDs), Segments: planSegments(p, *c), Report: l.Report}
	rows := joined.Index.Rows(l.IDs)
	if slices.Max(rows) < 0 {
		return matchesNobody(l.file.Name, examples(l.IDs), "the segments", c.IDs)
	}
	joined.Placements = slices.Repeat([]randomize.Placement{notSampled}, c.IDs.Len())
	l.fileRows = slices.Repeat([]int32{-1}, c.IDs.Len())
	for fileRow, row := range rows {
		if row < 0 {
			if !l.Placements[fileRow].Enrolled() {
				continue
			}
			return l.file.Errorf(l.id, fileRow, "customer %q is in none of the segments; segment everyone who was in the test", l.IDs.At(fileRow))
		}
		if l.fileRows[row] = int32(fileRow); joined.Segments[row] >= 0 {
			joined.Placements[row] = l.Placements[fileRow]
		}
	}
	if l.householdIDs != nil {
		l.householdIDs = l.householdIDs.Take(l.fileRows)
	} else if p.Household != "" {
		l.householdIDs = c.Households
	}
	l.Roster = joined
	return nil
}

// finish counts those left out, and joins the households.
func (l *listing) finish(p *design.Plan) error {
	enrolled := 0
	for _, placement := range l.Placements {
		if placement.Enrolled() {
			enrolled++
		}
	}
	l.Report.Skip("in no arm of a tested segment", l.Report.Used-enrolled)
	switch {
	case enrolled == 0:
		return problem.Invalid.Errorf("%s has nobody in an arm of the plan's segments; check its arm and segment columns", l.file.Name)
	case l.householdIDs == nil && p.Household != "":
		return problem.Invalid.Errorf("%s has no column %q, and the plan randomizes households; add it", l.file.Name, p.Household)
	case l.householdIDs == nil:
		return nil
	}
	l.Households = randomize.Customers{IDs: l.IDs, Households: l.householdIDs}.Leads(func(row int) bool { return l.Placements[row].Enrolled() })
	for row, lead := range l.Households {
		if l.Placements[row] != l.Placements[lead] {
			return l.file.Errorf(nil, l.fileRow(row), "household %q has members in different arms or waves, here and on line %d; "+
				"correct that or, if customers were randomized one by one, remove the household column", l.householdIDs.At(row), l.file.Line(l.fileRow(int(lead))))
		}
	}
	return nil
}

func (l *listing) fileRow(row int) int {
	if l.fileRows == nil {
		return row
	}
	return int(l.fileRows[row])
}

// ReadSegments reads a file of customer_id and segment, for [ReadResults].
func ReadSegments(ctx context.Context, f *tablefile.File, p *design.Plan) (*randomize.Customers, error) {
	p = p.Clone()
	if f.Find(p.Household) == nil {
		p.Household = "" // the results may have them
	}
	segments, err := randomize.ReadListing(ctx, p, f, nil, "")
	if err != nil {
		return nil, err
	}
	return &segments.Customers, nil
}
