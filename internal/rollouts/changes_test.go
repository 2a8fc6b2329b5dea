package rollouts_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage"
)

func TestDepartingFromTheRuleNeedsAReason(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	id := s.Won()
	request := rollouts.Request{Actions: map[string]design.Action{"loyal": design.Tailored, "lapsed": design.Holdout}}
	_, err := s.Rollouts.RollOut(ctx, id, request)
	WantRefusal(t, err, problem.Invalid, "departs from the plan's rule")
	_, err = s.Rollouts.RollOut(ctx, id, rollouts.Request{ComparisonShare: new(0.0)})
	WantRefusal(t, err, problem.Invalid, "comparison_share")

	request.Reason = "They complain."
	_, err = s.Rollouts.RollOut(ctx, id, request)
	NoError(t, err)
	rows, _ := s.Export(experiments.RolloutID(id))
	if silent := len(IdsWhere(rows, "segment", "lapsed", "send", "false")); silent < 1850 || silent == 2000 {
		t.Errorf("%d of 2,000 are sent nothing; want all but a comparison group", silent)
	}
	overruling := s.Readout(id, 0).RolloutChanges[0]
	Same(t, "the departure", overruling.Actions, map[string]design.Action{"lapsed": design.Holdout})
	log, err := s.AuditLog(ctx, storage.AuditQuery{})
	NoError(t, err)
	if overruling.Reason != request.Reason || !strings.Contains(log[0].Detail, request.Reason) {
		t.Errorf("the readout says %q, and the audit log %q", overruling.Reason, log[0].Detail)
	}
}

func TestARolloutChangesPausesAndEndsWithOneComparisonGroup(t *testing.T) {
	s := NewShop(t, 4000)
	runID := s.RolledOut(func(p *design.Plan) { p.Household = "home" })
	id := experiments.TestID(runID)
	sent := func(campaign string) []string {
		rows, _ := s.OnReplica().Export(runID)
		return IdsWhere(rows, "campaign", campaign)
	}
	loyal := sent("loyal")

	s.ChangeRollout(id, randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
	Same(t, "widening", sent("loyal"), loyal)
	lapsed := sent("lapsed")
	s.ChangeRollout(id, randomize.ChangeActions, map[string]design.Action{"loyal": design.Generic})
	Same(t, "narrowing", []int{len(sent("loyal")), len(sent("lapsed"))}, []int{0, len(lapsed)})
	s.ChangeRollout(id, randomize.Pause, nil)
	Same(t, "paused", len(sent("generic")), 4000)
	s.ChangeRollout(id, randomize.Resume, nil)
	Same(t, "resumed", sent("lapsed"), lapsed)
	Same(t, "ended", s.ChangeRollout(id, randomize.End, nil).Rollout.Status, randomize.Ended)
	Same(t, "after the end", len(sent("generic")), 4000)

	_, err := s.Rollouts.Change(t.Context(), id, randomize.Change{Kind: randomize.Resume, Reason: "Too late."})
	WantRefusal(t, err, problem.Conflict, "has ended")
}

func TestARolloutFollowsItsList(t *testing.T) {
	s, ctx := NewShop(t, 4000), t.Context()
	runID := s.RolledOut()
	s.ChangeRollout(experiments.TestID(runID), randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
	before, _ := s.Export(runID)

	// Everyone swaps segments, the first 100 leave, and 100 join.
	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(ShopCSV(100, 4100))
	_, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.Segmentation.DatasetID})
	NoError(t, err)
	for _, was := range before[100:300] {
		now := s.LookUp(runID, was["customer_id"])
		if now.Segment == was["segment"] || now.Arm != was["arm"] || now.Arm == "tailored" && now.Campaign != now.Segment {
			t.Fatalf("%v became %+v", was, now)
		}
	}
	Same(t, "a leaver and a newcomer", []bool{s.LookUp(runID, "c5").Send, s.LookUp(runID, "c4050").Send}, []bool{false, true})
	Same(t, "the test", s.LookUp(experiments.TestID(runID), "c100").Segment, "loyal")
}

func TestAQuarterCountsEveryOrderAndIsKept(t *testing.T) {
	s, ctx := NewShop(t, 8000), t.Context()
	runID := s.RolledOut()
	id := experiments.TestID(runID)
	rows, _ := s.Export(runID)

	// A quarter of each group buys. Those who are served order once, and those kept on generic twice.
	var orders []event.Event
	for arm, times := range map[string]int{"tailored": 1, "generic": 2} {
		group := IdsWhere(rows, "segment", "loyal", "arm", arm)
		for i, customer := range group[:len(group)/4] {
			for n := range times {
				at := WindowEnd.Add(time.Hour + time.Duration((i+45*n)%90)*Day)
				orders = append(orders, event.Event{
					Customer: customer, Name: "purchase", Time: event.At(at), Value: 50, OrderID: fmt.Sprint(customer, "-", n),
				})
			}
		}
	}
	s.Clock.Set(WindowEnd.Add(92 * Day))
	NoError(t, s.AddEvents(ctx, orders))
	quarter := results.Remeasurement{
		From: WindowEnd.Format(time.DateOnly), To: WindowEnd.Add(91 * Day).Format(time.DateOnly), Sends: 6, ConfirmComplete: true,
	}
	readout, err := s.Results.StoreMeasurement(ctx, id, quarter)
	NoError(t, err)
	if want := -0.25*40 - 6*0.3; !readout.EveryOrder || math.Abs(readout.Pooled.Profit.Estimate-want) > 0.1 {
		t.Errorf("the profit is %+v, want %v", readout.Pooled.Profit, want)
	}
	stored, err := s.Results.Measurement(ctx, id, 1)
	NoError(t, err)
	Same(t, "the stored profit", stored.Pooled.Profit, readout.Pooled.Profit)
	Same(t, "flagged", s.Experiment(id).Rollout.Losing, []string{"loyal"})

	Same(t, "once paused", s.ChangeRollout(id, randomize.Pause, nil).Rollout.Flagged(), false)
	s.Clock.Advance(5 * Day)
	quarter.To = WindowEnd.Add(95 * Day).Format(time.DateOnly)
	_, err = s.Results.Remeasure(ctx, id, quarter)
	WantRefusal(t, err, problem.Invalid, "whole of this period")
}

func TestASilencedSegmentIsNotSaidToGetACampaign(t *testing.T) {
	s := NewShop(t, 2000)
	id := experiments.TestID(s.RolledOut())
	reachAfter := func(segment string) string {
		return s.ChangeRollout(id, randomize.ChangeActions, map[string]design.Action{segment: design.Holdout}).Rollout.Reach()
	}
	Same(t, "one silenced", reachAfter("lapsed"), "to loyal, sending nothing to lapsed")
	Same(t, "both silenced", reachAfter("loyal"), "by sending nothing to loyal and lapsed")
}
