package wording

import (
	"fmt"
	"time"

	"seglift/analysis/outcome"
	"seglift/analysis/reason"
	"seglift/base/human"
)

const loadOrConfirm = "Missing orders look like a campaign that does not pay. Load the rest, or confirm that the data is complete."

const takeBack = "take the other back from the uploads under Events, or leave it out of the command."

// log words what the outcomes check finds in the days, the ids and the currencies of a log.
func (f facts) log(code string) string {
	switch code {
	case reason.DaysEven:
		if len(f.Names) == 0 {
			return "No run of days has far fewer conversions than the others predict."
		}
		return fmt.Sprintf("No run of days has far fewer conversions than the others predict. "+
			"The shop is taken to be closed or quiet on %s.",
			human.List(f.Names, "and"))
	case reason.DaysMissing:
		return fmt.Sprintf("%s The export probably lacks those days, unless the shop was closed. %s", f.emptyDays(), loadOrConfirm)
	case reason.DaysQuiet:
		return f.emptyDays() + " That may have been a holiday. If not, load those orders."
	case reason.ConversionsStopEarly:
		found := fmt.Sprintf("There are no %s events", f.readout.Plan.Event)
		if f.From != nil {
			found = fmt.Sprintf("The last %s event is from %s", f.readout.Plan.Event, f.when(f.From))
		}
		return fmt.Sprintf("%s, but the window ran until %s. The export probably stops early. %s", found, f.when(f.To), loadOrConfirm)
	case reason.EndUnproven:
		return fmt.Sprintf("The latest event is from %s, and the window ran until %s. There are too few conversions to tell "+
			"whether the export stops early. If it does, load the rest before acting.", f.when(f.From), f.when(f.To))
	case reason.IDsOfAnotherForm:
		return fmt.Sprintf("%s of the window's %s name their customer by %s, and no customer in the test is known by one, "+
			"so they count for nobody. Give the customers' e-mail addresses beside their ids, or export the orders with the ids. "+
			"If those buyers are not in the test, confirm that the data is complete.",
			human.Count(f.Count), human.Quantity(f.Of, "conversion"), f.forms())
	case reason.MatchRateFell:
		return fmt.Sprintf("Only %s of the window's conversions match a customer, against %s before the send, and the control arm "+
			"bought far less than it should have. The orders' ids probably changed. "+
			"Load the orders with the customers' ids, or confirm that the data is complete.",
			human.Percent(float64(f.Count)/float64(f.Of)), human.Percent(f.Value))
	case reason.RefundsUnpriced:
		return fmt.Sprintf("Revenue is too high for lack of prices in %s of some of an order's products. Send each again under its "+
			"message id with its total, load an export with the orders' refunded amounts, or confirm that the data is complete.",
			human.Quantity(f.Count, "refund"))
	case reason.OrdersDoubled:
		return fmt.Sprintf("%s about %s would count twice: a file has the same customers' orders as another file or the API, "+
			"with no order id in common. If one file corrects or repeats the other, keep one: %s "+
			"If they are different orders, join them into one file.",
			f.days(), human.Quantity(f.Count, "order"), takeBack)
	case reason.AmountsUncorrected:
		return fmt.Sprintf("%s a later file gives other amounts for %s, and that changed nothing, since a repeated event id never does. "+
			"Keep the file that is right: %s Or load the right one with its event ids as the column of order ids.",
			f.days(), human.Quantity(f.Count, "order"), takeBack)
	case reason.AmountsUnconverted:
		return f.foreignAmounts() + " Profit cannot be judged without them, even if the data is complete. " + f.giveRate()
	case reason.AmountsLeftOut:
		return f.foreignAmounts() + " They count as conversions, so the verdict stands, but the revenue shown lacks them. " + f.giveRate()
	}
	return ""
}

// days begins a sentence with the first and the last day.
func (f facts) days() string {
	day := func(t *time.Time) string { return t.In(f.readout.Plan.Location()).Format("Mon 2 Jan 2006") }
	if f.From.Equal(*f.To) {
		return "On " + day(f.From)
	}
	return fmt.Sprintf("From %s to %s", day(f.From), day(f.To))
}

func (f facts) emptyDays() string {
	found := "only " + human.Quantity(f.Count, "customer")
	if f.Count == 0 {
		found = "nobody"
	}
	return fmt.Sprintf("%s %s converted, where the other days predict at least %s.", f.days(), found, human.Count(int(f.Value)))
}

var formWords = map[outcome.IDForm]string{
	outcome.AddressForm: "an e-mail address", outcome.NumberForm: "a plain number", outcome.PhoneForm: "a phone number",
	outcome.HashForm: "a UUID or a hash", outcome.PathForm: "a URL", outcome.CodeForm: "a code with letters",
}

func (f facts) forms() string {
	var words []string
	for _, form := range f.Names {
		words = append(words, formWords[outcome.IDForm(form)])
	}
	return human.List(words, "or")
}

func (f facts) foreignAmounts() string {
	return fmt.Sprintf("The amounts of %s are in %s, and the plan is in %s.",
		human.Quantity(f.Count, "order"), human.List(f.Names, "and"), f.readout.Plan.Currency)
}

func (f facts) giveRate() string {
	pair := "EUR"
	if len(f.Names) > 0 {
		pair = f.Names[0]
	}
	pair += "/" + f.readout.Plan.Currency
	return fmt.Sprintf("Give the rate %s under rates in the event mapping, or load the orders with a column of converted amounts.", pair)
}

func quotedEach(texts []string) (quoted []string) {
	for _, text := range texts {
		quoted = append(quoted, fmt.Sprintf("%.60q", text))
	}
	return quoted
}
