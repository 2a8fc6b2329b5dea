package orders_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"seglift/table"
	"seglift/table/orders"
	"seglift/table/tablefile"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(content string) *tablefile.File {
	return must(tablefile.OpenReader(strings.NewReader(content), "orders.csv", tablefile.Options{}))
}

func read(content string, m orders.Columns) (*orders.Log, error) {
	f := open(content)
	defer f.Close()
	return orders.Read(context.Background(), f, m)
}

func march(day int) time.Time { return time.Date(2026, 3, day, 0, 0, 0, 0, time.UTC) }

func rows(t *table.Table) string {
	var csv strings.Builder
	must(0, t.WriteCSV(&csv))
	_, rows, _ := strings.Cut(csv.String(), "\n")
	return strings.TrimSpace(rows)
}

const lineItems = `Invoice,Customer ID,InvoiceDate,Quantity,Price
1,17850.0,2026-03-01 10:00,2,1.10
2,,2026-03-01 11:00,1,99
1,17850.0,2026-03-01 10:01,1,0.10
3,17850,2026-03-08 10:00,1,20
C4,17850,2026-03-09 10:00,-1,5
C5,12,2026-03-09 10:00,-1,7
6,17850,2026-03-11 00:00,1,1000
`

func ExampleLog_Features() {
	file, _ := tablefile.OpenReader(strings.NewReader(lineItems), "orders.csv", tablefile.Options{})
	defer file.Close()
	log, _ := orders.Read(context.Background(), file, orders.Columns{})
	customers := log.Features(time.Date(2026, 3, 11, 0, 0, 0, 0, time.UTC), nil)
	_ = customers.WriteCSV(os.Stdout)
	fmt.Println(customers.Report)
	// Output:
	// customer_id,recency_days,orders,spend,average_order,tenure_days
	// 17850,2,2,17.3,8.65,9
	// orders.csv: 7 rows read, 4 used; set aside: 1 with no customer id, 1 not before the as-of date, 1 returned by customers with no order
}

const shopify = `Name,Email,Financial Status,Accepts Marketing,Total,Created at,Lineitem price,Cancelled at,Refunded Amount,Id
#1,Ann@example.com,partially_refunded,no,30.00,2026-03-01 22:00:00 -0400,10.00,,5.00,61
#1,Ann@example.com,,,,2026-03-01 22:00:00 -0400,20.00,,,
#2,ann@example.com,pending,yes,7.00,2026-03-05 09:00:00 -0400,7.00,,0.00,62
#3,bob@example.com,refunded,no,50.00,2026-03-05 09:00:00 -0400,25.00,2026-03-06 09:00:00 -0400,50.00,63
#3,bob@example.com,,,,2026-03-05 09:00:00 -0400,25.00,,,
#4,,paid,no,9.00,2026-03-05 09:00:00 -0400,9.00,,0.00,64
#5,cy@example.com,paid,no,1.00,2026-03-09 09:00:00 -0400,1.00,,0.00,65
`

const (
	stripe = `id,Created date (UTC),Amount,Amount Refunded,Currency,Converted Amount,Converted Amount Refunded,Converted Currency,Status,Customer ID
ch_1,2026-03-10,7500,1500,jpy,50.00,10.00,usd,Paid,cus_1
ch_2,2026-03-10,20.00,0,usd,20.00,0,usd,Mystery,cus_1
ch_3,2026-03-10,900,0,jpy,,,,requires_action,cus_1
ch_4,2026-03-10,9,0,eur,,,,requires_confirmation,cus_1
ch_5,2026-03-10,9,0,usd,9,0,usd,Blocked,cus_1
`
	twoCurrencies = "customer_id,date,amount,currency\na,2026-03-10,7500,JPY\na,2026-03-10,5,USD\n"
	refundedLines = "order_id,customer_id,date,line_total,refunded_amount\n"
	equalRefunds  = refundedLines + "1,a,2026-03-10,25,25\n1,a,2026-03-10,25,25\n"
	ones          = "id,customer_id,date,value\n1,a,2026-03-10,1\n2,a,2026-03-10,1\n"
	names         = "Order #,Date,Customer,Net Sales\n1,2026-03-10,John Smith,5\n"
)

// An order's lines are not next to each other.
var repeatedAmounts = "order_id,customer_id,date,amount\n" + strings.Repeat("1,a,2026-03-10,10\n2,a,2026-03-10,20\n3,a,2026-03-10,30\n", 3)

func TestFeatures(t *testing.T) {
	for name, c := range map[string]struct {
		log           string
		mapping       orders.Columns
		want, warning string
	}{
		"Shopify": {log: shopify, want: "ann@example.com,5,2,32,16,8,yes\ncy@example.com,1,1,1,1,1,no"},
		"mapped": {
			log: "Who,When,Paid\na,2026-03-10,5\na,2026-03-10,5\n", mapping: orders.Columns{ID: "who", Time: "when", Value: "paid"},
			want: "a,1,2,10,5,1",
		},
		"a date and a time apart":  {log: "customer_id,Date,Time,total\na,2026-03-09,18:00,5\n", want: "a,1,1,5,5,1"},
		"a bare id is the order's": {log: "id,email,date,total\n1,a@x.io,2026-03-10,5\n1,a@x.io,2026-03-10,6\n", want: "a@x.io,1,1,11,11,1"},
		"a later refund under the order's id": {
			log: "order_id,customer_id,date,amount\n1,a,2026-03-01,5\n1,a,2026-03-02,-2\n1,a,2026-03-12,-3\n", want: "a,10,1,3,3,10",
		},
		"order ids reused": {
			log: "order_id,customer_id,date,amount\n1,a,2026-03-10,1\n1,b,2026-03-10,2\n1,b,2026-03-10,3\n", want: "a,1,1,1,1,1\nb,1,1,5,5,1",
		},
		"statuses": {
			log: "order_id,customer_id,date,amount,status,type\n1,a,2026-03-10,1,Canceled,\n2,a,2026-03-10,2,Refunded,\n" +
				"3,a,2026-03-10,4,cancelled,\n3,a,2026-03-10,8,Pending,\n4,a,2026-03-10,3,,Refund\n",
			want: "a,1,2,5,2.5,1",
		},
		"a status for the order and one for its payment": {
			log:  "customer_id,date,amount,state,Financial Status\na,2026-03-10,1,Canceled by customer,paid\na,2026-03-10,2,open,void\na,2026-03-10,4,open,refunded\na,2026-03-10,8,open,paid\n",
			want: "a,1,2,8,4,1",
		},
		"ways to say that it was not cancelled": {
			log:  "customer_id,date,amount,Cancel Date\na,2026-03-10,1,2026-03-11\na,2026-03-10,2,0000-00-00 00:00:00\na,2026-03-10,4,nein\na,2026-03-10,8,ja\n",
			want: "a,1,2,6,3,1",
		},
		"a return that only its quantity shows": {log: "customer_id,date,qty,amount\na,2026-03-09,2,10\na,2026-03-10,-1,5\n", want: "a,2,1,5,5,2"},
		"totals on every line": {
			log: "order_id,customer_id,date,Order Total\n1,a,2026-03-10,9\n1,a,2026-03-10,9\n", want: "a,1,1,9,9,1", warning: "repeated_totals",
		},
		"totals with a gap and a correction": {
			log: "order_id,customer_id,date,Order Total\n" + strings.Repeat("1,a,2026-03-10,9\n", 3) +
				"2,a,2026-03-10,\n2,a,2026-03-10,\n3,b,2026-03-10,5\n3,b,2026-03-10,4\n",
			want: "a,1,2,9,4.5,1\nb,1,1,5,5,1", warning: "repeated_totalsmissing_amounts",
		},
		"Shopify's exports joined, with an order in both": {
			log: shopify + strings.Replace(shopify, ",5.00,", ",7.00,", 1), want: "ann@example.com,5,2,30,15,8,yes\ncy@example.com,1,1,1,1,1,no", warning: "repeated_totals",
		},
		"a refund both as a row and as a status": {
			log: "order_id,customer_id,date,amount,status\n1,a,2026-03-10,-5,refunded\n1,a,2026-03-09,5,refunded\n2,a,2026-03-09,8,paid\n" +
				"3,a,2026-03-09,2,cancelled\n3,a,2026-03-10,-2,\n",
			want: "a,2,2,8,4,2",
		},
		"totals that only the prices give away": {
			log:  "order_id,customer_id,date,price,Total\n1,a,2026-03-10,1,9\n1,a,2026-03-10,3.5,9\n",
			want: "a,1,1,9,9,1", warning: "repeated_totals",
		},
		"equal lines": {log: "order_id,customer_id,date,price,Total\n" + strings.Repeat("1,a,2026-03-10,2,2\n", 4), want: "a,1,1,8,8,1"},
		"a few equal lines": {
			log: "order_id,customer_id,date,Total\n" + strings.Repeat("1,a,2026-03-10,2\n", 2), want: "a,1,1,4,4,1", warning: "equal_lines",
		},
		"amounts said to be the order's": {log: repeatedAmounts, mapping: orders.Columns{Amounts: orders.PerOrder}, want: "a,1,3,60,20,1"},
		"amounts said to be the lines'":  {log: repeatedAmounts, mapping: orders.Columns{Amounts: orders.PerLine}, want: "a,1,3,180,60,1"},
		"items with no order id": {
			log:  "customer_id,date,item,amount\na,2026-03-10,hat,1\na,2026-03-09,cup,2\na,2026-03-10,pen,4\na,2026-03-10,ink,8\n",
			want: "a,1,2,15,7.5,2", warning: "no_order_ids",
		},
		"Stripe": {log: stripe, want: "cus_1,1,2,60,30,1", warning: "unknown_statuses"},
		"Stripe's converted amount, by name": {
			log: stripe, mapping: orders.Columns{Value: "Converted Amount"}, want: "cus_1,1,2,60,30,1", warning: "unknown_statuses",
		},
		"a column in dollars": {
			log:  "customer_id,date,amount,currency,amount_usd,refunded_amount\na,2026-03-10,7500,JPY,50,1500\na,2026-03-10,9,EUR,10,\n",
			want: "a,1,2,50,25,1",
		},
		"a rate":               {log: twoCurrencies, mapping: orders.Columns{Rates: "jpy=0.01"}, want: "a,1,2,80,40,1"},
		"names said to be ids": {log: names, mapping: orders.Columns{ID: "Customer"}, want: "John Smith,1,1,5,5,1"},
		"a status that is not the order's": {
			log: "customer_id,date,amount,status\na,2026-03-10,5,expired\n", mapping: orders.Columns{Status: orders.None}, want: "a,1,1,5,5,1",
		},
		"a state in an address": {log: "customer_id,date,amount,State\na,2026-03-10,5,Ohio\n", want: "a,1,1,5,5,1"},
		"every column by name": {
			log: "Who,When,Sum,Stage,Back,Off,Key,What\na,2026-03-10,9,paid,2,,1,sale\na,2026-03-10,9,paid,2,,1,sale\n" +
				"a,2026-03-10,5,void,,,2,sale\na,2026-03-10,5,paid,,yes,3,sale\na,2026-03-10,5,,,,4,quote\n",
			mapping: orders.Columns{ID: "Who", Time: "When", Value: "Sum", Status: "Stage", Refunded: "Back", Cancelled: "Off", EventID: "Key", Event: "What"},
			want:    "a,1,1,7,7,1",
		},
		"a guest who has an account": {
			log: "customer_id,email,date,amount\n,A@x.io,2026-03-10,1\n7,a@x.io,2026-03-09,2\n,new@x.io,2026-03-10,4\n" +
				"8,both@x.io,2026-03-10,8\n9,both@x.io,2026-03-10,16\n,both@x.io,2026-03-10,32\n",
			want: "7,1,2,3,1.5,2\n8,1,1,8,8,1\n9,1,1,16,16,1",
		},
		"a refunded amount on every line": {
			log:  refundedLines + "1,a,2026-03-10,20,10\n2,a,2026-03-10,8,0\n1,a,2026-03-10,30,10\n1,a,2026-03-10,5,10\n",
			want: "a,1,2,53,26.5,1",
		},
		"each line's own refunded amount": {
			log:  refundedLines + "1,a,2026-03-10,20,10\n1,a,2026-03-10,30,0\n2,a,2026-03-10,8,8\n2,a,2026-03-10,8,8\n",
			want: "a,1,2,40,20,1",
		},
		"one of two equal lines refunded":   {log: equalRefunds, mapping: orders.Columns{Refunds: orders.PerOrder}, want: "a,1,1,25,25,1"},
		"both of them refunded":             {log: equalRefunds, mapping: orders.Columns{Refunds: orders.PerLine}, want: "a,1,1,0,0,1"},
		"amounts of 1 that are vouched for": {log: ones, mapping: orders.Columns{Value: "value"}, want: "a,1,2,2,1,1"},
		"refunds above their order": {
			log:  "order_id,customer_id,date,amount,refunded_amount\n1,a,2026-03-09,5,\n1,a,2026-03-10,-4,\n1,a,2026-03-10,-4,\n2,a,2026-03-09,8,9\n",
			want: "a,2,2,0,0,2",
		},
		"a refund under both headers": {
			log: "customer_id,date,event,amount,refund_amount\na,2026-03-10,purchase,9,\na,2026-03-10,refund,2,2\n", want: "a,1,1,7,7,1",
		},
		"Squarespace": {
			log:  "Order ID,Email,Financial Status,Total,Created at,Lineitem quantity\n1,a@x.io,PAID,9,2026-03-10,1\n1,a@x.io,,,,2\n",
			want: "a@x.io,1,1,9,9,1",
		},
		"Klaviyo's metrics": {log: "Email,Metric,Date,Value\na@x.io,Placed Order,2026-03-09,5\na@x.io,Opened Email,2026-03-10,\n", want: "a@x.io,2,1,5,5,2"},
		"a payment that was never made": {
			log: "customer_id,date,Amount (EUR),status\na,2026-03-10,5,Paid\na,2026-03-10,7,requires_payment_method\n", want: "a,1,1,5,5,1",
		},
		"no amount":  {log: "customer_id,date,amount\na,2026-03-10,\na,2026-03-10,4\n", want: "a,1,2,4,2,1", warning: "missing_amounts"},
		"no amounts": {log: "customer_id,date\na,2026-03-10\n", want: "a,1,1,1", warning: "no_amounts"},
		"clicks among the orders": {
			log: "user_id,event_time,event_type,price\na,2026-03-10,view,9\na,2026-03-09,purchase,5\na,2026-03-10,Refund,2\nb,2026-03-10,cart,9\n", want: "a,2,1,3,3,2",
		},
		"abbreviated headers": {log: "cust_id,tran_date,BillNo,total_amt\na,2026-03-10,1,2\na,2026-03-10,1,3\n", want: "a,1,1,5,5,1"},
		"a customer id for each order": {
			log: "customer_id,customer_unique_id,order_purchase_timestamp,payment_value\nx,a,2026-03-10,2\ny,a,2026-03-10,4\n", want: "a,1,2,6,3,1",
		},
		"WooCommerce": {
			log:  "Order Number,Order Date,Email (Billing),Order Refund Amount,Order Total Amount\n1,2026-03-10,a@x.io,2,9\n1,2026-03-10,a@x.io,2,9\n",
			want: "a@x.io,1,1,7,7,1", warning: "repeated_totals",
		},
		"guests share an id": {log: "customer_id,date,total\n1,2026-03-10,1\n" + strings.Repeat("0,2026-03-10,1\n", 20), want: "1,1,1,1,1,1"},
		"guests have a dash": {log: "customer_id,date,total\n1,2026-03-10,1\n" + strings.Repeat("-,2026-03-10,1\n", 20), want: "1,1,1,1,1,1"},
		"customer 0 is no guest": {
			log: "customer_id,date,total\n" + strings.Repeat("0,2026-03-10,1\n1,2026-03-10,1\n", 20), want: "0,1,20,20,1,1\n1,1,20,20,1,1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			log := must(read(c.log, c.mapping))
			for _, log := range []*orders.Log{log, must(orders.FromTable(log.Table()))} {
				customers, warning := log.Features(march(11), nil), ""
				for _, w := range customers.Report.Warnings {
					warning += w.Code
				}
				if got := rows(customers); got != c.want || warning != c.warning {
					t.Errorf("got %q with warning %q, want %q with %q", got, warning, c.want, c.warning)
				}
			}
		})
	}
}

// The log is long enough for several blocks, buckets and runs of output.
func TestALongLogAgreesWithPlainSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var log, want strings.Builder
	var customers []int
	spend, ordered := map[int]int{}, map[int]map[int]bool{}
	log.WriteString("order_id,customer_id,date,amount\n")
	for range 200_000 {
		customer, order, amount := 1+random.IntN(90_000), random.IntN(4), 1+random.IntN(99)
		fmt.Fprintf(&log, "%d,%d,2026-03-10,%d\n", order, customer, amount)
		if ordered[customer] == nil {
			customers, ordered[customer] = append(customers, customer), map[int]bool{}
		}
		spend[customer], ordered[customer][order] = spend[customer]+amount, true
	}
	for _, c := range customers {
		fmt.Fprintf(&want, "%d,1,%d,%d,%v,1\n", c, len(ordered[c]), spend[c], math.Round(1e4*float64(spend[c])/float64(len(ordered[c])))/1e4)
	}
	got := must(read(log.String(), orders.Columns{})).Features(march(11), nil)
	if rows(got)+"\n" != want.String() || got.Report.Used != 200_000 {
		t.Errorf("got %v and %.200q, want %.200q", got.Report, rows(got), want.String())
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		log     string
		mapping orders.Columns
		want    string
	}{
		{log: "customer_id,date,event\na,2026-03-10,view\n", want: `no purchases in its column "event"`},
		{log: "buyer,date\na,2026-03-10\n", want: "choose one of these"},
		{log: "customer_id,amount\na,1\n", want: `no column "timestamp"`},
		{log: "customer_id,date,amount\n", want: "no rows"},
		{log: "customer_id,date,amount\n,2026-03-10,1\n", want: "no customer id"},
		{log: "customer_id,date,amount\na,,1\n", want: `line 2, column "date": the cell is blank`},
		{log: "customer_id,date,amount\na,2026-03-10,ten\n", want: `line 2, column "amount": "ten" is not a number`},
		{log: lineItems, mapping: orders.Columns{Value: "Price", Quantity: "Quantity"}, want: "only one of the two"},
		{log: repeatedAmounts, want: `the same "amount" on all lines of an order; say what the amounts are`},
		{log: repeatedAmounts, mapping: orders.Columns{Amounts: "both"}, want: "choose line or order"},
		{log: "order_id,customer_id,date,order_total\n1,a,2026-03-10,1\n2,a,2026-03-10,2\n1,a,2026-03-10,3\n", want: "different values"},
		{log: equalRefunds, want: "say what the refunds are"},
		{log: refundedLines + "1,a,2026-03-10,9,2\n1,a,2026-03-10,8,2\n2,a,2026-03-10,9,3\n2,a,2026-03-10,8,1\n", want: "say what the refunds are"},
		{log: equalRefunds, mapping: orders.Columns{Refunds: "both"}, want: "choose line or order"},
		{log: ones, want: "could be sends"},
		{log: "customer_id,sent_at,value\na,2026-03-10,5\nb,2026-03-10,5\n", want: "could be sends"},
		{log: names, want: "people's names"},
		{log: twoCurrencies, want: `"JPY" (1 row) and "USD" (1 row), which cannot be added up`},
		{log: twoCurrencies, mapping: orders.Columns{Rates: "JPY=0"}, want: "write the rate as"},
		{log: "customer_id,date,amount\na,2026-03-10,1e200\n", want: `line 2, column "amount": "1e200" is too large`},
		{log: "customer_id,date,amount\na,2026-03-10,4006381333931\n", want: "may be a barcode"},
		{log: "customer_id,date,amount\na,2026-03-10,50\na,2026-03-10,96385074\na,2026-03-10,20\n", want: "line 3: the amount 96385074"},
	} {
		if _, err := read(c.log, c.mapping); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.log, err, c.want)
		}
	}
}

func TestRepeatedAmountsAreFoundInALongShuffledLog(t *testing.T) {
	var log strings.Builder
	log.WriteString("order_id,customer_id,date,amount\n")
	for _, line := range rand.New(rand.NewPCG(1, 2)).Perm(90_000) {
		fmt.Fprintf(&log, "%d,c%d,2026-03-10,%d\n", line/3, line/6, 1+line/3%97)
	}
	if _, err := read(log.String(), orders.Columns{}); err == nil || !strings.Contains(err.Error(), "say what the amounts are") {
		t.Errorf("got %v", err)
	}
}

func TestTheHourChangesNoFeature(t *testing.T) {
	log := must(read("customer_id,date\na,2026-03-09 08:00\nb,2026-03-09 18:00\nc,2026-03-11 01:00\n", orders.Columns{}))
	for _, hour := range []time.Duration{2, 12, 23} {
		if got := rows(log.Features(march(11).Add(hour*time.Hour), nil)); got != "a,1,1,1\nb,1,1,1\nc,0,1,0" {
			t.Errorf("at %d: %q", hour, got)
		}
	}
}

func TestAHeaderThatSaysUTCOverridesTheZone(t *testing.T) {
	const payments = "id,Created date (UTC),Amount,Customer ID\nch_1,2026-03-10 23:30:00,5,cus_1\n"
	f := must(tablefile.OpenReader(strings.NewReader(payments), "payments.csv", tablefile.Options{TimeZone: "America/New_York"}))
	defer f.Close()
	got := must(orders.Read(t.Context(), f, orders.Columns{})).Entries[0].Micros
	if want := march(11).Add(-30 * time.Minute).UnixMicro(); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDaysFollowTheClocks(t *testing.T) {
	f := must(tablefile.OpenReader(strings.NewReader("customer_id,date\na,2026-03-01\n"), "orders.csv", tablefile.Options{TimeZone: "America/New_York"}))
	defer f.Close()
	if got := rows(must(orders.Read(t.Context(), f, orders.Columns{})).Features(march(11).Add(4*time.Hour), nil)); got != "a,10,1,10" {
		t.Errorf("got %q", got)
	}
}

func TestAnOrderTotalThatChangesIsTheLines(t *testing.T) {
	f := open("order_id,customer_id,date,order_total\n1,a,2026-03-10,9\n1,a,2026-03-10,4\n")
	defer f.Close()
	if must(orders.Recognise(f, orders.Columns{})).HasOrderTotals() {
		t.Error("one of the lines would be dropped")
	}
}

func TestASignAndItsCodeAreOneCurrency(t *testing.T) {
	for other, refused := range map[string]bool{"USD": false, "EUR": true} {
		_, err := read("customer_id,date,amount,currency\na,2026-03-01,5,$\na,2026-03-02,5,"+other, orders.Columns{})
		if (err != nil) != refused {
			t.Errorf("$ beside %s: got %v", other, err)
		}
	}
}

func TestIsLog(t *testing.T) {
	for content, want := range map[string]bool{
		shopify: true, lineItems: true, "email,Order Date,total\n": true,
		"id,email,created_at,total\n": false, "customer_id,orders,last_order_date,amount\n": false,
	} {
		f := open(content)
		if orders.IsLog(f) != want {
			t.Errorf("IsLog(%q) is not %v", content, want)
		}
		must(0, f.Close())
	}
}

func TestAudience(t *testing.T) {
	log := must(read(shopify, orders.Columns{}))
	f := open("Customer ID,Email,Accepts Email Marketing\n7,new@example.com,yes\n8,ANN@example.com,yes\n9,cy@example.com,yes\n9,cy@example.com,no\n")
	defer f.Close()
	audience, report, err := log.ReadAudience(t.Context(), f)
	if want := "orders.csv: 4 rows read, 2 used; set aside: 1 repeated, 1 not subscribed"; err != nil || report.String() != want {
		t.Fatalf("got %v, %v", report, err)
	}
	if got, want := rows(log.Features(march(11), audience)), "new@example.com,,0,0,,,yes\nann@example.com,5,2,32,16,8,no"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A day that the send falls in belongs to the test's window, so none of it may reach the covariates.
func TestActivity(t *testing.T) {
	log := must(read("customer_id,date,amount,status\na,2026-03-02,1,\na,2026-03-09,2,\nb,2026-03-05,-4,\nc,2026-03-05,8,voided\nd,2026-03-01,9,\n", orders.Columns{}))
	converted, spend := log.Activity(table.StringsOf("a", "b", "c", "d"), march(2).Add(9*time.Hour), march(9).Add(9*time.Hour))
	if !cmp.Equal(converted, []bool{true, false, false, false}) || !cmp.Equal(spend, []float64{1, -4, 0, 0}) {
		t.Errorf("got %v, %v", converted, spend)
	}
}

func BenchmarkFeatures(b *testing.B) {
	const lines = 1_000_000
	var content strings.Builder
	content.WriteString("order_id,customer_id,timestamp,quantity,price\n")
	for i := range lines {
		order := i / 3
		fmt.Fprintf(&content, "o%d,c%d,2026-02-%02dT09:00:00Z,%d,%d.99\n", order, order*7919%100_000, 1+order%28, 1+i%3, i%90)
	}
	f := open(content.String())
	defer f.Close()
	b.SetBytes(int64(content.Len()))
	for b.Loop() {
		must(orders.Read(b.Context(), f, orders.Columns{})).Features(march(1), nil)
	}
}
