package analysis

import (
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis/reason"
	"seglift/design"
)

// CheckStatus is the outcome of a health check or a guardrail.
type CheckStatus string

const (
	Pass       CheckStatus = "pass"
	Warn       CheckStatus = "warn"
	Fail       CheckStatus = "fail"
	NotChecked CheckStatus = "not_checked"
)

// The names of the health checks, in the order in which a readout lists them.
const (
	SampleRatioCheck   = "sample_ratio"
	OutcomesCheck      = "outcomes"
	DeliveryCheck      = "delivery"
	ContaminationCheck = "contamination"
	BalanceCheck       = "balance"
)

// Check is one health check.
type Check struct {
	Name   string      `json:"name"`
	Status CheckStatus `json:"status"`
	// P and Statistic are those of the test over all segments, or of the one that failed.
	// The statistic is a chi-square, or for balance a standardized difference.
	P         *float64 `json:"p"`
	Statistic *float64 `json:"statistic"`
	// Reasons are what was found. Message words them and, if that is bad, says what probably broke.
	Reasons []reason.Reason `json:"reasons,omitempty"`
	Message string          `json:"message"`
	// Segments are those that a failure or a warning touches.
	Segments []string `json:"segments"`
}

// Check returns the health check of that name.
func (r *Readout) Check(name string) Check {
	for _, check := range r.Checks {
		if check.Name == name {
			return check
		}
	}
	return Check{Name: name, Status: NotChecked}
}

// checkLevel is the chance at which a health check's test raises a false alarm.
const checkLevel = 0.001

func (r *reading) checks() []Check {
	checks := []Check{r.sampleRatio(), r.outcomes(), r.delivery(), r.contamination(), r.balance()}
	for i := range checks {
		if checks[i].Segments == nil {
			checks[i].Segments = []string{}
		}
	}
	return checks
}

// conclude returns the check with its status, the segments that this touches, and the reasons for it.
func (c Check) conclude(status CheckStatus, segments []string, reasons ...reason.Reason) Check {
	c.Status, c.Segments, c.Reasons = status, segments, reasons
	return c
}

// finding is the result of a health check's test on some segments.
type finding struct {
	alarm        bool
	p, statistic *float64
	// reason is that of an alarm, with the figures behind it.
	reason reason.Reason
}

// locate runs a test on each segment at 0.001/J, and on all together at 0.001. It returns the most telling finding
// and the segments that an alarm touches: those that raise it, or all if the rest together raise it too.
func (r *reading) locate(test func(segments []int, level float64) finding) (finding, []string) {
	var first finding
	var touched []string
	var rest []int
	level := checkLevel / float64(r.protocol.Confirmatory())
	for segment, planned := range r.protocol.Segments {
		found := test([]int{segment}, level)
		if !found.alarm {
			rest = append(rest, segment)
			continue
		}
		touched = append(touched, planned.Name)
		if len(touched) == 1 {
			first = found
			first.reason.Segments = []string{planned.Name}
		}
	}
	if rest == nil {
		return first, touched
	}
	together := test(rest, checkLevel)
	if touched == nil {
		first = together
	}
	if together.alarm {
		touched = r.allNames()
	}
	return first, touched
}

func (r *reading) allNames() []string { return r.namesWhere(func(int) bool { return true }) }

func (r *reading) namesWhere(holds func(segment int) bool) []string {
	var names []string
	for segment, planned := range r.protocol.Segments {
		if holds(segment) {
			names = append(names, planned.Name)
		}
	}
	return names
}

// union returns the segments that either list names, in the plan's order.
func (r *reading) union(a, b []string) []string {
	return r.namesWhere(func(segment int) bool {
		name := r.protocol.Segments[segment].Name
		return slices.Contains(a, name) || slices.Contains(b, name)
	})
}

// tally holds a number for each arm.
type tally [design.MaxArms]float64

func (t *tally) add(other tally) {
	for arm := range t {
		t[arm] += other[arm]
	}
}

func (t tally) sum() (total float64) {
	for _, value := range t {
		total += value
	}
	return total
}

// spread divides a total among the arms in proportion to t.
func (t tally) spread(total float64) tally {
	if whole := t.sum(); whole > 0 {
		for arm := range t {
			t[arm] *= total / whole
		}
	}
	return t
}

// chiSquare is Pearson's test of observed against expected counts.
func chiSquare(observed, expected tally, compared []int, level float64) finding {
	if len(compared) < 2 {
		return finding{}
	}
	statistic := 0.0
	for _, arm := range compared {
		if gap := observed[arm] - expected[arm]; expected[arm] > 0 {
			statistic += gap * gap / expected[arm]
		}
	}
	p := distuv.ChiSquared{K: float64(len(compared) - 1)}.Survival(statistic)
	return finding{alarm: p < level, p: &p, statistic: &statistic}
}
