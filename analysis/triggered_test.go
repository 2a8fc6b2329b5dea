package analysis_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/analysis/outcome"
	"seglift/design"
	"seglift/randomize"
	"seglift/table"
)

// flow is a cart flow of four weeks, for customers of whom a third abandon a cart, and for newcomers.
type flow struct {
	lift float64
	// delay is the mean time from a trigger to the order that follows it.
	delay time.Duration
	// keeps says whether an event is in the log. Nil keeps all.
	keeps func(e event.Event, arm design.Action) bool
}

const flowPlan = `
name: carts
send_at: 2026-03-02T09:00:00Z
window: 5d
margin: 40
extra_cost: 0.4
trigger: {event: cart, until: 2026-03-30T09:00:00Z}
segments: [{name: s1, baseline: 0.12}, {name: newcomers, baseline: 0.12}]`

// read runs one trial all the way: from the draw of the arms, through a log of events, to the readout.
func (f flow) read(t *testing.T, trial int, early time.Duration) *analysis.Readout {
	const frozen, newcomers, day = 4500, 1500, 24 * time.Hour
	p, seed := must(design.Parse([]byte(flowPlan))).Protocol(), strconv.Itoa(trial)
	random := rand.New(rand.NewPCG(16, uint64(trial)))
	customers := randomize.Customers{IDs: new(table.Strings), Labels: make([]int32, frozen), Names: []string{"s1"}}
	for i := range frozen {
		customers.IDs.Append(strconv.Itoa(i))
	}
	assigned := outcome.NewEnrolment(p, customers, must(randomize.Assign(t.Context(), p, customers, seed)))
	draw := randomize.NewcomerDraw(p, seed)

	var log event.Batch
	for i := range frozen + newcomers {
		if i < frozen && i%3 != 0 {
			continue
		}
		id := strconv.Itoa(i)
		arm := p.Action(draw(id).Arm())
		add := func(name string, at time.Time) {
			if e := (event.Event{Customer: id, Name: name, Time: event.At(at), Value: 50}); f.keeps == nil || f.keeps(e, arm) {
				log.Append(e)
			}
		}
		entry := p.SendAt.Add(time.Duration(random.Float64() * float64(30*day)))
		add("cart", entry)
		add("cart", entry.Add(day))
		chance := 0.06 + 0.12*float64(entry.Sub(p.SendAt))/float64(30*day) // a season, which all arms share
		if arm == design.Tailored {
			chance += f.lift
		}
		if random.Float64() < chance {
			add("purchase", entry.Add(time.Duration(random.ExpFloat64()*float64(f.delay))%(5*day)))
		}
	}
	gate := outcome.NewGate(p, assigned, outcome.Rules{})
	gate.Add(&log)
	entered := assigned.Admit(p, gate.Entrants(draw))
	collector := outcome.NewCollector(p, entered, outcome.Rules{})
	collector.Add(&log)
	conditions := analysis.Conditions{Now: p.Period().End.Add(-early)}
	return must(analysis.Analyze(t.Context(), p, entered, must(collector.Outcomes(t.Context())), conditions))
}

func TestTriggeredTestsKeepTheFalseRollOutRate(t *testing.T) {
	const trials, bound = 2000, 0.025
	rolledOut, invalid := 0, 0
	for trial := range trials {
		delay := []time.Duration{time.Hour, 24 * time.Hour, 240 * time.Hour}[trial%3]
		readout := flow{lift: 0.01, delay: delay}.read(t, trial, 0) // exactly break-even
		if len(readout.Decision.Winners) > 0 {
			rolledOut++
		}
		if readout.Status == analysis.Invalid {
			invalid++
		}
	}
	t.Logf("of %d trials, %d rolled out falsely and %d were invalid", trials, rolledOut, invalid)
	if most := trials*bound + 2*math.Sqrt(trials*bound); float64(rolledOut) > most || rolledOut == 0 {
		t.Errorf("%d of %d trials rolled out at break-even, want some and at most %.0f", rolledOut, trials, most)
	}
	if invalid > trials/100 {
		t.Errorf("%d of %d sound trials were invalid", invalid, trials)
	}
}

func TestTheChecksOfATriggeredTest(t *testing.T) {
	middle := time.Date(2026, 3, 16, 0, 0, 0, 0, time.UTC).UnixMicro()
	for name, c := range map[string]struct {
		keeps func(event.Event, design.Action) bool
		fails string
	}{
		"the holdout does not trigger": {func(_ event.Event, arm design.Action) bool {
			return arm != design.Holdout
		}, analysis.SampleRatioCheck},
		"no triggers": {func(e event.Event, _ design.Action) bool { return e.Name != "cart" }, analysis.SampleRatioCheck},
		"orders stop halfway": {
			func(e event.Event, _ design.Action) bool { return e.Name == "cart" || e.Time.Micros < middle }, analysis.OutcomesCheck,
		},
	} {
		readout := flow{lift: 0.1, delay: time.Hour, keeps: c.keeps}.read(t, 1, 0)
		if check := readout.Check(c.fails); check.Status != analysis.Fail || len(readout.Decision.Winners) > 0 {
			t.Errorf("%s: %s is %s, and the winners are %v", name, c.fails, check.Status, readout.Decision.Winners)
		}
	}
	sound := flow{lift: 0.1, delay: time.Hour}
	if winners := sound.read(t, 1, 0).Decision.Winners; len(winners) != 2 {
		t.Errorf("the winners are %v, want both segments", winners)
	}
	if status := sound.read(t, 1, time.Second).Status; status != analysis.Waiting {
		t.Errorf("before the last window has ended, the readout is %s", status)
	}
}
