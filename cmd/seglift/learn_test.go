package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// writeTest writes the files of a finished test in which the coupon works on the lapsed:
// its results, and the same as assignments, orders and customers.
func writeTest(ts *testscript.TestScript, _ bool, _ []string) {
	random := rand.New(rand.NewPCG(1, 1))
	var results, assignments, orders, customers strings.Builder
	results.WriteString("customer_id,days_since_order,channel,test group,purchase,clicked,unsubscribed\n")
	assignments.WriteString("customer_id,arm\n")
	orders.WriteString("customer_id,timestamp,value\n")
	customers.WriteString("customer_id,days_since_order,channel\n")
	for i := range 8000 {
		days, channel, arm := random.IntN(200), []string{"app", "web"}[random.IntN(2)], []string{"generic", "tailored"}[i%2]
		rate, converted := 0.05, 0
		if arm == "tailored" && days > 100 {
			rate = 0.25
		}
		if random.Float64() < rate {
			converted = 1
			fmt.Fprintf(&orders, "c%d,2026-03-%02dT12:00:00Z,50\n", i, 2+random.IntN(14))
		}
		fmt.Fprintf(&results, "c%d,%d,%s,%s,%d,%d,%t\n", i, days, channel, arm, converted, max(converted, random.IntN(10)/9), i == 7)
		fmt.Fprintf(&assignments, "c%d,%s\n", i, arm)
		fmt.Fprintf(&customers, "c%d,%d,%s\n", i, days, channel)
	}
	files := map[string]*strings.Builder{"results": &results, "assignments": &assignments, "orders": &orders, "customers": &customers}
	for name, text := range files {
		ts.Check(os.WriteFile(ts.MkAbs(name+".csv"), []byte(text.String()), 0o666))
	}
}
