package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/internal/seed"
	"seglift/cluster/space"
	"seglift/table"
)

// Config is a request to segment, the same on the command line, in the API and in the form.
// The zero value runs k-means on the suggested features, suggests k and checks the result.
type Config struct {
	Features []string         `json:"features,omitempty"` // empty for the suggested ones
	Columns  []feature.Choice `json:"columns,omitempty"`  // corrections of role, order, weight or logs
	Method   string           `json:"method,omitempty"`   // the name of one of the Methods
	K        int              `json:"k,omitempty"`        // 0 to have it suggested
	Height   float64          `json:"height,omitempty"`   // cuts a tree here instead of at K
	Seed     int64            `json:"seed,omitempty"`
	Restarts int              `json:"restarts,omitempty"` // 0 for the method's default

	Distance string        `json:"distance,omitempty"` // euclidean or gower
	Scale    feature.Scale `json:"scale,omitempty"`
	// CategoryWeight multiplies the one-hot columns; for k-modes and k-prototypes it is the cost of a mismatch.
	CategoryWeight *float64 `json:"category_weight,omitempty"`

	Eps        float64 `json:"eps,omitempty"`         // DBSCAN's radius; 0 to have it suggested
	MinSamples int     `json:"min_samples,omitempty"` // counts the customer itself

	Plain    bool `json:"plain,omitempty"`     // no logs, level merging or outlier handling
	NoChecks bool `json:"no_checks,omitempty"` // fit, label and profile only

	// SegmentColumn names a column that already holds each customer's segment. Nothing is fitted.
	SegmentColumn string `json:"segment_column,omitempty"`
	// AsOf is the time that dates are counted back from. By default it is the latest date among the features.
	AsOf time.Time `json:"as_of,omitzero"`
}

// Validate refuses what is wrong whatever the table, naming each field at fault.
func (c Config) Validate() error {
	var faults []error
	refuse := func(wrong bool, field, format string, args ...any) {
		if wrong {
			faults = append(faults, problem.Fieldf(field, format, args...))
		}
	}
	within := func(x, low, high float64) bool { return x >= low && x <= high } // false for NaN
	m := c.method()
	refuse(m == nil, "method", "%q is not a method; use %s", c.Method, methodNames(func(MethodInfo) bool { return true }))
	refuse(c.K < 0 || c.K > space.MaxSegments, "k", "must be from 1 to %s, or left out to have it suggested", human.Count(space.MaxSegments))
	refuse(!within(c.Height, 0, math.MaxFloat32), "height", "must be a positive distance")
	refuse(c.Height > 0 && c.K > 0, "height", "a tree is cut at a height or into k segments; leave one of them out")
	refuse(c.Restarts < 0 || c.Restarts > seed.MaxRestarts, "restarts", "must be from 1 to %s; 10 is usual", human.Count(seed.MaxRestarts))
	refuse(c.Distance != "" && c.Distance != string(space.Euclidean) && !c.Gower(), "distance",
		"%q is not a distance; use euclidean or gower", c.Distance)
	refuse(c.Scale != "" && !slices.Contains(feature.Scales, c.Scale), "scale", "%q is not a scaling; use standard, minmax, robust or none",
		c.Scale)
	refuse(!within(c.categoryWeight(), 0, feature.MaxWeight), "category_weight", "must be from 0 to %d; 1 is usual", feature.MaxWeight)
	refuse(!within(c.Eps, 0, math.MaxFloat32), "eps", "must be a positive distance, or left out to have it suggested")
	refuse(c.MinSamples < 0, "min_samples", "must be at least 1")
	refuse(c.SegmentColumn != "" && (c.K > 0 || c.Height > 0), "segment_column",
		"the column decides how many segments there are; leave k and height out")
	if m != nil {
		refuse(c.Gower() && !m.Gower, "distance", "%s cannot use Gower distance; use the method %s, or Euclidean distance",
			m.Title, methodNames(func(m MethodInfo) bool { return m.Gower }))
		refuse(c.Height > 0 && !m.Tree, "height", "only a tree can be cut at a height; use the method %s, or give k",
			methodNames(func(m MethodInfo) bool { return m.Tree }))
	}
	for i, choice := range c.Columns {
		faults = append(faults, choice.Validate(fmt.Sprintf("columns[%d]", i)))
	}
	return errors.Join(faults...)
}

// Check is [Config.Validate], and also refuses what does not suit t. It fits nothing.
func (c Config) Check(t *table.Table) error {
	if err := c.checkSize(len(Present(t, withOrders(t)))); err != nil {
		return err
	}
	if c.SegmentColumn != "" {
		_, err := bringLevels(t, c.SegmentColumn)
		return err
	}
	return feature.Check(t, c.featureOptions())
}

// LatestActivity returns the last date among the features that a fit of t would have. It is zero if there is none.
func (c Config) LatestActivity(t *table.Table) (feature.Activity, error) {
	return feature.Latest(t, c.featureOptions())
}

func (c Config) checkSize(customers int) error {
	switch err := c.Validate(); {
	case err != nil || c.SegmentColumn != "":
		return err
	case customers == 0:
		return problem.Invalid.Errorf("there are no customers with orders to segment; check the order log and its as-of date")
	case c.K > customers && c.method().TakesK:
		return problem.Fieldf("k", "%s cannot form %s; lower k to %s or less",
			human.Quantity(customers, "customer"), human.Quantity(c.K, "segment"), human.Count(customers))
	}
	return nil
}

// Reads returns the columns that a fit will look at, or nil for all of them.
func (c Config) Reads() []string {
	if len(c.Features) == 0 {
		return nil
	}
	columns := slices.Clone(c.Features)
	for _, choice := range c.Columns {
		columns = append(columns, choice.Column)
	}
	if c.SegmentColumn != "" {
		columns = append(columns, c.SegmentColumn)
	}
	return columns
}

// Gower reports whether Gower distance was asked for.
func (c Config) Gower() bool { return c.Distance == string(space.Gower) }

func (c Config) categoryWeight() float64 { return *cmp.Or(c.CategoryWeight, new(1.0)) }

// MethodInfo describes the method asked for, which must exist.
func (c Config) MethodInfo() MethodInfo { return c.method().MethodInfo }

// Centred reports whether the method puts each customer with the nearest centre.
func (c Config) Centred() bool { return c.method().centred }

// method returns the method asked for, or nil if there is none of that name.
func (c Config) method() *method {
	if c.Method == "" && c.Gower() {
		return findMethod(MedoidsMethod)
	}
	return findMethod(cmp.Or(c.Method, KMeansMethod))
}

func (c Config) featureOptions() feature.Options {
	o := feature.Options{
		Features: c.Features, Choices: c.Columns, Except: c.SegmentColumn, Layout: cmp.Or(c.method().layout, feature.OneHot),
		Scale: c.Scale, CategoryWeight: c.categoryWeight(), Plain: c.Plain, AsOf: c.AsOf,
		KeepExtremes: !c.method().TakesK || c.SegmentColumn != "",
	}
	if c.Gower() {
		o.Layout = feature.Gower
	}
	return o
}

// unusedSettings warns of settings that the method does not heed.
func (c Config) unusedSettings() []problem.Warning {
	var warnings []problem.Warning
	note := func(given bool, format string, args ...any) {
		if given {
			warnings = append(warnings, problem.Warningf("unused_setting", format, args...))
		}
	}
	takesK := c.method().TakesK
	note(!takesK && c.K > 0, "DBSCAN finds its own number of segments, so k was not used. Change eps for more or fewer.")
	note(takesK && (c.Eps > 0 || c.MinSamples > 0), "Only DBSCAN uses eps and min_samples. Leave them out, or use the method dbscan.")
	note(c.Gower() && c.Scale != "" && c.Scale != feature.MinMax && c.Scale != feature.Standard,
		"Gower distance scales each number by its range, so the scaling %s was not used.", c.Scale)
	return warnings
}
