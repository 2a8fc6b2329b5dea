package datafile

import (
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

// ReadAssignments reads a file of assignments: customer_id, segment and arm, and wave and household where the test has them.
// A column of e-mail addresses gives the enrolment its aliases.
func ReadAssignments(ctx context.Context, f *tablefile.File, p *design.Protocol, c Columns) (*outcome.Enrolment, error) {
	l, err := readListing(ctx, f, p, c, true)
	if err != nil {
		return nil, err
	}
	if err := l.finish(p); err != nil {
		return nil, err
	}
	if c.Email != "" || f.Find(vocabulary.EmailNames...) != nil {
		err = AddAddresses(ctx, l.Enrolment, f, c)
	}
	return l.Enrolment, err
}

// listing is an enrolment on its way in from a file.
type listing struct {
	*outcome.Enrolment
	file         *tablefile.File
	id           *tablefile.Field // nil if the ids are row numbers
	householdIDs *table.Strings   // nil without households
	// fileRows holds each enrolment row's place in the file, or -1. It is nil while they are the same.
	fileRows []int32
}

// listedBlock is what one block of a file adds to a listing.
type listedBlock struct {
	placed
	ids, households table.Strings
}

func readListing(ctx context.Context, f *tablefile.File, p *design.Protocol, c Columns, withSegments bool) (*listing, error) {
	placer, err := newPlacer(f, p, c, withSegments)
	if err != nil {
		return nil, err
	}
	l := &listing{Enrolment: &outcome.Enrolment{IDs: new(table.Strings)}, file: f}
	if l.id, err = f.IDField(c.ID); err != nil {
		return nil, err
	}
	household := f.Find(append([]string{p.Household}, vocabulary.HouseholdNames...)...)
	if household != nil {
		l.householdIDs = new(table.Strings)
	}
	read := func(b *tablefile.Block, part *listedBlock) error {
		err := placer.place(b, &part.placed)
		if err == nil && l.id != nil {
			err = requireIDs(b, l.id, part)
		}
		if err == nil && household != nil {
			err = b.IDs(household, &part.households)
		}
		return err
	}
	if err := tablefile.Gather(ctx, f, append(placer.fields(), l.id, household), read, l.extend); err != nil {
		return nil, placer.advise(ctx, err)
	}
	if l.Len() == 0 {
		return nil, f.NoRows()
	}
	l.Report = f.Report(l.Len())
	l.Report.Skip("with a blank arm", count(l.Placements, noArm))
	if l.id == nil {
		l.IDs = table.RowNumbers(l.Len())
		l.Report.Warnings = append(l.Report.Warnings, f.RowNumbersWarning())
		return l, nil
	}
	l.dropNameless()
	l.Index = table.NewIndex(l.IDs)
	return l, l.refuseRepeats(p)
}

func (l *listing) extend(part *listedBlock, done float64) error {
	if l.Len()+len(part.Placements) > table.MaxCustomers {
		return problem.TooLarge.Errorf("%s has more than %s customers; analyse it in parts, or give counts",
			l.file.Name, human.Count(table.MaxCustomers))
	}
	l.Segments, l.Placements = table.Extend(l.Segments, part.Segments, done), table.Extend(l.Placements, part.Placements, done)
	l.IDs.Extend(&part.ids, done)
	if l.householdIDs != nil {
		l.householdIDs.Extend(&part.households, done)
	}
	return nil
}

// requireIDs reads a block's ids. Only a row with a blank arm may have none.
func requireIDs(b *tablefile.Block, field *tablefile.Field, part *listedBlock) error {
	if err := b.IDs(field, &part.ids); err != nil || part.ids.FirstBlank() < 0 {
		return err
	}
	for row, placement := range part.Placements {
		if placement != noArm && part.ids.At(row) == "" {
			return b.Errorf(field, row, "the customer id is blank; fill it in or remove the row")
		}
	}
	return nil
}

// dropNameless removes the rows that have no id, which in an enrolment would pass for erased customers.
func (l *listing) dropNameless() {
	if l.IDs.FirstBlank() < 0 {
		return
	}
	l.fileRows = []int32{}
	for row := range l.Len() {
		if l.IDs.At(row) != "" {
			kept := len(l.fileRows)
			l.Segments[kept], l.Placements[kept] = l.Segments[row], l.Placements[row]
			l.fileRows = append(l.fileRows, int32(row))
		}
	}
	l.IDs, l.Segments, l.Placements = l.IDs.Take(l.fileRows), l.Segments[:len(l.fileRows)], l.Placements[:len(l.fileRows)]
	if l.householdIDs != nil {
		l.householdIDs = l.householdIDs.Take(l.fileRows)
	}
}

func count(placements []randomize.Placement, wanted randomize.Placement) (rows int) {
	for _, placement := range placements {
		if placement == wanted {
			rows++
		}
	}
	return rows
}

func (l *listing) refuseRepeats(p *design.Protocol) error {
	repeats := l.Index.Repeats()
	if len(repeats) == 0 {
		return nil
	}
	crossed := slices.IndexFunc(repeats, func(r table.Repeat) bool { return l.Placements[r.Row].Arm() != l.Placements[r.First].Arm() })
	repeat := repeats[max(crossed, 0)]
	id, firstLine := l.IDs.At(repeat.Row), l.file.Line(l.fileRow(repeat.First))
	if crossed >= 0 {
		return l.file.Errorf(l.id, l.fileRow(repeat.Row), "customer %q is in two arms: %s here and %s on line %d; "+
			"keep only the arm that they were assigned to",
			id, armOrNone(p, l.Placements[repeat.Row]), armOrNone(p, l.Placements[repeat.First]), firstLine)
	}
	return l.file.Errorf(l.id, l.fileRow(repeat.Row), "customer %q is repeated from line %d; give each customer one row", id, firstLine)
}

func armOrNone(p *design.Protocol, placement randomize.Placement) string {
	if !placement.Enrolled() {
		return "none"
	}
	return p.Action(placement.Arm()).String()
}

// finish counts those left out, and joins the households.
func (l *listing) finish(p *design.Protocol) error {
	enrolled, sizes := 0, newSizes(p)
	for row, placement := range l.Placements {
		sizes.add(l.Segments[row], placement, 1)
		if !placement.Enrolled() {
			l.Placements[row] = notSampled
			continue
		}
		if err := strayArm(l.file, l.fileRow(row), p, l.Segments[row], placement); err != nil {
			return err
		}
		enrolled++
	}
	l.Sizes = sizes.beyondEnrolled()
	l.Report.Skip("in no arm of a tested segment", l.Report.Used-enrolled)
	switch {
	case enrolled == 0:
		return problem.Invalid.Errorf("%s has nobody in an arm of the plan's segments; check its arm and segment columns", l.file.Name)
	case l.householdIDs == nil && p.Household != "":
		return problem.Invalid.Errorf("%s has no column %q, and the plan randomizes households; add it", l.file.Name, p.Household)
	case l.householdIDs == nil:
		return nil
	}
	customers := randomize.Customers{IDs: l.IDs, Households: l.householdIDs}
	l.Households = customers.Leads(func(row int) bool { return l.Placements[row].Enrolled() })
	for row, lead := range l.Households {
		if l.Placements[row] != l.Placements[lead] {
			return l.file.Errorf(nil, l.fileRow(row), "household %q has members in different arms or waves, here and on line %d; "+
				"correct that or, if customers were randomized one by one, remove the household column",
				l.householdIDs.At(row), l.file.Line(l.fileRow(int(lead))))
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
