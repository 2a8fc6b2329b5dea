package event

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"seglift/base/problem"
	"seglift/table/vocabulary"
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

// Between returns the rate from an event's currency to the plan's. An event that states none is in the plan's.
func (r Rates) Between(from, plans string) Rate {
	from = vocabulary.Currency(from)
	if from == "" || vocabulary.CanMean(from, plans) {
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
	return vocabulary.Currency(from), vocabulary.Currency(to)
}

// With returns the rates with one more, written as "JPY=0.0067", into the plan's currency. It replaces any for that pair.
func (r Rates) With(text, plans string) (Rates, error) {
	from, rate, err := vocabulary.ParseRate(text)
	if err != nil {
		return nil, err
	}
	pair := from + "/" + plans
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
	var faults []error
	given := map[string]bool{}
	for _, pair := range slices.Sorted(maps.Keys(r)) {
		from, to := splitPair(pair)
		_, unknown := currency.ParseISO(to)
		switch rate := r[pair]; {
		case from == "" || from == to || unknown != nil:
			faults = append(faults, problem.Fieldf("rates", "%.40q is not a pair of currencies; write the events' first, as in JPY/USD",
				pair))
		case !vocabulary.IsRate(rate):
			faults = append(faults, problem.Fieldf("rates", "%g cannot be the rate of %s; give what one %s is worth in %s",
				rate, pair, from, to))
		case given[unordered(pair)]:
			faults = append(faults, problem.Fieldf("rates", "%s and %s have two rates; keep one", from, to))
		}
		given[unordered(pair)] = true
	}
	return errors.Join(faults...)
}
