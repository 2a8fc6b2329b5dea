package feature_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"seglift/cluster/feature"
	"seglift/table"
)

func TestSuggest(t *testing.T) {
	const n = 60
	counted := func(name string, value func(i int) int) *table.Column {
		return numbers(name, generate(n, func(i int) float64 { return float64(value(i)) })...)
	}
	written := func(name, format string, kinds int) *table.Column {
		return texts(name, generate(n, func(i int) string { return fmt.Sprintf(format, i%kinds) })...)
	}
	scattered := func(i int) int { return i * 37 % 101 }
	for _, c := range []struct {
		column *table.Column
		role   feature.Role
		reason string
	}{
		{counted("spend", scattered), feature.Number, ""},
		{counted("email_opens", scattered), feature.Number, ""},
		{counted("mobile", scattered), feature.Number, ""},
		{counted("PhoneService", func(i int) int { return i % 2 }), feature.Flag, ""},
		{written("plan_name", "plan %d", 3), feature.Category, ""},
		{written("zip_code", "area %d", 3), feature.Category, ""},
		{written("age", "%d0-99", 4), feature.Ordered, ""},
		{written("store", "00%d", 4), feature.Category, ""},
		{counted("Channel", func(i int) int { return 1 + i%2 }), feature.Category, "codes"},
		{counted("store_id", func(i int) int { return 100 + i%5*7 }), feature.Category, "codes"},
		{counted("RegionCode", func(i int) int { return i % 20 }), feature.Category, "codes"},
		{counted("zip", func(i int) int { return 10000 + i%3*71 }), feature.Category, "codes"},
		{counted("days_in_status", scattered), feature.Number, ""},
		{counted("store_purchases", scattered), feature.Number, ""},
		{counted("ZIP Code", func(i int) int { return 10000 + i%30*71 }), feature.Ignored, "contact"},
		{counted("Phone", func(i int) int { return 5550000 + scattered(i) }), feature.Ignored, "contact"},
		{written("contact", "a%d@example.com", 20), feature.Ignored, "contact"},
		{written("Last Name", "name%d", 20), feature.Ignored, "contact"},
		{counted("householdId", func(i int) int { return 900 + i/2 }), feature.Ignored, "id"},
		{counted("n", func(i int) int { return i + 1 }), feature.Ignored, "counts the rows"},
		{written("said", "it was late and came in %d boxes", 20), feature.Ignored, "free text"},
		{written("token", "x%d", n), feature.Ignored, "differs in every row"},
		{counted("fee", func(int) int { return 3 }), feature.Ignored, "same in every row"},
		{counted("Accepts Marketing", func(i int) int { return i % 2 }), feature.Ignored, "consent"},
		{counted("row", func(i int) int { return i * 37 % n }), feature.Ignored, "counts the rows"},
		{counted("postal_cd", func(i int) int { return 1000000 + i%30*71 }), feature.Ignored, "contact"},
		{counted("customer_zip_code_prefix", func(i int) int { return 1003 + i%30*71 }), feature.Ignored, "contact"},
		{counted("zip3", func(i int) int { return 5 + i%30*7 }), feature.Ignored, "contact"},
		{written("area", "SW%d 1AA", 20), feature.Ignored, "contact"},
		{counted("postal_orders", scattered), feature.Number, ""},
		{counted("gender_cd", func(i int) int { return []int{0, 1, 9}[i%3] }), feature.Category, "codes"},
		{counted("converted", func(i int) int { return i % 2 }), feature.Ignored, "outcome"},
		{counted("Purchase", func(i int) int { return i % 2 }), feature.Ignored, "outcome"},
		{counted("Purchase", scattered), feature.Number, ""},
		{written("test group", "g%d", 2), feature.Ignored, "arm"},
		{counted("Promotion", func(i int) int { return i % 2 }), feature.Ignored, "arm"},
		{counted("Promotion", scattered), feature.Number, ""},
		{texts("cell", slices.Repeat([]string{"Control", "Coupon"}, n/2)...), feature.Ignored, "arm"},
	} {
		if got := feature.Suggest(tableOf(c.column))[0]; got.Role != c.role || !strings.Contains(got.Reason, c.reason) || !slices.Contains(got.Roles, c.role) {
			t.Errorf("want %s (%s), got %+v", c.role, c.reason, got)
		}
	}
}

func TestWhatFollowsATestsOutcomeIsLeftOut(t *testing.T) {
	const n = 600
	every := func(name string, step int, value float64) *table.Column {
		return numbers(name, generate(n, func(i int) float64 { return value * float64(max(1-i%step, 0)) })...)
	}
	history := []*table.Column{every("conversion", 20, 1), every("spend", 20, 35), every("visit", 5, 1), every("newbie", 3, 1)}
	mailing := texts("mailing", slices.Repeat([]string{"Mens E-Mail", "Womens E-Mail", "No E-Mail"}, n/3)...)
	for want, columns := range map[string][]*table.Column{"newbie": append(history, mailing), "spend visit newbie": history} {
		var used []string
		for _, s := range feature.Suggest(tableOf(columns...)) {
			if s.Role != feature.Ignored {
				used = append(used, s.Column)
			}
		}
		if got := strings.Join(used, " "); got != want {
			t.Errorf("got the features %q, want %q", got, want)
		}
	}
}

func TestNaturalOrders(t *testing.T) {
	for _, want := range [][]string{
		{"Low", "Medium", "High"},
		{"Under 18", "18-24", "25 to 34", "65+"},
		{"$900-$1,200", "$5k-$10k", "20-50k", "Over 50k"},
		{"1) a", "2) b", "10) c"},
	} {
		shuffled := append(slices.Clone(want[1:]), want...)
		if got := feature.Suggest(tableOf(texts("x", shuffled...)))[0].Levels; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func ExampleSuggest() {
	customers := &table.Table{IDColumn: "id", IDs: table.StringsOf("1", "2", "3"), Columns: []*table.Column{
		table.TextColumn("email", []string{"a@example.com", "b@example.com", "c@example.com"}),
		table.NumberColumn("spend", []float64{20, 310, 45}),
		table.TextColumn("tier", []string{"Silver", "Gold", "Bronze"}),
	}}
	for _, s := range feature.Suggest(customers) {
		fmt.Printf("%s: %s %q\n", s.Column, s.Role, s.Reason)
	}
	// Output:
	// id: id "identifies each customer"
	// email: ignored "looks like contact details"
	// spend: number ""
	// tier: ordered "holds levels with a natural order"
}
