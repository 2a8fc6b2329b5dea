package drafts_test

import (
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/results"
)

func TestCovariatesAreFixedAtRegistrationAndVerify(t *testing.T) {
	t.Parallel()
	s := &Shop{Service: apptest.New(t), T: t}
	s.Clock.Set(OrdersEnd)
	s.Segmentation = s.FreezeCSV(t, OrdersCSV(600), cluster.Config{K: 2, NoChecks: true})
	withCovariates := func(names ...string) func(*design.Plan) {
		return func(p *design.Plan) {
			p.Covariates, p.SpendCap, p.Segments[0].Name, p.Segments[1].Name = names, 20, "s1", "s2"
		}
	}
	_, err := s.Drafts.Register(t.Context(), s.Draft(SentAt(OrdersEnd.Add(30*Day)), withCovariates("age")))
	WantRefusal(t, err, problem.Invalid, `no column "age"`)

	id := s.Register(SentAt(OrdersEnd.Add(30*Day)), withCovariates("recency_days", "Spend")).ID
	s.BuyUntil(OrdersEnd.Add(43*Day), IdsWhere(s.Assignments(id))[:300]...)
	s.Clock.Advance(50 * Day)
	readout := s.CloseTest(id, results.Closing{})
	if readout.Pooled.Unadjusted == nil || *readout.Pooled.Unadjusted.Lift == *readout.Pooled.Lift || len(readout.Pooled.Beside) != 2 {
		t.Errorf("the readout was not adjusted, or lacks orders and revenue: %+v", readout.Pooled)
	}
	s.Verify(id, 0)
}
