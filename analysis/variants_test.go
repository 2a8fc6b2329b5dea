package analysis_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"seglift/analysis"
	"seglift/analysis/datafile"
	"seglift/analysis/event"
	"seglift/design"
)

// withOffers tests shipping and a dearer gift against the given control.
func withOffers(control design.Action) func(*design.Plan) {
	return func(p *design.Plan) {
		p.Variants = []design.Offer{{Name: "shipping"}, {Name: "gift", ExtraCost: new(1.5)}}
		p.Arms = design.Shares{Variants: map[design.Action]float64{"shipping": 1, "gift": 1}}
		p.Arms.Set(control, 1)
	}
}

func analyzeCounts(t *testing.T, p *design.Plan, text string) *analysis.Readout {
	t.Helper()
	counts, err := datafile.ReadCounts(t.Context(), fileOf(t, text), p.Protocol(), datafile.Columns{})
	if err != nil {
		t.Fatal(err)
	}
	return must(analysis.NewReadout(p.Protocol(), counts.Summary, longPast))
}

const countsHeader = "segment,arm,assigned,converted,unsubscribe\n"

func wantActions(t *testing.T, r *analysis.Readout, want ...design.Action) {
	t.Helper()
	var got []design.Action
	for _, s := range r.Segments {
		got = append(got, s.Action)
	}
	if !slices.Equal(got, want) {
		t.Errorf("actions are %v, want %v", got, want)
	}
}

func TestEachVariantHasItsOwnCostAndVerdict(t *testing.T) {
	r := analyzeCounts(t, planOf(t, 2, withOffers(design.Generic)), countsHeader+
		"s1,generic,10000,400,9\ns1,shipping,10000,600,9\ns1,gift,10000,640,9\n"+
		"s2,generic,10000,400,9\ns2,shipping,10000,600,9\ns2,gift,10000,1100,90\n")
	alone := readoutOf(planOf(t, 4), slices.Repeat([]split{{600, 10000, 400, 10000}}, 4)...).Segments[0]
	first := r.Segments[0]
	near(t, "low end, at a quarter of alpha", first.Variants[0].Low, *alone.Low, 0)
	near(t, "adjusted p", first.PAdjusted, *alone.PAdjusted, 0)
	near(t, "the gift's break-even", &first.Variants[1].BreakEvenLift, 1.5/40, 1e-15)
	near(t, "pooled level", &r.Pooled.Level, 0.025, 0)
	// In s2 the gift earns most, so the segment shows its breach, and yet shipping is proven.
	wantVerdicts(t, r, "roll_out guardrail_breached roll_out")
	wantActions(t, r, "shipping", "shipping")
	if first.Variants[1].Verdict != design.KeepGeneric || !slices.Equal(r.Decision.Winners, []string{"s1", "s2"}) {
		t.Errorf("the gift is %s, and the winners are %v", first.Variants[1].Verdict, r.Decision.Winners)
	}
	near(t, "profit of the winners", &r.Decision.Profit.Estimate, 60000*(0.02*40-0.3), 1e-6)
}

func TestVariantsMatchEstimatr(t *testing.T) {
	text := string(must(os.ReadFile("testdata/customers.csv")))
	text = regexp.MustCompile(`(h\d*[13579],s\d),tailored`).ReplaceAllString(text, "$1,gift")
	text = strings.ReplaceAll(text, "tailored", "shipping")
	for name, segments := range fixture[map[string][][]figures]("variants.json") {
		results := text
		if !strings.Contains(name, "clustered") {
			results = strings.Replace(text, "household", "unused", 1)
		}
		p := planOf(t, 3, withOffers(design.Generic), func(p *design.Plan) { p.Adjust, p.Arms.Generic = strings.Contains(name, "lin"), 2 })
		for i, s := range analyzeResults(t, p, results).Segments {
			for n, want := range segments[i] {
				near(t, name+" lift", s.Variants[n].Lift, want.Lift, 1e-9)
				near(t, name+" se", s.Variants[n].SE, want.SE, 1e-9)
			}
		}
	}
}

func TestAVariantIsPooledOverTheSegmentsThatHaveIt(t *testing.T) {
	p := planOf(t, 2, withOffers(design.Holdout), func(p *design.Plan) { p.Segments[1].Variants = p.Variants[:1] })
	r := analyzeCounts(t, p, countsHeader+"s1,holdout,1000,40,0\ns1,shipping,1000,50,0\ns1,gift,1000,90,0\n"+
		"s2,holdout,500,40,0\ns2,shipping,500,35,0\n")
	near(t, "shipping", r.Pooled.Variants[0].Lift, 0.75*0.01-0.25*0.01, 1e-15)
	near(t, "gift", r.Pooled.Variants[1].Lift, 0.05, 1e-15)
	wantCheck(t, r, analysis.SampleRatioCheck, analysis.Pass, "planned sizes")
	wantActions(t, r, design.Holdout, design.Holdout)
	if len(r.Actions()) != 0 || r.Decision.Silenced != nil {
		t.Errorf("keeping the control is no roll-out: %v, %v", r.Actions(), r.Decision.Silenced)
	}
	_, err := datafile.ReadCounts(t.Context(), fileOf(t, countsHeader+"s2,gift,500,40,0\n"), p.Protocol(), datafile.Columns{})
	if err == nil {
		t.Error("a segment was given a variant that it lacks")
	}
}

func TestSilenceWinsWhenItIsShownToEarnMore(t *testing.T) {
	const counts = countsHeader + "s1,tailored,45000,1400,0\ns1,generic,45000,900,0\ns1,holdout,10000,500,0\n" +
		"s2,tailored,45000,900,0\ns2,generic,45000,900,0\ns2,holdout,10000,200,0\n"
	r := analyzeCounts(t, planOf(t, 2, withHoldout), counts)
	wantVerdicts(t, r, "roll_out keep_generic keep_generic")
	wantActions(t, r, design.Holdout, design.Generic)
	near(t, "what silence earns over tailoring", &r.Segments[0].Silence.Estimate, 40*(0.05-1400.0/45000)+0.3, 1e-12)
	if len(r.Decision.Winners) != 0 || !has(r.Segments[0].Notes, "silence_wins") {
		t.Errorf("winners %v, notes %v", r.Decision.Winners, r.Segments[0].Notes)
	}

	dear := analyzeCounts(t, planOf(t, 2, withHoldout, func(p *design.Plan) { p.GenericCost = 0.5 }), counts)
	if want := map[string]design.Action{"s1": design.Holdout, "s2": design.Holdout}; !maps.Equal(dear.Actions(), want) {
		t.Errorf("with a generic campaign that costs more than it brings: %v", dear.Actions())
	}
	near(t, "tailoring's profit, which the generic cost leaves alone", &dear.Pooled.Profit.Estimate, r.Pooled.Profit.Estimate, 0)
}

func TestTheFirstMethodChoosesNoActions(t *testing.T) {
	p := planOf(t, 1)
	r := must(analysis.NewReadout(p.Protocol().WithMethod(design.FirstMethod), summaryOf(p, split{600, 10000, 400, 10000}), longPast))
	if s := r.Segments[0]; s.Action != "" || s.Variants != nil || r.Actions()["s1"] != design.Tailored {
		t.Errorf("%+v", s)
	}
}

func TestWavesGoOnWhileAVariantIsOpenAndNoneDoesHarm(t *testing.T) {
	p := planOf(t, 3, withOffers(design.Generic), func(p *design.Plan) { p.Waves.Count = 2 })
	r := analyzeCounts(t, p, "segment,arm,wave,assigned,converted,unsubscribe\n"+
		"s1,generic,1,10000,400,9\ns1,shipping,1,10000,800,9\ns1,gift,1,10000,780,9\n"+
		"s2,generic,1,10000,400,9\ns2,shipping,1,10000,800,9\ns2,gift,1,10000,400,9\n"+
		"s3,generic,1,10000,400,9\ns3,shipping,1,10000,480,9\ns3,gift,1,10000,780,200\n")
	for i, want := range []bool{true, false, false} {
		if s := r.Segments[i]; s.Continues != want || has(s.Notes, "stopped_early") == want {
			t.Errorf("%s continues: %v, with notes %v", s.Name, s.Continues, s.Notes)
		}
	}
}

func TestChecksSeeEachVariant(t *testing.T) {
	sent := func(campaign string) event.Event { return event.Event{Name: event.Sent, Campaign: campaign} }
	trial := func() *trial {
		return newTrial(t, planOf(t, 1, withOffers(design.Holdout))).log(event.Event{}, "s1 gift",
			300).log(sent("shipping"), "s1 shipping", 6667)
	}
	r := trial().log(sent("gift"), "s1 gift", 6667).read(t, longPast)
	wantCheck(t, r, analysis.DeliveryCheck, analysis.Pass, "reached alike")
	wantCheck(t, r, analysis.ContaminationCheck, analysis.Pass, "Nobody")
	wantCheck(t, trial().log(sent("gift"), "s1 gift", 5000).read(t, longPast), analysis.DeliveryCheck, analysis.Fail, "of the gift arm")
	wantCheck(t, trial().log(sent("shipping"), "s1 gift", 6667).read(t, longPast),
		analysis.ContaminationCheck, analysis.Fail, "the gift arm")
}

func TestWithNoExpectedLiftNoNoteSpeaksOfOne(t *testing.T) {
	for lift, want := range map[float64]bool{0.01: true, 0: false} {
		r := readoutOf(planOf(t, 1, func(p *design.Plan) { p.Segments[0].ExpectedLift = lift }), split{560, 10000, 400, 10000})
		if s := r.Segments[0]; s.Verdict != design.RollOut || has(s.Notes, "overstated") != want {
			t.Errorf("expecting %g: %s, with notes %v", lift, s.Verdict, s.Notes)
		}
	}
}
