package targeting_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"seglift/table"
	"seglift/targeting"
)

func TestWhatCannotBeLearntFromIsRefusedByName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	sent := time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC)
	w := corner
	w.size = 10_000
	for words, value := range map[string]func(arm int8, converted bool) float64{
		`"later" gives the outcome away`:   func(_ int8, converted bool) float64 { return when(converted, 1+50*random.Float64()) },
		`"later" gives the outcome away.`:  func(_ int8, converted bool) float64 { return random.NormFloat64() + when(converted, 5) },
		`"later" gives the outcome away. `: func(_ int8, converted bool) float64 { return when(converted || random.IntN(5) == 0, 1) },
		`"later" differs between the arms`: func(arm int8, _ bool) float64 { return random.NormFloat64() + 0.15*float64(arm) },
		`"later" has dates after the send`: func(int8, bool) float64 { return float64(sent.AddDate(0, 0, 10-random.IntN(300)).Unix()) },
	} {
		customers, test := w.trial(1)
		column := table.NumberColumn("later", make([]float64, customers.Len()))
		for row := range column.Numbers {
			column.Numbers[row] = value(test.Arm[row], test.Converted[row])
		}
		if strings.Contains(words, "dates") {
			column.Kind, test.SentAt = table.Date, sent
		}
		customers.Columns = append(customers.Columns, column)
		_, err := targeting.Learn(t.Context(), customers, test, targeting.Config{})
		if !errors.Is(err, targeting.ErrLeakingFeature) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}

	small, lopsided := nobody, nobody
	small.size, lopsided.size, lopsided.shares = 1000, 10_000, []float64{1, 99}
	for words, w := range map[string]world{"needs at least 100": small, "the generic arm has": lopsided} {
		customers, test := w.trial(1)
		_, err := targeting.Learn(t.Context(), customers, test, targeting.Config{})
		if !errors.Is(err, targeting.ErrTooFewConversions) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}
