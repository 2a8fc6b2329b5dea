package analysis

import (
	"math"
	"slices"

	"seglift/analysis/estimate"
	"seglift/analysis/reason"
)

// reach counts the customers of some segments' contacted arms, and those of them who were sent anything.
func (r *reading) reach(segments ...int) (sent, assigned tally) {
	for _, segment := range segments {
		for arm, cell := range r.standing(segment) {
			if !r.protocol.Silent(arm) {
				sent[arm] += float64(cell.Sent)
				assigned[arm] += float64(cell.Assigned)
			}
		}
	}
	return sent, assigned
}

// delivery reads the send log. An exact split always has the right sizes, so only the log can reveal a broken send.
func (r *reading) delivery() Check {
	check := Check{Name: DeliveryCheck}
	if !r.HasSends {
		return check.conclude(NotChecked, nil, reason.Of(reason.NoSendLog))
	}
	found, uneven := r.locate(r.evenSend)
	unsent := r.namesWhere(func(segment int) bool {
		sent, assigned := r.reach(segment)
		return sent.sum() == 0 && assigned.sum() > 0
	})
	diluted := r.namesWhere(func(segment int) bool {
		return r.diluted(r.lastSample(segment), estimate.Scope(segment), r.protocol.Segments[segment].Deciding())
	})
	mistimed := r.mistiming()

	check.P, check.Statistic = found.p, found.statistic
	switch {
	case found.alarm:
		check = check.conclude(Fail, r.union(uneven, unsent), found.reason)
	case unsent != nil:
		check = check.conclude(Fail, unsent, reason.With(reason.NothingSent, reason.Figures{Segments: unsent}))
	case r.sentTooOften():
		figures := reason.Figures{Count: r.Log.SentTooOften, Of: r.protocol.Sends, Value: float64(r.Log.MostSends)}
		check = check.conclude(Fail, r.allNames(), reason.With(reason.SentTooOften, figures))
	case diluted != nil:
		check = check.conclude(Warn, diluted, reason.With(reason.ReachDiluted, reason.Figures{Segments: diluted}))
	case r.namesOnlyOtherCampaigns():
		check = check.conclude(Warn, r.allNames(), r.otherCampaigns())
	case mistimed != nil:
		check = check.conclude(Warn, nil, reason.Of(reason.ReachedAlike))
	default:
		check = check.conclude(Pass, nil, reason.Of(reason.ReachedAlike))
	}
	check.Reasons = append(check.Reasons, mistimed...)
	return check
}

// sentTooOften reports whether the lift came from more sends than it is charged for. A few resends are not that.
func (r *reading) sentTooOften() bool {
	return r.Log != nil && estimate.Share(r.Log.SentTooOften, r.everyone().Total.Sent) > 1-leastSent
}

// namesOnlyOtherCampaigns reports whether the send log may be another test's: it names campaigns, and none of the plan's.
func (r *reading) namesOnlyOtherCampaigns() bool {
	total := r.everyone().Total
	sentRight := total.Named - total.Contaminated
	return r.protocol.Method.ReadsLogClosely() && r.Log != nil && r.Log.UnknownCampaigns != nil && sentRight == 0
}

func (r *reading) otherCampaigns() reason.Reason {
	return reason.With(reason.CampaignsUnknown, reason.Figures{Names: r.Log.UnknownCampaigns})
}

// leastSent is the share of customers sent their campaign below which a lift counts as diluted.
const leastSent = 0.95

func (r *reading) diluted(at *estimate.Sample, scope estimate.Scope, among []int) bool {
	var total estimate.Cell
	for _, arm := range among {
		if !r.protocol.Silent(arm) {
			total.Merge(at.Cell(scope, arm))
		}
	}
	return r.HasSends && total.Assigned > 0 && estimate.Share(total.Sent, total.Assigned) < leastSent
}

// evenSend tests the numbers sent by chi-square, and then the shares sent pair by pair, which sees smaller gaps.
func (r *reading) evenSend(segments []int, level float64) finding {
	const tolerated = 0.01
	contacted := slices.DeleteFunc(r.armsIn(segments), r.protocol.Silent)
	var sent, assigned, expected tally
	for _, segment := range segments {
		s, a := r.reach(segment)
		sent.add(s)
		assigned.add(a)
		expected.add(a.spread(s.sum()))
	}
	found := chiSquare(sent, expected, contacted, level)
	level /= float64(r.variants * r.variants) // the number of pairs grows with the square of the variants'
	for i, first := range contacted {
		for _, second := range contacted[i+1:] {
			e := estimate.Gap(estimate.Sent, segments, estimate.Arms{first, second}, r.lastSample)
			if !found.alarm && math.Abs(e.Lift()) > tolerated+1e-12 && e.P() < level {
				found = finding{alarm: true, p: new(e.P()), statistic: new(e.Z() * e.Z())}
			}
		}
	}
	if found.alarm {
		found.reason = reason.Of(reason.ReachUneven)
		for _, arm := range contacted {
			reached := reason.ArmFigure{Arm: r.protocol.Actions[arm], Found: sent[arm] / max(assigned[arm], 1)}
			found.reason.Arms = append(found.reason.Arms, reached)
		}
	}
	return found
}

// mistiming finds how the log's times disagree with the plan, if they do.
func (r *reading) mistiming() []reason.Reason {
	switch {
	case r.Log == nil || r.Log.FirstSent == nil:
	case r.Log.SentEarly > 0:
		return []reason.Reason{reason.With(reason.SentEarly, reason.Figures{Count: r.Log.SentEarly, From: r.Log.FirstSent})}
	case estimate.Share(r.Log.SentLate, r.everyone().Total.Sent) > 1-leastSent:
		return []reason.Reason{reason.With(reason.SentLate, reason.Figures{Count: r.Log.SentLate, From: r.Log.FirstSent})}
	}
	return nil
}

// contamination looks for customers who were sent what their arm should not get.
func (r *reading) contamination() Check {
	const tolerated = 0.01
	check := Check{Name: ContaminationCheck}
	if !r.HasSends && (r.Log == nil || !r.Log.OnlyStrays) {
		return check.conclude(NotChecked, nil, reason.Of(reason.NoSendLog))
	}
	var total estimate.Cell
	var worst reason.ArmFigure
	var worstSegment string
	var some, many []string
	for segment, planned := range r.protocol.Segments {
		highest := 0.0
		for arm, cell := range r.standing(segment) {
			total.Merge(&cell)
			rate := estimate.Share(cell.Contaminated, cell.Assigned)
			highest = max(highest, rate)
			if rate > worst.Found {
				worst, worstSegment = reason.ArmFigure{Arm: r.protocol.Actions[arm], Found: rate}, planned.Name
			}
		}
		if highest > 0 {
			some = append(some, planned.Name)
		}
		if highest > tolerated {
			many = append(many, planned.Name)
		}
	}

	figures := reason.Figures{Count: total.Contaminated, Segments: []string{worstSegment}, Arms: []reason.ArmFigure{worst}}
	switch {
	case many != nil:
		return check.conclude(Fail, many, reason.With(reason.Contaminated, figures))
	case some != nil:
		return check.conclude(Warn, some, reason.With(reason.Contaminated, figures))
	case r.namesOnlyOtherCampaigns():
		return check.conclude(NotChecked, nil, r.otherCampaigns())
	case total.Named > 0:
		return check.conclude(Pass, nil, reason.Of(reason.Uncontaminated))
	case slices.ContainsFunc(r.protocol.ArmsInUse(), r.protocol.Silent) && total.Sent > 0:
		return check.conclude(Pass, nil, reason.Of(reason.HoldoutUntouched))
	default:
		return check.conclude(NotChecked, nil, reason.Of(reason.CampaignsUnnamed))
	}
}
