//go:build browser

package journeys_test

import (
	"fmt"
	"testing"
	"time"

	"seglift/analysis/event"
	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/drafts"
)

// A marketer starts the holdout, and a month later takes the programme's profit to finance.
func TestImpact(t *testing.T) {
	server, b, ctx := serve(t), newBrowser(t), t.Context()
	segmentation := server.FrozenSegments(t, 4000)
	b.open(server.SignInLink(t, auth.Marketer))
	b.click("Impact")
	b.inspect("impact-empty")
	b.fill("Share to hold out", "20")
	b.click("Start the holdout")
	b.sees("Are you sure?")
	b.click("Start the holdout")
	b.sees("20% of people now get nothing")

	plan := design.Defaults()
	plan.Name, plan.Slot, plan.SendAt, plan.Window = "Spring picks", "newsletter", server.Now().Add(time.Hour), design.Span{Days: 14}
	plan.Margin, plan.ExtraCost, plan.GenericCost = 20, 0.2, 0.02
	frozen, err := server.Segments.Frozen(ctx, segmentation.ID)
	b.must(err)
	for _, name := range frozen.Names {
		plan.Segments = append(plan.Segments, design.Segment{Name: name, Baseline: 0.2, ExpectedLift: 0.05})
	}
	draft, err := server.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: segmentation.ID, Plan: &plan})
	b.must(err)
	_, err = server.Drafts.Register(ctx, draft.ID)
	b.must(err)
	period, err := server.Holdout.Current(ctx)
	b.must(err)
	isMember, err := server.Holdout.Membership(ctx, period)
	b.must(err)
	var orders []event.Event
	for i := range 4000 {
		if id := fmt.Sprint("c", i); i%4 == 0 || i%4 == 1 && !isMember(id) {
			at := event.At(plan.SendAt.Add(time.Duration(i) * 11 * time.Minute))
			orders = append(orders, event.Event{Customer: id, Name: "purchase", Time: at, Value: 50})
		}
	}
	server.Clock.Advance(30 * 24 * time.Hour)
	b.must(server.AddEvents(ctx, orders))

	b.open(server.SignInLink(t, auth.Marketer))
	b.click("Impact")
	b.sees("The profit is not known yet", "Spring picks")
	b.fill("Sends of newsletter", "4")
	b.click("Work it out")
	b.sees("The programme earned more than it cost")
	b.click("What the cost is made of")
	b.inspect("impact")
	b.click("Download")
	b.download("Excel workbook", "xlsx")
}
