//go:build browser

package journeys_test

import (
	"archive/zip"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
	"github.com/xuri/excelize/v2"

	"seglift/handlers/handlerstest"
	"seglift/internal/app/apptest"
	"seglift/internal/auth"
)

// markupName is a segment's name that would run if it were ever taken for markup.
const markupName = "<img src=x onerror=console.error(1)>"

// marketer goes from an empty installation to a roll-out that is measured again.
type marketer struct {
	*browser
	server *handlerstest.Server
	// assignments are the downloaded ones: customer, segment and arm.
	assignments [][]string
	test        string // the address of its pages
}

func TestMarketer(t *testing.T) {
	m := &marketer{browser: newBrowser(t), server: serve(t)}
	m.open(m.server.SignInLink(t, auth.Marketer))
	m.sees("Find out where a tailored campaign pays")
	m.inspect("home-empty")

	m.uploadCustomers()
	m.findSegments()
	m.register()
	m.send()
	m.readAndClose()
	m.rollOut()
}

// later moves the server's clock on, by which time the session has expired.
func (m *marketer) later(d time.Duration, page string) {
	m.server.Clock.Advance(d)
	m.open(m.server.SignInLink(m.t, auth.Marketer))
	m.open(m.test + page)
}

func (m *marketer) uploadCustomers() {
	m.click("Upload customers")
	m.attach("customers.csv", strings.Replace(apptest.CustomersCSV(6000), "person7@", "andr\xe9@", 1))
	m.click("Upload")
	m.sees("not UTF-8")
	m.inspect("upload-refused")
	m.pick("Encoding", "Western") // the file is still chosen
	m.click("Upload")
	m.sees("Loaded 6,000 customers", "andré@example.com")
	m.inspect("customers")
}

func (m *marketer) findSegments() {
	m.click("Find segments")
	m.fill("Number of segments", "3", "Name", "Habits")
	m.click("Advanced options")
	m.pick("Method", "Ward")
	m.inspect("segment-options")
	m.click("Find segments")
	m.sees("What sets each segment apart", "3 segments")
	m.inspect("segments")

	await[bool](m.browser, "the slider", `input("Segments").focus(); return true`)
	m.press(kb.ArrowLeft)
	m.sees("2 segments")
	m.click("Cut here")
	m.sees("These segments are natural", "4,000 customers")

	m.click("More")
	m.click("Compare with another")
	m.sees("Where customers go")
	m.inspect("compare")
	m.click("Habits")

	m.click("Rename")
	m.fill("s1", markupName, "s2", "Big spenders")
	m.inspect("rename")
	m.click("Save names only")
	m.sees("The new names are saved", markupName)
	m.click("Freeze to test")
	m.click("Freeze")
	m.sees("The segments are frozen")
}

func (m *marketer) register() {
	m.click("Plan a test")
	m.fill("Name", "Spring offers", "Margin per conversion", "forty")
	m.expectRefusal()
	m.click("Review and register")
	m.sees("Type a number", "Give the usual rate of Big spenders")
	m.inspect("plan-refused")

	m.fill("Margin per conversion", "40", "Extra cost per customer", "0.30")
	m.sees("+0.75 pt")
	m.lacks("Type a number")
	m.fill("Baseline of <img", "5", "Expected lift in <img", "1", "Baseline of Big", "10", "Expected lift in Big", "8")
	m.sees("Too small", "Large enough", "Draft saved")
	m.click("Yes")
	m.fill("Discount per order", "4")
	m.sees("+1.94 pt") // (0.30 + 4 × 10%) / (40 − 4)
	m.click("Advanced options")
	m.inspect("plan")

	m.fill("Name", "Spring offers")
	m.press(kb.Enter)
	m.sees("What will be locked", "$4 discount", "09:00 CE")
	m.inspect("review")
	m.click("Lock the plan")
	m.sees("The test is registered", "Sends in", "The arms have their planned sizes")
	m.test = strings.TrimSuffix(m.address(), "/run")
}

func (m *marketer) send() {
	m.pick("Campaign tool", "Customer.io")
	m.pick("It knows customers by", "E-mail address")
	// As on a page that was opened before another column became that of the addresses.
	await[string](m.browser, "the stale choice", `return input("It knows customers by").selectedOptions[0].value = "spend"`)
	m.expectRefusal()
	m.click("Download send lists")
	await[bool](m.browser, "the refusal", `return Boolean(document.querySelector(".refusal")?.checkVisibility())`)
	m.pick("Campaign tool", "Mailchimp")
	lists, err := zip.OpenReader(m.download("Download send lists", "zip"))
	m.must(err)
	defer lists.Close()
	if len(lists.File) < 3 {
		m.t.Errorf("%d send lists for three campaigns", len(lists.File))
	}

	file, err := os.Open(m.download("All assignments as CSV", "csv"))
	m.must(err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	m.must(err)
	m.assignments = rows[1:]

	m.click("Or let your tool ask")
	m.click("Copy")
	m.inspect("running")

	m.click("Plan")
	m.click("Move the send")
	m.pick("Send time", m.server.Now().AddDate(0, 0, 2).Format("2006-01-02T15:04"))
	m.fill("Reason", "The creative is ready early")
	m.click("Move the send")
	m.sees("The send is moved", "The creative is ready early")
	m.inspect("record")
}

// orders returns a file in which one customer in ten buys, and one in four of those whom the rule favours.
func (m *marketer) orders(at time.Time, favoured func(segment, arm string) bool) string {
	text, seen := "customer_id,timestamp,value\n", map[string]int{}
	for _, row := range m.assignments {
		every := 10
		if favoured(row[1], row[2]) {
			every = 4
		}
		if seen[row[1]+row[2]]++; seen[row[1]+row[2]]%every == 0 {
			text += fmt.Sprintf("%s,%s,80\n", row[0], at.Format(time.RFC3339))
		}
	}
	return text
}

func tailoredToBigSpenders(segment, arm string) bool {
	return segment == "Big spenders" && arm == "tailored"
}

func (m *marketer) readAndClose() {
	m.later(5*24*time.Hour, "/run")
	ordered := m.server.Now()
	m.attach("orders.csv", m.orders(ordered, tailoredToBigSpenders))
	m.click("Upload")
	m.sees("days left", "100% match a customer")
	await[bool](m.browser, "the file to be let go", `return input("File").files.length === 0`)
	m.inspect("events-added")
	m.click("Readout")
	m.sees("No result yet")
	m.lacks("Roll out tailoring", "25.00%")
	m.inspect("readout-waiting")

	m.later(14*24*time.Hour, "/readout")
	m.sees("This test is invalid") // the orders stop long before the window does
	m.inspect("readout-invalid")
	m.click("I confirm that no orders are missing")
	m.click("Close the test")
	m.sees("Are you sure?")
	m.click("Close the test")
	m.sees("The test is closed", "Roll out tailoring to Big spenders", "across 2,000 customers at a $40 margin", "25.00%")
	m.inspect("readout")

	m.click("Send and track")
	m.attach("late.csv", m.orders(ordered.Add(48*time.Hour), func(_, arm string) bool { return arm == "holdout" }))
	m.click("Upload")
	m.sees("revision 2")
	m.click("Readout")
	m.click("the original")
	m.sees("You are reading the original")
	m.click("Download")
	if name := filepath.Base(m.download("CSV", "csv")); name != "spring-offers-readout-revision-1-superseded.csv" {
		m.t.Errorf("the original is saved as %s", name)
	}
}

func (m *marketer) rollOut() {
	m.click("Roll out")
	m.fill("Keep for comparison", "20")
	m.inspect("rollout-new")
	m.click("Roll out")
	m.sees("Are you sure?")
	m.click("Roll out")
	m.sees("Rolled out to", "Its tailored campaign")

	m.server.UploadCSV(m.t, apptest.CustomersCSV(6300))
	m.later(3*24*time.Hour, "/rollout")
	m.click("Place them")
	m.sees("Placed 300 new customers")

	m.click("Events")
	m.attach("april.csv", m.orders(m.server.Now(), tailoredToBigSpenders))
	m.click("Upload")
	m.sees("events loaded", "april.csv")
	m.inspect("events")

	m.attach("export.csv", "customer_id,timestamp\nc1,2020-03-05\nc2,2020-04-01")
	m.click("Upload")
	m.sees("could be orders, sends, unsubscribes")
	m.inspect("events-asked")
	m.pick("Kind of event", "purchase")
	m.click("Upload")
	m.sees("2 events stored, but not counted")
	m.inspect("events-idle")

	m.later(7*24*time.Hour, "/rollout")
	m.fill("Sends in this period", "1")
	m.click("No orders of this period are missing")
	m.click("Measure again")
	m.sees("Does tailoring clear break-even?", "per period")
	m.inspect("rollout")
	await[bool](m.browser, "the downloads", `return document.querySelector(".menu").open = true`)
	book, err := excelize.OpenFile(m.download("Excel workbook", "xlsx"))
	m.must(err)
	defer book.Close()
	if sheets := book.GetSheetList(); slices.Contains(sheets, "Plan") {
		m.t.Errorf("a period that was never registered has the sheets %v", sheets)
	}

	m.click("Change, pause or end it")
	m.fill("Reason", "The stock has run out")
	m.click("Pause")
	m.sees("Are you sure?")
	m.click("Pause")
	m.sees("The roll-out is paused", "The stock has run out")
	m.inspect("rollout-paused")
}
