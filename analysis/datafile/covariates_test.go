package datafile_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"seglift/analysis/covariate"
	"seglift/analysis/datafile"
	"seglift/design"
)

// readCovariates takes them from a test of 4,000 customers, after those of a file of customers if there is one.
func readCovariates(t *testing.T, names, customers string) ([]covariate.Column, error) {
	random := rand.New(rand.NewPCG(1, 2))
	var rows strings.Builder
	rows.WriteString("customer_id,segment,arm,bought,spend,visited,history,status,joined")
	for i := range 4000 {
		arm, history := []string{"generic", "tailored"}[i%2], math.Exp(2*random.NormFloat64())
		visited := random.Float64() < 0.2+0.15*float64(i%2)
		bought, spend, status := visited && random.Float64() < history/(1+history), 0.0, "idle"
		if bought {
			spend, status = 1+50*random.Float64(), "active"
		}
		fmt.Fprintf(&rows, "|c%d,s1,%s,%t,%.2f,%t,%.2f,%s,2026-02-%02d", i, arm, bought, spend, visited, history, status, 1+random.IntN(28))
	}
	p, file := planOf("covariates: ["+names+"]").Protocol(), fileOf(t, rows.String())
	enrolment, outcomes, err := datafile.ReadResults(t.Context(), file, p, datafile.Columns{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	found := datafile.NewCovariates(p, enrolment)
	if customers != "" {
		if err := found.Add(t.Context(), fileOf(t, customers), ""); err != nil {
			return nil, err
		}
	}
	if err := found.AddOwn(t.Context(), file, datafile.Columns{}); err != nil {
		return nil, err
	}
	return found.Finish(outcomes.Converted)
}

func TestCovariatesFromAfterTheSendAreRefused(t *testing.T) {
	for _, tc := range []struct{ names, customers, says string }{
		{"history, bought", "", `"bought" is the column of data.csv that holds an arm or an outcome`},
		{"spend", "", `"spend" gives away who converted`},
		{"status", "", `"status" gives away who converted`},
		{"visited", "", `"visited" differs between the arms`},
		{"seen", "id,seen|c1,2026-03-03|c2,2026-01-31", `"seen" has dates after the send, such as 3 Mar 2026`},
		{"age", "", `the data has no column "age"`},
		{"age", "id,age|x,30", "matches no customer"},
		{"age", "age,height|30,170|40,180", "no customer id column"},
		{"customer_id", "", "holds the customers' ids"},
	} {
		_, err := readCovariates(t, tc.names, tc.customers)
		wantRefusal(t, err, tc.says)
	}
	_, err := design.Parse([]byte("{name: a, send_at: 2026-03-02, window: 1d, margin: 1, extra_cost: 0, segments: [{name: s}], covariates: [Converted]}"))
	wantRefusal(t, err, `"Converted" is not known until the send or after it`)
}

func TestAFileOfCustomersComesFirst(t *testing.T) {
	columns, err := readCovariates(t, "joined, spend, tier, history", "id,Spend,tier|c1,70,pro|c2,5,Basic|c3,9,basic")
	if err != nil {
		t.Fatal(err)
	}
	joined, spend, tier := columns[0], columns[1], columns[2]
	if spend.Name != "spend" || spend.Values[1] != 70 || !math.IsNaN(spend.Values[0]) || joined.Values[0] < 2 || joined.Values[0] > 29 {
		t.Errorf("spend %v, days since joining %v", spend.Values[:4], joined.Values[0])
	}
	if !tier.Category || tier.Values[1] != 1 || tier.Values[2] != 0 || tier.Values[3] != 0 {
		t.Errorf("tiers %v", tier.Values[:4])
	}
}
