package targeting

import (
	"errors"
	"math"
	"time"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/feature"
)

// Test is a finished, valid test: how its customers were randomized, what each arm costs, and what they did.
type Test struct {
	Name     string
	Currency string
	// Actions are what a segment may be given. The first is the control.
	Actions  []Action
	Segments []Segment
	// SentAt is the time of the first send. Dates count back from it, and none may be later.
	// If it is zero, as when customers enter one by one, they count back from the latest.
	SentAt time.Time

	// Warnings qualify the test, and are kept with the result.
	Warnings []problem.Warning

	// The rest hold an entry for each row of the customers' table.
	Segment   []int32 // an index into Segments
	Arm       []int8  // an index into Actions, or NoArm
	Converted []bool
	Revenue   []float64 // needed only where a segment has a MarginRate
	// Household is the same number for the members of a household, who were randomized together. It may be nil.
	Household []int32
}

// NoArm marks a customer who was not in the test, or in none of its actions. They get a segment all the same.
const NoArm = -1

// Action is what one arm of a test was sent.
type Action struct {
	Name string
	// Offer is false for the control and for sending nothing. Only offers count against a cap on contacts.
	Offer bool
}

// Segment is one of the test's own segments, within which customers were randomized. Money is for one send.
type Segment struct {
	// A customer earns Margin if they convert, and MarginRate times their revenue.
	Margin, MarginRate float64
	Arms               []Arm // by action
}

// Arm is one action in one segment.
type Arm struct {
	Chance    float64 // above 0, on the scale of the segment's other arms
	Cost      float64 // for each customer
	OfferCost float64 // for each conversion
}

// Config is a request to learn, the same on the command line, in the API and in the form. The zero value is sound.
type Config struct {
	Features []string         `json:"features,omitempty"` // empty for the suggested ones
	Columns  []feature.Choice `json:"columns,omitempty"`  // corrections of role or order
	Seed     int64            `json:"seed,omitempty"`
	// AsOf is when the customers' table was made, if that is known. Dates then count back from it, as they will in scoring.
	AsOf time.Time `json:"-"`
	// Budget is the most that one send to all the customers may cost beyond the control, offers included. 0 is no limit.
	Budget float64 `json:"budget,omitempty"`
	// MaxContacts is the most customers who may get an offer. 0 is no limit.
	MaxContacts int `json:"max_contacts,omitempty"`
}

// Limits of learning.
const (
	MaxFeatures = 500
	// MinConversions is the fewest conversions in a test, and MinArmConversions the fewest that an arm's size must lead one to expect.
	MinConversions    = 100
	MinArmConversions = 10
)

// Codes of the refusals that are about the test's data.
const (
	ErrTooFewConversions problem.Code = "too_few_conversions"
	ErrLeakingFeature    problem.Code = "leaking_feature"
)

// Validate refuses what is wrong whatever the test, naming each field at fault.
func (c Config) Validate() error {
	faults := []error{c.clustering(time.Time{}).Validate()}
	if !(c.Budget >= 0) || math.IsInf(c.Budget, 0) {
		faults = append(faults, problem.Fieldf("budget", "must be an amount above 0, or left out for no limit"))
	}
	if c.MaxContacts < 0 {
		faults = append(faults, problem.Fieldf("max_contacts", "must be a number of customers above 0, or left out for no limit"))
	}
	return errors.Join(faults...)
}

// clustering returns the settings that the model keeps.
func (c Config) clustering(asOf time.Time) cluster.Config {
	return cluster.Config{Features: c.Features, Columns: c.Columns, Seed: c.Seed, AsOf: asOf, NoChecks: true}
}
