package report

import (
	"fmt"
	"math"

	"seglift/analysis"
	"seglift/analysis/programme"
	"seglift/base/human"
	"seglift/web"
)

// Impact words what a programme added.
type Impact struct{ *programme.Impact }

// Subtitle says when, and who was compared.
func (i Impact) Subtitle() string {
	return fmt.Sprintf("From %s to %s: %s, against %s who were sent nothing.",
		human.Time(i.From), human.Time(i.To), human.Quantity(i.Customers, "customer"), human.Count(i.HeldOut))
}

// Headline says whether the programme is shown to pay.
func (i Impact) Headline() string {
	switch {
	case i.Orders == nil:
		return "This period cannot be measured yet"
	case i.Profit == nil:
		return "The profit is not known yet"
	case i.Profit.Low > 0:
		return "The programme earned more than it cost"
	case i.Profit.High < 0:
		return "The programme cost more than it earned"
	default:
		return "The programme may or may not have paid"
	}
}

// impactFigure is one of the four things that a programme adds.
type impactFigure struct {
	title, code        string
	total, perCustomer *analysis.Interval
	// currency is empty for a count.
	currency string
}

func (i Impact) figures() []impactFigure {
	return []impactFigure{
		{"Extra orders", "orders", i.Orders, i.OrdersPerCustomer, ""},
		{"Extra revenue", "revenue", i.Revenue, i.RevenuePerCustomer, i.Currency},
		{"Cost", "cost", i.Cost, i.CostPerCustomer, i.Currency},
		{"Extra profit", "profit", i.Profit, i.ProfitPerCustomer, i.Currency},
	}
}

// Figures returns the totals, each with its range.
func (i Impact) Figures() (figures []Figure) {
	for _, f := range i.figures() {
		total := func(x float64) string { return human.Money(x, f.currency) }
		if f.currency == "" {
			total = func(x float64) string { return human.Count(int(math.Round(x))) }
		}
		switch {
		case f.total == nil:
			figures = append(figures, Figure{f.title, undefined, "withheld"})
		case f.total.Low == f.total.High:
			figures = append(figures, Figure{f.title, total(f.total.Estimate), "as recorded"})
		default:
			figures = append(figures, Figure{f.title, total(f.total.Estimate), total(f.total.Low) + " to " + total(f.total.High)})
		}
	}
	return figures
}

// Basis says where the figures come from.
func (i Impact) Basis() []Figure {
	basis := []Figure{
		{Name: "Compared", Value: fmt.Sprintf("Everyone who had been on a list of customers, against a random %s of them. "+
			"Those who have since unsubscribed stay in.", human.Percent(i.Share))},
		{Name: "Orders", Value: fmt.Sprintf("Every %s event in the period, once. Revenue is net of refunds.", i.Event)},
		{Name: "Ranges", Value: "95%, allowing for a few big spenders." +
			human.If(i.Adjusted, " They are adjusted for orders from before the holdout began.", "")},
		{Name: "Margin", Value: i.margin()},
		{Name: "Costs", Value: "Those in the registered plans: for each customer and send, for each order with an offer, and fixed. " +
			"They are not invoices, and lack whatever no plan records."},
	}
	for _, slot := range i.Slots {
		if slot.Sends != nil {
			basis = append(basis, Figure{Name: "Sends of " + slot.Slot, Value: human.Count(*slot.Sends) + ", as stated for this report."})
		}
	}
	if i.LeftOut > 0 {
		basis = append(basis, Figure{Name: "Left out", Value: human.Quantity(i.LeftOut, "customer") +
			" of both sides, who were in tests registered before the holdout began. The totals lack their orders and costs."})
	}
	return basis
}

func (i Impact) margin() string {
	if i.Margin == nil {
		return "Not known."
	}
	source := human.If(i.Margin.Stated, ", as stated for this report.", ", as the plans register it.")
	if i.Margin.Rate > 0 {
		return human.Percent(i.Margin.Rate) + " of revenue" + source
	}
	return human.Money(i.Margin.PerOrder, i.Currency) + " for each order" + source
}

var kindTitles = map[programme.Kind]string{
	programme.Test: "Test", programme.Rollout: "Roll-out", programme.Generic: "Generic campaign", programme.Flow: "Flow",
}

// KindTitle names what sent something.
func (Impact) KindTitle(kind programme.Kind) string { return kindTitles[kind] }

// Finding words what a test or a roll-out says of itself.
type Finding struct{ programme.Finding }

// KindTitle says whether it is a test or a roll-out.
func (f Finding) KindTitle() string { return kindTitles[f.Kind] }

// Badge is the pooled verdict.
func (f Finding) Badge() web.Status {
	if f.Verdict == "" {
		return web.Status{Tone: web.Neutral, Text: human.If(f.Kind == programme.Test, "No readout", "Not measured")}
	}
	return pooledBadge(f.Verdict)
}

// FindingsCaution stands beside every list of findings.
const FindingsCaution = "Do not add these up. Each is over its own control and its own dates, " +
	"and winners overstate, since luck helped them win."
