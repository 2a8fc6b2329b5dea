package design

import "slices"

// Protocol is an experiment as the code runs it. A [Plan] is what people write and what is stored, and [Plan.Protocol]
// compiles it: defaults are settled, and arms, contrasts and metrics are lists. A protocol is shared, so nothing may change one.
type Protocol struct {
	// Plan is what was compiled. For a roll-out it is the plan of the test.
	Plan *Plan
	// Parent is the test that a roll-out follows, and nil for a test.
	Parent *Protocol
	Method Method

	Schedule
	// Sends is how often the campaigns go out within a window. Each time is charged.
	Sends int

	Assigner Assigner
	// Household names the column of household ids, if households are randomized whole.
	Household string
	Segments  []SegmentProtocol
	// Untested names the segments whose customers are in no arm. They are sent what the control is.
	Untested []string

	// Actions names the arms. An arm's number is its place here, in every segment's Arms, and in stored placements.
	Actions []Action
	// Control is the number of the arm that every variant is compared with.
	Control   int
	Contrasts []Contrast

	// Metrics are all that a readout reports. The first one decides. Event names the events that are conversions.
	Metrics    []MetricProtocol
	Event      string
	Guardrails []Guardrail
	Adjust     bool
	Covariates []string
	SpendCap   float64
	Alpha      float64
	Power      float64
	Rule       Rule
	Currency   string
}

// SegmentProtocol is one segment's part of a [Protocol]. Fields mean what they do in a plan's [Segment].
type SegmentProtocol struct {
	Name               string
	Baseline           float64
	PerArm, Size       int
	Exploratory        bool
	Margin, MarginRate float64
	// Arms has an entry for each of the protocol's actions, also for those that are [Unused] here.
	Arms []Arm
}

// Assigner is how customers get their arms.
type Assigner uint8

const (
	Ranked Assigner = iota // all at once, in exactly the planned shares
	Hashed                 // each by a draw of their own, so that others can join later
	Given                  // elsewhere
)

// Contrast is one arm less another, by their numbers. It is made in each segment that uses both.
type Contrast struct {
	Arm, Against int
	// Decides marks a variant against the control, which gets a verdict. The other contrasts inform.
	Decides bool
}

// Variants returns the numbers of a segment's variants.
func (s *SegmentProtocol) Variants() []int {
	return s.armsWhere(func(a Arm) bool { return a.Role == Variant })
}

// Deciding returns the numbers of a segment's variants and its control.
func (s *SegmentProtocol) Deciding() []int {
	return s.armsWhere(func(a Arm) bool { return a.Role == Variant || a.Role == Control })
}

// ArmsInUse returns the numbers of the arms that have a share of a segment.
func (s *SegmentProtocol) ArmsInUse() []int {
	return s.armsWhere(func(a Arm) bool { return a.Role != Unused })
}

func (s *SegmentProtocol) armsWhere(holds func(Arm) bool) (numbers []int) {
	for number, arm := range s.Arms {
		if holds(arm) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Uses reports whether an arm has a share of the segment. [NoArm] has none.
func (s *SegmentProtocol) Uses(arm int) bool { return arm != NoArm && s.Arms[arm].Role != Unused }

// Makes reports whether a contrast is made in the segment.
func (s *SegmentProtocol) Makes(c Contrast) bool { return s.Uses(c.Arm) && s.Uses(c.Against) }

// ArmsInUse returns the numbers of the arms that have a share of any segment.
func (p *Protocol) ArmsInUse() (numbers []int) {
	for arm := range p.Actions {
		if p.Uses(arm) {
			numbers = append(numbers, arm)
		}
	}
	return numbers
}

// ActionsInUse returns the names of those arms.
func (p *Protocol) ActionsInUse() (actions []Action) {
	for _, arm := range p.ArmsInUse() {
		actions = append(actions, p.Actions[arm])
	}
	return actions
}

// Uses reports whether an arm has a share of any segment.
func (p *Protocol) Uses(arm int) bool {
	return slices.ContainsFunc(p.Segments, func(s SegmentProtocol) bool { return s.Uses(arm) })
}

// HasVariants reports whether the plan names its variants, rather than testing the one tailored campaign.
func (p *Protocol) HasVariants() bool {
	return p.Actions[0] != Tailored || len(p.Actions) > 1+len(standingArms)
}

// ArmNamed returns the number of the arm with that action, or [NoArm].
func (p *Protocol) ArmNamed(action Action) int { return slices.Index(p.Actions, action) }

// Action returns the name of an arm, which is empty for [NoArm].
func (p *Protocol) Action(arm int) Action {
	if arm == NoArm {
		return ""
	}
	return p.Actions[arm]
}

// Silent reports whether an arm is the one that is sent nothing. [NoArm] is not.
func (p *Protocol) Silent(arm int) bool { return p.Action(arm).IsSilence() }

// Campaign names what an arm of a segment is sent, and is empty for silence. Customers in no arm get what the control does.
func (p *Protocol) Campaign(segment, arm int) string {
	switch {
	case arm != NoArm:
		return p.Segments[segment].Arms[arm].Campaign
	case p.Silent(p.Control):
		return ""
	default:
		return p.Plan.GenericCampaign
	}
}

// Campaigns lists every campaign that is sent, the generic one first.
func (p *Protocol) Campaigns() (campaigns []string) {
	add := func(campaign string) {
		if campaign != "" && !slices.Contains(campaigns, campaign) {
			campaigns = append(campaigns, campaign)
		}
	}
	add(p.Campaign(-1, NoArm))
	for segment := range p.Segments {
		for _, arm := range p.Segments[segment].Variants() {
			add(p.Campaign(segment, arm))
		}
	}
	return campaigns
}

// SegmentIndex returns the position of the named segment in p.Segments, or -1.
func (p *Protocol) SegmentIndex(name string) int {
	return slices.IndexFunc(p.Segments, func(s SegmentProtocol) bool { return s.Name == name })
}

// LeavesOut reports whether the named segment is untested on purpose.
func (p *Protocol) LeavesOut(name string) bool {
	return slices.Contains(p.Untested, name) || name == noiseSegment && p.SegmentIndex(name) < 0
}

// Clone returns a copy whose fields, segments and arms may be changed.
func (p *Protocol) Clone() *Protocol {
	clone := *p
	clone.Untested, clone.Segments = slices.Clone(p.Untested), slices.Clone(p.Segments)
	for i := range clone.Segments {
		clone.Segments[i].Arms = slices.Clone(p.Segments[i].Arms)
	}
	return &clone
}

// Adjusts reports whether the deciding metric is adjusted for anything.
func (p *Protocol) Adjusts() bool { return p.Adjust || len(p.Covariates) > 0 }

// IsRollout reports whether the protocol follows a test, rather than being one.
func (p *Protocol) IsRollout() bool { return p.Parent != nil }

// WithMethod returns a copy that follows another version of the method than the latest.
func (p *Protocol) WithMethod(m Method) *Protocol {
	versioned := *p
	versioned.Method = m
	versioned.Metrics = versioned.listMetrics(p.Metric())
	return &versioned
}

// WithSizes returns a copy that knows each segment's eligible customers.
func (p *Protocol) WithSizes(eligible []int) *Protocol {
	sized := p.Clone()
	for i, size := range eligible {
		sized.Segments[i].Size = size
	}
	return sized
}
