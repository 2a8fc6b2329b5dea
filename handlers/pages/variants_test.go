package pages_test

import (
	"bytes"
	"fmt"
	"html"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"seglift/cluster"
	"seglift/design"
	"seglift/internal/app/apptest"
	"seglift/internal/drafts"
)

func parsePlan(t *testing.T, terms string) *design.Plan {
	t.Helper()
	plan, err := design.Parse([]byte("name: Spring\nsend_at: 2099-07-01T09:30:00Z\nwindow: 14d\nmargin: 40\nextra_cost: 0.3\n" + terms))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func (v *visitor) wantPlan(test string, want *design.Plan) {
	v.Helper()
	if diff := cmp.Diff(string(want.Canonical()), string(v.experiment(test).Plan.Canonical())); diff != "" {
		v.Fatal(diff)
	}
}

func with(pairs ...string) []string { return slices.Concat(finished, pairs) }

func TestFormGivesVariantsAsAFileWould(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	v.post(form.path, form.inputs(), with("time_zone", "UTC", "send_at", "2099-07-01T09:30", "rule", "best_bet", "sends", "2", "generic_cost", "0.02",
		"variants[0].name", "shipping", "variants[0].offer_cost", "4", "covariates", "visits", "spend_cap", "500", "adjust_gain", "20",
		"variants[2].name", "gift", "variants[2].extra_cost", "1.5", "variants[2].expected_lift", "150", "variants[2].lift_unit", "relative",
		"variants[3].name", "call", "variants[3].segment", "s2", "variants[3].share", "20",
		"segments[0].expected_lift", "20%", "segments[0].lift_unit", "relative")...).
		shows(ok, "s1: gift", "s2: call", "The best bet \\(chosen\\)", "Over all segments, the shipping variant is told from no lift")
	v.wantPlan(test, parsePlan(t, `
rule: best_bet
sends: 2
generic_cost: 0.02
covariates: [visits]
adjust_gain: 0.2
spend_cap: 500
variants: [{name: shipping, offer_cost: 4}, {name: gift, extra_cost: 1.5, expected_relative_lift: 1.5}]
arms: {shipping: 45, gift: 45, call: 20, generic: 45, holdout: 10}
segments:
  - {name: s1, baseline: 0.05, expected_relative_lift: 0.2}
  - {name: s2, baseline: 0.08, expected_lift: 0.03, variants: [call]}`))

	// Without its variants, it is a plain test again.
	v.post(form.path, v.get(form.path).inputs(), "variants[0].name", "", "variants[1].name", "", "variants[2].name", "", "next", "review").
		shows(ok, "45% tailored, 45% generic and 10% holdout")
}

func TestSavingTheFormKeepsEveryFieldOfAPlan(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	for _, terms := range []string{`
household_size: 3
spend_spread: 2.3
covariates: [visits, spend, email]
builds_on: [exp_gone]
variants: [{name: a, campaign: Spring A, fixed_cost: 100, extra_cost: 0, expected_lift: 0}, b]
arms: {a: 2, b: 1, holdout: 2}
segments:
  - {name: s1, size: 7, expected_relative_lift: 0.1, arms: {a: 1, b: 1, holdout: 3}}
  - {name: s2, variants: [{name: b, offer_cost: 2}]}`, `
arms: {tailored: 30, gift: 10, generic: 30}
segments: [{name: s1, expected_lift: 0.01}, {name: s2, variants: [gift]}]`, `
arms: {tailored: 9, holdout: 1}
slot: carts
trigger: {event: cart_abandoned, until: 2099-08-01T00:00:00Z}
segments: [{name: s1, expected_lift: 0.01, entries_per_day: 40}, {name: s2}, {name: newcomers}]`,
	} {
		plan := parsePlan(t, terms)
		draft := drafts.Draft{SegmentationID: v.experiment(test).SegmentationID, Plan: plan}
		if _, err := v.server.Drafts.Save(t.Context(), path.Base(test), draft); err != nil {
			t.Fatal(err)
		}
		inputs := v.get(form.path).inputs()
		inputs.Del("spend_spread") // as a browser does while it is hidden
		v.post(form.path, inputs, "next", "save").shows(ok, "The draft is saved")
		v.wantPlan(test, plan)
	}
}

func TestFaultsOfVariantsStandBesideTheirInputs(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	planKey := regexp.MustCompile(`[a-z][_.][a-z]+`)
	for field, changes := range map[string][]string{
		"variants[3].name":          {"variants[1].name", "gift", "variants[3].name", "Gift"},
		"variants[0].name":          {"variants[0].name", "generic"},
		"variants[1].share":         {"variants[1].name", "gift", "variants[1].share", "0"},
		"variants[2].offer_cost":    {"segments[0].use", "skip", "variants[2].name", "gift", "variants[2].segment", "s2", "variants[2].offer_cost", "50"},
		"segments[1].expected_lift": {"segments[1].expected_lift", "2000", "segments[1].lift_unit", "relative"},
		"waves.count":               {"waves.every", "14 days"},
		"window":                    {"window", "1m"},
		"covariates":                {"covariates", "shoe size"},
		"builds_on":                 {"builds_on", path.Base(test)},
	} {
		inputs := form.inputs()
		inputs.Del("seen")
		page := v.post(form.path, inputs, with(changes...)...).shows(refused)
		message := regexp.MustCompile(`data-field="` + regexp.QuoteMeta(field) + `">.*?</a>: (.*?)</li>`).FindStringSubmatch(page.text)
		if message == nil || planKey.MatchString(strings.ReplaceAll(html.UnescapeString(message[1]), "upload.csv", "")) {
			t.Errorf("%s: %q", field, message)
		}
	}
	v.post(test+"/forecast", form.inputs(), with("segments[0].expected_lift", "10")...).shows(ok, "from 5% to 15%.*choose “% more”")
	if page := v.post(test+"/forecast", form.inputs(), with("segments[0].per_arm", "90000")...); strings.Contains(page.text, "per_arm") {
		t.Error("the forecast names a key of the plan")
	}
}

// closeTest gives a registered test its orders, one customer in ten, and closes it.
func (v *visitor) closeTest(test string, customers int) {
	v.Helper()
	experiment := v.experiment(test)
	log := bytes.NewBufferString("customer_id,timestamp,value\n")
	for customer := 0; customer < customers; customer += 10 {
		fmt.Fprintf(log, "c%d,%s,80\n", customer, experiment.WindowStart.Add(time.Hour).Format(time.RFC3339))
	}
	v.moveTo(experiment.WindowEnd.Add(time.Hour))
	v.upload(test+"/events", log.String()).shows(ok)
	v.post(test+"/close", nil, "confirm_complete", "on").shows(ok, "The test is closed")
}

func TestLaterTestBuildsOnAnEarlierOne(t *testing.T) {
	v := newMarketer(t)
	first := v.register(3000, "name", "February")
	v.closeTest(first, 3000)

	form := v.post("/experiments", nil, "segmentation_id", v.experiment(first).SegmentationID).shows(ok, "Build on earlier tests", "February")
	second := path.Dir(form.path)
	form = v.post(form.path, form.inputs(), "next", "suggest").shows(ok, "The expected lifts are those of earlier tests")
	if lift := v.experiment(second).Plan.Segments[0].ExpectedLift; lift == 0 {
		t.Error("no lift was suggested")
	}
	v.post(form.path, form.inputs(), with("builds_on", path.Base(first), "event", "signup")...).shows(refused, "February.* measured conversion")
	review := v.post(form.path, v.get(form.path).inputs(), with("event", "purchase")...).shows(ok, "Builds on</dt><dd>February")
	v.post(second+"/register", review.inputs()).shows(ok)
	v.closeTest(second, 3000)
	v.get(second+"/readout").shows(ok, "The bets also draw on February")

	other := v.server.Segment(t, v.server.UploadCSV(t, apptest.CustomersCSV(900)).ID, cluster.Config{K: 2, NoChecks: true})
	v.post("/segments/"+other.ID+"/freeze", nil).shows(ok)
	form = v.post("/experiments", nil, "segmentation_id", other.ID).shows(ok)
	if strings.Contains(form.text, "February") {
		t.Error("a test of other segments is offered")
	}
	v.post(form.path, form.inputs(), with("builds_on", path.Base(first))...).shows(refused, "was run on other segments")
}

func TestReviewSaysWhoIsLeftOutAndWhy(t *testing.T) {
	v := newMarketer(t)
	first := v.register(3000, "name", "February", "segments[0].per_arm", "90", "segments[1].use", "skip")
	form := v.post("/experiments", nil, "segmentation_id", v.experiment(first).SegmentationID).shows(ok)
	v.post(form.path, form.inputs(), with("segments[1].use", "skip")...).
		shows(ok, "s2 is not tested. Those customers still get the generic campaign", "200 customers cannot take part, because of .{1,5}February")
}

func TestReviewCountsHouseholdsAsRegistrationDoes(t *testing.T) {
	v := newMarketer(t)
	// Every household has a big spender, and two who spend little.
	text := bytes.NewBufferString("customer_id,household,spend\n")
	for customer := range 3000 {
		id, spend := fmt.Sprintf("c%04d", customer), 100+customer%7
		if customer%3 == 0 {
			spend += 900
		}
		if customer%6 == 3 { // so that every other household is led by someone else
			id = "last-" + id
		}
		fmt.Fprintf(text, "%s,h%d,%d\n", id, customer/3, spend)
	}
	segments := v.server.FreezeCSV(t, text.String(), cluster.Config{K: 2, Features: []string{"spend"}, NoChecks: true})
	v.upload("/suppressions", "customer_id\nc0001\n").shows(ok)
	form := v.post("/experiments", nil, "segmentation_id", segments.ID).shows(ok)
	review := v.post(form.path, form.inputs(), with("segments[1].per_arm", "90")...).shows(ok, "keeps out 3 of these customers")
	test := path.Dir(form.path)
	preview, err := v.server.Drafts.Preview(t.Context(), drafts.Draft{SegmentationID: segments.ID, Plan: v.experiment(test).Plan})
	if err != nil {
		t.Fatal(err)
	}
	v.post(test+"/register", review.inputs()).shows(ok)
	for i, tally := range v.experiment(test).Segments {
		if enrolled, foretold := tally.Eligible-tally.NotSampled, *preview.Segments[i].Enrolled; enrolled != foretold {
			t.Errorf("%s has %d in the test, and the review said %d", tally.Name, enrolled, foretold)
		}
	}
}
