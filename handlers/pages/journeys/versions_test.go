//go:build browser

package journeys_test

import (
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"seglift/cluster"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
	"seglift/storage"
)

// A marketer sends half a list by mistake, takes it back, and then sees how the real one has drifted.
func TestVersionsOfAList(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	original := server.FrozenSegments(t, 900)
	source := &storage.WarehouseSource{ID: "src_shop", Name: "Shop", Variable: "SEGLIFT_WAREHOUSE_UNSET", CustomersQuery: "SELECT 1"}
	b.must(server.DB.SaveWarehouseSource(t.Context(), source))
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/customers/" + original.DatasetID)

	b.click("Upload a new version")
	b.attach("half.csv", apptest.CustomersCSV(400))
	b.expectRefusal()
	b.click("Upload")
	b.sees("it lacks 500 of the 900 customers")
	b.inspect("version-questioned")
	await[bool](b, "the box", `return (input("Confirm this version").checked = true)`)
	b.click("Upload")
	b.sees("Version 2 has 400 customers")
	b.click("Versions and schedule")
	b.click("Take back version 2")
	b.click("Take back version 2")
	b.sees("Version 1 is current again")

	b.click("Upload a new version")
	b.attach("richer.csv", strings.ReplaceAll(apptest.CustomersCSV(1000), "com,10", "com,90"))
	b.click("Upload")
	b.sees("Version 3 has 1,000 customers")
	b.inspect("version")
	b.click("Who moved where")
	b.sees("Find segments again", "“spend”", "Newcomers")
	b.inspect("moves")
	moved, err := os.ReadFile(b.download("Download who moved", "csv"))
	if err != nil || !strings.Contains(string(moved), "\nc999,,") {
		t.Errorf("the newcomer is not among those who moved (%v)", err)
	}

	b.open(server.URL + "/segments/" + original.ID)
	b.sees("New tests start from version 3")
	b.click("version 3")
	b.inspect("refresh")
	b.click("Plan a test")
	b.sees("Review and register")

	b.open(server.URL + "/customers/" + original.DatasetID + "/versions")
	b.click("Save the schedule")
	b.sees("The schedule is saved", "every week")
	await[bool](b, "the failure", `return document.body.innerText.includes("SEGLIFT_WAREHOUSE_UNSET") || location.reload()`)
	b.inspect("versions")
	b.click("Customers")
	b.sees("Scheduled load failed")
	b.click("Home")
	b.sees("The scheduled load of", "SEGLIFT_WAREHOUSE_UNSET")
	b.inspect("home-stale")
}

// A marketer merges two branches of a tree, and scores a file that is not stored.
func TestMergingATreeAndScoringAFile(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	dataset := server.UploadCSV(t, apptest.CustomersCSV(300))
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/segments/" + server.Segment(t, dataset.ID, cluster.Config{K: 1}).ID)
	b.sees("There is one segment only: no division was made, so there is none to judge.")

	merged, err := server.Segments.Merge(t.Context(), server.Segment(t, dataset.ID, cluster.Config{Method: "ward", K: 4}).ID, []string{"s1", "s4"}, "")
	b.must(err)
	b.open(server.URL + "/segments/" + server.Await(t, merged.ID).ID)
	b.sees("4 branches, merged into 3", "the 4 that were merged into these 3")
	b.inspect("merged-tree")

	b.click("More")
	b.click("Score customers")
	b.attach("wrong.csv", "customer_id,spend\nx,400\n")
	b.expectRefusal()
	b.click("Download as CSV")
	b.sees(`needs the feature "visits"`)
	b.inspect("score-file")
	b.attach("new.csv", "customer_id,spend,visits\nx,400,30\n")
	scores, err := os.ReadFile(b.download("Download as CSV", "csv"))
	if err != nil || !strings.HasPrefix(string(scores), "customer_id,segment\nx,s") {
		t.Errorf("got %q, %v", scores, err)
	}
	b.pick("Customers", dataset.Name)
	b.download("Download as CSV", "csv")
}

func TestAResultComesIntoSightOnAPhone(t *testing.T) {
	server, b := serveDemo(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Analyst))
	b.click("Coupon for each segment")
	b.do(chromedp.EmulateViewport(phoneWidth, screenHeight))
	b.click("Rehearse it")
	await[bool](b, "the button, at the foot of the screen", `
		const button = named("button", "Run the simulation");
		button?.scrollIntoView({ block: "end", behavior: "instant" });
		button?.click();
		return Boolean(button)`)
	b.sees("made-up tests")
	await[bool](b, "the result, in sight", `return document.getElementById("simulation").getBoundingClientRect().bottom <= innerHeight`)
}
