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
