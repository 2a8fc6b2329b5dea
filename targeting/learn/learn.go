// Package learn closes the loop from one test to the next. [From] learns segments from a finished test, and
// [Confirm] drafts the test that would prove them. It reads plans and readouts, and leaves the statistics to package targeting.
package learn

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"seglift/analysis"
	"seglift/analysis/outcome"
	"seglift/base/human"
	"seglift/base/problem"
	"seglift/cluster/segmentation"
	"seglift/cluster/space"
	"seglift/design"
	"seglift/table"
	"seglift/targeting"
)

// Finished is a test whose readout has been made. Learning changes none of it.
type Finished struct {
	Protocol  *design.Protocol
	Enrolment *outcome.Enrolment
	Outcomes  *outcome.Outcomes
	// Readout is that of the other three. Its checks must be worded, since a refusal quotes those that failed.
	Readout *analysis.Readout
}

// From learns which customers respond to which of a test's actions. It is the whole job, for the service and the command line:
//
//	s, err := learn.From(progress.Listen(ctx, listener), finished, customers, targeting.Config{})
//
// customers holds what was known of them before the send, such as the dataset that the test's segments were made from. Its rows
// are matched to the enrolment's by id, and may include customers who were not in the test. All get a segment, and the result is
// stored, edited, scored and erased from like that of [segmentation.Fit] on the same table. Its Result also has a Learning.
//
// It refuses a test that is open or invalid, one with too few conversions ([targeting.ErrTooFewConversions]),
// and features that were recorded after the send ([targeting.ErrLeakingFeature]).
func From(ctx context.Context, f Finished, customers *table.Table, c targeting.Config) (*segmentation.Segmentation, error) {
	if err := Check(f.Protocol, f.Readout); err != nil {
		return nil, err
	}
	arms, warnings := f.actions()
	if len(arms) < 2 {
		return nil, problem.Invalid.Errorf("no action besides the control was tested in every segment, so none can be given to any customer; " +
			"learn from a test whose segments share a variant")
	}
	test := f.economics(arms)
	unmatched, err := f.join(test, arms, customers)
	if err != nil {
		return nil, err
	}
	test.Warnings = slices.Concat(warnings, unmatched)
	return targeting.Learn(ctx, customers, test, c)
}

// Check refuses a test that cannot be learnt from, as far as its readout tells. It takes no time, so call it before starting a job.
func Check(p *design.Protocol, r *analysis.Readout) error {
	switch {
	case p.IsRollout():
		return problem.Conflict.Errorf("a roll-out gives each segment one action, so it cannot show who responds to which; learn from its test")
	case r.Status == analysis.Waiting || r.Status == analysis.Interim:
		return problem.Conflict.Errorf("the test is still open, and learning from it would be a look at its results; wait until it ends, by %s",
			human.Time(r.WindowEnd))
	case r.Status != analysis.Invalid:
		return nil
	}
	var failures []string
	for _, check := range r.Checks {
		if check.Status == analysis.Fail {
			failures = append(failures, fmt.Sprintf("Its %s check failed. %s", strings.ReplaceAll(check.Name, "_", " "), check.Message))
		}
	}
	return problem.Conflict.Errorf("the test is invalid, so what it seems to show cannot be trusted; put that right first. %s",
		strings.Join(failures, " "))
}

// actions returns the numbers of the arms that any customer could be given, the control first.
func (f Finished) actions() (arms []int, warnings []problem.Warning) {
	p := f.Protocol
	arms = []int{p.Control}
	for _, arm := range p.ArmsInUse() {
		name := p.Actions[arm]
		if arm == p.Control || name.OnlyInforms() {
			continue
		}
		if slices.ContainsFunc(p.Segments, func(s design.SegmentProtocol) bool { return !s.Uses(arm) }) {
			warnings = append(warnings, problem.Warningf("partial_arm", "%q was not considered, because only some segments were given it.", name))
			continue
		}
		arms = append(arms, arm)
		if slices.ContainsFunc(p.Segments, func(s design.SegmentProtocol) bool { return s.Arms[arm].Campaign != p.Campaign(0, arm) }) {
			warnings = append(warnings, problem.Warningf("several_campaigns",
				"%q was a different campaign in each of the test's segments. Here it means the one that a customer's segment was sent.", name))
		}
		if f.breached(name) {
			warnings = append(warnings, problem.Warningf("guardrail_breached",
				"%q breached a guardrail, and the gains here leave out that harm. Keep the guardrail in the test that confirms these segments.", name))
		}
	}
	return arms, warnings
}

func (f Finished) breached(action design.Action) bool {
	for _, s := range f.Readout.Segments {
		if len(s.Variants) == 0 && action == design.Tailored && s.Verdict == design.GuardrailBreached {
			return true
		}
		if slices.ContainsFunc(s.Variants, func(r analysis.Result) bool { return r.Name == action && r.Verdict == design.GuardrailBreached }) {
			return true
		}
	}
	return false
}

// economics returns the test without its customers. The protocol counts money for a whole window, and learning for one send.
func (f Finished) economics(arms []int) *targeting.Test {
	p, sends := f.Protocol, float64(f.Protocol.Sends)
	test := &targeting.Test{Name: p.Plan.Name, Currency: p.Currency, SentAt: f.Readout.WindowStart}
	for _, arm := range arms {
		offer := p.Segments[0].Arms[arm].Role == design.Variant
		test.Actions = append(test.Actions, targeting.Action{Name: p.Actions[arm].String(), Offer: offer})
	}
	for i, s := range p.Segments {
		segment := targeting.Segment{Margin: s.Margin / sends}
		if p.Metric().InMoney() {
			segment = targeting.Segment{MarginRate: s.MarginRate / sends}
		}
		for _, arm := range arms {
			e := p.Economics(i, arm, f.Readout.Segments[i].Customers)
			segment.Arms = append(segment.Arms, targeting.Arm{Chance: s.Fraction(arm), Cost: e.ExtraCost / sends, OfferCost: e.OfferCost / sends})
		}
		test.Segments = append(test.Segments, segment)
	}
	return test
}

// mostUnmatched is the share of a test's customers who may be missing from the table. Who is missing may
// depend on what they did, as when an export holds only buyers, and then the rest would mislead.
const mostUnmatched = 0.05

// join fills in the test's columns, by row of the customers.
func (f Finished) join(test *targeting.Test, arms []int, customers *table.Table) ([]problem.Warning, error) {
	rows, size := f.rowsIn(customers), customers.Len()
	test.Segment, test.Converted, test.Arm = make([]int32, size), make([]bool, size), slices.Repeat([]int8{targeting.NoArm}, size)
	if f.Protocol.Metric().InMoney() {
		test.Revenue = make([]float64, size)
	}
	if f.Enrolment.Households != nil {
		test.Household = make([]int32, size)
	}
	counted, unmatched, example := 0, 0, ""
	for from, placement := range f.Enrolment.Placements {
		action, segment, row := slices.Index(arms, placement.Arm()), f.Enrolment.Segments[from], rows[from]
		erased := f.Enrolment.IDs.At(from) == ""
		unlisted := row < 0 && f.Protocol.TakesNewcomers() && f.Protocol.Segments[max(segment, 0)].Name == design.Newcomers
		stopped := action >= 0 && placement.Wave() >= max(len(f.Readout.Segments[segment].Looks), 1)
		if action < 0 || erased || unlisted || stopped {
			continue
		}
		counted++
		if row < 0 {
			unmatched, example = unmatched+1, f.Enrolment.IDs.At(from)
			continue
		}
		test.Segment[row], test.Arm[row], test.Converted[row] = segment, int8(action), f.Outcomes.Converted[from]
		if test.Revenue != nil {
			test.Revenue[row] = f.Outcomes.Revenue[from]
		}
		if test.Household != nil {
			test.Household[row] = f.Enrolment.Households[from]
		}
	}
	switch {
	case float64(unmatched) > mostUnmatched*float64(counted):
		return nil, problem.Invalid.Errorf("%s lacks %s of the test's %s, such as %.60q; "+
			"use a list from before the send that has them all, under the same ids",
			customers.Name, human.Count(unmatched), human.Quantity(counted, "customer"), example)
	case unmatched > 0:
		return []problem.Warning{problem.Warningf("unmatched_customers",
			"The list of customers lacks %s of the test, who taught nothing and have no segment.", human.Quantity(unmatched, "customer"))}, nil
	}
	return nil, nil
}

// rowsIn returns the table's row for each of the enrolment's, or -1.
func (f Finished) rowsIn(customers *table.Table) []int32 {
	ids := f.Enrolment.IDs
	same := ids.Len() == customers.Len()
	for row := 0; row < ids.Len() && same; row++ {
		same = ids.At(row) == customers.IDs.At(row)
	}
	if same { // as is usual, and then no index is needed
		return space.AllRows(ids.Len())
	}
	return table.NewIndex(customers.IDs).Rows(ids)
}
