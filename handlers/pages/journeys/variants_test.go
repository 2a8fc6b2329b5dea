//go:build browser

package journeys_test

import (
	"encoding/csv"
	"os"
	"strings"
	"testing"
	"time"

	"seglift/internal/auth"
)

func TestVariants(t *testing.T) {
	m := &marketer{browser: newBrowser(t), server: serve(t)}
	segments := m.server.FrozenSegments(t, 9000)
	m.open(m.server.SignInLink(t, auth.Marketer))
	m.open(m.server.URL + "/segments/" + segments.ID)
	m.planVariants()
	m.readVariants()
}

func (m *marketer) planVariants() {
	m.click("Plan a test")
	m.inspect("variants-new")
	m.fill("Name", "Two offers", "Margin per conversion", "40", "Extra cost per customer", "0.30")
	m.fill("Baseline of s1", "7.6", "Expected lift in s1", "10", "Baseline of s2", "10", "Expected lift in s2", "4")
	m.sees("132% more. If you mean", "choose “% more”")
	m.pick("Unit of the lift in s1", "% more")
	m.sees("7.6% → 8.36%")
	m.lacks("If you mean")

	m.click("Several offers")
	m.fill("Variant 1", "Free shipping", "Its discount per order", "4", "Variant 2", "Gift")
	m.click("The best bet")
	m.sees("The best bet (chosen)", "Over all segments, the Gift variant", "Draft saved")
	m.click("Advanced options")
	m.click("Use the segmentation’s features")
	m.sees("The test now adjusts for spend and visits")
	m.click("Advanced options")
	m.inspect("variants-plan")

	m.click("Review and register")
	m.sees("What will be locked", "s2: Gift", "spend and visits", "What each rule is worth")
	m.inspect("variants-review")
	m.click("Lock the plan")
	m.sees("The test is registered")
	m.test = strings.TrimSuffix(m.address(), "/run")
}

func (m *marketer) readVariants() {
	file, err := os.Open(m.download("All assignments as CSV", "csv"))
	m.must(err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	m.must(err)
	m.assignments = rows[1:]

	m.later(9*24*time.Hour, "/run")
	m.attach("orders.csv", m.orders(m.server.Now(), func(segment, arm string) bool {
		return segment == "s2" && arm == "Gift" || segment == "s1" && arm == "holdout"
	}))
	m.click("Upload")
	m.sees("100% match a customer")
	m.later(14*24*time.Hour, "/readout")
	m.click("I confirm that no orders are missing")
	m.click("Close the test")
	m.sees("Are you sure?")
	m.click("Close the test")
	m.sees("Send nothing to s1, and Gift to s2", "Chance of being best", "Which variants clear break-even?", "These do not decide")
	m.inspect("variants-readout")
}
