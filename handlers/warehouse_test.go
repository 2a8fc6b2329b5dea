//go:build services

package handlers_test

import (
	"context"
	"database/sql"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/cluster"
	"seglift/design"
	"seglift/handlers/handlerstest"
	"seglift/internal/auth"
	"seglift/internal/events"
	"seglift/internal/results"
	"seglift/storage/storagetest"
)

// TestWarehouseJourney goes from naming a source to measuring a roll-out again, with no event uploaded.
func TestWarehouseJourney(t *testing.T) {
	address := storagetest.Postgres(t)
	t.Setenv("SEGLIFT_WAREHOUSE_SHOP", address)
	shop, server := storagetest.SQL(t, address), handlerstest.New(t)
	send := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	server.Clock.Set(send.Add(-time.Hour))
	key := server.Key(t, auth.AdminScope)

	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	call := func(status int, method, path, body string, headers ...string) string {
		t.Helper()
		got := ask(t, http.DefaultClient, method, server.URL+"/api/v1"+path, body,
			append([]string{"Authorization", "Bearer " + key, "Content-Type", "application/json"}, headers...)...)
		if got.status != status || strings.Contains(got.body, "postgres://") {
			t.Fatalf("%s %s: %d %s", method, path, got.status, got.body)
		}
		return got.body
	}
	idOf := func(body string) string {
		var created struct{ ID string }
		check(json.Unmarshal([]byte(body), &created))
		return created.ID
	}
	converted := func(body string) int {
		var readout analysis.Readout
		check(json.Unmarshal([]byte(body), &readout))
		return *readout.Segments[0].Arms[design.Tailored].Converted
	}

	_, err := shop.ExecContext(t.Context(), "CREATE TABLE my_orders (customer_id BIGINT, occurred_at TIMESTAMPTZ, total NUMERIC, order_id TEXT)")
	check(err)
	const source = `{"name": "Shop", "variable": "SEGLIFT_WAREHOUSE_SHOP", "customers_query": "SELECT i AS customer_id, 'all' AS segment FROM generate_series(1, 2000) i",
		"events_query": "SELECT customer_id, occurred_at AS timestamp, total AS value, order_id FROM my_orders"}`
	call(422, "POST", "/sources", strings.Replace(source, "my_orders", "no_orders", 1))
	sourceID := idOf(call(200, "POST", "/sources", source))
	call(422, "POST", "/sources", source)
	call(200, "PUT", "/sources/"+sourceID, source)

	segmentation := server.Segment(t, idOf(call(200, "POST", "/sources/"+sourceID+"/datasets", "")), cluster.Config{SegmentColumn: "segment"})
	call(200, "POST", "/segmentations/"+segmentation.ID+"/freeze", "")
	experiment := "/experiments/" + idOf(call(200, "POST", "/experiments", `{"segmentation_id": "`+segmentation.ID+`", "plan": {"name": "spring",
		"send_at": "2026-03-02T09:00:00Z", "window": "14d", "margin": 40, "extra_cost": 0.3, "segments": [{"name": "all", "baseline": 0.1, "expected_lift": 0.2}]}}`))
	count := `{"source_id": "` + sourceID + `"}`
	call(409, "POST", experiment+"/warehouse", count)
	call(200, "POST", experiment+"/register", "")

	// Everyone who is sent the tailored campaign orders.
	assignments, err := csv.NewReader(strings.NewReader(call(200, "GET", experiment+"/assignments.csv", ""))).ReadAll()
	check(err)
	var buyers []string
	for _, row := range assignments {
		if row[2] == "tailored" {
			buyers = append(buyers, row[0])
		}
	}
	order := func(day string, buyers []string) {
		_, err := shop.ExecContext(t.Context(), fmt.Sprintf("INSERT INTO my_orders SELECT id, '%s 12:00+00', 25, id || '%[1]s' FROM unnest(ARRAY[%s]) id", day, strings.Join(buyers, ",")))
		check(err)
	}
	awaitCount := func(want string) {
		t.Helper()
		status := `"running"`
		for ; strings.Contains(status, `"running"`); status = call(200, "GET", experiment+"/warehouse", "") {
			time.Sleep(10 * time.Millisecond)
		}
		if !strings.Contains(status, want) {
			t.Fatalf("got %s, want %s", status, want)
		}
	}
	refusedClosing := func(want string) {
		t.Helper()
		if refusal := call(409, "POST", experiment+"/close", "{}"); !strings.Contains(refusal, want) {
			t.Fatalf("got %s, want %s", refusal, want)
		}
	}
	order("2026-03-03", buyers[1:])
	order("2062-03-03", buyers[:1]) // a mistyped year does not make the log complete
	server.Clock.Set(send.Add(13 * 24 * time.Hour))
	call(202, "POST", experiment+"/warehouse", count)
	awaitCount(`"match_rate":1`)
	server.Clock.Set(send.AddDate(0, 0, 15))
	refusedClosing("before the window ended")

	// The request is answered while the warehouse is still at work.
	lockOrders := func() *sql.Tx {
		tx, err := shop.BeginTx(t.Context(), nil)
		check(err)
		_, err = tx.ExecContext(t.Context(), "LOCK my_orders")
		check(err)
		return tx
	}
	busy := lockOrders()
	call(202, "POST", experiment+"/warehouse", count)
	refusedClosing("being counted")
	check(busy.Rollback())
	awaitCount(`"ready"`)
	refusedClosing("From Wed 4 Mar 2026 to Mon 16 Mar 2026 nobody converted")

	t.Setenv("SEGLIFT_WAREHOUSE_SHOP", address+"&dbname=absent")
	call(202, "POST", experiment+"/warehouse", count)
	awaitCount("refused the connection")
	t.Setenv("SEGLIFT_WAREHOUSE_SHOP", address)
	call(204, "DELETE", experiment+"/warehouse", "")
	if n := converted(call(200, "GET", experiment+"/readout", "")); n != 0 {
		t.Errorf("%d converted by the empty event log", n)
	}

	// The printed SQL, run by hand, serves as well as the source.
	for day := 4; day <= 15; day++ {
		order(fmt.Sprintf("2026-03-%02d", day), buyers[1:300])
	}
	var result string
	check(shop.QueryRowContext(t.Context(), `SELECT 'customer_id,email,event,campaign,unconverted,order_day,' ||
		'events_before,valued_before,value_before,events_1,valued_1,value_1,' ||
		'order_lines,repeated_lines,equal_orders,changing_orders,first_at,last_at,result_rows,stamp' ||
		string_agg(chr(10) || btrim(r::text, '()'), '') FROM (`+call(200, "GET", experiment+"/warehouse.sql", "")+") r").Scan(&result))
	call(200, "POST", experiment+"/warehouse/result", "--x\r\nContent-Disposition: form-data; name=file; filename=result.csv\r\n\r\n"+result+"\r\n--x--\r\n",
		"Content-Type", "multipart/form-data; boundary=x")
	if n := converted(call(200, "POST", experiment+"/close", "{}")); n != 899 {
		t.Errorf("%d converted by the imported result", n)
	}

	// A late order, counted from the page, makes a revision.
	order("2026-03-04", buyers[:1])
	marketer := server.Browser(t, auth.Marketer)
	ask(t, marketer, "POST", server.URL+experiment+"/warehouse", url.Values{"source": {sourceID}}.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	awaitCount(`"ready"`)
	page := ask(t, marketer, "GET", server.URL+experiment+"/warehouse", "")
	if !strings.Contains(page.body, "Outcomes come from the warehouse Shop") || converted(call(200, "GET", experiment+"/readout?revision=2", "")) != 900 {
		t.Errorf("%d: %s", page.status, page.body)
	}
	if page := ask(t, marketer, "GET", server.URL+"/warehouses", ""); !strings.Contains(page.body, "Load customers") || strings.Contains(page.body, "SEGLIFT_WAREHOUSE") {
		t.Errorf("a marketer sees %s", page.body)
	}
	if page := ask(t, server.Browser(t, auth.Admin), "GET", server.URL+"/warehouses/"+sourceID, ""); !strings.Contains(page.body, "FROM my_orders") {
		t.Errorf("an admin sees %s", page.body)
	}

	call(200, "POST", experiment+"/rollout", "{}")
	call(200, "PUT", "/sources/"+sourceID, strings.Replace(source, `"Shop"`, `"Renamed"`, 1))
	periodEnd := time.Date(2026, 4, 11, 0, 0, 0, 0, time.UTC)
	period := experiment + "/rollout/readout?from=2026-04-01&to=2026-04-11"
	server.Clock.Set(periodEnd.Add(-time.Minute))
	call(200, "GET", period, "")
	order("2026-04-10", buyers[:100])
	server.Clock.Set(periodEnd)

	// Measuring again finishes although its caller has gone, and takes no answer from inside the period.
	busy = lockOrders()
	caller, leave := context.WithCancel(t.Context())
	finished := make(chan error, 1)
	go func() {
		_, err := server.Results.Remeasure(caller, path.Base(experiment), results.Remeasurement{From: "2026-04-01", To: "2026-04-11"})
		finished <- err
	}()
	for asked := false; !asked && len(finished) == 0; time.Sleep(10 * time.Millisecond) {
		check(shop.QueryRowContext(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE relation = 'my_orders'::regclass AND NOT granted)").Scan(&asked))
	}
	leave()
	check(busy.Rollback())
	check(<-finished)

	// Nine in ten of each hundred buyers are sent the tailored campaign.
	wantHundreds := func(when, query string, want int) {
		t.Helper()
		if n := converted(call(200, "GET", period+query, "")); n <= 100*want-70 || n > 100*want {
			t.Errorf("%s: %d converted of %d buyers", when, n, 100*want)
		}
	}
	order("2026-04-10", buyers[100:200])
	wantHundreds("repeated at once", "", 1)
	server.Clock.Set(periodEnd.Add(6 * time.Minute))
	wantHundreds("repeated later", "", 2)
	order("2026-04-10", buyers[200:300])
	wantHundreds("once the orders are said to be in", "&confirm_complete=true", 3)

	call(204, "DELETE", "/sources/"+sourceID, "")
	var listed struct{ Sources []events.Source }
	if check(json.Unmarshal([]byte(call(200, "GET", "/sources", "")), &listed)); len(listed.Sources) != 0 {
		t.Errorf("left: %v", listed.Sources)
	}
}
