package reason

// Where a test of the arms raises an alarm, Segments holds the first segment that raised it,
// or none if it took all of them together.

// Findings of the check of the sample ratio.
const (
	SizesAsPlanned     = "sizes_as_planned"
	SizesOff           = "sizes_off"            // Segments; Arms: units found and expected
	RolloutSharesOff   = "rollout_shares_off"   // Segments; Arms: units found and expected
	SegmentsAbsent     = "segments_absent"      // Segments
	SegmentsUnserved   = "segments_unserved"    // Segments
	EntriesUneven      = "entries_uneven"       // Segments; Arms: units found and expected
	NobodyEntered      = "nobody_entered"       // Names: the trigger
	SegmentsNotEntered = "segments_not_entered" // Segments
)

// Findings of the check of the outcomes.
const (
	WindowOpen           = "window_open"
	EventsReachEnd       = "events_reach_end"
	ConfirmedComplete    = "confirmed_complete"
	NoTimes              = "no_times"
	EventsStopEarly      = "events_stop_early"      // From: the latest event, if any; To: the window's end
	IDsMangled           = "ids_mangled"            // Count: events
	ValuesMissing        = "values_missing"         // Count: customers
	RefundsUnpriced      = "refunds_unpriced"       // Count: refunds
	OrdersDoubled        = "orders_doubled"         // Count: orders; From, To: their first and last day
	AmountsUncorrected   = "amounts_uncorrected"    // the same
	DaysEven             = "days_even"              // Names: the weekdays taken to be closed
	DaysMissing          = "days_missing"           // From, To: the first and last day; Count: their buyers; Value: those expected
	DaysQuiet            = "days_quiet"             // the same, of a run as short as a holiday
	ConversionsStopEarly = "conversions_stop_early" // From: the last conversion, if any; To: the window's end
	EndUnproven          = "end_unproven"           // From: the latest event; To: the window's end
	IDsOfAnotherForm     = "ids_of_another_form"    // Count, Of: conversions; Names: the forms
	MatchRateFell        = "match_rate_fell"        // Count, Of: the conversions matched; Value: the share before the send
	AmountsUnconverted   = "amounts_unconverted"    // Count: orders; Names: currencies
	AmountsLeftOut       = "amounts_left_out"       // a warning; the same
	NobodyConverted      = "nobody_converted"
	BelowBaseline        = "below_baseline"         // Segments
	ConversionsCoverPart = "conversions_cover_part" // a warning; From, To: the first and last conversion
)

// Findings of the checks of delivery and contamination.
const (
	NoSendLog        = "no_send_log"
	ReachedAlike     = "reached_alike"
	ReachUneven      = "reach_uneven"      // Segments; Arms: the shares sent to
	NothingSent      = "nothing_sent"      // Segments
	ReachDiluted     = "reach_diluted"     // Segments
	CampaignsUnknown = "campaigns_unknown" // Names: campaigns
	SentEarly        = "sent_early"        // Count: customers; From: the first send
	SentTooOften     = "sent_too_often"    // Count: customers; Value: the most sends that any got; Of: the plan's
	SentLate         = "sent_late"         // Count: customers; From: the first send

	Contaminated     = "contaminated" // Count: customers; Segments, Arms: the worst arm, and its share
	Uncontaminated   = "uncontaminated"
	HoldoutUntouched = "holdout_untouched"
	CampaignsUnnamed = "campaigns_unnamed"
)

// Findings of the check of balance.
const (
	Balanced             = "balanced"
	PastTreated          = "past_treated"
	PastUnknown          = "past_unknown"
	TooFewToCompare      = "too_few_to_compare"
	ConversionImbalanced = "conversion_imbalanced" // Segments; Arms: one arm's rate, then the generic arm's; Value: standardized difference
	SpendImbalanced      = "spend_imbalanced"      // the same, of spend
)
