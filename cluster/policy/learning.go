package policy

// Learning says what a policy is worth. Money is for each customer and send, over all customers.
// The fields are optional in a schema because only a learnt segmentation's result has them.
type Learning struct {
	Test        string `json:"test" required:"false"` // its name
	Currency    string `json:"currency" required:"false"`
	Customers   int    `json:"learnt_from" required:"false"`
	Conversions int    `json:"conversions" required:"false"`
	Control     string `json:"control" required:"false"`
	BestForAll  string `json:"best_for_all" required:"false"` // the action to take if everyone must get the same

	// Gain is over giving everyone the control. Both gains are measured on customers that the learning did not see.
	Gain               Estimate `json:"gain" required:"false"`
	GainOverBestForAll Estimate `json:"gain_over_best_for_all" required:"false"`
	Finding            Finding  `json:"finding" required:"false"`

	// OfferShare of the customers get an offer, and Spend is what the actions cost beyond the control.
	OfferShare float64 `json:"offer_share" required:"false"`
	Spend      float64 `json:"spend" required:"false"`
	Limited    bool    `json:"limited" required:"false"` // a budget or a cap on contacts held the offers back

	Curve      []CurvePoint `json:"gain_curve" required:"false"`
	Importance []Importance `json:"importance" required:"false"` // the most important first
}

// Finding is what the gain over the best single action shows.
type Finding string

const (
	Pays        Finding = "pays"         // the whole interval is above 0
	Promising   Finding = "promising"    // customers seem to differ, but the interval takes in 0
	AddsNothing Finding = "adds_nothing" // so there is one segment
	Rationed    Finding = "rationed"     // it adds nothing, but a limit forces a choice of customers
)

// Estimate is a figure with its 95% interval.
type Estimate struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// CurvePoint is the gain when the most promising Share of customers get their best offer, and the rest the control.
type CurvePoint struct {
	Share float64  `json:"share"`
	Gain  Estimate `json:"gain"`
}

// Importance is a feature's share of the differences in forecast profit between customers.
type Importance struct {
	Column string  `json:"column"`
	Share  float64 `json:"share"`
}
