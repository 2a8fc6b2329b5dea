//go:build browser

package journeys_test

import (
	"path/filepath"
	"strings"
	"testing"

	"seglift/design"
	"seglift/internal/auth"
	"seglift/internal/drafts"
)

// A marketer sees what each recurring message serves, and fetches the lists for a test that is yet to start.
func TestSlots(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	today := server.Now()
	server.Clock.Set(today.AddDate(0, 0, -40))
	segmentationID := server.FrozenSegments(t, 3000).ID
	b.must(server.Holdout.Set(t.Context(), 0.05))
	for _, test := range []struct {
		name, slot string
		day        int
	}{{"Winter offers", "newsletter", -30}, {"Subject lines", "newsletter", -5}, {"Été", "newsletter", 12}, {"Reminders", "push", -10}} {
		plan := design.Defaults()
		plan.Name, plan.Slot, plan.SendAt = test.name, test.slot, today.AddDate(0, 0, test.day)
		plan.Window, plan.Margin = design.Span{Days: 14}, 40
		for _, name := range []string{"s1", "s2"} {
			plan.Segments = append(plan.Segments, design.Segment{Name: name, Baseline: 0.05, ExpectedLift: 0.02, PerArm: 270})
		}
		draft, err := server.Drafts.Save(t.Context(), "", drafts.Draft{SegmentationID: segmentationID, Plan: &plan})
		b.must(err)
		_, err = server.Drafts.Register(t.Context(), draft.ID)
		b.must(err)
	}
	server.Clock.Set(today)
	b.open(server.SignInLink(t, auth.Marketer))
	b.sees("Slots", "push")
	b.inspect("home-slots")

	b.click("newsletter")
	b.sees("What it serves now", "The global holdout", "Everyone else")
	b.inspect("slot")
	await[bool](b, "the coming send", `return (input("For a send").selectedIndex = 2) > 0`)
	want := "newsletter-" + today.AddDate(0, 0, 12).Format("2006-01-02")
	if name := filepath.Base(b.download("Download send lists", "zip")); !strings.HasPrefix(name, want) {
		t.Errorf("the lists are saved as %s, want %s…", name, want)
	}

	b.click("Été")
	if name := filepath.Base(b.download("Download send lists", "zip")); name != "été-send-lists.zip" {
		t.Errorf("the test's lists are saved as %s", name)
	}
}
