package pages_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"seglift/cluster"
	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/experiments"
)

var finished = []string{
	"name", "Spring", "margin", "40", "extra_cost", "0.30", "next", "review",
	"segments[0].baseline", "5", "segments[0].expected_lift", "2", "segments[1].baseline", "8", "segments[1].expected_lift", "3",
}

// newDraft returns the registration form for two frozen segments, and the path of its experiment.
func (v *visitor) newDraft(customers int) (form page, test string) {
	v.Helper()
	form = v.post("/experiments", nil, "segmentation_id", v.server.FrozenSegments(v, customers).ID, "time_zone", "America/New_York").shows(ok, "Plan a test")
	return form, path.Dir(form.path)
}

func (v *visitor) register(customers int, changes ...string) string {
	v.Helper()
	form, test := v.newDraft(customers)
	review := v.post(form.path, form.inputs(), append(finished[:len(finished):len(finished)], changes...)...).shows(ok, "What will be locked")
	v.post(test+"/register", review.inputs()).shows(ok, "The test is registered")
	return test
}

func (v *visitor) experiment(test string) *experiments.Experiment {
	v.Helper()
	experiment, err := v.server.Experiments.Get(v.Context(), path.Base(test))
	if err != nil {
		v.Fatal(err)
	}
	return experiment
}

// moveTo sets the clock, and signs in again.
func (v *visitor) moveTo(t time.Time) {
	v.server.Clock.Set(t)
	v.client = v.server.Browser(v, auth.Marketer)
}

func TestFormGivesThePlanThatAFileWould(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	v.post(form.path, form.inputs(), append(finished,
		"send_at", "2099-07-01T09:30", "window", "7", "currency", "eur", "discount", "yes", "offer_cost", "2,50",
		"guardrails[0].tolerance", "0.1", "guardrails[1].event", "", "guardrails[2].event", "refund request", "waves.count", "2", "adjust", "on",
		"segments[0].per_arm", "500", "segments[0].extra_cost", "0", "segments[1].use", "explore", "segments[1].campaign", "VIP")...).shows(ok, "09:30 EDT", "€2.50 discount")
	want, err := design.Parse([]byte(`
name: Spring
send_at: 2099-07-01T13:30:00Z
time_zone: America/New_York
window: 7d
currency: EUR
margin: 40
extra_cost: 0.3
offer_cost: 2.5
adjust: true
waves: {count: 2}
guardrails: [{event: unsubscribe, tolerance: 0.001}, {event: refund request}]
segments:
  - {name: s1, baseline: 0.05, expected_lift: 0.02, per_arm: 500, extra_cost: 0}
  - {name: s2, baseline: 0.08, expected_lift: 0.03, exploratory: true, campaign: VIP}`))
	if err != nil {
		t.Fatal(err)
	}
	for range 2 { // opening the draft and saving it changes nothing
		if diff := cmp.Diff(string(want.Canonical()), string(v.experiment(test).Plan.Canonical())); diff != "" {
			t.Fatal(diff)
		}
		v.post(form.path, v.get(form.path).inputs(), "next", "save").shows(ok, "The draft is saved")
	}
}

func TestProblemsStandBesideTheirFields(t *testing.T) {
	v := newMarketer(t)
	form, _ := v.newDraft(300)
	submit := func(changes ...string) page { return v.post(form.path, form.inputs(), append(finished, changes...)...) }
	beside := func(field, message string) string {
		return `id="` + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(field) + `-notes"[^\n]*` + message
	}
	submit("margin", "forty", "hypothesis", "Keep me").shows(refused, beside("margin", "Type a number"), `value="forty"`, "Keep me")
	submit("extra_cost", "").shows(refused, beside("extra_cost", "type 0"))
	submit("discount", "yes").shows(refused, beside("offer_cost", "required"))
	submit("segments[1].baseline", "500").shows(refused, beside("segments[1].baseline", "under 100"))
	submit("segments[1].expected_lift", "20%").shows(refused, beside("segments[1].expected_lift", "Type points"))
	submit("name", "", "extra_cost", "").shows(refused, `data-field="name".*data-field="extra_cost"`)
	submit("time_zone", "Mars").shows(refused, beside("time_zone", "not a time zone"))
	submit("alpha", "70").shows(refused, `<details class="card" open>`, beside("alpha", `at most 50%; 5 is usual\.`))
	// With the first segment left out, the plan's first is the form's second.
	submit("segments[0].use", "skip", "segments[1].expected_lift", "95").shows(refused, beside("segments[1].expected_lift", `103%.* to 6% is 2\.`))
}

func TestLiveFiguresAreThoseOfDesign(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	v.post(test+"/forecast", form.inputs(), "margin", "40", "extra_cost", "0.3").shows(ok, `\+0\.75 pt`, "Fill in each segment’s baseline")
	// One segment at 5% and 1 pt needs 8,155 in each of two arms to be detected.
	v.post(test+"/forecast", form.inputs(), append(finished, "name", "", "arms.holdout", "0", "segments[0].expected_lift", "1", "segments[1].use", "skip")...).
		shows(ok, "a lift takes 16,310 customers", "In the test</dt><dd>2,000", "Too small", `data-chart="power"`)
}

func TestOrderHistorySuggestsBaselines(t *testing.T) {
	v := newMarketer(t)
	log := "customer_id,order_id,timestamp,value\n"
	order := func(customer, daysAgo int) {
		log += fmt.Sprintf("c%d,o%[1]d-%d,%s,%d\n", customer, daysAgo, v.server.Now().AddDate(0, 0, -daysAgo).Format(time.RFC3339), 20+customer%7)
	}
	for customer := range 400 {
		if order(customer, 60); customer%4 == 0 {
			order(customer, 1)
		}
	}
	dataset := path.Base(v.upload("/customers/new", log, "kind", "orders").shows(ok).path)
	segments := v.server.Segment(t, dataset, cluster.Config{K: 1, NoChecks: true})
	v.post("/segments/"+segments.ID+"/freeze", nil).shows(ok)
	form := v.post("/experiments", nil, "segmentation_id", segments.ID).shows(ok, "your order history", `baseline"[^>]*value="25"`)
	v.post(form.path, form.inputs(), "window", "90", "next", "suggest").shows(refused, "history is too short")
}

func TestDraftCanBeRehearsed(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	v.post(form.path, form.inputs(), finished...).shows(ok)
	v.get(test+"/simulation?truth=break_even").shows(ok, "2,000 made-up tests", `rolled out in [0-4][.\d]*% of them`, `s2</th><td class="num">\+0.75 pt`)
	v.get(test+"/simulation?truth=wishful").shows(ok, "notice bad")
}

func TestReviewGivesTheChanceOfAnUnderpoweredSegment(t *testing.T) {
	v := newMarketer(t)
	form, _ := v.newDraft(3000)
	v.post(form.path, form.inputs(), append(finished, "segments[0].expected_lift", "4")...).shows(ok, "5% → 9%", `proof is only [5-7]\d% in s1 and \d+% in s2`)
}

func TestUnfinishedDraftIsSavedAsItIsTyped(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(300)
	v.post(test+"/autosave", form.inputs(), "name", "Half done", "margin", "12").shows(ok, `"seen"`)
	v.post(test+"/autosave", form.inputs(), "margin", "x").shows(ok, "cannot be read")
	v.post(test+"/autosave", form.inputs(), "name", "From an older tab").shows(ok, "changed elsewhere")
	if kept := v.get(test).inputs(); kept.Get("name") != "Half done" || kept.Get("margin") != "12" || kept.Get("extra_cost") != "" {
		t.Errorf("the draft opens as %v", kept)
	}
	v.get(test+"/review").shows(ok, "not finished")
	v.post(test+"/delete", nil).shows(ok, "The draft is deleted")
}

func TestOnlyWhatWasReviewedIsRegistered(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(300)
	review := v.post(form.path, form.inputs(), finished...).shows(ok)
	v.post(test+"/autosave", v.get(form.path).inputs(), "margin", "4").shows(ok, `"seen"`)
	review = v.post(test+"/register", review.inputs()).shows(http.StatusConflict, "has changed", `\$4 margin`)
	v.post(test+"/register", review.inputs()).shows(ok, "The test is registered")
	v.post(form.path, form.inputs(), finished...).shows(ok, "its plan is locked")
	if margin := v.experiment(test).Plan.Margin; margin != 4 {
		t.Errorf("the registered margin is %v", margin)
	}
}

func TestAmendInThePlansZoneAndCancel(t *testing.T) {
	v := newMarketer(t)
	test := v.register(300)
	v.post(test+"/amend", nil, "send_at", "2099-01-05T08:00").shows(refused, `id="amend"[^>]*data-shown`, "2099-01-05T08:00")
	v.post(test+"/amend", nil, "send_at", "2099-01-05T08:00", "reason", "Late creative").shows(ok, "5 Jan 2099, 08:00 EST", "Late creative")
	v.post(test+"/cancel", nil, "why", "Budget").shows(ok, "Cancelled on .* before the send: “Budget”")
	if shown := v.get(test).shows(ok, "Plan a test").text; strings.Contains(shown, "/readout") || strings.Contains(shown, "Add what happened") {
		t.Error("a cancelled test still offers a readout or an upload")
	}
	for _, tab := range []string{"/run", "/health", "/readout", "/live-readout", "/rollout"} {
		v.get(test + tab).shows(ok)
	}
}

// ordersOf returns a file in which every nth of the customers orders.
func ordersOf(customers, nth int, at time.Time, name string) string {
	var text strings.Builder
	text.WriteString("customer_id,timestamp,event\n")
	for i := 0; i < customers; i += nth {
		fmt.Fprintf(&text, "c%d,%s,%s\n", i, at.Format(time.RFC3339), name)
	}
	return text.String()
}

func TestNoPageComparesArmsBeforeTheWindowEnds(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000)
	plan := v.experiment(test).Plan
	v.moveTo(plan.SendAt.Add(72 * time.Hour))
	v.upload(test+"/events", "customer_id,timestamp\nstranger,"+v.server.Now().Format(time.RFC3339)).shows(refused, "stranger")
	v.upload(test+"/events", ordersOf(3000, 4, v.server.Now(), "purchase")).shows(ok, "750 events loaded", "100% match")
	v.upload(test+"/events", "c1\nc2\n", "kind", "recipients", "campaign", "nonsense").shows(refused, `name="campaign"[^>]*aria-invalid`)
	v.post(test+"/close", nil).shows(http.StatusConflict, "is open until")
	for _, address := range []string{"/", test + "/run", test + "/health", test + "/readout", test + "/live-readout", test + "/plan"} {
		for _, telltale := range []string{"data-chart", "Inconclusive", "Keep generic", "Profit per", "Close the test"} {
			if strings.Contains(v.get(address).shows(ok).text, telltale) {
				t.Errorf("%s has %q", address, telltale)
			}
		}
	}

	v.moveTo(plan.Period().End)
	v.get(test+"/live-readout").shows(ok, "This test is invalid", "I confirm that no orders are missing", `confirm_complete-notes"[^\n]*nobody converted`)
	v.post(test+"/close", nil).shows(http.StatusConflict)
	v.post(test+"/close", nil, "confirm_complete", "on").shows(ok, "The test is closed", `data-chart="forest"`)
}

func TestConfirmingIsNotOfferedWhereItOverridesNothing(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000, "metric", "profit", "margin_rate", "40")
	v.moveTo(v.experiment(test).Plan.Period().End)
	at := v.server.Now().Add(-time.Hour).Format(time.RFC3339)
	v.upload(test+"/events", "customer_id,timestamp,value,currency\nc1,"+at+",900,JPY").shows(ok)
	page := v.get(test+"/live-readout").shows(ok, "The test cannot be closed yet", "JPY")
	if strings.Contains(page.text, "confirm_complete") {
		t.Error("the page offers to confirm")
	}
}

func TestLookBetweenWavesCanStopTheTest(t *testing.T) {
	v := newMarketer(t)
	test := v.register(3000, "waves.count", "2")
	end := v.experiment(test).Plan.Schedule().WindowOf(0).End
	v.moveTo(end.Add(time.Minute))
	var orders strings.Builder
	orders.WriteString("customer_id,timestamp,event\n")
	for i := range 750 {
		fmt.Fprintf(&orders, "c%d,%s,purchase\n", 4*i, end.Add(-time.Duration(i+1)*26*time.Minute).Format(time.RFC3339))
	}
	v.upload(test+"/events", orders.String()).shows(ok, "Wave 2")
	look := v.get(test+"/live-readout").shows(ok, "interim look", "After each wave", "Stop and close")
	v.post(test+"/close", look.inputs()).shows(ok, "The test is closed")
}

func TestEventNamesAreGivenTheirMeaning(t *testing.T) {
	v := newMarketer(t)
	test := v.register(300)
	id := path.Base(test)
	events := v.upload("/events", ordersOf(300, 4, v.server.Now(), "Checked Out")).shows(ok, "75 events stored, but not counted", "Checked Out")
	events = v.post("/events/mapping", events.inputs(), "events[0].to", "purchase", "campaigns[0].name", "mc-81", "campaigns[0].to", id+"|s1",
		"rates[0].name", "JPY/USD", "rates[0].to", "0.0067").shows(ok, "are saved")
	v.post("/events/mapping", events.inputs()).shows(ok, "are saved") // saving again loses nothing
	mapping, err := v.server.Events.Mapping(t.Context())
	if err != nil || mapping.Events["Checked Out"] != "purchase" || mapping.Campaigns["mc-81"].Campaign != "s1" || mapping.Campaigns["mc-81"].Experiment != id {
		t.Errorf("mapping %+v, %v", mapping, err)
	}
	if mapping.Rates["JPY/USD"] != 0.0067 {
		t.Errorf("rates %v", mapping.Rates)
	}
	files, err := v.server.Events.Files(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	v.post("/events/files/"+files[0].ID+"/delete", nil).shows(ok, "taken back", "0 events")
}
