package people_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"seglift/analysis/event"
	"seglift/cluster/feature"
	"seglift/internal/app/apptest"
	"seglift/internal/customers"
	"seglift/internal/delivery"
	"seglift/internal/imports"
	"seglift/internal/intake"
	"seglift/internal/people"
	"seglift/internal/results"
	"seglift/internal/sendlist"
	"seglift/internal/tracking"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table/tablefile"
)

func TestAnUnsubscribeByAnyRouteStopsTheMail(t *testing.T) {
	s := newShop(t)
	segments := s.freeze(s.upload(plainShop()))
	running := s.register(segments)
	s.send("unsubscribe", s.Now(), "c1")
	s.send("Complaint", s.Now().AddDate(-3, 0, 0), "P2@example.com")
	s.send("purchase", s.Now(), "c9")
	s.segmentCall(tracking.TrackCall, `{"userId": "other-id", "event": "Email Unsubscribed",
		"context": {"traits": {"email": "p3@example.com"}}}`)
	s.segmentCall(tracking.IdentifyCall, `{"userId": "c4", "traits": {"unsubscribed": true}}`)
	upload := s.uploadEvents("unsubscribe", "c5", "c6")
	s.uploadEvents("unsubscribe", "c6")
	s.wantSuppressed(running, "c1", "c2", "c3", "c4", "c5", "c6")
	s.wantInNoList(running, "c1", "p1@example.com", "c6", "p6@example.com")
	s.wantSuppressed(s.register(segments), "c1", "c2", "c3", "c4", "c5", "c6")

	noError(t, s.Events.DeleteFile(t.Context(), upload))
	s.wantSuppressed(running, "c1", "c2", "c3", "c4", "c6")
}

func TestTheMappingDecidesWhatIsAnUnsubscribe(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	test := s.test(plainShop())
	s.send("Left List", s.Now(), "c1")
	first := s.uploadEvents("Left List", "c2", "c3")
	s.uploadEvents("Left List", "c3")
	s.wantSuppressed(test)

	noError(t, s.SaveEventMapping(ctx, event.Mapping{Events: map[string]string{"left list": "unsubscribe"}}))
	s.send("left_list", s.Now(), "c4")
	s.wantSuppressed(test, "c1", "c2", "c3", "c4")
	noError(t, s.Events.DeleteFile(ctx, first))
	s.wantSuppressed(test, "c1", "c3", "c4")
	noError(t, s.SaveEventMapping(ctx, event.Mapping{}))
	s.wantSuppressed(test)
}

func TestUnsubscribesThatWereOnlyStoredBindFromTheNextStart(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	noError(t, s.Events.Log.Append(t.Context(), []event.Event{{Customer: "c7", Name: "unsubscribe", Time: event.At(s.Now())}}))
	noError(t, s.DB.SetSearchedMapping(t.Context(), storage.NotSearched))
	(&shop{Service: s.Replica(t), t: t}).wantSuppressed(test, "c7")
}

func TestWhoUnsubscribesDuringATestIsStillAnalysed(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	enrolled := s.withReason(test, randomize.Enrolled)
	arm := s.lookUp(test, enrolled[0]).Arm
	s.Clock.Set(sendAt.Add(day))
	s.send("purchase", s.Now(), enrolled[0])
	s.send("unsubscribe", s.Now(), enrolled[0])
	same(t, "the lookup", s.lookUp(test, enrolled[0]).Instruction, randomize.Instruction{Arm: arm, Reason: randomize.Suppressed})

	s.Clock.Set(sendAt.Add(15 * day))
	readout, err := s.Results.Close(t.Context(), test, results.Closing{ConfirmComplete: true})
	noError(t, err)
	assigned, converted := 0, 0
	for _, arm := range readout.Segments[0].Arms {
		assigned, converted = assigned+arm.Assigned, converted+*arm.Converted
	}
	guardrail := readout.Segments[0].Guardrails[0]
	same(t, "assigned and converted", []int{assigned, converted}, []int{shopSize, 1})
	same(t, "the guardrail has the unsubscribe", *guardrail.Treated+*guardrail.Control > 0, true)
}

func TestUnsubscribesAmongImportedOutcomesBind(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	var text strings.Builder
	text.WriteString("customer_id,segment,arm,converted,unsubscribe")
	for i := range shopSize {
		fmt.Fprintf(&text, "\nc%d,all,%s,0,%t", i, []string{"tailored", "generic"}[i%2], i == 3)
	}
	plan := shopPlan(sendAt.Add(-60 * day))
	plan.Arms.Tailored, plan.Arms.Generic, plan.Arms.Holdout = 0.5, 0.5, 0
	_, _, err := s.Imports.Import(t.Context(), imports.Request{Plan: plan, File: apptest.CSV(text.String())})
	noError(t, err)
	s.wantSuppressed(test, "c3")
}

func TestAnAddressIsSuppressedUnderAnyHeader(t *testing.T) {
	s := newShop(t)
	test := s.test(file("customer_id,referred_by,Primary Email,tier", "c#,r#@example.com,P#@example.com,all"))
	s.suppress("p1@example.com", "r2@example.com")
	s.wantSuppressed(test, "c1")
	s.wantInNoList(test, "p1@example.com")
}

func TestAnOrderLogGivesAddresses(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	log := file("order_id,customer_id,email,order_date,amount", "o#,c#,p#@example.com,2026-01-15,1#") +
		"\nlater,c1,moved@example.com,2026-02-01,5\nearlier,c2,before@example.com,2025-02-01,5"
	dataset := s.UploadCSV(t, log)
	same(t, "the column", dataset.AddressColumn, "email")
	s.suppress("p1@example.com", "before@example.com", "p3@example.com")
	group, err := s.People.Group(ctx, dataset.ID)
	noError(t, err)
	same(t, "suppressed", group.Suppressed()[:5], []bool{false, true, true, true, false})
	latest := group.Addresses()
	same(t, "the latest addresses", []string{latest.At(1), latest.At(2)}, []string{"moved@example.com", "p2@example.com"})
}

const withConsent, consenting = "customer_id,email,tier,accepts_marketing", "c#,p#@example.com,all,yes"

func TestANewerFileBindsOlderSegments(t *testing.T) {
	s := newShop(t)
	segments := s.freeze(s.upload(file(withConsent, consenting)))
	running := s.register(segments)
	moved := s.withReason(running, randomize.Enrolled)[9]
	newer := file(withConsent, consenting, "c0,p0@example.com,all,no", "c1,new1@example.com,all,no")
	newerID := s.upload(strings.Replace(newer, ",p"+moved[1:]+"@", ",moved@", 1))
	s.wantSuppressed(running, "c0", "c1")
	s.wantSuppressed(s.register(segments), "c0", "c1")
	s.wantInNoList(running, "p"+moved[1:]+"@example.com")
	listed := s.listed(running, delivery.SendListOptions{Format: sendlist.Klaviyo})
	same(t, "the new address", slices.Contains(listed, "moved@example.com"), true)

	s.suppress("moved@example.com")
	s.upload(file(withConsent, consenting))
	noError(t, s.Customers.Delete(t.Context(), newerID))
	s.wantSuppressed(running, "c0", "c1", moved)
}

func TestAVersionKeepsCorrectedRolesAndCanBeTakenBack(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	const header, line = "customer_id,email,tier,kw7", "c#,p#@example.com,all,0"
	first := s.upload(file(header, line, "c0,p0@example.com,all,1"))
	_, err := s.Customers.CorrectRoles(ctx, first, []feature.Choice{{Column: "kw7", Role: customers.OptOutRole}})
	noError(t, err)
	test := s.register(s.freeze(first))
	mistaken := apptest.CSV(file(header, line, "", "c1,p1@example.com,all,1", "c2,wrong@example.com,all,0"))
	second, err := s.Customers.Upload(ctx, customers.DatasetUpload{File: mistaken, Replaces: first, Confirmed: true})
	noError(t, err)
	s.wantSuppressed(test, "c0", "c1")

	_, err = s.Customers.TakeBack(ctx, second.ID)
	noError(t, err)
	s.wantSuppressed(test, "c0")
	s.wantInNoList(test, "wrong@example.com")
	same(t, "datasets erased from", s.forget("c2").Datasets, 2)
}

func TestAnAudienceBindsOlderSegments(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	audience := apptest.CSV(file("Email Address,Status", "p#@example.com,subscribed", "p0@example.com,unsubscribed"))
	_, err := s.Customers.Upload(t.Context(), customers.DatasetUpload{File: apptest.CSV(plainShop()), Audience: &audience})
	noError(t, err)
	s.wantSuppressed(test, "c0")
}

func TestOnlyPendingYieldsToANewerYes(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	s.upload(file(withConsent, consenting,
		"c0,p0@example.com,all,pending", "c1,p1@example.com,all,never subscribed", "c2,p2@example.com,all,no"))
	older := customers.DatasetUpload{File: apptest.CSV(file(withConsent, consenting)), AsOf: s.Now().Add(-day)}
	_, err := s.Customers.Upload(t.Context(), older)
	noError(t, err)
	s.wantSuppressed(test, "c0", "c1", "c2")
	s.upload(file(withConsent, consenting, "c0,p0@example.com,all,"))
	s.wantSuppressed(test, "c0", "c2")
}

func TestARemovalOutranksOnlyEarlierRefusals(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	before := s.Now().Add(-time.Hour)
	s.upload(file(withConsent, consenting, "c0,p0@example.com,all,no"))
	s.send("unsubscribe", before, "c1", "c2")
	same(t, "removed", s.remove("p0@example.com", "c1", "c2", "c3", "stranger").Changed, 3)
	s.send("unsubscribe", before, "c1")
	s.send("unsubscribe", s.Now(), "c2")
	s.wantSuppressed(test, "c2")
	(&shop{Service: s.Replica(t), t: t}).wantSuppressed(test, "c2")
}

func TestConsentIsARole(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	test := s.test(plainShop())
	dataset := s.UploadCSV(t, file("customer_id,subscribed,kw7,tier", "c#,yes,0,all", "c0,no,0,all", "c1,yes,1,all"))
	same(t, "suggested", dataset.ConsentColumn, "subscribed")
	s.wantSuppressed(test, "c0")

	choices := []feature.Choice{{Column: "subscribed", Role: feature.Flag}, {Column: "kw7", Role: customers.OptOutRole}}
	dataset, err := s.Customers.CorrectRoles(ctx, dataset.ID, choices)
	noError(t, err)
	corrected := fmt.Sprintln(dataset.ConsentColumn, dataset.Suppressed, dataset.Columns[0].Role, dataset.Columns[1].Role)
	same(t, "corrected", corrected, "kw7 1 flag opt_out\n")
	s.wantSuppressed(test, "c1")
	_, err = s.Customers.CorrectRoles(ctx, dataset.ID, []feature.Choice{{Column: "tier", Role: customers.AddressRole}})
	wantRefusal(t, err, "cannot take the role")
}

func TestTypedListsProtectWhomTheyName(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop(`"Lee, Sam",p0@example.org,all`, "aB,p1@example.org,all", "Ab,p2@example.org,all", "CUST3,p3@example.org,all"))
	change := s.suppress("p10@example.com, P11@example.com\r\nPat <p12@example.com>; \"Lee, Kim\" <p13@example.com>",
		"C14\n\nc15, c16\nc17 c18", "mailto:p19@example.com", "c19", "aB", "cust3", "Lee, Sam", "nobody")
	same(t, "the change", []any{change.Changed, change.Customers, change.Unmatched, change.NotFound}, []any{14, 14, 1, []string{"nobody"}})
	for id, want := range map[string]bool{"Lee, Sam": true, "aB": true, "Ab": false, "CUST3": true, "c20": false} {
		same(t, id, s.lookUp(test, id).Reason == randomize.Suppressed, want)
	}
	for i := 10; i < 20; i++ {
		same(t, fmt.Sprint("c", i), s.lookUp(test, fmt.Sprint("c", i)).Reason, randomize.Suppressed)
	}
}

func TestAWorkbookGivesEverySheet(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Sheet1": {{"email"}, {"p1@example.com"}}, "Bounces": {{"when", "customer_id"}, {"May", "c2"}},
		"Notes": {{"made", "for"}, {"today", "legal"}}, "Empty": nil,
	} {
		_, err := book.NewSheet(sheet)
		noError(t, err)
		for i, row := range rows {
			noError(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
		}
	}
	content, err := book.WriteToBuffer()
	noError(t, err)
	listed, err := s.People.ReadList(t.Context(), intake.File{Name: "out.xlsx", Content: content}, tablefile.Options{}, "")
	noError(t, err)
	change, err := s.People.Suppress(t.Context(), people.Naming{File: listed})
	noError(t, err)
	s.wantSuppressed(test, "c1", "c2")
	same(t, "warnings of skipped sheets", len(change.Report.Warnings), 2)
}

func TestAnExportOfEverybodySuppressesOnlyWhoSaidNo(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	export := "Email,Status\np1@example.com,subscribed\np2@example.com,unsubscribed\np3@example.com,cleaned"
	s.suppressFile(export)
	s.suppressFile("email,unsubscribed_from_emails_at\np4@example.com,\np5@example.com,2019-01-05 10:00:00 UTC")
	s.suppressFile("email,unsubscribe reason\np6@example.com,\np7@example.com,too many")
	s.wantSuppressed(test, "c2", "c3", "c5", "c6", "c7")
	s.suppress("c1")
	_, err := s.People.Unsuppress(t.Context(), s.naming(export))
	noError(t, err)
	s.wantSuppressed(test, "c2", "c3", "c5", "c6", "c7")
}

func TestAnUploadedListCanBeTakenBack(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	test := s.test(plainShop())
	s.suppressFile("customer_id\nc1\nc2\nc3")
	s.suppress("c2")
	s.suppressFile("customer_id\nc3\nc4")
	lists, err := s.People.Lists(ctx)
	noError(t, err)
	noError(t, s.People.TakeBack(ctx, lists[1].ID))
	s.wantSuppressed(test, "c2", "c3", "c4")
	noError(t, s.People.TakeBack(ctx, lists[0].ID))
	s.wantSuppressed(test, "c2")
	wantRefusal(t, s.People.TakeBack(ctx, lists[1].ID), "no list")
}

func TestSendingTheSameListAgainAddsNothingToRead(t *testing.T) {
	s := newShop(t)
	test := s.test(plainShop())
	for range 3 {
		s.suppress("c1", "stranger")
		s.suppressFile("customer_id,email\nc2,p2@example.com\nc3,p3@example.com")
	}
	lists, rows, err := s.DB.Refusals(t.Context(), 0)
	noError(t, err)
	var read []storage.RefusalList
	for _, list := range lists {
		if ids, err := s.DB.Strings(t.Context(), list.BlobID, "ids"); err != nil || ids.Len() > 0 && !list.Dormant {
			read = append(read, list)
		}
	}
	same(t, "rows and lists to read", []int{len(rows), len(read)}, []int{2, 1})
	s.remove("c1", "c2")
	s.suppress("c1")
	s.suppressFile("customer_id,email\nc2,p2@example.com")
	s.wantSuppressed(test, "c1", "c2", "c3")
}

func TestASharedAddressSuppressesBothAndIsInNoList(t *testing.T) {
	s := newShop(t)
	var pairs []string
	for i := range shopSize {
		pairs = append(pairs, fmt.Sprintf("c%d,home%d@example.com,all", i, i/2))
	}
	test := s.test(plainShop(pairs...))
	for _, held := range s.withReason(test, randomize.Holdout) {
		var row int
		_, _ = fmt.Sscanf(held, "c%d", &row)
		s.wantInNoList(test, fmt.Sprintf("home%d@example.com", row/2), fmt.Sprint("c", row^1))
	}
	s.suppress("c0", "home1@example.com")
	s.wantSuppressed(test, "c0", "c1", "c2", "c3")
	s.remove("c0")
	s.wantSuppressed(test, "c2", "c3")
}

func TestUnrelatedFilesShareOnlyAddresses(t *testing.T) {
	s := newShop(t)
	test := s.test(file("customer_id,email,tier", "#,p#@example.com,all"))
	other := s.upload(file(withConsent, "#,q#@example.com,all,yes", "0,q0@example.com,all,no", "1,p7@example.com,all,no"))
	known, err := s.People.Directory(t.Context(), other)
	noError(t, err)
	same(t, "unrelated", known.Unrelated(other), []string{"upload.csv"})
	s.suppress("q2@example.com")
	s.suppressFile("id,email\n3,p8@example.com\n4,p9@example.com")
	s.wantSuppressed(test, "7", "8", "9")
}

func TestAnIdentifyCallLinks(t *testing.T) {
	s := newShop(t)
	test := s.test(file("customer_id,tier", "c#,all"))
	s.suppress("ann@example.com")
	s.wantSuppressed(test)
	s.identify("c1", "Ann@example.com")
	s.identify("c2", "bob@example.com")
	s.wantSuppressed(test, "c1")
	s.identify("c3", "cy@example.com")
	s.wantSuppressed(test, "c1")
	s.send("unsubscribe", s.Now(), "cy@example.com")
	s.wantSuppressed(test, "c1", "c3")
}

func TestTheListSaysWhyAndSinceWhen(t *testing.T) {
	s, ctx := newShop(t), t.Context()
	s.upload(file(withConsent, consenting, "c0,p0@example.com,all,no"))
	s.send("complaint", time.Date(2025, 5, 1, 10, 0, 0, 0, time.UTC), "c1")
	s.suppress("p1@example.com", "c0", "typo@example.con")
	overview, err := s.People.Overview(ctx, "")
	noError(t, err)
	same(t, "the count", overview.Count, people.Count{Customers: 3, Unmatched: 1})
	var shown []string
	for _, e := range append(overview.Entries, overview.Strangers...) {
		shown = append(shown, fmt.Sprintf("%s|%s|%s|%s|%s", e.CustomerID, e.Address, e.Reason, e.Since.Format(time.DateOnly), e.Source))
	}
	same(t, "the entries", shown, []string{
		"c0|p0@example.com|no_consent|2026-02-23|upload.csv", "c1|p1@example.com|complaint|2025-05-01|", "|typo@example.con|listed|2026-02-23|",
	})
	found, err := s.People.Overview(ctx, "P1@example.com")
	noError(t, err)
	same(t, "the search", found.Entries, overview.Entries[1:])

	var keys, details bytes.Buffer
	noError(t, s.People.WriteKeys(ctx, &keys))
	same(t, "the keys", slices.Sorted(slices.Values(strings.Fields(keys.String()))),
		[]string{"c0", "c1", "customer_id", "p1@example.com", "typo@example.con"})
	noError(t, s.People.WriteDetails(ctx, &details))
	same(t, "the details, loaded elsewhere", openShop(t).suppressFile(details.String()).Changed, 3)
}
