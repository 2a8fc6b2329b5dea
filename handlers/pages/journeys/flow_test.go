//go:build browser

package journeys_test

import (
	"fmt"
	"testing"
	"time"

	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/drafts"
)

// A marketer turns a draft into a welcome flow, registers it, and sees subscribers enter.
func TestFlow(t *testing.T) {
	server, b, ctx := serve(t), newBrowser(t), t.Context()
	segmentation := server.FrozenSegments(t, 2000)
	plan := design.Defaults()
	plan.Name, plan.SendAt, plan.Window = "Welcome", server.Now().Add(time.Hour).Truncate(time.Minute), design.Span{Days: 3}
	plan.Margin, plan.ExtraCost = 20, 0.2
	plan.Segments, plan.Untested = []design.Segment{{Name: "s1", Baseline: 0.1, ExpectedLift: 0.05}}, []string{"s2"}
	draft, err := server.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: segmentation.ID, Plan: &plan})
	b.must(err)

	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/experiments/" + draft.ID + "/edit")
	b.sees("Break-even lift")
	b.inspect("flow-unticked")
	b.click("Customers enter one by one, in a flow")
	b.fill("They enter with the event", "signup")
	b.pick("Entries end", plan.SendAt.AddDate(0, 0, 28).Format("2006-01-02T15:04"))
	b.pick("newcomers in this test", "Decide")
	b.fill("Baseline of newcomers", "10", "Expected lift in newcomers", "5")
	b.fill("Entries a day in s1", "100", "Entries a day in newcomers", "300")
	b.sees("days of entries")
	b.inspect("flow-draft")
	b.click("Review and register")
	b.sees("Each customer enters with their first “signup” event")

	_, err = server.Drafts.Register(ctx, draft.ID)
	b.must(err)
	server.Clock.Advance(2 * time.Hour)
	for i := range 120 {
		_, err := server.Delivery.Enter(ctx, draft.ID, fmt.Sprint("new", i), "")
		b.must(err)
	}
	b.open(server.URL + "/experiments/" + draft.ID + "/run")
	b.sees("Connect the flow", "Entered so far")
	b.inspect("flow-run")
}
