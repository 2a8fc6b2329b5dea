// Package vocabulary knows what shops, mailers and databases call their columns, and the words that they fill them with.
package vocabulary

import (
	"regexp"
	"slices"
	"strings"

	"seglift/table"
)

// The usual headers of the columns that files have in common, best first.
var (
	EmailNames = []string{
		"email", "email_address", "customer_email", "contact_email",
		"user_email", "recipient_email", "billing_email", "email_billing", "buyer_email",
	}
	IDNames        = slices.Concat(CustomerIDNames, []string{"id"}, EmailNames, []string{"customer", "client", "user", "recipient"})
	HouseholdNames = []string{"household", "household_id"}

	// OtherThings have ids that are not a customer's.
	OtherThings = strings.Fields("order invoice transaction event message segment arm variant group " +
		"household campaign experiment test product item store")

	// CustomerIDNames can mean nothing but a customer's id.
	CustomerIDNames = []string{
		"customer_id", "customer_unique_id", "customer_uuid", "cust_id", "cust_no", "customer_number", "customer_no",
		"customer_key", "customer_code", "customer_ref", "id_customer",
		"client_id", "client_number", "client_num", "user_id", "member_id", "member_number", "contact_id", "subscriber_id",
		"profile_id", "person_id", "external_id", "account_id", "account_number", "uid", "buyer_id", "buyer_user_id", "shopper_id",
		"square_customer_id",
		"kundennummer", "id_client", "n_client", "code_client", "id_cliente",
	}
)

var wordPattern = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// HasWord reports whether a header such as "lastOrderDate" or "order_date" holds one of the words.
func HasWord(header string, words ...string) bool {
	return slices.ContainsFunc(wordPattern.FindAllString(header, -1), func(word string) bool {
		return slices.Contains(words, strings.ToLower(word))
	})
}

// NamesIdentifier reports whether a header announces values in which letter case matters.
func NamesIdentifier(header string) bool {
	return HasWord(header, "id", "uid", "uuid", "key") || table.IsOneOf(header, IDNames) || table.IsOneOf(header, HouseholdNames)
}

var endsInWhen = regexp.MustCompile(`(?i)[ _](on|at)$`)

// NamesDate reports whether a header such as "signup_date" or "joined_on" announces dates.
func NamesDate(header string) bool {
	return (HasWord(header, "date", "dt", "timestamp", "datetime") || endsInWhen.MatchString(header)) &&
		!HasWord(header, "to", "since", "days")
}
