package shoptest

import (
	"time"

	"seglift/design"
	"seglift/internal/drafts"
	"seglift/internal/experiments"
)

// PlanEdit changes the shop's usual plan.
type PlanEdit func(*design.Plan)

// ShopPlan returns a fortnight's test of both segments.
func ShopPlan(edits ...PlanEdit) *design.Plan {
	plan := design.Defaults()
	plan.Name, plan.SendAt, plan.Window, plan.Margin, plan.ExtraCost = "spring", SendAt, design.Span{Days: 14}, 40, 0.3
	plan.Segments = []design.Segment{{Name: "loyal", Baseline: 0.1, ExpectedLift: 0.2}, {Name: "lapsed", Baseline: 0.1, ExpectedLift: 0.2}}
	for _, edit := range edits {
		edit(&plan)
	}
	return &plan
}

// SentAt moves the send.
func SentAt(at time.Time) PlanEdit { return func(p *design.Plan) { p.SendAt = at } }

// PerArm samples each segment.
func PerArm(n int) PlanEdit {
	return func(p *design.Plan) { p.Segments[0].PerArm, p.Segments[1].PerArm = n, n }
}

// InSlot names the slot.
func InSlot(slot string) PlanEdit { return func(p *design.Plan) { p.Slot = slot } }

// Draft saves a plan, and returns its id.
func (s *Shop) Draft(edits ...PlanEdit) string {
	s.T.Helper()
	e, err := s.Drafts.Save(s.T.Context(), "", drafts.Draft{SegmentationID: s.Segmentation.ID, Plan: ShopPlan(edits...)})
	NoError(s.T, err)
	return e.ID
}

// Register saves and registers a plan.
func (s *Shop) Register(edits ...PlanEdit) *experiments.Experiment {
	s.T.Helper()
	e, err := s.Drafts.Register(s.T.Context(), s.Draft(edits...))
	NoError(s.T, err)
	return e
}

// Experiment returns a test as it is now.
func (s *Shop) Experiment(id string) *experiments.Experiment {
	s.T.Helper()
	e, err := s.Experiments.Get(s.T.Context(), id)
	NoError(s.T, err)
	return e
}
