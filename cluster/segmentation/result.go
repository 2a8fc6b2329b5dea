package segmentation

import (
	"slices"
	"time"

	"seglift/base/problem"
	"seglift/cluster/feature"
	"seglift/cluster/policy"
	"seglift/cluster/profile"
	"seglift/cluster/quality"
)

// Result describes and judges a segmentation, in a size that does not grow with the table.
// An undefined figure is nil.
type Result struct {
	Rows       int      `json:"rows"`
	Method     string   `json:"method"`           // the one used, never "auto"; also "column" or "learnt"
	Reason     string   `json:"reason,omitempty"` // why auto chose it
	Distance   string   `json:"distance"`
	K          int      `json:"k"`                  // without noise and those who never ordered
	KReason    string   `json:"k_reason,omitempty"` // why that many were suggested
	Objective  *float64 `json:"objective"`          // over the rows that steered the fit
	FitSeconds float64  `json:"fit_seconds"`

	Structure  quality.Structure `json:"structure"` // "" and null when not judged
	Judgement  string            `json:"judgement,omitempty"`
	Silhouette *float64          `json:"silhouette"`

	Segments []Segment            `json:"segments"`
	Features []feature.Summary    `json:"features"`
	Ignored  []feature.Suggestion `json:"ignored"`
	Profile  []profile.Row        `json:"profile"`

	// These three are nil without checks.
	Checks     *Checks     `json:"checks,omitempty"`
	Outliers   *Outliers   `json:"outliers,omitempty"`
	Projection *Projection `json:"projection,omitempty"`

	Tree    *Tree    `json:"tree,omitempty"`
	Density *Density `json:"density,omitempty"`
	BIC     *float64 `json:"bic,omitempty"` // of a mixture; lower is better

	// Learning is set only for segments that were learnt from a test.
	*policy.Learning

	AsOf           time.Time         `json:"as_of,omitzero"`
	LatestActivity *feature.Activity `json:"latest_activity,omitempty"` // the last date among the features
	Warnings       []problem.Warning `json:"warnings"`
}

// Segment is one segment's size, character and standing.
type Segment struct {
	Name        string        `json:"name"`
	Size        int           `json:"size"`
	Share       float64       `json:"share"`
	Description string        `json:"description"`
	Stability   *float64      `json:"stability"` // mean best-match Jaccard similarity over subsamples
	Trust       quality.Trust `json:"trust,omitempty"`
	Silhouette  *float64      `json:"silhouette"`
	Noise       bool          `json:"noise,omitempty"` // customers in no segment, who are not enrolled by default

	// A segment that was learnt from a test has an action. The rest is what that is expected to do against the control.
	Action         string   `json:"action,omitempty"`
	ExpectedProfit *float64 `json:"expected_profit,omitempty"` // for each customer and send
	ExpectedLift   *float64 `json:"expected_lift,omitempty"`
	Baseline       *float64 `json:"baseline,omitempty"` // the conversion rate under the control
}

// Checks are the figures behind the judgement.
type Checks struct {
	Sample         int                `json:"sample"`    // how many customers were refitted
	Stability      float64            `json:"stability"` // the segments' mean, by size
	Overlap        float64            `json:"overlap"`   // the share of customers' nearest neighbours who are in another segment
	SeedAgreement  *float64           `json:"seed_agreement"`
	Null           Null               `json:"null"`
	ByK            []KPoint           `json:"by_k"`
	Flow           []Flow             `json:"flow"`
	MergedFrom     int                `json:"merged_from,omitempty"`     // how many segments the method found, if some were merged since
	CategoryWeight *WeightSensitivity `json:"category_weight,omitempty"` // when categories are mixed with other features
}

// Null holds the same figures for structureless data with the customers' skew and correlation.
type Null struct {
	Silhouette float64 `json:"silhouette"`
	Stability  float64 `json:"stability"`
	Overlap    float64 `json:"overlap"`
}

// KPoint is how the customers divide into K segments.
type KPoint struct {
	K              int      `json:"k"`
	Silhouette     *float64 `json:"silhouette"`
	NullSilhouette *float64 `json:"null_silhouette"`
	Inertia        float64  `json:"inertia"`       // estimated for the whole table
	BIC            *float64 `json:"bic,omitempty"` // of a mixture, on the sample
}

// Flow is the share of one segment's customers that goes to a segment of the fit at k+1, numbered from 1 by size.
type Flow struct {
	From  string  `json:"from"`
	To    int     `json:"to"`
	Share float64 `json:"share"`
}

// WeightSensitivity is the agreement (ARI) of the segments with those at half and double the categorical weight.
type WeightSensitivity struct {
	Half     float64 `json:"half"`
	Double   float64 `json:"double"`
	Survives bool    `json:"survives"`
}

// Outliers are the customers who are unlike any segment.
type Outliers struct {
	Count    int      `json:"count"` // of those kept from steering the fit
	Farthest []FarRow `json:"farthest"`
	Niches   []Niche  `json:"niches"`
}

// FarRow is a customer far from every segment's centre.
type FarRow struct {
	Row      int     `json:"row"` // of the table, from 0
	ID       string  `json:"customer_id"`
	Segment  string  `json:"segment"`
	Distance float64 `json:"distance"`
	Because  string  `json:"because"`
}

// Niche is a tight group of extreme customers.
type Niche struct {
	Size        int    `json:"size"`
	Description string `json:"description"`
}

// Projection is a sample of customers on the two axes along which they differ most.
type Projection struct {
	XLabel    string  `json:"x_label"`
	YLabel    string  `json:"y_label"`
	Explained float64 `json:"explained"` // the axes' share of the variance
	Points    []Point `json:"points"`
}

// Point is a customer in a projection.
type Point struct {
	Row     int     `json:"row"`
	X       float32 `json:"x"`
	Y       float32 `json:"y"`
	Segment int32   `json:"segment"`
}

// Tree is the top of a dendrogram.
type Tree struct {
	Exact    bool      `json:"exact"`    // false when it was built over weighted centroids
	Height   float64   `json:"height"`   // of the cut
	Branches int       `json:"branches"` // under the cut: more than there are segments, after a merge
	Nodes    []Node    `json:"nodes"`    // children before their parents, so the root is last
	Cuts     []TreeCut `json:"cuts"`
}

// Node is a branch of a [Tree]. Where the drawing ends, Left and Right are -1.
type Node struct {
	Left    int     `json:"left"`
	Right   int     `json:"right"`
	Height  float64 `json:"height"`
	Size    int     `json:"size"`
	X       float64 `json:"x"`       // where to draw it; the ends are at 0, 1, 2, …
	Segment int32   `json:"segment"` // -1 above the cut
}

// TreeCut is a height in the middle of the gap that gives K segments. A wide gap supports that K.
type TreeCut struct {
	K      int     `json:"k"`
	Height float64 `json:"height"`
	Gap    float64 `json:"gap"`
}

// Density holds DBSCAN's settings, and the curve from which to choose eps.
type Density struct {
	Eps        float64   `json:"eps"`
	MinSamples int       `json:"min_samples"`
	Suggested  bool      `json:"suggested"`
	KDistances []float64 `json:"k_distances"` // to the MinSamples-th neighbour, at evenly spaced ranks
}

// Names returns the segments' names, in the order of their labels.
func (r *Result) Names() []string {
	names := make([]string, len(r.Segments))
	for i, segment := range r.Segments {
		names[i] = segment.Name
	}
	return names
}

// renamed returns a copy of r whose segments have the given names.
func (r *Result) renamed(names []string) *Result {
	renamed, old := *r, r.Names()
	renamed.Segments = slices.Clone(r.Segments)
	for i, name := range names {
		renamed.Segments[i].Name = name
	}
	if r.Checks != nil {
		renamed.Checks = new(*r.Checks)
		renamed.Checks.Flow = slices.Clone(r.Checks.Flow)
		for i, flow := range r.Checks.Flow {
			renamed.Checks.Flow[i].From = names[slices.Index(old, flow.From)]
		}
	}
	if r.Outliers != nil {
		renamed.Outliers = new(*r.Outliers)
		renamed.Outliers.Farthest = slices.Clone(r.Outliers.Farthest)
		for i, far := range r.Outliers.Farthest {
			renamed.Outliers.Farthest[i].Segment = names[slices.Index(old, far.Segment)]
		}
	}
	renamed.warnOfSegments()
	return &renamed
}
