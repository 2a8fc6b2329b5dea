package delivery_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/design"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

func enter(s *Shop, id, customer string) delivery.Admission {
	s.T.Helper()
	answer, err := s.Delivery.Enter(s.T.Context(), id, customer, "")
	NoError(s.T, err)
	return answer
}

func TestAFlowAnswersBeforeEntryAndListsOnlyEntrants(t *testing.T) {
	s := NewShop(t, 100)
	id := s.Register(Welcome).ID
	before := s.LookUp(id, "ann")
	Same(t, "a newcomer's segment", before.Segment, design.Newcomers)
	early := enter(s, id, "ann")
	Same(t, "before the start", []string{early.Campaign, fmt.Sprint(early.Recorded)}, []string{"generic", "false"})

	s.Clock.Set(SendAt.Add(time.Hour))
	s.Suppress("refuser")
	s.Clock.Advance(time.Minute)
	_, empty := s.Export(id)
	Same(t, "on another replica", enter(s.OnReplica(), id, "ann"), delivery.Admission{Assignment: before, Recorded: true})
	enter(s, id, "ann")
	s.SignUp(s.Now(), "c1", "refuser", mustAddress("c2"))
	s.SignUp(SendAt.Add(-time.Minute), "c3")
	refused := enter(s, id, "refuser")
	Same(t, "someone who said no", []string{string(refused.Reason), fmt.Sprint(refused.Send, refused.Recorded)},
		[]string{"suppressed", "false false"})
	Same(t, "by address", s.LookUp(id, mustAddress("c2")).Instruction, s.LookUp(id, "c2").Instruction)

	rows, version := s.Export(id)
	Same(t, "entrants", IdsWhere(rows), []string{"ann", "c1", "c2"})
	Same(t, "the download's version changed", version != empty, true)
	Same(t, "counted", Entered(s.Readout(id, 0)), 3)
	lists, err := s.Delivery.SendLists(t.Context(), id, delivery.SendListOptions{Format: sendlist.Plain})
	NoError(t, err)
	listed := 0
	for _, list := range lists.Lists {
		listed += list.Customers
	}
	Same(t, "listed", listed, len(IdsWhere(rows, "send", "true")))

	s.Suppress("ann")
	Same(t, "after unsubscribing", s.LookUp(id, "ann").Reason, randomize.Suppressed)
	Same(t, "still counted", Entered(s.Readout(id, 0)), 3)
	s.Clock.Set(SendAt.Add(11 * Day))
	Same(t, "after the entries", enter(s, id, "bob").Recorded, false)
}

func mustAddress(customer string) string {
	for line := range strings.Lines(ShopCSV(0, 10)) {
		if cells := strings.Split(line, ","); cells[0] == customer {
			return cells[1]
		}
	}
	panic("no such customer")
}

func TestASlotServesAFlow(t *testing.T) {
	s := NewShop(t, 100)
	s.HoldOut(0.2)
	id := s.Register(Welcome).ID
	InSlot := func(customer string) delivery.SlotAssignment {
		answer, err := s.Delivery.LookUpInSlot(t.Context(), delivery.Send{Slot: "welcome"}, customer)
		NoError(t, err)
		return answer
	}
	s.Clock.Set(SendAt.Add(time.Hour))
	var members []string
	for _, customer := range append(Subscribers(100), "c1") {
		answer := enter(s, id, customer)
		Same(t, "the slot's answer", InSlot(customer).Instruction, answer.Instruction)
		if answer.Reason == randomize.GlobalHoldout {
			members = append(members, customer)
		}
	}
	Same(t, "the global holdout is left out", []bool{len(members) > 0, Entered(s.Readout(id, 0)) == 101-len(members)}, []bool{true, true})
	_, err := s.Delivery.SlotSendLists(t.Context(), delivery.Send{Slot: "welcome"}, delivery.SendListOptions{Format: sendlist.Plain})
	Same(t, "lists of everyone", problem.KindOf(err), problem.Conflict)
	_, err = s.Drafts.Register(t.Context(), s.Draft(Welcome))
	Same(t, "a second flow in the slot", problem.KindOf(err), problem.Conflict)

	s.Clock.Set(FlowEnd)
	for _, customer := range Subscribers(100) {
		Same(t, "sent the generic campaign afterwards", InSlot(customer).Campaign == "generic", !slices.Contains(members, customer))
	}
}

func TestAFlowWithoutNewcomersAnswersForALaterVersionAsItsSlotDoes(t *testing.T) {
	s := NewShop(t, 100)
	s.HoldOut(0.2)
	id := s.Register(Welcome, func(p *design.Plan) { p.Segments = p.Segments[:2] }).ID
	s.Clock.Set(SendAt.Add(time.Hour))
	Same(t, "before the version", enter(s, id, "c100").Reason, randomize.Unknown)
	_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(ShopCSV(0, 200)), Replaces: s.Segmentation.DatasetID})
	NoError(t, err)
	s.Suppress("c101")

	reasons := map[randomize.Reason]bool{}
	for i := 100; i <= 200; i++ {
		customer := fmt.Sprint("c", i)
		inSlot := s.LookUpInSlot(delivery.Send{Slot: "welcome"}, customer).Assignment
		Same(t, "entering", enter(s, id, customer), delivery.Admission{Assignment: inSlot})
		Same(t, "the test's lookup", s.LookUp(id, customer), inSlot)
		reasons[inSlot.Reason] = inSlot.Send
	}
	Same(t, "who is sent to", reasons, map[randomize.Reason]bool{
		randomize.NotSampled: true, randomize.Suppressed: false, randomize.GlobalHoldout: false, randomize.Unknown: false,
	})
	Same(t, "counted", Entered(s.Readout(id, 0)), 0)
}

func TestANewcomerWhoIsTurnedAwayByAddressStaysSoByID(t *testing.T) {
	s := NewShop(t, 100)
	id := s.Register(Welcome).ID
	s.Clock.Set(SendAt.Add(time.Hour))
	s.Suppress("ann@example.com")
	_, err := s.Delivery.Enter(t.Context(), id, "ann", "ann@example.com")
	NoError(t, err)
	Same(t, "a later lookup", s.LookUp(id, "ann").Reason, randomize.Suppressed)
}
