package analysis

import (
	"slices"
	"time"

	"seglift/analysis/estimate"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/design"
	"seglift/design/bet"
)

// EarlierTest is the evidence that a finished test lends to the bets of a later one. It changes no verdict.
type EarlierTest struct {
	Name        string          `json:"name"`
	SendAt      time.Time       `json:"send_at"`
	Fingerprint string          `json:"fingerprint,omitempty"`
	Effects     []EarlierEffect `json:"effects"`
}

// EarlierEffect is what an action did in a segment, over the control, before the costs that each customer brings.
type EarlierEffect struct {
	Segment string        `json:"segment"`
	Action  design.Action `json:"action"`
	Lift    float64       `json:"lift"`
	SE      float64       `json:"se"`
}

func (t *EarlierTest) effect(segment string, action design.Action) bet.Effect {
	for _, e := range t.Effects {
		if e.Segment == segment && e.Action == action {
			return bet.Effect{Mean: e.Lift, Own: e.SE * e.SE}
		}
	}
	return bet.Effect{}
}

// BuildOn adds an earlier test's readout to the conditions under which a protocol is read. Segments and actions match by name.
// Only that test's own data count, and not those of the tests that it built on.
func (c *Conditions) BuildOn(p *design.Protocol, earlier *Readout) error {
	if earlier.Plan == nil {
		return problem.Invalid.Errorf("this is not a readout; give the JSON readout of the earlier test")
	}
	test := EarlierTest{Name: earlier.Plan.Name, SendAt: earlier.WindowStart, Fingerprint: earlier.Fingerprint}
	if err := checkEarlier(p, earlier); err != nil {
		return err
	}
	if slices.ContainsFunc(c.BuildsOn, func(other EarlierTest) bool { return other.Name == test.Name && other.SendAt.Equal(test.SendAt) }) {
		return problem.Invalid.Errorf("%q is given twice, which would count its customers twice; keep its latest readout", test.Name)
	}
	then := earlier.Plan.Protocol()
	for _, s := range earlier.Segments {
		now := p.SegmentIndex(s.Name)
		for _, e := range effectsOf(then, s) {
			if now >= 0 && p.Segments[now].Uses(p.ArmNamed(e.Action)) {
				test.Effects = append(test.Effects, e)
			}
		}
	}
	if test.Effects == nil {
		return problem.Invalid.Errorf("%q has no segment and variant with the names that this plan has, so it says nothing here; "+
			"give a test of the same campaigns on the same segments", test.Name)
	}
	c.BuildsOn = append(c.BuildsOn, test)
	return nil
}

func checkEarlier(p *design.Protocol, earlier *Readout) error {
	plan := earlier.Plan
	refuse := func(format string, args ...any) error {
		return problem.Invalid.Errorf("%q "+format, append([]any{plan.Name}, args...)...)
	}
	switch {
	case earlier.Status == Invalid:
		return refuse("failed a health check, so its figures cannot be trusted; leave it out")
	case earlier.Status != Final:
		return refuse("had not ended when this readout was made; give its final readout")
	case earlier.Remeasured:
		return refuse("is measured here as a roll-out, whose periods share their customers; give the readout of the test")
	case !earlier.WindowStart.Before(p.SendAt):
		return refuse("was sent on %s, which is not before this test; give an earlier one",
			human.Time(earlier.WindowStart.In(p.Location())))
	case plan.Metric != p.Metric() || plan.Event != p.Event:
		return refuse("measured %s from %q events, and this test measures %s from %q events; leave it out",
			plan.Metric, plan.Event, p.Metric(), p.Event)
	case p.Metric().InMoney() && plan.Currency != p.Currency:
		return refuse("counts in %s, and this test in %s; leave it out", plan.Currency, p.Currency)
	case plan.Control() != p.Actions[p.Control]:
		return refuse("compared with its %s arm, and this test compares with its %s arm; leave it out",
			plan.Control(), p.Actions[p.Control])
	}
	return nil
}

// effectsOf reads the effects of a segment's variants, and of silence, from its readout.
func effectsOf(p *design.Protocol, s Segment) (effects []EarlierEffect) {
	segment := p.SegmentIndex(s.Name)
	if segment < 0 || s.Comparison == nil {
		return nil
	}
	add := func(action design.Action, d Difference, sign float64) {
		if arm := p.ArmNamed(action); arm != design.NoArm && d.Lift != nil && d.SE != nil && *d.SE > 0 {
			costs := estimate.MeasureOf(p.Metrics[0]).Deducted(p.Economics(segment, arm, s.Customers))
			effects = append(effects, EarlierEffect{s.Name, action, *d.Lift*sign + costs, *d.SE})
		}
	}
	if s.Variants == nil { // a readout of the first method
		add(s.Leader(), s.Difference, 1)
	}
	for _, variant := range s.Variants {
		add(variant.Name, variant.Difference, 1)
	}
	for _, other := range s.Others {
		if other.Arm == p.Actions[p.Control] && other.Against.IsSilence() {
			add(other.Against, other.Difference, -1)
		}
	}
	return effects
}
