package pages_test

import "testing"

func TestFormGivesATriggerAsAFileWould(t *testing.T) {
	v := newMarketer(t)
	form, test := v.newDraft(3000)
	v.post(form.path, form.inputs(), with("time_zone", "UTC", "send_at", "2099-07-01T09:30", "triggered", "on", "trigger.event", "signup",
		"trigger.until", "2099-08-01T00:00", "segments[0].use", "skip", "segments[1].use", "skip", "segments[2].use", "decide",
		"segments[2].baseline", "10", "segments[2].expected_lift", "2", "segments[2].entries_per_day", "500")...).
		shows(ok, "days of entries")
	v.wantPlan(test, parsePlan(t, `
trigger: {event: signup, until: 2099-08-01}
untested: [s1, s2]
segments: [{name: newcomers, baseline: 0.1, expected_lift: 0.02, entries_per_day: 500}]`))

	v.post(form.path, v.get(form.path).inputs(), with("triggered", "", "segments[0].use", "decide", "segments[1].use", "decide")...)
	if plan := v.experiment(test).Plan; plan.Trigger != nil || len(plan.Segments) != 2 || plan.Untested != nil {
		t.Errorf("without its trigger, the plan is %s", plan.Canonical())
	}
}
