package targeting_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"seglift/base/problem"
	"seglift/cluster"
	"seglift/cluster/policy"
	"seglift/table"
	"seglift/targeting"

	"pgregory.net/rapid"
)

func TestAwkwardTestsAreLearntFromOrRefused(t *testing.T) {
	cells := map[string]func(*rand.Rand) float64{
		"bell":      (*rand.Rand).NormFloat64,
		"flag":      func(r *rand.Rand) float64 { return float64(r.IntN(2)) },
		"rare":      func(r *rand.Rand) float64 { return when(r.IntN(500) == 0, 7) },
		"zeros":     func(r *rand.Rand) float64 { return max(r.NormFloat64()-1, 0) },
		"huge":      func(r *rand.Rand) float64 { return math.Exp(40 * r.NormFloat64()) },
		"ticked":    func(r *rand.Rand) float64 { return []float64{1, math.NaN()}[r.IntN(2)] },
		"half full": func(r *rand.Rand) float64 { return []float64{r.Float64(), math.NaN()}[r.IntN(2)] },
	}
	rapid.Check(t, func(r *rapid.T) {
		random, size := rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0)), rapid.IntRange(300, 1200).Draw(r, "size")
		customers := &table.Table{Name: "customers", IDs: table.RowNumbers(size)}
		kinds := rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(cells))), 1, 3, rapid.ID).Draw(r, "columns")
		for _, kind := range kinds {
			column := table.NumberColumn(kind, make([]float64, size))
			for row := range size {
				column.Numbers[row] = cells[kind](random)
			}
			customers.Columns = append(customers.Columns, column)
		}
		rates := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 0.2, 0.5, 1}), 2, 10).Draw(r, "rates")
		test := &targeting.Test{Segments: []targeting.Segment{{Margin: margin}}, Segment: make([]int32, size)}
		for action := range rates {
			test.Actions = append(test.Actions, targeting.Action{Name: strconv.Itoa(action), Offer: action > 0})
			arm := targeting.Arm{Chance: 1, Cost: when(action > 0, 3*random.Float64()), OfferCost: when(action > 0, 39*random.Float64())}
			test.Segments[0].Arms = append(test.Segments[0].Arms, arm)
		}
		for row := range size {
			arm := random.IntN(len(rates))
			responds := customers.Columns[0].Numbers[row] > 0.5 == (arm%2 == 0)
			test.Arm, test.Converted = append(test.Arm, int8(arm)), append(test.Converted, random.Float64() < rates[arm]*(0.5+when(responds, 0.5)))
			test.Revenue = append(test.Revenue, when(test.Converted[row], math.Exp(3*random.NormFloat64())-0.1))
		}
		if rapid.Bool().Draw(r, "profit") {
			test.Segments[0].Margin, test.Segments[0].MarginRate = 0, 0.4
		}
		c := targeting.Config{
			Budget:      rapid.SampledFrom([]float64{0, 0.01, 500}).Draw(r, "budget"),
			MaxContacts: rapid.SampledFrom([]int{0, 1, 100}).Draw(r, "cap"),
		}

		s, err := targeting.Learn(t.Context(), customers, test, c)
		if err != nil {
			if problem.KindOf(err) == problem.Internal {
				r.Fatal(err)
			}
			return
		}
		var file bytes.Buffer
		if err := errors.Join(json.NewEncoder(io.Discard).Encode(s.Result), s.Model.Save(&file)); err != nil {
			r.Fatal(err)
		}
		if _, err := cluster.Load(&file); err != nil {
			r.Fatal(err)
		}
		contacts := 0
		for _, segment := range s.Result.Segments {
			if segment.Action != "0" {
				contacts += segment.Size
			}
			if segment.Size == 0 {
				r.Errorf("%s is empty", segment.Name)
			}
		}
		if s.Result.K > policy.MaxParts || c.MaxContacts > 0 && contacts > c.MaxContacts {
			r.Errorf("got %d segments and %d contacts", s.Result.K, contacts)
		}
	})
}
