package analysis_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/design"
)

func byBestBet(p *design.Plan) { p.Rule = design.BestBet }

func TestOneSegmentsBetIsItsOwnEstimate(t *testing.T) {
	s := readoutOf(planOf(t, 1, func(p *design.Plan) { p.OfferCost = 20 }), split{880, 10000, 400, 10000}).Segments[0]
	near(t, "expected profit", &s.Bets[0].Profit, s.Profit.Estimate, 1e-12)
	each := (0.088*0.912 + 0.04*0.96) / 2 / 10000
	near(t, "chance", &s.Bets[0].ChanceBest, distuv.UnitNormal.CDF(s.Profit.Estimate/math.Sqrt((20*20+40*40)*each)), 1e-12)

	money := analyzeFixture(t, "profit")
	for _, s := range money.Segments {
		if gap := math.Abs(s.Bets[0].Profit - money.Pooled.Profit.Estimate); gap > math.Abs(s.Profit.Estimate-money.Pooled.Profit.Estimate)+0.1 {
			t.Errorf("%s earns %g and all earn %g, but the bet expects %g", s.Name, s.Profit.Estimate,
				money.Pooled.Profit.Estimate, s.Bets[0].Profit)
		}
	}
}

func TestASmallSegmentBorrowsFromThoseThatAreAlike(t *testing.T) {
	win, unlucky := split{600, 10000, 400, 10000}, split{20, 500, 21, 500}
	r := readoutOf(planOf(t, 4, byBestBet), win, win, win, unlucky)
	wantVerdicts(t, r, "roll_out roll_out roll_out inconclusive roll_out")
	wantActions(t, r, design.Tailored, design.Tailored, design.Tailored, design.Tailored)
	if small := r.Segments[3]; small.Proven != design.Generic || len(r.Decision.Winners) != 3 {
		t.Errorf("a bet was taken for proof: %s, %v", small.Proven, r.Decision.Winners)
	}
	wantActions(t, readoutOf(planOf(t, 4), win, win, win, unlucky), design.Tailored, design.Tailored, design.Tailored, design.Generic)

	unlike := readoutOf(planOf(t, 4, byBestBet), win, win, win, split{3000, 100000, 4000, 100000})
	wantActions(t, unlike, design.Tailored, design.Tailored, design.Tailored, design.Generic)
}

func TestNoBetOnHarmOrOnBrokenData(t *testing.T) {
	r := analyzeCounts(t, planOf(t, 2, withOffers(design.Generic), byBestBet), countsHeader+
		"s1,generic,10000,400,9\ns1,shipping,10000,520,9\ns1,gift,10000,1100,90\n"+
		"s2,generic,10000,400,9\ns2,shipping,7000,3000,9\ns2,gift,10000,400,9\n")
	wantActions(t, r, "shipping", design.Generic)
	shipping, gift := r.Segments[0].Bets[0], r.Segments[0].Bets[1]
	near(t, "shipping's profit, which an invalid segment must not sway", &shipping.Profit, 0.012*40-0.3, 1e-12)
	if !gift.Barred || gift.ChanceBest != 0 || gift.Profit < shipping.Profit || r.Segments[1].Bets != nil {
		t.Errorf("the gift is %+v, and the invalid segment has %v", gift, r.Segments[1].Bets)
	}
	if bets := readoutOf(planOf(t, 1), split{0, 1000, 0, 1000}).Segments[0].Bets; bets != nil {
		t.Errorf("with no orders at all: %v", bets)
	}
}

// Regret is the profit forgone for each 1,000 customers, summed over six kinds of test.
func TestTheBestBetBeatsTheSimpleRules(t *testing.T) {
	const trials, breakEven = 500, 0.0075
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(size int, rate float64) int {
		return int(distuv.Binomial{N: float64(size), P: max(rate, 0.001), Src: random}.Rand())
	}
	regret := map[string]float64{}
	for _, kind := range []struct {
		segments, size     int
		base, mean, spread float64
	}{
		{4, 2000, 0.05, 0.0075, 0.01}, {8, 1500, 0.04, 0.012, 0.002}, {8, 1500, 0.04, 0.003, 0.002},
		{6, 4000, 0.03, 0.0075, 0.005}, {12, 800, 0.06, 0.009, 0.004}, {3, 10000, 0.02, 0.008, 0.008},
	} {
		p := planOf(t, kind.segments)
		for range trials {
			lifts, splits := make([]float64, kind.segments), make([]split, kind.segments)
			for i := range lifts {
				lifts[i] = kind.mean + kind.spread*random.NormFloat64()
				splits[i] = split{draw(kind.size, kind.base+lifts[i]), kind.size, draw(kind.size, kind.base), kind.size}
			}
			r := readoutOf(p, splits...)
			for i, s := range r.Segments {
				gain := 40_000 * (lifts[i] - breakEven) / float64(kind.segments*trials)
				for rule, tailors := range map[string]bool{
					"bet": s.BestBet == design.Tailored, "verdict": s.Verdict == design.RollOut,
					"own lift": *s.Lift > breakEven, "pooled lift": *r.Pooled.Lift > breakEven,
				} {
					if tailors != (gain > 0) {
						regret[rule] += math.Abs(gain)
					}
				}
			}
		}
	}
	t.Log(regret)
	if regret["bet"] > 0.85*min(regret["own lift"], regret["pooled lift"]) {
		t.Error(regret)
	}
}

// stored returns a readout as a file of it reads back.
func stored(r *analysis.Readout) (again *analysis.Readout) {
	if err := json.Unmarshal(must(json.Marshal(r)), &again); err != nil {
		panic(err)
	}
	return again
}

func aMonthBefore(p *design.Plan) { p.SendAt = p.SendAt.AddDate(0, -1, 0) }

func TestAnEarlierTestSharpensTheBetAndNotTheVerdict(t *testing.T) {
	const counts = countsHeader + "s1,tailored,9000,%d,0\ns1,generic,9000,180,0\ns1,holdout,2000,30,0\n"
	p, earlier := planOf(t, 1, withHoldout), analyzeCounts(t, planOf(t, 1, withHoldout, aMonthBefore), fmt.Sprintf(counts, 272))
	alone, conditions := analyzeCounts(t, p, fmt.Sprintf(counts, 268)), longPast
	if err := conditions.BuildOn(p.Protocol(), stored(earlier)); err != nil {
		t.Fatal(err)
	}
	summary := summaryOf(p, split{268, 9000, 180, 9000})
	*summary.Cell(0, 0, holdoutArm) = estimate.Cell{Assigned: 2000, Converted: 30}
	together := must(analysis.NewReadout(p.Protocol(), summary, conditions))
	before, after := alone.Segments[0], together.Segments[0]
	near(t, "expected profit", &after.Bets[0].Profit, 40*90.0/9000-0.3, 1e-4)
	near(t, "what the earlier test says of silence", &conditions.BuildsOn[0].Effects[1].Lift, 0.015-0.02, 1e-15)
	if after.Bets[0].ChanceBest < before.Bets[0].ChanceBest+0.05 || *after.Low != *before.Low || after.Verdict != before.Verdict {
		t.Errorf("%+v became %+v", before.Bets, after.Bets)
	}
	if again := must(analysis.NewReadout(p.Protocol(), summary, stored(together).Conditions)); !reflect.DeepEqual(again.Segments,
		together.Segments) {
		t.Error("a stored readout's conditions do not give its bets again")
	}
}

func TestEarlierTestsThatSayNothingAreRefused(t *testing.T) {
	sound := split{300, 10000, 200, 10000}
	earlier := func(change func(*design.Plan)) *analysis.Readout {
		return readoutOf(planOf(t, 1, aMonthBefore, change), sound)
	}
	for want, readout := range map[string]*analysis.Readout{
		"is not a readout":      {},
		"failed a health check": readoutOf(planOf(t, 1, aMonthBefore), split{300, 10000, 200, 8000}),
		"not before this test":  readoutOf(planOf(t, 1), sound),
		"is given twice":        earlier(func(*design.Plan) {}),
		`from "signup" events`:  earlier(func(p *design.Plan) { p.Event = "signup" }),
		"has no segment":        earlier(func(p *design.Plan) { p.Name, p.Segments[0].Name = "other", "other" }),
	} {
		p, conditions := planOf(t, 1).Protocol(), longPast
		if err := conditions.BuildOn(p, earlier(func(*design.Plan) {})); err != nil {
			t.Fatal(err)
		}
		if err := conditions.BuildOn(p, readout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// The first method chooses no actions, so the difference between the two is what the bets add.
func BenchmarkReadoutOf100SegmentsAnd8Variants(b *testing.B) {
	p := planOf(b, 100, func(p *design.Plan) {
		p.Arms = design.Shares{Generic: 1, Holdout: 1}
		for i := range design.MaxVariants {
			p.Variants = append(p.Variants, design.Offer{Name: design.Action(fmt.Sprint("v", i))})
			p.Arms.Set(p.Variants[i].Name, 1)
		}
	}).Protocol()
	summary, random := estimate.NewSummary(p), rand.New(rand.NewPCG(1, 2))
	for segment := range p.Segments {
		for _, arm := range p.ArmsInUse() {
			cell := summary.Cell(segment, 0, arm)
			cell.Assigned, cell.Converted, cell.Guardrails[0] = 5000, 200+random.IntN(100), 10+random.IntN(5)
		}
	}
	for name, method := range map[string]design.Method{"verdicts": design.FirstMethod, "verdicts and bets": design.LatestMethod} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(analysis.NewReadout(p.WithMethod(method), summary, longPast))
			}
		})
	}
}
