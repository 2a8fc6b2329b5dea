package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"seglift/base/problem"
	"seglift/design"
)

// reading is a readout in the making.
type reading struct {
	plan *design.Plan
	*Summary
	Conditions

	eligible []int
	weights  []float64
	samples  []*sample // by look
	// lastLook is the look at which each segment stands, or 0 while waiting.
	lastLook []int
	waiting  bool
}

// NewReadout executes a plan on a summary. Until a window has ended, it gives health checks and nothing else.
func NewReadout(p *design.Plan, s *Summary, c Conditions) (*Readout, error) {
	c.Method = cmp.Or(c.Method, design.LatestMethod)
	r := newReading(p, s, c)
	if err := r.refusal(); err != nil {
		return nil, err
	}
	period := p.Period()
	out := &Readout{Status: Waiting, WindowStart: period.Start, WindowEnd: period.End, Plan: p, Conditions: c}
	if s.log != nil {
		out.Events = &s.log.Report
	}
	if r.waiting {
		out.Checks, out.NextLook = r.checks(), new(p.WindowOf(0).End)
		for segment := range p.Segments {
			out.Segments = append(out.Segments, r.segment(segment, nil))
		}
	} else {
		r.decide(out)
	}
	out.Warnings = r.warnings(out)
	return out, nil
}

func newReading(p *design.Plan, s *Summary, c Conditions) *reading {
	r := &reading{
		plan: p, Summary: s, Conditions: c, eligible: s.sizes(p),
		lastLook: make([]int, len(p.Segments)), waiting: p.LooksDone(c.Now) == 0,
	}
	r.weights = sharesOf(r.eligible)
	economics := economicsOf(p, r.eligible)
	for look := range p.Waves.Count {
		at := &sample{look: look, cells: s.through(look), economics: economics, tolerated: c.Method.Tolerances()}
		if s.fits != nil {
			at.fits = s.fits[look]
		}
		for segment := range at.cells {
			for arm := range design.ArmCount {
				at.total.merge(&at.cells[segment][arm])
			}
		}
		r.samples = append(r.samples, at)
	}
	return r
}

// everyone is the sample of all waves, sent or not.
func (r *reading) everyone() *sample { return r.samples[len(r.samples)-1] }

// lastSample is that of the look at which a segment stands.
func (r *reading) lastSample(segment int) *sample { return r.samples[r.lastLook[segment]] }

// standing returns a segment's arms at its last look.
func (r *reading) standing(segment int) *[design.ArmCount]Cell {
	return &r.lastSample(segment).cells[segment]
}

// refusal names what the plan needs and was not given.
func (r *reading) refusal() error {
	var faults []error
	for i, s := range r.plan.Segments {
		if s.PerArm > 0 && s.Size == 0 {
			faults = append(faults, problem.Fieldf(fmt.Sprintf("segments[%d].size", i),
				"is needed because per_arm tests only a sample of %q; set size to the number of its eligible customers", s.Name))
		}
	}
	total := r.everyone().total
	if r.plan.Metric == design.Profit && !r.waiting && total.Converted > 0 && total.Revenue == (Moments{}) && !r.lacksRates() {
		faults = append(faults, problem.Fieldf("metric",
			"profit needs order values, and the data has none; give events or per-customer results with a value column"))
	}
	return errors.Join(faults...)
}

// decide fills in the comparisons, and the checks that can overrule them.
func (r *reading) decide(out *Readout) {
	courses := make([][]*assessment, len(r.plan.Segments))
	for segment := range courses {
		courses[segment] = r.course(segment)
		r.lastLook[segment] = len(courses[segment]) - 1
	}
	out.Checks = r.checks()
	var spoiled []string
	for _, check := range out.Checks {
		if check.Status == Fail {
			spoiled = append(spoiled, check.Segments...)
		}
	}

	var pooledCourse []*assessment
	for _, at := range r.samples[:slices.Min(r.lastLook)+1] {
		pooledCourse = append(pooledCourse, r.assess(at, pooled))
	}
	out.Pooled = r.comparison(pooledCourse, len(spoiled) > 0)
	out.Status, out.Decision = Final, &Decision{Winners: []string{}}
	for segment, course := range courses {
		name := r.plan.Segments[segment].Name
		c := r.comparison(course, slices.Contains(spoiled, name))
		c.Continues = !course[len(course)-1].stops() && len(course) < r.wavesAllowed(segment)
		if c.Continues {
			next := r.plan.WindowOf(len(course)).End
			if out.Status = Interim; out.NextLook == nil || next.Before(*out.NextLook) {
				out.NextLook = &next
			}
		}
		if c.Verdict == design.RollOut {
			c.Notes = append(c.Notes, pooledBreaches(out.Pooled)...)
			out.Decision.add(name, c)
		}
		out.Segments = append(out.Segments, r.segment(segment, c))
	}
	if len(spoiled) > 0 {
		out.Status = Invalid
	}
}

func (r *reading) wavesAllowed(segment int) int {
	if stopped := r.Stopped[r.plan.Segments[segment].Name]; stopped > 0 {
		return min(stopped, r.plan.Waves.Count)
	}
	return r.plan.Waves.Count
}

// course assesses a segment look by look, until one settles it or there are no more.
func (r *reading) course(segment int) []*assessment {
	looks := min(r.plan.LooksDone(r.Now), r.wavesAllowed(segment), max(r.wavesFilled(segment), 1))
	var course []*assessment
	for _, at := range r.samples[:looks] {
		a := r.assess(at, scope(segment))
		if course = append(course, a); a.stops() {
			break
		}
	}
	return course
}

func (d *Decision) add(name string, winner *Comparison) {
	if d.Profit == nil {
		d.Profit = &Interval{}
	}
	d.Winners = append(d.Winners, name)
	d.Customers += winner.Customers
	d.Profit.Estimate += winner.TotalProfit.Estimate
	d.Profit.Low += winner.TotalProfit.Low
	d.Profit.High += winner.TotalProfit.High
}

func (r *reading) segment(segment int, c *Comparison) Segment {
	planned := &r.plan.Segments[segment]
	out := Segment{Name: planned.Name, Exploratory: planned.Exploratory, Arms: map[design.Arm]Arm{}, Comparison: c}
	cells := r.standing(segment)
	if r.waiting {
		cells = &r.everyone().cells[segment]
	}
	for _, arm := range r.plan.ArmsInUse() {
		cell := cells[arm]
		counted := Arm{Assigned: cell.Assigned, Households: cell.Households}
		if r.hasSends {
			counted.Sent = new(cell.Sent)
		}
		if !r.waiting {
			counted.Converted = new(cell.Converted)
			if cell.Assigned > 0 {
				counted.Rate = new(share(cell.Converted, cell.Assigned))
			}
			if r.hasRevenue {
				counted.Revenue = new(cell.Revenue.Sum)
			}
		}
		out.Arms[arm] = counted
	}
	return out
}

// share returns part/whole, and 0 of nothing.
func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

func sharesOf(counts []int) []float64 {
	whole := 0
	for _, count := range counts {
		whole += count
	}
	shares := make([]float64, len(counts))
	for i, count := range counts {
		shares[i] = share(count, whole)
	}
	return shares
}
