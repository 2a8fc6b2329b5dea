package estimate

import (
	"cmp"
	"context"
	"slices"

	"seglift/analysis/outcome"
	"seglift/base/parallel"
	"seglift/design"
)

// fit estimates the mean of one measure in every segment and arm, from the customers' residuals.
type fit struct {
	arms [][design.MaxArms]fitted
	// links are the correlations of an arm's means in two segments, which households that span both create.
	links []link
	// covariates says which of them each segment was adjusted for.
	covariates [][2]bool
	drifts     [][design.MaxArms]drift // by segment and variant, if adjusted under an offer cost
	// contrasts holds, by arm, the fit of its contrast with the control, where the arms' errors are not independent.
	contrasts []*fit
}

// of returns the fit to use for a comparison.
func (f *fit) of(compared Arms) *fit {
	if f == nil || f.contrasts == nil {
		return f
	}
	return f.contrasts[compared[0]]
}

type fitted struct {
	design.Mean
	clusters int
	// crowding is the size of the average customer's household: the design effect if members always act alike.
	crowding float64
}

type link struct {
	linkEnds
	correlation float64
}

type linkEnds struct {
	arm           int
	first, second int // segments
}

// fitter fits measures on an enrolment's enrolled customers.
type fitter struct {
	*outcome.Enrolment
	outcomes  *outcome.Outcomes
	protocol  *design.Protocol
	economics [][]design.Economics
	rows      []int32 // by household, and within it by segment
}

func (s *Summary) fitLooks(ctx context.Context, p *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes) error {
	f := &fitter{Enrolment: r, outcomes: o, protocol: p, economics: economicsOf(p, s.Sizes(p)), rows: byHousehold(r)}
	measures := s.measuresToFit(p, r, o)
	fits := make([]*fit, p.Waves.Count*len(measures))
	err := parallel.Each(ctx, len(fits), func(i int) error {
		look, m := i/len(measures), measures[i%len(measures)]
		if m.Adjusted && o.Covariates != nil {
			fits[i] = f.fitCovariates(m, look)
		} else {
			fits[i] = f.fit(m, look, s.through(look))
		}
		return nil
	})
	s.fits = make([]map[Measure]*fit, p.Waves.Count)
	for look := range s.fits {
		s.fits[look] = map[Measure]*fit{}
		for i, m := range measures {
			s.fits[look][m] = fits[look*len(measures)+i]
		}
	}
	return err
}

func (s *Summary) measuresToFit(p *design.Protocol, r *outcome.Enrolment, o *outcome.Outcomes) []Measure {
	var measures []Measure
	add := func(m Measure, needed bool) {
		if needed {
			measures = append(measures, m)
		}
	}
	deciding, hasPast := MeasureOf(p.Metrics[0]), o.PreConverted != nil || o.PreSpend != nil
	add(deciding.withAdjustment(), s.Knows(deciding) && (p.Adjust && hasPast || p.Adjusts() && o.Covariates != nil))
	if r.Households != nil {
		for _, metric := range p.Metrics {
			add(MeasureOf(metric), s.Knows(MeasureOf(metric)))
		}
		add(Sent, o.Sends != nil)
		add(PreConverted, o.PreConverted != nil)
		add(PreSpend, o.PreSpend != nil)
	}
	return measures
}

// byHousehold lists the enrolled rows with each household's together, by a counting sort on its lead.
func byHousehold(r *outcome.Enrolment) []int32 {
	ends := make([]int32, r.Len()+1)
	for row, placement := range r.Placements {
		if placement.Enrolled() {
			ends[r.Household(row)+1]++
		}
	}
	for lead := range r.Len() {
		ends[lead+1] += ends[lead]
	}
	rows := make([]int32, ends[r.Len()])
	for row, placement := range r.Placements {
		if lead := r.Household(row); placement.Enrolled() {
			rows[ends[lead]] = int32(row)
			ends[lead]++
		}
	}
	start := int32(0)
	for _, end := range ends[:r.Len()] {
		if end-start > 1 {
			slices.SortStableFunc(rows[start:end], func(a, b int32) int { return cmp.Compare(r.Segments[a], r.Segments[b]) })
		}
		start = end
	}
	return rows
}

// point is one customer as a regression sees them.
type point struct {
	household, segment int
	arm                int
	x                  covariates
	y                  float64
}

// each visits the customers of the waves up to a look, in the order of f.rows.
func (f *fitter) each(m Measure, look int, visit func(point)) {
	for _, row32 := range f.rows {
		row := int(row32)
		placement := f.Placements[row]
		if placement.Wave() > look {
			continue
		}
		p := point{household: f.Household(row), segment: int(f.Segments[row]), arm: placement.Arm()}
		p.y = m.value(f.outcomes, row, f.economics[p.segment][p.arm])
		if m.Adjusted && f.outcomes.PreConverted != nil {
			p.x[0] = indicator(f.outcomes.PreConverted[row])
		}
		if m.Adjusted && f.outcomes.PreSpend != nil {
			p.x[1] = f.outcomes.PreSpend[row]
		}
		visit(p)
	}
}

func (f *fitter) fit(m Measure, look int, cells [][]Cell) *fit {
	models, deciding := make([][]regression, len(cells)), make([][]int, len(cells))
	for segment := range models {
		models[segment], deciding[segment] = make([]regression, len(cells[segment])), f.protocol.Segments[segment].Deciding()
	}
	f.each(m, look, func(p point) { models[p.segment][p.arm].observe(p.x, p.y) })
	for segment := range models {
		for arm := range models[segment] {
			models[segment][arm].finishMeans()
		}
	}
	result := &fit{arms: make([][design.MaxArms]fitted, len(cells)), covariates: make([][2]bool, len(cells))}
	if m.Adjusted {
		f.each(m, look, func(p point) { models[p.segment][p.arm].spread(p.x, p.y) })
		for segment := range models {
			result.covariates[segment] = usableCovariates(models[segment], cells[segment], deciding[segment])
		}
		if slices.ContainsFunc(slices.Concat(f.economics...), func(e design.Economics) bool { return e.OfferCost > 0 }) {
			result.drifts = make([][design.MaxArms]drift, len(cells))
		}
	}
	errors := errorSums{fit: result, models: models, deciding: deciding, control: f.protocol.Control, covariances: map[linkEnds]float64{}}
	for segment := range models {
		centre, customers := commonMean(models[segment], deciding[segment])
		errors.customers = append(errors.customers, customers)
		for arm := range models[segment] {
			use := result.covariates[segment]
			if !slices.Contains(deciding[segment], arm) {
				use = [2]bool{}
			}
			models[segment][arm].solve(use, centre)
			result.arms[segment][arm].Value = models[segment][arm].prediction()
		}
	}
	f.each(m, look, errors.add)
	errors.finish()
	return result
}

// commonMean returns the mean of the covariates over some arms, and how many customers those have.
func commonMean(models []regression, among []int) (mean covariates, customers float64) {
	for _, arm := range among {
		model := &models[arm]
		share := customers / max(customers+model.n, 1)
		mean = covariates{share*mean[0] + (1-share)*model.meanX[0], share*mean[1] + (1-share)*model.meanX[1]}
		customers += model.n
	}
	return mean, customers
}

// usableCovariates picks the covariates on which all deciding arms can be trusted to predict. A slope that rests
// on a handful of customers, or that is carried far beyond its arm's own range by a huge spender in another
// arm, would move the lift by more than its standard error admits.
func usableCovariates(models []regression, cells []Cell, deciding []int) [2]bool {
	const fewestCustomers, widestVarianceRatio = 10, 9
	conversion, spend := true, true
	for _, arm := range deciding {
		c := &cells[arm]
		conversion = conversion && min(c.PreConverted, c.Assigned-c.PreConverted) >= fewestCustomers
		spend = spend && c.PreSpenders >= fewestCustomers
	}
	if !spend {
		return [2]bool{conversion, false}
	}
	spreads := make([]float64, len(deciding))
	for i, arm := range deciding {
		spreads[i] = models[arm].ownSpread(conversion) / float64(cells[arm].Assigned)
	}
	return [2]bool{conversion, slices.Min(spreads) > 0 && slices.Max(spreads) <= widestVarianceRatio*slices.Min(spreads)}
}
