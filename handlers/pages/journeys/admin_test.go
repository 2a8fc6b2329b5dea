//go:build browser

package journeys_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"seglift/internal/auth"
)

func TestAdmin(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.URL)
	b.sees("Sign in")
	b.inspect("sign-in")
	b.open(server.SignInLink(t, auth.Admin))

	var results strings.Builder
	results.WriteString("customer_id,tier,group,bought\n")
	for i := range 2000 {
		fmt.Fprintf(&results, "c%d,%s,%s,%t\n", i, []string{"gold", "silver"}[i/1000], []string{"Promo", "Control"}[i%2], i%[]int{6, 11}[i%2] == 0)
	}
	b.click("Import it")
	b.attach("results.csv", results.String())
	b.sees("Its columns") // choosing the file is enough
	b.pick("Which campaign each customer got", "group")
	b.pick("Promo got", "The tailored")
	b.pick("Control got", "The generic")
	b.pick("Segment column", "tier")
	b.fill("Name", "Last winter", "Margin per conversion", "40", "Extra cost per customer", "0.3")
	b.click("Into equal groups")
	b.pick("Send time", time.Now().AddDate(0, -2, 0).Format("2006-01-02T15:04"))
	b.inspect("import")
	b.click("Import the test")
	b.sees("The test is imported and read out", "Retrospective", "Roll out tailoring to gold")
	b.inspect("imported")

	b.click("Customers")
	b.click("Do not contact")
	b.fill("Customer ids", "c1, c2\rPat <pat@example.com>")
	b.click("Change the list")
	b.sees("Added 3 customers", "No customer matches 1 of them")
	b.inspect("suppressions")
	b.fill("Look up a customer", "c9")
	b.click("Look up")
	b.sees("is not on the list")

	b.click("API")
	b.inspect("reference")
	b.click("Settings")
	for i, tab := range await[[]string](b, "the tabs", `return [...document.querySelectorAll(".tabs a")].map((a) => a.href)`) {
		b.open(tab)
		b.inspect(fmt.Sprint("settings-", i+1))
	}
	b.open(server.URL + "/settings/erasure")
	b.fill("Customer ids", "c1\rc7\rc70000")
	b.click("Show what will be erased")
	b.sees("2 customers will be erased", "Nothing is stored about")
	b.inspect("erasure-preview")
}
