package design

import (
	"math/big"
	"slices"
	"strconv"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design/internal/numeric"
)

// NoArm stands for the number of an arm where there is none.
const NoArm = -1

// Arm is one of the groups that a segment is split into.
type Arm struct {
	Name Action
	Role Role
	// Share is the arm's relative size, on the scale of the segment's other arms.
	Share float64
	// Campaign is what the arm is sent. It is empty for silence.
	Campaign string
	Costs    Costs
	// ExpectedLift is over the control. Zero means that none is stated.
	ExpectedLift float64
}

// Role is an arm's part in the analysis of a segment.
type Role uint8

const (
	Unused    Role = iota // has no customers
	Variant               // is compared with the control, and gets a verdict
	Control               // is what the segment gets unless something is better
	Reference             // informs: a holdout beside a generic arm, or a mismatched arm
)

// Costs are what an arm costs beyond the control. Silence can cost less than nothing, since it saves the generic campaign.
type Costs struct {
	Extra float64 // for each customer and send
	Offer float64 // for each conversion
	Fixed float64 // once, for the whole segment
}

// Shares returns the share of each of a segment's arms.
func (s *SegmentProtocol) Shares() []float64 {
	shares := make([]float64, len(s.Arms))
	for i, arm := range s.Arms {
		shares[i] = arm.Share
	}
	return shares
}

// Fraction returns an arm's fraction of the segment's enrolled customers.
func (s *SegmentProtocol) Fraction(arm int) float64 {
	return s.Arms[arm].Share / numeric.Sum(s.Shares())
}

// RunLengths returns how many of a segment's units each arm takes. The units are households
// holding that many customers, or else the customers themselves. It refuses a segment that
// cannot give every arm its planned size and at least one unit in each wave.
func (p *Protocol) RunLengths(segment, units, customers int) ([]int, error) {
	s := &p.Segments[segment]
	runs := Apportion(units, s.Shares())
	if s.PerArm > 0 && units > 0 {
		runs = s.Following(s.Variants()[0], (s.PerArm*units+customers-1)/customers)
	}

	noun, perArm := "eligible customer", problem.Setting("per_arm").Called("the number per arm")
	if units != customers {
		noun = "eligible household"
	}
	if needed := numeric.Sum(runs); needed > units {
		return runs, problem.Fieldf(segmentField(segment, "per_arm"),
			"segment %q has %s, and %s per arm needs %s in all; lower %s, or remove it to enrol the whole segment",
			s.Name, human.Quantity(units, noun), human.Count(s.PerArm), human.Count(needed), perArm)
	}
	for _, arm := range s.ArmsInUse() {
		if runs[arm] >= p.Waves.Count {
			continue
		}
		if s.PerArm > 0 && units > 0 {
			return runs, problem.Fieldf(segmentField(segment, "per_arm"),
				"%s per arm is too few to fill the %s arm of segment %q; raise %s", human.Count(s.PerArm), p.Actions[arm], s.Name, perArm)
		}
		if units == 0 {
			return runs, problem.Fieldf(segmentField(segment, "name"),
				"segment %q has %s; if they are in another test, choose a later send or another slot, and otherwise leave it untested",
				s.Name, human.Quantity(units, noun))
		}
		return runs, problem.Fieldf(segmentField(segment, "name"),
			"segment %q has %s, too few to fill its %s arm; merge it with another segment, or leave it untested",
			s.Name, human.Quantity(units, noun), p.Actions[arm])
	}
	return runs, nil
}

// Following sizes every arm from the size of one, each to the nearest whole number.
func (s *SegmentProtocol) Following(leader, size int) []int {
	perShare := new(big.Rat).Quo(big.NewRat(int64(size), 1), decimal(s.Arms[leader].Share))
	sizes := make([]int, len(s.Arms))
	for i, arm := range s.Arms {
		exact := new(big.Rat).Mul(perShare, decimal(arm.Share))
		sizes[i] = floor(exact.Add(exact, big.NewRat(1, 2)))
	}
	return sizes
}

// Apportion divides a total in proportion to shares by largest remainder, ties going to the earlier share.
func Apportion(total int, shares []float64) []int {
	whole := new(big.Rat)
	for _, share := range shares {
		whole.Add(whole, decimal(share))
	}
	perShare := new(big.Rat).Quo(big.NewRat(int64(total), 1), whole)

	parts := make([]int, len(shares))
	remainders := make([]*big.Rat, len(shares))
	order := make([]int, len(shares))
	for i, share := range shares {
		quota := new(big.Rat).Mul(perShare, decimal(share))
		parts[i] = floor(quota)
		remainders[i] = quota.Sub(quota, big.NewRat(int64(parts[i]), 1))
		order[i] = i
		total -= parts[i]
	}
	slices.SortStableFunc(order, func(a, b int) int { return remainders[b].Cmp(remainders[a]) })
	for _, i := range order[:total] {
		parts[i]++
	}
	return parts
}

// decimal is a share exactly as it was typed. In floating point, remainders that tie on paper might not.
func decimal(x float64) *big.Rat {
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(x, 'g', -1, 64))
	return exact
}

func floor(x *big.Rat) int { return int(new(big.Int).Quo(x.Num(), x.Denom()).Int64()) }
