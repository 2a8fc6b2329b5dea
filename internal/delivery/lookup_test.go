package delivery_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"seglift/base/problem"
	"seglift/internal/app/apptest"
	. "seglift/internal/app/shoptest"
	"seglift/internal/delivery"
	"seglift/internal/experiments"
	"seglift/internal/people"
	"seglift/internal/sendlist"
	"seglift/randomize"
	"seglift/storage"
	"seglift/table/tablefile"
)

func TestLookupsExportsAndSendListsAgree(t *testing.T) {
	s := NewShop(t, 600)
	s.Suppress("Person1@example.com")
	runID := s.Register(PerArm(90)).ID
	late := IdsWhere(s.Assignments(experiments.TestID(runID)), "arm", "tailored")[0]
	s.Suppress("person" + late[1:] + "@example.com")

	rows, _ := s.Export(runID)
	answers, err := s.Delivery.LookUpMany(t.Context(), runID, IdsWhere(rows))
	NoError(t, err)
	reasons := map[string]int{}
	for i, a := range answers {
		Same(t, "a lookup", Exported{
			"customer_id": a.CustomerID, "segment": a.Segment, "arm": a.Arm, "campaign": a.Campaign, "send": strconv.FormatBool(a.Send),
			"reason": string(a.Reason),
		}, rows[i])
		reasons[string(a.Reason)+" "+strconv.FormatBool(a.Send)]++
	}
	Same(t, "reasons", reasons, map[string]int{"enrolled true": 359, "holdout false": 40, "not_sampled true": 199, "suppressed false": 2})
	Same(t, "suppressed later", s.LookUp(experiments.TestID(runID), late).Instruction,
		randomize.Instruction{Arm: "tailored", Reason: randomize.Suppressed})

	lists, err := s.Delivery.SendLists(t.Context(), runID, delivery.SendListOptions{Format: sendlist.Mailchimp})
	NoError(t, err)
	Same(t, "lists", len(lists.Lists), 3)
	for _, list := range lists.Lists {
		var got bytes.Buffer
		NoError(t, list.Write(&got))
		want := []string{"Email Address,customer_id"}
		for _, id := range IdsWhere(rows, "campaign", list.Campaign) {
			want = append(want, "person"+id[1:]+"@example.com,"+id)
		}
		Same(t, list.Campaign, strings.Split(strings.TrimSpace(got.String()), "\n"), want)
	}

	_, err = s.Delivery.LookUpMany(t.Context(), runID, make([]string, delivery.MaxLookups+1))
	WantRefusal(t, err, problem.TooLarge, "10,000")
}

func TestLookupFollowsTheRuleForIDs(t *testing.T) {
	s := ShopOf(t, ShopCSV(0, 200)+"\nAnn@example.com,,loyal,\n123,,loyal,\n007,,loyal,")
	id := s.Register().ID
	Same(t, "an address", s.LookUp(id, " ANN@example.com"), s.LookUp(id, "ann@example.com"))
	Same(t, "a number", s.LookUp(id, "123.0").Segment, "loyal")
	for _, stranger := range []string{"7", "C1", ""} {
		Same(t, stranger, s.LookUp(id, stranger).Instruction, randomize.Instruction{Reason: randomize.Unknown})
	}
}

func TestCustomersWhoDoNotConsentAreSuppressed(t *testing.T) {
	text := strings.Replace(strings.ReplaceAll(ShopCSV(0, 200), "\n", ",yes\n"), "home,yes", "home,Accepts Marketing", 1) + ",no"
	s := ShopOf(t, text)
	Same(t, "suppressed", IdsWhere(s.Assignments(s.Register().ID), "reason", "suppressed"), []string{"c199"})
}

func TestASuppressionExportWithItsOwnIDsIsMatchedByAddress(t *testing.T) {
	s := NewShop(t, 200)
	s.Suppress("01HX8")
	e := s.Register()
	Same(t, "warned", slices.ContainsFunc(e.Warnings, func(w problem.Warning) bool { return w.Code == "nobody_suppressed" }), true)
	listed, err := s.People.ReadList(t.Context(), apptest.CSV("Contact ID,Email\n01HX9,Person7@example.com"), tablefile.Options{}, "")
	NoError(t, err)
	_, err = s.People.Suppress(t.Context(), people.Naming{File: listed})
	NoError(t, err)
	Same(t, "reason", s.LookUp(e.ID, "c7").Reason, randomize.Suppressed)
}

func TestAnotherReplicaSoonSeesEveryChange(t *testing.T) {
	s, ctx := NewShop(t, 200), t.Context()
	other, id := s.OnReplica(), s.Register().ID
	runID := id
	customer := IdsWhere(s.Assignments(id), "arm", "generic")[:2]
	var versions []string
	expect := func(who string, reason randomize.Reason) {
		t.Helper()
		Same(t, "here, at once", s.LookUp(id, who).Reason, reason)
		time.Sleep(storage.EpochLag)
		Same(t, "on the other replica", other.LookUp(id, who).Reason, reason)
		_, here := s.Export(runID)
		_, there := other.Export(runID)
		if here != there || slices.Contains(versions, here) {
			t.Errorf("after %s, the export's versions are %s and %s; want one, and not one of %s", reason, here, there, versions)
		}
		versions = append(versions, here)
	}
	expect(customer[0], randomize.Enrolled)
	s.Suppress(customer[0])
	expect(customer[0], randomize.Suppressed)
	_, err := s.People.Unsuppress(ctx, people.Naming{Typed: []string{customer[0]}})
	NoError(t, err)
	expect(customer[0], randomize.Enrolled)
	_, err = s.Forget(ctx, customer[:1])
	NoError(t, err)
	expect(customer[0], randomize.Unknown)
	_, err = s.CancelExperiment(ctx, id, "no budget")
	NoError(t, err)
	expect(customer[1], randomize.Cancelled)
}

func TestLookupFailsWithoutItsDatabase(t *testing.T) {
	s := NewShop(t, 200)
	runID := s.Register().ID
	cut := s.OnReplica()
	cut.LookUp(experiments.TestID(runID), "c1")
	cut.Close()
	NoError(t, cut.DB.Close())
	time.Sleep(storage.EpochLag)
	if answer, err := cut.Delivery.LookUp(t.Context(), runID, "c1"); err == nil {
		t.Errorf("got %+v from memory, want a failure", answer)
	}
}
