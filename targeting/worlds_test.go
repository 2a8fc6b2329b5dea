package targeting_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"seglift/cluster/segmentation"
	"seglift/table"
	"seglift/targeting"
)

// The economics of every made-up test.
const (
	margin    = 40
	extraCost = 0.3
)

// world is a made-up shop whose true response to each offer is known, so that a policy can be priced exactly.
type world struct {
	name      string
	customers func(random *rand.Rand) []float64 // draws one customer's features
	baseline  func(x []float64) float64
	lifts     []func(x []float64) float64 // by offer
	offerCost float64
	// By default, 40,000 customers are split evenly.
	size   int
	shares []float64
}

// bells returns features that are standard normal, and share a factor with the given loading.
func bells(count int, loading float64) func(*rand.Rand) []float64 {
	return func(random *rand.Rand) []float64 {
		x, factor := make([]float64, count), random.NormFloat64()
		for j := range x {
			x[j] = loading*factor + math.Sqrt(1-loading*loading)*random.NormFloat64()
		}
		return x
	}
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func usualBaseline(x []float64) float64 { return logistic(-3.1 + 0.5*x[0] - 0.3*x[1] + 0.2*x[2]) }

func when(holds bool, lift float64) float64 {
	if holds {
		return lift
	}
	return 0
}

// spread adds up the first features with uneven weights of both signs, to a variance of about 1.
func spread(x []float64, count int) (sum float64) {
	for j := range count {
		sum += math.Sin(1+2.4*float64(j)) * x[j]
	}
	return sum * math.Sqrt(2/float64(count))
}

func oneOffer(name string, customers func(*rand.Rand) []float64, lift func(x []float64) float64) world {
	return world{name: name, customers: customers, baseline: usualBaseline, lifts: []func([]float64) float64{lift}}
}

var (
	nobody    = oneOffer("nobody responds", bells(10, 0.4), func([]float64) float64 { return 0 })
	breakEven = oneOffer("everybody just breaks even", bells(10, 0.4), func([]float64) float64 { return extraCost / margin })
	corner    = oneOffer("a corner of two features", bells(10, 0.4), func(x []float64) float64 {
		return when(x[3] > 0.3 && x[4] < 0.6, 0.035)
	})
	dense  = oneOffer("a little of 20 features", bells(20, 0.3), func(x []float64) float64 { return 0.0075 + 0.016*spread(x, 20) })
	smooth = oneOffer("a hill and a wave", bells(10, 0.4), func(x []float64) float64 {
		return 0.035*math.Exp(-x[3]*x[3]-x[4]*x[4]/4) + 0.008*math.Sin(2*x[5]) - 0.005
	})
	saddle     = oneOffer("a product of two features", bells(10, 0), func(x []float64) float64 { return 0.0075 + 0.014*x[3]*x[4] })
	wideSparse = oneOffer("2 features of 200", bells(200, 0.3), func(x []float64) float64 { return 0.012*x[70] + when(x[150] > 0.3, 0.02) })
	wideFactor = oneOffer("a factor behind 70 features", bells(70, 0.4), func(x []float64) float64 {
		return 0.0075 + 0.025*floats.Sum(x)/70
	})
	rare = world{
		name: "one in a hundred converts", customers: bells(10, 0.4), size: 100_000, shares: []float64{15, 85},
		baseline: func(x []float64) float64 { return usualBaseline(x) / 7 },
		lifts:    []func([]float64) float64{func(x []float64) float64 { return usualBaseline(x) / 7 * (0.3 + when(x[5] > 0, 1.2)) }},
	}
	coupons = world{
		name: "three coupons", customers: bells(10, 0.4), baseline: usualBaseline, offerCost: 6, size: 80_000,
		lifts: []func([]float64) float64{
			func(x []float64) float64 { return 0.04 * logistic(2*x[3]) },
			func(x []float64) float64 { return when(x[4] < -0.5, 0.045) },
			func([]float64) float64 { return 0.008 },
		},
	}
)

func (w world) rate(x []float64, action int) float64 {
	rate := w.baseline(x)
	if action > 0 {
		rate += w.lifts[action-1](x)
	}
	return min(max(rate, 0.001), 0.99)
}

// profit is over the control.
func (w world) profit(x []float64, action int) float64 {
	return when(action > 0, w.rate(x, action)*(margin-w.offerCost)-w.rate(x, 0)*margin-extraCost)
}

func (w world) draw(size int, random *rand.Rand) ([][]float64, *table.Table) {
	rows := make([][]float64, size)
	for i := range rows {
		rows[i] = w.customers(random)
	}
	t := &table.Table{Name: "customers", IDs: table.RowNumbers(size)}
	for j := range rows[0] {
		values := make([]float64, size)
		for i, row := range rows {
			values[i] = row[j]
		}
		t.Columns = append(t.Columns, table.NumberColumn("x"+strconv.Itoa(j), values))
	}
	return rows, t
}

func (w world) actions() []targeting.Action {
	actions := []targeting.Action{{Name: "generic"}}
	for offer := range w.lifts {
		actions = append(actions, targeting.Action{Name: "offer" + strconv.Itoa(offer+1), Offer: true})
	}
	return actions
}

// trial returns the customers of a finished test, and the test.
func (w world) trial(seed uint64) (*table.Table, *targeting.Test) {
	random := rand.New(rand.NewPCG(seed, 1))
	rows, customers := w.draw(cmp.Or(w.size, 40_000), random)
	shares := w.shares
	if shares == nil {
		shares = slices.Repeat([]float64{1}, 1+len(w.lifts))
	}
	segment := targeting.Segment{Margin: margin}
	for action, share := range shares {
		arm := targeting.Arm{Chance: share, Cost: when(action > 0, extraCost), OfferCost: when(action > 0, w.offerCost)}
		segment.Arms = append(segment.Arms, arm)
	}
	test := &targeting.Test{Name: w.name, Currency: "USD", Actions: w.actions(), Segments: []targeting.Segment{segment}}
	test.Segment = make([]int32, len(rows))
	arms := distuv.NewCategorical(shares, random)
	for _, x := range rows {
		arm := int(arms.Rand())
		test.Arm, test.Converted = append(test.Arm, int8(arm)), append(test.Converted, random.Float64() < w.rate(x, arm))
	}
	return customers, test
}

// price is what some actions truly earn for each customer, over the control.
type price struct{ learnt, perfect, bestForAll float64 }

// price scores new customers with what was learnt.
func (w world) price(t testing.TB, s *segmentation.Segmentation) (p price) {
	t.Helper()
	rows, newcomers := w.draw(10_000, rand.New(rand.NewPCG(0, 2)))
	scores, err := s.Model.Score(t.Context(), newcomers, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	actions := w.actions()
	singles, profits := make([]float64, len(actions)), make([]float64, len(actions))
	for i, x := range rows {
		for action := range profits {
			profits[action] = w.profit(x, action) / float64(len(rows))
		}
		name := s.Result.Segments[scores.Labels[i]].Action
		p.learnt += profits[slices.IndexFunc(actions, func(a targeting.Action) bool { return a.Name == name })]
		p.perfect += slices.Max(profits)
		floats.Add(singles, profits)
	}
	p.bestForAll = slices.Max(singles)
	return p
}

func learn(t testing.TB, customers *table.Table, test *targeting.Test, c targeting.Config) *segmentation.Segmentation {
	t.Helper()
	s, err := targeting.Learn(t.Context(), customers, test, c)
	if err != nil {
		t.Fatal(err)
	}
	return s
}
