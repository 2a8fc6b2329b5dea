package outcome

import (
	"time"

	"seglift/base/human"
	"seglift/table"
)

// Log is what the events say besides each customer's outcomes. Its times are nil if there was no such event.
type Log struct {
	// Latest is the time of the latest event of any kind, anyone's.
	Latest *time.Time `json:"latest"`
	// FirstConversion and LastConversion bound anyone's conversions in or near the test's windows.
	FirstConversion *time.Time `json:"first_conversion"`
	LastConversion  *time.Time `json:"last_conversion"`
	FirstSent       *time.Time `json:"first_sent"`
	// SentEarly counts the customers sent to before their planned time,
	// and SentLate those first sent to after a quarter of their window.
	SentEarly int `json:"sent_early"`
	SentLate  int `json:"sent_late"`
	// SentTooOften counts the customers sent to more often in their window than the plan says, and MostSends is the most that any got.
	SentTooOften int `json:"sent_too_often,omitempty"`
	MostSends    int `json:"most_sends,omitempty"`
	// OnlyStrays says that all the sends are by other tests or roll-outs of the slot: the test has no send log of its own.
	OnlyStrays bool `json:"only_strays,omitempty"`

	// Unvalued counts the customers who converted, and none of whose conversions has a value.
	Unvalued int `json:"unvalued"`
	// Unpriced counts the refunds in the windows that list products without prices, and so took nothing back.
	Unpriced int `json:"unpriced,omitempty"`
	// Doubled tells of orders that two loads seem to have, with no id in common, and that count twice. Uncorrected tells of those
	// to which a file gives another amount in vain, under an event id that was known. Each is nil unless it is more than a few.
	Doubled     *Doubt `json:"doubled,omitempty"`
	Uncorrected *Doubt `json:"uncorrected,omitempty"`

	// Matched and Unmatched count the events that concern the test, by whether their customer is in its enrolment.
	Matched   int `json:"matched"`
	Unmatched int `json:"unmatched"`
	// NearlyMatched estimates the unmatched events whose id differs from a customer's only in leading zeros or letter case.
	NearlyMatched int          `json:"nearly_matched"`
	Report        table.Report `json:"report"`

	// Days counts the buyers of each day, from the pre-period to the last window, in order. A day without any may be left out.
	// It is nil if the source does not tell days apart, and empty if nobody bought.
	Days []Day `json:"days,omitzero"`
	// Before and During count anyone's conversions in the pre-period and from the first send to the last window's end.
	Before Matches `json:"before,omitzero"`
	During Matches `json:"during,omitzero"`
	// UnknownForms counts those of During's unmatched conversions whose id has a form that no customer's has.
	UnknownForms map[IDForm]int `json:"unknown_forms,omitempty"`
	// Foreign counts the orders and refunds in the windows whose amounts had no rate, and so were not added.
	// Currencies are the first few of those that lack a rate.
	Foreign    int      `json:"foreign,omitempty"`
	Currencies []string `json:"currencies,omitempty"`
	// UnknownCampaigns are the first few that the send log names and the plan does not.
	UnknownCampaigns []string `json:"unknown_campaigns,omitempty"`

	// strangers are some ids from the events, if none of theirs is in the enrolment.
	strangers []string
}

// Day is one calendar day in the plan's zone.
type Day struct {
	// Date is written as [time.DateOnly].
	Date string `json:"date"`
	// Buyers counts the customers, of all arms together, with a conversion on that day.
	// A source that does not know who is in the test may count everyone.
	Buyers int `json:"buyers"`
}

// Matches counts events by whether their customer is in the enrolment.
type Matches struct {
	Matched   int `json:"matched"`
	Unmatched int `json:"unmatched"`
}

// Total returns the number of events.
func (m Matches) Total() int { return m.Matched + m.Unmatched }

// Rate returns the share that is matched, or 0 of none.
func (m Matches) Rate() float64 { return float64(m.Matched) / float64(max(m.Total(), 1)) }

func (m *Matches) merge(other Matches) {
	m.Matched += other.Matched
	m.Unmatched += other.Unmatched
}

// MatchRate returns the share of events whose customer is in the enrolment, or 0 if none concern the test.
func (l *Log) MatchRate() float64 { return Matches{l.Matched, l.Unmatched}.Rate() }

// String gives the counts and the match rate in one line.
func (l *Log) String() string {
	if l.Matched+l.Unmatched == 0 {
		return l.Report.String()
	}
	return l.Report.String() + "; match rate " + human.Percent(l.MatchRate())
}

// RequireMatch refuses the named file, whose events alone were collected, if its ids match nobody.
func (l *Log) RequireMatch(r *Enrolment, file string) error {
	if len(l.strangers) == 0 {
		return nil
	}
	return MatchesNobody(file, table.StringsOf(l.strangers...), "the test", r.IDs)
}
