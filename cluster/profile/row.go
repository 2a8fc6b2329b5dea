// Package profile compares segments on each feature, and says in words what sets each apart.
package profile

// Row compares the segments on one number, or on one level of a category.
type Row struct {
	Column  string     `json:"column"`
	Level   string     `json:"level,omitempty"`
	Kind    string     `json:"kind"` // "number", "days" before the as-of time or "rank", as means; or "share", from 0 to 1
	Overall float64    `json:"overall"`
	Values  []*float64 `json:"values"`  // by segment, in original units
	Effects []float64  `json:"effects"` // by segment: standard deviations from the overall mean, on the scale of the fit
}

// The kinds of [Row].
const (
	NumberKind = "number"
	DaysKind   = "days"
	RankKind   = "rank"
	ShareKind  = "share"
)
