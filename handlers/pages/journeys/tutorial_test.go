//go:build browser

package journeys_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"seglift/handlers/handlerstest"
	"seglift/internal/auth"
	"seglift/internal/demo"
)

const guide = "../../../docs/guide"

var pictures = flag.Bool("pictures", false, "make the tutorial's pictures again")

// reader follows docs/guide/tutorial.md, with a method for each of its sections.
type reader struct {
	*browser
	server   *handlerstest.Server
	tutorial string
}

func TestTutorial(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(guide, "tutorial.md"))
	if err != nil {
		t.Fatal(err)
	}
	r := &reader{browser: newBrowser(t), server: serveDemo(t), tutorial: strings.Join(strings.Fields(string(text)), " ")}
	r.open(r.server.SignInLink(t, auth.Admin))

	r.upload()
	r.findSegments()
	r.plan()
	r.send()
	r.read()
	r.rollOut()
	r.learn()
	r.confirm()
}

// choose clicks what the tutorial names in bold.
func (r *reader) choose(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		r.told("**" + text + "**")
		r.click(text)
	}
}

// finds waits for what the tutorial says that the page shows.
func (r *reader) finds(texts ...string) {
	r.t.Helper()
	r.told(texts...)
	r.sees(texts...)
}

func (r *reader) told(texts ...string) {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.tutorial, text) {
			r.t.Errorf("the tutorial does not say %q", text)
		}
	}
}

// types fills in each label's input with what the tutorial gives for it.
func (r *reader) types(labelsAndTexts ...string) {
	r.t.Helper()
	r.told(labelsAndTexts...)
	r.fill(labelsAndTexts...)
}

// picture inspects the page, and with -pictures saves so many pixels from its top.
func (r *reader) picture(name string, height int64) {
	r.t.Helper()
	r.inspect("tutorial-" + name)
	r.pictureFrom("", name, height)
}

// pictureFrom starts at the card with that heading.
func (r *reader) pictureFrom(heading, name string, height int64) {
	r.t.Helper()
	r.told("(pictures/" + name + ".png)")
	if *pictures {
		r.must(os.WriteFile(filepath.Join(guide, "pictures", name+".png"), r.smallScreenshot(heading, height), 0o600))
	}
}

func (r *reader) upload() {
	file := demo.CustomerFile()
	content, err := io.ReadAll(file.Content)
	r.must(err)
	r.told(file.Name)
	r.choose("Customers", "Upload customers")
	r.attach(file.Name, string(content))
	r.choose("Upload")
	r.finds("72,000 customers")
}

func (r *reader) findSegments() {
	r.choose("Find segments")
	r.types("Number of segments", "4", "Name", "My segments")
	r.choose("Find segments")
	r.finds("These segments are natural")
	r.choose("Freeze to test")
	r.types("s1", "Lapsed", "s2", "Loyal regulars", "s3", "Bargain hunters", "s4", "Newcomers")
	r.choose("Freeze")
	r.sees("The segments are frozen")
	r.picture("segments", 790)
}

func (r *reader) plan() {
	r.choose("Plan a test", "Run it beside other tests")
	r.types("Name", "My first test", "Slot", "offers", "Margin per conversion", "40", "Extra cost per customer", "0.30")
	r.finds("+0.75 pt")
	rows := [][]string{{"Lapsed", "1.5", "1.5"}, {"Loyal regulars", "8", "2.5"}, {"Bargain hunters", "5", "2.5"}, {"Newcomers", "4", "2.5"}}
	for _, row := range rows {
		r.told(strings.Join(row, " | "))
		r.fill("Baseline of "+row[0], row[1], "Expected lift in "+row[0], row[2])
	}
	r.finds("Large enough")
	r.fill("Expected lift in Newcomers", "1")
	r.finds("Too small")
	r.fill("Expected lift in Newcomers", "2.5")
	r.sees("4% → 6.5%", "Draft saved")
	r.picture("plan", screenHeight)
	r.choose("Review and register", "Lock the plan and assign customers")
	r.sees("The test is registered")
}

func (r *reader) send() {
	r.pick("Campaign tool", "Mailchimp")
	r.told("**Download send lists**")
	r.download("Download send lists", "zip")
	r.finds("Add what happened")
	r.choose("Home", "Product picks")
	r.finds("Health checks")
	r.choose("Readout")
	r.finds("No result yet")
}

func (r *reader) read() {
	r.choose("Home", "Tailored newsletter")
	r.finds("Roll out tailoring to Loyal regulars and Newcomers", "What to send", "Keep generic", "Inconclusive")
	r.lacks("More events have arrived")
	r.picture("readout", 990)
	r.pictureFrom("Does tailoring clear break-even?", "ranges", 780)
}

func (r *reader) rollOut() {
	r.choose("Roll out")
	r.finds("Keep for comparison")
	r.choose("Roll out")
	r.sees("Are you sure?")
	r.choose("Roll out")
	r.finds("Rolled out to Loyal regulars and Newcomers", "Does it still pay?")
	r.inspect("tutorial-rollout")
}

func (r *reader) learn() {
	r.choose("Readout", "Learn who responds")
	r.sees("Learn from")
	r.choose("Learn who responds")
	r.finds("Targeting paid in this test", "+$142", "up to 40")
	r.picture("learnt", 700)
}

func (r *reader) confirm() {
	r.choose("Confirm these segments", "Freeze and draft the test")
	r.pick("Send time", r.server.Now().AddDate(0, 0, 14).Format("2006-01-02T09:00"))
	r.finds("Large enough", "Too small")
	r.sees("Draft saved")
	r.choose("Home", "See the roll-out")
	r.finds("Confirm: Tailored newsletter", "Rolled out to Responsive 1")
	r.inspect("tutorial-confirmed")
}
