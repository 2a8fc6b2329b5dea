package pages_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/design"
)

// mailing is a test of 900 customers in three groups, in which the new campaign wins in the north.
func mailing() string {
	var text strings.Builder
	text.WriteString("mail,region,bought\n")
	for i := range 900 {
		group, region := []string{"New, personal", "Usual", "No mail"}[i%3], []string{"North", "South"}[i/3%2]
		fmt.Fprintf(&text, "%q,%s,%v\n", group, region, i/6%4 == 0 || i%6 == 0 && i/6%4 != 1)
	}
	return text.String()
}

var importChoices = []string{
	"submitted", "on", "arm", "0", "arm_of[0][0]", "tailored", "arm_of[0][1]", "generic", "arm_of[0][2]", "holdout", "segment_column", "region",
	"name", "Old test", "send_at", "2020-03-02T09:00", "time_zone", "UTC", "window", "14", "event", "purchase", "currency", "USD",
	"margin", "80", "extra_cost", "0.3", "source", "", "split", "equal",
}

func (v *visitor) importMailing(changes ...string) page {
	v.Helper()
	return v.upload("/experiments/import", mailing(), slices.Concat(changes, importChoices)...) // the first value of a name counts
}

func TestImportOffersWhatTheFileHolds(t *testing.T) {
	v := newMarketer(t)
	v.upload("/experiments/import", mailing()).shows(ok, `No mail</th><td class="num">300`, `region: North, South`, `value="14 days"`)
	if got := v.upload("/experiments/import", "id,arm,segment\n1,generic,a\n2,tailored,a\n").inputs(); got.Get("arm") != "1" || got.Get("arm_of[1][0]") != "generic" || got.Get("segment_column") != "segment" {
		t.Errorf("our own names are suggested as %v", got)
	}
	v.importMailing("arm_of[0][2]", "").shows(refused, `"No mail" got`, `value="Old test"`)
	v.importMailing("split", "").shows(refused, "meant to be split")
	v.importMailing().shows(ok, "Roll out tailoring to North", "at an \\$80 margin", "retrospective", "33.3% holdout")
	v.importMailing("arm_of[0][2]", "none").shows(ok, "600 customers", "50% tailored and 50% generic")
	v.importMailing("segment_column", "").shows(ok, "imported and read out", "900 customers")
	v.importMailing("arm_of[0][2]", "mismatched").shows(ok, "Roll out tailoring to North", "33.3% mismatched")
}

func TestImportOffersNoColumnsOfAFileThatCannotBeRead(t *testing.T) {
	broken := mailing() + strings.Repeat("Usual,North,true\n", 20000) + "\"Usual,North,true\n"
	if shown := newMarketer(t).upload("/experiments/import", broken).shows(refused).text; strings.Contains(shown, "Its columns") {
		t.Error("columns are offered")
	}
}

func TestOutcomesFromInsideTheWindowCanBeConfirmed(t *testing.T) {
	v := newMarketer(t)
	sent := v.server.Now().UTC().AddDate(0, 0, -10)
	test := path.Dir(v.importMailing("send_at", sent.Format("2006-01-02T15:04")).shows(ok).path)
	v.moveTo(sent.AddDate(0, 0, 15))
	v.post(test+"/close", nil).shows(http.StatusConflict, "before the window ended")
	v.get(test+"/live-readout").shows(ok, "I confirm that no orders are missing", "before the window ended")
	v.post(test+"/close", nil, "confirm_complete", "on").shows(ok, "The test is closed")
}

func TestRollOutRepeatsTheCautionsAndTakesASendLog(t *testing.T) {
	v := newMarketer(t)
	rollout := path.Dir(v.importMailing().shows(ok).path) + "/rollout"
	v.get(rollout).shows(ok, "This test is retrospective", "Start the roll-out")
	v.post(rollout, nil, "comparison_share", "0.5").shows(refused, "from 1 to 50")
	v.post(rollout, nil, "comparison_share", "10").shows(ok, "Rolled out to North")
	v.get(path.Dir(rollout)+"/run").shows(ok, "Outcomes come from upload.csv")

	v.moveTo(v.server.Now().AddDate(0, 0, 40))
	sent := v.server.Now().AddDate(0, 0, -14)
	v.get(rollout).shows(ok, `name="from"[^>]*value="`+sent.Format(time.DateOnly))
	recipients := []string{"kind", "recipients", "campaign", "North", "sent_at", sent.Format("2006-01-02T15:04")}
	v.upload(rollout+"/events", "customer_id\n1\n2\n", recipients[:4]...).shows(refused, `name="sent_at"[^>]*aria-invalid`)
	v.upload(rollout+"/events", "customer_id\n1\n2\n", recipients...).shows(ok, "2 events loaded")
	v.upload(rollout+"/events", "customer_id,value,timestamp\n1,20,"+sent.Add(time.Hour).Format(time.RFC3339)).shows(ok, "1 event loaded")

	sendLog := path.Base(path.Dir(rollout)) + "/rollout"
	events := v.get("/events").shows(ok, `value="`+sendLog+`\|North">Old test, rolled out: North`)
	v.post("/events/mapping", events.inputs(), "campaigns[0].name", "mc-9", "campaigns[0].to", sendLog+"|North").shows(ok, "are saved")
	if mapping, err := v.server.Events.Mapping(t.Context()); err != nil || mapping.Campaigns["mc-9"].Experiment != sendLog {
		t.Errorf("mapping %+v, %v", mapping, err)
	}
}

var offerChoices = []string{"arm_of[0][0]", "variant", "arm_of[0][1]", "variant", "segment_column", "", "name", "Two offers"}

func TestImportKeepsItsGroupsNamesCostsAndRule(t *testing.T) {
	v := newMarketer(t)
	choices := slices.Concat(offerChoices, []string{"rule", "best_bet", "extra_cost_of[0][1]", "2"})
	test := path.Base(path.Dir(v.importMailing(choices...).shows(ok, "The offer New, personal", "Outcome column</dt><dd>bought").path))
	imported, err := v.server.Experiments.Get(t.Context(), test)
	if err != nil {
		t.Fatal(err)
	}
	if plan := imported.Plan; plan.Rule != design.BestBet || plan.Control() != design.Holdout || *plan.Variants[1].ExtraCost != 2 {
		t.Errorf("the plan is %s", plan.Canonical())
	}
	if shown := v.get("/experiments/" + test + "/readout").text; strings.Contains(shown, "Load ") {
		t.Error("the readout advises an upload that it would not read")
	}
	v.importMailing("arm_of[0][0]", "variant", "arm_of[0][1]", "tailored").shows(ok, "The offer New, personal", "The tailored campaign")
	v.importMailing(append(offerChoices, "arm_of[0][2]", "variant")...).shows(refused, "to compare the others with")
	v.importMailing("split", "other", "share_of[0][0]", "45", "share_of[0][1]", "45").shows(refused, `meant for "No mail"`)
}

func TestAMistakenImportIsPreviewedCorrectedAndArchived(t *testing.T) {
	v := newMarketer(t)
	lopsided := []string{"submitted", "preview", "split", "other", "share_of[0][0]", "45", "share_of[0][1]", "45", "share_of[0][2]", "10"}
	v.importMailing(lopsided...).shows(ok, "Nothing is stored yet", "300 customers, of whom 50.* converted", "A health check would fail")
	v.get("/").shows(ok, "Already ran a test")

	mistake := path.Dir(v.importMailing("arm_of[0][0]", "generic", "arm_of[0][1]", "tailored", "segment_column", "").shows(ok).path)
	id := path.Base(mistake)
	recalled := v.upload("/experiments/import", mailing(), "replaces", id).shows(ok, "Correct an import").inputs()
	if got := []string{recalled.Get("arm_of[0][0]"), recalled.Get("margin"), recalled.Get("replaces")}; !slices.Equal(got, []string{"generic", "80", id}) {
		t.Errorf("the form recalls %v", got)
	}
	corrected := path.Dir(v.importMailing("replaces", id, "segment_column", "").shows(ok, "imported and read out").path)
	v.importMailing("replaces", id).shows(http.StatusConflict, "corrected already")
	v.get("/api/v1"+corrected+"/readout.csv").shows(ok, "headline,arm_column,arm_group,against_group,outcome_column\n")
	v.get("/api/v1"+corrected+"/readout.html").shows(ok, "What was imported", "Outcome column", "Column of groups")
	v.get(mistake+"/readout").shows(ok, "This import is archived", corrected)
	v.post(mistake+"/rollout", nil, "comparison_share", "10").shows(http.StatusConflict, "archived as a mistaken import")
	v.get(mistake+"/learn").shows(http.StatusConflict, "archived as a mistaken import")
	if lists, err := v.server.Customers.Datasets(t.Context()); err != nil || len(lists) != 1 {
		t.Errorf("the lists of customers are %v, %v; want only the correction's", lists, err)
	}

	v.post(corrected+"/archive", nil).shows(ok, "Already ran a test", "2 archived imports")
	v.post(corrected+"/restore", nil).shows(ok, "The import is restored", "Correct the import")
	v.post(corrected+"/rollout", nil, "comparison_share", "10").shows(ok)
	v.post(corrected+"/archive", nil).shows(http.StatusConflict, "end the roll-out first")
}
