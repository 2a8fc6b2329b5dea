package app_test

import (
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/results"
)

func TestCovariatesAreFixedAtRegistrationAndVerify(t *testing.T) {
	t.Parallel()
	s := &shop{Service: apptest.New(t), t: t}
	s.Clock.Set(ordersEnd)
	s.segmentation = s.FreezeCSV(t, ordersCSV(600), cluster.Config{K: 2, NoChecks: true})
	withCovariates := func(names ...string) func(*design.Plan) {
		return func(p *design.Plan) {
			p.Covariates, p.SpendCap, p.Segments[0].Name, p.Segments[1].Name = names, 20, "s1", "s2"
		}
	}
	_, err := s.Drafts.Register(t.Context(), s.draft(sentAt(ordersEnd.Add(30*day)), withCovariates("age")))
	wantRefusal(t, err, problem.Invalid, `no column "age"`)

	id := s.register(sentAt(ordersEnd.Add(30*day)), withCovariates("recency_days", "Spend")).ID
	s.buyUntil(ordersEnd.Add(43*day), idsWhere(s.assignments(id))[:300]...)
	s.Clock.Advance(50 * day)
	readout := s.close(id, results.Closing{})
	if readout.Pooled.Unadjusted == nil || *readout.Pooled.Unadjusted.Lift == *readout.Pooled.Lift || len(readout.Pooled.Beside) != 2 {
		t.Errorf("the readout was not adjusted, or lacks orders and revenue: %+v", readout.Pooled)
	}
	s.verify(id, 0)
}
