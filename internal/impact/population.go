package impact

import (
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/analysis/programme"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table"
)

// population is everyone who had been on a list of customers by the period's end, a row each. It keeps those who
// have since left a list or unsubscribed, because the programme may be why they did.
type population struct {
	// Enrolment places the two sides in the arms of [counting.protocol], and those who are left out in neither.
	*outcome.Enrolment
	groups   programme.Groups
	datasets []storage.Dataset
}

func (c counting) population(ctx context.Context) (*population, error) {
	datasets, err := c.db.Datasets(ctx)
	if err != nil {
		return nil, err
	}
	datasets = slices.DeleteFunc(datasets, func(d storage.Dataset) bool { return d.TakenBackAt != nil || !d.CreatedAt.Before(c.End) })
	slices.SortStableFunc(datasets, func(a, b storage.Dataset) int { return a.CreatedAt.Compare(b.CreatedAt) })
	var files []string
	for _, dataset := range datasets {
		files = append(files, dataset.ID)
	}
	known, err := c.from.People.Directory(ctx, files...)
	if err != nil {
		return nil, err
	}
	census := known.Census(files...)
	p := &population{datasets: datasets, Enrolment: &outcome.Enrolment{
		IDs: census.Keys, Index: table.NewIndex(census.Keys), Aliases: outcome.AliasesAmong(census.Aliases.Index, census.Aliases.Rows),
	}}
	p.groups.HeldOut, err = randomize.Share{Seed: c.Holdout.Seed, Fraction: c.Holdout.Share}.Mark(ctx, p.IDs)
	if err != nil {
		return nil, err
	}
	leftOut, err := c.inEarlierTests(ctx, p)
	if err != nil {
		return nil, err
	}
	protocol := c.protocol(c.Period)
	p.Segments, p.Placements = make([]int32, len(leftOut)), make([]randomize.Placement, len(leftOut))
	reached, heldOut := randomize.Place(protocol.ArmNamed(design.Tailored), 0), randomize.Place(protocol.Control, 0)
	for row := range leftOut {
		if leftOut[row] {
			continue
		}
		p.groups.Rows, p.Placements[row] = append(p.groups.Rows, int32(row)), reached
		if p.groups.HeldOut[row] {
			p.Placements[row] = heldOut
		}
	}
	return p, nil
}

// inEarlierTests marks those in the arms of a test that ran in the period, and that sent to the holdout's members too.
func (c counting) inEarlierTests(ctx context.Context, p *population) ([]bool, error) {
	marks := make([]bool, p.IDs.Len())
	for _, r := range c.running() {
		if !c.predates(r) {
			continue
		}
		placed, err := c.placed(ctx, p, r.Run())
		if err != nil {
			return nil, err
		}
		// All who could enter a flow are left out, since whether they did may depend on what else they were sent.
		placed.markEnrolled(marks)
		if r.Protocol.TakesNewcomers() {
			if placed, err = c.entrants(ctx, p, r); err != nil {
				return nil, err
			}
			placed.markEnrolled(marks)
		}
	}
	return marks, nil
}

// placed is a run's customers, and the row of each in the population or else -1.
type placed struct {
	*outcome.Enrolment
	run     *experiments.Run
	persons []int32
}

func (p *placed) markEnrolled(persons []bool) {
	for row, person := range p.persons {
		if person >= 0 && p.Placements[row].Enrolled() {
			persons[person] = true
		}
	}
}

func (c counting) placed(ctx context.Context, p *population, run *experiments.Run) (*placed, error) {
	served, err := c.from.Experiments.Served(ctx, run)
	if err != nil {
		return nil, err
	}
	persons, err := c.personsOf(ctx, p, run)
	return &placed{served.For(run.Protocol), run, persons}, err
}

// personsOf returns the row in the population of each of a run's customers, or -1.
func (c counting) personsOf(ctx context.Context, p *population, run *experiments.Run) ([]int32, error) {
	enrolment, err := c.from.Experiments.Enrolment(ctx, run)
	if err != nil {
		return nil, err
	}
	group, err := c.from.Experiments.Group(ctx, run)
	if err != nil {
		return nil, err
	}
	return p.find(enrolment.IDs, group), nil
}

// find returns the row of each of a group's customers, or -1. Row numbers name nobody, so addresses stand in for those.
func (p *population) find(ids *table.Strings, group *people.Group) []int32 {
	if group.IsNumbered() {
		addresses := group.Addresses()
		if addresses == nil {
			return slices.Repeat([]int32{-1}, ids.Len())
		}
		ids = addresses
	}
	return p.rowsOf(ids)
}

func (p *population) rowsOf(ids *table.Strings) []int32 {
	rows := p.Index.Rows(ids)
	for i, row := range rows {
		if row < 0 {
			rows[i] = p.Aliases.Row(ids.At(i))
		}
	}
	return rows
}

// isReached reports whether a row, which may be -1, is compared and is not in the holdout.
func (p *population) isReached(row int32) bool {
	return row >= 0 && p.Placements[row].Enrolled() && !p.groups.HeldOut[row]
}
