//go:build services

package warehouse

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/event/eventfile"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/table/orders"
	"seglift/table/orders/refund"
	"seglift/table/tablefile"
)

const variable = VariablePrefix + "TEST"

func connect(tb testing.TB, engine string) *Connection {
	tb.Helper()
	address := os.Getenv("SEGLIFT_TEST_" + engine + "_URL")
	if address == "" {
		tb.Fatalf("set SEGLIFT_TEST_%s_URL, or run make test-services", engine)
	}
	tb.Setenv(variable, address)
	c := must(Open(variable))
	tb.Cleanup(func() { c.Close() })
	return c
}

func onEachEngine(t *testing.T, test func(*testing.T, *Connection)) {
	for _, engine := range []string{"POSTGRES", "TRINO"} {
		t.Run(engine, func(t *testing.T) { test(t, connect(t, engine)) })
	}
}

// createTable keeps a query's rows until the test ends, and returns the table's name.
func createTable(tb testing.TB, c *Connection, query string) string {
	name := "test_" + strings.ToLower(rand.Text())
	must(c.db.ExecContext(tb.Context(), "CREATE TABLE "+name+" AS "+query))
	tb.Cleanup(func() { must(c.db.ExecContext(context.WithoutCancel(tb.Context()), "DROP TABLE "+name)) })
	return name
}

func enrolmentOf(p *design.Protocol, ids *table.Strings) *outcome.Enrolment {
	customers := randomize.Customers{IDs: ids, Labels: make([]int32, ids.Len()), Names: []string{"s1", "s2"}}
	for row := range customers.Labels {
		customers.Labels[row] = int32(row % 2)
	}
	return outcome.NewEnrolment(p, customers, must(randomize.Split(context.Background(), p, customers, "seed")))
}

var logColumns = []string{
	"customer_id", "timestamp", "event", "value", "event_id", "order_id", "refunded", "cancelled", "campaign", "experiment_id",
	"currency", "email", "order_total",
}

// messyLog crowds few customers, times and ids, so that every kind of repeat occurs many times over.
func messyLog(p *design.Protocol, customers int, layout string, seed uint64) (rows [][]string) {
	random := mathrand.New(mathrand.NewPCG(seed, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	edges := []time.Time{p.PrePeriod().Start, p.WindowOf(0).Start, p.WindowOf(0).End, p.Period().End}
	totals := strconv.FormatBool(seed%3 == 1)
	for customer := range customers + 10 {
		var moments []time.Time
		for range 2 {
			moments = append(moments, edges[random.IntN(len(edges))].Add([]time.Duration{0, -time.Second, 30 * time.Hour, -30 * time.Hour,
				900 * time.Hour}[random.IntN(5)]))
		}
		for range random.IntN(9) {
			id, email := fmt.Sprintf(pick("c%d@x.com", " C%d@X.com"), customer), ""
			if customer%5 == 0 { // these go by an id that the test does not know, or by none
				id, email = []string{"", fmt.Sprint("shop-", customer)}[customer%2], id
			}
			rows = append(rows, []string{
				id, moments[random.IntN(2)].Format(layout),
				pick("", "purchase", "Order_Completed", "Customer's Order", "Payment", "Order Refunded", "Order Cancelled", "Unsubscribed",
					"page_view", "purchase", "sent", "Email Delivered"),
				pick("10.25", "10.25", "30", "-4.5", "0", ""), pick("", "", "e1", "e2", "o1"), pick("", "", "o1", "#o1", "o2"),
				pick("0", "0", "3", "3", "30"),
				strconv.FormatBool(random.IntN(15) == 0), pick("", "s1", "generic", "cmp_1", "weekly"), pick("", "exp_1", "exp_1", "exp_2"),
				pick("", "", "USD", "usd", "eur", "JPY"), email, totals,
			})
		}
	}
	return rows
}

func valuesOf(rows [][]string, timeType string) string {
	var tuples []string
	for _, row := range rows {
		tuples = append(tuples, "("+standard.Literals(row)+")")
	}
	return fmt.Sprintf(`SELECT a AS customer_id, CAST(b AS %s) AS "timestamp", NULLIF(c, '') AS event, CAST(NULLIF(d, '') AS DECIMAL(9, 2)) AS value,
		e AS event_id, NULLIF(f, '') AS order_id, CAST(g AS INTEGER) AS refunded, h = 'true' AS cancelled, i AS campaign, j AS experiment_id,
		k AS currency, l AS email, m = 'true' AS order_total
		FROM (VALUES %s) AS v (a, b, c, d, e, f, g, h, i, j, k, l, m)`, timeType, strings.Join(tuples, ", "))
}

func fromFile(t *testing.T, test Test, enrolment *outcome.Enrolment, rows [][]string, columns []string) *outcome.Outcomes {
	totals := slices.Contains(columns, "order_total") && rows[0][len(logColumns)-1] == "true"
	lines := []string{strings.NewReplacer("refunded", "refunded_amount", "order_total", "unused").Replace(strings.Join(columns, ","))}
	for _, row := range rows {
		var cells []string
		for _, column := range columns {
			cells = append(cells, row[slices.Index(logColumns, column)])
		}
		lines = append(lines, strings.Join(cells, ","))
	}
	collector := outcome.NewCollector(test.Protocol, enrolment, test.Rules)
	source := eventfile.Source{Columns: orders.Columns{Amounts: orders.PerLine, Refunds: orders.PerLine}}
	must(eventfile.Read(t.Context(), fileOf(t, strings.Join(lines, "\n")), source, func(read *event.Batch) error {
		var batch event.Batch
		for i := range read.Len() {
			e := read.At(i)
			e.Total, e.RefundBasis = totals, refund.Unstated // a query is asked nothing about its refunds
			batch.Append(e)
		}
		collector.Add(&batch)
		return nil
	}))
	return must(collector.Outcomes(t.Context()))
}

func TestReadoutEqualsTheOneFromAFile(t *testing.T) {
	const customers = 300
	ids := new(table.Strings)
	for i := range customers {
		ids.Append(fmt.Sprintf("c%d@x.com", i))
	}
	rules := outcome.Rules{Experiment: "exp_1", Mapping: event.Mapping{
		Events:    map[string]string{"Customer's Order": "purchase"},
		Campaigns: map[string]event.Campaign{"cmp_1": {Campaign: "s2", Experiment: "exp_1"}},
		Rates:     event.Rates{"EUR/USD": 2},
	}}
	without := func(names ...string) []string {
		return slices.DeleteFunc(slices.Clone(logColumns), func(name string) bool { return slices.Contains(names, name) })
	}
	onEachEngine(t, func(t *testing.T, c *Connection) {
		cases := []struct {
			timeType, layout, plan string
			columns                [][]string
			recurring              bool
		}{
			{"TIMESTAMP WITH TIME ZONE", "2006-01-02 15:04:05-07:00", "",
				[][]string{logColumns, without("order_id"), without("event_id"), logColumns[:2]}, false},
			{"TIMESTAMP", time.DateTime, "", [][]string{logColumns}, true},
			{"TIMESTAMP", time.DateTime, "waves: {count: 2}", [][]string{logColumns}, false},
			{"TIMESTAMP", time.DateTime, "guardrails: [refund, unsubscribe]", [][]string{logColumns}, false},
			{"DATE", time.DateOnly, "waves: {count: 2}", [][]string{logColumns}, false},
		}
		seeds := 40
		if !c.postgres { // each query takes Trino seconds
			seeds = len(cases)
		}
		for seed := range seeds {
			tc := cases[seed%len(cases)]
			test := Test{planOf("time_zone: America/New_York", tc.plan).Protocol(), rules, time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)}
			test.Rules.Recurring = tc.recurring
			enrolment, rows := enrolmentOf(test.Protocol, ids), messyLog(test.Protocol, customers, tc.layout, uint64(seed))
			name := createTable(t, c, valuesOf(rows, tc.timeType))
			for _, columns := range tc.columns {
				f, err := c.Totals(t.Context(), "shop", test, `SELECT "`+strings.Join(columns, `", "`)+`" FROM `+name+" -- all of it\n;")
				if err != nil {
					t.Fatal(err)
				}
				got, want := must(test.Outcomes(t.Context(), f, enrolment)), fromFile(t, test, enrolment, rows, columns)
				f.Close()
				read := func(o *outcome.Outcomes) *analysis.Readout {
					return must(analysis.Analyze(t.Context(), test.Protocol, enrolment, o, analysis.Conditions{Now: test.Protocol.Period().End}))
				}
				diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-9), cmpopts.IgnoreFields(outcome.Outcomes{}, "Log")) +
					cmp.Diff(read(want), read(got), cmpopts.EquateApprox(0, 1e-9), cmpopts.IgnoreFields(analysis.Readout{}, "Events", "Warnings"))
				diff += cmp.Diff(want.Log.Unvalued, got.Log.Unvalued) + cmp.Diff(want.Log.Days, got.Log.Days) +
					cmp.Diff(want.Log.Foreign > 0, got.Log.Foreign > 0) + cmp.Diff(want.Log.Currencies, got.Log.Currencies)
				if diff != "" || !got.Log.Latest.Equal(*want.Log.Latest) {
					t.Errorf("seed %d with %v, to %v against %v:\n%s", seed, columns, got.Log.Latest, want.Log.Latest, diff)
				}
			}
		}
	})
}

func TestExampleRunsOnceItsTableIsNamed(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *Connection) {
		name := createTable(t, c, "SELECT 7 AS customer_id, TIMESTAMP '2026-03-05 12:00:00' AS occurred_at, 30.5 AS total, 1001 AS order_id")
		test := Test{Protocol: planOf().Protocol()}
		f, err := c.download(t.Context(), "result", "",
			strings.Replace(must(test.SQL(ExampleEvents(event.Local, standard))), "my_orders", name, 1))
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		if o := must(test.Outcomes(t.Context(), f, oneCustomer("7"))); !o.Converted[0] || o.Revenue[0] != 30.5 {
			t.Errorf("%+v", o)
		}
	})
}

func TestDoubtfulAmountsAreQuestioned(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *Connection) {
		lines := createTable(t, c, `SELECT 7 AS customer_id, DATE '2026-03-05' AS "timestamp", 'o1' AS order_id
			FROM (VALUES (1), (2), (3), (4), (5), (6)) AS v (line)`)
		for columns, want := range map[string]string{
			"30 AS value":                                         "return TRUE AS order_total",
			"30 AS value, TRUE AS order_total":                    "[30] 0",
			"30 AS value, FALSE AS order_total":                   "[180] 0",
			"1E200 AS value, TRUE AS order_total":                 "may be a barcode",
			"30 AS value, TRUE AS order_total, 'JPY' AS currency": "[0] 1",
		} {
			test := Test{Protocol: planOf().Protocol()}
			f := must(c.Totals(t.Context(), "shop", test, "SELECT *, "+columns+" FROM "+lines))
			o, err := test.Outcomes(t.Context(), f, oneCustomer("7"))
			f.Close()
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(o.Revenue, o.Log.Foreign)
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s: got %s, want %s", columns, got, want)
			}
		}
	})
}

func TestCustomersKeepTheirTypes(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *Connection) {
		f, err := c.Customers(t.Context(), "shop", `SELECT * FROM (VALUES ('007', 1.250, DATE '2026-01-05', TRUE, '=a, "b"'), ('+15551234567', NULL, NULL, FALSE, NULL))
			AS v (customer_id, spend, joined, newsletter, plan)`)
		if err != nil {
			t.Fatal(err)
		}
		defer f.Close()
		customers := must(f.Read(t.Context(), tablefile.Want{}))
		got := []string{customers.IDs.At(0), customers.IDs.At(1)}
		for _, column := range customers.Columns {
			got = append(got, string(column.Kind)+" "+column.Text(0))
		}
		if diff := cmp.Diff([]string{"007", "+15551234567", "number 1.25", "date 2026-01-05", "flag yes", `text =a, "b"`}, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestBadQueriesAreRefused(t *testing.T) {
	onEachEngine(t, func(t *testing.T, c *Connection) {
		name := createTable(t, c, `SELECT 7 AS customer_id, DATE '2026-03-05' AS "timestamp"`)
		for query, says := range map[string]string{
			"SELECT * FROM nowhere":                               "nowhere",
			"DELETE FROM " + name:                                 "could not run it",
			"SELECT customer_id FROM " + name:                     "must return customer_id and timestamp",
			"SELECT *, 1 AS orderid FROM " + name:                 `returns a column "orderid"`,
			`SELECT 7 AS customer_id, 'monday' AS "timestamp"`:    "cast it to a timestamp",
			"SELECT *, 'a' || current_user AS value FROM " + name: "a…",
		} {
			_, err := c.Totals(t.Context(), "shop", Test{Protocol: planOf().Protocol()}, query)
			if problem.KindOf(err) != problem.Invalid || !strings.Contains(err.Error(), says) {
				t.Errorf("%s: %v", query, err)
			}
		}
	})
}

func TestPostgresIsOnlyRead(t *testing.T) {
	c := connect(t, "POSTGRES")
	name := createTable(t, c, "SELECT 7 AS customer_id")
	if _, err := c.Customers(t.Context(), "shop", "SELECT * FROM "+name+" FOR UPDATE"); err == nil ||
		!strings.Contains(err.Error(), "read-only") {
		t.Errorf("got %v", err)
	}
}

func TestWrongPasswordIsNotShown(t *testing.T) {
	connect(t, "POSTGRES")
	address := must(url.Parse(os.Getenv(variable)))
	address.User = url.UserPassword("nobody_known", "hunter2")
	t.Setenv(variable, address.String())
	c := must(Open(variable))
	defer c.Close()
	wantDiscreet(t, c.CheckCustomers(t.Context(), "SELECT 1"), "refused the connection")
}

// BenchmarkOutcomes counts a log that spans a year, for a test on a million of its two million customers.
// SEGLIFT_BENCH_EVENTS sets its size in millions.
func BenchmarkOutcomes(b *testing.B) {
	millions, err := strconv.Atoi(os.Getenv("SEGLIFT_BENCH_EVENTS"))
	if err != nil {
		millions = 1
	}
	events := int64(millions) * 1_000_000
	numbers := map[string]string{
		"POSTGRES": fmt.Sprintf("generate_series(0, %d::bigint) AS n (i)", events-1),
		"TRINO": fmt.Sprintf("(SELECT a * 10000 + b AS i FROM UNNEST(sequence(0, %d)) AS x (a) CROSS JOIN UNNEST(sequence(0, "+
			"9999)) AS y (b))", events/10000-1),
	}
	test := Test{Protocol: planOf().Protocol()}
	enrolment := enrolmentOf(test.Protocol, table.RowNumbers(1_000_000))
	for _, engine := range []string{"POSTGRES", "TRINO"} {
		b.Run(engine, func(b *testing.B) {
			c := connect(b, engine)
			name := createTable(b, c, fmt.Sprintf(`SELECT i * 7919 %% 1999993 AS customer_id, i AS event_id, CAST(i %% 90 + 10 AS DOUBLE PRECISION) AS value,
				TIMESTAMP '2025-04-01 00:00:00' + (i * 31536000 / %d) * INTERVAL '1' SECOND AS "timestamp" FROM %s`, events, numbers[engine]))
			for b.Loop() {
				f := must(c.Totals(b.Context(), "shop", test, "SELECT * FROM "+name))
				o := must(test.Outcomes(b.Context(), f, enrolment))
				must(analysis.Analyze(b.Context(), test.Protocol, enrolment, o, analysis.Conditions{Now: test.Protocol.Period().End}))
				f.Close()
			}
		})
	}
}
