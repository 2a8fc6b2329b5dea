package app_test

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
	"seglift/internal/customers"
	"seglift/internal/experiments"
	"seglift/internal/results"
	"seglift/internal/rollouts"
	"seglift/randomize"
	"seglift/storage"
)

func (s *shop) changeRollout(id string, kind randomize.ChangeKind, actions map[string]design.Action) *experiments.Experiment {
	s.t.Helper()
	e, err := s.Rollouts.Change(s.t.Context(), id, randomize.Change{Kind: kind, Actions: actions, Reason: "We decided so."})
	noError(s.t, err)
	return e
}

func TestDepartingFromTheRuleNeedsAReason(t *testing.T) {
	s, ctx := newShop(t, 4000), t.Context()
	id := s.won()
	request := rollouts.Request{Actions: map[string]design.Action{"loyal": design.Tailored, "lapsed": design.Holdout}}
	_, err := s.Rollouts.RollOut(ctx, id, request)
	wantRefusal(t, err, problem.Invalid, "departs from the plan's rule")
	_, err = s.Rollouts.RollOut(ctx, id, rollouts.Request{ComparisonShare: new(0.0)})
	wantRefusal(t, err, problem.Invalid, "comparison_share")

	request.Reason = "They complain."
	_, err = s.Rollouts.RollOut(ctx, id, request)
	noError(t, err)
	rows, _ := s.export(experiments.RolloutID(id))
	if silent := len(idsWhere(rows, "segment", "lapsed", "send", "false")); silent < 1850 || silent == 2000 {
		t.Errorf("%d of 2,000 are sent nothing; want all but a comparison group", silent)
	}
	overruling := s.readout(id, 0).RolloutChanges[0]
	same(t, "the departure", overruling.Actions, map[string]design.Action{"lapsed": design.Holdout})
	log, err := s.AuditLog(ctx, storage.AuditQuery{})
	noError(t, err)
	if overruling.Reason != request.Reason || !strings.Contains(log[0].Detail, request.Reason) {
		t.Errorf("the readout says %q, and the audit log %q", overruling.Reason, log[0].Detail)
	}
}

func TestARolloutChangesPausesAndEndsWithOneComparisonGroup(t *testing.T) {
	s := newShop(t, 4000)
	runID := s.rolledOut(func(p *design.Plan) { p.Household = "home" })
	id := experiments.TestID(runID)
	sent := func(campaign string) []string {
		rows, _ := s.replica().export(runID)
		return idsWhere(rows, "campaign", campaign)
	}
	loyal := sent("loyal")

	s.changeRollout(id, randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
	same(t, "widening", sent("loyal"), loyal)
	lapsed := sent("lapsed")
	s.changeRollout(id, randomize.ChangeActions, map[string]design.Action{"loyal": design.Generic})
	same(t, "narrowing", []int{len(sent("loyal")), len(sent("lapsed"))}, []int{0, len(lapsed)})
	s.changeRollout(id, randomize.Pause, nil)
	same(t, "paused", len(sent("generic")), 4000)
	s.changeRollout(id, randomize.Resume, nil)
	same(t, "resumed", sent("lapsed"), lapsed)
	same(t, "ended", s.changeRollout(id, randomize.End, nil).Rollout.Status, randomize.Ended)
	same(t, "after the end", len(sent("generic")), 4000)

	_, err := s.Rollouts.Change(t.Context(), id, randomize.Change{Kind: randomize.Resume, Reason: "Too late."})
	wantRefusal(t, err, problem.Conflict, "has ended")
}

func TestARolloutFollowsItsList(t *testing.T) {
	s, ctx := newShop(t, 4000), t.Context()
	runID := s.rolledOut()
	s.changeRollout(experiments.TestID(runID), randomize.ChangeActions, map[string]design.Action{"lapsed": design.Tailored})
	before, _ := s.export(runID)

	// Everyone swaps segments, the first 100 leave, and 100 join.
	swapped := strings.NewReplacer("loyal", "lapsed", "lapsed", "loyal").Replace(shopCSV(100, 4100))
	_, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: apptest.CSV(swapped), Replaces: s.segmentation.DatasetID})
	noError(t, err)
	for _, was := range before[100:300] {
		now := s.lookUp(runID, was["customer_id"])
		if now.Segment == was["segment"] || now.Arm != was["arm"] || now.Arm == "tailored" && now.Campaign != now.Segment {
			t.Fatalf("%v became %+v", was, now)
		}
	}
	same(t, "a leaver and a newcomer", []bool{s.lookUp(runID, "c5").Send, s.lookUp(runID, "c4050").Send}, []bool{false, true})
	same(t, "the test", s.lookUp(experiments.TestID(runID), "c100").Segment, "loyal")
}

func TestAQuarterCountsEveryOrderAndIsKept(t *testing.T) {
	s, ctx := newShop(t, 8000), t.Context()
	runID := s.rolledOut()
	id := experiments.TestID(runID)
	rows, _ := s.export(runID)

	// A quarter of each group buys. Those who are served order once, and those kept on generic twice.
	var orders []event.Event
	for arm, times := range map[string]int{"tailored": 1, "generic": 2} {
		group := idsWhere(rows, "segment", "loyal", "arm", arm)
		for i, customer := range group[:len(group)/4] {
			for n := range times {
				at := windowEnd.Add(time.Hour + time.Duration((i+45*n)%90)*day)
				orders = append(orders, event.Event{Customer: customer, Name: "purchase", Time: event.At(at), Value: 50, OrderID: fmt.Sprint(customer, "-", n)})
			}
		}
	}
	s.Clock.Set(windowEnd.Add(92 * day))
	noError(t, s.AddEvents(ctx, orders))
	quarter := results.Remeasurement{From: windowEnd.Format(time.DateOnly), To: windowEnd.Add(91 * day).Format(time.DateOnly), Sends: 6, ConfirmComplete: true}
	readout, err := s.Results.StoreMeasurement(ctx, id, quarter)
	noError(t, err)
	if want := -0.25*40 - 6*0.3; !readout.EveryOrder || math.Abs(readout.Pooled.Profit.Estimate-want) > 0.1 {
		t.Errorf("the profit is %+v, want %v", readout.Pooled.Profit, want)
	}
	stored, err := s.Results.Measurement(ctx, id, 1)
	noError(t, err)
	same(t, "the stored profit", stored.Pooled.Profit, readout.Pooled.Profit)
	same(t, "flagged", s.experiment(id).Rollout.Losing, []string{"loyal"})

	same(t, "once paused", s.changeRollout(id, randomize.Pause, nil).Rollout.Flagged(), false)
	s.Clock.Advance(5 * day)
	quarter.To = windowEnd.Add(95 * day).Format(time.DateOnly)
	_, err = s.Results.Remeasure(ctx, id, quarter)
	wantRefusal(t, err, problem.Invalid, "whole of this period")
}
