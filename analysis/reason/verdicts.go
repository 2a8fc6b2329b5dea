package reason

// The grounds of a verdict.
const (
	CheckFailed       = "check_failed"
	GuardrailBreached = "guardrail_breached" // Names: the events
	Exploratory       = "exploratory"
	Pays              = "pays"
	Loses             = "loses"

	// These leave a comparison inconclusive.
	EmptyArm           = "empty_arm"
	NoConversions      = "no_conversions"
	FewPooled          = "few_pooled"
	FewBuyers          = "few_buyers"
	LossWithoutRepeats = "loss_without_repeats"
	LossDiluted        = "loss_diluted"
	LiftNotShownToPay  = "lift_not_shown_to_pay"
	GainOrLoss         = "gain_or_loss"
)

// Notes on a comparison.
const (
	Overstated              = "overstated"
	GuardrailWarning        = "guardrail_warning"         // Names: the events
	GuardrailNotChecked     = "guardrail_not_checked"     // Names: the events
	PooledGuardrailBreached = "pooled_guardrail_breached" // Names: the events
	StoppedEarly            = "stopped_early"             // Count: the waves sent; Of: those planned
	SilenceWins             = "silence_wins"              // Names: the campaign that it beats
)

// Warnings on a readout as a whole.
const (
	Retrospective    = "retrospective"
	SeveralSends     = "several_sends"      // Count: the sends
	SizeTooSmall     = "size_too_small"     // Segments
	SmallCount       = "small_count"        // Segments
	SpendCapped      = "spend_capped"       // Count: customers; Value: what they spent beyond the cap
	NotAdjusted      = "not_adjusted"       // Segments
	SpendNotAdjusted = "spend_not_adjusted" // Segments
)
