package targeting

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"seglift/base/human"
	"seglift/base/parallel"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/cluster/quality"
	"seglift/cluster/space"
	"seglift/targeting/internal/effect"
)

// sample is the test's customers in a random order, with each household's members together.
type sample struct {
	test     *Test
	features *feature.Fitted
	axes     []policy.Axis
	shapes   []*effect.Axis
	chances  [][]float64 // by segment and action; each segment's add up to 1

	rows      []int32 // of the table
	grid      policy.Grid
	segment   []int32
	arm       []uint8
	converted []bool
	earned    []float32 // before any cost
	leads     []bool    // marks the first of each household
	folds     []span

	// baseline is each customer's expected outcome, predicted without their own fold.
	baseline []float32
	// worth is what the average conversion earns, and rate the share who converted.
	worth, rate float64
}

// span is the customers from lo up to hi.
type span struct{ lo, hi int }

func (s *sample) len() int { return len(s.rows) }

// typical returns enough customers to stand for all of them.
func (s *sample) typical() policy.Grid { return s.grid.Slice(0, min(s.len(), typicalRows)) }

const typicalRows = 20_000

// outside returns the customers who are not in a fold, and are such.
func (s *sample) outside(fold span, such func(i int) bool) []int32 {
	return space.RowsWhere(s.len(), func(i int) bool { return (i < fold.lo || i >= fold.hi) && such(i) })
}

func newSample(ctx context.Context, test *Test, features *feature.Fitted, rows []int32, seed uint64) (*sample, error) {
	s := &sample{test: test, features: features}
	if err := s.shuffle(ctx, rows, seed); err != nil {
		return nil, err
	}
	s.deal()
	for _, segment := range test.Segments {
		chances := make([]float64, len(segment.Arms))
		for action, arm := range segment.Arms {
			chances[action] = arm.Chance
		}
		floats.Scale(1/floats.Sum(chances), chances)
		s.chances = append(s.chances, chances)
	}
	if err := s.readOutcomes(); err != nil {
		return nil, err
	}

	s.axes, s.shapes = make([]policy.Axis, len(features.Features)), make([]*effect.Axis, len(features.Features))
	err := parallel.Each(ctx, len(s.axes), func(i int) error {
		values := features.Values[i].Gather(s.rows[:min(s.len(), typicalRows)], nil)
		s.axes[i] = newAxis(&features.Features[i], values)
		s.shapes[i] = effect.NewAxis(&s.axes[i], values)
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.grid, err = policy.NewGrid(ctx, s.axes, features.Values, s.rows)
	return s, err
}

// shuffle first sorts the households by a hash of their data, so that the order of the table leaves no trace.
func (s *sample) shuffle(ctx context.Context, rows []int32, seed uint64) error {
	keys, err := feature.Keys(ctx, s.features.Values, rows)
	if err != nil {
		return err
	}
	for i, row := range rows {
		keys[i] = feature.Mix(feature.Mix(keys[i], float64(s.test.Segment[row])), float64(s.test.Arm[row]))
		if s.test.Converted[row] {
			keys[i] = feature.Mix(keys[i], 1)
		}
		if s.test.Revenue != nil {
			keys[i] = feature.Mix(keys[i], s.test.Revenue[row])
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	if s.test.Household == nil {
		s.rows, err = feature.SortByKey(ctx, rows, keys)
		random.Shuffle(len(s.rows), func(i, j int) { s.rows[i], s.rows[j] = s.rows[j], s.rows[i] })
		s.leads = slices.Repeat([]bool{true}, len(rows))
		return err
	}

	places, err := feature.SortByKey(ctx, space.AllRows(len(rows)), keys)
	if err != nil {
		return err
	}
	var members [][]int32
	var householdKeys []uint64
	numbers := map[int32]int{}
	for _, i := range places {
		number, known := numbers[s.test.Household[rows[i]]]
		if !known {
			number, members, householdKeys = len(members), append(members, nil), append(householdKeys, 0)
			numbers[s.test.Household[rows[i]]] = number
		}
		members[number] = append(members[number], rows[i])
		householdKeys[number] += keys[i]
	}
	order, err := feature.SortByKey(ctx, space.AllRows(len(members)), householdKeys)
	random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	s.leads = make([]bool, len(rows))
	for _, number := range order {
		s.leads[len(s.rows)] = true
		s.rows = append(s.rows, members[number]...)
	}
	return err
}

// deal cuts the customers into folds, between households.
func (s *sample) deal() {
	count := 5
	if s.len() > 300_000 {
		count = 3 // two thirds of so many teach nearly as much as all
	}
	for fold, lo := 1, 0; fold <= count; fold++ {
		hi := max(fold*s.len()/count, lo)
		for hi < s.len() && !s.leads[hi] {
			hi++
		}
		s.folds, lo = append(s.folds, span{lo, hi}), hi
	}
}

func (s *sample) readOutcomes() error {
	s.segment, s.converted = quality.Pick(s.test.Segment, s.rows), make([]bool, s.len())
	s.arm, s.earned = make([]uint8, s.len()), make([]float32, s.len())
	var conversions, earned float64
	for i, row := range s.rows {
		s.arm[i], s.converted[i], s.earned[i] = uint8(s.test.Arm[row]), s.test.Converted[row], float32(s.test.earnedBy(row))
		earned += float64(max(s.earned[i], 0))
		if s.converted[i] {
			conversions++
		}
	}
	s.worth, s.rate = earned/conversions, conversions/float64(s.len())
	households := len(space.RowsWhere(s.len(), func(i int) bool { return s.leads[i] }))
	switch {
	case !(s.worth > 0) || math.IsInf(s.worth, 0):
		return problem.Invalid.Errorf("the test's conversions earned nothing, so no action can pay; check the margin and the orders' values")
	case s.test.Revenue == nil && s.len()-int(conversions) < MinConversions:
		return problem.Invalid.Errorf("nearly every customer converted, which leaves nothing to learn; include those who did not")
	case households < MinConversions:
		return problem.Invalid.Errorf("the test has %s, and learning who responds needs at least %d; check the column of households",
			human.Quantity(households, "household"), MinConversions)
	}
	return nil
}

// earnedBy returns what a customer earned before any cost.
func (t *Test) earnedBy(row int32) (earned float64) {
	segment := &t.Segments[t.Segment[row]]
	if t.Converted[row] {
		earned = segment.Margin
	}
	if segment.MarginRate != 0 {
		earned += segment.MarginRate * t.Revenue[row]
	}
	return earned
}

// cost returns what the i-th customer's arm cost.
func (s *sample) cost(i int) float64 {
	arm := &s.test.Segments[s.segment[i]].Arms[s.arm[i]]
	if s.converted[i] {
		return arm.Cost + arm.OfferCost
	}
	return arm.Cost
}
