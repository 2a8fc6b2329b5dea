// Package design holds the plan of an experiment and everything that follows from it
// before there is any data: windows, levels, break-even lifts, and the decision rule that
// the readout later applies. Package forecast sizes it.
//
// Read a plan with [Load] or [Parse], or fill in [Defaults] and call [Plan.Validate].
// A valid plan compiles to a [Protocol], from which everything else works. Rates and lifts are fractions throughout.
package design

import (
	"slices"
	"time"
)

// Plan is every parameter of an experiment that its analysis will use.
//
// Its JSON form is what [Plan.Fingerprint] hashes. So that stored fingerprints stay
// true, fields keep their order and tags, and a new field is omitted at its zero
// value, which must mean what plans meant before the field existed.
type Plan struct {
	// Version is that of the plan format.
	Version    int    `json:"version"`
	Name       string `json:"name"`
	Hypothesis string `json:"hypothesis,omitzero"`
	Metric     Metric `json:"metric"`
	// Event names the events that are conversions.
	Event string `json:"event"`
	// SendAt is the earliest send.
	SendAt   time.Time `json:"send_at,omitzero"`
	Window   Span      `json:"window,omitzero"`
	TimeZone string    `json:"time_zone"`
	Alpha    float64   `json:"alpha" plan:"rate"`
	Power    float64   `json:"power" plan:"rate"`

	// Currency is an ISO 4217 code.
	Currency string `json:"currency"`
	// Margin is earned per conversion. Under the [Profit] metric it is the expected one, for sizing.
	Margin float64 `json:"margin"`
	// MarginRate is the share of an order's value that is margin, for the [Profit] metric.
	MarginRate float64 `json:"margin_rate,omitzero" plan:"rate"`
	// SpendSpread is the standard deviation of a buyer's spend over its mean. It sizes a [Profit] test.
	SpendSpread float64 `json:"spend_spread"`
	// ExtraCost is what tailoring adds to the cost of contacting one customer.
	ExtraCost float64 `json:"extra_cost"`
	// OfferCost is paid on every tailored conversion, as a coupon is.
	OfferCost float64 `json:"offer_cost,omitzero"`
	// PlannedSends is how many sends a segment's fixed cost is spread over.
	PlannedSends int `json:"planned_sends"`

	Arms            Shares      `json:"arms"`
	GenericCampaign string      `json:"generic_campaign"`
	Guardrails      []Guardrail `json:"guardrails"`
	// Adjust asks for regression adjustment on pre-period conversion and spend.
	Adjust bool `json:"adjust,omitzero"`
	// AdjustGain is the share of the variance of conversion that adjustment is expected to remove. It sizes the test.
	AdjustGain float64 `json:"adjust_gain,omitzero" plan:"rate"`

	// Household names the column of household ids. With one, households are randomized whole.
	Household string `json:"household,omitzero"`
	// HouseholdSize is that of the average customer's household. It sizes the test when no customers are at hand to count.
	HouseholdSize float64 `json:"household_size"`
	// HouseholdCorrelation is that of conversion between members of a household. It sizes the test.
	HouseholdCorrelation float64 `json:"household_correlation"`

	Waves    Waves     `json:"waves"`
	Segments []Segment `json:"segments"`
	// Untested names the segments that are left out on purpose, and get the generic campaign as usual.
	Untested []string `json:"untested,omitempty"`

	// Variants take the place of the one tailored campaign.
	Variants []Offer `json:"variants,omitempty"`
	// GenericCost is what the generic campaign costs for each customer, and so what sending nothing saves.
	GenericCost float64 `json:"generic_cost,omitzero"`
	// Sends is how often the campaigns go out within the window. Zero means once.
	Sends int `json:"sends,omitzero"`
	// Rule chooses each segment's action. Empty means [Proven].
	Rule Rule `json:"rule,omitzero"`

	// Covariates name columns that were known before the send. The deciding metric is adjusted for them.
	Covariates []string `json:"covariates,omitempty"`
	// SpendCap is the most of one customer's revenue in the window that counts. Zero means all of it.
	SpendCap float64 `json:"spend_cap,omitzero"`

	// Trigger is nil unless customers enter one by one.
	Trigger *Trigger `json:"trigger,omitzero"`

	// Slot names the recurring message that the test takes over. Empty means [DefaultSlot].
	Slot string `json:"slot,omitzero"`
	// BuildsOn names the earlier tests whose evidence informs the bets. The service knows them by their ids.
	BuildsOn []string `json:"builds_on,omitempty"`
}

// Offer is a variant as a plan states it. What it leaves out is the segment's, or else the plan's.
type Offer struct {
	Name Action `json:"name"`
	// Campaign names what is sent. By default it is the variant's name.
	Campaign             string   `json:"campaign,omitzero"`
	ExtraCost            *float64 `json:"extra_cost,omitzero"`
	OfferCost            *float64 `json:"offer_cost,omitzero"`
	FixedCost            *float64 `json:"fixed_cost,omitzero"`
	ExpectedLift         *float64 `json:"expected_lift,omitzero" plan:"rate"`
	ExpectedRelativeLift *float64 `json:"expected_relative_lift,omitzero" plan:"rate"`
}

// Segment is the part of a plan that concerns one segment.
type Segment struct {
	Name string `json:"name"`
	// Baseline is the expected rate of the control. Zero means not given, which only sizing refuses.
	Baseline     float64 `json:"baseline,omitzero" plan:"rate"`
	ExpectedLift float64 `json:"expected_lift,omitzero" plan:"rate"`
	// PerArm is the number of customers in the arm of the first variant. Zero enrols the whole segment.
	PerArm int `json:"per_arm,omitzero"`
	// Size is the number of eligible customers, or zero if unknown. See [Plan.WithSizes].
	Size int `json:"size,omitzero"`
	// Exploratory segments get no decision, and do not make the others' intervals wider.
	Exploratory bool `json:"exploratory,omitzero"`

	// These four replace the plan's when they are set.
	Margin     *float64 `json:"margin,omitzero"`
	MarginRate *float64 `json:"margin_rate,omitzero" plan:"rate"`
	ExtraCost  *float64 `json:"extra_cost,omitzero"`
	OfferCost  *float64 `json:"offer_cost,omitzero"`
	// FixedCost is paid once, as for the creative.
	FixedCost float64 `json:"fixed_cost,omitzero"`

	// Campaign names the tailored campaign. By default it is the segment's name.
	Campaign string `json:"campaign,omitzero"`
	// Mismatched names the segment whose campaign this segment's mismatched arm is sent.
	// By default it is the next one in the plan that has another campaign.
	Mismatched string `json:"mismatched,omitzero"`

	// ExpectedRelativeLift states the expected lift as a share of the baseline.
	ExpectedRelativeLift float64 `json:"expected_relative_lift,omitzero" plan:"rate"`
	// These two replace the plan's when they are set.
	Variants []Offer `json:"variants,omitempty"`
	Arms     *Shares `json:"arms,omitzero"`

	// EntriesPerDay is how many customers are expected to enter a triggered test each day. It sizes the test, in place of Size.
	EntriesPerDay float64 `json:"entries_per_day,omitzero"`
}

// Guardrail is an event that the tailored campaign must not make more common by more than the tolerance.
type Guardrail struct {
	Event     string  `json:"event"`
	Tolerance float64 `json:"tolerance" plan:"rate"`
}

// Waves splits the sample at random into equal parts, each with its own send and a look after its window.
type Waves struct {
	Count int `json:"count"`
	// Every is the time from one send to the next. By default it is the window.
	Every Span `json:"every,omitzero"`
}

// Rule is how a segment's action is chosen.
type Rule string

const (
	// Proven keeps the control unless another action is shown to earn more.
	Proven Rule = "proven"
	// BestBet takes the action that is expected to earn most.
	BestBet Rule = "best_bet"
)

// Limits of a plan.
const (
	MaxPlanBytes   = 512 << 10
	MaxSegments    = 1000
	MaxGuardrails  = 20
	MaxWaves       = 10
	MaxVariants    = 8
	MaxCovariates  = 30
	MaxBuildsOn    = 20
	MaxSpendSpread = 10
	MaxCount       = 1_000_000_000 // of customers, or of anything else
)

const formatVersion = 1

// noiseSegment holds the customers that a density-based method left in no group.
const noiseSegment = "noise"

// Defaults returns a plan that has every optional field at its default and no required one.
func Defaults() Plan {
	return Plan{
		Version:              formatVersion,
		Metric:               Conversion,
		Event:                "purchase",
		TimeZone:             "UTC",
		Alpha:                0.05,
		Power:                0.8,
		Currency:             "USD",
		SpendSpread:          1,
		PlannedSends:         1,
		Arms:                 Shares{Tailored: 45, Generic: 45, Holdout: 10},
		GenericCampaign:      "generic",
		Guardrails:           []Guardrail{{Event: "unsubscribe"}, {Event: "complaint"}},
		HouseholdSize:        2,
		HouseholdCorrelation: 0.3,
		Waves:                Waves{Count: 1},
	}
}

// Clone returns a copy that shares no memory with p.
func (p *Plan) Clone() *Plan {
	clone := *p
	clone.Guardrails = append([]Guardrail{}, p.Guardrails...)
	clone.Segments = append([]Segment{}, p.Segments...)
	clone.Untested, clone.Covariates = slices.Clone(p.Untested), slices.Clone(p.Covariates)
	clone.BuildsOn = slices.Clone(p.BuildsOn)
	clone.Arms, clone.Variants = p.Arms.clone(), cloneOffers(p.Variants)
	if p.Trigger != nil {
		clone.Trigger = new(*p.Trigger)
	}
	for i := range clone.Segments {
		s := &clone.Segments[i]
		unshare(&s.Margin, &s.MarginRate, &s.ExtraCost, &s.OfferCost)
		s.Variants = cloneOffers(s.Variants)
		if s.Arms != nil {
			s.Arms = new(s.Arms.clone())
		}
	}
	return &clone
}

func cloneOffers(offers []Offer) []Offer {
	offers = slices.Clone(offers)
	for i := range offers {
		v := &offers[i]
		unshare(&v.ExtraCost, &v.OfferCost, &v.FixedCost, &v.ExpectedLift, &v.ExpectedRelativeLift)
	}
	return offers
}

// unshare points each optional number that is set at a copy of itself.
func unshare(numbers ...**float64) {
	for _, number := range numbers {
		if *number != nil {
			*number = new(**number)
		}
	}
}

// WithSizes returns a copy that records each segment's eligible customers. Registration
// locks this copy, which fixes the pooling weights and the spread of fixed costs. A triggered test goes by its entrants instead.
func (p *Plan) WithSizes(eligible []int) *Plan {
	sized := p.Clone()
	for i, size := range eligible {
		sized.Segments[i].Size = size
	}
	return sized
}

// SegmentIndex returns the position of the named segment in p.Segments, or -1.
func (p *Plan) SegmentIndex(name string) int {
	for i := range p.Segments {
		if p.Segments[i].Name == name {
			return i
		}
	}
	return -1
}
