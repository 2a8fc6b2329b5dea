package vocabulary

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seglift/table"
	"seglift/table/notation"
)

// Consent is what a cell says about contacting a customer. Of several answers in one row, the highest holds.
type Consent uint8

// The answers.
const (
	Unstated Consent = iota
	Given
	Withheld // not given yet, as in "pending"; a newer yes overrules it
	Refused
)

// Forbids reports whether the customer must not be contacted.
func (c Consent) Forbids() bool { return c >= Withheld }

// ContactRole is what a column says about reaching a customer. Its values are stored.
type ContactRole string

// The roles. A column that has none has "".
const (
	AddressRole ContactRole = "address" // where mail goes
	ConsentRole ContactRole = "consent" // yes means that they may be contacted
	OptOutRole  ContactRole = "opt_out" // yes, a date or a reason means that they may not
)

// Vendors' headers that the patterns below do not cover, or in which any text at all is a refusal.
var (
	consentNames = []string{
		"email_marketing_status", "email_subscribed", "email_subscribe", "subscribed", "is_subscribed", "email_status",
		"email_subscription_status", "email_subscriber_status", "subscriber_status", "marketing_contact_status",
	}
	optOutNames = []string{
		"unsubscribed", "is_unsubscribed", "email_unsubscribed", "opt_out", "opted_out", "email_opt_out", "marketing_opt_out",
		"has_opted_out_of_email", "do_not_contact", "do_not_email", "dnc", "suppressed", "is_suppressed", "email_suppressions",
		"unsub_time", "unsubscribed_at", "unsubscribe_date", "opted_out_at", "clean_time",
		"unsubscribed_from_all_email", "hs_email_optout", "opted_out_of_email", "email_hard_bounce_reason", "hard_bounced",
		"blacklisted", "blocklisted", "email_blacklisted", "email_blocklisted",
	}
	// These may as well be about a paid subscription, so only an outright refusal counts.
	statusNames = []string{"status", "member_status", "subscription_status"}
)

// These match a header's words, as headerWords spells them.
var (
	optOutHeader = regexp.MustCompile(`\b(unsub(scribed?)?|opt(ed)? ?out|do ?not ?(e ?)?(mail|contact|market|send|solicit)|` +
		`no (marketing|mailings?|contact)|marked as spam|spam complaint|(consent|permission) (withdrawn|revoked))\b`)
	consentHeader = regexp.MustCompile(`\b(consent(ed)?|opt(ed)? ?in|(contact|market|e?mail)able|` +
		`(marketing|e ?mail|mail(ing)?|contact|newsletter) (permissions?|allowed|ok)|` +
		`(accepts?|allows?|can|may|ok to|receives?|wants|permission to) (e ?mails?|mail|marketing|contact|newsletters?)|` +
		`subscribed to (newsletter|e ?mails?|marketing)|(newsletter|marketing) subscri(bed|ption))\b`)
	otherChannel = regexp.MustCompile(`\b(sms|text|push|phone|calls?|fax|whats ?app|post(al)?|direct|cookies?|tracking|analytics|terms|` +
		`sharing|sale|third|partners?|profiling|surveys?)\b`)
	emailChannel = regexp.MustCompile(`\be ?mails?\b`)
	// Such a column describes an answer, or predicts one, and is not the answer.
	aboutAnswer = regexp.MustCompile(`\b(source|method|ip|level|double|url|link|token|id|count|rate|score|risk|probability|days|` +
		`updated|version|clicks?|before|ever|previously)\b`)
)

func headerWords(header string) string {
	return strings.ToLower(strings.Join(wordPattern.FindAllString(header, -1), " "))
}

// isAboutMail reports whether a header leaves it possible that its column says who may be mailed.
func isAboutMail(words string) bool {
	return !aboutAnswer.MatchString(words) && (!otherChannel.MatchString(words) || emailChannel.MatchString(words))
}

// consentRoleOf returns the role that a header alone announces.
func consentRoleOf(header string) ContactRole {
	words := headerWords(header)
	switch {
	case table.IsOneOf(header, optOutNames), isAboutMail(words) && optOutHeader.MatchString(words):
		return OptOutRole
	case table.IsOneOf(header, consentNames), isAboutMail(words) && consentHeader.MatchString(words) && !namesMoment(header):
		return ConsentRole
	default:
		return ""
	}
}

func namesMoment(header string) bool { return NamesDate(header) || HasWord(header, "time") }

// IsConsent reports whether a header names a column that says who may be contacted.
func IsConsent(header string) bool { return consentRoleOf(header) != "" }

// Values are listed as [table.Key] gives them.
var (
	// These show by themselves that a column is about consent, whatever its header.
	tellingWords = []string{"unsubscribed", "optedout", "optout", "donotcontact", "donotemail", "donotmail"}

	statusWords = wordsMeaning(map[Consent][]string{
		Given:    {"subscribed", "optedin", "optin", "marketingcontact"},
		Withheld: {"notsubscribed", "nonsubscribed", "neversubscribed", "notoptedin", "nonmarketingcontact", "transactional"},
		Refused:  append([]string{"unsubscribe", "cleaned", "bounced", "complained", "suppressed"}, tellingWords...),
	})
	// These count only in a column that is surely about consent.
	answerWords = wordsMeaning(map[Consent][]string{
		Given:    {"active", "granted", "given", "confirmed", "accepted", "allowed", "consented", "in"},
		Withheld: {"pending", "unconfirmed", "archived", "notgiven", "noconsent", "notconsented"},
		Refused:  {"denied", "declined", "refused", "revoked", "withdrawn", "invalid", "redacted", "notallowed", "out"},
	})
)

func wordsMeaning(lists map[Consent][]string) map[string]Consent {
	meanings := map[string]Consent{}
	for consent, words := range lists {
		for _, word := range words {
			meanings[word] = consent
		}
	}
	return meanings
}

// ReadStatus reads words such as "unsubscribed", and takes nothing from a yes, a no or a "pending".
func ReadStatus(cell string) Consent { return statusWords[table.Key(cell)] }

func readConsent(cell string) Consent {
	yes, fault := notation.ParseFlag(cell)
	switch {
	case fault != nil:
		return max(ReadStatus(cell), answerWords[table.Key(cell)])
	case yes == 1:
		return Given
	case yes == 0:
		return Refused
	default:
		return Unstated
	}
}

// readOptOut never finds consent given: not having opted out is not having opted in.
func readOptOut(cell string) Consent {
	yes, fault := notation.ParseFlag(cell)
	notOptedOut := notation.IsAnyOf(cell, "[]", "never", "subscribed", "opted in") || strings.HasPrefix(cell, "0000-00-00")
	if yes == 1 || fault != nil && !notOptedOut { // a date or a reason is a yes
		return Refused
	}
	return Unstated
}

// RefusalTest returns a test of whether a cell refuses contact, or nil if the header is not about that.
// It is for a column that is read piece by piece; [SuggestContacts] also judges by the contents.
func RefusalTest(header string) func(cell string) bool {
	read := ReadStatus
	switch role := consentRoleOf(header); {
	case role == OptOutRole:
		read = readOptOut
	case role == ConsentRole:
		read = readConsent
	case !table.IsOneOf(header, statusNames):
		return nil
	}
	// A status column has few spellings and many rows.
	const remembered = 1000
	answers := map[string]bool{}
	return func(cell string) bool {
		answer, known := answers[cell]
		if !known {
			answer = read(cell).Forbids()
		}
		if !known && len(answers) < remembered {
			answers[strings.Clone(cell)] = answer
		}
		return answer
	}
}

// isStatus reports whether only its words show a column to be about consent.
func isStatus(c *table.Column) bool {
	const mostStatuses = 50
	if c.Kind != table.Text || c.Levels.Len() > mostStatuses || IsConsent(c.Name) || !isAboutMail(headerWords(c.Name)) {
		return false
	}
	usual := table.IsOneOf(c.Name, statusNames)
	return countLevels(c, func(level string) bool {
		return slices.Contains(tellingWords, table.Key(level)) || usual && ReadStatus(level).Forbids()
	}) > 0
}

// suggestConsentRole returns the role of a column that says who may be contacted, or "".
func suggestConsentRole(c *table.Column) ContactRole {
	if isStatus(c) {
		return ConsentRole
	}
	role := consentRoleOf(c.Name)
	if role != "" && holdsChances(c) {
		return ""
	}
	return role
}

// holdsChances reports whether a column has numbers between 0 and 1, as a model's scores do.
func holdsChances(c *table.Column) bool {
	isChance := func(x float64) bool { return x > 0 && x < 1 }
	if c.Kind != table.Text {
		return slices.ContainsFunc(c.Numbers, isChance)
	}
	return countLevels(c, func(level string) bool {
		x, err := strconv.ParseFloat(level, 64)
		return err == nil && isChance(x)
	}) > 0
}

// readColumn raises each row's answer to what the column says.
func readColumn(c *table.Column, role ContactRole, answers []Consent) {
	read := readConsent
	if role == OptOutRole {
		read = readOptOut
	} else if isStatus(c) {
		read = ReadStatus
	}
	if c.Kind != table.Text {
		for row := range answers {
			answers[row] = max(answers[row], read(c.Text(row)))
		}
		return
	}
	byLevel := make([]Consent, c.Levels.Len())
	for level := range byLevel {
		byLevel[level] = read(c.Levels.At(level))
	}
	for row, code := range c.Codes {
		if code >= 0 {
			answers[row] = max(answers[row], byLevel[code])
		}
	}
}
