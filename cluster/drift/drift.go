// Package drift says whether customers still resemble those on whom a model's segments were found.
//
// Its measure is the population stability index, PSI = Σ (p − q) ln(p / q), where q and p are the shares of the earlier and
// the later customers in each bin. It is taken of the segments' sizes and of every feature, and read by the usual thresholds
// of 0.1 and 0.25. Between two samples of one population it is about (1/n + 1/m) χ² with one degree of freedom fewer than
// there are bins (Yurdakul and Naranjo, 2020), so an index that chance could explain counts as stable whatever its size.
package drift

import (
	"cmp"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/cluster"
	"seglift/cluster/space"
	"seglift/table"
)

// The indexes from which customers count as [Shifting] and as [Drifted].
const (
	ShiftingFrom = 0.1
	DriftedFrom  = 0.25
)

// alpha is the chance that a population which has not changed is called anything but stable.
const alpha = 0.05

// Level is how far customers have changed.
type Level string

const (
	Stable   Level = "stable"
	Shifting Level = "shifting"
	Drifted  Level = "drifted"
)

var levels = []Level{Stable, Shifting, Drifted}

// Drift compares later customers with those of a fit.
type Drift struct {
	Level    Level   `json:"level" enum:"stable,shifting,drifted" doc:"The highest of any index."`
	Sizes    Index   `json:"sizes" doc:"Of the segments' shares."`
	Features []Index `json:"features" doc:"The most changed first. Empty for segments that come in a column."`
}

// Index is the population stability index of one thing.
type Index struct {
	Column string  `json:"column,omitempty"`
	PSI    float64 `json:"psi"`
	Chance float64 `json:"chance" doc:"The most that chance would explain."`
	Level  Level   `json:"level" enum:"stable,shifting,drifted"`
}

// Customers are a table that a model has scored.
type Customers struct {
	Table  *table.Table
	AsOf   time.Time
	Labels []int32
}

// Measure compares the customers now with those then, on whom m was fitted. Erased customers count on neither side.
func Measure(m *cluster.Model, then, now Customers) (*Drift, error) {
	var columns []pairedCounts
	if m.Config.SegmentColumn == "" {
		var err error
		if columns, err = countFeatures(m, then, now); err != nil {
			return nil, err
		}
	}
	each := alpha / float64(1+len(columns))
	sizes := pairedCounts{then: then.sizes(m), now: now.sizes(m)}.index(each)
	d := &Drift{Level: sizes.Level, Sizes: sizes, Features: []Index{}}
	for _, counts := range columns {
		d.Features = append(d.Features, counts.index(each))
	}
	slices.SortStableFunc(d.Features, func(a, b Index) int { return cmp.Or(b.Level.compare(a.Level), cmp.Compare(b.PSI, a.PSI)) })
	if len(d.Features) > 0 && d.Features[0].Level.compare(d.Level) > 0 {
		d.Level = d.Features[0].Level
	}
	return d, nil
}

func (l Level) compare(other Level) int { return slices.Index(levels, l) - slices.Index(levels, other) }

func (c Customers) sizes(m *cluster.Model) []int {
	sizes := make([]int, len(m.Groups)+1) // scoring may add one for noise
	for _, row := range cluster.Present(c.Table, space.AllRows(c.Table.Len())) {
		sizes[c.Labels[row]]++
	}
	return sizes
}

// pairedCounts are the customers in the same bins at two times.
type pairedCounts struct {
	column    string
	then, now []int
}

// index adds half a customer to each count, since a bin that is empty on one side would make it infinite.
func (c pairedCounts) index(alpha float64) Index {
	var then, now []float64
	var n, m float64
	for bin := range c.then {
		if c.then[bin]+c.now[bin] > 0 {
			a, b := float64(c.then[bin])+0.5, float64(c.now[bin])+0.5
			then, now = append(then, a), append(now, b)
			n, m = n+a, m+b
		}
	}
	index := Index{Column: c.column, Level: Stable}
	if len(then) < 2 {
		return index
	}
	for bin := range then {
		q, p := then[bin]/n, now[bin]/m
		index.PSI += (p - q) * math.Log(p/q)
	}
	index.Chance = (1/n + 1/m) * distuv.ChiSquared{K: float64(len(then) - 1)}.Quantile(1-alpha)
	switch {
	case index.PSI <= index.Chance:
	case index.PSI >= DriftedFrom:
		index.Level = Drifted
	case index.PSI >= ShiftingFrom:
		index.Level = Shifting
	}
	return index
}
