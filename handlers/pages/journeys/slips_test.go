//go:build browser

package journeys_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

func (b *browser) fillInFigures(name string) {
	b.t.Helper()
	b.fill("Name", name, "Margin per conversion", "40", "Extra cost per customer", "0.30",
		"Baseline of s1", "5", "Expected lift in s1", "8", "Baseline of s2", "5", "Expected lift in s2", "8")
}

// A marketer mistypes a window and a date, sends a test in waves, copies it, and uploads the wrong orders.
func TestSlipsInATestWithWaves(t *testing.T) {
	m := &marketer{browser: newBrowser(t), server: serve(t)}
	openDraft(t, m.server, m.browser)
	m.fillInFigures("Spring")
	m.pick("s2 in this test", "Leave out")
	m.click("Advanced options")
	m.fill("Waves", "2", "Count conversions for", "1m")
	m.expectRefusal()
	m.click("Review and register")
	m.sees("month")
	m.inspect("window-refused")
	m.fill("Count conversions for", "48 hours")
	m.click("Review and register")
	m.sees("What will be locked", "s2 is not tested. Those customers still get the generic campaign")
	m.inspect("review-waves")
	m.click("Lock the plan")
	m.sees("The test is registered")
	m.test = strings.TrimSuffix(m.address(), "/run")

	m.later(3*24*time.Hour, "/plan")
	m.click("Move the send")
	m.pick("Send time", m.server.Now().AddDate(0, 0, -1).Format("2006-01-02T15:04"))
	m.fill("Reason", "Late creative")
	m.expectRefusal()
	m.click("Move the send")
	m.sees("cannot be undone", "That time is right")
	m.inspect("move-questioned")
	m.holds("Reason", "Late creative")
	m.click("Go back")
	m.lacks("Retrospective")
	m.click("Copy to a new draft")
	m.sees("This is a copy")
	m.click("Review and register")
	m.inspect("review-copy")
	m.sees(`because of "Spring"`)

	test, err := m.server.Experiments.Get(t.Context(), filepath.Base(m.test))
	m.must(err)
	due := test.Plan.Schedule().WindowOf(1).Start
	m.later(due.Sub(m.server.Now())+time.Hour, "/run")
	m.click("Home")
	m.sees("Send wave 2 of 2 now")
	m.inspect("home-wave")
	m.click("Get the send lists")
	if name := filepath.Base(m.download("Download send lists", "zip")); name != "spring-wave-2-send-lists.zip" {
		t.Errorf("the due wave is saved as %s", name)
	}

	m.attach("last-year.csv", "customer_id,timestamp,value\nc1,2020-03-05,5\nc2,2020-03-06,5\n")
	m.click("Upload")
	m.sees("stored, but not counted")
	m.inspect("upload-idle")
	m.click("Take it back")
	m.inspect("take-back")
	m.click("Take back last-year.csv")
	m.sees("Are you sure?")
	m.click("Take back")
	m.sees("taken back")
}

func TestAnOlderTabCannotSubmitOverANewerDraft(t *testing.T) {
	server, b, newer := serve(t), newBrowser(t), newBrowser(t)
	form := openDraft(t, server, b)
	b.fillInFigures("From the older tab")
	b.sees("Draft saved")
	newer.open(server.SignInLink(t, auth.Marketer))
	newer.open(form)
	newer.fill("Name", "From the newer tab")
	newer.sees("Draft saved")
	for range 2 {
		b.expectRefusal()
		b.click("Review and register")
		b.sees("changed elsewhere")
	}
	b.inspect("draft-conflict")
	b.do(chromedp.Reload())
	b.holds("Name", "From the newer tab")

	b.fill("Name", "Beside a mistake", "Margin per conversion", "forty")
	b.sees("Not saved")
	b.click("Home")
	b.sees("Where each one stands")
	b.open(form)
	b.holds("Name", "Beside a mistake")
}

func TestReloadingKeepsAnInvitation(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Admin))
	b.open(server.URL + "/settings/people")
	b.fill("E-mail address", "new@example.com")
	b.click("Create invitation link")
	link := await[string](b, "the link", `return document.querySelector(".snippet code")?.textContent`)
	b.inspect("invited")
	b.do(chromedp.Reload())
	b.sees("Invited as marketer")
	b.open(link)
	b.sees("Join seglift")
}

func TestAMistakenImportIsCorrected(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Marketer))
	b.click("Import it")
	b.attach("mailing.csv", apptest.MailingCSV(3000))
	b.sees("Its columns")
	b.pick("Which campaign each customer got", "segment")
	b.pick("Mens E-Mail got", "The generic")
	b.pick("Womens E-Mail got", "The tailored")
	b.pick("No E-Mail got", "Nothing")
	b.fill("Name", "Two e-mails", "Margin per conversion", "40", "Extra cost per customer", "2")
	b.click("Into equal groups")
	b.pick("Send time", time.Now().AddDate(0, -2, 0).Format("2006-01-02T15:04"))
	b.click("Import the test")

	b.click("Correct the import")
	b.attach("mailing.csv", apptest.MailingCSV(3000))
	b.holds("Margin per conversion", "40")
	b.inspect("import-again")
	b.pick("Mens E-Mail got", "The tailored")
	b.pick("Womens E-Mail got", "The generic")
	b.click("Into equal groups")
	b.click("Import the test")
	b.sees("The test is imported and read out", "Roll out tailoring")
	b.inspect("import-corrected")
	for _, format := range [][2]string{{"Report", "html"}, {"CSV", "csv"}, {"JSON", "json"}} {
		b.click("Download")
		file, err := os.ReadFile(b.download(format[0], format[1]))
		if err != nil || !strings.Contains(string(file), "Womens E-Mail") {
			t.Errorf("the %s file does not name the groups (%v)", format[1], err)
		}
	}

	b.click("Archive")
	b.sees("Are you sure?")
	b.click("Archive")
	b.sees("2 archived imports")
}
