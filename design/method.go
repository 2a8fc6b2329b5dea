package design

// Method is a version of the rules by which a test is counted, checked and decided. It stands beside the plan
// and is no part of the fingerprint. A closed test keeps its method for good, so that its revisions follow the
// same rules and its bundle still verifies. Every other test gets the latest.
//
// A change that could alter a stored figure, status or verdict needs a new version. Keep one implementation,
// and make what differs a parameter of it, here.
type Method int

const (
	// FirstMethod is that of every readout and bundle that names none.
	FirstMethod Method = 1
	// LatestMethod is that of open tests, forecasts and the command line.
	LatestMethod Method = 2
)

// Known reports whether this program can execute the method.
func (m Method) Known() bool { return FirstMethod <= m && m <= LatestMethod }

// ReadsLogClosely reports whether the health checks judge a log's conversions day by day, how they matched, and which campaigns
// its sends name. The first method asks only that some event is late enough.
func (m Method) ReadsLogClosely() bool { return m > FirstMethod }

// MatchesAliases reports whether an event finds its customer by their address as well as by their id.
func (m Method) MatchesAliases() bool { return m > FirstMethod }

// ChoosesActions reports whether a readout says what to send to each segment, beside its verdict.
func (m Method) ChoosesActions() bool { return m > FirstMethod }

// AssumesALift reports whether a plan that states no expected lift counts as expecting one of zero.
func (m Method) AssumesALift() bool { return m == FirstMethod }

// ReportsOtherMetrics reports whether a comparison has the metrics that do not decide beside the one that does.
func (m Method) ReportsOtherMetrics() bool { return m > FirstMethod }

// Tolerances say how far a textbook interval may miss its error rate before the method widens it. They belong
// to no published method: each is a chosen price in error rate, which method_test.go works out. Without them
// every interval would differ slightly from the one that other tools give.
type Tolerances struct {
	// SkewBelow and SkewAbove are the shifts that skew may give an interval's low and high end, in standard
	// errors times the bound. The normal tail beyond a bound b falls by about the factor exp(-b) for each
	// standard error, so a shift of t/b multiplies that end's error rate by about exp(t), at any level.
	SkewBelow, SkewAbove float64
	// VarianceRatio is how many times the variance that a pooled interval uses the raw rates' may be.
	// At a ratio of R, the interval is in effect one with the bound b/sqrt(R).
	VarianceRatio float64
}

// Tolerances returns the method's constants. So far every version has the same.
func (Method) Tolerances() Tolerances {
	return Tolerances{
		SkewBelow:     0.07, // false roll-outs may grow by under a tenth, from 2.5% to 2.7%
		SkewAbove:     0.4,  // falsely keeping the generic campaign, the cheaper error, from 2.5% to 4.0%
		VarianceRatio: 1.04, // a 95% interval may lose half a point of coverage, to 94.5%
	}
}
