package learn

import (
	"fmt"
	"strconv"
	"time"

	"seglift/base/problem"
	"seglift/cluster/policy"
	"seglift/cluster/segmentation"
	"seglift/design"
)

// Confirm drafts the test that would prove segments learnt from an earlier one. Each segment that has an offer is split evenly
// between it and the control, with its baseline and a cautious lift filled in. The others are untested, and get the control.
// The window, the guardrails and the economics are the earlier test's.
func Confirm(earlier *design.Protocol, r *segmentation.Result, sendAt time.Time) (*design.Plan, error) {
	if r.Learning == nil {
		return nil, problem.Invalid.Errorf("these segments were not learnt from a test, so they have no actions to confirm; plan a test instead")
	}
	draft := blankDraft(earlier, sendAt)
	var tested []segmentation.Segment
	for _, s := range r.Segments {
		arm := earlier.ArmNamed(design.Action(s.Action))
		if arm != design.NoArm && earlier.Segments[0].Arms[arm].Role == design.Variant && s.Size > 0 {
			tested = append(tested, s)
		} else {
			draft.Untested = append(draft.Untested, s.Name)
		}
	}
	if len(tested) == 0 {
		return nil, problem.Conflict.Errorf("no segment is expected to repay an offer, so there is nothing to confirm; test another offer")
	}

	control := earlier.Actions[earlier.Control]
	draft.Arms.Set(control, evenShare)
	for _, s := range tested {
		offer := offerOf(earlier, design.Action(s.Action), len(tested))
		if draft.Arms.Of(offer.Name) == 0 {
			draft.Arms.Set(offer.Name, evenShare)
			draft.Variants = append(draft.Variants, offer)
		}
		draft.Segments = append(draft.Segments, design.Segment{Name: s.Name, Baseline: rounded(*s.Baseline)})
	}
	// A household may span segments, so with households each segment tests every offer.
	for i := 0; i < len(tested) && len(draft.Variants) > 1 && draft.Household == ""; i++ {
		s := &draft.Segments[i]
		s.Variants, s.Arms = []design.Offer{offerOf(earlier, design.Action(tested[i].Action), len(tested))}, new(design.Shares)
		s.Arms.Set(control, evenShare)
		s.Arms.Set(s.Variants[0].Name, evenShare)
	}
	if !earlier.HasVariants() {
		offer := draft.Variants[0]
		draft.ExtraCost, draft.OfferCost, draft.Variants = *offer.ExtraCost, *offer.OfferCost, nil
		for i := range draft.Segments {
			draft.Segments[i].FixedCost, draft.Segments[i].Campaign = *offer.FixedCost, offer.Campaign
		}
	}

	compiled := draft.Protocol()
	for i, s := range tested {
		breakEven := compiled.Economics(i, compiled.ArmNamed(design.Action(s.Action)), s.Size).BreakEven(*s.Baseline)
		lift := min(breakEven+caution(r.Gain)*(*s.ExpectedLift-breakEven), *s.ExpectedLift, (1-*s.Baseline)/2)
		draft.Segments[i].ExpectedLift = rounded(max(lift, 0))
	}
	return draft, nil
}

const evenShare = 50

// blankDraft returns the earlier plan for another send, without its arms and its segments.
func blankDraft(earlier *design.Protocol, sendAt time.Time) *design.Plan {
	const longestName = 60
	draft := earlier.Plan.Clone()
	draft.Name = fmt.Sprintf("Confirm: %.*s", longestName, earlier.Plan.Name)
	draft.Hypothesis = fmt.Sprintf("The segments learnt from “%s” repay their offers.", earlier.Plan.Name)
	draft.SendAt, draft.Waves, draft.Rule = sendAt, design.Defaults().Waves, design.Proven
	if earlier.IsTriggered() {
		entries := earlier.Entries()
		draft.Trigger = &design.Trigger{Event: earlier.Trigger.Event, Until: sendAt.Add(entries.End.Sub(entries.Start))}
	}
	draft.Arms, draft.Variants, draft.Segments, draft.Untested = design.Shares{}, nil, nil, nil
	draft.BuildsOn = nil // those tests were of other segments
	draft.Margin = average(earlier, func(s *design.SegmentProtocol) float64 { return s.Margin })
	draft.MarginRate = average(earlier, func(s *design.SegmentProtocol) float64 { return s.MarginRate })
	return draft
}

// offerOf returns one of the earlier test's offers, with its fixed costs shared among so many new segments.
func offerOf(earlier *design.Protocol, action design.Action, segments int) design.Offer {
	arm := earlier.ArmNamed(action)
	offer := design.Offer{
		Name:      action,
		ExtraCost: new(average(earlier, func(s *design.SegmentProtocol) float64 { return s.Arms[arm].Costs.Extra })),
		OfferCost: new(average(earlier, func(s *design.SegmentProtocol) float64 { return s.Arms[arm].Costs.Offer })),
		FixedCost: new(0.0),
		Campaign:  earlier.Campaign(0, arm),
	}
	for _, s := range earlier.Segments {
		*offer.FixedCost += s.Arms[arm].Costs.Fixed / float64(segments)
		if s.Arms[arm].Campaign != offer.Campaign {
			offer.Campaign = ""
		}
	}
	return offer
}

// average weighs the segments by their sizes, where the plan knows those.
func average(p *design.Protocol, figure func(*design.SegmentProtocol) float64) float64 {
	first, excess, total := figure(&p.Segments[0]), 0.0, 0.0
	for i := range p.Segments {
		size := float64(max(p.Segments[i].Size, 1))
		excess, total = excess+size*(figure(&p.Segments[i])-first), total+size
	}
	return first + excess/total // exactly the figure, if all have the same
}

// caution is the share of the expected profit to plan for: that left at one standard error below the measured gain, and at least half.
// A test sized for the best guess would be too small half of the time.
func caution(gain policy.Estimate) float64 {
	const least = 0.5
	if gain.Estimate <= 0 {
		return least
	}
	return max((gain.Estimate+gain.Low)/2/gain.Estimate, least)
}

// rounded keeps three significant digits, which is what a person would type.
func rounded(x float64) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	return short
}
