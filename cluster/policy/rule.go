package policy

import (
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"seglift/base/human"
	"seglift/cluster/feature"
)

// BinSet holds bin b if its bit b is set.
type BinSet uint32

// Has reports whether the set holds a bin.
func (s BinSet) Has(bin uint8) bool { return s>>bin&1 == 1 }

// Rule is a decision tree. A customer goes to Yes if their bin on Axis is among Bins. A leaf has a Part instead.
type Rule struct {
	Axis int    `json:"axis,omitempty"`
	Bins BinSet `json:"bins,omitempty"`
	Yes  *Rule  `json:"yes,omitempty"`
	No   *Rule  `json:"no,omitempty"`
	Part int32  `json:"part,omitempty"`
}

// Leaf returns the leaf that the i-th customer reaches.
func (r *Rule) Leaf(grid Grid, i int) *Rule {
	for r.Yes != nil {
		if r.Bins.Has(grid[r.Axis][i]) {
			r = r.Yes
		} else {
			r = r.No
		}
	}
	return r
}

func (r *Rule) fits(p *Policy) bool {
	if r.Yes == nil {
		return r.Part >= 0 && int(r.Part) < len(p.Parts)
	}
	return r.No != nil && r.Axis >= 0 && r.Axis < len(p.Axes) && r.Yes.fits(p) && r.No.fits(p)
}

// condition is the bins that a part's customers have on one axis.
type condition struct {
	axis int
	bins BinSet
}

// path returns what leads to a part, with one condition for each axis.
func (r *Rule) path(part int32, so []condition) (conditions []condition, found bool) {
	if r.Yes == nil {
		return so, r.Part == part
	}
	narrowed := func(bins BinSet) []condition {
		next := slices.Clone(so)
		i := slices.IndexFunc(next, func(c condition) bool { return c.axis == r.Axis })
		if i < 0 {
			return append(next, condition{r.Axis, bins})
		}
		next[i].bins &= bins
		return next
	}
	conditions, found = r.Yes.path(part, narrowed(r.Bins))
	if found {
		return conditions, true
	}
	return r.No.path(part, narrowed(^r.Bins))
}

// Words says who is in a part of a policy with rules: "days since order over 70 and spend over 130". Columns are as called words them.
func (p *Policy) Words(part int32, features []feature.Feature, called func(column string) string) string {
	conditions, _ := p.Rules.path(part, nil)
	if len(conditions) == 0 {
		return "all customers"
	}
	var words []string
	for _, c := range conditions {
		f, axis := &features[c.axis], &p.Axes[c.axis]
		words = append(words, called(f.Column)+" "+axis.words(c.bins&(1<<axis.Bins()-1), f))
	}
	return strings.Join(words, " and ")
}

func (a *Axis) words(bins BinSet, f *feature.Feature) string {
	if !a.Ordered() {
		return levelWords(bins, f)
	}
	values := bins >> a.First()
	switch blank := a.Blank && bins.Has(0); {
	case values == 0:
		return "is blank"
	case blank:
		return a.rangeWords(values, f) + " (or blank)"
	}
	return a.rangeWords(values, f)
}

func levelWords(bins BinSet, f *feature.Feature) string {
	var among, others []string
	for level := range f.LevelCount() {
		if bins.Has(uint8(level)) {
			among = append(among, f.LevelName(level))
		} else {
			others = append(others, f.LevelName(level))
		}
	}
	if len(among) > 2 && len(others) < len(among) {
		return "is not " + human.List(others, "or")
	}
	return "is " + human.List(among, "or")
}

// rangeWords words a run of bins, counted from the first that holds values.
func (a *Axis) rangeWords(bins BinSet, f *feature.Feature) string {
	over, upTo := math.Inf(-1), math.Inf(1)
	if first := bits.TrailingZeros32(uint32(bins)); first > 0 {
		over = a.Edges[first-1]
	}
	if last := bits.Len32(uint32(bins)) - 1; last < len(a.Edges) {
		upTo = a.Edges[last]
	}
	number := func(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
	unit := ""
	if f.Role == feature.Date {
		unit = " days ago"
	}
	switch {
	case math.IsInf(over, 0) && math.IsInf(upTo, 0):
		return "is filled in"
	case f.Role == feature.Flag && over < 0:
		return "is no"
	case f.Role == feature.Flag:
		return "is yes"
	case f.Role == feature.Ordered:
		var levels []string
		for rank, level := range f.Levels {
			if float64(rank) > over && float64(rank) <= upTo {
				levels = append(levels, level)
			}
		}
		return "is " + human.List(levels, "or")
	case math.IsInf(over, 0):
		return "up to " + number(upTo) + unit
	case math.IsInf(upTo, 0):
		return "over " + number(over) + unit
	}
	return "over " + number(over) + ", up to " + number(upTo) + unit
}
