package learn_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/estimate"
	"seglift/analysis/outcome"
	"seglift/base/problem"
	"seglift/cluster/segmentation"
	"seglift/cluster/space"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
	"seglift/targeting"
	"seglift/targeting/learn"
)

const twoOffers = `
name: Spring
send_at: 2026-03-02T09:00:00Z
window: 14d
margin: 40
extra_cost: 0.6
variants: [{name: shipping, offer_cost: 4}, {name: gift, fixed_cost: 100}]
arms: {shipping: 1, gift: 1, generic: 1}
segments: [{name: all, baseline: 0.05, expected_lift: 0.02}]
`

const oneOffer = `
name: Spring
send_at: 2026-03-02T09:00:00Z
window: 14d
margin: 40
extra_cost: 0.6
offer_cost: 2
arms: {tailored: 1, generic: 1}
segments: [{name: all, baseline: 0.05, expected_lift: 0.02}]
`

var afterwards = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)

// finish runs a test in which the first variant works on app users and any second on those over 50.
func finish(t *testing.T, text string, now time.Time) (learn.Finished, *table.Table) {
	t.Helper()
	const size = 18_000
	plan, err := design.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	p, random := plan.Protocol(), rand.New(rand.NewPCG(1, 1))
	f := learn.Finished{Protocol: p, Outcomes: new(outcome.Outcomes)}
	f.Enrolment = &outcome.Enrolment{IDs: table.RowNumbers(size), Segments: make([]int32, size)}
	ages, channels, arms := make([]float64, size), make([]string, size), p.ArmsInUse()
	for row := range size {
		ages[row], channels[row] = float64(18+random.IntN(50)), []string{"app", "web", "store"}[random.IntN(3)]
		arm, rate := arms[row%len(arms)], 0.05
		if arm != p.Control && (arm == 0 && channels[row] == "app" || arm == 1 && ages[row] > 50) {
			rate += 0.1
		}
		f.Enrolment.Placements = append(f.Enrolment.Placements, randomize.Place(arm, 0))
		f.Outcomes.Converted = append(f.Outcomes.Converted, random.Float64() < rate)
	}
	f.Outcomes.Guardrails = make([][]bool, len(p.Guardrails))
	read(t, &f, now)
	columns := []*table.Column{table.NumberColumn("age", ages), table.TextColumn("channel", channels)}
	return f, &table.Table{Name: "customers.csv", IDs: f.Enrolment.IDs, Columns: columns}
}

func read(t *testing.T, f *learn.Finished, now time.Time) {
	t.Helper()
	summary, err := estimate.Summarize(t.Context(), f.Protocol, f.Enrolment, f.Outcomes)
	if err == nil {
		f.Readout, err = analysis.NewReadout(f.Protocol, summary, analysis.Conditions{Now: now})
	}
	if err != nil {
		t.Fatal(err)
	}
}

func from(t *testing.T, f learn.Finished, customers *table.Table) *segmentation.Segmentation {
	t.Helper()
	s, err := learn.From(t.Context(), f, customers, targeting.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTheDraftTestsEachOfferWhereItShouldPay(t *testing.T) {
	for _, text := range []string{oneOffer, twoOffers} {
		f, customers := finish(t, text, afterwards)
		r := from(t, f, customers).Result
		draft, err := learn.Confirm(f.Protocol, r, afterwards)
		if err != nil {
			t.Fatal(err)
		}
		if err := draft.Validate(); err != nil {
			t.Fatalf("%v in %s", err, draft.Canonical())
		}
		p := draft.Protocol()
		for _, s := range r.Segments {
			i := p.SegmentIndex(s.Name)
			if s.Action == "generic" {
				if !p.LeavesOut(s.Name) {
					t.Errorf("%s gets no offer, and yet is tested", s.Name)
				}
				continue
			}
			planned, variants := p.Segments[i], p.Segments[i].Variants()
			arm, before := planned.Arms[variants[0]], f.Protocol.Segments[0].Arms[f.Protocol.ArmNamed(design.Action(s.Action))]
			if len(variants) != 1 || arm.Name.String() != s.Action || arm.Costs.Offer != before.Costs.Offer || arm.Costs.Extra != 0.6 {
				t.Errorf("%s should get %s, and has %+v", s.Name, s.Action, planned.Arms)
			}
			if math.Abs(planned.Baseline-0.05) > 0.025 || arm.ExpectedLift < 0.05 || arm.ExpectedLift >= *s.ExpectedLift {
				t.Errorf("%s has a baseline of %v and a lift of %v, where %v is expected", s.Name, planned.Baseline, arm.ExpectedLift, *s.ExpectedLift)
			}
		}
	}
}

func TestThereIsNothingToConfirmWithoutAnOffer(t *testing.T) {
	f, customers := finish(t, strings.Replace(oneOffer, "extra_cost: 0.6", "extra_cost: 20", 1), afterwards)
	if _, err := learn.Confirm(f.Protocol, from(t, f, customers).Result, afterwards); problem.KindOf(err) != problem.Conflict {
		t.Errorf("got %v", err)
	}
}

func TestMoneyIsForOneSend(t *testing.T) {
	f, customers := finish(t, oneOffer, afterwards)
	once := from(t, f, customers).Result
	f, customers = finish(t, strings.Replace(oneOffer, "extra_cost: 0.6", "extra_cost: 0.3\nsends: 2", 1), afterwards)
	if twice := from(t, f, customers).Result; math.Abs(2*twice.Gain.Estimate-once.Gain.Estimate) > 1e-4 {
		t.Errorf("one send gains %v, and each of two that cost the same together %v", once.Gain, twice.Gain)
	}
}

func TestCustomersAreMatchedByID(t *testing.T) {
	f, customers := finish(t, oneOffer, afterwards)
	whole, rows := from(t, f, customers), space.AllRows(customers.Len())
	slices.Reverse(rows)
	if reversed := from(t, f, customers.Take(rows)); reversed.Result.Gain != whole.Result.Gain {
		t.Errorf("in another order the gain is %v, not %v", reversed.Result.Gain, whole.Result.Gain)
	}
	if r := from(t, f, customers.Take(rows[10:])).Result; r.Customers != len(rows)-10 || r.Warnings[0].Code != "unmatched_customers" {
		t.Errorf("without ten customers, got %d and %v", r.Customers, r.Warnings)
	}
	_, err := learn.From(t.Context(), f, customers.Take(rows[2000:]), targeting.Config{})
	if err == nil || !strings.Contains(err.Error(), "lacks 2,000") {
		t.Errorf("without 2,000 customers, got %v", err)
	}
}

func TestAnOpenOrInvalidTestIsRefused(t *testing.T) {
	open, customers := finish(t, oneOffer, time.Date(2026, 3, 5, 0, 0, 0, 0, time.UTC))
	lopsided, _ := finish(t, strings.Replace(oneOffer, "tailored: 1", "tailored: 2", 1), afterwards)
	for words, f := range map[string]learn.Finished{"still open": open, "sample ratio check failed": lopsided} {
		_, err := learn.From(t.Context(), f, customers, targeting.Config{})
		if problem.KindOf(err) != problem.Conflict || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestTheDraftOfAFlowTakesEntriesForAsLong(t *testing.T) {
	f, customers := finish(t, oneOffer+"trigger: {event: cart_abandoned, until: 2026-03-09T09:00:00Z}", afterwards)
	draft, err := learn.Confirm(f.Protocol, from(t, f, customers).Result, afterwards)
	if err != nil {
		t.Fatal(err)
	}
	if err := draft.Validate(); err != nil || !draft.Trigger.Until.Equal(afterwards.AddDate(0, 0, 7)) {
		t.Errorf("the entries end on %v: %v", draft.Trigger.Until, err)
	}
}
