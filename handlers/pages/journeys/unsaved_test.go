//go:build browser

package journeys_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"seglift/cluster"
	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

// openDraft begins a test on some frozen segments, and returns the address of its form.
func openDraft(t *testing.T, server *handlerstest.Server, b *browser) string {
	frozen := server.FreezeCSV(t, apptest.CustomersCSV(400), cluster.Config{K: 2})
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/segments/" + frozen.ID)
	b.click("Plan a test")
	b.sees("Nothing is locked")
	return b.address()
}

func (b *browser) holds(label, value string) {
	b.t.Helper()
	await[bool](b, "the value", `return input(args[0])?.value === args[1]`, label, value)
}

func TestADraftLosesNothing(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	form := openDraft(t, server, b)

	b.fill("Name", "Left at once")
	b.open(server.URL + "/customers")
	b.open(form)
	b.holds("Name", "Left at once")

	await[bool](b, "the lost connection", `window.online = fetch; window.fetch = () => Promise.reject(new TypeError()); return true`)
	b.fill("Name", "Typed offline")
	b.sees("Not saved")
	await[bool](b, "the connection", `window.fetch = window.online; return true`)
	b.sees("Draft saved")

	server.Clock.Advance(auth.SessionLife + time.Hour)
	b.pick("Name", "Typed when signed out") // at one stroke, since the page soon leaves for signing in
	await[bool](b, "the way back", `return new URLSearchParams(location.search).get("next") === new URL(args[0]).pathname`, form)
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(form)
	b.holds("Name", "Typed when signed out")
	b.sees("Draft saved")

	other := newBrowser(t)
	other.open(server.SignInLink(t, auth.Marketer))
	other.open(form)
	other.fill("Name", "From the newer tab")
	other.sees("Draft saved")
	b.fill("Name", "From the older tab")
	b.sees("changed elsewhere")
	b.open(form)
	b.holds("Name", "From the newer tab")
}

// On a poor connection a save arrives, and its answer does not.
func TestALostAnswerIsNoConflict(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	form := openDraft(t, server, b)
	loseAnswers := func() {
		await[bool](b, "the poor connection", `
			window.online ??= fetch.bind(window);
			return Boolean(window.fetch = (...request) => online(...request).then(() => Promise.reject(new TypeError())))`)
	}
	loseAnswers()
	b.fill("Name", "First")
	b.sees("Not saved")
	b.fill("Name", "Second")
	await[bool](b, "the connection", `window.fetch = window.online; return true`)
	b.sees("Draft saved")

	loseAnswers()
	b.fill("Name", "Third")
	b.sees("Not saved")
	b.fill("Name", "Typed while leaving")
	b.click("Home")
	await[bool](b, "the last edit", `return Boolean(named("a", "Typed while leaving")) || (location.pathname === "/" && location.reload())`)
	b.open(form)
	b.holds("Name", "Typed while leaving")
}

func TestABlankIsTheDefault(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	form := openDraft(t, server, b)
	b.expectRefusal()
	b.click("Review and register")
	await[bool](b, "the refused form", `return Boolean(document.querySelector(".notice.bad li"))`)
	b.click("Advanced options")
	b.click("Order values")
	b.sees("Draft saved")
	b.open(form)
	b.click("Advanced options")
	b.holds("Spread of spend", "1")
}

func TestReloadingMakesNoSecondKey(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Admin))
	b.open(server.URL + "/settings/keys")
	b.fill("Name", "Mailer")
	b.click("Create key")
	b.sees("Copy the key now")
	b.inspect("key-created")
	b.do(chromedp.Reload())
	b.sees("Mailer")
	if keys, err := server.Accounts.Keys(t.Context()); err != nil || len(keys) != 1 {
		t.Errorf("there are %d keys, and the error is %v", len(keys), err)
	}
}

func TestACorrectedFileIsChosenAgain(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	b.open(server.SignInLink(t, auth.Marketer))
	b.open(server.URL + "/customers/new")
	path := filepath.Join(t.TempDir(), "list.csv")
	b.must(os.WriteFile(path, []byte("customer_id,spend\na,1\na,2\n"), 0o600))
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
	b.click("Upload")
	b.sees("line 3")

	// The corrected list has the columns of an order log, and is still read as the form says.
	lines := []string{"customer_id,price,quantity,created_at"}
	for i := range 300 {
		lines = append(lines, fmt.Sprintf("c%d,%d,1,2020-01-15", i, i%4))
	}
	b.must(os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	b.must(os.Chtimes(path, time.Now(), time.Now().Add(time.Minute)))
	b.refusals.Add(3) // Chromium logs it once, and htmx twice
	b.click("Upload")
	b.sees("list.csv has changed since you chose it")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), []string{path}))
	b.pick("As of", "2020-01-15")
	b.click("Upload")
	b.sees("Loaded 300 customers", "As of 15 Jan 2020", "quantity")

	b.click("Rename")
	b.fill("New name", "Subscribers")
	b.click("Save the name")
	b.sees("Subscribers", "The new name is saved")
}

func TestALongListIsPagedAndSearched(t *testing.T) {
	server, b := serve(t), newBrowser(t)
	openDraft(t, server, b)
	drafts, err := server.Experiments.List(t.Context())
	b.must(err)
	for range 26 {
		_, err = server.Drafts.Copy(t.Context(), drafts[0].ID)
		b.must(err)
	}
	b.open(server.URL)
	b.sees("1 to 25 of 27")
	b.click("Older")
	b.sees("26 to 27 of 27", "Untitled test")
	b.inspect("home-paged")
	b.open(server.URL + "/?q=winter")
	b.sees("Nothing matches “winter”")
}
