package vocabulary

import (
	"slices"
	"strings"

	"seglift/table"
	"seglift/table/notation"
)

// The usual headers of columns in which yes means that a customer may be contacted, and that they may not.
var (
	consentNames = []string{
		"consent", "consented", "has_consent", "consent_status", "marketing_consent", "email_consent", "email_marketing_consent",
		"email_marketing_status", "accepts_marketing", "accepts_email_marketing", "buyer_accepts_marketing", "gdpr_consent",
		"opt_in", "opted_in", "marketing_opt_in", "email_opt_in", "newsletter_opt_in", "email_subscribed", "email_subscribe",
		"subscribed", "is_subscribed", "email_status", "email_subscription_status", "email_subscriber_status", "subscriber_status",
		"marketing_contact_status", "subscribed_to_newsletter", "newsletter_subscribed", "contactable", "can_contact", "marketable",
	}
	refusalNames = []string{
		"unsubscribed", "is_unsubscribed", "email_unsubscribed", "opt_out", "opted_out", "email_opt_out", "marketing_opt_out",
		"has_opted_out_of_email", "do_not_contact", "do_not_email", "dnc", "suppressed", "is_suppressed", "email_suppressions",
		"unsub_time", "unsubscribed_at", "unsubscribe_date", "opted_out_at", "clean_time",
		"unsubscribed_from_all_email", "hs_email_optout", "opted_out_of_email", "email_hard_bounce_reason", "hard_bounced",
		"blacklisted", "blocklisted", "email_blacklisted", "email_blocklisted",
	}
	// These may as well be about a paid subscription, so only an outright refusal counts.
	statusNames = []string{"status", "member_status", "subscription_status"}

	// Values are listed as Key gives them.
	refusalWords = []string{
		"unsubscribed", "unsubscribe", "notsubscribed", "nonsubscribed", "neversubscribed", "optedout", "optout",
		"cleaned", "bounced", "complained", "suppressed", "donotcontact", "nonmarketingcontact", "transactional",
	}
	// These are refusals only in a column that is surely about consent.
	withheldWords = []string{
		"pending", "unconfirmed", "archived", "denied", "declined", "refused", "revoked", "withdrawn", "invalid", "redacted",
	}
)

// IsConsent reports whether a header names a column that says who may be contacted.
func IsConsent(header string) bool {
	return table.IsOneOf(header, consentNames) || table.IsOneOf(header, refusalNames)
}

// Suppressed marks the customers whom some column marks as not consenting, such as "Accepts Marketing: no"
// or "Status: unsubscribed", and names those columns. A blank marks nobody. If nobody is marked it returns nil and "".
func Suppressed(t *table.Table) (suppressed []bool, columns string) {
	var names []string
	for _, c := range t.Columns {
		refuses := RefusalTest(c.Name)
		if refuses == nil {
			continue
		}
		marked := false
		for row := range c.Len() {
			if refuses(c.Text(row)) {
				if suppressed == nil {
					suppressed = make([]bool, c.Len())
				}
				suppressed[row], marked = true, true
			}
		}
		if marked {
			names = append(names, c.Name)
		}
	}
	return suppressed, strings.Join(names, ", ")
}

// RefusalTest returns a test of whether a cell refuses contact, or nil if the header is not about that.
func RefusalTest(header string) func(cell string) bool {
	switch {
	case table.IsOneOf(header, refusalNames):
		return func(cell string) bool {
			yes, fault := notation.ParseFlag(cell)
			return yes == 1 || fault != nil && !notation.IsAnyOf(cell, "[]", "never", "subscribed", "opted in") // a date or a reason is a yes
		}
	case table.IsOneOf(header, consentNames):
		refuses := wordTest(slices.Concat(refusalWords, withheldWords))
		return func(cell string) bool {
			yes, fault := notation.ParseFlag(cell)
			return fault == nil && yes == 0 || fault != nil && refuses(cell)
		}
	case table.IsOneOf(header, statusNames):
		return wordTest(refusalWords)
	}
	return nil
}

// wordTest remembers its answers, since a status column has few spellings and many rows.
func wordTest(words []string) func(cell string) bool {
	const remembered = 1000
	answers := map[string]bool{}
	return func(cell string) bool {
		answer, known := answers[cell]
		if !known {
			if answer = slices.Contains(words, table.Key(cell)); len(answers) < remembered {
				answers[strings.Clone(cell)] = answer
			}
		}
		return answer
	}
}
