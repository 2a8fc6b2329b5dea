package analysis

import (
	"cmp"
	"slices"
	"time"

	"seglift/analysis/reason"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// Status says how far a readout can be relied on.
type Status string

const (
	Waiting Status = "waiting" // no window has ended: health checks only
	Interim Status = "interim" // a look of a plan with waves, after which some segment goes on
	Final   Status = "final"
	Invalid Status = "invalid" // a check failed
)

// Readout is the result of a test. It holds all that a report needs, and survives a trip through JSON.
// It gives its reasons as codes and figures; every Message and Reason is empty until a report words them.
type Readout struct {
	Status Status `json:"status"`
	// Decision sums up the segments' verdicts. It and Pooled are nil while waiting.
	Decision *Decision       `json:"decision"`
	Checks   []Check         `json:"checks"`
	Pooled   *Comparison     `json:"pooled"`
	Segments []Segment       `json:"segments"`
	Warnings []reason.Reason `json:"warnings"`

	// WindowStart is the first send, and WindowEnd the end of the last wave's window.
	WindowStart time.Time `json:"window_start"`
	WindowEnd   time.Time `json:"window_end"`
	// NextLook is when a waiting or interim readout will next have more to say.
	NextLook *time.Time `json:"next_look"`
	// Events tells how many events were counted, and why the others were not. It is nil without an event log.
	Events *table.Report `json:"events"`

	// Plan is the test's, also when its roll-out is measured. Method is the version of the rules that were applied.
	Plan   *design.Plan  `json:"plan"`
	Method design.Method `json:"method"`
	// Remeasured marks a later period of a roll-out.
	Remeasured bool `json:"remeasured,omitempty"`
	// EveryOrder says that the lift is in orders for each customer, although the plan compares conversions.
	EveryOrder bool `json:"every_order,omitempty"`
	// RolloutChanges are what people decided about the test's roll-out, against the rule or later. They change no figure.
	RolloutChanges []randomize.Change `json:"rollout_changes,omitempty"`
	// Source says how an imported test's file was read. It is never stored with the readout.
	Source *Source `json:"source,omitempty"`
	// Sends is how many sends the costs are those of. A test with one leaves it out.
	Sends int `json:"sends,omitempty"`
	Conditions
}

// Conditions are what a readout depends on, or reports, besides the protocol and the data.
// Only Now is required. [NewReadout] gives the same readout again from the same three.
type Conditions struct {
	Now time.Time `json:"read_at"`
	// ConfirmComplete is the user's word that no outcomes are missing.
	ConfirmComplete bool `json:"confirm_complete"`
	// Stopped holds, for each segment that was stopped early, how many waves it was sent.
	// Its later waves never count, even if late events unsettle the look at which it stopped.
	Stopped map[string]int `json:"stopped,omitempty"`
	// BuildsOn holds the earlier tests that inform the bets. See [Conditions.BuildOn].
	BuildsOn []EarlierTest `json:"builds_on,omitempty"`

	Fingerprint string `json:"fingerprint,omitempty"`
	// Retrospective is why the test carries that label, or empty if it does not.
	Retrospective string             `json:"retrospective,omitempty"`
	Amendments    []design.Amendment `json:"amendments,omitempty"`
	Predecessors  []Predecessor      `json:"cancelled_predecessors,omitempty"`
	// SupersededBy is the latest revision, if this is an earlier one. It is never stored.
	SupersededBy int `json:"superseded_by,omitempty"`
	// Revision is 0 until the test is closed, 1 for the readout stored then, and higher after late events.
	Revision int        `json:"revision,omitempty"`
	ClosedAt *time.Time `json:"closed_at,omitempty"`
}

// Predecessor is an earlier test on the same frozen segments that was cancelled.
type Predecessor struct {
	Name        string    `json:"name"`
	CancelledAt time.Time `json:"cancelled_at"`
	Reason      string    `json:"reason"`
	Sent        bool      `json:"sent"`
}

// Decision is what to do, over all segments.
type Decision struct {
	// Winners are the segments in which a variant has the verdict roll_out and silence does not beat it.
	// Customers are their eligible customers.
	Winners   []string `json:"winners"`
	Customers int      `json:"customers"`
	// Profit is what tailoring to the winners adds per send, or nil without winners. Its ends are
	// the sums of theirs: those intervals hold together, so picking the winners cannot spoil it.
	Profit *Interval `json:"profit"`
	// Silenced are the segments in which sending nothing is shown to earn more than the generic campaign, or the winner.
	Silenced []string `json:"silenced,omitempty"`

	// Rule is the one that chose the segments' actions. All of the above is what is proven, under either.
	Rule design.Rule `json:"rule,omitempty"`
	// BetProfit is what the best bets are expected to add, as Profit counts it.
	BetProfit float64 `json:"bet_profit,omitempty"`
}

// Interval is an estimate with its confidence interval.
type Interval struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// Segment is one segment's part of a readout.
type Segment struct {
	Name        string `json:"name"`
	Exploratory bool   `json:"exploratory"`
	// Arms holds the segment's arms. After a look it counts the waves up to that look.
	Arms map[design.Action]Arm `json:"arms"`
	// Comparison is nil while waiting.
	*Comparison

	// Action is what the plan's rule says to send, and Proven what the rule "proven" says.
	// Readouts of the first method, and those of a roll-out, choose no actions.
	Action design.Action `json:"action,omitempty"`
	Proven design.Action `json:"proven,omitempty"`
	// Silence is what sending nothing earns for each customer over the best proven campaign. It is nil unless there is
	// a holdout beside a generic arm.
	Silence *Interval `json:"silence,omitempty"`
	// BestBet is the one of Bets that is expected to earn most. A segment whose figures cannot be trusted has neither.
	BestBet design.Action `json:"best_bet,omitempty"`
	Bets    []Bet         `json:"bets,omitempty"`
}

// ProvenAction is a segment's action under the rule "proven", also in a readout that chose none.
func (r *Readout) ProvenAction(s Segment) design.Action {
	if s.Proven == "" && r.Decision != nil && slices.Contains(r.Decision.Winners, s.Name) {
		return s.Leader()
	}
	return cmp.Or(s.Proven, r.Plan.Control())
}

// ChosenAction is a segment's action under the plan's rule.
func (r *Readout) ChosenAction(s Segment) design.Action { return cmp.Or(s.Action, r.ProvenAction(s)) }

// Actions returns the action of each segment that should get something other than the control.
func (r *Readout) Actions() map[string]design.Action {
	actions := map[string]design.Action{}
	for _, s := range r.Segments {
		if action := r.ChosenAction(s); action != r.Plan.Control() {
			actions[s.Name] = action
		}
	}
	return actions
}

// Arm counts one arm of one segment.
type Arm struct {
	Assigned   int  `json:"assigned"`
	Households int  `json:"households,omitempty"`
	Sent       *int `json:"sent,omitempty"` // nil without a send log
	// The rest are nil while waiting.
	Converted *int     `json:"converted,omitempty"`
	Rate      *float64 `json:"rate,omitempty"`
	Revenue   *float64 `json:"revenue,omitempty"` // net of refunds; nil without order values
}

// Difference is one arm's mean minus another's: a rate, or money per customer under the profit metric.
// Its numbers are nil when an arm is empty.
type Difference struct {
	Treated *float64 `json:"treated"` // the first arm's mean
	Control *float64 `json:"control"` // the second arm's
	Lift    *float64 `json:"lift"`
	// RelativeLift is Lift over the size of Control, so its sign is the lift's. It is nil when Control is 0.
	RelativeLift *float64 `json:"relative_lift"`
	SE           *float64 `json:"se"`
	Low          *float64 `json:"low"`
	High         *float64 `json:"high"`
	Z            *float64 `json:"z"`
	P            *float64 `json:"p"` // two-sided, unadjusted
	// Level is the interval's error rate, and Bound its half-width in standard errors.
	Level float64 `json:"level"`
	Bound float64 `json:"bound"`
	// SmallCount says that the small-count rule gave SE, the interval, Z and P.
	SmallCount bool `json:"small_count"`
}

// Result is one variant against the control, on the plan's metric, in one segment or pooled.
type Result struct {
	Name design.Action `json:"name"`
	Comparison
}

// Comparison is the figures and the verdict of a [Result]. A segment has those of its most profitable variant, and so has the pool.
type Comparison struct {
	Verdict design.Verdict `json:"verdict"`
	// Ground is why the verdict is what it is, and Reason its sentence. Notes must be read beside it.
	Ground reason.Reason   `json:"ground,omitzero"`
	Reason string          `json:"reason"`
	Notes  []reason.Reason `json:"notes"`

	Difference
	// PAdjusted is P times the number of verdicts that share alpha. It is nil with waves, where Bound decides.
	PAdjusted *float64 `json:"p_adjusted"`
	// BreakEvenLift is the lift at which profit is zero, at the control's observed rate.
	// It is 0 under the profit metric, whose lift is already net of costs.
	BreakEvenLift float64 `json:"break_even_lift"`

	// Customers is the number eligible, and Weight their share of all segments'.
	Customers int     `json:"customers"`
	Weight    float64 `json:"weight"`
	// Margin is the assumed margin per conversion, or under the profit metric the margin rate.
	// It is nil for pooled segments whose margins differ.
	Margin *float64 `json:"margin"`
	// Profit is what the variant adds per customer. Its interval decides the verdict.
	// TotalProfit is that for all eligible customers, per send.
	Profit      *Interval `json:"profit"`
	TotalProfit *Interval `json:"total_profit"`

	// Unadjusted is set when regression adjustment gave the figures above.
	Unadjusted *Difference `json:"unadjusted,omitempty"`
	// PerArmToSettle is set on an inconclusive result: the variant's arm in a new test that
	// would settle it with the plan's power, if the observed profit is the true one.
	PerArmToSettle *int `json:"per_arm_to_settle,omitempty"`
	// Overstated marks a win that the test had little power to find. Notes explains it.
	Overstated bool `json:"overstated"`

	Guardrails []Guardrail `json:"guardrails"`
	Others     []Contrast  `json:"other_comparisons"`
	// Beside makes the same comparison on the metrics that do not decide, where the data allows.
	Beside []Beside `json:"other_metrics,omitempty"`

	// Looks lists the looks so far of a plan with waves; the figures above are the last one's.
	// Continues says that the next wave is still needed.
	Looks     []Look `json:"looks,omitempty"`
	Continues bool   `json:"continues,omitempty"`

	// For a segment or the pool, Variant says whose figures these are, and Variants has each one's. The first method sets neither.
	Variant  design.Action `json:"variant,omitempty"`
	Variants []Result      `json:"variants,omitempty"`
}

// Leader names the variant whose figures a segment or the pool has.
func (c *Comparison) Leader() design.Action { return cmp.Or(c.Variant, design.Tailored) }

// NotesOnAction returns the notes that a segment has beyond those of its leading variant. They concern its action.
func (c *Comparison) NotesOnAction() []reason.Reason {
	for _, variant := range c.Variants {
		if variant.Name == c.Variant {
			return c.Notes[min(len(variant.Notes), len(c.Notes)):]
		}
	}
	return nil
}

// Guardrail compares the share of customers with an unwanted event, the variant's less the control's.
// Its status is [Fail] when breached, and [Warn] when it would be at the plan's plain alpha.
type Guardrail struct {
	Event     string      `json:"event"`
	Status    CheckStatus `json:"status"`
	Tolerance float64     `json:"tolerance"`
	Difference
}

// Contrast is a comparison that informs and does not decide: a campaign against the holdout,
// or tailored against mismatched.
type Contrast struct {
	Arm     design.Action `json:"arm"`
	Against design.Action `json:"against"`
	Difference
}

// Look is the comparison as it stood after one wave.
type Look struct {
	Wave    int            `json:"wave"` // from 1
	At      time.Time      `json:"at"`
	Verdict design.Verdict `json:"verdict"`
	Difference
}
