package estimate

import (
	"slices"

	"seglift/analysis/covariate"
	"seglift/analysis/outcome"
	"seglift/design"
)

// covariatesOf lists what a plan with covariates adjusts for: the pre-period if it asks for that too, and then its own.
func covariatesOf(p *design.Protocol, o *outcome.Outcomes) (columns []covariate.Column) {
	if p.Adjust && o.PreConverted != nil {
		flags := make([]float64, len(o.PreConverted))
		for row, bought := range o.PreConverted {
			flags[row] = indicator(bought)
		}
		columns = append(columns, covariate.Column{Values: flags})
	}
	if p.Adjust && o.PreSpend != nil {
		columns = append(columns, covariate.Column{Values: o.PreSpend})
	}
	return append(columns, o.Covariates...)
}

// fitCovariates regresses a measure on the plan's covariates in each segment. The arms share their slopes, and so their
// errors are not independent: each contrast with the control gets a fit of its own, whose two variances add up to the contrast's.
func (f *fitter) fitCovariates(m Measure, look int) *fit {
	rows := slices.DeleteFunc(slices.Clone(f.rows), func(row int32) bool { return f.Placements[row].Wave() > look })
	models, arms := f.regress(m, rows), len(f.protocol.Actions)
	whole := &fit{covariates: make([][2]bool, len(models)), contrasts: make([]*fit, arms)}
	for segment, model := range models {
		whole.covariates[segment] = [2]bool{model != nil, model != nil}
	}
	var sums []*contrastSums
	for _, arm := range f.protocol.ArmsInUse() {
		if arm != f.protocol.Control {
			sums = append(sums, newContrastSums(models, [2]int{arm, f.protocol.Control}))
			whole.contrasts[arm] = sums[len(sums)-1].fit
			whole.contrasts[arm].covariates = whole.covariates
		}
	}

	part := householdPart{onMeans: make([]float64, arms)}
	for len(rows) > 0 {
		first := rows[0]
		size := 1
		for size < len(rows) && f.Household(int(rows[size])) == f.Household(int(first)) && f.Segments[rows[size]] == f.Segments[first] {
			size++
		}
		part.household, part.segment, part.arm = f.Household(int(first)), int(f.Segments[first]), f.Placements[first].Arm()
		if model := models[part.segment]; model != nil {
			part.pull = model.Influence(rows[:size], part.onMeans)
			for _, contrast := range sums {
				contrast.add(&part)
			}
		}
		rows = rows[size:]
	}
	for _, contrast := range sums {
		contrast.finish()
	}
	return whole
}

// regress returns each segment's model, which is nil where no covariate varies.
func (f *fitter) regress(m Measure, rows []int32) []*covariate.Model {
	bySegment := make([][]int32, len(f.protocol.Segments))
	for _, row := range rows {
		bySegment[f.Segments[row]] = append(bySegment[f.Segments[row]], row)
	}
	columns, models := covariatesOf(f.protocol, f.outcomes), make([]*covariate.Model, len(bySegment))
	for segment, own := range bySegment {
		armOf := func(row int32) int { return f.Placements[row].Arm() }
		models[segment] = covariate.Fit(columns, covariate.Sample{
			Rows: own, Arms: len(f.protocol.Actions), Arm: armOf,
			Outcome: func(row int32) float64 { return m.value(f.outcomes, int(row), f.economics[segment][armOf(row)]) },
		})
	}
	return models
}

// householdPart is what a household's members in one segment add to the errors of its means.
type householdPart struct {
	household, segment, arm int
	onMeans                 []float64
	pull                    float64
}

// contrastSums adds up the errors of one contrast. The control's households count on its side, and all others on the first arm's.
type contrastSums struct {
	*fit
	compared    Arms
	covariances map[linkEnds]float64
	// earlier holds the influence of the present household on each segment before the present one.
	household int
	earlier   []segmentInfluence
}

func newContrastSums(models []*covariate.Model, compared Arms) *contrastSums {
	c := &contrastSums{compared: compared, covariances: map[linkEnds]float64{}, household: -1}
	c.fit = &fit{arms: make([][design.MaxArms]fitted, len(models)), drifts: make([][design.MaxArms]drift, len(models))}
	for segment, model := range models {
		for _, arm := range compared {
			if model != nil {
				c.arms[segment][arm].Value = model.Mean(arm)
			}
		}
	}
	return c
}

func (c *contrastSums) add(part *householdPart) {
	side := c.compared[0]
	if part.arm == c.compared[1] {
		side = part.arm
	}
	influence, estimate := part.onMeans[c.compared[0]]-part.onMeans[c.compared[1]], &c.arms[part.segment][side]
	estimate.Variance += influence * influence
	if part.arm == side {
		estimate.clusters++
	}
	c.drifts[part.segment][c.compared[0]].add([2]float64{part.pull, part.pull})

	if part.household != c.household {
		c.household, c.earlier = part.household, c.earlier[:0]
	}
	for _, other := range c.earlier {
		c.covariances[linkEnds{side, other.segment, part.segment}] += influence * other.influence
	}
	c.earlier = append(c.earlier, segmentInfluence{part.segment, influence})
}

func (c *contrastSums) finish() { c.link(c.covariances) }
