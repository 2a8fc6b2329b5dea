package holdout_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/design"
	. "seglift/internal/app/shoptest"
	"seglift/internal/experiments"
	"seglift/internal/rollouts"
	"seglift/randomize"
)

func TestTestsExcludeEachOtherOnlyWithinASlot(t *testing.T) {
	s := NewShop(t, 4000)
	s.Register(InSlot("newsletter"), PerArm(450))
	Same(t, "left out in another slot", len(IdsWhere(s.Assignments(s.Register().ID), "reason", "other_test")), 0)
	Same(t, "left out in the same slot", len(IdsWhere(s.Assignments(s.Register(InSlot("newsletter")).ID), "reason", "other_test")), 2000)
	Same(t, "naming the default slot", ShopPlan(InSlot("default")).Fingerprint(""), ShopPlan().Fingerprint(""))
	Same(t, "a name that no URL could hold", problem.KindOf(ShopPlan(InSlot("News/letter")).Validate()), problem.Invalid)
}

func TestLaterTestsLeaveOutTheGlobalHoldoutAndEarlierOnesKeepTheirArms(t *testing.T) {
	s := NewShop(t, 4000)
	earlier := s.Register(InSlot("push"), PerArm(450)).ID
	before := s.Assignments(earlier)
	s.HoldOut(0.2)

	later := s.Register(func(p *design.Plan) { p.Household = "home" })
	members := IdsWhere(s.Assignments(later.ID), "reason", "global_holdout", "send", "false")
	if math.Abs(float64(len(members))-800) > 130 { // five standard errors
		t.Errorf("%d members, want about 800", len(members))
	}
	Same(t, "tallied", later.Segments[0].GlobalHoldout+later.Segments[1].GlobalHoldout, len(members))
	Same(t, "in another slot", IdsWhere(s.Assignments(s.Register(InSlot("sms")).ID), "reason", "global_holdout"), members)
	s.Verify(later.ID, 0)

	after := s.Assignments(earlier)
	for _, arm := range []string{"tailored", "generic"} {
		Same(t, "still sent "+arm, IdsWhere(after, "arm", arm, "send", "true"), IdsWhere(before, "arm", arm))
	}
	for _, id := range members {
		if answer := s.LookUp(earlier, id); answer.Arm == "" {
			Same(t, "a member whom the earlier test left over", answer.Reason, randomize.GlobalHoldout)
		}
	}
}

func TestAMemberIsOneUnderAnyID(t *testing.T) {
	s := NewShop(t, 1000)
	s.HoldOut(0.2)
	members := IdsWhere(s.Assignments(s.Register().ID), "reason", "global_holdout")
	s.Segmentation = s.FreezeCSV(t, strings.ReplaceAll(ShopCSV(0, 1000), "\nc", "\ncrm-c"), cluster.Config{SegmentColumn: "segment"})
	renamed := IdsWhere(s.Assignments(s.Register(InSlot("push")).ID), "reason", "global_holdout")
	Same(t, "members", strings.ReplaceAll(fmt.Sprint(renamed), "crm-", ""), fmt.Sprint(members))

	period, err := s.Holdout.Current(t.Context())
	NoError(t, err)
	isMember, err := s.Holdout.Membership(t.Context(), period)
	NoError(t, err)
	Same(t, "by address", isMember("person"+members[0][1:]+"@example.com"), true)
}

func TestAnotherShareStartsAPeriodAndRollOutsSkipItsMembers(t *testing.T) {
	s := NewShop(t, 2000)
	id := s.Won()
	_, err := s.Rollouts.RollOut(t.Context(), id, rollouts.Request{})
	NoError(t, err)
	members := func() string {
		return fmt.Sprint(IdsWhere(s.Assignments(experiments.RolloutID(id)), "reason", "global_holdout", "send", "false"))
	}
	s.HoldOut(0.1)
	first := members()
	s.HoldOut(0.1)
	Same(t, "after the same share again", members(), first)
	s.HoldOut(0.2)
	Same(t, "the members changed", members() != first && first != "[]", true)
	s.HoldOut(0)
	Same(t, "after its end", members(), "[]")

	periods, err := s.Holdout.Periods(t.Context())
	NoError(t, err)
	Same(t, "periods", len(periods), 2)
	Same(t, "the first ends as the second begins", *periods[0].To, periods[1].From)
	for _, share := range []float64{-0.1, 0.001, 10, math.NaN()} {
		Same(t, fmt.Sprint("a share of ", share), problem.KindOf(s.Holdout.Set(t.Context(), share)), problem.Invalid)
	}
}

func TestARolloutsStandingLeavesOutTheGlobalHoldout(t *testing.T) {
	s := NewShop(t, 4000)
	runID := s.RolledOut()
	s.HoldOut(0.2)
	rows, _ := s.Export(runID)
	standing, err := s.Rollouts.Standing(t.Context(), experiments.TestID(runID))
	NoError(t, err)
	for _, segment := range standing {
		Same(t, segment.Name+" customers", segment.Customers, len(IdsWhere(rows, "segment", segment.Name, "send", "true")))
		Same(t, segment.Name+" compared", segment.Comparison, len(IdsWhere(rows, "segment", segment.Name, "arm", "generic", "send", "true")))
	}
}
