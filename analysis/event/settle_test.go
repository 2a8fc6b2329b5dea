package event_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"seglift/analysis/event"
)

// outcome is what one customer's events come to.
type outcome struct {
	Orders            int
	Revenue           float64
	First             int64 // the time of the first order
	Foreign, Unpriced bool
}

func settled(events []event.Event) []event.Entry {
	var batch event.Batch
	entries := make([]event.Entry, len(events))
	for i, e := range events {
		batch.Append(e)
		kind := map[string]event.EntryKind{event.Refund: event.Refunds, event.Cancellation: event.Cancels}[e.Name]
		entries[i] = batch.Entry(i, 0, kind, e.Time.Micros, event.Rates{"EUR/USD": 2}.Between(e.Currency, "USD"))
	}
	return event.Settle(entries, new(event.Dropped))
}

func outcomeOf(events []event.Event) (o outcome) {
	for _, e := range settled(events) {
		o.Revenue, o.Foreign = o.Revenue+e.Value, o.Foreign || e.Foreign()
		o.Unpriced = o.Unpriced || e.Unpriced()
		if e.Kind == event.Converts {
			o.Orders, o.First = o.Orders+1, min(cmp.Or(o.First, e.Micros), e.Micros)
		}
	}
	return o
}

// parse reads loads that are written as "route: event; event | route: event". The route is call, old, or file with the time of
// its newest order. An event is some of: a value, e1 or e=ID, o1, @time, refunded=N, a currency, and the words below.
func parse(text string) (events []event.Event) {
	number := func(text string) float64 {
		value, _ := strconv.ParseFloat(text, 64)
		return value
	}
	for load, written := range strings.Split(text, "|") {
		route, rows, _ := strings.Cut(strings.TrimSpace(written), ":")
		route, newest, _ := strings.Cut(route, "@")
		for row := range strings.SplitSeq(rows, ";") {
			e := event.Event{Customer: "a", Value: event.NoValue(), Time: event.Time{Micros: 1}, Load: int64(load)}
			e.Route, e.Newest = map[string]event.Route{"file": event.ViaFile, "old": event.ViaUnknown}[route], int64(number(newest)*1e6)
			for word := range strings.FieldsSeq(row) {
				switch {
				case word == event.Refund || word == event.Cancellation:
					e.Name = word
				case word == "total":
					e.Total = true
				case word == "unpriced":
					e.Unpriced = true
				case word == "cancelled" || word == "unpaid":
					e.Cancelled, e.Unpaid = true, word == "unpaid"
				case word == "JPY" || word == "EUR":
					e.Currency = word
				case word[0] == 'e':
					e.EventID = strings.TrimPrefix(word, "e=")
				case word[0] == 'o':
					e.OrderID = word
				case word[0] == '@':
					e.Time.Micros = int64(number(word[1:]))
				case word[0] == 'r':
					e.Refunded = number(strings.TrimPrefix(word, "refunded="))
				default:
					e.Value = number(word)
				}
			}
			events = append(events, e)
		}
	}
	return events
}

func TestSettle(t *testing.T) {
	one := func(revenue float64) outcome { return outcome{Orders: 1, Revenue: revenue, First: 1} }
	for _, c := range []struct {
		name, loads string
		want        outcome
	}{
		{"an event id is an order id", "call: e=o1 50 | file: o1 50", one(50)},
		{"also the other way round", "file: o1 50 | call: e=#o1 50", one(50)},
		{"and beside the order's lines", "call: e1 o1 20 | call: e2 o1 30 | call: e=o1 50", one(50)},
		{"a refund is no repeat of the order with its event id", "file: o1 50 | call: refund e=o1 20 @2", one(30)},
		{"a cancellation's own id cancels nothing", "file: o1 50 | call: cancellation e=o1", one(50)},
		{"a cancellation finds an order by its event id", "call: e=o1 50 | call: cancellation o1", outcome{}},
		{"a repeated event id", "call: e1 10 | call: e1 99 @2 | file: e1 77", one(10)},
		{"a repeat names the order", "call: e1 10 | call: e1 o1 10 | file: o1 10", one(10)},

		{"lines in separate calls", "call: e1 o1 10 | call: e2 o1 10 @2 | call: e3 o1 5", one(25)},
		{"and sent again", "call: e1 o1 10 | call: e1 o1 10; e2 o1 5 | call: e2 o1 5", one(15)},
		{"calls that carry the total", "call: e1 o1 30 total | call: e2 o1 35 total", one(30)},
		{"a total among lines", "call: e1 o1 10 | call: e2 o1 30 total | call: e3 o1 15", one(30)},
		{"a retry with no event id", "call: o1 10; o1 5 | call: o1 10; o1 5", one(15)},
		{"lines by call, and the order by file", "call: e1 o1 10 | file: o1 15 | call: e2 o1 5", one(15)},
		{"a file without amounts", "file: e1 o1 | call: e1 o1 10 | call: e2 o1 5", one(15)},

		{"a corrected export", "file@9: o1 5000 | file@9: o1 50", one(50)},
		{"with its refunds", "file@9: o1 5000 refunded=1000; o1 -500 @2 | file@9: o1 50 refunded=10; o1 -5 @2", one(40)},
		{"an older export, loaded later", "file@9: o1 50 | file@8: o1 70", one(50)},
		{"an older export corrects a call", "call: e1 o1 70 | file@1: o1 50", one(50)},
		{"the first time stands", "call: e1 o1 70 | file: o1 50 @7", one(50)},
		{"a newer export keeps a refund", "file@8: o1 50 refunded=20 | file@9: o1 60", one(40)},
		{"and a cancellation", "file@8: o1 50 cancelled | file@9: o1 50", outcome{}},
		{"an older export can cancel", "file@9: o1 50 | file@8: o1 50 cancelled", outcome{}},
		{"a failed payment that is made later", "file@8: o1 50 unpaid | file@9: o1 50", one(50)},
		{"a pending payment that fails", "file@8: o1 50 | file@9: o1 50 unpaid", outcome{}},

		{"a refund above the order", "call: e1 o1 22.5 total | call: refund e2 o1 27.5 total", one(0)},
		{"one refund at two times", "call: o1 30; refund e2 o1 10 @2 | file: refund e2 o1 10 @3", one(20)},
		{"refunds that add up to more", "file: o1 30; o1 -20 @2; o1 -20 @3", one(0)},
		{"a refunded amount above the order", "file: o1 30 refunded=36", one(0)},
		{"a refund of an order with no value", "call: o1 | call: refund o1 5 @2", one(0)},
		{"a refund of an order that is not known", "call: refund o1 5", outcome{Revenue: -5}},
		{"a refunded amount on every line", "file: o1 20 refunded=10; o1 30 refunded=10", one(40)},
		{"each line's own refunded amount", "file: o1 20 refunded=10; o1 30 refunded=5; o1 5", one(40)},
		{"each line refunded in full", "file: o1 20 refunded=20; o1 20 refunded=20", one(0)},
		{"a refund of products without prices", "call: o1 30 | call: refund e2 o1 unpriced @2", outcome{1, 30, 1, false, true}},
		{"sent again with its total", "call: o1 30 | call: refund e2 o1 unpriced @2 | call: refund e2 o1 10 @3", one(20)},
		{"or told by an export", "call: o1 30 | call: refund e2 o1 unpriced @2 | file: o1 30 refunded=10", one(20)},
		{"an exchange for less", "file: o1 10; o1 -30", outcome{Revenue: -20}},

		{"version 1: the first load stands", "old: e1 o1 10 | old: e2 o1 99 | call: e3 o1 77 total", one(10)},
		{"until a file corrects it", "old: o1 5000 | file: o1 50", one(50)},

		{"a rate", "file: o1 10 refunded=1 EUR", one(18)},
		{"no rate", "file: o1 7500 JPY; o2 50", outcome{Orders: 2, Revenue: 50, First: 1, Foreign: true}},
		{"a converted export", "file: o1 7500 JPY | file: o1 50", one(50)},
	} {
		if got := outcomeOf(parse(c.loads)); got != c.want {
			t.Errorf("%s: %q gives %+v, want %+v", c.name, c.loads, got, c.want)
		}
	}
}

// messyLoads crowds few ids, times and values, so that every kind of repeat occurs.
func messyLoads(t *rapid.T, orderIDs ...string) []string {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }
	loads := make([]string, rapid.IntRange(1, 5).Draw(t, "loads"))
	for i := range loads {
		route, remarks := pick("call", "old", "file@1", "file@2"), []string{"", "", "", "total", "JPY"}
		if route[0] == 'f' {
			remarks = append(remarks, "refunded=8", "cancelled", "unpaid")
		}
		rows := make([]string, rapid.IntRange(1, 4).Draw(t, "rows"))
		for row := range rows {
			rows[row] = strings.Join([]string{
				pick("", "", "", "refund", "cancellation"), pick("", "e1", "e2", "e=o1"), pick(orderIDs...), pick("10", "30", "-4", "0", ""),
				pick("@1", "@2"), pick(remarks...),
			}, " ")
		}
		loads[i] = route + ":" + strings.Join(rows, ";")
	}
	return loads
}

func TestTheOrderOfEntriesDoesNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := parse(strings.Join(messyLoads(t, "", "o1", "o2"), "|"))
		want, got := settled(events), settled(rapid.Permutation(events).Draw(t, "shuffled"))
		if !slices.Equal(want, got) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestTheLastLoadCanBeSentTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		loads := messyLoads(t, "", "o1", "o2")
		once := strings.Join(loads, "|")
		want, got := outcomeOf(parse(once)), outcomeOf(parse(once+"|"+loads[len(loads)-1]))
		if got != want {
			t.Fatalf("%q: got %+v, want %+v", once, got, want)
		}
	})
}

func TestAnOrderNeverCountsForLessThanNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		loads := strings.Join(messyLoads(t, "o1"), "|")
		if got := outcomeOf(parse(loads)); got.Orders > 1 || got.Orders == 1 && got.Revenue < 0 {
			t.Fatalf("%q gives %+v", loads, got)
		}
	})
}

// True orders are told by any mix of routes, in any order, and must come to their true sum.
func TestEveryRouteGivesTheTruth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var loads []string
		orders, revenue := rapid.IntRange(1, 4).Draw(t, "orders"), 0
		for order := range orders {
			first, second := rapid.IntRange(1, 3).Draw(t, "line"), rapid.IntRange(1, 3).Draw(t, "line")
			routes := []string{
				"call: e=o%[1]d %[4]d",
				"call: e%[1]da o%[1]d %[2]d | call: e%[1]db o%[1]d %[3]d",
				"call: o%[1]d %[2]d; o%[1]d %[3]d",
				"call: e%[1]dc o%[1]d %[4]d total | call: e%[1]dd o%[1]d %[4]d total",
				"file@5: o%[1]d %[2]d; o%[1]d %[3]d",
				"file@6: o%[1]d %[4]d total; o%[1]d %[4]d total",
				"file@4: o%[1]d %[4]d00 | file@7: o%[1]d %[4]d",
			}
			for _, route := range rapid.SliceOfN(rapid.SampledFrom(routes), 1, 4).Draw(t, "routes") {
				loads = append(loads, strings.Split(fmt.Sprintf(route, order, first, second, first+second), "|")...)
			}
			revenue += first + second
		}
		text := strings.Join(rapid.Permutation(loads).Draw(t, "loads"), "|")
		if got := outcomeOf(parse(text)); got.Orders != orders || got.Revenue != float64(revenue) {
			t.Fatalf("%q gives %+v, want %d orders for %d", text, got, orders, revenue)
		}
	})
}

func TestRates(t *testing.T) {
	rates, err := event.Rates{"USD/JPY": 100, "usd/eur": 0.5}.With("jpy=0.0067", "USD")
	if err != nil {
		t.Fatal(err)
	}
	for from, want := range map[string]event.Rate{"": 1, "usd": 1, "ＵＳＤ.": 1, "$": 1, "JPY": 0.0067, "€": 2, "GBP": event.NoRate, "¥": event.NoRate} {
		if got := rates.Between(from, "USD"); got != want {
			t.Errorf("%q: got %v, want %v", from, got, want)
		}
	}
	if got := rates.Between("JPY", "EUR"); got != event.NoRate {
		t.Errorf("a rate into dollars gave euros at %v", got)
	}
	for _, bad := range []event.Rates{{"JPY": 1}, {"USD/USD": 2}, {"JPY/USD": 0}, {"JPY/USD": math.NaN()}, {"JPY/USD": 1, "USD/JPY": 1}} {
		if (event.Mapping{Rates: bad}).Validate() == nil {
			t.Errorf("%v was taken", bad)
		}
	}
}
