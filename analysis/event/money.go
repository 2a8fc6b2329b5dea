package event

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/currency"

	"seglift/base/problem"
	"seglift/table/orders"
)

// Rates holds exchange rates by pair: "JPY/USD" at 0.0067 says that one yen is 0.0067 dollars.
// A rate names both currencies because one mapping serves plans in any currency.
type Rates map[string]float64

// Rate turns an amount into the plan's currency.
type Rate float64

const (
	// AtPar is the rate of the plan's own currency.
	AtPar Rate = 1
	// NoRate is that of a currency which cannot be converted.
	NoRate Rate = 0
)

// sharedSigns lists the currencies that are written with one sign. Under a plan in one of them, the sign means that one.
var sharedSigns = map[string][]string{
	"$":  {"USD", "CAD", "AUD", "NZD", "MXN", "SGD", "HKD", "TWD", "ARS", "CLP", "COP", "UYU"},
	"¥":  {"JPY", "CNY"},
	"KR": {"SEK", "NOK", "DKK", "ISK"},
}

// Between returns the rate from an event's currency to the plan's. An event that states none is in the plan's.
func (r Rates) Between(from, plans string) Rate {
	from = orders.Currency(from)
	if from == "" || from == plans || slices.Contains(sharedSigns[from], plans) {
		return AtPar
	}
	for pair, rate := range r {
		switch first, second := splitPair(pair); {
		case first == from && second == plans:
			return Rate(rate)
		case first == plans && second == from:
			return Rate(1 / rate)
		}
	}
	return NoRate
}

func splitPair(pair string) (from, to string) {
	from, to, _ = strings.Cut(pair, "/")
	return orders.Currency(from), orders.Currency(to)
}

// With returns the rates with one more, written as "JPY=0.0067", into the plan's currency. It replaces any for that pair.
func (r Rates) With(text, plans string) (Rates, error) {
	from, number, _ := strings.Cut(text, "=")
	rate, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return nil, problem.Fieldf("rate", "%.40q is not a currency and its worth in %s; write it as JPY=0.0067", text, plans)
	}
	pair := orders.Currency(from) + "/" + plans
	with := Rates{pair: rate}
	for other, rate := range r {
		if unordered(other) != unordered(pair) {
			with[other] = rate
		}
	}
	return with, with.validate()
}

// unordered is the same for a pair and for its inverse.
func unordered(pair string) string {
	from, to := splitPair(pair)
	return min(from, to) + "/" + max(from, to)
}

func (r Rates) validate() error {
	// No two currencies are further apart, and amounts times such a rate stay far from overflow.
	const widest = 1e9
	var faults []error
	given := map[string]bool{}
	for _, pair := range slices.Sorted(maps.Keys(r)) {
		from, to := splitPair(pair)
		_, unknown := currency.ParseISO(to)
		switch rate := r[pair]; {
		case from == "" || from == to || unknown != nil:
			faults = append(faults, problem.Fieldf("rates", "%.40q is not a pair of currencies; write the events' first, as in JPY/USD", pair))
		case math.IsNaN(rate) || rate < 1/widest || rate > widest:
			faults = append(faults, problem.Fieldf("rates", "%g cannot be the rate of %s; give what one %s is worth in %s", rate, pair, from, to))
		case given[unordered(pair)]:
			faults = append(faults, problem.Fieldf("rates", "%s and %s have two rates; keep one", from, to))
		}
		given[unordered(pair)] = true
	}
	return errors.Join(faults...)
}
