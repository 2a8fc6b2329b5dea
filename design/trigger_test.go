package design_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"seglift/design"
)

const flowPlan = `
name: carts
send_at: 2026-03-02 09:00
time_zone: Europe/Paris
window: 3d
margin: 40
extra_cost: 0.3
trigger: {event: cart_abandoned, until: 2026-03-28 09:00}
segments:
  - {name: s1, baseline: 0.1, expected_lift: 0.03, entries_per_day: 200}
  - {name: newcomers, baseline: 0.1, expected_lift: 0.03, entries_per_day: 800}
`

func parseFlow(t *testing.T) *design.Plan {
	t.Helper()
	plan, err := design.Parse([]byte(flowPlan))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestATriggeredTestEndsWithItsLastWindow(t *testing.T) {
	plan := parseFlow(t)
	end := time.Date(2026, 3, 31, 7, 0, 0, 0, time.UTC) // the clocks have gone forward
	p := plan.Protocol()
	if !p.Period().End.Equal(end) || p.LooksDone(end.Add(-time.Second)) != 0 || p.LooksDone(end) != 1 {
		t.Errorf("the test runs for %v, want it to end at %v", p.Period(), end)
	}
	again, err := design.Parse(plan.Canonical())
	if err != nil || !bytes.Equal(again.Canonical(), plan.Canonical()) ||
		!bytes.Contains(plan.Canonical(), []byte("2026-03-28T08:00:00Z")) {
		t.Errorf("%s does not read back: %v", plan.Canonical(), err)
	}
	if _, err := plan.Amend(plan.Trigger.Until, "late", plan.SendAt, time.Time{}); err == nil {
		t.Error("the start moved past the end of the entries")
	}
}

func TestFaultyTriggersAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, field string }{
		{", until: 2026-03-28 09:00", "", "trigger.until"},
		{"2026-03-28", "2026-03-01", "trigger.until"},
		{"2026-03-28 09:00", "soon", "trigger.until"},
		{"cart_abandoned", "Purchase", "trigger.event"},
		{"event: cart_abandoned, ", "", "trigger.event"},
		{"window: 3d", "window: 3d\nwaves: 2", "waves.count"},
		{"entries_per_day: 200", "per_arm: 200", "segments[0].per_arm"},
		{"trigger: {", "# {", "segments[0].entries_per_day"},
	} {
		_, err := design.Parse([]byte(strings.Replace(flowPlan, c.old, c.new, 1)))
		if err == nil || !strings.Contains(err.Error(), c.field) {
			t.Errorf("with %q for %q: got %v, want a fault of %s", c.new, c.old, err, c.field)
		}
	}
}
