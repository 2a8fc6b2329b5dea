package analysis

import (
	"math"
	"slices"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
	"seglift/design"
	"seglift/design/bet"
)

// Bet is what one action can be expected to do in a segment, given the evidence of all segments. It proves nothing.
type Bet struct {
	Action design.Action `json:"action"`
	// Profit is what the action is expected to earn for each customer, over the control.
	Profit float64 `json:"profit"`
	// ChanceBest is the chance that the action earns most, among those that are not barred.
	ChanceBest float64 `json:"chance_best"`
	// Barred marks a variant that breached a guardrail in the segment. It is never the best bet.
	Barred bool `json:"barred,omitempty"`
}

// placeBets gives each segment that can be trusted its bets and, if the plan's rule says so, its action from them.
func (r *reading) placeBets(out *Readout, overall []Result) {
	profits := make([]map[int]bet.Effect, len(r.protocol.Segments)) // by arm
	for segment, s := range out.Segments {
		if s.Verdict != design.Invalid && r.lastSample(segment).Total.Converted > 0 {
			profits[segment] = map[int]bet.Effect{}
		}
	}
	for arm, action := range r.protocol.Actions {
		if arm != r.protocol.Control && !action.OnlyInforms() {
			r.expectProfits(arm, profits)
		}
	}
	out.Decision.Rule = r.protocol.Rule
	for segment := range out.Segments {
		s := &out.Segments[segment]
		if len(profits[segment]) == 0 {
			continue
		}
		var best Bet
		s.Bets, best = r.bets(s, profits[segment])
		s.BestBet = best.Action
		out.Decision.BetProfit += best.Profit * float64(s.Customers)
		noted := slices.ContainsFunc(s.Notes, func(note reason.Reason) bool { return note.Code == reason.PooledGuardrailBreached })
		if r.protocol.Rule == design.BestBet {
			s.Action = s.BestBet
			if !noted {
				s.Notes = append(s.Notes, pooledBreaches(overall, s.Action)...)
			}
		}
	}
}

// observation is a segment's own evidence on an arm.
type observation struct {
	segment int
	// effect is before the costs that each customer brings, so that it is alike in segments whose costs are not.
	effect bet.Effect
	// control is the control's mean, and base the level of the outcome in both arms.
	control, base float64
}

// expectProfits pools the evidence on an arm over the segments that have a map of profits, and enters its profit there.
func (r *reading) expectProfits(arm int, profits []map[int]bet.Effect) {
	var observed []observation
	var effects []bet.Effect
	base := 0.0
	for segment := range profits {
		if profits[segment] == nil || !r.protocol.Segments[segment].Uses(arm) {
			continue
		}
		if o := r.observe(segment, arm); o.effect.Variance() > 0 {
			observed, effects, base = append(observed, o), append(effects, o.effect), base+o.base
		}
	}
	if observed == nil {
		return
	}
	for _, test := range r.BuildsOn {
		earlier := make([]bet.Effect, len(observed))
		for i, o := range observed {
			earlier[i] = test.effect(r.protocol.Segments[o.segment].Name, r.protocol.Actions[arm])
		}
		bet.Update(effects, earlier)
	}
	for i, posterior := range bet.Pool(effects, base/float64(len(observed))) {
		profits[observed[i].segment][arm] = r.price(observed[i], arm, posterior)
	}
}

// observe gives both arms one variance for each customer. Otherwise a small arm would look surest just when it happened
// to have few buyers, and pooling, which weighs by precision, would be drawn toward such segments.
func (r *reading) observe(segment, arm int) observation {
	at, compared, m := r.lastSample(segment), estimate.Arms{arm, r.protocol.Control}, r.deciding
	m.Adjusted = r.protocol.Adjusts() && r.protocol.Segments[segment].Arms[arm].Role == design.Variant
	p := at.Pair(m, segment, compared)
	if p.Empty {
		return observation{}
	}
	n1, n0 := float64(at.Cells[segment][arm].Assigned), float64(at.Cells[segment][r.protocol.Control].Assigned)
	each := (p.Sides[0].Variance*n1*n1 + p.Sides[1].Variance*n0*n0) / (n1 + n0)
	treated, control := p.Sides[0].Raw.Value+r.deciding.Deducted(at.Economics[segment][arm]), p.Sides[1].Raw.Value
	return observation{segment, bet.Effect{Mean: treated - control, Own: each / n1, Shared: each / n0}, control, (treated + control) / 2}
}

// price turns an arm's effect into its profit. An offer is also paid to those who would have bought anyway,
// who are known only from the control, and so the control's error counts for more.
func (r *reading) price(o observation, arm int, effect bet.Effect) bet.Effect {
	economics := r.lastSample(o.segment).Economics[o.segment]
	scale, offset := r.deciding.Worth(economics[arm])
	controlScale, _ := r.deciding.Worth(economics[r.protocol.Control])
	offer := controlScale - scale
	shared := scale*math.Sqrt(effect.Shared) + offer*math.Sqrt(o.effect.Shared)
	return bet.Effect{
		Mean: scale*(effect.Mean-r.deciding.Deducted(economics[arm])) - offer*o.control + offset,
		Own:  scale * scale * effect.Own, Shared: shared * shared,
	}
}

// bets lists a segment's actions in the order of their arms, and returns the best too. A tie goes to the control.
func (r *reading) bets(s *Segment, profits map[int]bet.Effect) (bets []Bet, best Bet) {
	var open []bet.Effect
	var places []int // of the open actions, in bets
	control := 0
	for arm, action := range r.protocol.Actions {
		profit, known := profits[arm]
		barred := slices.ContainsFunc(s.Variants, func(v Result) bool { return v.Name == action && v.Verdict == design.GuardrailBreached })
		switch {
		case arm == r.protocol.Control:
			control = len(bets)
		case !known:
			continue
		case !barred:
			open, places = append(open, profit), append(places, len(bets))
		}
		bets = append(bets, Bet{Action: action, Profit: profit.Mean, Barred: barred})
	}
	chances, controlChance := bet.Chances(open)
	bets[control].ChanceBest = controlChance
	best = bets[control]
	for i, place := range places {
		bets[place].ChanceBest = chances[i]
		if bets[place].Profit > best.Profit {
			best = bets[place]
		}
	}
	return bets, best
}
