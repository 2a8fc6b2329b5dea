//go:build browser

package journeys_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"seglift/cluster"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

func TestAWrongRoleIsRefusedAtOnceAndARightOneIsKept(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	var list strings.Builder
	list.WriteString("customer_id,tier,MntMeatProducts,renews_on\n")
	for i := range 300 {
		fmt.Fprintf(&list, "c%d,%s,%d,2099-01-%02d\n", i, []string{"<1k", "Plus", "Pro"}[i%3], 100*(i%3)+i%7, 1+i%28)
	}
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/customers/" + server.UploadCSV(t, list.String()).ID)
	b.inspect("roles")

	b.pick("Role of tier", "Ordered")
	b.fill("Order, lowest first", "<1k < Plus < Premium")
	b.expectRefusal()
	b.click("Find segments")
	b.sees("Roles of the columns", `"Pro"`)
	b.fill("Order, lowest first", "<1k<Plus <Pro")
	b.click("Find segments")

	b.fill("Number of segments", "2")
	b.click("Advanced options")
	b.click("Weights and logarithms")
	b.fill("Weight of tier", "2")
	b.expectRefusal()
	b.click("Find segments")
	b.sees(`"renews_on" has a date`)
	b.inspect("future-date")
	b.click("renews_on")
	b.click("Find segments")
	b.sees("What sets each segment apart", "“MntMeatProducts”")
	made, err := server.Segments.List(t.Context(), "")
	b.must(err)
	if tier := made[0].Config.Columns[0]; strings.Join(tier.Levels, " ") != "<1k Plus Pro" || *tier.Weight != 2 {
		t.Errorf("tier is segmented as %+v", tier)
	}
}

func TestNamesOutlastCutsMergesAndOlderTabs(t *testing.T) {
	server, b, older := serve(t), newBrowser(t), newBrowser(t)
	dataset := server.UploadCSV(t, apptest.CustomersCSV(300))
	tree := server.URL + "/segments/" + server.Segment(t, dataset.ID, cluster.Config{Method: "ward", K: 3}).ID
	for _, tab := range []*browser{b, older} {
		tab.open(server.SignInLink(t, auth.Marketer))
		tab.open(tree)
	}
	b.click("Rename")
	b.fill("s1", "Browsers", "s2", "Big spenders", "s3", "Regulars")
	b.click("Save names only")
	b.click("More")
	b.click("Change its name")
	b.fill("New name", "Spring habits")
	b.click("Save the name")
	b.click("More")
	if name := filepath.Base(b.download("Download the segments", "csv")); name != "spring-habits-segments.csv" {
		t.Errorf("the segments are saved as %s", name)
	}

	older.click("Freeze to test")
	older.expectRefusal()
	older.click("Freeze")
	older.sees("renamed elsewhere")
	older.holds("Big spenders", "Big spenders")
	older.inspect("freeze-conflict")

	b.click("More")
	b.click("Merge segments")
	b.click("Browsers")
	b.click("Regulars")
	b.fill("Name of the merged", "Big spenders")
	b.expectRefusal()
	b.click("Merge")
	b.holds("Name of the merged", "Big spenders")
	b.inspect("merge-refused")
	b.fill("Name of the merged", "The rest")
	b.click("Merge")
	b.sees("What sets each segment apart", "The rest", "Big spenders")
	b.inspect("merged")

	b.open(tree)
	await[bool](b, "the slider", `input("Segments").focus(); return true`)
	b.press(kb.ArrowRight)
	b.click("Cut here")
	b.sees("made from another segmentation", "What sets each segment apart")
	b.inspect("cut")
	await[bool](b, "the names of the two whole segments", `return args.filter((name) => named("h3", name)).length >= 2`,
		"Browsers", "Big spenders", "Regulars")
}

func TestAsOfIsTheReadersOwnDay(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "America/New_York"})
	b.must(err)
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/customers/new")
	b.click("A row for each order")
	b.attach("orders.csv", "customer_id,created_at,total\n"+
		"a,2020-01-02 10:00:00 -0500,5\nb,2020-01-15 22:30:00 -0500,6\nc,2020-01-16 00:30:00 -0500,7\n")
	b.click("Name, date and columns")
	b.pick("As of", "2020-01-15")
	b.click("Upload")
	b.sees("Loaded 2 customers", "As of 15 Jan 2020")
}

func TestLongListsFitAPhone(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	for range 27 {
		server.FreezeCSV(t, apptest.CustomersCSV(60), cluster.Config{K: 2, NoChecks: true})
	}
	b.open(server.SignInLink(t, auth.Marketer))
	for _, list := range []string{"/customers", "/experiments/new", "/segments"} {
		b.open(server.URL + list)
		b.sees("1 to 25 of 27")
		b.inspect("long-" + filepath.Base(list))
	}
	b.do(chromedp.EmulateViewport(phoneWidth, screenHeight))
	b.click("Find segments")
	await[bool](b, "the last of the menu", `
		const last = document.querySelector(".menu[open] a:last-child");
		last.scrollIntoView({ behavior: "instant" });
		const box = last.getBoundingClientRect();
		return last.contains(document.elementFromPoint(box.x + 5, box.y + 5))`)
}
