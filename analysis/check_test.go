package analysis_test

import (
	"testing"
	"time"

	"seglift/analysis"
	"seglift/analysis/event"
	"seglift/design"
)

var (
	purchase = event.Event{Value: 25}
	sent     = event.Event{Name: event.Sent}
)

func sentOn(t time.Time) event.Event { return event.Event{Name: event.Sent, Time: event.At(t)} }

// winAndLoss has 9,000 customers in each contacted arm. Tailoring clearly pays in s1, and clearly does not in s2.
func winAndLoss(t *testing.T) *trial {
	return newTrial(t, planOf(t, 2, withHoldout)).
		log(purchase, "s1 tailored", 900).log(purchase, "s1 generic", 450).log(purchase,
		"s2 tailored", 400).log(purchase, "s2 generic", 450)
}

// sendTo logs a send to so many of s1's tailored and generic customers, and of s2's.
func (tr *trial) sendTo(e event.Event, counts ...int) *trial {
	for i, group := range []string{"s1 tailored", "s1 generic", "s2 tailored", "s2 generic"} {
		tr.log(e, group, counts[i])
	}
	return tr
}

const sound = "roll_out keep_generic roll_out"

func TestSampleRatio(t *testing.T) {
	even := workedTrial[3]
	for _, tc := range []struct {
		name     string
		segments []split
		status   analysis.CheckStatus
		verdicts string
	}{
		{"rounded", []split{{616, 10001, 395, 10000}, even}, analysis.Pass, "roll_out roll_out roll_out"},
		{"one segment", []split{{616, 10000, 395, 9000}, even}, analysis.Fail, "invalid roll_out invalid"},
		{"only overall", []split{{616, 10000, 395, 9600}, {616, 10000, 395, 9600}}, analysis.Fail, "invalid invalid invalid"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := readoutOf(planOf(t, 2), tc.segments...)
			wantCheck(t, r, analysis.SampleRatioCheck, tc.status, "planned sizes")
			wantVerdicts(t, r, tc.verdicts)
			if (r.Status == analysis.Invalid) != (tc.status == analysis.Fail) {
				t.Errorf("status %s", r.Status)
			}
		})
	}

	p := planOf(t, 1, withHoldout)
	s := summaryOf(p, split{90, 450, 40, 450})
	near(t, "chi-square without the holdout",
		must(analysis.NewReadout(p.Protocol(), s, longPast)).Check(analysis.SampleRatioCheck).Statistic, 100, 1e-9)
	s.Cell(0, 0, holdoutArm).Assigned = 100
	near(t, "p with it", must(analysis.NewReadout(p.Protocol(), s, longPast)).Check(analysis.SampleRatioCheck).P, 1, 0)
}

func TestTheFirstMethodsOutcomesCheck(t *testing.T) {
	unconfirmed := analysis.Conditions{Now: longPast.Now}
	underFirst := func() *trial {
		tr := winAndLoss(t)
		tr.method = design.FirstMethod
		return tr
	}
	r := underFirst().read(t, unconfirmed)
	wantCheck(t, r, analysis.OutcomesCheck, analysis.Fail, "latest event is from 2 Mar 2026, 10:00")
	wantVerdicts(t, r, "invalid invalid invalid")
	wantCheck(t, underFirst().read(t, longPast), analysis.OutcomesCheck, analysis.Pass, "confirmed")

	lastTenth := send.Add(14 * 24 * time.Hour * 9 / 10)
	strangerAt := func(when time.Time) *analysis.Readout {
		return underFirst().log(event.Event{Name: "page_view", Time: event.At(when)}, "stranger", 1).read(t, unconfirmed)
	}
	wantCheck(t, strangerAt(lastTenth.Add(-time.Second)), analysis.OutcomesCheck, analysis.Fail, "stops early")
	r = strangerAt(lastTenth)
	if wantCheck(t, r, analysis.OutcomesCheck, analysis.Pass, "reach the end"); !has(r.Warnings, "conversions_cover_part") {
		t.Errorf("orders that stop while other events go on: %v", r.Warnings)
	}

	p := planOf(t, 1)
	wantCheck(t, readoutOf(p, split{300, 10000, 249, 10000}), analysis.OutcomesCheck, analysis.Warn, "under half")
	wantCheck(t, must(analysis.NewReadout(p.Protocol(), summaryOf(p, workedTrial[3]), unconfirmed)),
		analysis.OutcomesCheck, analysis.NotChecked, "no times")
}

func TestMissingOrderValuesInvalidateATestOfProfit(t *testing.T) {
	p := planOf(t, 1, func(p *design.Plan) { p.Metric, p.MarginRate = design.Profit, 0.3 })
	lastHour := event.At(send.AddDate(0, 0, 14).Add(-time.Hour))
	valued, blank := event.Event{Time: lastHour, Value: 50}, event.Event{Time: lastHour, Value: event.NoValue()}
	r := newTrial(t, p).log(valued, "s1 tailored", 500).log(blank, "s1 generic", 500).read(t, analysis.Conditions{Now: longPast.Now})
	wantCheck(t, r, analysis.OutcomesCheck, analysis.Fail, "500 customers converted with no order value")
	wantVerdicts(t, r, "invalid invalid")
}

func TestALossOverSeveralSendsIsInconclusive(t *testing.T) {
	several := winAndLoss(t)
	several.plan.Sends, several.plan.ExtraCost = 4, several.plan.ExtraCost/4
	r := several.read(t, longPast)
	if wantVerdicts(t, r, "roll_out inconclusive roll_out"); !has(r.Warnings, "several_sends") {
		t.Errorf("warnings: %v", r.Warnings)
	}
}

func TestAnEarlierCampaignsSendsAreNotThisTests(t *testing.T) {
	lastWeek := sentOn(send.AddDate(0, 0, -7))
	r := winAndLoss(t).sendTo(lastWeek, 9000, 9000, 9000, 9000).log(lastWeek, "s1 holdout",
		2000).sendTo(sent, 9000, 9000, 9000, 0).read(t, longPast)
	wantCheck(t, r, analysis.ContaminationCheck, analysis.Pass, "")
	wantCheck(t, r, analysis.DeliveryCheck, analysis.Fail, "0% of the generic")

	r = winAndLoss(t).sendTo(lastWeek, 9000, 9000, 9000, 9000).read(t, longPast)
	wantCheck(t, r, analysis.DeliveryCheck, analysis.Warn, "before their planned time")
}

func TestDelivery(t *testing.T) {
	for _, tc := range []struct {
		name           string
		send           event.Event
		counts         []int
		status         analysis.CheckStatus
		says, verdicts string
	}{
		{"no log", sent, []int{0, 0, 0, 0}, analysis.NotChecked, "no send log", sound},
		{"a few bounces", sent, []int{8920, 9000, 8950, 8940}, analysis.Pass, "alike", sound},
		{"one arm short", sent, []int{9000, 9000, 9000, 8730}, analysis.Fail,
			"in s2 the log shows a send to 100% of the tailored arm and 97%", "roll_out invalid invalid"},
		{"one arm unsent", sent, []int{0, 9000, 0, 9000}, analysis.Fail, "0% of the tailored", "invalid invalid invalid"},
		{"a segment unsent", sent, []int{9000, 9000, 0, 0}, analysis.Fail, "Nothing was sent in time to s2", "roll_out invalid invalid"},
		{"diluted", sent, []int{8000, 8000, 8000, 8000}, analysis.Warn, "under 95%", "roll_out inconclusive roll_out"},
		{"early", sentOn(send.Add(-5 * time.Hour)), []int{9000, 9000, 9000, 9000}, analysis.Warn, "before their planned time", sound},
		{"late", sentOn(send.AddDate(0, 0, 6)), []int{9000, 9000, 9000, 9000}, analysis.Warn, "after a quarter", sound},
		{"after the window", sentOn(send.AddDate(0, 0, 15)), []int{9000, 9000, 9000, 9000},
			analysis.Fail, "starts on 17 Mar", "invalid invalid invalid"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := winAndLoss(t).sendTo(tc.send, tc.counts...).read(t, longPast)
			wantCheck(t, r, analysis.DeliveryCheck, tc.status, tc.says)
			wantVerdicts(t, r, tc.verdicts)
		})
	}
}

func TestContamination(t *testing.T) {
	campaign := func(name string) event.Event { return event.Event{Name: event.Sent, Campaign: name} }
	for _, tc := range []struct {
		name, group string
		send        event.Event
		n           int
		status      analysis.CheckStatus
		verdicts    string
	}{
		{"own campaign", "s1 tailored", campaign("S1"), 9000, analysis.Pass, sound},
		{"by the arm's name", "s1 tailored", campaign("tailored"), 9000, analysis.Pass, sound},
		{"1% of the holdout", "s1 holdout", sent, 20, analysis.Warn, sound},
		{"more of the holdout", "s1 holdout", sent, 21, analysis.Fail, "invalid keep_generic invalid"},
		{"both campaigns", "s2 tailored", campaign("generic"), 100, analysis.Fail, "roll_out invalid invalid"},
		{"another segment's", "s2 tailored", campaign("s1"), 100, analysis.Fail, "roll_out invalid invalid"},
		{"after the window", "s1 holdout", sentOn(send.AddDate(0, 0, 14)), 2000, analysis.Pass, sound},
	} {
		t.Run(tc.name, func(t *testing.T) {
			r := winAndLoss(t).sendTo(sent, 9000, 9000, 9000, 9000).log(tc.send, tc.group, tc.n).read(t, longPast)
			wantCheck(t, r, analysis.ContaminationCheck, tc.status, "")
			wantVerdicts(t, r, tc.verdicts)
		})
	}
	unnamed := newTrial(t, planOf(t, 1)).log(sent, "s1 tailored", 10000).log(sent, "s1 generic", 10000)
	wantCheck(t, unnamed.read(t, longPast), analysis.ContaminationCheck, analysis.NotChecked, "does not name")
}

func TestBalance(t *testing.T) {
	before := func(tailored int, value float64) *trial {
		at := event.At(send.AddDate(0, 0, -3))
		return newTrial(t, planOf(t, 1)).log(event.Event{Time: at, Value: value}, "s1 tailored",
			tailored).log(event.Event{Time: at, Value: 25}, "s1 generic", 500)
	}
	wantCheck(t, winAndLoss(t).read(t, longPast), analysis.BalanceCheck, analysis.NotChecked, "Nothing is known")
	wantCheck(t, before(520, 25).read(t, longPast), analysis.BalanceCheck, analysis.Pass, "alike")
	wantCheck(t, before(500, 50).read(t, longPast), analysis.BalanceCheck, analysis.Warn,
		"the tailored arm spent $2.50 a customer, against $1.25")
	r := before(700, 20).read(t, longPast)
	wantCheck(t, r, analysis.BalanceCheck, analysis.Warn, "7% of the tailored arm converted, against 5%")
	near(t, "standardized difference", r.Check(analysis.BalanceCheck).Statistic, 0.0843, 1e-4)

	tested := before(700, 20)
	rollout := tested.plan.Protocol().RollOut(map[string]design.Action{"s1": design.Tailored, "s2": design.Tailored}, 0.5)
	wantCheck(t, tested.readUnder(t, rollout, longPast), analysis.BalanceCheck, analysis.NotChecked, "roll-out")
}
