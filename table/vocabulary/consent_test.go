package vocabulary_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"seglift/table/tablefile"
	"seglift/table/vocabulary"
)

func TestSuppressed(t *testing.T) {
	for column, want := range map[string][]bool{
		"Accepts Marketing|yes|no|":                                 {false, true, false},
		"consent|1|0|1":                                             {false, true, false},
		"Unsubscribed from all email||true|false":                   {false, true, false},
		"Email Subscription Status|subscribed|unsubscribed|unknown": {false, true, false},
		"EMAIL_BLACKLISTED|No|Yes|":                                 {false, true, false},
		"Email Marketing Consent|SUBSCRIBED|NEVER_SUBSCRIBED|no":    {false, true, true},
		"Do not contact|TRUE|FALSE|":                                {true, false, false},
		"UNSUB_TIME||2026-03-02 09:00:00|":                          {false, true, false},
		"Status|Unsubscribed|pending|0":                             {true, false, false},
		"Status|transactional|subscribed|":                          {true, false, false},
		"opt_in|yes|yes|yes":                                        nil,
		"marketing_permission|yes|no|":                              {false, true, false},
		"do_not_mail|0|1|":                                          {false, true, false},
		"Email Opt-In Status|opted in|opted out|pending":            {false, true, true},
		"unsubscribed_from_emails_at||2019-01-05 10:00:00 UTC|":     {false, true, false},
		"okToEmail|Y|N|Y":                                           {false, true, false},
		"list state|Subscribed|Opted out|":                          {false, true, false},
		"opt_out_date|0000-00-00|2020-01-01|":                       {false, true, false},
		"sms_consent|no|no|yes":                                     nil,
		"SMS Status|subscribed|unsubscribed|":                       nil,
		"do_not_call|1|1|0":                                         nil,
		"DOUBLE_OPT-IN|No|Yes|No":                                   nil,
		"unsubscribe_url|/u/1|/u/2|/u/3":                            nil,
		"unsubscribe_propensity|0.2|0.9|1":                          nil,
		"last_session|bounced|engaged|bounced":                      nil,
		"churn|no|no|no":                                            nil,
	} {
		cells := strings.Split(column, "|")
		file, err := tablefile.OpenReader(strings.NewReader("id,"+cells[0]+"\n1,"+cells[1]+"\n2,"+cells[2]+"\n3,"+cells[3]), "in.csv", tablefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		customers, err := file.Read(t.Context(), tablefile.Want{})
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		if got, by := vocabulary.Suppressed(customers); !slices.Equal(got, want) || (by == "") != (want == nil) {
			t.Errorf("%s: got %v by %q", column, got, by)
		}
	}
}

func TestTheColumnOfAddressesIsTheCustomersOwn(t *testing.T) {
	for text, want := range map[string]string{
		"id,Primary Email\n1,a@example.com":                                "Primary Email",
		"id,courriel\n1,Ann <a@example.com>":                               "courriel",
		"id,Work Email,Main Email\n1,a@example.com,a@example.org":          "Main Email",
		"id,email,Contact\n1,3,a@example.com":                              "Contact",
		"id,referrer_email,Account Manager\n1,a@example.com,b@example.com": "",
		"email,backup\na@example.com,a@example.org":                        "",
	} {
		file, err := tablefile.OpenReader(strings.NewReader(text), "in.csv", tablefile.Options{})
		if err != nil {
			t.Fatal(err)
		}
		customers, err := file.Read(t.Context(), tablefile.Want{})
		if err := errors.Join(err, file.Close()); err != nil {
			t.Fatal(err)
		}
		if got := vocabulary.SuggestContacts(customers).Address; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
