// Package randomize turns frozen segments into arms.
//
// There is a function for each [design.Assigner]: [Split], [Hash] and [Given]; [Assign] picks one. In a split,
// within each segment, the eligible customers are ordered by the bytes of
// SHA-256(seed + ":" + customer id), and the arms take consecutive runs of that order.
// So the counts are exact, the order of the rows is irrelevant, and anyone who has the
// seed can repeat the split. With households, the household is hashed by its own id,
// in the segment of its smallest member id.
package randomize

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
)

// Assignments are the result of a split, by the rows of its [Customers].
type Assignments struct {
	Placements []Placement
	// Households holds the row of each row's lead, in whose segment the household was drawn. It is nil without households.
	Households []int32
	// Segments follow the plan's.
	Segments []Tally
}

// Tally counts the customers of one segment.
type Tally struct {
	Name       string `json:"name"`
	Eligible   int    `json:"eligible"`
	Suppressed int    `json:"suppressed"`
	OtherTest  int    `json:"other_test"`
	// GlobalHoldout get nothing from any slot.
	GlobalHoldout int `json:"global_holdout,omitempty"`
	// NotSampled are eligible, but were left over by per_arm.
	NotSampled int `json:"not_sampled"`
	// Arms counts the customers of each arm, and Planned what the split drew for it: households, if there are any.
	Arms    ArmCounts `json:"arms"`
	Planned ArmCounts `json:"planned"`
}

// ArmCounts holds a number for each arm that has anyone.
type ArmCounts map[design.Action]int

func armCounts(p *design.Protocol, byArm []int) ArmCounts {
	counts := ArmCounts{}
	for arm, count := range byArm {
		if count > 0 {
			counts[p.Actions[arm]] = count
		}
	}
	return counts
}

// Eligible returns each segment's eligible customers, for [design.Plan.WithSizes].
func (a *Assignments) Eligible() []int {
	eligible := make([]int, len(a.Segments))
	for i, tally := range a.Segments {
		eligible[i] = tally.Eligible
	}
	return eligible
}

// NewSeed returns a seed that nobody could have chosen or foreseen.
func NewSeed() string { return strings.ToLower(rand.Text()) }

// Assign places customers as the protocol's assigner does.
func Assign(ctx context.Context, p *design.Protocol, c Customers, seed string) (*Assignments, error) {
	switch p.Assigner {
	case design.Ranked:
		return Split(ctx, p, c, seed)
	case design.Hashed:
		return Hash(ctx, p, c, seed)
	default:
		return nil, problem.Conflict.Errorf("%q was randomized elsewhere, so nobody can be added to it", p.Plan.Name)
	}
}

// Split assigns the customers to the plan's arms and waves. It refuses segments that the plan
// and the customers do not share, and those too small to fill their arms.
// In a triggered test, it gives each customer the arm that they would enter, by a draw of their own.
func Split(ctx context.Context, p *design.Protocol, c Customers, seed string) (*Assignments, error) {
	pl, err := newPool(p, c)
	if err != nil {
		return nil, err
	}
	return pl.split(ctx, seed)
}

// Resplit repeats the split that gave the recorded assignments, after some customers may have
// been erased. Without an id there is nothing to hash, so an erased customer, and a household
// that they led, keeps its recorded place; everyone else is drawn again for the places that remain.
func Resplit(ctx context.Context, p *design.Protocol, c Customers, seed string, recorded *Assignments) (*Assignments, error) {
	pl, err := newPool(p, c)
	if err != nil {
		return nil, err
	}
	for row, placement := range recorded.Placements {
		lead := row
		if pl.leadOf != nil && recorded.Households != nil {
			lead = int(recorded.Households[row])
		}
		if c.IDs.At(row) == "" || c.IDs.At(lead) == "" {
			pl.placements[row] = placement
			if pl.leadOf != nil {
				pl.leadOf[row] = int32(lead)
			}
		}
	}
	return pl.split(ctx, seed)
}

func (pl *pool) split(ctx context.Context, seed string) (*Assignments, error) {
	if seed == "" {
		return nil, problem.Fieldf("seed", "is empty; give any text, chosen before looking at a split")
	}
	units, customers := pl.sizes()
	tallies := make([]Tally, len(units))
	for segment := range tallies {
		tallies[segment] = Tally{Name: pl.protocol.Segments[segment].Name, Eligible: customers[segment], Planned: ArmCounts{}}
	}
	var err error
	if pl.protocol.IsTriggered() {
		err = pl.drawEach(ctx, seed)
	} else {
		err = pl.drawExactly(ctx, seed, units, tallies)
	}
	if err != nil {
		return nil, err
	}
	for row, lead := range pl.leadOf {
		pl.placements[row] = pl.placements[lead]
	}
	pl.tally(tallies)
	return &Assignments{Placements: pl.placements, Households: pl.leadOf, Segments: tallies}, nil
}

// drawExactly fills each arm with its planned number of units, and notes those numbers in the tallies.
func (pl *pool) drawExactly(ctx context.Context, seed string, units []int, tallies []Tally) error {
	runs := make([][]run, len(units))
	var tooSmall []error
	for segment := range tallies {
		lengths, err := pl.protocol.RunLengths(segment, units[segment], tallies[segment].Eligible)
		tooSmall = append(tooSmall, err)
		tallies[segment].Planned, runs[segment] = armCounts(pl.protocol, lengths), runsOf(lengths, pl.protocol.Waves.Count)
	}
	if err := errors.Join(tooSmall...); err != nil {
		return errors.Join(err, pl.explainLeftOut())
	}
	return pl.draw(ctx, seed, runs)
}

// explainLeftOut says why segments are smaller than the file has them, or returns nil if they are not.
func (pl *pool) explainLeftOut() error {
	all := pl.leftOut()
	if all.GlobalHoldout > 0 {
		return problem.Invalid.Errorf("not counted as eligible: %s suppressed, %s in another test, and %s in the global holdout",
			human.Count(all.Suppressed), human.Count(all.OtherTest), human.Count(all.GlobalHoldout))
	}
	if all.Suppressed+all.OtherTest == 0 {
		return nil
	}
	return problem.Invalid.Errorf("not counted as eligible: %s suppressed, and %s in another test",
		human.Count(all.Suppressed), human.Count(all.OtherTest))
}

func (pl *pool) leftOut() (all Tally) {
	tallies := make([]Tally, len(pl.protocol.Segments))
	pl.tally(tallies)
	for _, t := range tallies {
		all.Suppressed, all.OtherTest = all.Suppressed+t.Suppressed, all.OtherTest+t.OtherTest
		all.GlobalHoldout += t.GlobalHoldout
	}
	return all
}

func (pl *pool) tally(tallies []Tally) {
	enrolled := make([][design.MaxArms]int, len(tallies))
	for row, placement := range pl.placements {
		segment := pl.segment(row)
		switch {
		case segment < 0:
		case placement.Enrolled():
			enrolled[segment][placement.Arm()]++
		case placement == notSampled:
			tallies[segment].NotSampled++
		case placement == suppressed:
			tallies[segment].Suppressed++
		case placement == otherTest:
			tallies[segment].OtherTest++
		case placement == globalHoldout:
			tallies[segment].GlobalHoldout++
		}
	}
	for segment := range tallies {
		tallies[segment].Arms = armCounts(pl.protocol, enrolled[segment][:])
	}
}
