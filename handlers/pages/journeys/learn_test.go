//go:build browser

package journeys_test

import (
	"testing"
	"time"

	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

// A test of two e-mails against none is imported, read, learnt from, and followed by a draft that would confirm what was learnt.
func TestFromAnImportToItsConfirmation(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Marketer))
	b.click("Import it")
	b.attach("mailing.csv", apptest.MailingCSV(6000))
	b.sees("Its columns")
	b.pick("Which campaign each customer got", "segment")
	b.pick("Mens E-Mail got", "An offer")
	b.pick("Womens E-Mail got", "An offer")
	b.pick("No E-Mail got", "Nothing")
	b.fill("Name", "Two e-mails", "Margin per conversion", "40", "Extra cost per customer", "2")
	b.click("Into equal groups")
	b.pick("Send time", time.Now().AddDate(0, -2, 0).Format("2006-01-02T15:04"))
	b.click("Preview")
	b.sees("What would be imported", "The offer Mens E-Mail")
	b.inspect("import-preview")
	b.click("Import the test")
	b.sees("The test is imported and read out", "What was imported")
	await[bool](b, "an answer that names the e-mail", `return words(document.querySelector(".decision h2")).includes("Mens E-Mail")`)
	b.inspect("import-variants")

	b.click("Learn who responds")
	b.sees("Learn from")
	b.inspect("learn")
	b.click("Learn who responds")
	b.sees("No segments were made", "gives the outcome away")
	b.inspect("learn-refused")
	b.click("Change the options")
	b.click("visit")
	b.click("spend")
	b.click("Learn who responds")
	b.sees("What it is worth", "Mens E-Mail")
	b.inspect("learnt")

	b.click("Confirm these segments")
	b.inspect("learnt-freeze")
	b.click("Freeze and draft the test")
	b.sees("the lifts are cautious")
	b.inspect("confirming-draft")
	b.click("Review and register")
	b.sees("What will be locked", "Mens E-Mail")
}
