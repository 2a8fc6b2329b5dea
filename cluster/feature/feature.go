// Package feature turns a table's columns into the numbers that clustering methods compare.
//
// [Suggest] proposes a role for each column. [Fit] learns a transform for each feature: what
// fills a blank, whether to take logs, the scale, the levels worth keeping. The resulting [Encoder]
// is plain JSON, so that a customer who is scored tomorrow is encoded as they were today.
package feature

import (
	"errors"
	"math"
	"slices"
	"time"

	"seglift/base/human"
	"seglift/base/problem"
)

// Role says how a column enters the distance between customers.
type Role string

const (
	ID       Role = "id"
	Number   Role = "number"
	Ordered  Role = "ordered"  // a category whose levels are ranked
	Category Role = "category" // one-hot, or matched level to level
	Flag     Role = "flag"     // one 0/1 column, not standardized
	Date     Role = "date"     // days before the as-of time
	Ignored  Role = "ignored"
)

// Roles lists every role.
var Roles = []Role{ID, Number, Ordered, Category, Flag, Date, Ignored}

func (r Role) isFeature() bool { return r != ID && r != Ignored }

// Scale is how numbers in different units are made comparable.
type Scale string

const (
	Standard Scale = "standard" // by mean and population standard deviation
	MinMax   Scale = "minmax"
	Robust   Scale = "robust" // by median and interquartile range
	Unscaled Scale = "none"
)

// Scales lists every scale, the default first.
var Scales = []Scale{Standard, MinMax, Robust, Unscaled}

// Layout is the form in which a method wants its features.
type Layout string

const (
	OneHot Layout = "one_hot" // everything is a number
	Mixed  Layout = "mixed"   // categories and flags are matched, for k-prototypes
	Modes  Layout = "modes"   // everything is matched and numbers are cut into bands, for k-modes
	Gower  Layout = "gower"   // numbers are scaled by their range, and the distance is a mean
)

// Choice overrides what is suggested for one column. Zero values keep the suggestion.
type Choice struct {
	Column string   `json:"column"`
	Role   Role     `json:"role,omitempty"`
	Levels []string `json:"levels,omitempty"` // of an ordered category, lowest first
	Weight *float64 `json:"weight,omitempty"` // multiplies the scaled feature; 1 by default
	Log    *bool    `json:"log,omitempty"`    // by default, when the numbers are skewed
}

// MaxWeight bounds the weight of a feature and of the categorical block.
const MaxWeight = 1000

// Validate refuses what is wrong whatever the table. The choice's place in the input is field.
func (c Choice) Validate(field string) error {
	var faults []error
	if c.Column == "" {
		faults = append(faults, problem.Fieldf(field+".column", "name the column that this setting is for"))
	}
	if c.Role != "" && !slices.Contains(Roles, c.Role) {
		faults = append(faults, problem.Fieldf(field+".role", "%q is not a role; use %s", c.Role, listOf(Roles)))
	}
	if c.Weight != nil && (math.IsNaN(*c.Weight) || *c.Weight < 0 || *c.Weight > MaxWeight) {
		faults = append(faults, problem.Fieldf(field+".weight", "the weight of %q must be from 0 to %d; 1 is usual", c.Column, MaxWeight))
	}
	if len(c.Levels) > 0 && c.Role != "" && c.Role != Ordered {
		faults = append(faults, problem.Fieldf(field+".levels", "only an ordered category has an order of levels; give %q the role ordered",
			c.Column))
	}
	return errors.Join(faults...)
}

// Options says which columns become features, and how.
type Options struct {
	Features       []string // empty for the suggested ones
	Choices        []Choice
	Except         string // a column that is never a feature
	Layout         Layout
	Scale          Scale
	CategoryWeight float64
	Plain          bool      // no logs, level merging or outlier handling
	KeepExtremes   bool      // extreme rows are a method's own business, as DBSCAN's are
	AsOf           time.Time // zero for the latest date among the features
}

func listOf[T ~string](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = string(item)
	}
	return human.List(words, "or")
}
