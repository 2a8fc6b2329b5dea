package app_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	"seglift/internal/experiments"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

func inSlot(slot string) planEdit { return func(p *design.Plan) { p.Slot = slot } }

func (s *shop) holdOut(share float64) {
	s.t.Helper()
	noError(s.t, s.Holdout.Set(s.t.Context(), share))
}

func TestTestsExcludeEachOtherOnlyWithinASlot(t *testing.T) {
	s := newShop(t, 4000)
	s.register(inSlot("newsletter"), perArm(450))
	same(t, "left out in another slot", len(idsWhere(s.assignments(s.register().ID), "reason", "other_test")), 0)
	same(t, "left out in the same slot", len(idsWhere(s.assignments(s.register(inSlot("newsletter")).ID), "reason", "other_test")), 2000)
	same(t, "naming the default slot", shopPlan(inSlot("default")).Fingerprint(""), shopPlan().Fingerprint(""))
	same(t, "a name that no URL could hold", problem.KindOf(shopPlan(inSlot("News/letter")).Validate()), problem.Invalid)
}

func TestLaterTestsLeaveOutTheGlobalHoldoutAndEarlierOnesKeepTheirArms(t *testing.T) {
	s := newShop(t, 4000)
	earlier := s.register(inSlot("push"), perArm(450)).ID
	before := s.assignments(earlier)
	s.holdOut(0.2)

	later := s.register(func(p *design.Plan) { p.Household = "home" })
	members := idsWhere(s.assignments(later.ID), "reason", "global_holdout", "send", "false")
	if math.Abs(float64(len(members))-800) > 130 { // five standard errors
		t.Errorf("%d members, want about 800", len(members))
	}
	same(t, "tallied", later.Segments[0].GlobalHoldout+later.Segments[1].GlobalHoldout, len(members))
	same(t, "in another slot", idsWhere(s.assignments(s.register(inSlot("sms")).ID), "reason", "global_holdout"), members)
	s.verify(later.ID, 0)

	after := s.assignments(earlier)
	for _, arm := range []string{"tailored", "generic"} {
		same(t, "still sent "+arm, idsWhere(after, "arm", arm, "send", "true"), idsWhere(before, "arm", arm))
	}
	for _, id := range members {
		if answer := s.lookUp(earlier, id); answer.Arm == "" {
			same(t, "a member whom the earlier test left over", answer.Reason, randomize.GlobalHoldout)
		}
	}
}

func TestAMemberIsOneUnderAnyID(t *testing.T) {
	s := newShop(t, 1000)
	s.holdOut(0.2)
	members := idsWhere(s.assignments(s.register().ID), "reason", "global_holdout")
	s.segmentation = s.FreezeCSV(t, strings.ReplaceAll(shopCSV(0, 1000), "\nc", "\ncrm-c"), cluster.Config{SegmentColumn: "segment"})
	renamed := idsWhere(s.assignments(s.register(inSlot("push")).ID), "reason", "global_holdout")
	same(t, "members", strings.ReplaceAll(fmt.Sprint(renamed), "crm-", ""), fmt.Sprint(members))

	period, err := s.Holdout.Current(t.Context())
	noError(t, err)
	isMember, err := s.Holdout.Membership(t.Context(), period)
	noError(t, err)
	same(t, "by address", isMember("person"+members[0][1:]+"@example.com"), true)
}

func TestAnotherShareStartsAPeriodAndRollOutsSkipItsMembers(t *testing.T) {
	s := newShop(t, 2000)
	id := s.won()
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	noError(t, err)
	members := func() string {
		return fmt.Sprint(idsWhere(s.assignments(experiments.RolloutID(id)), "reason", "global_holdout", "send", "false"))
	}
	s.holdOut(0.1)
	first := members()
	s.holdOut(0.1)
	same(t, "after the same share again", members(), first)
	s.holdOut(0.2)
	same(t, "the members changed", members() != first && first != "[]", true)
	s.holdOut(0)
	same(t, "after its end", members(), "[]")

	periods, err := s.Holdout.Periods(t.Context())
	noError(t, err)
	same(t, "periods", len(periods), 2)
	same(t, "the first ends as the second begins", *periods[0].To, periods[1].From)
	for _, share := range []float64{-0.1, 0.001, 10, math.NaN()} {
		same(t, fmt.Sprint("a share of ", share), problem.KindOf(s.Holdout.Set(t.Context(), share)), problem.Invalid)
	}
}

func TestARolloutsStandingLeavesOutTheGlobalHoldout(t *testing.T) {
	s := newShop(t, 4000)
	runID := s.rolledOut()
	s.holdOut(0.2)
	rows, _ := s.export(runID)
	standing, err := s.Rollouts.Standing(t.Context(), experiments.TestID(runID))
	noError(t, err)
	for _, segment := range standing {
		same(t, segment.Name+" customers", segment.Customers, len(idsWhere(rows, "segment", segment.Name, "send", "true")))
		same(t, segment.Name+" compared", segment.Comparison, len(idsWhere(rows, "segment", segment.Name, "arm", "generic", "send", "true")))
	}
}
