package app_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/internal/app/apptest"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/sendlist"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table/tablefile"
)

func TestLookupsExportsAndSendListsAgree(t *testing.T) {
	s := newShop(t, 600)
	s.suppress("Person1@example.com")
	runID := s.register(perArm(90)).ID
	late := idsWhere(s.assignments(experiments.TestID(runID)), "arm", "tailored")[0]
	s.suppress("person" + late[1:] + "@example.com")

	rows, _ := s.export(runID)
	answers, err := s.Delivery.LookUpMany(t.Context(), runID, idsWhere(rows))
	noError(t, err)
	reasons := map[string]int{}
	for i, a := range answers {
		same(t, "a lookup", exported{
			"customer_id": a.CustomerID, "segment": a.Segment, "arm": a.Arm, "campaign": a.Campaign, "send": strconv.FormatBool(a.Send), "reason": string(a.Reason),
		}, rows[i])
		reasons[string(a.Reason)+" "+strconv.FormatBool(a.Send)]++
	}
	same(t, "reasons", reasons, map[string]int{"enrolled true": 359, "holdout false": 40, "not_sampled true": 199, "suppressed false": 2})
	same(t, "suppressed later", s.lookUp(experiments.TestID(runID), late).Instruction, randomize.Instruction{Arm: "tailored", Reason: randomize.Suppressed})

	lists, err := s.Delivery.SendLists(t.Context(), runID, delivery.SendListOptions{Format: sendlist.Mailchimp})
	noError(t, err)
	same(t, "lists", len(lists.Lists), 3)
	for _, list := range lists.Lists {
		var got bytes.Buffer
		noError(t, list.Write(&got))
		want := []string{"Email Address,customer_id"}
		for _, id := range idsWhere(rows, "campaign", list.Campaign) {
			want = append(want, "person"+id[1:]+"@example.com,"+id)
		}
		same(t, list.Campaign, strings.Split(strings.TrimSpace(got.String()), "\n"), want)
	}

	_, err = s.Delivery.LookUpMany(t.Context(), runID, make([]string, delivery.MaxLookups+1))
	wantRefusal(t, err, problem.TooLarge, "10,000")
}

func TestLookupFollowsTheRuleForIDs(t *testing.T) {
	s := shopOf(t, shopCSV(0, 200)+"\nAnn@example.com,,loyal,\n123,,loyal,\n007,,loyal,")
	id := s.register().ID
	same(t, "an address", s.lookUp(id, " ANN@example.com"), s.lookUp(id, "ann@example.com"))
	same(t, "a number", s.lookUp(id, "123.0").Segment, "loyal")
	for _, stranger := range []string{"7", "C1", ""} {
		same(t, stranger, s.lookUp(id, stranger).Instruction, randomize.Instruction{Reason: randomize.Unknown})
	}
}

func TestCustomersWhoDoNotConsentAreSuppressed(t *testing.T) {
	text := strings.Replace(strings.ReplaceAll(shopCSV(0, 200), "\n", ",yes\n"), "home,yes", "home,Accepts Marketing", 1) + ",no"
	s := shopOf(t, text)
	same(t, "suppressed", idsWhere(s.assignments(s.register().ID), "reason", "suppressed"), []string{"c199"})
}

func TestASuppressionExportWithItsOwnIDsIsMatchedByAddress(t *testing.T) {
	s := newShop(t, 200)
	s.suppress("01HX8")
	e := s.register()
	same(t, "warned", slices.ContainsFunc(e.Warnings, func(w problem.Warning) bool { return w.Code == "nobody_suppressed" }), true)
	listed, err := s.People.ReadList(t.Context(), apptest.CSV("Contact ID,Email\n01HX9,Person7@example.com"), tablefile.Options{}, "")
	noError(t, err)
	_, err = s.People.Suppress(t.Context(), people.Naming{File: listed})
	noError(t, err)
	same(t, "reason", s.lookUp(e.ID, "c7").Reason, randomize.Suppressed)
}

func TestAnotherReplicaSoonSeesEveryChange(t *testing.T) {
	s, ctx := newShop(t, 200), t.Context()
	other, id := s.replica(), s.register().ID
	runID := id
	customer := idsWhere(s.assignments(id), "arm", "generic")[:2]
	var versions []string
	expect := func(who string, reason randomize.Reason) {
		t.Helper()
		same(t, "here, at once", s.lookUp(id, who).Reason, reason)
		time.Sleep(storage.EpochLag)
		same(t, "on the other replica", other.lookUp(id, who).Reason, reason)
		_, here := s.export(runID)
		_, there := other.export(runID)
		if here != there || slices.Contains(versions, here) {
			t.Errorf("after %s, the export's versions are %s and %s; want one, and not one of %s", reason, here, there, versions)
		}
		versions = append(versions, here)
	}
	expect(customer[0], randomize.Enrolled)
	s.suppress(customer[0])
	expect(customer[0], randomize.Suppressed)
	_, err := s.People.Unsuppress(ctx, people.Naming{Typed: []string{customer[0]}})
	noError(t, err)
	expect(customer[0], randomize.Enrolled)
	_, err = s.Forget(ctx, customer[:1])
	noError(t, err)
	expect(customer[0], randomize.Unknown)
	_, err = s.CancelExperiment(ctx, id, "no budget")
	noError(t, err)
	expect(customer[1], randomize.Cancelled)
}

func TestLookupFailsWithoutItsDatabase(t *testing.T) {
	s := newShop(t, 200)
	runID := s.register().ID
	cut := s.replica()
	cut.lookUp(experiments.TestID(runID), "c1")
	cut.Close()
	noError(t, cut.DB.Close())
	time.Sleep(storage.EpochLag)
	if answer, err := cut.Delivery.LookUp(t.Context(), runID, "c1"); err == nil {
		t.Errorf("got %+v from memory, want a failure", answer)
	}
}
