package people_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"seglift/internal/app"
	"seglift/internal/app/apptest"
	"seglift/internal/delivery"
	"seglift/internal/imports"
	"seglift/internal/results"
	"seglift/internal/sendlist"
	"seglift/randomize"
)

func TestSendListsGiveOnlyIDsAndAddresses(t *testing.T) {
	s := newShop(t)
	test := s.test(file("customer_id,Primary Email,referrer_email,salary,tier", "c#,p#@example.com,r#@example.com,77#,all"))
	var refusals []string
	for _, column := range []string{"salary", "referrer_email", "no such column"} {
		_, err := s.Delivery.SendLists(t.Context(), test, delivery.SendListOptions{Format: sendlist.Plain, EmailColumn: column})
		wantRefusal(t, err, "role of address")
		refusals = append(refusals, err.Error())
	}
	same(t, "different refusals", len(slices.Compact(refusals)), 1)
	same(t, "by id", s.listed(test, delivery.SendListOptions{Format: sendlist.CustomerIO})[0], "id")
	same(t, "by address", s.listed(test, delivery.SendListOptions{Format: sendlist.CustomerIO, EmailColumn: "primary_email"})[0], "email")
}

func TestARowNumberIsNobodysID(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	withIDs := s.freeze(s.upload(file("customer_id,tier", "#,all")))
	numbered := s.upload(file("town,tier,consent", "Ayr,all,yes", "", "", "Cork,all,no"))
	segments := s.freeze(numbered)
	named, test := s.registerAt(withIDs, sendAt), s.registerAt(segments, sendAt)
	same(t, "held by the other test", s.withReason(test, randomize.OtherTest), nil)

	text := "segment,arm,converted" + strings.Repeat("\nall,tailored,0\nall,generic,1", shopSize/2)
	plan := shopPlan(sendAt.Add(-60 * day))
	plan.Arms.Tailored, plan.Arms.Generic, plan.Arms.Holdout = 0.5, 0.5, 0
	imported, _, err := s.Imports.Import(ctx, imports.Request{Plan: plan, File: apptest.CSV(text)})
	noError(t, err)

	plan.SendAt = sendAt
	_, _, err = s.Imports.Import(ctx, imports.Request{Plan: plan, File: apptest.CSV(text), SegmentationID: withIDs})
	wantRefusal(t, err, "row numbers are not the ids")

	s.suppress("5")
	same(t, "records", s.forget("2").Records, 1)
	same(t, "rows", len(s.remaining(numbered)), shopSize)
	s.wantSuppressed(named, "5")
	s.wantSuppressed(test, "3")
	s.wantSuppressed(imported)
	_, err = s.Segments.Compare(ctx, withIDs, segments)
	wantRefusal(t, err, "no customer in common")
	_, err = s.Delivery.SendLists(ctx, test, delivery.SendListOptions{Format: sendlist.CustomerIO})
	wantRefusal(t, err, "row number")
}

func (s *shop) converted(test string) (converted int) {
	s.t.Helper()
	s.Clock.Set(sendAt.Add(15 * day))
	readout, err := s.Results.Close(s.t.Context(), test, results.Closing{ConfirmComplete: true})
	noError(s.t, err)
	for _, arm := range readout.Segments[0].Arms {
		converted += *arm.Converted
	}
	return converted
}

func TestCustomersWithOnlyAddressesGoByThose(t *testing.T) {
	s := newShop(t)
	test := s.test(file("Primary Email,tier", "p#@example.com,all"))
	s.suppress("p4@example.com")
	s.wantSuppressed(test, "5")
	for _, format := range sendlist.Formats {
		cells := s.listed(test, delivery.SendListOptions{Format: format})
		isNumber := func(cell string) bool { return strings.Trim(cell, "0123456789") == "" }
		same(t, fmt.Sprint(format, " has a row number"), slices.ContainsFunc(cells, isNumber), false)
	}
	s.Clock.Set(sendAt.Add(day))
	_, err := s.UploadRecipients(t.Context(), app.EventUpload{ExperimentID: test, File: apptest.CSV("email\np7@example.com")}, "generic")
	noError(t, err)
	same(t, "erased under a row number", s.forget("8").Records, 0)
	s.send("purchase", sendAt.Add(day), "p1@example.com", "9")
	same(t, "converted", s.converted(test), 1)
}

func TestEventsFindACustomerByAnyKeyThatIsSurelyTheirs(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop("c0,home@example.com,all", "c1,home@example.com,all"))
	s.upload("contact_id,email\nK2,p2@example.com\nK3,p3@example.com")
	s.upload(plainShop("c0,home@example.com,all", "c1,home@example.com,all", "", "", "c4,moved@example.com,all"))
	s.identify("user-5", "p5@example.com")
	s.send("purchase", sendAt.Add(day), "K2", "c2", "moved@example.com", "user-5", "p6@example.com", "home@example.com")
	same(t, "converted", s.converted(test), 4)
}

func TestAPersonIsInOneTestUnderAnyID(t *testing.T) {
	s := newShop(t)
	s.registerAt(s.freeze(s.upload(plainShop())), sendAt)
	other := s.upload(file("contact_id,email,tier", "K#,q#@example.com,all", "K0,p7@example.com,all"))
	same(t, "held by the other test", s.withReason(s.registerAt(s.freeze(other), sendAt), randomize.OtherTest), []string{"K0"})
}

func TestIDsMatchInTheCampaignTool(t *testing.T) {
	s := newShop(t)
	test := s.test(file("customer_id,tier", "-Ab_#,all", "=cmd|x,all", "-SUM(A1),all"))
	inTool := s.listed(test, delivery.SendListOptions{Format: sendlist.CustomerIO})
	inSheet := s.listed(test, delivery.SendListOptions{Format: sendlist.Plain})
	for i, id := range inTool {
		if id == "id" {
			continue
		}
		same(t, id+" is guarded", strings.HasPrefix(id, "'"), strings.ContainsAny(id, "=("))
		same(t, inSheet[i]+" is guarded", strings.HasPrefix(inSheet[i], "'"), true)
		same(t, "the lookups of "+id, []bool{s.lookUp(test, id).Send, s.lookUp(test, inSheet[i]).Send}, []bool{true, true})
	}
	s.suppress("'-Ab_5")
	s.send("unsubscribe", s.Now(), "'-Ab_6")
	s.wantSuppressed(test, "'-Ab_5", "'-Ab_6")
	same(t, "erased", s.forget("'-Ab_7").People, 1)
}
