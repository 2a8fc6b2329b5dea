package people_test

import (
	"fmt"
	"testing"

	"seglift/internal/delivery"
	"seglift/internal/drafts"
	"seglift/randomize"
)

// coupled is how many of the first customers have an address in common with a neighbour.
const coupled = 100

func shopOfCouples() string {
	var couples []string
	for row := range coupled {
		couples = append(couples, fmt.Sprintf("c%d,home%d@example.com,all", row, row/2))
	}
	return plainShop(couples...)
}

// wantShielded checks that exactly those who are not held out themselves, but live with someone who is, are told so.
func wantShielded(t *testing.T, held randomize.Reason, lookUp func(id string) delivery.Assignment) {
	t.Helper()
	shielding := 0
	for row := range shopSize {
		own, partner := lookUp(fmt.Sprint("c", row)), lookUp(fmt.Sprint("c", row^1))
		if own.Reason == held {
			continue
		}
		shields := row < coupled && partner.Reason == held
		same(t, own.CustomerID+" is sent to", own.Send, !shields)
		same(t, own.CustomerID+" is told of the address", own.Reason == randomize.SharedAddress, shields)
		if shields {
			shielding++
		}
	}
	if shielding == 0 {
		t.Error("nobody shares an address with a holdout")
	}
}

func (s *shop) lookUpInSlot(id string) delivery.Assignment {
	s.t.Helper()
	answer, err := s.Delivery.LookUpInSlot(s.t.Context(), delivery.Send{Slot: "default"}, id)
	noError(s.t, err)
	return answer.Assignment
}

func TestNoLookupReachesAHoldoutThroughASharedAddress(t *testing.T) {
	s := newShop(t)
	plan := shopPlan(sendAt)
	plan.Segments[0].PerArm = 20 // so that the slot answers for some partners from another layer
	draft, err := s.Drafts.Save(t.Context(), "", drafts.Draft{SegmentationID: s.freeze(s.upload(shopOfCouples())), Plan: plan})
	noError(t, err)
	_, err = s.Drafts.Register(t.Context(), draft.ID)
	noError(t, err)
	s.Clock.Set(sendAt)

	wantShielded(t, randomize.Holdout, func(id string) delivery.Assignment { return s.lookUp(draft.ID, id) })
	wantShielded(t, randomize.Holdout, s.lookUpInSlot)
	s.wantInNoList(draft.ID, s.withReason(draft.ID, randomize.SharedAddress)...)

	s.Clock.Set(sendAt.Add(20 * day))
	noError(t, s.Holdout.Set(t.Context(), 0.2))
	wantShielded(t, randomize.GlobalHoldout, s.lookUpInSlot)
}
