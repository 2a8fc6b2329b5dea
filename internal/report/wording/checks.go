package wording

import (
	"fmt"

	"seglift/analysis/reason"
	"seglift/base/human"
)

// split words the checks of the sample ratio and of balance.
func (f facts) split(code string) string {
	switch code {
	case reason.SizesAsPlanned:
		return "The arms have their planned sizes."
	case reason.SizesOff:
		return fmt.Sprintf("The arms do not have their planned sizes: %s. Customers were probably lost or filtered out after the split, "+
			"or the plan's shares are not the ones that were used. Give the whole list as it was assigned.", f.sizes())
	case reason.RolloutSharesOff:
		return fmt.Sprintf("The groups are further from their shares than chance usually makes them: %s.", f.sizes())
	case reason.EntriesUneven:
		return fmt.Sprintf("The arms did not enter in their planned shares: %s. "+
			"The trigger must fire for every arm alike, the holdout included, and before anything is sent.", f.sizes())
	case reason.NobodyEntered:
		return fmt.Sprintf("Nobody has entered: no customer has a “%s” event while the entries are open. "+
			"Add those events, or map their name to this one.", f.Names[0])
	case reason.SegmentsNotEntered:
		return fmt.Sprintf("Nobody in %s entered, so the test says nothing about them.", f.segments())
	case reason.SegmentsUnserved:
		return fmt.Sprintf("The roll-out had nobody in %s to itself in this period, so it says nothing about them.", f.segments())
	case reason.SegmentsAbsent:
		return fmt.Sprintf("The data has no tailored or generic customers in %s. Give the whole list as it was assigned.", f.segments())

	case reason.Balanced:
		return "The arms bought alike before the send."
	case reason.PastTreated:
		return "The groups of a roll-out were treated differently before this period too, so their past cannot be compared."
	case reason.PastUnknown:
		return "Nothing is known of what the arms bought before the send. " +
			f.remedy("Load the orders of the window before it to check this.", `The results would need a column "pre_converted".`)
	case reason.TooFewToCompare:
		return "The arms have too few customers to compare."
	case reason.ConversionImbalanced:
		return f.imbalance(fmt.Sprintf("%s of the %s arm converted, against %s",
			human.Percent(f.Arms[0].Found), f.Arms[0].Arm, human.Percent(f.Arms[1].Found)))
	case reason.SpendImbalanced:
		currency := f.readout.Plan.Currency
		return f.imbalance(fmt.Sprintf("the %s arm spent %s a customer, against %s",
			f.Arms[0].Arm, human.Money(f.Arms[0].Found, currency), human.Money(f.Arms[1].Found, currency)))
	}
	return ""
}

// remedy chooses the advice that fits the data. Loading events is of no use to a test that was given as results or counts.
func (f facts) remedy(withEvents, withResults string) string {
	if f.readout.Events == nil {
		return withResults
	}
	return withEvents
}

func (f facts) sizes() string {
	found := f.arms(func(a reason.ArmFigure) string { return fmt.Sprint(human.Count(int(a.Found+0.5)), " ", a.Arm) })
	expected := f.arms(func(a reason.ArmFigure) string { return fmt.Sprint(human.Count(int(a.Expected+0.5)), " ", a.Arm) })
	return fmt.Sprintf("%s there are %s, where the shares give %s", f.where(), found, expected)
}

func (f facts) imbalance(gap string) string {
	return fmt.Sprintf("The arms already differed before the send: %s %s in the %s arm (a standardized difference of %s). "+
		"The split was probably not random, or the campaign went out earlier than the plan says. "+
		"Treat the lift with suspicion until you know which.", f.where(), gap, f.Arms[1].Arm, human.Number(f.Value))
}

// outcomes words the check for missing orders.
func (f facts) outcomes(code string) string {
	switch code {
	case reason.WindowOpen:
		return "This is checked when the window has ended."
	case reason.EventsReachEnd:
		return "The events reach the end of the window."
	case reason.ConfirmedComplete:
		return "The outcomes were confirmed to be complete."
	case reason.NoTimes:
		return "The results carry no times, so it is unknown whether they cover the whole window."
	case reason.EventsStopEarly:
		found := "There are no events"
		if f.From != nil {
			found = "The latest event is from " + f.when(f.From)
		}
		return fmt.Sprintf("%s, but the window ran until %s. The export probably stops early, and missing orders look like a campaign "+
			"that does not pay. Load the rest, or confirm that the data is complete.", found, f.when(f.To))
	case reason.IDsMangled:
		return fmt.Sprintf("About %s match no customer only because of leading zeros or letter case in their ids. "+
			"Export the ids as text and load them again, or confirm that the data is complete.", human.Quantity(f.Count, "event"))
	case reason.ValuesMissing:
		return fmt.Sprintf("%s converted with no order value, so their profit is missing. "+
			"Load the orders with their values, or confirm that the data is complete.", human.Quantity(f.Count, "customer"))
	case reason.NobodyConverted:
		return "Nobody converted in any arm. " + f.remedy(
			fmt.Sprintf("The orders are probably missing, are not named %q, or lie outside the window. Load them, and read the test again.",
				f.readout.Plan.Event),
			"The outcomes were probably taken from the wrong column, or counted for another period.")
	case reason.BelowBaseline:
		return fmt.Sprintf("In %s the generic arm converted at under half of the plan's baseline. "+
			"Some orders may be missing, or carry other customer ids. If not, the baseline was too high.", f.segments())
	case reason.ConversionsCoverPart:
		return fmt.Sprintf("The %s events run only from %s to %s, which is part of the window. "+
			"If the export is cut short, load the rest before acting.", f.readout.Plan.Event, f.when(f.From), f.when(f.To))
	}
	return ""
}

// sends words the checks of delivery and contamination.
func (f facts) sends(code string) string {
	switch code {
	case reason.NoSendLog:
		return "There is no send log. " + f.remedy("Load who was sent what to check this.", `The results would need a column "sent".`)
	case reason.ReachedAlike:
		return "The arms were reached alike."
	case reason.ReachUneven:
		shares := f.arms(func(a reason.ArmFigure) string { return fmt.Sprintf("%s of the %s arm", human.Percent(a.Found), a.Arm) })
		return fmt.Sprintf("The arms were not reached alike: %s the log shows a send to %s. One campaign's send probably failed, "+
			"was throttled or used another filter, or its log is not loaded yet. "+
			"The lift would then measure the send, not the campaign.", f.where(), shares)
	case reason.NothingSent:
		return fmt.Sprintf("Nothing was sent in time to %s. That send probably never went out, or its log is not loaded yet.", f.segments())
	case reason.ReachDiluted:
		return fmt.Sprintf("In %s under 95%% were sent their campaign, probably through bounces, frequency caps or a partial log. "+
			"That dilutes the lift, so a loss there is reported as inconclusive.", f.segments())
	case reason.CampaignsUnknown:
		return fmt.Sprintf("The send log names none of the plan's campaigns, only such as %s, so it may be that of another send. "+
			"Map those names to the plan's campaigns, or load this test's log.", human.List(quotedEach(f.Names), "and"))
	case reason.SentEarly:
		return fmt.Sprintf("The log has %s sent to before their planned time: it starts on %s, and the plan says %s. "+
			"Their first purchases fall outside the window. Check the time zone, or amend the send time.",
			human.Quantity(f.Count, "customer"), f.when(f.From), f.when(&f.readout.Plan.SendAt))
	case reason.SentTooOften:
		return fmt.Sprintf("The log has %s sent to up to %s times in their window, and the plan charges for %s. "+
			"The lift would be set against too little cost. "+
			"If the log has other mail, take that back; otherwise test again with the real number of sends.",
			human.Quantity(f.Count, "customer"), human.Number(f.Value), human.Quantity(f.Of, "send"))
	case reason.SentLate:
		return fmt.Sprintf("The log has %s first sent to after a quarter of their window had gone: it starts on %s, and the plan says %s. "+
			"They had less time to buy. If the whole send moved, amend the send time.",
			human.Quantity(f.Count, "customer"), f.when(f.From), f.when(&f.readout.Plan.SendAt))

	case reason.Contaminated:
		return fmt.Sprintf("%s got what their arm should not get; in the %s arm of %s it is %s. "+
			"The send lists were probably mixed up, or another test or roll-out of the slot sent to them, "+
			"or another campaign's log was loaded. This makes the arms look more alike than they are.",
			human.Quantity(f.Count, "customer"), f.Arms[0].Arm, f.segments(), human.Percent(f.Arms[0].Found))
	case reason.Uncontaminated:
		return "Nobody was sent what their arm should not get."
	case reason.HoldoutUntouched:
		return "The holdout was sent nothing. The log does not name the campaigns, so a mix-up between them would not show."
	case reason.CampaignsUnnamed:
		return "The send log does not name the plan's campaigns, so a mix-up between them would not show. " +
			"Add a campaign column to check this."
	}
	return ""
}
