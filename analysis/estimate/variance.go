package estimate

import (
	"cmp"
	"math"
	"slices"

	"seglift/design"
)

// errorSums adds up the variances and covariances of a fit, from customers who come household by household.
type errorSums struct {
	*fit
	models [][]regression
	// deciding lists each segment's variants and control, and customers counts theirs.
	deciding    [][]int
	customers   []float64
	control     int
	covariances map[linkEnds]float64

	last point
	open cluster
	// pull is how far the open cluster's covariates move each deciding arm's prediction.
	pull [design.MaxArms]float64
	// closed holds the influence of the present household on each segment before the present one.
	closed []segmentInfluence
}

type segmentInfluence struct {
	segment   int
	influence float64
}

func (e *errorSums) add(p point) {
	if p.household != e.last.household || p.segment != e.last.segment {
		e.close()
	}
	if p.household != e.last.household {
		e.closed = e.closed[:0]
	}
	e.open.add(&e.models[p.segment][p.arm], p.x, p.y)
	if e.drifts != nil && slices.Contains(e.deciding[p.segment], p.arm) {
		for _, arm := range e.deciding[p.segment] {
			model := &e.models[p.segment][arm]
			e.pull[arm] += (model.basis(p.x).dot(model.coefficients) - e.arms[p.segment][arm].Value) / e.customers[p.segment]
		}
	}
	e.last = p
}

func (e *errorSums) close() {
	if e.open.members == 0 {
		return
	}
	segment, arm := e.last.segment, e.last.arm
	model, estimate := &e.models[segment][arm], &e.arms[segment][arm]
	influence := e.open.influence(model)
	estimate.Variance += influence * influence
	estimate.clusters++
	estimate.crowding += float64(e.open.members*e.open.members) / model.n
	for _, other := range e.closed {
		e.covariances[linkEnds{arm, other.segment, segment}] += influence * other.influence
	}
	e.closed = append(e.closed, segmentInfluence{segment, influence})
	if e.drifts != nil {
		for _, variant := range e.deciding[segment] {
			e.drifts[segment][variant].add([2]float64{e.pull[variant], e.pull[e.control]})
		}
		clear(e.pull[:])
	}
	e.open = cluster{}
}

func (e *errorSums) finish() {
	e.close()
	e.link(e.covariances)
}

// link turns covariances into the fit's links, once its variances are complete.
func (f *fit) link(covariances map[linkEnds]float64) {
	for ends, covariance := range covariances {
		if scale := f.arms[ends.first][ends.arm].Variance * f.arms[ends.second][ends.arm].Variance; scale > 0 {
			f.links = append(f.links, link{ends, covariance / math.Sqrt(scale)})
		}
	}
	slices.SortFunc(f.links, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.arm, b.arm), cmp.Compare(a.first, b.first), cmp.Compare(a.second, b.second))
	})
}

// drift is the covariance of a variant's and the control's predictions that comes from the covariates' common mean, which
// other customers would not share. Lin's errors leave it out, since it cancels when the arms' slopes are alike.
// An offer cost sets them apart.
type drift struct{ variant, both, control float64 }

// add takes in how far one household's covariates move each of the predictions.
func (d *drift) add(pull [2]float64) {
	*d = drift{d.variant + pull[0]*pull[0], d.both + pull[0]*pull[1], d.control + pull[1]*pull[1]}
}

// variance is that of the first prediction less the second, each times its worth.
func (d drift) variance(worth [2]float64) float64 {
	return worth[0]*worth[0]*d.variant - 2*worth[0]*worth[1]*d.both + worth[1]*worth[1]*d.control
}
