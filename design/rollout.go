package design

import "time"

// RollOut returns the protocol that serves each segment its action, but keeps a share of it on the control, so that the lift
// can be measured again. Segments with no action, or the control's, are left out and get what the control does.
func (p *Protocol) RollOut(actions map[string]Action, comparisonShare float64) *Protocol {
	r := p.Clone()
	r.Parent, r.Method, r.Assigner, r.Waves = p, LatestMethod, Hashed, Waves{Count: 1}
	// The groups have been treated differently since the roll-out began, so adjusting for their past would remove part of the lift.
	r.Adjust, r.Covariates = false, nil
	tested := r.Segments
	r.Segments = nil
	for _, s := range tested {
		served := p.ArmNamed(actions[s.Name])
		if served == NoArm || served == p.Control {
			r.Untested = append(r.Untested, s.Name)
			continue
		}
		for i := range s.Arms {
			s.Arms[i].Role, s.Arms[i].Share, s.Arms[i].ExpectedLift = Unused, 0, 0
		}
		s.Arms[served].Role, s.Arms[served].Share = Variant, 1-comparisonShare
		s.Arms[p.Control].Role, s.Arms[p.Control].Share = Control, comparisonShare
		r.Segments = append(r.Segments, SegmentProtocol{Name: s.Name, Margin: s.Margin, MarginRate: s.MarginRate, Arms: s.Arms})
	}
	r.Contrasts, r.Metrics = r.listContrasts(), r.listMetrics(p.Metric())
	return r
}

// Over returns the protocol that measures a roll-out over a period, in which its campaigns went out that many times.
// If the metric needs equal arms, they are: the larger must then be thinned to match.
func (p *Protocol) Over(period Period, sends int) *Protocol {
	r := p.Clone()
	r.Sends, r.SendAt, r.Window = max(sends, 1), period.Start, Span{Clock: period.End.Sub(period.Start)}
	days := Span{Days: int((r.Window.Clock + 12*time.Hour) / (24 * time.Hour))}
	if days.After(period.Start.In(r.Location())).Equal(period.End) {
		r.Window = days
	}
	if p.Metric().Traits().NeedsEqualArms {
		for _, s := range r.Segments {
			s.Arms[s.Variants()[0]].Share = s.Arms[r.Control].Share
		}
	}
	return r
}

// CountingEveryOrder has a period with several sends, or one longer than the test's window, count each order of a customer.
// Counting only whether they bought would charge for every send and credit at most one purchase.
func (p *Protocol) CountingEveryOrder() *Protocol {
	counting := *p
	asTested := p.Sends <= 1 && !p.Period().End.After(p.Parent.Window.After(p.SendAt.In(p.Location())).AddDate(0, 0, 1))
	if p.Metric().Traits().Unit == YesOrNo && !asTested {
		counting.Metrics = p.listMetrics(Orders)
	}
	return &counting
}
