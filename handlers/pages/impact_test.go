package pages_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"seglift/internal/drafts"
	"seglift/internal/results"
)

func TestImpactFromTheHoldoutToTheFileForFinance(t *testing.T) {
	v := newMarketer(t)
	v.get("/impact").shows(ok, "Nobody is held out", "Start the holdout")
	v.post("/impact/holdout", nil, "share", "80").shows(refused, "from 1% to 50%", `value="80"`)
	v.post("/impact/holdout", nil, "share", "20").shows(ok, "20% of people now get nothing", "Change the holdout")
	test := v.register(3000, "name", "=Spring <b>")
	period := v.experiment(test).Plan.Period()
	v.moveTo(period.End.Add(48 * time.Hour))
	orders := bytes.NewBufferString("customer_id,timestamp,event,value\n")
	for i := range 1000 {
		at := period.Start.Add(period.End.Sub(period.Start) / 1000 * time.Duration(i))
		fmt.Fprintf(orders, "c%d,%s,purchase,30\n", 3*i, at.Format(time.RFC3339))
	}
	v.upload(test+"/events", orders.String()).shows(ok)
	v.post(test+"/close", nil).shows(ok)

	dates := "?from=" + period.Start.Format(time.DateOnly) + "&to=" + period.End.Format(time.DateOnly)
	v.get("/impact"+dates).shows(ok, "=Spring <b>", "Do not add these up", `/impact/figures\?from=`)
	v.get("/impact?from=2001-01-01&to=2001-02-01").shows(refused, "outside the holdout")
	figures := v.get("/impact/figures"+dates+"&margin_rate=35").shows(ok, "Extra profit", "35% of revenue, as stated")
	link := func(extension string) string {
		return html.UnescapeString(regexp.MustCompile(`/api/v1/impact\.` + extension + `[^"]*`).FindString(figures.text))
	}
	v.get(link("csv")).shows(ok, `(?m)^programme,,,profit,.*,USD,-?\d`, "35% of revenue",
		`(?m)^test,default,"?'=Spring <b>"?,own_profit,.*USD,,,,-?\d`)
	book, err := excelize.OpenReader(strings.NewReader(v.get(link("xlsx")).shows(ok).text))
	if err != nil {
		t.Fatal(err)
	}
	if rows, _ := book.GetRows("Impact"); len(rows) < 5 || len(rows[4]) != 8 || rows[4][0] != "Extra profit" {
		t.Errorf("the first sheet is %q", rows)
	}
	v.get("/api/v1/impact/findings"+dates).shows(ok, `"total":1`, `"profit_per_customer":\{"estimate"`)
	v.get("/api/v1/impact/findings?page=9223372036854775807").shows(ok, `"findings":\[\]`)
	v.get("/api/v1/impact?sends=default:many").shows(refused, "newsletter:13")
}

// BenchmarkImpact times the page, and its cached figures, with 300 closed tests in the period.
func BenchmarkImpact(b *testing.B) {
	v, ctx := newMarketer(b), b.Context()
	v.post("/impact/holdout", nil, "share", "10").shows(ok)
	first := v.experiment(v.register(400))
	v.server.Clock.Set(first.Plan.Period().End.Add(48 * time.Hour))
	for i := range 300 {
		plan := first.Plan.Clone()
		plan.Slot = fmt.Sprint("slot", i)
		draft, err := v.server.Drafts.Save(ctx, "", drafts.Draft{SegmentationID: first.SegmentationID, Plan: plan})
		if err == nil {
			_, err = v.server.Drafts.Register(ctx, draft.ID)
		}
		if err == nil {
			_, err = v.server.Results.Close(ctx, draft.ID, results.Closing{ConfirmComplete: true})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	v.moveTo(v.server.Now())
	for name, address := range map[string]string{"page": "/impact", "figures": "/impact/figures"} {
		b.Run(name, func(b *testing.B) {
			v := &visitor{b, v.server, v.client}
			v.get(address).shows(ok)
			for b.Loop() {
				v.get(address)
			}
		})
	}
}
